"""Examples from JSON Lines, from one JSON list, and from MSCOCO's caption files."""

import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from otherwords.data.columns import CHOOSE, NO, Columns, find_columns
from otherwords.data.examples import Layout, Row, Skipped, make_row
from otherwords.data.tables import NOT_PARAPHRASE
from otherwords.errors import InputError
from otherwords.text.encodings import open_lines, read_text

# Numbers stay as they were written.
_decode = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str, strict=False).decode


def record_rows(path: Path, layout: Layout, unpaired: bool) -> Iterator[Row]:
    """In a JSON list, an item's number stands for its line."""
    known: dict[tuple[str, ...], Columns | None] = {}
    groups: dict[str, list[str]] = defaultdict(list)
    for line, record in records(path):
        place = f"{path}, line {line}"
        if not isinstance(record, dict):
            yield make_row(_texts(record, place), line, unpaired=unpaired)
            continue
        keys, values = tuple(record), list(record.values())
        if keys not in known:
            known[keys] = find_columns(keys, layout, place)
        columns = known[keys]
        if not any(found and (unpaired or _pairs(found)) for found in known.values()):
            raise InputError(
                f"{place}: found no source and reference in {', '.join(keys)}. {CHOOSE}"
            )
        if columns is None:
            yield Skipped("no source or no reference", line)
        elif columns.group is not None:
            groups[str(values[columns.group])] += _texts(values[columns.source], place)
        elif columns.label is not None and str(values[columns.label]).casefold() in NO:
            yield Skipped(NOT_PARAPHRASE, line)
        else:
            texts = _texts(values[columns.source], place) or [""]
            if len(texts) > 1 and columns.references:
                raise InputError(f"{place}: {keys[columns.source]} is a list. Give one source.")
            texts += [text for i in columns.references for text in _texts(values[i], place)]
            yield make_row(texts, line, columns.mutual, unpaired)
    for number, texts in enumerate(groups.values(), 1):
        yield make_row(texts, number, True, unpaired)


def _pairs(columns: Columns) -> bool:
    return bool(columns.references) or columns.mutual or columns.group is not None


def _texts(value: Any, place: str) -> list[str]:
    texts = [text for text in (value if isinstance(value, list) else [value]) if text is not None]
    if not all(isinstance(text, str) for text in texts):
        raise InputError(f"{place}: {str(value)[:60]} is not text. Give strings, or lists of them.")
    return texts


def records(path: Path) -> Iterator[tuple[int, Any]]:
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
