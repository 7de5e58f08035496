"""Examples from rows of cells: finds the header, or does without."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from otherwords.data.columns import CHOOSE, NO, YES, Columns, find_columns, is_column_name
from otherwords.data.delimited import Cells
from otherwords.data.examples import Layout, Row, Skipped, make_row
from otherwords.errors import InputError

Sample = list[tuple[int, list[str]]]

NOT_PARAPHRASE = "not labelled as a paraphrase"

_SAMPLE = 200
_HEADER_WITHIN = 20
_VOTES = re.compile(r"\((\d), ?6\)")  # the Twitter URL corpus's label
_LEAST_VOTES = 4


def table_rows(cells: Cells, path: Path, layout: Layout, unpaired: bool) -> Iterator[Row]:
    filled = ((line, row) for line, row in cells if any(map(str.strip, row)))
    sample = list(islice(filled, _SAMPLE))
    if not sample:
        return
    start, columns = _header(sample, path, layout, unpaired) or (-1, None)
    body = sample[start + 1 :]
    if columns:
        header: list[str] | None = sample[start][1]
        width = len(sample[start][1])
        yield from (Skipped("above the header", line) for line, _ in sample[:start])
    else:
        header, width = None, _usual_width(body)
        columns = _by_position(body, width, path, layout, unpaired)
    if columns.label is not None and not _are_labels(_cell(r, columns.label) for _, r in body):
        columns = columns._replace(label=None)
    groups: dict[str, tuple[int, list[str]]] = defaultdict(lambda: (0, []))
    for line, row in chain(body, filled):
        if _width(row) > width:
            raise InputError(
                f"{path}, line {line}: {_width(row)} cells, where the table has {width} columns. "
                "Put quotes around text that holds the delimiter, or name the column in a header."
            )
        if row == header:
            yield Skipped("a repeated header", line)
        elif columns.group is not None and (group := _cell(row, columns.group)):
            groups[group] = line, [*groups[group][1], _cell(row, columns.source)]
        elif columns.label is not None and not is_paraphrase(_cell(row, columns.label)):
            yield Skipped(NOT_PARAPHRASE, line)
        else:
            texts = [_cell(row, i) for i in (columns.source, *columns.references)]
            yield make_row(texts, line, unpaired=unpaired)
    yield from (make_row(texts, line, True, unpaired) for line, texts in groups.values())


def is_paraphrase(label: str) -> bool:
    votes = _VOTES.fullmatch(label)
    return int(votes[1]) >= _LEAST_VOTES if votes else label.casefold() in YES


def _are_labels(cells: Iterable[str]) -> bool:
    given = [cell.casefold() for cell in cells if cell]
    return sum(c in YES | NO or bool(_VOTES.fullmatch(c)) for c in given) > 0.9 * len(given)


def _cell(row: list[str], place: int) -> str:
    return row[place].strip() if place < len(row) else ""


def _width(row: list[str]) -> int:
    return len(row) if row[-1].strip() else max(i for i, c in enumerate(row, 1) if c.strip())


def _usual_width(sample: Sample) -> int:
    """Rows may have fewer references than others, but one row alone does not add a column."""
    widths = Counter(_width(row) for _, row in sample)
    usual = max(widths, key=lambda width: (widths[width], width))
    return max(w for w, count in widths.items() if w == usual or count > max(1, len(sample) / 10))


def _header(
    sample: Sample, path: Path, layout: Layout, unpaired: bool
) -> tuple[int, Columns] | None:
    named = any(not (name or "1").isdecimal() for name in _chosen(layout))
    for start, (line, row) in enumerate(sample[:_HEADER_WITHIN]):
        # Further down, a row of sentences that happens to hold the word "text" is no header.
        if not named and start and sum(map(is_column_name, row)) < min(2, _usual_width(sample)):
            continue
        columns = find_columns(row, layout, f"{path}, line {line}")
        if columns and (columns.references or columns.group is not None or unpaired):
            return start, columns
    return None


def _chosen(layout: Layout) -> list[str | None]:
    return [layout.source_column, *layout.reference_columns]


def _by_position(sample: Sample, width: int, path: Path, layout: Layout, unpaired: bool) -> Columns:
    line, first = next((line, row) for line, row in sample if _width(row) >= min(2, width))
    place, listed = f"{path}, line {line}", ", ".join(cell.strip()[:30] for cell in first)
    if any(_chosen(layout)):
        for name in filter(None, _chosen(layout)):
            if not (name.isdecimal() and 0 < int(name) <= width):
                raise InputError(f"{place}: there is no column {name} among: {listed}. {CHOOSE}")
        references = tuple(int(name) - 1 for name in layout.reference_columns)
        rest = [i for i in range(width) if i not in references] or [0]
        source = int(layout.source_column) - 1 if layout.source_column else rest[0]
        if references or unpaired or width == 2:
            return Columns(source, references or (1 - source,) * (width == 2))
        raise InputError(f"{place}: it is not clear which column is the reference. {CHOOSE}")
    if _may_be_header(first, [row for number, row in sample if number > line]):
        raise InputError(f"{place}: this may be a header, with unknown names: {listed}. {CHOOSE}")
    used = [i for i in range(width) if any(_cell(row, i) for _, row in sample)]
    if len(used) == 4 and _VOTES.fullmatch(_cell(first, used[2])):
        return Columns(used[0], (used[1],), label=used[2])
    if len(used) == 1 and not unpaired:
        raise InputError(
            f"{place}: there is one column, and pairs need two. Divide them with a tab, or name "
            "line-aligned files alike, such as pairs.src and pairs.tgt."
        )
    for i in used if len(used) > 1 else ():
        cells = [cell for _, row in sample if (cell := _cell(row, i))]
        wordy = sum(" " in cell or not cell.isascii() for cell in cells) * 2 > len(cells)
        if not wordy and (len(used) > 2 or sum(map(str.isdecimal, cells)) > 0.9 * len(cells)):
            raise InputError(
                f"{place}: there is no header, and column {i + 1} is not text. {CHOOSE}"
            )
    return Columns(used[0], tuple(used[1:]))


def _may_be_header(first: list[str], others: list[list[str]]) -> bool:
    names = [cell.strip() for cell in first if cell.strip()]
    if len(names) < 2 or any(re.search(r"[.?!]$", n) or len(n.split()) > 3 for n in names):
        return False
    if any(is_column_name(word) for n in names for word in re.findall(r"\w{4,}", n)):
        return True
    # One word in every cell, above rows that all hold sentences.
    wordy = sum(any(len(cell.split()) > 2 for cell in row) for row in others)
    return all(" " not in name for name in names) and wordy == len(others) > 0
