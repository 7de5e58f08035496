"""What a search finds."""

from collections.abc import Iterable
from typing import NamedTuple


class Hypothesis(NamedTuple):
    """One output of a search."""

    tokens: tuple[int, ...]  # without END
    log_prob: float  # the model's own, END included
    score: float  # what the search ranked it by
    ended: bool  # false if the length limit cut it off


def ranked(hypotheses: Iterable[Hypothesis]) -> list[Hypothesis]:
    """Best first, and those that were cut off last."""
    return sorted(hypotheses, key=lambda hypothesis: (not hypothesis.ended, -hypothesis.score))
