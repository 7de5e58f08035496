"""The cells of a CSV or TSV file, whatever its delimiter and whether or not it quotes."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from otherwords.data.columns import is_column_name
from otherwords.errors import InputError
from otherwords.text.encodings import open_lines

Cells = Iterator[tuple[int, list[str]]]  # with the line that each row starts on

_DELIMITERS = "\t,;|"
_SAMPLE = 200
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')


def read_delimited(path: Path, is_csv: bool) -> Cells:
    """`is_csv` is whether the name says so. Without any delimiter, each line is one cell."""
    with open_lines(path) as lines:
        sample = list(islice(filter(str.strip, lines), _SAMPLE))
    delimiter = _delimiter(sample, is_csv, path)
    if delimiter == "\t" and not _uses_quotes(path):
        return _plain(path)
    return _quoted(path, delimiter)


def _delimiter(sample: list[str], is_csv: bool, path: Path) -> str:
    tables = {mark: _split(sample, mark) for mark in _DELIMITERS}
    for mark, rows in tables.items():
        if any(sum(map(is_column_name, row)) > 1 for row in rows[:20]):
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


def _uses_quotes(path: Path) -> bool:
    """Whether a TSV file's quotes are a CSV writer's, or part of the text."""
    widths: Counter[int] = Counter()
    needed = needless = stray = 0
    for _, cells in _plain(path):
        widths[len(cells)] += any(cells)
        for cell in (cell for cell in cells if '"' in cell):
            if not (found := _QUOTED.fullmatch(cell)):
                stray += 1  # a writer would have doubled it, unless a newline cut the cell
            elif re.search('[",;]', found[1]):
                needed += 1
            else:
                needless += 1
    if stray and (ragged := _ragged(widths)):
        try:
            if _ragged(Counter(len(row) for _, row in _quoted(path, "\t") if any(row))) < ragged:
                return True
        except InputError:
            pass
    quotes_all = needed + needless >= widths.total()
    return quotes_all or needed > stray + needless


def _ragged(widths: Counter[int]) -> int:
    return widths.total() - max(widths.values(), default=0)


def _plain(path: Path) -> Cells:
    with open_lines(path) as lines:
        for number, line in enumerate(lines, 1):
            yield number, line.rstrip("\n").split("\t")


def _quoted(path: Path, delimiter: str) -> Cells:
    with open_lines(path) as lines:
        trimmed = (line.rstrip(" \n") + "\n" for line in lines)
        reader = csv.reader(trimmed, delimiter=delimiter, strict=True, skipinitialspace=True)
        start = 1
        try:
            for cells in reader:
                yield start, cells
                start = reader.line_num + 1
        except csv.Error as error:
            raise InputError(
                f"{path}, line {start}: a quoted cell does not end properly ({error}). Put quotes "
                'around the whole cell, and write each quote inside it as "".'
            ) from None
