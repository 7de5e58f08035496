"""Examples from JSON Lines, from one JSON list, and from MSCOCO's caption files."""

import json
from collections.abc import Iterator
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

from otherwords.data.columns import CHOOSE, Columns, find_columns
from otherwords.data.examples import Layout, Row, Skipped, make_row
from otherwords.data.labels import are_labels, rejection
from otherwords.data.tables import table_rows
from otherwords.errors import InputError
from otherwords.text.encodings import open_lines, read_text

_SAMPLE = 200
# Numbers stay as they were written. NaN is how pandas writes a gap.
_decode = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False
).decode


def record_rows(path: Path, layout: Layout, unpaired: bool) -> Iterator[Row]:
    """In a JSON list, an item's number stands for its line."""
    rest = _records(path)
    sample = list(islice(rest, _SAMPLE))
    if sample and isinstance(sample[0][1], dict):
        return _keyed_rows(sample, rest, path, layout, unpaired)
    cells = ((line, _texts(item, f"{path}, line {line}")) for line, item in chain(sample, rest))
    return table_rows(cells, path, layout, unpaired, delimited=False)


def _keyed_rows(
    sample: list[tuple[int, Any]],
    rest: Iterator[tuple[int, Any]],
    path: Path,
    layout: Layout,
    unpaired: bool,
) -> Iterator[Row]:
    @cache
    def columns_of(keys: tuple[str, ...]) -> Columns | None:
        found = find_columns(keys, layout, f"{path}, line {sample[0][0]}")
        return found if found and (found.paired or unpaired) else None

    @cache
    def filters(name: str) -> bool:
        given = (r[name] for _, r in sample if isinstance(r, dict) and r.get(name) is not None)
        return are_labels(map(str, given), name, str(path))

    if not any(isinstance(record, dict) and columns_of(tuple(record)) for _, record in sample):
        line, keys = sample[0][0], ", ".join(sample[0][1])
        raise InputError(f"{path}, line {line}: found no source and reference in {keys}. {CHOOSE}")
    groups: dict[str, tuple[int, list[str]]] = {}
    for line, record in chain(sample, rest):
        if not (isinstance(record, dict) and (columns := columns_of(tuple(record)))):
            yield Skipped("no source or no reference", line)
            continue
        place, values = f"{path}, line {line}", list(record.values())
        texts = _texts(values[columns.source], place) or [""]
        if len(texts) > 1 and columns.references:
            raise InputError(f"{place}: the source is a list. Give one source a record.")
        texts += [text for i in columns.references for text in _texts(values[i], place)]
        name = None if columns.label is None else list(record)[columns.label]
        if columns.group is not None:
            groups.setdefault(str(values[columns.group]), (line, []))[1].extend(texts)
        elif name and filters(name) and (skipped := rejection(str(record[name]), name, path, line)):
            yield skipped
        else:
            yield make_row(texts, line, columns.mutual, unpaired)
    yield from (make_row(texts, line, True, unpaired) for line, texts in groups.values())


def _texts(value: Any, place: str) -> list[str]:
    texts = ["" if t is None else t for t in (value if isinstance(value, list) else [value])]
    if not all(isinstance(text, str) for text in texts):
        raise InputError(f"{place}: {str(value)[:60]} is not text. Give strings, or lists of them.")
    return texts


def _records(path: Path) -> Iterator[tuple[int, Any]]:
    with open_lines(path) as lines:
        first = True
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            if first and not _is_whole(line):
                document = _parse(read_text(path), path, 1)
                yield from enumerate(_items(document) or [document], 1)
                return
            record, first = _parse(line.strip(), path, number), False
            yield from ((number, item) for item in _items(record) or [record])


def _is_whole(line: str) -> bool:
    try:
        _decode(line)
    except (ValueError, RecursionError):
        return False
    return True


def _items(document: Any) -> list[Any]:
    """The records inside a document that is not itself one."""
    if isinstance(document, dict):
        document = document.get("annotations" if "images" in document else "data")
    holds_records = isinstance(document, list) and document and isinstance(document[0], dict | list)
    return document if holds_records else []


def _parse(text: str, path: Path, line: int) -> Any:
    try:
        return _decode(text)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path}, line {line + error.lineno - 1}: not valid JSON ({error.msg}). Mend that line."
        ) from None
    except RecursionError:
        raise InputError(f"{path}, line {line}: nested too deeply. Give flat records.") from None
