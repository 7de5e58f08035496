"""The columns of a table that has no header, or an error where they could be others."""

import logging
import re
from collections import Counter
from pathlib import Path

from otherwords.data.columns import CHOOSE, Columns, is_column_name, labelled_columns
from otherwords.data.examples import Layout
from otherwords.data.labels import VOTES
from otherwords.errors import InputError

logger = logging.getLogger(__name__)

Sample = list[tuple[int, list[str]]]

_SENTENCE_END = re.compile(r"[.?!。？！]$")


def cell(row: list[str], place: int) -> str:
    """Returns a cell without the spaces round it, or nothing if the row is shorter."""
    return row[place].strip() if place < len(row) else ""


def width_of(row: list[str]) -> int:
    """Returns the number of cells up to the last one that holds text."""
    return len(row) if row[-1].strip() else max(i for i, c in enumerate(row, 1) if c.strip())


def usual_width(sample: Sample) -> int:
    """Returns the commonest width among some rows."""
    widths = Counter(width_of(row) for _, row in sample)
    return max(widths, key=lambda width: (widths[width], width))


def by_position(sample: Sample, path: Path, layout: Layout, unpaired: bool) -> Columns:
    """Returns the columns of a table without a header, by the options or by their order."""
    width = usual_width(sample)
    line, first = next((line, row) for line, row in sample if width_of(row) >= min(2, width))
    place, listed = f"{path}, line {line}", ", ".join(text.strip()[:30] for text in first)
    names = [text.strip() for text in first if text.strip()]
    odd = len(names) > 1 and _unlike(names, [row for number, row in sample if number > line])
    label = next((i for i in range(2, width) if VOTES.fullmatch(cell(first, i))), None)
    if not layout.chosen and None not in labelled_columns(first):
        raise InputError(
            f"{place}: the header {listed} is that of labelled examples, and not of pairs. {CHOOSE}"
        )
    if layout.chosen:
        columns = _chosen(layout, width, unpaired, f"{place} ({listed})", label)
    elif odd and (
        all(name.isascii() and " " not in name for name in names)
        or any(is_column_name(word) for name in names for word in re.findall(r"\w{4,}", name))
    ):
        raise InputError(f"{place}: this may be a header, with unknown names: {listed}. {CHOOSE}")
    elif label is not None:
        columns = Columns(label - 2, (label - 1,), label)
    else:
        columns = _text_columns(sample, width, unpaired, place)
    if odd:
        message = "%s was read as a pair: %s. If it is a header, choose the columns by name."
        logger.warning(message, place, listed)
    return columns


def _unlike(names: list[str], others: list[list[str]]) -> bool:
    """Whether a first row is a few bare words, above rows that mostly hold sentences."""

    def has_sentence(row: list[str]) -> bool:
        return any(_SENTENCE_END.search(text.strip()) or len(text.split()) > 3 for text in row)

    return not has_sentence(names) and sum(map(has_sentence, others)) * 2 > len(others)


def _chosen(layout: Layout, width: int, unpaired: bool, place: str, label: int | None) -> Columns:
    for name in layout.chosen:
        if not (name.isdecimal() and 0 < int(name) <= width):
            raise InputError(f"{place}: no pairs come from a column {name}. {CHOOSE}")
    if layout.label_column:
        label = int(layout.label_column) - 1 if layout.label_column in layout.chosen else None
    references = tuple(int(name) - 1 for name in layout.reference_columns)
    rest = [i for i in range(width) if i not in (*references, label)] or [0]
    source = int(layout.source_column) - 1 if layout.source_column else rest[0]
    if not references and len(rest) == 2:
        references = tuple(i for i in rest if i != source)
    if not (references or unpaired):
        raise InputError(f"{place}: it is not clear which column is the reference. {CHOOSE}")
    return Columns(source, references, label)


def _text_columns(sample: Sample, width: int, unpaired: bool, place: str) -> Columns:
    used = [i for i in range(width) if any(cell(row, i) for _, row in sample)]
    if len(used) == 1 and not unpaired:
        raise InputError(
            f"{place}: there is one column, and pairs need two. Divide them with a tab, or name "
            "line-aligned files alike, such as pairs.src and pairs.tgt."
        )
    if len(used) > 2 and any(used[0] + 1 < width_of(row) < width for _, row in sample):
        raise InputError(
            f"{place}: there is no header, and rows differ in their number of cells. Add one such "
            "as source,ref1,ref2, and put quotes around text that holds the delimiter."
        )
    for i in used if len(used) > 1 else ():
        texts = [text for _, row in sample if (text := cell(row, i))]
        wordy = sum(" " in text or not text.isascii() for text in texts) * 2 > len(texts)
        numbered = sum(any(map(str.isdecimal, text)) for text in texts) > 0.9 * len(texts)
        if not wordy and (len(used) > 2 or numbered):
            raise InputError(
                f"{place}: there is no header, and column {i + 1} is not text. {CHOOSE} If it "
                "marks the paraphrases, add --label-column."
            )
    return Columns(used[0], tuple(used[1:]))
