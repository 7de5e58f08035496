"""Tells when an English rewrite asks for something else: "How do I..." into "What do I..."."""

import re

from otherwords.text.english import AUXILIARIES

_AUXILIARY = f"(?:{AUXILIARIES})"
_ASKS = re.compile(r"\b(?:how|what|why)\b|^(?:\w+ )?which\b|(?<=, )which\b(?=.*\?)")
_SOON = r"(?:what|which)\W+(?:[\w'-]+ ){0,4}"
# What a question word can ask for, by the words that follow it.
_KINDS = {
    "reason": rf"why|how come|{_SOON}(?:reason|cause|purpose)",
    "manner": rf"how(?: to| {_AUXILIARY}\b|'s)|{_SOON}(?:way|method|step|proce)"
    rf"|what {_AUXILIARY} \w+ (?:\w+ to )?do\b",
    "feeling": r"how .*\b(?:feel|look|like)|what\b.*\b(?:like|feeling)\b",
    "amount": rf"how (?!to\b|come\b|about\b|{_AUXILIARY}\b)"
    rf"|{_SOON}(?:price|cost|amount|number|length|age\b|distance)",
    "offer": r"(?:how|what) (?:about|if)\b",
    "thing": r"what(?! about| if)|which",
}
_PATTERNS = {kind: re.compile(pattern) for kind, pattern in _KINDS.items()}
_REQUEST = re.compile(
    r"\b(?:tell|show|give|list|know|explain|describe|name|find out|wonder|when|where|who)\b"
)
_TAGGED_ON = re.compile(r"\b(?:and|or|but),? (why|how|when|where|who)\W*$")
_INVERTED = re.compile(rf"{_AUXILIARY} ")
_SUBJECT_FIRST = re.compile(r"(?:an?|the|my|your|i|you|he|she|it|we|they|there|this) [^,]*$")


def _asked(text: str) -> list[set[str]]:
    """For each question word, what it may be asking for."""
    places = (found.end() - len(found[0].split()[-1]) for found in _ASKS.finditer(text))
    return [{kind for kind, own in _PATTERNS.items() if own.match(text, at)} for at in places]


class Asking:
    """Texts have `not` spelt out."""

    def __init__(self, source: str, asked_for: str) -> None:
        self._source = source.casefold().strip()
        self._asked, self._free = _asked(self._source), bool(_ASKS.search(asked_for.casefold()))

    def is_stated_in(self, text: str) -> bool:
        """Whether a question has taken a statement's word order, whatever its mark."""
        text, source = text.casefold(), self._source
        asks = _ASKS.match(source) or (_INVERTED.match(source) and source.endswith("?"))
        return bool(asks and _SUBJECT_FIRST.match(text) and not _REQUEST.search(text))

    def differs_in(self, text: str) -> bool:
        if self._free:
            return False
        text = text.casefold()
        if (tagged := _TAGGED_ON.search(self._source)) and tagged[1] not in text:
            return True
        before, after = self._asked, _asked(text)
        if not (before and after):
            # "Tell me the time" may stand for "What is the time?", but never for a "how" or "why".
            plain = text if before else self._source
            things = all(kinds <= {"thing", "amount"} for kinds in (*before, *after))
            return bool(before or after) and not (things and _REQUEST.search(plain))
        return len(after) > len(before) or not (_met(before, after) and _met(after, before))


def _met(asked: list[set[str]], others: list[set[str]]) -> bool:
    return all(any(kinds & other for other in others) for kinds in asked if kinds)
