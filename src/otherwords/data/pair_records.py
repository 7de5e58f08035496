"""Examples from JSON Lines, from one JSON list, and from MSCOCO's caption files."""

from collections.abc import Iterator
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

from otherwords.data.columns import CHOOSE, Columns, find_columns
from otherwords.data.delimited import TableRow
from otherwords.data.examples import Layout, Row, Skipped, make_row
from otherwords.data.json_files import json_records
from otherwords.data.labels import are_labels, rejection
from otherwords.data.pair_tables import table_rows
from otherwords.errors import InputError
from otherwords.text_files import TextFile

_SAMPLE = 200


def record_rows(file: TextFile, layout: Layout, unpaired: bool) -> Iterator[Row]:
    """In a JSON list, an item's number stands for its line."""
    path, rest = file.path, ((record.line, record.value) for record in json_records(file))
    sample = list(islice(rest, _SAMPLE))
    if sample and isinstance(sample[0][1], dict):
        return _keyed_rows(sample, rest, path, layout, unpaired)
    cells = (
        TableRow(line, _texts(item, f"{path}, line {line}")) for line, item in chain(sample, rest)
    )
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
        matched = find_columns(keys, layout, f"{path}, line {sample[0][0]}")
        return matched if matched and (matched.paired or unpaired) else None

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
            style, rejected = (
                "" if i is None else str(values[i] or "") for i in (columns.style, columns.rejected)
            )
            yield make_row(texts, line, columns.mutual, unpaired, style, rejected)
    yield from (make_row(texts, line, True, unpaired) for line, texts in groups.values())


def _texts(value: Any, place: str) -> list[str]:
    texts = ["" if t is None else t for t in (value if isinstance(value, list) else [value])]
    if not all(isinstance(text, str) for text in texts):
        raise InputError(f"{place}: {str(value)[:60]} is not text. Give strings, or lists of them.")
    return texts
