"""Slips that an English rewrite makes when it moves or joins clauses, told without a parser."""

import re
from collections import Counter

from otherwords.text.english import NUMBERS, weight, word_set

_UNIT = re.compile(r"\w+(?:['’]\w+)?|[,;:]|[^\s\w.?!\"'“”‘’()-]")
_BE = word_set("am is are was were")
_NEEDS_MORE = _BE | word_set("a an the and but or than my your its our their if very that of with")
_SINGULAR, _PLURAL = word_set("is was"), word_set("are were")
_ROUGHLY = word_set("around approximately roughly")
_ABOUT_A_NUMBER = re.compile(rf"\babout (\W|\d|(an?|one|the same|{'|'.join(sorted(NUMBERS))})\b)")
_SUBJECTS = word_set("i we he she they")
_VERBAL = word_set("do does did has have had can could will would shall should may might must be")
_NEEDS_BE = word_set("by that which who there")  # "is" may go where one of these goes
_COORDINATORS = word_set("and but or so yet")
_CANNOT_OPEN = _COORDINATORS | word_set("of than nor")
_CONTRASTS = word_set("but yet though although whereas however despite while whilst still")
_CONCESSIONS = word_set("although though while whereas")
_NO_VERBS = word_set("come much one")  # of "how come" and the like
_CAUSES = word_set("so because since as due thus therefore why owing reason thanks")
_JOINING = _CONTRASTS | _CAUSES | word_set("and or nor along well also plus then too both")
_DISAGREEING = re.compile(
    r"\b(?:(?:is|was|does|has) (?:you|we|they)|(?:are|is|does|has) i|i (?:is|are|has|does)"
    r"|(?:we|they) (?:is|was|has|does|am)|(?:he|she) (?:are|am)|does it have|[a-z]+[ds]n(?= )"
    r"|(?:will|would|can) there(?! be)|ha(?:ve|s) (?:forgot|went|took|gave|came|saw|wrote))\b"
)


def _units(text: str) -> list[str]:
    return _UNIT.findall(text.casefold()) or [""]


class Grammar:
    def __init__(self, source: str, asked_for: str) -> None:
        self._said, self._asked = _units(source), {*_units(asked_for)}
        self._loose = _loose_ends(self._said) | _loose_ends(_units(asked_for))
        self._odd = {*_DISAGREEING.findall(f"{source} {asked_for}".casefold())}

    def slips(self, text: str) -> bool:
        said, first = _units(text), self._said[0]
        if _loose_ends(said) - self._loose:
            return True
        if said[0] in _CANNOT_OPEN - self._asked and first not in _CANNOT_OPEN | _CONTRASTS:
            return True
        # The source's opening "And" was left behind by a phrase that moved ahead of it.
        if first in _COORDINATORS and said[1:].count(first) > self._said[1:].count(first):
            return True
        if {*_DISAGREEING.findall(text.casefold())} - self._odd:
            return True
        gone, new = {*self._said} - {*said}, {*said} - {*self._said} - self._asked
        numbers = (_SINGULAR, _PLURAL), (_PLURAL, _SINGULAR)
        if "by" not in gone | new and any(gone & old and new & now for old, now in numbers):
            return True
        if "about" in gone and new & _ROUGHLY and not _ABOUT_A_NUMBER.search(" ".join(self._said)):
            return True
        return self._adds_a_link(said) or self._drops_a_part(said)

    def _drops_a_part(self, said: list[str]) -> bool:
        """A subject, an "is" or an "and" is gone, and nothing has come to do its work."""
        before, after = Counter(self._said[1:]), Counter(said[1:])
        joining = [sum(own[word] for word in _JOINING) for own in (before, after)]
        if joining[1] + (said[0] in _JOINING - {self._said[0]}) < joining[0]:
            return not _COORDINATORS.isdisjoint(before - after)
        before, after = Counter(self._said), Counter(said)
        gone, new = before - after, after - before
        if any(word in _VERBAL or "'" in word or "’" in word for word in new):
            return False
        if any(weight(word) for word in {*new} - _NO_VERBS - self._asked if word.isalpha()):
            return False
        if self._said[0] in _SUBJECTS and self._said[0] not in said:
            return _BE.isdisjoint(said) and "please" not in said
        return (
            not _BE.isdisjoint(gone) and _NEEDS_BE.isdisjoint(gone) and not new.keys() & self._asked
        )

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
