"""Labelled examples in CSV, TSV and xlsx, and plain lists of sentences."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path

from otherwords.augment.dependent_columns import check_independent
from otherwords.augment.examples import (
    ChosenColumns,
    LabelledExample,
    Parts,
    inserted,
    line_ending,
    no_column,
)
from otherwords.augment.markup import marked_up, parse_markup
from otherwords.data.columns import find_column, labelled_columns
from otherwords.data.delimited import DelimitedFile, TableRow
from otherwords.data.workbook import Workbook
from otherwords.documents.document import lines_of
from otherwords.errors import InputError

logger = logging.getLogger(__name__)

_HEADER_WITHIN = 20
_SAMPLE = 2000


class _Rows:
    """The examples of a table's rows, which may have a header or not."""

    is_spreadsheet = True

    def __init__(self, every_row: Sequence[TableRow], path: Path, chosen: ChosenColumns) -> None:
        rows = [row for row in every_row if row.is_filled()]
        if not rows:
            raise InputError(f"{path} is empty. Give a table with a text column.")
        header = _find_header(rows, chosen)
        if header is None:
            self._text_column, label = _by_position(rows, path, chosen)
            width = max(rows[0].width, self._text_column + 1, (label or 0) + 1)
            names = [f"column {number}" for number in range(1, width + 1)]
        else:
            names = [rows[header].cell(i) for i in range(rows[header].width)]
            text, label = chosen.among(names, path)
            self._text_column = text or 0
            rows = [row for row in rows[header + 1 :] if row.cells != rows[header].cells]
        self._rows = [row for row in rows if self._text_column < len(row.cells)]
        self.examples = []
        for row in self._rows:
            fields, text_cell = (
                dict(zip(names, row.cells, strict=False)),
                row.cell(self._text_column),
            )
            others = {k: v for k, v in fields.items() if k != names[self._text_column]}
            check_independent(others, text_cell, str(path))
            row.check_width(len(names), path)
            intent = None if label is None or label >= len(row.cells) else row.cell(label)
            kept = fields if header is not None else None
            self.examples.append(LabelledExample(parse_markup(text_cell), intent, row.line, kept))

    def _cells(self, index: int, parts: Parts) -> list[str]:
        cells = list(self._rows[index].cells)
        cells[self._text_column] = marked_up(parts)
        return cells


class DelimitedExamples(_Rows):
    """CSV or TSV. A new row follows its original, and has its other cells."""

    def __init__(self, file: DelimitedFile, chosen: ChosenColumns) -> None:
        self._file, self.needs_mark = file, file.needs_mark
        super().__init__(list(file.rows()), file.text_file.path, chosen)

    def grown(self, added: Mapping[int, Sequence[Parts]]) -> dict[str, str]:
        """Returns the file's text with the new rows."""
        text, insertions = self._file.text_file.text(newline=""), {}
        newline = line_ending(text)
        for index, new in added.items():
            row = self._rows[index]
            quote_all = text[row.start : row.end] == self._file.join(row.cells, quote_all=True)
            lines = (self._file.join(self._cells(index, parts), quote_all) for parts in new)
            insertions[row.end] = "".join(newline + line for line in lines)
        return {"": inserted(text, insertions)}


class WorkbookExamples(_Rows):
    """An Excel sheet. New rows go below all others, so that no formula's references shift."""

    def __init__(self, book: Workbook, chosen: ChosenColumns) -> None:
        self._book = book
        super().__init__(list(book.rows()), book.path, chosen)

    def write(self, added: Mapping[int, Sequence[Parts]], out: Path) -> None:
        """Writes the workbook with the new rows."""
        rows = [(index, parts) for index, new in sorted(added.items()) for parts in new]
        with self._book.edited(out) as sheet:
            last_row, _ = sheet.extent()
            for number, (index, parts) in enumerate(rows, last_row + 1):
                sheet.copy_row(self._rows[index].line, number)
                sheet.put(number, self._text_column, marked_up(parts))


class SentenceList:
    """One sentence a line, with no intents."""

    is_spreadsheet = False

    def __init__(self, text: str) -> None:
        self._text = text
        numbered = enumerate(lines_of(text), 1)
        self._lines = [(number, line) for number, line in numbered if text[slice(*line)].strip()]
        self.examples = [
            LabelledExample(parse_markup(text[slice(*line)].strip()), None, number)
            for number, line in self._lines
        ]

    def grown(self, added: Mapping[int, Sequence[Parts]]) -> dict[str, str]:
        """Returns the file's text with the new lines."""
        newline = line_ending(self._text)
        insertions = {
            self._lines[index][1].end: "".join(newline + marked_up(parts) for parts in new)
            for index, new in added.items()
        }
        return {"": inserted(self._text, insertions)}


def _find_header(rows: Sequence[TableRow], chosen: ChosenColumns) -> int | None:
    """Returns the index of the row that names the text column, if one does."""
    if chosen.text and chosen.text.isdecimal():
        return None
    top = rows[:_HEADER_WITHIN]
    for index, row in enumerate(top):
        text, label = labelled_columns(row.cells)
        text = find_column(chosen.text, row.cells) if chosen.text else text
        # Below the first row, a lone "text" or "question" is as likely an intent.
        is_named = index == 0 or label is not None or any(chosen)
        is_wide = row.width >= min(2, top[-1].width)
        if text is not None and is_named and is_wide and not _is_an_intent(row, text, top):
            return index
    return None


def _is_an_intent(row: TableRow, column: int, rows: Sequence[TableRow]) -> bool:
    """An intent can be named "question". Then it comes again, or stands beside a sentence."""
    others = [other.cell(column) for other in rows if other.cells != row.cells]
    is_wordless = not any(" " in cell for cell in others)
    beside_sentence = any(cell.strip().count(" ") > 1 for cell in row.cells)
    return is_wordless and (row.cell(column) in others or beside_sentence)


def _by_position(
    rows: Sequence[TableRow], path: Path, chosen: ChosenColumns
) -> tuple[int, int | None]:
    """Without a header, the wordiest column is the text, and one that repeats is the intent."""
    first = [cell.strip() for cell in rows[0].cells]
    for kind, name in zip(chosen._fields, chosen, strict=True):
        if name and not (name.isdecimal() and find_column(name, first) is not None):
            raise no_column(first, path, kind, name)
    columns = [[row.cell(i) for row in rows[:_SAMPLE]] for i in range(len(first))]
    wordiest = max(range(len(first)), key=lambda i: sum(cell.count(" ") for cell in columns[i]))
    text = int(chosen.text) - 1 if chosen.text else wordiest
    repeating = (
        i for i, cells in enumerate(columns) if i != text and cells[0] and cells[0] in cells[1:]
    )
    label = int(chosen.label) - 1 if chosen.label else next(repeating, None)
    if label is None and not chosen.text:  # the first row may be a header after all
        raise no_column(first, path, "text", None)
    if label is None:
        logger.warning("%s is read as having no header, so its first row is data.", path)
    return text, label
