"""Examples from a file of sources and the files whose lines are their references."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path

from otherwords.data.examples import Row, make_row
from otherwords.errors import InputError
from otherwords.text_files import TextFile

SOURCE_NAME = re.compile(r"(.*[._-]|)(src|source|sources|orig|complex)((?:\.txt)?(?:\.gz)?)", re.I)
_REFERENCE = r"(tgt|trg|targets?|refs?|references?|simple)[._-]?\d*(\.txt)?(\.gz)?"
_STYLE_NAME = re.compile(r"(informal|formal)(\.txt)?(\.gz)?", re.I)


def reference_files(path: Path) -> list[Path]:
    """The files beside `path` that its name pairs it with."""

    def named(pattern: str) -> list[Path]:
        found = (
            other for other in path.parent.iterdir() if re.fullmatch(pattern, other.name, re.I)
        )
        return sorted(found, key=lambda other: (len(other.name), other.name))

    if found := SOURCE_NAME.fullmatch(path.name):
        return named(re.escape(found[1]) + _REFERENCE)
    if found := _STYLE_NAME.fullmatch(path.name):
        other = "formal" if found[1].lower() == "informal" else "informal"
        # Where GYAFC has numbered references, its `informal` and `formal` are not parallel.
        numbered = named(rf"{other}\.ref\d+(\.txt)?(\.gz)?")
        if numbered or named(r"(in)?formal\.ref\d+.*"):
            return numbered
        return named(rf"{other}(\.txt)?(\.gz)?")
    return []


def other_style(path: Path) -> Path | None:
    """In GYAFC's layout, the sources of the opposite direction."""
    if not (match := _STYLE_NAME.fullmatch(path.name)):
        return None
    return path.with_name(path.name[2:] if len(match[1]) == len("informal") else f"in{path.name}")


def aligned_rows(files: Sequence[TextFile]) -> Iterator[Row]:
    """Yields a row for each line of the first file, with the others' lines as its references."""
    for number, lines in enumerate(zip_longest(*(file.lines() for file in files)), 1):
        if None not in lines:
            yield make_row(lines, number)
        elif longer := [f for f, line in zip(files, lines, strict=True) if (line or "").strip()]:
            raise InputError(
                f"{longer[0].path}, line {number}: {files[lines.index(None)].path} has only "
                f"{number - 1} lines. Line-aligned files must be equally long."
            )
