"""The cells of an Excel workbook as the text that they show, and a copy with more cells."""

import datetime
import io
import logging
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from otherwords.data.columns import find_column, is_column_name
from otherwords.data.delimited import TableRow
from otherwords.errors import InputError
from otherwords.files import write_file
from otherwords.text_files import read_bytes

if TYPE_CHECKING:
    from otherwords.data.sheet_xml import SheetXml

logger = logging.getLogger(__name__)

_ESCAPE = re.compile("_x(00[01][0-9A-F])_")  # how Excel stores a control character


class Workbook:
    """One sheet of an .xlsx file: the named one, or the only one that holds a table."""

    def __init__(self, path: Path, sheet: str | None, wanted: str | None = None) -> None:
        import openpyxl

        self.path, self._content = path, read_bytes(path)
        with self._reading(), warnings.catch_warnings(action="ignore"):  # about styles
            book = openpyxl.load_workbook(io.BytesIO(self._content), read_only=True, data_only=True)
            self._sheet = _choose(book.worksheets, sheet, path, wanted)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except Exception as error:  # zip, XML and openpyxl errors share no base class
            raise InputError(
                f"{self.path} is not a whole Excel workbook ({error}). Save it as .xlsx or CSV."
            ) from error

    def rows(self) -> Iterator[TableRow]:
        """Yields every row of the sheet, empty ones too."""
        with self._reading():
            yield from _rows(self._sheet)

    @contextmanager
    def edited(self, out: Path) -> Iterator["SheetXml"]:
        """Yields the sheet's cells, and then writes a copy of the workbook with the changes.

        Only the sheet's own XML changes. Saving through openpyxl would lose charts, pictures and
        the stored results of formulas.
        """
        from otherwords.data.sheet_xml import SheetXml

        copy, name = io.BytesIO(), self._sheet._worksheet_path
        with zipfile.ZipFile(io.BytesIO(self._content)) as old, zipfile.ZipFile(copy, "w") as new:
            sheet = SheetXml(old.read(name).decode())
            yield sheet
            for entry in old.infolist():
                new.writestr(entry, sheet.xml() if entry.filename == name else old.read(entry))
        write_file(out, copy.getvalue())


def _choose(sheets: list[Any], name: str | None, path: Path, wanted: str | None) -> Any:
    def is_header(cells: list[str]) -> bool:
        if wanted and not wanted.isdecimal():
            return find_column(wanted, cells) is not None
        return sum(map(is_column_name, cells)) > 1

    if name:
        fitting = [sheet for sheet in sheets if sheet.title.casefold() == name.casefold()]
    else:
        shown = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
        tops = [(sheet, [row.cells for row in islice(_rows(sheet), 20)]) for sheet in shown]
        headed = [sheet for sheet, rows in tops if any(map(is_header, rows))]
        filled = [s for s, rows in tops if any(sum(map(bool, row)) > 1 for row in rows)]
        fitting = headed or filled or shown[:1]
        if len(fitting) == 1 and len(filled) > 1:
            logger.warning("Read sheet %s of %s; --sheet chooses another.", fitting[0].title, path)
    if len(fitting) != 1:
        problem = f"has no sheet {name}" if name else "has tables on several sheets"
        titles = ", ".join(sheet.title for sheet in fitting or sheets)
        raise InputError(f"{path} {problem}. Choose with --sheet among: {titles}.")
    return fitting[0]


def _rows(sheet: Any) -> Iterator[TableRow]:
    sheet.reset_dimensions()  # some programs record the wrong size
    for number, row in enumerate(sheet.iter_rows(), 1):
        yield TableRow(number, [_shown(cell) for cell in row])


def _shown(cell: Any) -> str:
    value = cell.value
    if value is None or cell.data_type == "e":
        return ""
    if isinstance(value, str):
        return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), value)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if not isinstance(value, int | float):
        return str(value)
    if match := re.fullmatch(r"(0+|#,##0)(?:\.(0+))?(%?)", cell.number_format or ""):
        whole, decimals, percent = match[1], len(match[2] or ""), match[3]
        width = "," if "," in whole else f"0{len(whole) + decimals + bool(decimals)}"
        return format(value, f"{width}.{decimals}{percent or 'f'}")
    return format(value, ".15g")
