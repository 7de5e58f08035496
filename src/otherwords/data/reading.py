"""The one way in for data: a path to its examples."""

import gzip
import logging
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from otherwords.data.aligned import aligned_rows, other_style, reference_files
from otherwords.data.delimited import read_delimited
from otherwords.data.examples import Example, Layout, Row, Skipped
from otherwords.data.records import record_rows
from otherwords.data.tables import table_rows
from otherwords.data.workbook import read_workbook
from otherwords.errors import InputError
from otherwords.text.encodings import legacy_encoding, open_lines

logger = logging.getLogger(__name__)

_JSON_START = re.compile(r'\s*(\[\s*([\[{"]|$)|\{\s*("|$))')


class Skips:
    """How many rows were skipped for each reason, and where first."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self._first: dict[str, int] = {}

    def sift(self, rows: Iterable[Row]) -> Iterator[Example]:
        for row in rows:
            if isinstance(row, Skipped):
                self.counts[row.reason] += 1
                self._first.setdefault(row.reason, row.line)
            else:
                yield row

    def __str__(self) -> str:
        return "; ".join(
            f"{count:,} ({reason}, first on line {self._first[reason]})"
            for reason, count in self.counts.items()
        )


def read_examples(
    paths: Sequence[Path], layout: Layout | None = None, unpaired: bool = False
) -> list[Example]:
    """With `unpaired`, sentences need no references. Warns of skipped rows."""
    return [e for path in paths for e in sift(read_rows(path, layout, unpaired), path)]


def sift(rows: Iterable[Row], path: Path) -> list[Example]:
    skips = Skips()
    examples = list(skips.sift(rows))
    if not examples:
        why = f": skipped {skips}" if skips.counts else ""
        raise InputError(f"{path} has no pairs{why}. Give a source and a reference on each row.")
    if skips.counts:
        logger.warning("Skipped rows of %s: %s.", path, skips)
    return examples


def read_rows(path: Path, layout: Layout | None = None, unpaired: bool = False) -> Iterator[Row]:
    """Streams `path`. The format is told from its content and its neighbours' names."""
    layout = layout or Layout()
    opposite = other_style(path) if layout.reverse else None
    rows = _rows(opposite or path, layout, unpaired)
    if not layout.reverse or opposite:
        return rows
    return (turned for row in rows for turned in _reversed(row))


def _reversed(row: Row) -> list[Row]:
    if isinstance(row, Skipped) or row.mutual or not row.references:
        return [row]
    return [Example(reference, (row.source,)) for reference in row.references]


def _rows(path: Path, layout: Layout, unpaired: bool) -> Iterator[Row]:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give one of its files.")
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is a pipe or a device, and data is read twice. Give a file.")
    if _is_zip(path):
        return table_rows(
            read_workbook(path, layout.sheet), path, layout, unpaired, delimited=False
        )
    if layout.sheet:
        raise InputError(f"{path} is not an Excel workbook. Remove --sheet.")
    with open_lines(path) as lines:
        first = next(filter(str.strip, lines), "")
    aligned = [path, *reference_files(path)]
    for file in aligned:
        if encoding := legacy_encoding(file):
            logger.warning("%s is not UTF-8, and was read as %s.", file, encoding)
    if aligned[1:]:
        if layout.chosen:
            raise InputError(f"{path} is line-aligned and has no columns. Remove those options.")
        return aligned_rows(aligned)
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix in (".json", ".jsonl", ".ndjson") or (suffix != ".tsv" and _JSON_START.match(first)):
        return record_rows(path, layout, unpaired)
    return table_rows(read_delimited(path, suffix == ".csv"), path, layout, unpaired)


def _is_zip(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            packed = file.peek(2).startswith(b"\x1f\x8b")
            return (gzip.GzipFile(fileobj=file) if packed else file).read(4) == b"PK\x03\x04"
    except (OSError, EOFError, zlib.error):
        return False  # reading it as text says what is wrong
