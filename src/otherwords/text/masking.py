"""Hides protected spans behind placeholder tokens, for training and rewriting alike."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from otherwords.text.spans import Span, phrase_pattern
from otherwords.text.tokenizer import CLOSING_MARKS, OPENING_MARKS, EncodedText, Tokenizer

# A private-use character. No vocabulary spells it, so the tokenizer gives it a placeholder.
_FIRST_MASK = 0xF0000


class _Mask(NamedTuple):
    """A hidden span, and whether it touches the text on either side, as a tag touches a word."""

    text: str
    joins_left: bool
    joins_right: bool


@dataclass(frozen=True)
class MaskedText:
    """A source as the model sees it, with the means to encode and decode its rewrites."""

    encoded: EncodedText
    _tokenizer: Tokenizer
    _masks: dict[_Mask, str]

    def encode_target(self, text: str) -> list[int]:
        """Encodes a rewrite of the source, with the same placeholders for the same spans."""
        for mask in sorted(self._masks, key=lambda mask: -len(mask.text)):
            text = phrase_pattern(mask.text).sub(_padded(mask, self._masks[mask]), text)
        return self._tokenizer.encode_target(text, self.encoded)

    def decode(self, tokens: Sequence[int], capitals: bool = False) -> str:
        """Decodes a rewrite of the source, with the hidden spans put back."""
        text = self._tokenizer.decode(tokens, self.encoded.spans)
        text = text.upper() if capitals else text
        for mask, character in self._masks.items():
            if mask.joins_left or mask.joins_right:
                spaced = " ?" * mask.joins_left + character + " ?" * mask.joins_right
                text = re.sub(spaced, character, text)
        return text.translate({ord(char): mask.text for mask, char in self._masks.items()})


def mask_spans(
    text: str, spans: Sequence[Span], tokenizer: Tokenizer, slots: Sequence[int] | None = None
) -> MaskedText:
    """Encodes `text` with a placeholder for each span, for as long as placeholders last.

    `spans` are in order and do not overlap. `slots` gives the placeholders in another order.
    """
    if not spans:
        return MaskedText(tokenizer.encode(text, slots), tokenizer, {})
    spans = [_inside_parentheses(text, span) for span in spans]
    span_masks = [_mask_at(text, span) for span in spans]
    distinct = list(dict.fromkeys(span_masks))
    room = len(tokenizer.placeholders)
    if len(distinct) > room // 2:  # words that the vocabulary cannot spell need placeholders too
        room = max(0, room - len(tokenizer.encode(text).spans))
    characters = (chr(code) for code in itertools.count(_FIRST_MASK) if chr(code) not in text)
    masks = dict(zip(distinct[:room], characters, strict=False))
    for span, mask in reversed(list(zip(spans, span_masks, strict=True))):
        if mask in masks:
            text = text[: span.start] + _padded(mask, masks[mask]) + text[span.end :]
    return MaskedText(tokenizer.encode(text, slots), tokenizer, masks)


def _inside_parentheses(text: str, span: Span) -> Span:
    """Parentheses stay in sight, since they tell the model that the span is an aside."""
    inner = text[span.start + 1 : span.end - 1]
    enclosed = text[span.start] + text[span.end - 1] == "()" and inner and inner == inner.strip()
    return Span(span.start + 1, span.end - 1) if enclosed else span


def _mask_at(text: str, span: Span) -> _Mask:
    before = text[: span.start].rstrip(OPENING_MARKS)[-1:]
    after = text[span.end :]
    after = re.sub(r"^['’]s\b", "", after).lstrip(CLOSING_MARKS)[:1]
    return _Mask(text[span.start : span.end], bool(before.strip()), bool(after.strip()))


def _padded(mask: _Mask, character: str) -> str:
    """The model sees a span that touches a word as a word of its own."""
    return " " * mask.joins_left + character + " " * mask.joins_right
