"""What a data set is made of."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from otherwords.errors import InputError

_UNREADABLE = re.compile("[\\ufeff\\ud800-\\udfff]")  # JSON can spell half of a character
_PARTNERS = 4  # all of an MSCOCO image's other captions; it bounds the pairs of a huge group


class Example(NamedTuple):
    """A source with its references."""

    source: str
    references: tuple[str, ...]
    mutual: bool = False  # a group: each of its sentences could be the source
    style: str = ""  # the style that its references are written in, if the data names one
    rejected: str = ""  # a rewrite that is worse than its references, if the data has one


class Skipped(NamedTuple):
    """A row that gives no example."""

    reason: str
    line: int


Row = Example | Skipped


@dataclass(frozen=True)
class Layout:
    """How to read a file that does not say so itself.

    A column is a name, or a number from 1. `label_column` marks the rows that are paraphrases;
    "none" keeps all rows. `reverse` swaps sources and references. `encoding` is for a file that
    is not in UTF-8, UTF-16 or Windows-1252.
    """

    source_column: str | None = None
    reference_columns: Sequence[str] = ()
    label_column: str | None = None
    sheet: str | None = None
    reverse: bool = False
    encoding: str | None = None

    def __post_init__(self) -> None:
        if isinstance(self.reference_columns, str):
            raise InputError("reference_columns is a list of columns. Put it in brackets.")
        if len(set(self.chosen)) < len(self.chosen):
            raise InputError("One column was chosen twice. Give each role a column of its own.")

    @property
    def chosen(self) -> list[str]:
        """The columns that the user named."""
        label = None if self.label_column == "none" else self.label_column
        return [name for name in (self.source_column, *self.reference_columns, label) if name]


def clean(text: str) -> str:
    """The same text however it was saved: single spaces, and accents joined to their letters."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", _UNREADABLE.sub("", text))
    return " ".join(text.replace("\0", "").split())


def make_row(
    texts: Iterable[str],
    line: int,
    mutual: bool = False,
    unpaired: bool = False,
    style: str = "",
    rejected: str = "",
) -> Row:
    """`texts` are a source and its references. With `unpaired`, a source alone will do."""
    cleaned = [clean(text) for text in texts]
    source, *references = (list(filter(None, cleaned)) if mutual else cleaned) or [""]
    if not source:
        return Skipped("no source", line)
    if not (unpaired or any(references)):
        return Skipped("no reference", line)
    kept = tuple(filter(None, references))
    return Example(source, kept, mutual, clean(style).casefold(), clean(rejected))


def sentences(examples: Iterable[Example]) -> Iterator[str]:
    """Yields every source and every reference."""
    for example in examples:
        yield example.source
        yield from example.references


def by_source(examples: Iterable[Example], both_directions: bool = False) -> list[Example]:
    """Returns one example for each source and style, with all that it should be rewritten to.

    A row with a rejected rewrite stays apart, since that is worse only than its own references.
    """
    grouped: dict[tuple[str, str, str], list[str]] = defaultdict(list)
    for source, references, mutual, style, rejected in examples:
        if mutual:
            ring = [source, *references] * 2
            partners = min(len(references), _PARTNERS)
            for i in range(len(references) + 1):
                grouped[ring[i], style, ""] += ring[i + 1 : i + 1 + partners]
            continue
        grouped[source, style, rejected] += references
        for reference in references if both_directions else ():
            grouped[reference, "", ""].append(source)  # the style is not the source's
    return [
        Example(source, tuple(references), style=style, rejected=rejected)
        for (source, style, rejected), references in grouped.items()
    ]
