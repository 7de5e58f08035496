"""otherwords rewrite"""

import json
import logging
import os
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TextIO

from typer import Argument, Option

from otherwords.cli.steering import (
    Avoid,
    Guards,
    Keep,
    Model,
    Prefer,
    Protect,
    Require,
    Strength,
    Threads,
    phrases,
)
from otherwords.errors import InputError
from otherwords.files import replacing
from otherwords.text.encodings import open_lines, stream_lines

if TYPE_CHECKING:
    from otherwords import Result

logger = logging.getLogger(__name__)

_NOTES_SHOWN = 5
_ONE_LINE = str.maketrans(dict.fromkeys("\r\n", " "))


def _searching(text: str) -> Any:
    return Option(help=text, rich_help_panel="Search")


def rewrite(
    text: Annotated[list[str] | None, Argument(help="Sentences, each in quotes.")] = None,
    file: Annotated[Path | None, Option("-i", "--input", help="One sentence a line.")] = None,
    output: Annotated[Path | None, Option("-o", "--output", help="Write here.")] = None,
    n: Annotated[int, Option("-n", help="Candidates for each sentence.")] = 1,
    model: Model = None,
    document: Annotated[
        bool, Option("--document", help="Take the input as one text, and keep its layout.")
    ] = False,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object a line.")] = False,
    seed: Annotated[int, Option(help="Seeds all sampling.")] = 0,
    threads: Threads = None,
    keep: Keep = None,
    require: Require = None,
    avoid: Avoid = None,
    prefer: Prefer = None,
    strength: Strength = 0.5,
    protect: Protect = True,
    guards: Guards = True,
    search: Annotated[str, _searching("beam, greedy, diverse, sample or latent.")] = "beam",
    beam: Annotated[int | None, _searching("Beam width.")] = None,
    length_power: Annotated[float | None, _searching("Higher favours longer output.")] = None,
    temperature: Annotated[float | None, _searching("Higher gives more varied samples.")] = None,
    top_k: Annotated[int | None, _searching("Sample among this many tokens.")] = None,
    top_p: Annotated[float | None, _searching("Sample within this share of probability.")] = None,
    no_repeat: Annotated[int, _searching("Block repeated runs of this many tokens.")] = 3,
) -> None:
    """Rewrite sentences from the arguments, a file or standard input."""
    from otherwords import Rewriter

    if text and file:
        raise InputError("Both sentences and -i were given. Give only one of them.")
    _hint(text or [])
    options: Any = {"seed": seed, "search": search, "beam": beam, "length_power": length_power}
    options |= {"temperature": temperature, "top_k": top_k, "top_p": top_p, "no_repeat": no_repeat}
    options |= phrases(keep=keep, require=require, avoid=avoid, prefer=prefer)
    options |= {"strength": strength, "protect": protect, "guards": guards}
    if document and (n != 1 or len(text or ()) > 1):
        raise InputError("--document gives one rewrite of one text. Remove -n or the other texts.")
    newline = "" if document else None  # a document keeps its own line endings
    with ExitStack() as stack:
        lines: Iterable[str] = text or []
        if file and str(file) != "-":
            if output and output.exists() and file.exists() and output.samefile(file):
                raise InputError(f"-o would replace the input {file}. Choose another file.")
            lines = stack.enter_context(open_lines(file, newline))
        elif not text:
            lines = stream_lines(sys.stdin.buffer, "Standard input", newline)
        rewriter = Rewriter.load(model, threads=threads)
        if document:
            result = rewriter.rewrite_document("".join(lines), **options)
            _print_document(result, stack.enter_context(_writing(output, newline)), as_json)
            return
        results = rewriter.rewrite_many(lines, n, **options)
        if not (text or file) and sys.stdin.isatty():
            print("Type a sentence a line. Ctrl-D ends.", file=sys.stderr)
            results = (rewriter.rewrite(line, n, **options) for line in lines)
        _print(results, stack.enter_context(_writing(output, newline)), n, as_json)


def _hint(texts: list[str]) -> None:
    if any(len(text.split()) > 1 for text in texts):
        return
    if len(texts) > 1:
        logger.warning("Each argument is one input. Put a sentence in quotes.")
    elif texts and os.path.isfile(texts[0]):  # noqa: PTH113 (Path raises for a long name)
        logger.warning("%s is taken as the text. To rewrite that file, add -i.", texts[0])


@contextmanager
def _writing(path: Path | None, newline: str | None) -> Iterator[TextIO]:
    if path is None or str(path) == "-":
        if newline is not None and hasattr(sys.stdout, "reconfigure"):
            sys.stdout.reconfigure(newline=newline)
        yield sys.stdout
        return
    with ExitStack() as stack:
        try:
            # A device or a pipe cannot be replaced, only written to.
            special = path.exists() and not path.is_file()
            target = path if special else stack.enter_context(replacing(path.resolve()))
            file = stack.enter_context(target.open("w", encoding="utf-8", newline=newline))
        except OSError as error:
            raise InputError(f"Cannot write {path}: {error.strerror}. Change -o.") from None
        yield file


def _print(results: Iterable["Result"], out: TextIO, n: int, as_json: bool) -> None:
    counts: Counter[str] = Counter()
    for number, result in enumerate(results, 1):
        print(_json(result) if as_json else _plain(result, n), file=out, flush=True)
        if as_json or not result.source.strip():
            continue
        counts.update(lines=1, unchanged=not result.candidates, notes=bool(result.notes))
        if result.notes and counts["notes"] <= _NOTES_SHOWN:
            logger.warning("line %d: %s", number, " ".join(result.notes))
    if counts["notes"] > _NOTES_SHOWN:
        logger.warning("%d more lines have notes; see --json.", counts["notes"] - _NOTES_SHOWN)
    if counts["unchanged"]:
        message = "%d of %d lines had no candidate and were printed unchanged."
        logger.warning(message, counts["unchanged"], counts["lines"])


def _print_document(result: "Result", out: TextIO, as_json: bool) -> None:
    if as_json:
        print(_json(result), file=out)
        return
    text = result.candidates[0].text if result.candidates else result.source
    print(text, end="\n" * (out.isatty() and not text.endswith("\n")), file=out, flush=True)
    for note in result.notes[:_NOTES_SHOWN]:
        logger.warning("%s", note)
    if len(result.notes) > _NOTES_SHOWN:
        logger.warning("%d more notes; see --json.", len(result.notes) - _NOTES_SHOWN)


def _plain(result: "Result", n: int) -> str:
    texts = [candidate.text for candidate in result.candidates]
    return "\n".join(texts or [result.source.translate(_ONE_LINE)]) + "\n" * (n > 1)


def _json(result: "Result") -> str:
    line = json.dumps(result.to_dict(), ensure_ascii=False)
    # Some readers take these for the end of a line.
    return line.translate({code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)})
