"""Edits the cells in a worksheet's XML, and leaves the rest of it as it is."""

import re
from xml.sax.saxutils import escape

from openpyxl.utils import column_index_from_string, get_column_letter

_ROW = re.compile(r"<((?:\w+:)?)row\b([^>]*?)(?:/>|>(.*?)</\1row>)", re.DOTALL)
_CELL = re.compile(r"<((?:\w+:)?)c\b([^>]*?)(?:/>|>(.*?)</\1c>)", re.DOTALL)
_FORMULA = re.compile(r"<((?:\w+:)?)f\b[^>]*?(?:/>|>.*?</\1f>)", re.DOTALL)
_ALL_ROWS = re.compile(r"<((?:\w+:)?)sheetData\b[^>]*>(.*)</\1sheetData>", re.DOTALL)
_ADDRESS = re.compile(r"""\sr=["']([A-Z]*)(\d+)["']""")
_STYLE = re.compile(r"""\ss=["']\d+["']""")
_STALE_SIZES = re.compile(r"""<(?:\w+:)?dimension\b[^>]*/>|(?<=["']) spans="[\d: ]*\"""")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f]")

_Cell = tuple[str, str]  # its attributes besides the address, and its content


class SheetXml:
    """The cells of a sheet that has rows. Rows count from 1 as in Excel, and columns from 0."""

    def __init__(self, xml: str) -> None:
        xml = _STALE_SIZES.sub("", xml)
        body = _ALL_ROWS.search(xml)
        assert body, "a sheet without rows is refused when it is read"
        self._prefix, self._head, self._tail = body[1], xml[: body.start(2)], xml[body.end(2) :]
        self._row_attributes: dict[int, str] = {}
        self._cells: dict[int, dict[int, _Cell]] = {}
        number = 0
        for row in _ROW.finditer(body[2]):
            address = _ADDRESS.search(row[2])
            number = int(address[2]) if address else number + 1
            self._row_attributes[number] = _ADDRESS.sub("", row[2])
            self._cells[number] = _parse_cells(row[3] or "")

    def extent(self) -> tuple[int, int]:
        """Returns how many rows and columns are in use. A cell with only a style is not in use."""
        used = [
            (row, column + 1)
            for row, cells in self._cells.items()
            for column, (_, content) in cells.items()
            if content
        ]
        return max(row for row, _ in used), max(column for _, column in used)

    def put(self, row: int, column: int, value: str | float | None) -> None:
        """Sets a cell, keeping its style. Text is stored inline, so it is never a formula."""
        if value is None:
            return
        cells, prefix = self._cells.setdefault(row, {}), self._prefix
        style = "".join(_STYLE.findall(cells.get(column, ("", ""))[0]))
        if isinstance(value, str):
            text = _CONTROL.sub(lambda match: f"_x{ord(match[0]):04X}_", escape(value))
            inline = f'<{prefix}is><{prefix}t xml:space="preserve">{text}</{prefix}t></{prefix}is>'
            cells[column] = f'{style} t="inlineStr"', inline
        else:
            cells[column] = style, f"<{prefix}v>{value}</{prefix}v>"

    def copy_row(self, source: int, target: int) -> None:
        """Copies a row's values with their types and styles. A formula leaves its result."""
        self._cells[target] = {
            column: (attributes, _FORMULA.sub("", content))
            for column, (attributes, content) in self._cells[source].items()
        }

    def xml(self) -> str:
        """Returns the whole sheet."""
        prefix, parts = self._prefix, [self._head]
        for row, cells in sorted(self._cells.items()):
            parts.append(f'<{prefix}row r="{row}"{self._row_attributes.get(row, "")}>')
            for column, (attributes, content) in sorted(cells.items()):
                address = f"{get_column_letter(column + 1)}{row}"
                parts.append(f'<{prefix}c r="{address}"{attributes}>{content}</{prefix}c>')
            parts.append(f"</{prefix}row>")
        return "".join([*parts, self._tail])


def _parse_cells(row: str) -> dict[int, _Cell]:
    cells, column = {}, -1
    for cell in _CELL.finditer(row):
        address = _ADDRESS.search(cell[2])
        column = column_index_from_string(address[1]) - 1 if address else column + 1
        cells[column] = _ADDRESS.sub("", cell[2]), cell[3] or ""
    return cells
