"""What a source says, as words that a rewrite owes: each by itself or by a neighbour."""

from collections.abc import Iterable
from typing import NamedTuple

from otherwords.rewriting.lexicon import Lexicon
from otherwords.rewriting.source import Source, Word
from otherwords.rewriting.steering import Steering
from otherwords.search.engine import Plan
from otherwords.search.job import Debt
from otherwords.text.english import (
    ASKING,
    NEGATED_VERBS,
    NEGATIONS,
    OPPOSITES,
    PERSONS,
    bases,
    spell_out,
    stem,
    weight,
)
from otherwords.text.words import words

_WORD = 0.8  # what saying a content word is worth, in log-probability
_PROTECTED = 2.0
_PERSON = 0.5
_PAYING = 3  # of a word's neighbours, the likeliest few settle its debt in search
_LEAST_NEIGHBOUR = 0.001  # of its expected count


class Balance(NamedTuple):
    """How a candidate's words differ from its source's. The first three are sums of weights."""

    swapped: float  # said by a neighbour
    lost: float
    added: float
    reformed: int  # words said in another form, as in number or tense
    persons_lost: int  # I, you, she...
    persons_added: int
    shorter: int  # words
    misspelt: int  # words that the model made up


def neighbours(word: Word, plan: Plan | None, lexicon: Lexicon) -> dict[int, float]:
    """The planner's other words for a word of the source, by token, with their expected counts."""
    if plan is None:
        return {}
    place = max(word.places, key=lambda place: plan.neighbour_weights[place, 0])
    pairs = zip(
        plan.neighbours[place].tolist(), plan.neighbour_weights[place].tolist(), strict=True
    )
    return {
        token: count
        for token, count in pairs
        if count >= _LEAST_NEIGHBOUR and lexicon.word(token) != word.text
    }


def _weights(said: list[str]) -> dict[str, tuple[str, float]]:
    """Each content word and its weight, by its stem."""
    return {stem(word): (word, weight(word)) for word in said if weight(word)}


class Content:
    def __init__(
        self, source: Source, plan: Plan | None, lexicon: Lexicon, steering: Steering
    ) -> None:
        self._lexicon, self._steering = lexicon, steering
        self._words, self._asked = words(spell_out(source.text)), {*words(steering.allowed_text)}
        self._owed, self._planned = _weights(self._words), plan is not None
        self._stand_ins: dict[str, set[str]] = {}
        self.debts = [Debt([token], _PROTECTED) for token in source.placeholders()]
        self.limits = source.placeholders()
        protected = {word for span in source.protected for word in words(span)}
        for word in source.words:
            tokens = [source.encoded.ids[place] for place in word.places]
            own = stem(word.text)
            if len(tokens) == 1 and weight(word.text) == 1 and word.text not in self._asked:
                self.limits[tokens[0]] = source.encoded.ids.count(tokens[0])
            if own in self._owed and own not in self._stand_ins:
                near = [] if word.text in protected else neighbours(word, plan, lexicon)
                payers = [lexicon.telling(tokens), *lexicon.forms(word.text), *self._fit(own, near)]
                worth = _PROTECTED if word.text in protected else _WORD * self._owed[own][1]
                self.debts.append(Debt(payers, worth))
        if lexicon.english:
            self._owe_small_words()

    def _owe_small_words(self) -> None:
        """Negations, conditions and persons are function words, but a rewrite owes them too."""
        lexicon, said = self._lexicon, {*self._words}
        negating = lexicon.tokens_of(NEGATIONS | NEGATED_VERBS)
        if said & NEGATIONS:
            after_apostrophe = lexicon.spellings("can't")[:1]
            self.debts.append(Debt([*negating, *(run[-1] for run in after_apostrophe)], _PROTECTED))
        if "if" in said:
            self.debts.append(Debt(lexicon.tokens_of(["if"]), _WORD))
        self.debts += [Debt(lexicon.tokens_of(p), _PERSON) for p in PERSONS if p & said]
        asking = (word for word in ASKING if word in said)
        self.debts += [Debt(lexicon.tokens_of(ASKING[word]), _WORD) for word in asking]

    def _fit(self, own: str, near: Iterable[int]) -> list[int]:
        """Notes and returns the neighbours that can stand for a word."""
        stems = {token: stem(self._lexicon.word(token)) for token in near}
        opposed = {other for _, others in OPPOSITES.get(own, ()) for other in others}
        fit = {t: s for t, s in stems.items() if s not in self._owed and s not in opposed}
        self._stand_ins[own] = set(fit.values())
        return list(fit)[:_PAYING]

    def balance(self, text: str) -> Balance:
        own_words, steering = words(spell_out(text)), self._steering
        said = _weights(own_words)
        added = {own: said[own] for own in said if own not in self._owed}
        asked = sum(added.pop(own)[1] for own in steering.allowed & added.keys())
        swapped = lost = 0.0
        for own, (_, worth) in self._owed.items():
            if own in said:
                continue
            if stand_ins := self._stand_ins.get(own, set()) & added.keys():
                del added[min(stand_ins)]
                swapped += worth
            elif own in steering.avoided_stems and added:
                added.popitem()
                swapped += worth
            else:
                lost += worth
        new = sum(worth for _, worth in added.values())
        # A word that was asked for may stand for any. So may every word, with no planner to ask.
        excused = min(lost, asked if self._planned else asked + new)
        new -= max(0.0, excused - asked)
        return Balance(swapped + excused, lost - excused, new, *self._of_form(own_words))

    def _of_form(self, said: list[str]) -> tuple[int, int, int, int, int]:
        if not self._lexicon.english:
            return 0, 0, 0, 0, 0
        new = {*said} - {*self._words} - self._asked
        gone = {*self._words} - {*said}
        persons = [(not p.isdisjoint(self._words), not p.isdisjoint(said)) for p in PERSONS]
        return (
            sum(bool(weight(word)) and stem(word) in self._owed for word in new),
            sum(before and not now for before, now in persons),
            sum(now and not before for before, now in persons),
            max(0, len(self._words) - len(said)),
            sum(self._is_made_up(word, gone) for word in new if weight(word)),
        )

    def _is_made_up(self, word: str, gone: set[str]) -> bool:
        if any(bases(word) & bases(other) for other in gone):
            return False
        if any(other.startswith(word) for other in gone):
            return word not in self._lexicon.planned  # a token can be the mere start of a word
        return not any(map(self._lexicon.is_token, {*bases(word), word.capitalize()}))
