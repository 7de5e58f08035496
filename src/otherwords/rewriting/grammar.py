"""Slips that an English rewrite makes when it moves or joins clauses, told without a parser."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from otherwords.text.english import stem


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_UNIT = re.compile(r"\w+(?:['’]\w+)?|[,;:]|[\ue000-\uf8ff\U000f0000-\U0010ffff]")
_BE = _set("am is are was were be been")
_NEEDS_MORE = _BE | _set("a an the and but or of than my your its our their if very")
_COORDINATORS = _set("and but or so yet")
_CANNOT_OPEN = _COORDINATORS | _set("of than nor")
_CONTRASTS = _set("but yet though although whereas however despite while whilst")
_CONCESSIONS = _set("although though while whereas")
_CAUSES = _set("so because since as due thus therefore why owing reason")
_SUBORDINATORS = _set("if when because although though unless while once whenever even as")
_PREPOSITIONS = _set(
    "in on at during after before since by despite according throughout due within under until "
    "for with over upon following"
)
_TIMES = _set("now today yesterday tomorrow tonight recently sometimes last next every this right")
_DIVIDERS = _COORDINATORS | _SUBORDINATORS | _set(", ; : that which who where how to than")
_HOLDS_ON = _NEEDS_MORE | _set("not as such only just even up out know see ask wonder tell")
_REPORTS = _set("said says say added explained stated reported claimed noted warned argued")
_ARTICLE = re.compile(r"\b([Aa])n? (?=([a-z]+))")
_VOWEL = re.compile(r"(?!uni[^mnd]|u[bkrst][aeiou]|eu|ew|onc?e)[aeiou]|hon[eo]|hour|heir")


def _units(text: str) -> list[str]:
    return _UNIT.findall(text.casefold())


def with_articles_mended(text: str, source: str) -> str:
    """`a` or `an` to suit a new word. One that the source has stays as it is."""

    def mended(found: re.Match[str]) -> str:
        is_letter = found[1] == "A" and found.start() > 0
        if is_letter or len(found[2]) < 3 or (found[0] + found[2]).lower() in source.lower():
            return found[0]
        return f"{found[1]}{'n' * bool(_VOWEL.match(found[2]))} "

    return _ARTICLE.sub(mended, text)


class Grammar:
    def __init__(self, source: str) -> None:
        self._source, self._said = source, _units(source) or [""]
        self._stems = [*map(stem, self._said)]

    def slips(self, text: str) -> list[str]:
        said = _units(text) or [""]
        return [*self._at_the_ends(text, said), *self._in_links(said), *self._in_order(said)]

    def _at_the_ends(self, text: str, said: list[str]) -> Iterator[str]:
        if _loose_ends(said) - _loose_ends(self._said):
            yield "loose end"
        if said[0] in _CANNOT_OPEN and self._said[0] not in _CANNOT_OPEN | {"however", "still"}:
            yield "opening"
        first = self._source.split(maxsplit=1)[0].rstrip(",")
        if first.istitle() and f" {first} " in text and first != "I" and first.endswith("ly"):
            yield "capital"

    def _in_links(self, said: list[str]) -> Iterator[str]:
        """A clause may be tied on only in a way that the source ties it."""
        new = {*said} - {*self._said}
        if new & _CONCESSIONS and (_CONTRASTS.isdisjoint(self._said[1:]) or "but" in said):
            yield from ["concession"] * (self._said[0] not in _CONCESSIONS)
        if new & {"because", "since"} and _CAUSES.isdisjoint(
            self._said[1:] + self._said[:1] * (self._said[0] != "so")
        ):
            yield "cause"
        if new & {"but", "however", "yet"} and _CONTRASTS.isdisjoint(self._said):
            yield "contrast"

    def _in_order(self, said: list[str]) -> Iterator[str]:
        before, stems = self._said, [*map(stem, said)]
        lead = int(said[0] == before[0] and said[0] in _COORDINATORS)
        matcher = SequenceMatcher(None, self._stems, stems, autojunk=False)
        place, start, size = matcher.find_longest_match(lead + 2, len(before), lead, lead + 4)
        # It has moved if it opens with a later stretch, and goes on to say the source's opening.
        if size < 2 or len({*self._stems[lead:place]} & {*stems[start + size :]} - {","}) < 2:
            return
        place -= start - lead
        if place < lead + 2:
            return
        yield "moved"
        skipped, opener = before[lead:place], said[lead]
        if before[lead] in _COORDINATORS:
            yield "stranded"
        if before[lead] in _SUBORDINATORS | _PREPOSITIONS | _TIMES or _REPORTS & {*before}:
            return  # it is the source's opening that went to the end
        if opener in _SUBORDINATORS | _PREPOSITIONS | _TIMES and "," in said:
            inside = skipped[:-1] if skipped[-1] == "," else skipped
            divided = {*inside[1:]} & (
                _DIVIDERS - {"to", "how"} if opener in _SUBORDINATORS else _DIVIDERS
            )
            yield from ["across"] * bool(divided)
            yield from ["torn"] * (skipped[-1] in _HOLDS_ON)
        elif not ("by" in (*before, *said) or skipped[-1] in _BE) or said.count(",") > before.count(
            ","
        ):
            yield "shuffled"


def _loose_ends(said: list[str]) -> set[str]:
    """Words that need another after them, and stand before a comma or at the end."""
    return {
        word for word, after in zip(said, [*said[1:], ","], strict=True) if after == ","
    } & _NEEDS_MORE
