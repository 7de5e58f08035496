"""The rows of a CSV or TSV file, whatever its delimiter and whether or not it quotes."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from otherwords.data.columns import find_column, is_column_name
from otherwords.errors import InputError
from otherwords.text_files import TextFile, suffix_of

_DELIMITERS = "\t,;|"
_SAMPLE = 200
_LONGEST_CELL = 2**31 - 1  # characters
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
_DECLARED = re.compile(r"sep=(.)\s*")  # Excel's way to name the delimiter


class TableRow(NamedTuple):
    """A row's cells as text. In a text file, it also has the offsets of its own text."""

    line: int  # the line that it starts on
    cells: list[str]
    start: int = 0
    end: int = 0  # before its line ending

    def cell(self, column: int) -> str:
        """Returns a cell without the spaces round it, or nothing if the row is shorter."""
        return self.cells[column].strip() if column < len(self.cells) else ""

    def is_filled(self) -> bool:
        """Returns whether any cell holds text."""
        return any(map(str.strip, self.cells))

    @property
    def width(self) -> int:
        """The number of cells up to the last one that holds text."""
        return max((i for i, cell in enumerate(self.cells, 1) if cell.strip()), default=0)

    def check_width(self, columns: int, path: Path) -> None:
        """Raises an error for too many cells, which is a sign of text that was cut in two."""
        if self.width > columns:
            raise InputError(
                f"{path}, line {self.line}: {self.width} cells, where the table has {columns} "
                "columns. Put quotes around text that holds the delimiter, or name the column in "
                "a header."
            )


class DelimitedFile:
    """Finds a file's dialect. Without any delimiter, each line is one cell."""

    def __init__(self, file: TextFile, wanted: str | None = None) -> None:
        """A column that is `wanted` by name helps to tell the delimiter."""
        csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
        self.text_file = file
        sample = list(islice(filter(str.strip, file.lines()), _SAMPLE))
        self._declared = _DECLARED.fullmatch(sample[0]) if sample else None
        self.delimiter = (
            self._declared[1] if self._declared else _delimiter(sample, file.path, wanted)
        )
        self.quotes = self.delimiter != "\t" or _uses_quotes(file)
        # Excel reads a CSV file as UTF-8 only if it has a byte order mark.
        self.needs_mark = file.has_utf8_mark or file.encoding != "utf_8"

    def rows(self) -> Iterator[TableRow]:
        """Yields every row, empty ones too."""
        rows = _quoted(self.text_file, self.delimiter) if self.quotes else _plain(self.text_file)
        return islice(rows, 1 if self._declared else 0, None)

    def join(self, cells: Sequence[str], quote_all: bool = False) -> str:
        """Returns cells as a row of this file, without a line ending."""
        if not self.quotes:
            return "\t".join(re.sub(r"[\t\r\n]", " ", cell) for cell in cells)
        text = io.StringIO()
        csv.writer(
            text,
            delimiter=self.delimiter,
            quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL,
        ).writerow(cells)
        return text.getvalue().removesuffix("\r\n")


def _delimiter(sample: list[str], path: Path, wanted: str | None) -> str:
    is_csv = suffix_of(path) == ".csv"
    tables = {mark: _split(sample, mark) for mark in _DELIMITERS}
    named = wanted if wanted and not wanted.isdecimal() else None
    for mark, rows in tables.items():
        for row in (row for row in rows[:20] if len(row) > 1):
            if sum(map(is_column_name, row)) > 1 or (named and find_column(named, row) is not None):
                return mark
    if sum("\t" in line for line in sample) * 2 >= len(sample):
        return "\t"
    merits = {}
    for mark, rows in tables.items():
        widths = Counter(len(row) for row in rows if len(row) > 1)
        # In prose, a space follows a comma or a semicolon.
        tight = sum(bool(re.search(re.escape(mark) + r"(?! |\d{3}\b)", line)) for line in sample)
        if widths.total() * 2 >= len(rows) > 0 and (is_csv or tight * 2 > len(rows)):
            merits[mark] = (max(widths.values()) + tight) / len(rows)
    best = sorted(merits, key=merits.__getitem__, reverse=True)
    if len(best) > 1 and merits[best[0]] == merits[best[1]]:
        raise InputError(
            f"{path}, line 1: either {best[0]!r} or {best[1]!r} could divide the columns. Add a "
            "header such as source,reference."
        )
    return best[0] if best else "," if is_csv else "\t"


def _split(sample: list[str], mark: str) -> list[list[str]]:
    try:
        return list(csv.reader(sample, delimiter=mark, skipinitialspace=True))
    except csv.Error:
        return []


def _uses_quotes(file: TextFile) -> bool:
    """Whether a TSV file's quotes are a CSV writer's, or part of the text."""
    widths: Counter[int] = Counter()
    needed = needless = stray = 0
    for _, cells, *_ in _plain(file):
        widths[len(cells)] += any(cells)
        for cell in (cell for cell in cells if '"' in cell):
            if not (match := _QUOTED.fullmatch(cell)):
                stray += 1  # a writer would have doubled it, unless a newline cut the cell
            elif re.search('[",;]', match[1]):
                needed += 1
            else:
                needless += 1
    if stray and (ragged := _ragged(widths)):
        try:
            if _ragged(Counter(len(r.cells) for r in _quoted(file, "\t") if any(r.cells))) < ragged:
                return True
        except InputError:
            pass
    quotes_all = needed + needless >= widths.total()
    return quotes_all or needed > stray + needless


def _ragged(widths: Counter[int]) -> int:
    return widths.total() - max(widths.values(), default=0)


def _plain(file: TextFile) -> Iterator[TableRow]:
    offset = 0
    for number, line in enumerate(file.lines(newline=""), 1):
        text = line.rstrip("\r\n")
        yield TableRow(number, text.split("\t"), offset, offset + len(text))
        offset += len(line)


def _quoted(file: TextFile, delimiter: str) -> Iterator[TableRow]:
    consumed = text_end = 0  # offsets after the last line that the reader took, and of its ending

    def lines() -> Iterator[str]:
        nonlocal consumed, text_end
        for line in file.lines(newline=""):
            text = line.rstrip(" \r\n")
            text_end, consumed = consumed + len(text), consumed + len(line)
            yield text + "\n"

    reader = csv.reader(lines(), delimiter=delimiter, strict=True, skipinitialspace=True)
    number, start = 1, 0
    try:
        for cells in reader:
            yield TableRow(number, cells, start, text_end)
            number, start = reader.line_num + 1, consumed
    except csv.Error as error:
        raise InputError(
            f"{file.path}, line {number}: a quoted cell does not end properly ({error}). Put "
            'quotes around the whole cell, and write each quote inside it as "".'
        ) from None
