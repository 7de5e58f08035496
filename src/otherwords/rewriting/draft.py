"""One input on its way to a result: its candidates so far, and why others were turned down."""

from collections import Counter

from otherwords.rewriting.generator import Generator
from otherwords.rewriting.ranking import LEAST_CHANGE, Ranker
from otherwords.rewriting.result import Candidate, Result
from otherwords.search.hypothesis import Hypothesis
from otherwords.text.encodings import is_damaged, repair
from otherwords.text.tokenizer import UNKNOWN, Encoded
from otherwords.text.words import change, wording, words

_LONGEST_TOKEN = 100  # characters; spares tokenising a line that is far too long


class Draft:
    def __init__(self, text: str, generator: Generator, paraphrase: bool) -> None:
        self._tokenizer, self._paraphrase = generator.tokenizer, paraphrase
        self._source = text if text.isascii() else repair(text)
        self._notes = []
        if is_damaged(text):
            self._notes.append("Bytes that are not UTF-8 were read as Windows-1252.")
        self._candidates: dict[str, Candidate] = {}
        self._rejected: dict[str, str] = {}
        self.encoded = self._encode(generator.max_length)
        if self.encoded:
            self._ranker, self._wording = Ranker(self._source), wording(self._source)

    def _encode(self, limit: int) -> Encoded | None:
        """None, with a note, for an input that the model should not see."""
        source = self._source
        encoded = self._tokenizer.encode(source) if len(source) <= limit * _LONGEST_TOKEN else None
        if not source.strip():
            reason = "The input is empty."
        elif encoded is None or len(encoded.ids) > limit:
            reason = (
                f"Not rewritten: at {len(source.split()):,} words, the input is over the model's "
                f"limit of {limit} tokens. Give one sentence a line."
            )
        elif UNKNOWN in encoded.ids:
            reason = "Not rewritten: too many of its words have characters unknown to the model."
        elif not words(self._tokenizer.decode(encoded.ids, dict.fromkeys(encoded.spans, "?"))):
            reason = "Not rewritten: the input has no word that the model knows."
        else:
            return encoded
        self._notes.append(reason)
        return None

    def has(self, n: int, of_any_quality: bool) -> bool:
        least = 0 if of_any_quality or not self._paraphrase else LEAST_CHANGE
        return sum(candidate.change >= least for candidate in self._candidates.values()) >= n

    def offer(self, hypothesis: Hypothesis) -> None:
        assert self.encoded is not None
        text = self._tokenizer.decode(hypothesis.tokens, self.encoded.spans)
        key = wording(text) if self._paraphrase else text
        if reason := self._objection(hypothesis, key):
            self._rejected[text] = reason
            return
        distance = change(self._source, text)
        score = hypothesis.log_prob / (len(hypothesis.tokens) + 1)
        if self._paraphrase:
            score -= self._ranker.penalty(text, distance)
        if key not in self._candidates or score > self._candidates[key].score:
            self._candidates[key] = Candidate(text, round(score, 4), round(distance, 4))

    def _objection(self, hypothesis: Hypothesis, key: str) -> str | None:
        assert self.encoded is not None
        if not hypothesis.ended:
            return "ran past the length limit"
        if not key:
            return "had no words"
        if not self._paraphrase:
            return None
        if key == self._wording:
            return "repeated the source"
        spans = () if self._tokenizer.whole_words else self.encoded.spans
        if any(hypothesis.tokens.count(t) != self.encoded.ids.count(t) for t in spans):
            return "lost or doubled a symbol"
        return None

    def result(self, n: int) -> Result:
        best = sorted(self._candidates.values(), key=lambda candidate: -candidate.score)[:n]
        notes = list(self._notes)
        if self.encoded and len(best) < n:
            reasons = [f"{count} {why}" for why, count in Counter(self._rejected.values()).items()]
            notes.append(
                f"Found {len(best)} of {n} candidates. Of the other tries, "
                f"{', '.join(reasons) or 'all repeated those'}."
            )
        if self.encoded and self._tokenizer.whole_words and best:
            unknown = (self._tokenizer.decode([t], self.encoded.spans) for t in self.encoded.spans)
            if lost := [word for word in unknown if word not in best[0].text]:
                notes.append(f"The model does not know, and left out: {', '.join(lost)}")
        return Result(self._source, best, notes)
