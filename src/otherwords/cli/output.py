"""Where the commands write: files, JSON lines, notes, differences and progress bars."""

import io
import json
import logging
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from otherwords.errors import InputError
from otherwords.files import streaming
from otherwords.text.diff import word_diff

logger = logging.getLogger(__name__)

NOTES_SHOWN = 5

_COLOURED = {"removed": "\x1b[31;9m{}\x1b[0m", "added": "\x1b[32m{}\x1b[0m"}
_BRACKETED = {"removed": "[-{}-]", "added": "{{+{}+}}"}  # as in git diff --word-diff


def is_standard_stream(path: Path | None) -> bool:
    """Returns whether a path option stands for standard input or output."""
    return path is None or str(path) == "-"


def refuse_overwriting(output: Path | None, inputs: Sequence[Path]) -> None:
    """Raises an error if `output` is one of the input files."""
    for path in inputs:
        if output and output.exists() and path.exists() and output.samefile(path):
            raise InputError(f"-o would replace the input {path}. Choose another file.")


@contextmanager
def open_output(path: Path | None, binary: bool = False) -> Iterator[IO[Any]]:
    """Yields standard output, or a file that replaces `path` only once it is whole."""
    if path is None or is_standard_stream(path):
        yield sys.stdout.buffer if binary else sys.stdout
        return
    with ExitStack() as stack:
        try:
            file = stack.enter_context(streaming(path))
            if not binary:
                file = stack.enter_context(io.TextIOWrapper(file, encoding="utf-8"))
        except OSError as error:
            raise InputError(f"Cannot write {path}: {error.strerror}. Change -o.") from None
        yield file


def json_line(value: object) -> str:
    """Returns one line of JSON, escaping the characters that some readers take for line ends."""
    line = json.dumps(value, ensure_ascii=False)
    return line.translate({code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)})


def marked_changes(source: str, rewrite: str, in_colour: bool) -> str:
    """Returns a rewrite with the words that went and came, in colour or in brackets."""
    forms, parts = _COLOURED if in_colour else _BRACKETED, []
    for operation, text in word_diff(source, rewrite):
        words = text.rstrip()
        parts.append(forms.get(operation, "{}").format(words) + text[len(words) :])
    return "".join(parts)


def warn_of_notes(notes: Sequence[str]) -> None:
    """Warns of the first few notes, and counts the rest."""
    for note in notes[:NOTES_SHOWN]:
        logger.warning("%s", note)
    if len(notes) > NOTES_SHOWN:
        logger.warning("%d more notes; see --json.", len(notes) - NOTES_SHOWN)


@contextmanager
def progress_bar(wanted: bool = True) -> Iterator[Callable[[int, int | None], None]]:
    """Yields a function that shows how many of how many are done, if a terminal is watching."""
    if not (wanted and sys.stderr.isatty()):
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task("Rewriting", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
