"""otherwords rewrite"""

import logging
import os
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from otherwords.cli.data_options import Encoding, Sheet
from otherwords.cli.output import is_standard_stream, refuse_overwriting
from otherwords.cli.rewrite_inputs import (
    Invocation,
    rewrite_documents,
    rewrite_lines,
    rewrite_table,
)
from otherwords.cli.rewrite_options import (
    SEARCH,
    STEERING,
    CriticName,
    Model,
    Threads,
    with_rewrite_options,
)
from otherwords.documents.names import FORMAT_NAMES, format_of
from otherwords.errors import InputError
from otherwords.text_files import suffix_of

logger = logging.getLogger(__name__)

_TABLES = (".csv", ".tsv", ".tab", ".jsonl", ".ndjson", ".xlsx", ".parquet")


@with_rewrite_options(*STEERING, *SEARCH)
def rewrite(
    text: Annotated[list[str] | None, Argument(help="Sentences, each in quotes.")] = None,
    files: Annotated[
        list[Path] | None, Option("-i", "--input", help="A file; one sentence a line by default.")
    ] = None,
    output: Annotated[Path | None, Option("-o", "--output", help="Write here.")] = None,
    n: Annotated[int, Option("-n", help="Candidates for each sentence.")] = 1,
    document: Annotated[
        bool, Option("--document", help="Rewrite the prose of a whole text, and keep its layout.")
    ] = False,
    format: Annotated[
        str | None,
        Option(help=f"The document's format, if not its name's: {', '.join(FORMAT_NAMES)}."),
    ] = None,
    column: Annotated[str | None, Option(help="Rewrite this column of a table.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object a line.")] = False,
    diff: Annotated[bool, Option("--diff", help="Show the words that changed.")] = False,
    model: Model = None,
    critic: CriticName = None,
    threads: Threads = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    *,
    options: dict[str, Any],
) -> None:
    """Rewrite sentences, a document, or a column of a table."""
    from otherwords import Rewriter

    texts, paths = text or [], files or []
    conflicts = {
        "Both sentences and -i were given. Give only one of them.": texts and paths,
        "--document and --column contradict each other. Give only one.": document and column,
        "--json and --diff contradict each other. Give only one.": as_json and diff,
        "--format is for a whole document. Add --document.": format and not document,
        "--sheet is for a table. Add --column.": sheet and not column,
        "--encoding is for a file or standard input. Remove it.": encoding and texts,
        "--document takes one text. Put it in one pair of quotes.": document and texts[1:],
        "A document has one rewrite. Add --json to see -n candidates for each sentence.": (
            document and n != 1 and not as_json
        ),
        "--column adds to a table, so it takes neither --json nor --diff.": column
        and (as_json or diff),
    }
    for message, applies in conflicts.items():
        if applies:
            raise InputError(message)
    _hint(texts)
    refuse_overwriting(output, paths)
    load = partial(Rewriter.load, model, threads=threads, critic=critic)
    invocation = Invocation(load, texts, paths, output, encoding, n, options, as_json, diff)
    if column:
        rewrite_table(invocation, column, sheet)
    elif document:
        rewrite_documents(
            invocation, [format or _document_format(path) for path in paths] or [format]
        )
    else:
        for path in paths:
            _refuse_structured(path)
        rewrite_lines(invocation)


def _document_format(path: Path) -> str | None:
    if suffix_of(path) in _TABLES:
        raise InputError(f"{path.name} is a table. Use --column NAME in place of --document.")
    return format_of(path)


def _refuse_structured(path: Path) -> None:
    """Rewriting such a file line by line would mangle it."""
    if is_standard_stream(path):
        return
    lines = "To take each line as a sentence, pipe it to standard input."
    if suffix_of(path) in _TABLES:
        raise InputError(
            f"{path.name} is a table. Say which column to rewrite with --column. {lines}"
        )
    if (format := format_of(path)) not in (None, "text"):
        records = ", or --column for a list of records" * (format == "json")
        raise InputError(f"{path.name} is a document. Add --document{records}. {lines}")


def _hint(texts: list[str]) -> None:
    if any(len(text.split()) > 1 for text in texts):
        return
    if len(texts) > 1:
        logger.warning("Each argument is one input. Put a sentence in quotes.")
    elif texts and os.path.isfile(texts[0]):  # noqa: PTH113 (Path raises for a long name)
        logger.warning("%s is taken as the text. To rewrite that file, add -i.", texts[0])
