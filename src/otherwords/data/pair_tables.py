"""Examples from rows of cells."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

from otherwords.data.columns import Columns, find_columns, is_column_name
from otherwords.data.delimited import TableRow
from otherwords.data.examples import Layout, Row, Skipped, make_row
from otherwords.data.headerless import Sample, by_position, cell, usual_width, width_of
from otherwords.data.labels import are_labels, rejection

_SAMPLE = 200
_HEADER_WITHIN = 20
_FORMULA_ERROR = re.compile(r"#(N/A|REF!|NAME\?|VALUE!|DIV/0!)")
_LIST = re.compile(r"""\[(['"].*['"])?\]""", re.DOTALL)


def table_rows(
    rows: Iterator[TableRow], path: Path, layout: Layout, unpaired: bool, delimited: bool = True
) -> Iterator[Row]:
    """In a `delimited` file, a row with too many cells is a sign of text that was cut in two."""
    filled = ((row.line, row.cells) for row in rows if row.is_filled())
    if not (sample := list(islice(filled, _SAMPLE))):
        return
    start, columns = _header(sample, path, layout, unpaired) or (-1, None)
    header, body = sample[start][1] if columns else [], sample[start + 1 :]
    yield from (Skipped("above the header", line) for line, _ in sample[: max(start, 0)])
    width = width_of(header) if header else usual_width(body)
    columns = columns or by_position(body, path, layout, unpaired)
    label, name = columns.label, ""
    if label is not None:
        name = cell(header, label) or str(label + 1)
        if not are_labels((cell(row, label) for _, row in body), name, str(path)):
            label = None
    groups: dict[str, tuple[int, list[str]]] = {}
    for line, row in chain(body, filled):
        if delimited:
            TableRow(line, row).check_width(width, path)
        texts = _texts(row, columns)
        if row == header:
            yield Skipped("a repeated header", line)
        elif columns.group is not None and (group := cell(row, columns.group)):
            groups.setdefault(group, (line, []))[1].extend(texts)
        elif label is not None and (skipped := rejection(cell(row, label), name, path, line)):
            yield skipped
        else:
            style, rejected = (
                "" if i is None else cell(row, i) for i in (columns.style, columns.rejected)
            )
            yield make_row(texts, line, columns.mutual, unpaired, style, rejected)
    yield from (make_row(texts, line, True, unpaired) for line, texts in groups.values())


def _texts(row: list[str], columns: Columns) -> list[str]:
    source = cell(row, columns.source)
    texts = _items(source) if columns.mutual else [source]
    texts += [text for i in columns.references for text in _items(cell(row, i))]
    return ["" if text[:1] == "#" and _FORMULA_ERROR.fullmatch(text) else text for text in texts]


def _items(text: str) -> list[str]:
    """pandas saves a list of references as its Python literal."""
    if text[:1] == "[" and _LIST.fullmatch(text):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            items = ast.literal_eval(text)
            if all(isinstance(item, str) for item in items):
                return list(items)
    return [text]


def _header(
    sample: Sample, path: Path, layout: Layout, unpaired: bool
) -> tuple[int, Columns] | None:
    named, least = not all(map(str.isdecimal, layout.chosen)), min(2, usual_width(sample))
    for start, (line, row) in enumerate(sample[:_HEADER_WITHIN]):
        # A title, or a row of sentences, that happens to hold the word "text" is no header.
        if not named and (start or width_of(row) < least) and sum(map(is_column_name, row)) < least:
            continue
        columns = find_columns(row, layout, f"{path}, line {line}")
        if columns and (columns.paired or unpaired):
            return start, columns
    return None
