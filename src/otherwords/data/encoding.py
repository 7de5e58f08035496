"""Turns an example into the token ids that a model trains on, laid out as rewriting lays them."""

import random
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from otherwords.data.examples import Example
from otherwords.text.controls import change_control, style_control, with_controls
from otherwords.text.lexicon import Lexicon
from otherwords.text.masking import MaskedText, mask_spans
from otherwords.text.spans import Span, find_spans, occurrences, phrase_pattern
from otherwords.text.tokenizer import Tokenizer
from otherwords.text.words import change, content_words

_HIDDEN_WORD_RATE = 0.08  # code, emoji and foreign words stand where common words do
_SHUFFLED_SLOTS_RATE = 0.15  # without it, the later placeholders would hardly be trained
# Some pairs go without their amount of change, so that the model can also choose one itself.
_FREE_CHANGE_RATE = {"plain": 0.1, "styled": 0.6}
_EXCLUDED_SHARE = 0.25  # of the steered pairs; the others get a phrase to include
_LONGEST_PHRASE = 3  # words
_PLAIN_WORD = re.compile(r"[^\W\d_]+(?:['’-][^\W\d_]+)*")


@dataclass(frozen=True)
class PairFormat:
    """How pairs are shown to a model. The recipe's `data` table explains each setting."""

    placeholder_rate: float = 0.0
    change_controls: bool = False
    phrase_rate: float = 0.0
    english: bool = True


class Hiding(NamedTuple):
    """Which spans of a source were drawn to be hidden, and behind which placeholders."""

    spans: Sequence[Span] = ()
    slots: Sequence[int] = ()  # empty for the placeholders in their usual order


class EncodedPair(NamedTuple):
    """One source and one of its references as token ids, both ending in END."""

    source: list[int]
    target: list[int]
    bag: list[int]  # indices into the planner's words
    rejected: list[int]  # a worse target, or no tokens
    hiding: Hiding


class PairEncoder:
    """Encodes examples. Its random choices follow from their order alone."""

    def __init__(self, tokenizer: Tokenizer, bag_words: Mapping[str, int], form: PairFormat):
        self._tokenizer, self._format = tokenizer, form
        self._lexicon = Lexicon(tokenizer, bag_words, form.english)
        self._random = random.Random(0)

    def encode(self, example: Example) -> Iterator[EncodedPair]:
        """Yields a pair for each of the example's references."""
        hiding, planned = self._draw_hiding(example), self._lexicon.planned
        masked = mask_spans(example.source, hiding.spans, self._tokenizer, hiding.slots)
        bag = []
        if planned:
            target_words = planned.keys() & content_words(" ".join(example.references))
            if not self._tokenizer.whole_words:  # then the spans are hidden from the model
                target_words -= {masked.decode([t]).casefold() for t in masked.encoded.spans}
            bag = sorted(map(planned.__getitem__, target_words))
        rejected = masked.encode_target(example.rejected) if example.rejected else []
        for reference in example.references:
            source = masked.encoded.ids
            if self._tokenizer.controls:
                source = self._controlled(example, reference, masked)
            target = masked.encode_target(reference)
            yield EncodedPair(source, target, bag, rejected, hiding)

    def _draw_hiding(self, example: Example) -> Hiding:
        tokenizer, rate = self._tokenizer, self._format.placeholder_rate
        if not tokenizer.placeholders or self._random.random() >= rate:
            return Hiding()
        source, lexicon = example.source, self._lexicon

        def is_carried(text: str) -> bool:
            count = occurrences(text, source)
            return all(occurrences(text, other) == count for other in example.references)

        protected = find_spans(source, lexicon.is_common if lexicon.english else None)
        spans = [
            s for s in lexicon.needing_masks(source, protected) if is_carried(source[slice(*s)])
        ]
        if not spans and self._random.random() * rate < _HIDDEN_WORD_RATE:
            shared = [w for w in content_words(source) if w in source and is_carried(w)]
            for word in self._random.sample(shared, min(1, len(shared))):
                spans = [Span(*match.span()) for match in phrase_pattern(word).finditer(source)]
        slots = tokenizer.placeholders
        is_shuffled = self._random.random() < _SHUFFLED_SLOTS_RATE
        return Hiding(spans, self._random.sample(slots, len(slots)) if is_shuffled else ())

    def _controlled(self, example: Example, reference: str, masked: MaskedText) -> list[int]:
        included, excluded, draw = [], [], self._random.random
        # A phrase would give away which of two rewrites is the reference.
        if draw() < self._format.phrase_rate and not example.rejected:
            if draw() < _EXCLUDED_SHARE:
                excluded = self._new_phrase(example.source, reference, longest=1)
            else:
                included = self._new_phrase(reference, example.source, _LONGEST_PHRASE)
        names = [style_control(example.style)] if example.style else []
        free_rate = _FREE_CHANGE_RATE["styled" if example.style else "plain"]
        if self._format.change_controls and draw() >= free_rate:
            names.append(change_control(change(example.source, reference)))
        return with_controls(
            masked.encoded.ids,
            self._tokenizer.controls,
            names,
            [masked.encode_target(phrase)[:-1] for phrase in included],
            [masked.encode_target(word)[:-1] for word in excluded],
        )

    def _new_phrase(self, text: str, other: str, longest: int) -> list[str]:
        """Draws a phrase of `text` round a content word that `other` lacks, if there is one."""
        chunks = [chunk.rstrip(".?!,") for chunk in text.split()]
        known = set(content_words(other))
        new = [
            place
            for place, chunk in enumerate(chunks)
            if _PLAIN_WORD.fullmatch(chunk) and set(content_words(chunk)) - known
        ]
        if not new:
            return []
        place, length = self._random.choice(new), self._random.randint(1, longest)
        start = max(0, place - self._random.randrange(length))
        phrase = " ".join(chunks[start : start + length])
        return [phrase if phrase in text else chunks[place]]
