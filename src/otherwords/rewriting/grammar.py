"""Slips that an English rewrite makes when it moves or joins clauses, told without a parser."""

import re


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_UNIT = re.compile(r"\w+(?:['’]\w+)?|[,;:]|[^\s\w.?!\"'“”‘’()-]")
_NEEDS_MORE = _set("am is are was were a an the and but or than my your its our their if very")
_COORDINATORS = _set("and but or so yet")
_CANNOT_OPEN = _COORDINATORS | _set("of than nor")
_CONTRASTS = _set("but yet though although whereas however despite while whilst still")
_CONCESSIONS = _set("although though while whereas")
_CAUSES = _set("so because since as due thus therefore why owing reason thanks")
_ARTICLE = re.compile(r"\b([Aa])n? (?=([a-z]{3,}))")
_VOWEL = re.compile(r"(?!uni[^mnd]|u[bkrst][aeiou]|eu|ew|onc?e)[aeiou]|hon[eo]|hour|heir")


def _units(text: str) -> list[str]:
    return _UNIT.findall(text.casefold()) or [""]


def with_articles_mended(text: str, given: str) -> str:
    """`a` or `an` to suit a new word. One that was `given` before that word stays as it is."""

    def mended(found: re.Match[str]) -> str:
        is_letter = found[1] == "A" and found.start() > 0
        if is_letter or f" {found[0]}{found[2]}".lower() in f" {given}".lower():
            return found[0]
        return f"{found[1]}{'n' * bool(_VOWEL.match(found[2]))} "

    return _ARTICLE.sub(mended, text)


class Grammar:
    def __init__(self, source: str, asked_for: str) -> None:
        self._said, self._asked = _units(source), {*_units(asked_for)}
        self._loose = _loose_ends(self._said) | _loose_ends(_units(asked_for))

    def slips(self, text: str) -> bool:
        said, first = _units(text), self._said[0]
        if _loose_ends(said) - self._loose:
            return True
        if said[0] in _CANNOT_OPEN - self._asked and first not in _CANNOT_OPEN | _CONTRASTS:
            return True
        # The source's opening "And" was left behind by a phrase that moved ahead of it.
        if first in _COORDINATORS and said[1:].count(first) > self._said[1:].count(first):
            return True
        return self._adds_a_link(said)

    def _adds_a_link(self, said: list[str]) -> bool:
        """A clause may be tied on only in a way that the source ties it."""
        before, new = self._said, {*said} - {*self._said} - self._asked
        # An opening "But" or "So" ties to the sentence before, and not within this one.
        within = before[before[0] in _COORDINATORS | {"however"} :]
        if new & _CONCESSIONS and (_CONTRASTS.isdisjoint(within) or "but" in said):
            return True
        if new & {"because", "since"} and _CAUSES.isdisjoint(within):
            return True
        return bool(new & {"but", "however"}) and _CONTRASTS.isdisjoint(before)


def _loose_ends(said: list[str]) -> set[str]:
    """Words that need another after them, and stand before a comma or at the end."""
    pairs = zip(said, [*said[1:], ","], strict=True)
    return {word for word, after in pairs if after == ","} & _NEEDS_MORE
