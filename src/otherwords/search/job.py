"""One source's share of a search."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from otherwords.search.stepper import Ids


class CoverageBonus(NamedTuple):
    """A hypothesis scores `value` less until it says one of `tokens`."""

    tokens: Sequence[int]
    value: float


@dataclass(frozen=True)
class Job:
    """The limits and constraints of one source's search. Lengths count tokens before END."""

    max_length: int
    min_length: int = 0
    source: Sequence[int] = ()
    seed: int = 0
    banned: Sequence[int] = ()
    limits: Mapping[int, int] = field(default_factory=dict)  # how often these tokens may come
    ordered: Sequence[int] = ()  # tokens that may come only in this order
    avoided: Sequence[Sequence[int]] = ()  # runs of tokens that may not come
    required: Sequence[Sequence[int]] = ()  # runs that must; only beam search heeds them
    bonuses: Sequence[CoverageBonus] = ()
    edits: int = 0  # how many of the source's words should change


def pad(rows: Sequence[Sequence[int]], filler: int) -> Ids:
    """Returns rows of unequal length as one array."""
    result = np.full((len(rows), max(map(len, rows), default=0)), filler, np.int64)
    for line, row in zip(result, rows, strict=True):
        line[: len(row)] = row
    return result
