"""The records of a JSON Lines file or of one JSON list, each with its place in the text."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from otherwords.errors import InputError
from otherwords.text_files import TextFile

# Numbers stay as they were written. NaN is how pandas writes a gap.
_DECODER = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False
)
_BETWEEN_VALUES = re.compile(r"[\s,:]*")


class JsonValue(NamedTuple):
    """A parsed value, and the offsets of its own text."""

    value: Any
    start: int
    end: int


class JsonRecord(NamedTuple):
    """A record of a file. In a list, `line` is the item's number."""

    line: int
    value: Any
    start: int
    end: int
    in_list: bool

    @property
    def where(self) -> str:
        """How a message names the record."""
        return f"{'item' if self.in_list else 'line'} {self.line}"


def json_records(file: TextFile) -> Iterator[JsonRecord]:
    """Yields the records. JSON Lines are streamed, and one indented document is read whole."""
    offset, is_first = 0, True
    for number, line in enumerate(file.lines(newline=""), 1):
        if line.strip():
            if is_first and not _is_whole(line):
                yield from _records(file.text(newline=""), 0, 1, file)
                return
            is_first = False
            yield from _records(line, offset, number, file)
        offset += len(line)


def members(text: str, start: int = 0) -> Iterator[JsonValue]:
    """Yields the items of the valid list at `start`, or an object's keys and values in turn."""
    end = start + 1
    while (gap := _BETWEEN_VALUES.match(text, end)) and text[gap.end()] not in "]}":
        value, end = _DECODER.raw_decode(text, gap.end())
        yield JsonValue(value, gap.end(), end)


def _records(text: str, offset: int, line: int, file: TextFile) -> Iterator[JsonRecord]:
    """Yields the records inside a document, or the document if it is one record itself."""
    document, start = _parse(text, line, file), len(text) - len(text.lstrip())
    items, items_start = document, start
    if isinstance(document, dict):
        key = "annotations" if "images" in document else "data"
        items = document.get(key)
        if isinstance(items, list):
            parts = list(members(text, start))
            values = {
                name.value: value for name, value in zip(parts[::2], parts[1::2], strict=True)
            }
            items_start = values[key].start
    if isinstance(items, list) and items and isinstance(items[0], dict | list):
        for number, (item, first, last) in enumerate(members(text, items_start), 1):
            yield JsonRecord(number, item, offset + first, offset + last, in_list=True)
    else:
        yield JsonRecord(line, document, offset + start, offset + len(text.rstrip()), in_list=False)


def _is_whole(line: str) -> bool:
    try:
        _DECODER.decode(line)
    except (ValueError, RecursionError):
        return False
    return True


def _parse(text: str, line: int, file: TextFile) -> Any:
    try:
        return _DECODER.decode(text.rstrip())
    except json.JSONDecodeError as error:
        place = f"{file.path}, line {line + error.lineno - 1}"
        raise InputError(f"{place}: not valid JSON ({error.msg}). Mend that line.") from None
    except RecursionError:
        place = f"{file.path}, line {line}"
        raise InputError(f"{place}: nested too deeply. Give flat records.") from None
