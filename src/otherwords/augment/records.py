"""JSON Lines. A new line is its original's own text, with the text and any offsets replaced."""

import json
import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from otherwords.augment.columns import label_column, no_column, text_column
from otherwords.augment.dependents import SPAN_FIELD, check_independent
from otherwords.augment.examples import (
    Columns,
    Example,
    Part,
    Parts,
    inserted,
    line_at,
    line_ending,
    plain,
)
from otherwords.augment.markup import marked_up, parse_markup
from otherwords.errors import InputError

logger = logging.getLogger(__name__)

_LINE = re.compile(r"[^\r\n]*\S[^\r\n]*")
_GAP = re.compile(r"[ \t{:,]*")
_DECODER = json.JSONDecoder(strict=False)
_OFFSETS = (
    ("start", "end"),
    ("start_char", "end_char"),
    ("start_offset", "end_offset"),
    ("begin", "end"),
    (0, 1),
)


class _Entity(NamedTuple):
    """One that is given by offsets, as in `{"start": 4, "end": 9}` or `[4, 9, "city"]`."""

    field: str
    number: int
    keys: tuple[Any, Any]
    start: int
    end: int


class _Line(NamedTuple):
    found: re.Match[str]
    record: dict[str, Any]
    key: str  # of the text


def _entities(record: dict[str, Any], length: int) -> Iterator[_Entity]:
    for field, items in record.items():
        for number, item in enumerate(items if isinstance(items, list) else ()):
            is_triple = isinstance(item, list) and len(item) == 3 and isinstance(item[2], str)
            is_triple = is_triple and bool(SPAN_FIELD.search(field))
            own = dict(enumerate(item)) if is_triple else item if isinstance(item, dict) else {}
            for keys in _OFFSETS:
                start, end = own.get(keys[0]), own.get(keys[1])
                if type(start) is int and type(end) is int:
                    if not 0 <= start < end <= length:
                        raise ValueError(f"an entity at {start} to {end} is not within the text")
                    yield _Entity(field, number, keys, start, end)


def _parts(record: dict[str, Any], text: str) -> Parts:
    """Entities that overlap travel as one part. Its tag is where it began, and they."""
    groups: list[list[_Entity]] = []
    for entity in sorted(_entities(record, len(text)), key=lambda own: own.start):
        if not groups or entity.start >= max(own.end for own in groups[-1]):
            groups.append([])
        groups[-1].append(entity)
    parts, done = [], 0
    for group in groups:
        start, end = group[0].start, max(own.end for own in group)
        parts += [Part(text[done:start]), Part(text[start:end], (start, group))]
        done = end
    return [*parts, Part(text[done:])] if groups else parse_markup(text)


def _others(record: dict[str, Any], key: str) -> dict[str, Any]:
    """All but the text, and the offsets that are carried."""
    others = {name: value for name, value in record.items() if name != key}
    for field, number, keys, _, _ in _entities(record, len(record[key])):
        item, others[field] = others[field][number], list(others[field])
        is_map = isinstance(item, dict)
        others[field][number] = {k: v for k, v in item.items() if k not in keys} if is_map else None
    return others


def _places(line: str) -> Iterator[tuple[str, int, int]]:
    """Each key of a valid object, and where its value stands."""
    end = 0
    while (gap := _GAP.match(line, end)) and line[gap.end()] != "}":
        key, end = _DECODER.raw_decode(line, gap.end())
        start = len(line) - len(line[end:].lstrip(" \t:"))
        _, end = _DECODER.raw_decode(line, start)
        yield key, start, end


class JsonLines:
    is_spreadsheet = False

    def __init__(self, text: str, name: str, columns: Columns) -> None:
        self._text = text
        self.examples: list[Example] = []
        self._lines: list[_Line] = []
        keys, textless = list[str](), 0
        for found in _LINE.finditer(text):
            try:
                record = _DECODER.decode(found[0])
                if not isinstance(record, dict):
                    raise ValueError("it is not an object")
                keys, column = list(record), text_column(list(record), columns)
                if column is not None and isinstance(said := record[keys[column]], str):
                    parts = _parts(record, said)
                    check_independent(_others(record, keys[column]), said, name)
                else:
                    textless += 1
                    continue
            except InputError:
                raise
            except (ValueError, RecursionError) as error:
                line = line_at(text, found.start())
                why = "nested too deeply" if isinstance(error, RecursionError) else error
                raise InputError(
                    f"{name}, line {line}: {getattr(error, 'msg', why)}. Give one valid JSON "
                    "object a line, and not one list or indented object."
                ) from None
            place = label_column(keys, columns, name)
            self.examples.append(
                Example(parts, None if place is None else str(record[keys[place]]))
            )
            self._lines.append(_Line(found, record, keys[column]))
        if keys and not self.examples:
            raise no_column(keys, name, "text", columns.text)
        if textless:
            logger.warning("%d lines of %s have no text, and are only copied.", textless, name)

    def _written(self, line: _Line, parts: Parts) -> str:
        by_offsets = any(isinstance(part.tag, tuple) for part in parts)
        values: dict[str, Any] = {line.key: plain(parts) if by_offsets else marked_up(parts)}
        for place, part in enumerate(parts):
            began, entities = part.tag if by_offsets and part.tag else (0, ())
            shift = len(plain(parts[:place])) - began
            for field, number, keys, start, end in entities:
                items = values.setdefault(field, list(line.record[field]))
                items[number] = item = items[number].copy()
                item[keys[0]], item[keys[1]] = start + shift, end + shift
        text = line.found[0]
        for key, start, end in reversed(list(_places(text))):
            if key in values:
                value = json.dumps(values[key], ensure_ascii="\\u" in text)
                text = text[:start] + value + text[end:]
        return text

    def grown(self, added: Mapping[int, Sequence[Parts]]) -> dict[str, str]:
        newline, insertions = line_ending(self._text), {}
        for index, new in added.items():
            line = self._lines[index]
            insertions[line.found.end()] = "".join(newline + self._written(line, p) for p in new)
        return {"": inserted(self._text, insertions)}
