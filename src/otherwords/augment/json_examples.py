"""JSON Lines or a JSON list. A new record copies its original, with another text and offsets."""

import json
import logging
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from otherwords.augment.dependent_columns import SPAN_FIELD, check_independent
from otherwords.augment.examples import (
    ChosenColumns,
    LabelledExample,
    Part,
    Parts,
    inserted,
    line_ending,
    no_column,
    plain,
)
from otherwords.augment.markup import marked_up, parse_markup
from otherwords.data.json_files import JsonRecord, json_records, members
from otherwords.errors import InputError
from otherwords.text_files import TextFile

logger = logging.getLogger(__name__)

_ENTITY_TEXTS = ("text", "surface", "word", "value")  # keys that may repeat an entity's text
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


class _Item(NamedTuple):
    """A record that holds an example, and its place in the file."""

    place: JsonRecord
    record: dict[str, Any]
    key: str | None  # of the text; None where the item is a bare string


def _entities(record: dict[str, Any], text: str) -> Iterator[_Entity]:
    for field, items in record.items():
        for number, item in enumerate(items if isinstance(items, list) else ()):
            is_triple = isinstance(item, list) and len(item) == 3 and isinstance(item[2], str)
            is_triple = is_triple and bool(SPAN_FIELD.search(field))
            values = dict(enumerate(item)) if is_triple else item if isinstance(item, dict) else {}
            for keys in _OFFSETS:
                start, end = values.get(keys[0]), values.get(keys[1])
                if type(start) is int and type(end) is int:
                    _check_offsets(text, start, end, values)
                    yield _Entity(field, number, keys, start, end)


def _check_offsets(text: str, start: int, end: int, entity: Mapping[Any, Any]) -> None:
    """Raises a `ValueError` for offsets that do not mark what they were meant to."""

    def cuts_a_word(place: int) -> bool:
        pair = text[max(place - 1, 0) : place + 1]
        return len(pair) == 2 and pair.isalnum() and pair.isascii()

    place, marked = f"an entity at {start} to {end}", text[start:end]
    units = text.encode("utf-16-le", "replace")[2 * start : 2 * end].decode("utf-16-le", "replace")
    hint = f", and would be {units!r} if counted in UTF-16" if units != marked else ""
    if not 0 <= start < end <= len(text):
        raise ValueError(f"{place} is not within the text{hint}")
    named = next((key for key in _ENTITY_TEXTS if isinstance(entity.get(key), str)), None)
    if named and entity[named] == marked:
        return
    is_ragged = marked != marked.strip() or cuts_a_word(start) or cuts_a_word(end)
    # A value may be a synonym of what it marks, where a text may not.
    if named and (named != "value" or is_ragged or (hint and entity[named] == units)):
        raise ValueError(f"{place} is {marked!r} and not {entity[named]!r}{hint}")
    if hint and is_ragged:
        raise ValueError(f"{place} is {marked!r}{hint}")


def _parts(record: dict[str, Any], text: str) -> Parts:
    """Entities that overlap travel as one part. Its tag is (start offset, those entities)."""
    groups: list[list[_Entity]] = []
    for entity in sorted(_entities(record, text), key=lambda member: member.start):
        if not groups or entity.start >= max(member.end for member in groups[-1]):
            groups.append([])
        groups[-1].append(entity)
    parts, done = [], 0
    for group in groups:
        start, end = group[0].start, max(member.end for member in group)
        parts += [Part(text[done:start]), Part(text[start:end], (start, group))]
        done = end
    return [*parts, Part(text[done:])] if groups else parse_markup(text)


def _others(record: dict[str, Any], key: str) -> dict[str, Any]:
    """All but the text, and the offsets that are carried."""
    others = {name: value for name, value in record.items() if name != key}
    for field, number, keys, _, _ in _entities(record, record[key]):
        item, others[field] = others[field][number], list(others[field])
        is_map = isinstance(item, dict)
        others[field][number] = {k: v for k, v in item.items() if k not in keys} if is_map else None
    return others


class JsonExamples:
    """Records with a text and perhaps an intent, or a list of bare sentences."""

    is_spreadsheet = False

    def __init__(self, file: TextFile, chosen: ChosenColumns) -> None:
        self._text, name = file.text(newline=""), str(file.path)
        self.examples: list[LabelledExample] = []
        self._items: list[_Item] = []
        keys, textless = list[str](), 0
        for place in self._places(file):
            record = json.loads(self._text[place.start : place.end], strict=False)  # with numbers
            if isinstance(record, str):
                self.examples.append(LabelledExample(parse_markup(record), None, place.line))
                self._items.append(_Item(place, {}, None))
                continue
            if not isinstance(record, dict):
                raise InputError(f"{name}, {place.where}: not an object with named fields.")
            keys = list(record)
            column, label = chosen.among(keys, name)
            if column is None or not isinstance(text := record[keys[column]], str):
                textless += 1
                continue
            try:
                parts = _parts(record, text)
            except ValueError as error:
                raise InputError(
                    f"{name}, {place.where}: {error}. Count offsets in characters."
                ) from None
            check_independent(_others(record, keys[column]), text, name)
            intent = None if label is None else str(record[keys[label]])
            self.examples.append(LabelledExample(parts, intent, place.line, record))
            self._items.append(_Item(place, record, keys[column]))
        if keys and not self.examples:
            raise no_column(keys, name, "text", chosen.text)
        if textless:
            logger.warning("%d records of %s have no text, and are only copied.", textless, name)

    def _places(self, file: TextFile) -> Iterator[JsonRecord]:
        for count, record in enumerate(json_records(file), 1):
            if isinstance(record.value, list) and not record.in_list:
                if count > 1:
                    raise InputError(
                        f"{file.path}, line {record.line}: a list, where an example should be. "
                        'Write each as an object, such as {"text": "...", "label": "..."}.'
                    )
                for number, item in enumerate(members(self._text, record.start), 1):
                    yield JsonRecord(number, *item, in_list=True)
            else:
                yield record

    def _written(self, item: _Item, parts: Parts) -> str:
        text = self._text[item.place.start : item.place.end]
        escapes = "\\u" in text
        if item.key is None:
            return json.dumps(marked_up(parts), ensure_ascii=escapes)
        by_offsets = any(isinstance(part.tag, tuple) for part in parts)
        values: dict[str, Any] = {item.key: plain(parts) if by_offsets else marked_up(parts)}
        for place, part in enumerate(parts):
            began, entities = part.tag if by_offsets and part.tag else (0, ())
            shift = len(plain(parts[:place])) - began
            for field, number, keys, start, end in entities:
                listed = values.setdefault(field, list(item.record[field]))
                listed[number] = entity = listed[number].copy()
                entity[keys[0]], entity[keys[1]] = start + shift, end + shift
        keys_and_values = list(members(text))
        for key, value in reversed(
            list(zip(keys_and_values[::2], keys_and_values[1::2], strict=True))
        ):
            if key.value in values:
                new = json.dumps(values[key.value], ensure_ascii=escapes)
                text = text[: value.start] + new + text[value.end :]
        return text

    def grown(self, added: Mapping[int, Sequence[Parts]]) -> dict[str, str]:
        """Returns the file's text with each new record after its original, indented alike."""
        newline, insertions = line_ending(self._text), {}
        for index, new in added.items():
            item, separator = self._items[index], newline
            if item.place.in_list:
                before = self._text[max(0, item.place.start - 200) : item.place.start]
                separator = "," + (before[len(before.rstrip()) :] or " ")
            insertions[item.place.end] = "".join(separator + self._written(item, p) for p in new)
        return {"": inserted(self._text, insertions)}
