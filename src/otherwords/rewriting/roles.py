"""Tells when a rewrite has two things trade places: "from A to B" into "from B to A"."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from otherwords.text.english import weight
from otherwords.text.spans import phrase_pattern

_ARTICLES = frozenset(["the", "a", "an", "my", "your", "his", "her", "its", "our", "their"])
_SYMMETRIC = frozenset(["and", "or", "nor", "with", "is", "was", "are", "were", "s", "vs", ","])
_MIRRORS = {"from": {"to", "into"}, "to": {"from"}, "before": {"after"}, "after": {"before"}}
_PREPOSITIONS = frozenset(["from", "to", "into", "for", "by", "than", "until", "before", "after"])
_WIDEST = 3  # words between two things that swap around them


class Roles:
    """A thing is a content word, or a whole protected span."""

    def __init__(self, source: str, spans: Iterable[str]) -> None:
        self._spans = {*spans}
        patterns = [phrase_pattern(s).pattern for s in sorted(self._spans, key=len, reverse=True)]
        self._unit = re.compile("|".join([*patterns, r"\w+", ","]))
        units = self._units(source)
        self._frames, self._leads = {*self._find_frames(units)}, self._find_leads(units)

    def _units(self, text: str) -> list[str]:
        units = (u if u in self._spans else u.casefold() for u in self._unit.findall(text))
        return [unit for unit in units if unit not in _ARTICLES]

    def _find_frames(self, units: list[str]) -> Iterator[tuple[str, tuple[str, ...], str]]:
        """Each two things that are a few words apart, with what stands between them."""
        places = [place for place, unit in enumerate(units) if unit != "," and weight(unit) == 1]
        for i, first in enumerate(places):
            for second in places[i + 1 : i + 2 + _WIDEST]:
                between = units[first + 1 : second]
                if len(between) <= _WIDEST and not _SYMMETRIC.issuperset(between):
                    yield units[first], tuple(between), units[second]

    def _find_leads(self, units: list[str]) -> dict[str, set[str]]:
        """The words that come just before each thing: any for a span, or else prepositions."""
        leads = defaultdict(set)
        for lead, unit in itertools.pairwise(units):
            if unit in self._spans or (lead in _PREPOSITIONS and weight(unit) == 1):
                leads[unit].add(lead)
        return leads

    def are_swapped_in(self, text: str) -> bool:
        units = self._units(text)
        if any(f[::-1] in self._frames and f not in self._frames for f in self._find_frames(units)):
            return True
        now = self._find_leads(units)
        moves = {
            (old, new)
            for thing in now.keys() & self._leads.keys()
            for old in self._leads[thing] - now[thing] - _SYMMETRIC
            for new in now[thing] - self._leads[thing] - _SYMMETRIC
        }
        return any((new, old) in moves or new in _MIRRORS.get(old, ()) for old, new in moves)
