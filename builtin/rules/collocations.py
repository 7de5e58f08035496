"""Tells when a new word would break a set phrase, as in "eighth location"."""

import itertools
from collections import Counter
from collections.abc import Iterable

from otherwords.text.words import STOP_WORDS, words

_SET_PHRASE = 4  # times that two content words were seen together
_MISSED = 1.5  # times that the new pair should have been seen, if it were as good


class Collocations:
    def __init__(self, texts: Iterable[str]) -> None:
        self._words: Counter[str] = Counter()
        self._pairs: Counter[tuple[str, str]] = Counter()
        for said in map(words, texts):
            self._words.update(said)
            self._pairs.update(itertools.pairwise(said))

    def allow(self, before: str, old: str, new: str, after: str) -> bool:
        """Whether `new` can stand for the word `old` between two others."""
        own = words(new)
        if not own:
            return True
        sides = [
            (before, (before, old), (before, own[0]), own[0]),
            (after, (old, after), (own[-1], after), own[-1]),
        ]
        for neighbour, was, now, word in sides:
            seen = self._pairs[was]
            expected = (seen - 1) * self._words[word] / (self._words[old] or 1)
            is_set = seen >= _SET_PHRASE and neighbour not in STOP_WORDS
            if not self._pairs[now] and (is_set or expected >= _MISSED):
                return False
        return True
