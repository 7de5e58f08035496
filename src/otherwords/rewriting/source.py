"""Prepares one input for the model: what is protected, what is hidden, and its tokens."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from otherwords.rewriting.constraints import Constraints
from otherwords.text.delimiters import find_enclosures
from otherwords.text.language import is_foreign
from otherwords.text.lexicon import Lexicon
from otherwords.text.masking import mask_spans
from otherwords.text.spans import POSITIONAL, Span, find_spans, merged, occurrences, phrase_pattern
from otherwords.text.tokenizer import END, SPACE, UNKNOWN
from otherwords.text.words import fold, words

_LONGEST_TOKEN = 100  # characters; spares tokenising a line that is far too long
_LEAST_SHOUTED = 3  # words in capitals, which the model reads in lower case
_WRAPPERS = ("<", "(", "*", "_")  # a sentence that these enclose is still the writer's own prose
_DEEPEST_WRAPPING = 4


class Refusal(Exception):
    """An input that the model should not see. The message is the result's note."""


class Passage(NamedTuple):
    """An input, with spans that must stay whatever else is asked, such as its links."""

    text: str
    fixed: Sequence[Span] = ()


class SourceWord(NamedTuple):
    """A word that the model sees, case-folded, and the places of its tokens."""

    text: str
    places: range


class Source:
    """An input that is ready for the model. Making one raises `Refusal` if it cannot be."""

    def __init__(
        self,
        passage: Passage,
        lexicon: Lexicon,
        constraints: Constraints,
        limit: int,
        protect: bool,
    ) -> None:
        self._lexicon, tokenizer = lexicon, lexicon.tokenizer
        if not passage.text.strip():
            raise Refusal("The input is empty.")
        too_long = Refusal(
            f"Not rewritten: at {len(passage.text.split()):,} words, the input is over the model's "
            f"limit of {limit} tokens. Give one sentence a line, or rewrite it as a document."
        )
        if len(passage.text) > limit * _LONGEST_TOKEN:
            raise too_long
        kept = [*passage.fixed, *constraints.kept_spans(passage.text)]
        start, end = _unwrapped(passage.text, kept) if protect else (0, len(passage.text))
        self.opening, self.closing = passage.text[:start], passage.text[end:]
        self.text = text = passage.text[start:end]
        spans = self._spans([Span(a - start, b - start) for a, b in kept], constraints, protect)
        self.protected = {text[a:b]: occurrences(text[a:b], text) for a, b in spans}
        edges = [0, *itertools.chain(*spans), len(text)]
        gaps = list(zip(edges[::2], edges[1::2], strict=True))
        self._prose = " ".join(text[a:b] for a, b in gaps)
        self._in_capitals = self._prose.isupper() and len(self._prose.split()) >= _LEAST_SHOUTED
        shown = _lowered(text, gaps) if self._in_capitals else text
        self._masked = mask_spans(shown, lexicon.needing_masks(text, spans), tokenizer)
        self.encoded = self._masked.encoded
        if len(self.encoded.ids) > limit:
            raise too_long
        if UNKNOWN in self.encoded.ids:
            raise Refusal("Not rewritten: too many of its words have characters the model lacks.")
        if not words(tokenizer.decode(self.encoded.ids, dict.fromkeys(self.encoded.spans, "?"))):
            raise Refusal("Not rewritten: the input has no word that the model could change.")
        self.words = list(self._find_words())
        self.required = [self._required_ids(phrase) for phrase in constraints.to_work_in(text)]

    def _spans(self, kept: list[Span], constraints: Constraints, protect: bool) -> list[Span]:
        text, lexicon = self.text, self._lexicon
        protected = (
            find_spans(text, lexicon.is_common if lexicon.english else None) if protect else []
        )

        def is_avoided(span: str) -> bool:  # to avoid a name is to ask for it to go
            return fold(constraints.avoided_in(span) or "") == fold(span)

        spans = merged([*kept, *(span for span in protected if not is_avoided(text[slice(*span)]))])
        for start, end in spans:
            if word := constraints.avoided_in(text[start:end]):
                raise Refusal(
                    f"Not rewritten: {text[start:end]} must stay, and {word} is to be avoided."
                )
        return spans

    def is_foreign(self) -> bool:
        """Returns whether an English model is being given another language."""
        lexicon = self._lexicon
        return lexicon.english and is_foreign(self._prose, self.protected, lexicon.is_common)

    def has_common_word(self) -> bool:
        """Returns whether the model knows any of its words well."""
        return any(self._lexicon.is_common(word) for word in words(self._prose))

    def _required_ids(self, phrase: str) -> list[int]:
        """Encodes a required phrase. What the model cannot spell takes an unused placeholder."""
        tokenizer, spans = self._lexicon.tokenizer, self.encoded.spans
        unused = [token for token in tokenizer.placeholders if token not in spans]
        unspelt = [s for s in tokenizer.encode(phrase).spans.values() if s not in spans.values()]
        spans.update(zip(unused, unspelt, strict=False))
        tokens = self._masked.encode_target(phrase)[:-1]
        if UNKNOWN in tokens:
            raise Refusal(f"Not rewritten: the model cannot write {phrase}.")
        return tokens

    def placeholders(self) -> Counter[int]:
        """Returns how often each placeholder comes in a rewrite that drops nothing."""
        hidden = {token for token in self.encoded.spans if token < self._lexicon.tokenizer.size}
        counts = Counter(token for token in self.encoded.ids if token in hidden)
        return counts | Counter(token for ids in self.required for token in ids if token in hidden)

    def ordered_placeholders(self) -> list[int]:
        """Returns the placeholders of spans such as `%s`, which must keep their order."""
        hidden = (token for token in self.encoded.ids if token in self.encoded.spans)
        return [token for token in hidden if POSITIONAL.search(self._masked.decode([token]))]

    def decode(self, tokens: Sequence[int]) -> str:
        """Returns a hypothesis as text, with the source's spans and its typography."""
        text = self._masked.decode(tokens, self._in_capitals)
        for span in self.protected if self._lexicon.tokenizer.lowercase else ():
            text = phrase_pattern(span, re.IGNORECASE).sub(span.replace("\\", r"\\"), text)
        if ("’" in self.text) != ("'" in self.text):
            text = re.sub(r"(?<=\w)['’](?=\w)", "’" if "’" in self.text else "'", text)
        if text.endswith("..") and ".." not in self.text:  # the dot of `p.m.` also ends a sentence
            return text[:-1]
        return text

    def _find_words(self) -> Iterator[SourceWord]:
        """Yields the runs of letters and digits among the tokens, leaving hidden spans out."""
        ids, pieces, start = self.encoded.ids, self._lexicon.tokenizer.pieces, 0
        shown = ["?" if t == END or t in self.encoded.spans else pieces[t] for t in ids]
        for end, piece in enumerate(shown):
            if piece.startswith(SPACE) or not piece.isalnum():
                if word := "".join(shown[start:end]).lstrip(SPACE):
                    yield SourceWord(word.casefold(), range(start, end))
                start = end if piece.lstrip(SPACE).isalnum() or piece == SPACE else end + 1


def _unwrapped(text: str, kept: Sequence[Span]) -> tuple[int, int]:
    """Returns the bounds of the sentence within any tags or brackets that enclose all of it."""
    start, end = 0, len(text)
    for _ in range(_DEEPEST_WRAPPING):
        inner = text[start:end]
        pairs = find_enclosures(inner) if inner.startswith(_WRAPPERS) else []
        if not pairs or pairs[0].start or pairs[0].end < len(inner.rstrip()):
            break
        bounds = start + pairs[0].inner_start, start + pairs[0].inner_end
        if any(span.start < bounds[0] or span.end > bounds[1] for span in kept):
            break
        start, end = bounds
    return start, end


def _lowered(text: str, gaps: Sequence[tuple[int, int]]) -> str:
    """Returns the text in sentence case between its protected spans, at the same length."""
    letters = list(text)
    for start, end in gaps:
        for place in range(max(start, 1), end):
            letters[place] = letters[place].lower()[0]
    return re.sub(r"\bi\b", "I", "".join(letters))
