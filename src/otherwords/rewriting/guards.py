"""Reasons to turn a candidate down, judged on its text and its source's."""

import itertools
import re
from collections import Counter

from otherwords.rewriting.asking import Asking
from otherwords.rewriting.grammar import Grammar
from otherwords.rewriting.roles import Roles
from otherwords.rewriting.source import Source
from otherwords.rewriting.steering import Steering
from otherwords.text import english
from otherwords.text.english import stem, weight
from otherwords.text.spans import occurrences
from otherwords.text.words import words

_NUMBER = re.compile(r"\d+(?:[.,:]\d+)*")
_SYMBOL = re.compile(r"""[^\w\s.,;:!?'"’“”-]|_""")
_STATING = re.compile(r"(he|she|it|we|they|the|this|that|there|my|his)\b|.*[.!]\W*$", re.IGNORECASE)
_REQUESTING = re.compile(
    r"(tell|show|give|find|list|please|let me|i (want|need|would like|wonder)|i.d like)\b",
    re.IGNORECASE,
)
_SCARCE = re.compile(
    r"(?<!\ba )(?<!\b[lp]ast )(?<!\bnext )(?<!\bfirst )\b(few|(hard|bare|scarce|rare)ly|seldom)\b",
    re.IGNORECASE,
)
_SCARCE_OR_LIKE = re.compile(rf"{_SCARCE.pattern}|\b(only|almost)\b", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<=\w\w[.!?])\s")


def broken_promise(source: Source, text: str, steering: Steering, whole: bool) -> str | None:
    """What is guaranteed. Where the source must come across `whole`, nothing may be made up."""
    if any(occurrences(span, text) != own for span, own in source.protected.items()):
        return "lost or doubled a protected span"
    if steering.missing(text):
        return "lacked a required phrase"
    if steering.avoided_in(text):
        return "used an avoided word"
    given = f"{source.text} {steering.allowed_text}"
    if whole and any({*p.findall(text)} - {*p.findall(given)} for p in (_NUMBER, _SYMBOL)):
        return "made up a number or a symbol"
    return None


class Meaning:
    """Finds a change of meaning that the words' coverage does not show."""

    def __init__(self, source: Source, steering: Steering, in_english: bool) -> None:
        self._in_english, self._allowed = in_english, steering.allowed
        spelt = english.spell_out(source.text)
        self._words = words(spelt)
        self._stems = [stem(word) for word in self._words]
        self._asked_for = words(english.spell_out(steering.allowed_text))
        self._repeats = _repeats(self._words) + Counter(dict.fromkeys(self._asked_for, 1))
        self._question = english.is_question(source.text)
        text = self._text = source.text.strip()
        self._states = not (self._question or _REQUESTING.match(text)) and _STATING.match(text)
        parts = (
            {stem(w) for w in words(own) if weight(w) == 1} for own in _SENTENCE_END.split(text)
        )
        self._sentences = [own for own in parts if own]
        self._scarce = _SCARCE.search(text)
        self._grammar = Grammar(spelt, steering.allowed_text)
        self._asking = Asking(spelt, steering.allowed_text)
        self._roles = Roles(source.text, source.protected)

    def objection(self, text: str, paraphrase: bool) -> str | None:
        spelt = english.spell_out(text)
        said = words(spelt)
        again = [run for run, times in _repeats(said).items() if times > max(1, self._repeats[run])]
        # Only an English paraphrase has no reason to say one word twice, in different places.
        if any(" " in run or (paraphrase and self._in_english) for run in again):
            return "stuttered"
        if not paraphrase:
            return None
        if self._question and not english.is_question(text):
            return "turned a question into a statement"
        if _marks(text) != _marks(self._text):
            return "lost a quotation mark or a bracket"
        if not self._in_english:
            return None
        if self._states and "?" in text:
            return "turned a statement into a question"
        if self._asking.is_stated_in(spelt):
            return "turned a question into a statement"
        if self._flips(said):
            return "flipped a negation"
        if self._opposes(said) or (self._scarce and not _SCARCE_OR_LIKE.search(text)):
            return "said the opposite"
        if self._changes_person(said):
            return "changed who is meant"
        if self._roles.are_swapped_in(text):
            return "swapped roles"
        if self._changes_a_fact({*said}):
            return "dropped or invented content"
        if self._loses_the_past(said):
            return "changed the tense"
        if self._asking.differs_in(spelt):
            return "asked something else"
        return "broke the grammar" if self._grammar.slips(spelt) else None

    def _flips(self, said: list[str]) -> bool:
        before, after, asked = map(_negations, (self._words, said, self._asked_for))
        return not before <= after <= before + asked

    def _opposes(self, said: list[str]) -> bool:
        before, after = {*self._stems}, {stem(word) for word in said}
        lost, added = before - after, after - before - self._allowed
        changed = {*self._words} ^ {*said}
        if any(
            p + word in changed
            for word in changed
            if len(word) > 3
            for p in english.NEGATING_PREFIXES
        ):
            return True
        sets = (pair for own in lost for pair in english.OPPOSITES.get(own, ()))
        return any(opposed & added and not alike & after for alike, opposed in sets)

    def _changes_person(self, said: list[str]) -> bool:
        counts = [
            [sum(word in forms for word in own) for own in (self._words, said, self._asked_for)]
            for forms in english.PERSONS
        ]
        new = any(now and not (before or asked) for before, now, asked in counts)
        return new and any(now < before for before, now, _ in counts)

    def _loses_the_past(self, said: list[str]) -> bool:
        new = Counter(said) - Counter(self._words)
        presents = (english.presents(word) for word in {*self._words} - {*said})
        return "did" not in new and "to" not in new and any(own & new.keys() for own in presents)

    def _changes_a_fact(self, said: set[str]) -> bool:
        before, stems = {*self._words}, {*map(stem, said)}
        if len(self._sentences) > 1 and any(stems.isdisjoint(own) for own in self._sentences):
            return True
        if (before ^ said) & english.NUMBERS - {*self._asked_for}:
            return True
        if "if" in before and not said & english.CONDITIONS:
            return True
        asking = english.ASKING.items() if self._question else ()
        return any(word in before and not others & said for word, others in asking)


def _marks(text: str) -> tuple[int, int]:
    return sum(map(text.count, '"“”')), text.count("(") - text.count(")")


def _negations(said: list[str]) -> int:
    return sum(word in english.NEGATIONS for word in said if word != "nor")


def _repeats(said: list[str]) -> Counter[str]:
    """How often each content word and each pair of words comes. A doubled word counts twice."""
    said = [word for word in said if not word.isdigit()]
    counts = Counter(word for word in said if weight(word) == 1)
    for first, second in itertools.pairwise(said):
        if first == second:
            counts[f"{first} {second}"] += 2
        elif weight(first) or weight(second):
            counts[f"{first} {second}"] += 1
    return counts
