"""One input on its way to a result: its candidates so far, and why others were turned down."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from otherwords.rewriting import ranking
from otherwords.rewriting.content import Content
from otherwords.rewriting.generator import plain_job
from otherwords.rewriting.guards import Meaning, broken_promise
from otherwords.rewriting.lexicon import Lexicon
from otherwords.rewriting.mending import mended
from otherwords.rewriting.options import Options, Pass
from otherwords.rewriting.result import Candidate, Result
from otherwords.rewriting.source import Refusal, Source
from otherwords.rewriting.steering import Steering
from otherwords.search.engine import Plan
from otherwords.search.hypothesis import Hypothesis
from otherwords.search.job import Job
from otherwords.text.encodings import is_damaged, repair
from otherwords.text.spans import Span
from otherwords.text.words import change, wording, words

_MARGIN = 1.15  # added words lengthen a sentence, and so count for less


def encoding_notes(text: str) -> list[str]:
    return ["Bytes that are not UTF-8 were read as Windows-1252."] if is_damaged(text) else []


class Brief(NamedTuple):
    """All that the inputs of one call share."""

    lexicon: Lexicon
    max_length: int
    paraphrase: bool
    options: Options
    steering: Steering

    def hinting(self, word: str) -> "Brief":
        """With a hint, unless the planner lacks it or the user avoids it."""
        if word not in self.lexicon.planned or self.steering.avoided_in(word):
            return self
        return self._replace(steering=Steering(self.options, self.lexicon, word))


class Marked(NamedTuple):
    """An input with wishes of its own."""

    text: str
    fixed: Sequence[Span] = ()  # spans that must stay, such as its entities
    hint: str = ""


class Draft:
    def __init__(self, text: str, brief: Brief, fixed: Sequence[Span] = ()) -> None:
        self._brief, self._text = brief, text if text.isascii() else repair(text)
        self._notes, self.bag = encoding_notes(text), brief.steering.bag
        self._candidates: dict[str, Candidate] = {}
        self._settled: set[str] = set()  # the candidates that a further search need not better
        self._rejected: dict[str, str] = {}
        self._judged: set[tuple[int, ...]] = set()
        self.source: Source | None = None
        self.plan: Plan | None = None
        self._job: Job | None = None
        self._protect = brief.options.protect and brief.paraphrase
        try:
            self.source = Source(
                self._text, brief.lexicon, brief.steering, brief.max_length, self._protect, fixed
            )
            if brief.options.guards and self.source.is_foreign():
                self.source = None
                raise Refusal("Not rewritten: the model knows English, and this seems not to be.")
            self.extra = self._extra(self.source)
        except Refusal as refusal:
            self._notes.append(str(refusal))

    @property
    def tokens(self) -> Sequence[int]:
        assert self.source
        return self.source.encoded.ids

    def _extra(self, source: Source) -> list[int]:
        lexicon, steering = self._brief.lexicon, self._brief.steering
        runs = [*source.required, steering.extra, *(lexicon.pieces(w.text) for w in source.words)]
        return sorted({token for run in runs for token in run} - {*self.tokens})

    def job(self, plan: Plan | None) -> Job:
        """The first plan stands, so that every search of this input is judged alike."""
        assert self.source
        if self._job is None:
            lexicon, max_length, paraphrase, options, steering = self._brief
            self.plan, self._content = plan, Content(self.source, plan, lexicon, steering)
            self._meaning = Meaning(self.source, steering, lexicon.english)
            job = plain_job(self.source.encoded, lexicon.tokenizer, max_length, options.seed)
            strict = paraphrase and options.guards and lexicon.english
            paying = (token for debt in self._content.debts for token in debt.tokens)
            self._job = replace(
                job,
                max_length=job.max_length + sum(map(len, self.source.required)),
                limits=self._content.limits if strict else self.source.placeholders(),
                edits=math.ceil(
                    _MARGIN * ranking.least_change(options.strength) * len(words(self._text))
                ),
                avoided=steering.avoided_runs({*self.tokens, *self.extra, *paying}),
                required=self.source.required,
                debts=[*(self._content.debts if paraphrase else ()), *steering.debts],
            )
        return self._job

    def wants(self, how: Pass) -> bool:
        return len(self._candidates if how.last_resort else self._settled) < self._brief.options.n

    def offer(self, hypotheses: Sequence[Hypothesis]) -> None:
        for hypothesis in hypotheses:
            if hypothesis.tokens not in self._judged:
                self._judged.add(hypothesis.tokens)
                self._judge(hypothesis)

    def _judge(self, hypothesis: Hypothesis) -> None:
        assert self.source
        _, _, paraphrase, options, steering = self._brief
        text = self.source.decode(hypothesis.tokens)
        if paraphrase and self._brief.lexicon.english:
            kept = [*self.source.protected, *options.require] if self._protect else None
            text = mended(text, self._text, steering.allowed_text, kept)
        key = wording(text) if paraphrase else text
        if reason := self._objection(hypothesis, text, key):
            self._rejected[text] = reason
            return
        balance = self._content.balance(text)
        if paraphrase and options.guards and (reason := ranking.objection(balance)):
            self._rejected[text] = reason
            return
        distance, score = change(self._text, text), hypothesis.log_prob
        unsaid = steering.unsaid(text)
        score -= unsaid
        shortfall = ranking.shortfall(distance, options.strength) if paraphrase else 0.0
        if paraphrase:
            score -= ranking.doubt(balance) + shortfall
        else:
            score /= len(hypothesis.tokens) + 1
        if not (unsaid or shortfall or (paraphrase and ranking.is_doubtful(score))):
            self._settled.add(key)
        if key not in self._candidates or score > self._candidates[key].score:
            self._candidates[key] = Candidate(text, round(score, 4), round(distance, 4))

    def _objection(self, hypothesis: Hypothesis, text: str, key: str) -> str | None:
        assert self.source
        _, _, paraphrase, options, steering = self._brief
        if not hypothesis.ended:
            return "ran past the length limit"
        if not key:
            return "had no words"
        if paraphrase and key == wording(self._text):
            return "repeated the source"
        if paraphrase and self.source.placeholders() - Counter(hypothesis.tokens):
            return "lost or doubled a protected span"
        return broken_promise(self.source, text, steering, self._protect) or (
            self._meaning.objection(text, paraphrase) if options.guards else None
        )

    def candidates(self) -> list[Candidate]:
        return sorted(self._candidates.values(), key=lambda candidate: -candidate.score)

    def result(self, n: int) -> Result:
        best = self.candidates()[:n]
        notes, tokenizer = list(self._notes), self._brief.lexicon.tokenizer
        if self.source and len(best) < n:
            counts = Counter(self._rejected.values()).most_common()
            reasons = ", ".join(f"{count} {why}" for why, count in counts) or "all repeated those"
            notes.append(f"Found {len(best)} of {n} candidates. Of the other tries, {reasons}.")
        if self.source and tokenizer.whole_words and best:
            unknown = (self.source.decode([token]) for token in self.source.encoded.spans)
            if lost := [word for word in unknown if word not in best[0].text]:
                notes.append(f"The model does not know, and left out: {', '.join(lost)}")
        return Result(self._text, best, notes)
