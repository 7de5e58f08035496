"""What a data set is made of."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from otherwords.errors import InputError
from otherwords.text.encodings import repair

_PARTNERS = 4  # all of an MSCOCO image's other captions; it bounds the pairs of a huge group


class Example(NamedTuple):
    source: str
    references: tuple[str, ...]
    mutual: bool = False  # a group: each of its sentences could be the source


class Skipped(NamedTuple):
    """A row that gives no example."""

    reason: str
    line: int


Row = Example | Skipped


@dataclass(frozen=True)
class Layout:
    """How to read a file that does not say so itself.

    A column is a name, or a number from 1. `label_column` marks the rows that are paraphrases;
    "none" keeps all rows. `reverse` swaps sources and references.
    """

    source_column: str | None = None
    reference_columns: Sequence[str] = ()
    label_column: str | None = None
    sheet: str | None = None
    reverse: bool = False

    def __post_init__(self) -> None:
        if isinstance(self.reference_columns, str):
            raise InputError("reference_columns is a list of columns. Put it in brackets.")
        if len(set(self.chosen)) < len(self.chosen):
            raise InputError("One column was chosen twice. Give each role a column of its own.")

    @property
    def chosen(self) -> list[str]:
        label = None if self.label_column == "none" else self.label_column
        return [name for name in (self.source_column, *self.reference_columns, label) if name]


def clean(text: str) -> str:
    """The same text however it was saved: single spaces, and accents joined to their letters."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", repair(text).replace("\ufeff", ""))
    return " ".join(text.replace("\0", "").split())


def make_row(texts: Iterable[str], line: int, mutual: bool = False, unpaired: bool = False) -> Row:
    """`texts` are a source and its references. With `unpaired`, a source alone will do."""
    cleaned = [clean(text) for text in texts]
    source, *references = (list(filter(None, cleaned)) if mutual else cleaned) or [""]
    if not source:
        return Skipped("no source", line)
    if not (unpaired or any(references)):
        return Skipped("no reference", line)
    return Example(source, tuple(filter(None, references)), mutual)


def sentences(examples: Iterable[Example]) -> Iterator[str]:
    for example in examples:
        yield example.source
        yield from example.references


def by_source(examples: Iterable[Example], both_directions: bool = False) -> list[Example]:
    """One example for each source, with all that it should be rewritten to."""
    found: dict[str, list[str]] = defaultdict(list)
    for source, references, mutual in examples:
        if mutual:
            ring = [source, *references] * 2
            for i in range(len(references) + 1):
                found[ring[i]] += ring[i + 1 : i + 1 + min(len(references), _PARTNERS)]
            continue
        found[source] += references
        for reference in references if both_directions else ():
            found[reference].append(source)
    return [Example(source, tuple(references)) for source, references in found.items()]
