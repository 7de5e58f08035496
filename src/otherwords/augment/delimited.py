"""CSV and TSV. A new row is its original's own text with one cell replaced."""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from otherwords.augment.columns import label_column, no_column, text_column
from otherwords.augment.dependents import check_independent
from otherwords.augment.examples import Columns, Example, Parts, inserted, line_at, line_ending
from otherwords.augment.markup import marked_up, parse_markup
from otherwords.errors import InputError

logger = logging.getLogger(__name__)

_DELIMITERS = "\t,;|"
_HEADER_WITHIN = 20
_SAMPLE = 2000
_DECLARED = re.compile(r"sep=(.)[\r\n]")  # Excel's way to name the delimiter


class _Cell(NamedTuple):
    value: str
    start: int
    end: int
    quoted: bool


_Row = list[_Cell]


def _rows(text: str, mark: str, quotes: bool) -> Iterator[_Row]:
    """Less the empty ones. A quote that does not enclose its whole cell is text."""
    own = re.escape(mark)
    enclosed = rf'"((?:[^"]|"")*+)"(?= *(?:[{own}\r\n]|\Z))' if quotes else "(?!)()"
    row: _Row = []
    for found in re.finditer(rf" *({enclosed}|[^{own}\r\n]*) *({own}|\r\n?|\n|\Z)", text):
        quoted = found[2] is not None
        value = found[2].replace('""', '"') if quoted else found[1]
        row.append(_Cell(value.strip(), *found.span(1), quoted))
        if found[3] != mark:
            yield from [row] * any(cell.value for cell in row)
            row = []


def _values(row: _Row) -> list[str]:
    return [cell.value for cell in row]


def _width(row: _Row) -> int:
    return max(i for i, cell in enumerate(row, 1) if cell.value)


def _is_a_label(row: _Row, column: int, rows: Sequence[_Row]) -> bool:
    """An intent can be named "question". Then it comes again, or stands beside a sentence."""
    others = [own for own in map(_values, rows) if own != _values(row)]
    again = any(own[column : column + 1] == [row[column].value] for own in others)
    wordless = not any(" " in own[column] for own in others if column < len(own))
    return wordless and (again or any(cell.value.count(" ") > 1 for cell in row))


class Table:
    is_spreadsheet = True

    def __init__(self, text: str, name: str, columns: Columns, usual: str) -> None:
        """`usual` is the delimiter that the file's name suggests."""
        self._text, self._name = text, name
        self._mark, header = self._header(columns, usual)
        # Most TSV files do not quote, and there one quote could pair up with a later line's.
        rows = list(_rows(text, self._mark, quotes=True))
        self._quotes = self._mark != "\t" or any(cell.quoted for row in rows for cell in row)
        if self._mark == "\t" and any("\t" in c.value and "\n" in c.value for r in rows for c in r):
            self._quotes, rows = False, list(_rows(text, self._mark, quotes=False))
        if header is None:
            rows = rows[bool(_DECLARED.match(text)) :]
            (self._column, label), width = self._by_position(rows, columns), _width(rows[0])
            names = [f"column {number}" for number in range(1, width + 1)]
        else:
            names, width = _values(rows[header]), _width(rows[header])
            self._column = text_column(names, columns) or 0
            label = label_column(names, columns, name)
            rows = [row for row in rows[header + 1 :] if _values(row) != names]
        self._rows = [row for row in rows if self._column < len(row)]
        for row in self._rows:
            self._check(row, names[:width])
        self.examples = [
            Example(
                parse_markup(row[self._column].value),
                row[label].value if label is not None and label < len(row) else None,
            )
            for row in self._rows
        ]

    def _header(self, columns: Columns, usual: str) -> tuple[str, int | None]:
        """The delimiter, and which row is the header, if any."""
        declared = _DECLARED.match(self._text)
        marks = declared[1] if declared else dict.fromkeys(usual + _DELIMITERS)
        tops = {m: list(islice(_rows(self._text, m, True), _HEADER_WITHIN)) for m in marks}
        if not any(tops.values()):
            raise InputError(f"{self._name} is empty. Give a table with a text column.")
        least = {m: min(2, _width(top[-1])) for m, top in tops.items() if top}
        for mark in least if not (columns.text or "").isdecimal() else ():
            for place, row in enumerate(tops[mark]):
                # Below the first row, a lone "text" or "question" is as likely a label.
                named = label_column(_values(row), Columns(), "") is not None or columns.text
                fits = (named or not place) and _width(row) >= least[mark]
                column = text_column(_values(row), columns)
                if fits and column is not None and not _is_a_label(row, column, tops[mark]):
                    return mark, place
        return max(least, key=lambda m: sum(len(row) > 1 for row in tops[m])), None

    def _by_position(self, rows: Sequence[_Row], columns: Columns) -> tuple[int, int | None]:
        """Without a header, the wordiest column is the text, and one that repeats the label."""
        if not rows:
            raise InputError(f"{self._name} is empty. Give a table with a text column.")
        first = _values(rows[0])
        cells = [
            [row[i].value for row in rows[:_SAMPLE] if i < len(row)] for i in range(len(first))
        ]
        given = [
            self._number(own, first, kind)
            for own, kind in zip(columns, Columns._fields, strict=True)
        ]
        wordiest = max(range(len(first)), key=lambda i: sum(cell.count(" ") for cell in cells[i]))
        text = wordiest if given[0] is None else given[0]
        repeats = (i for i, own in enumerate(cells) if i != text and own[0] and own[0] in own[1:])
        label = next(repeats, None) if given[1] is None else given[1]
        if label is None and given[0] is None:  # the first row may be a header after all
            raise no_column(first, self._name, "text", None)
        if label is None:
            logger.warning("%s is read as having no header, so its first row is data.", self._name)
        return text, label

    def _number(self, given: str | None, first: list[str], kind: str) -> int | None:
        if given and not (given.isdecimal() and len(given) < 9 and 0 < int(given) <= len(first)):
            raise no_column(first, self._name, kind, given)
        return int(given) - 1 if given else None

    def _check(self, row: _Row, names: list[str]) -> None:
        others = dict(zip(names, _values(row), strict=False))
        others.pop(names[self._column], None)
        check_independent(others, row[self._column].value, self._name)
        if _width(row) > (width := len(names)):
            line = line_at(self._text, row[0].start)
            raise InputError(
                f"{self._name}, line {line}: {_width(row)} cells, where the table has {width} "
                "columns. Put quotes around text that holds the delimiter."
            )

    def _written(self, parts: Parts, like: _Cell) -> str:
        text = marked_up(parts)
        if not self._quotes:
            return text.replace("\t", " ")
        needed = like.quoted or not {self._mark, '"', "\r", "\n"}.isdisjoint(text)
        return '"' + text.replace('"', '""') + '"' if needed else text

    def grown(self, added: Mapping[int, Sequence[Parts]]) -> dict[str, str]:
        text, newline, insertions = self._text, line_ending(self._text), {}
        for index, new in added.items():
            row = self._rows[index]
            cell, end = row[self._column], row[-1].end
            while text[end : end + 1] == " ":
                end += 1
            before, after = text[row[0].start : cell.start], text[cell.end : end]
            insertions[end] = "".join(
                newline + before + self._written(p, cell) + after for p in new
            )
        return {"": inserted(text, insertions)}
