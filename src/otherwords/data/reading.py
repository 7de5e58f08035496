"""The one way in for data: a path to its examples."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from otherwords.data.aligned import aligned_rows, other_style, reference_files
from otherwords.data.delimited import DelimitedFile
from otherwords.data.examples import Example, Layout, Row, Skipped
from otherwords.data.pair_records import record_rows
from otherwords.data.pair_tables import table_rows
from otherwords.data.tabular import JSON_SUFFIXES
from otherwords.data.workbook import Workbook
from otherwords.errors import InputError
from otherwords.text_files import TextFile, suffix_of

logger = logging.getLogger(__name__)

_JSON_START = re.compile(r'\s*(\[\s*([\[{"]|$)|\{\s*("|$))')


class Skips:
    """How many rows were skipped for each reason, and where first."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self._first: dict[str, int] = {}

    def sift(self, rows: Iterable[Row]) -> Iterator[Example]:
        """Yields the examples among `rows`, and counts the others."""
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
    """Returns the examples among a file's rows, and warns of those that were skipped."""
    skips = Skips()
    examples = list(skips.sift(rows))
    if not examples:
        why = f": skipped {skips}" if skips.counts else ""
        raise InputError(f"{path} has no pairs{why}. Give a source and a reference on each row.")
    if skips.counts:
        logger.warning("Skipped rows of %s: %s.", path, skips)
    return examples


def read_rows(path: Path, layout: Layout | None = None, unpaired: bool = False) -> Iterator[Row]:
    """Streams `path`. Its name, its first line and its neighbours' names tell the format."""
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
    suffix = suffix_of(path)
    if suffix in (".xlsx", ".xlsm"):
        rows = Workbook(path, layout.sheet).rows()
        return table_rows(rows, path, layout, unpaired, delimited=False)
    if suffix in (".xls", ".ods", ".numbers", ".parquet"):
        raise InputError(f"{path} is not a text file or an .xlsx one. Save it as .xlsx or CSV.")
    if layout.sheet:
        raise InputError(f"{path} is not an Excel workbook. Remove --sheet.")
    file = TextFile(path, layout.encoding)
    if references := reference_files(path):
        if layout.chosen:
            raise InputError(f"{path} is line-aligned and has no columns. Remove those options.")
        return aligned_rows([file, *(TextFile(other, layout.encoding) for other in references)])
    first = next(filter(str.strip, file.lines()), "")
    if suffix in JSON_SUFFIXES or (suffix != ".tsv" and _JSON_START.match(first)):
        return record_rows(file, layout, unpaired)
    return table_rows(DelimitedFile(file, layout.source_column).rows(), path, layout, unpaired)
