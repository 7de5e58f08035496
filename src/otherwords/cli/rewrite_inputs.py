"""The three kinds of input that `otherwords rewrite` takes: lines, documents and tables."""

import logging
import queue
import sys
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, NamedTuple

from otherwords.cli.output import (
    NOTES_SHOWN,
    is_standard_stream,
    json_line,
    marked_changes,
    open_output,
    progress_bar,
    refuse_overwriting,
    warn_of_notes,
)
from otherwords.errors import InputError
from otherwords.text_files import TextFile, open_bytes, read_bytes, stream_lines, suffix_of

if TYPE_CHECKING:
    from otherwords import DocumentResult, Result, Rewriter

logger = logging.getLogger(__name__)

_LARGEST_BATCH = 256  # lines of a pipe
_ONE_LINE = str.maketrans(dict.fromkeys("\r\n", " "))


class Invocation(NamedTuple):
    """What the command line asks for, whatever the kind of input."""

    load: Callable[[], "Rewriter"]
    texts: list[str]
    paths: list[Path]
    output: Path | None
    encoding: str | None
    n: int
    options: dict[str, Any]
    as_json: bool
    diff: bool


def rewrite_lines(invocation: Invocation) -> None:
    """Prints a result for each argument, or for each line of the files or of standard input."""
    if invocation.texts:
        batches: Iterable[Iterable[str]] = [invocation.texts]
    else:
        paths = invocation.paths or [Path("-")]
        batches = chain.from_iterable([_batches_of(path, invocation.encoding) for path in paths])
    rewriter = invocation.load()
    # This reports bad options before any wait for input.
    rewriter.rewrite_many([], invocation.n, **invocation.options)
    if not (invocation.texts or invocation.paths) and sys.stdin.isatty():
        print("Type a sentence a line. Ctrl-D ends.", file=sys.stderr)
    results = (
        r
        for batch in batches
        for r in rewriter.rewrite_many(batch, invocation.n, **invocation.options)
    )
    with (
        open_output(invocation.output) as out,
        progress_bar(not out.isatty() and bool(invocation.paths)) as show,
    ):
        for result in _reporting(results, show, quiet=invocation.as_json):
            print(_printed(result, invocation, out), file=out, flush=True)


def _batches_of(path: Path, encoding: str | None) -> Iterable[Iterable[str]]:
    if is_standard_stream(path):
        # Python aborts at exit if another thread is waiting on the buffer of sys.stdin.
        unbuffered = getattr(sys.stdin.buffer, "raw", sys.stdin.buffer)
        return _as_they_come(stream_lines(unbuffered, "Standard input", encoding))
    if path.exists() and not path.is_file() and not path.is_dir():
        return _as_they_come(_pipe_lines(path, encoding))
    return [TextFile(path, encoding).lines()]


def _pipe_lines(path: Path, encoding: str | None) -> Iterator[str]:
    with open_bytes(path) as stream:
        yield from stream_lines(stream, str(path), encoding)


def _as_they_come(lines: Iterator[str]) -> Iterator[list[str]]:
    """Yields the lines that have arrived, so that none waits for a batch to fill."""
    arrived: queue.Queue[str | Exception | None] = queue.Queue(_LARGEST_BATCH)

    def read() -> None:
        try:
            for line in lines:
                arrived.put(line)
            arrived.put(None)
        except Exception as error:  # it is raised again in the main thread
            arrived.put(error)

    threading.Thread(target=read, daemon=True).start()
    while True:
        batch, item = [], arrived.get()
        while isinstance(item, str):
            batch.append(item)
            if arrived.empty() or len(batch) == _LARGEST_BATCH:
                break
            item = arrived.get()
        yield batch
        if item is None:
            return
        if isinstance(item, Exception):
            raise item


def _reporting(
    results: Iterable["Result"], show: Callable[[int, None], None], quiet: bool, unit: str = "line"
) -> Iterator["Result"]:
    """Passes the results on, and warns of their notes and of how many had no candidate."""
    counts: Counter[str] = Counter()
    for number, result in enumerate(results, 1):
        yield result
        show(number, None)
        if quiet or not result.source.strip():
            continue
        counts.update(inputs=1, unchanged=not result.candidates, notes=bool(result.notes))
        if result.notes and counts["notes"] <= NOTES_SHOWN:
            logger.warning("%s %d: %s", unit, number, " ".join(result.notes))
    if counts["notes"] > NOTES_SHOWN:
        logger.warning("%d more %ss have notes.", counts["notes"] - NOTES_SHOWN, unit)
    if counts["unchanged"]:
        message = "%d of %d %ss had no candidate and were left unchanged."
        logger.warning(message, counts["unchanged"], counts["inputs"], unit)


def _printed(result: "Result", invocation: Invocation, out: IO[str]) -> str:
    if invocation.as_json:
        return json_line(result.to_dict())
    source = result.source.translate(_ONE_LINE)
    texts = [candidate.text for candidate in result.candidates] or [source]
    if invocation.diff:
        texts = [marked_changes(source, text, out.isatty()) for text in texts]
    return "\n".join(texts) + "\n" * (invocation.n > 1)


def rewrite_documents(invocation: Invocation, formats: Sequence[str | None]) -> None:
    """Rewrites each document. All are opened before any is rewritten or written."""
    from otherwords.documents.formats import open_document
    from otherwords.rewriting.document import rewrite_document

    paths = invocation.paths or [Path("-")]
    outputs = _document_outputs(invocation, paths)
    documents = []
    for path, format, output in zip(paths, formats, outputs, strict=True):
        if (
            format == "docx"
            and is_standard_stream(output)
            and not (invocation.as_json or invocation.diff)
        ):
            raise InputError("A Word file cannot be printed. Give -o a file's name, or add --diff.")
        content: str | bytes
        if invocation.texts:
            content, name = invocation.texts[0], "The text"
        elif is_standard_stream(path):
            content, name = sys.stdin.buffer.read(), "Standard input"
        else:
            content, name = read_bytes(path), str(path)
        try:
            documents.append(open_document(content, format, name, invocation.encoding))
            documents[-1].sentences()
        except InputError as error:
            raise InputError(str(error) if name in str(error) else f"{name}: {error}") from None
    pipeline = invocation.load()._pipeline(invocation.n, invocation.options)
    for document, output, format in zip(documents, outputs, formats, strict=True):
        with progress_bar() as show:
            result = rewrite_document(document, pipeline, show)
        _write_document(result, output, invocation, declares_encoding=format in ("html", "po"))


def _document_outputs(invocation: Invocation, paths: Sequence[Path]) -> list[Path | None]:
    output = invocation.output
    if output is None or not (paths[1:] or output.is_dir()):
        if paths[1:] and not (invocation.as_json or invocation.diff):
            raise InputError("Several documents need a folder to go into. Give it as -o.")
        if output and not output.parent.is_dir():
            raise InputError(f"There is no folder {output.parent}. Make it, or change -o.")
        return [output] * len(paths)
    if output.is_file() or is_standard_stream(output) or any(map(is_standard_stream, paths)):
        raise InputError("Each document keeps its name, so -i must be files and -o a folder.")
    if len({path.name for path in paths}) < len(paths):
        raise InputError("Two of the documents have the same name. Rewrite those in separate runs.")
    for path in paths:
        refuse_overwriting(output / path.name, paths)
    output.mkdir(parents=True, exist_ok=True)
    return [output / (path.name + ".json" * invocation.as_json) for path in paths]


def _write_document(
    result: "DocumentResult", output: Path | None, invocation: Invocation, declares_encoding: bool
) -> None:
    """With --diff the changes are printed, and the document is written only if -o is given."""
    if invocation.as_json:
        with open_output(output) as out:
            print(json_line(result.to_dict()), file=out)
        return
    for sentence in result.sentences if invocation.diff else ():
        if sentence.candidates:
            print(marked_changes(sentence.source, sentence.text, sys.stdout.isatty()))
    if output and not is_standard_stream(output):
        with open_output(output, binary=True) as out:
            out.write(result.content)
    elif not invocation.diff:
        with open_output(None, binary=True) as out:
            if declares_encoding and not out.isatty():
                out.write(result.content)
            else:
                ending = "\n" if out.isatty() and not result.text.endswith("\n") else ""
                out.write((result.text + ending).encode())
            out.flush()
    warn_of_notes(result.notes)


def rewrite_table(invocation: Invocation, column: str, sheet: str | None) -> None:
    """Writes the table with two more columns for each candidate: its text and its confidence."""
    from otherwords.data.tabular import read_table

    output = invocation.output
    if len(invocation.paths) != 1 or is_standard_stream(invocation.paths[0]):
        raise InputError("--column takes one table. Give its file with -i.")
    table = read_table(invocation.paths[0], invocation.encoding, sheet, column)
    index = table.required_column(column)
    if column.isdecimal():
        logger.warning('Rewriting the rows under "%s", which is the header.', table.names[index])
    if output is None or suffix_of(output) != suffix_of(table.path):
        raise InputError(
            f"The output is a table like the input. Give -o a {suffix_of(table.path)} file."
        )
    numbers = [""] if invocation.n == 1 else [f"_{number}" for number in range(1, invocation.n + 1)]
    names = [f"{kind}{number}" for number in numbers for kind in ("rewrite", "confidence")]
    if any(table.column(name) is not None for name in names):
        names = [f"{table.names[index]}_{name}" for name in names]
    if taken := [name for name in names if table.column(name) is not None]:
        raise InputError(f"{table.path} has a column {taken[0]} already. Rename or remove it.")
    total = sum(1 for _ in table.rows())  # which also finds a bad row before any work is done

    def cells(result: "Result") -> list[str | float | None]:
        filled = [(candidate.text, candidate.confidence) for candidate in result.candidates]
        filled = filled or [(result.source, None)]
        return [*chain(*filled), *[None] * (len(names) - 2 * len(filled))]

    texts = (" ".join(row.cell(index).splitlines()) for row in table.rows())
    results = invocation.load().rewrite_many(texts, invocation.n, **invocation.options)
    with progress_bar() as show:
        reported = _reporting(results, lambda done, _: show(done, total), quiet=False, unit="row")
        table.write_extended(output, names, map(cells, reported))
