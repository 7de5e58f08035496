"""The cells of an Excel workbook, as the text that they show."""

import datetime
import gzip
import io
import logging
import re
import warnings
from itertools import islice
from pathlib import Path
from typing import Any

from otherwords.data.columns import is_column_name
from otherwords.data.delimited import Cells
from otherwords.errors import InputError

logger = logging.getLogger(__name__)

_ESCAPE = re.compile("_x(00[01][0-9A-F])_")  # how Excel stores a control character


def read_workbook(path: Path, sheet: str | None) -> Cells:
    import openpyxl

    try:
        content = path.read_bytes()
        stream = io.BytesIO(gzip.decompress(content) if content[:2] == b"\x1f\x8b" else content)
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
        yield from _rows(_choose(book.worksheets, sheet, path))
    except InputError:
        raise
    except Exception as error:  # zip, XML and openpyxl errors share no base class
        raise InputError(
            f"{path} is not a whole Excel workbook ({error}). Save it again as .xlsx or CSV."
        ) from error


def _choose(sheets: list[Any], wanted: str | None, path: Path) -> Any:
    if wanted:
        fitting = [sheet for sheet in sheets if sheet.title.casefold() == wanted.casefold()]
    else:
        shown = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
        tops = [(sheet, [row for _, row in islice(_rows(sheet), 20)]) for sheet in shown]
        headed = [s for s, rows in tops if any(sum(map(is_column_name, r)) > 1 for r in rows)]
        filled = [s for s, rows in tops if any(sum(map(bool, row)) > 1 for row in rows)]
        fitting = headed or filled or shown[:1]
        if len(fitting) == 1 < len(filled):
            logger.warning("Read sheet %s of %s; --sheet chooses another.", fitting[0].title, path)
    if len(fitting) != 1:
        problem = f"has no sheet {wanted}" if wanted else "has pairs on several sheets"
        titles = ", ".join(sheet.title for sheet in fitting or sheets)
        raise InputError(f"{path} {problem}. Choose with --sheet among: {titles}.")
    return fitting[0]


def _rows(sheet: Any) -> Cells:
    sheet.reset_dimensions()  # some programs record the wrong size
    for number, row in enumerate(sheet.iter_rows(), 1):
        yield number, [_shown(cell) for cell in row]


def _shown(cell: Any) -> str:
    value = cell.value
    if value is None or cell.data_type == "e":
        return ""
    if isinstance(value, str):
        return _ESCAPE.sub(lambda found: chr(int(found[1], 16)), value)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if not isinstance(value, int | float):
        return str(value)
    if found := re.fullmatch(r"(0+|#,##0)(?:\.(0+))?(%?)", cell.number_format or ""):
        whole, decimals, percent = found[1], len(found[2] or ""), found[3]
        width = "," if "," in whole else f"0{len(whole) + decimals + bool(decimals)}"
        return format(value, f"{width}.{decimals}{percent or 'f'}")
    return format(value, ".15g")
