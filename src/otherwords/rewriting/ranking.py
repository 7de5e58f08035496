"""Scores a paraphrase by the model's confidence, less what a reader would hold against it."""

import re

from otherwords.text.words import content_words, words

LEAST_CHANGE = 0.2  # a smaller edit hardly says anything in other words

_SMALL_CHANGE = 1.0
_LOST_FACT = 1.0
_LOST_WORD = 0.1
_SHORTFALL = 0.2
_FACT = re.compile(r"\d+|(?<=[\w,] )[A-Z]\w+")


def _stems(text: str) -> set[str]:
    return {word.removesuffix("s")[:5] for word in content_words(text)}


class Ranker:
    def __init__(self, source: str) -> None:
        self._stems = _stems(source)
        self._facts = {fact.casefold() for fact in _FACT.findall(source)}

    def penalty(self, text: str, change: float) -> float:
        """In the unit of the score: log-probability for each token."""
        stems, said = _stems(text), {*words(text), *re.findall(r"\d+", text)}
        lost, added = len(self._stems - stems), len(stems - self._stems)
        return (
            _SMALL_CHANGE * (change < LEAST_CHANGE)
            + _LOST_FACT * len(self._facts - said)
            + _LOST_WORD * lost
            + _SHORTFALL * abs(lost - added)
        )
