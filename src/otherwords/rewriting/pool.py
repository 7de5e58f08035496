"""One input's candidates so far, how they rank, and why others were turned down."""

import math
from collections import Counter
from functools import cached_property
from typing import NamedTuple

from otherwords.rewriting.attempts import CONFIDENT, least_change
from otherwords.rewriting.constraints import Constraints
from otherwords.rewriting.options import Options
from otherwords.rewriting.promises import broken_promise
from otherwords.rewriting.result import Candidate
from otherwords.rewriting.reversions import reversions
from otherwords.rewriting.source import Source
from otherwords.runtime.critic import Verdict
from otherwords.search.hypothesis import Hypothesis
from otherwords.text.words import change, wording, words

COPY = "repeated the source"

_DEFAULT_MIN_CONFIDENCE = 0.1
_MIN_FOR_RARE_WORDS = 0.5  # a source of rare words alone is often gibberish
# The terms of a score, in the unit of the confidence's logarithm.
_LIKELIHOOD_WEIGHT = 0.5
_TOO_CLOSE = 3.0  # times the strength, for a candidate well under the least change
_NEAR_ENOUGH = 0.75  # of the least change
_SHORTFALL = 2.0  # times the change that is lacking
_MOST_LENGTH = {"short": 0.8}  # of the source's words, for a style that is defined by its length
_EXCESS_LENGTH = 10.0  # times the share that is over it
_UNSAID_PREFERENCE = 3.0
_REVERSION_COST = 0.2  # in likelihood, since the generator did not write that sentence itself
_TINY = 1e-6


class Draft(NamedTuple):
    """A hypothesis that keeps every promise, before the critic has seen it."""

    text: str
    likelihood: float  # its log-probability over its length to the length power
    change: float
    penalty: float  # for changing or shortening too little, and for preferred words that it lacks


class CandidatePool:
    """Collects the candidates of one source over all attempts."""

    def __init__(
        self, source: Source, options: Options, constraints: Constraints, paraphrase: bool
    ) -> None:
        self.source, self._options, self._constraints = source, options, constraints
        self._paraphrase = paraphrase
        self._least_change = least_change(options.strength) if paraphrase else 0.0
        self._revertible: dict[Draft, float] = {}  # with their scores, even if they were dropped
        self._seen: set[str] = set()
        self._candidates: dict[str, Candidate] = {}
        self._merits: dict[str, float] = {}  # each candidate's confidence, less its penalties
        self.rejections: Counter[str] = Counter()

    def check(self, hypotheses: list[Hypothesis]) -> list[Draft]:
        """Returns the new hypotheses that keep the promises, the most promising first."""
        drafts = []
        for hypothesis in hypotheses:
            text = self.source.decode(hypothesis.tokens)
            if text in self._seen:
                continue
            self._seen.add(text)
            if objection := self._objection(hypothesis, text):
                self.rejections[objection] += 1
            else:
                drafts.append(self._draft(text, self._likelihood(hypothesis)))
        return sorted(drafts, key=lambda draft: draft.penalty)

    def lighter_drafts(self) -> list[Draft]:
        """Returns the reversions of the best draft that has not been asked for them yet."""
        if not self._revertible:
            return []
        parent = max(self._revertible, key=self._revertible.__getitem__)
        del self._revertible[parent]
        source, drafts = self.source.text, []
        for text in reversions(source, parent.text):
            if text in self._seen or wording(text) in (wording(parent.text), wording(source)):
                continue
            self._seen.add(text)
            draft = self._draft(text, parent.likelihood - _REVERSION_COST)
            if not (self._is_too_close(draft.change) or self._broken_promise(text)):
                drafts.append(draft)
        return drafts

    def _objection(self, hypothesis: Hypothesis, text: str) -> str | None:
        source = self.source
        if not hypothesis.ended:
            return "ran past the length limit"
        if not wording(text):
            return "had no words"
        if self._paraphrase and wording(text) == wording(source.text):
            return COPY
        if self._paraphrase and source.placeholders() - Counter(hypothesis.tokens):
            return "lost or doubled a protected span"
        return self._broken_promise(text)

    def _broken_promise(self, text: str) -> str | None:
        return broken_promise(self.source, text, self._constraints, self._options.protect)

    def _likelihood(self, hypothesis: Hypothesis) -> float:
        power = 1.0 if self._options.length_power is None else self._options.length_power
        return float(hypothesis.log_prob / (len(hypothesis.tokens) + 1) ** power)

    def _is_too_close(self, distance: float) -> bool:
        return round(distance - _NEAR_ENOUGH * self._least_change, 6) < 0

    def _draft(self, text: str, likelihood: float) -> Draft:
        distance = change(self.source.text, text)
        penalty = _UNSAID_PREFERENCE * self._constraints.unsaid_preferences(text)
        penalty += _SHORTFALL * max(0.0, self._least_change - distance)
        if most := _MOST_LENGTH.get(self._options.style or ""):
            length = len(words(text)) / max(1, len(words(self.source.text)))
            penalty += _EXCESS_LENGTH * max(0.0, length - most)
        if self._is_too_close(distance):
            penalty += _TOO_CLOSE * self._options.strength
        return Draft(text, likelihood, distance, penalty)

    def add(self, draft: Draft, verdict: Verdict | None) -> None:
        """Ranks a draft by the critic's verdict, or with no critic by its likelihood."""
        merit, confidence = -draft.penalty, None
        if verdict is None:
            score = merit + draft.likelihood
        else:
            in_style = verdict.styles.get(self._options.style or "", 1.0)
            merit += math.log(verdict.confidence * in_style + _TINY)
            score = merit + _LIKELIHOOD_WEIGHT * draft.likelihood
            confidence = round(verdict.confidence, 4)
            if self._paraphrase:
                self._revertible[draft] = score
            if verdict.confidence < self._min_confidence:
                self.rejections["seemed unsound to the critic"] += 1
                return
        key = wording(draft.text) if self._paraphrase else draft.text
        self._merits[key] = max(math.exp(merit), self._merits.get(key, 0.0))
        if key not in self._candidates or score > self._candidates[key].score:
            text = self.source.opening + draft.text + self.source.closing
            self._candidates[key] = Candidate(
                text, round(score, 4), round(draft.change, 4), confidence
            )

    @cached_property
    def _min_confidence(self) -> float:
        if self._options.min_confidence is not None:
            return self._options.min_confidence
        # Words that the user asks for may change the meaning on purpose, so nothing is dropped.
        if self._constraints.wanted_text:
            return 0.0
        return _DEFAULT_MIN_CONFIDENCE if self.source.has_common_word() else _MIN_FOR_RARE_WORDS

    def is_satisfied(self, confidence: float = CONFIDENT) -> bool:
        """Returns whether it has `n` candidates of at least this confidence."""
        return sum(merit >= confidence for merit in self._merits.values()) >= self._options.n

    def best(self, extra: int = 0) -> list[Candidate]:
        """Returns up to `n` candidates and `extra` more, best first."""
        ranked = sorted(self._candidates.values(), key=lambda candidate: -candidate.score)
        return ranked[: self._options.n + extra]
