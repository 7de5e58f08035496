"""One input as the model is shown it: what is protected, what is hidden, and its tokens."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from otherwords.rewriting.lexicon import Lexicon
from otherwords.rewriting.steering import Steering, fold
from otherwords.text.english import ALSO_FOREIGN, FOREIGN_WORDS
from otherwords.text.spans import Span, find_spans, merged, occurrences, phrase_pattern
from otherwords.text.tokenizer import END, SPACE, UNKNOWN
from otherwords.text.words import STOP_WORDS, words

_LONGEST_TOKEN = 100  # characters; spares tokenising a line that is far too long
_FIRST_MASK = 0xF0000  # private use, so no vocabulary spells it, and it gets a placeholder


class Refusal(Exception):
    """An input that the model should not see. The message is the result's note."""


class Word(NamedTuple):
    text: str  # case-folded
    places: range  # among the source's tokens


class Source:
    def __init__(
        self,
        text: str,
        lexicon: Lexicon,
        steering: Steering,
        limit: int,
        protect: bool,
        fixed: Sequence[Span] = (),
    ) -> None:
        """`fixed` spans are kept whatever else is asked, as a document's links are."""
        self.text, self._lexicon, self._tokenizer = text, lexicon, lexicon.tokenizer
        if not text.strip():
            raise Refusal("The input is empty.")
        too_long = Refusal(
            f"Not rewritten: at {len(text.split()):,} words, the input is over the model's limit "
            f"of {limit} tokens. Give one sentence a line, or rewrite it as a document."
        )
        if len(text) > limit * _LONGEST_TOKEN:
            raise too_long
        spans = self._spans(steering, protect, fixed)
        self.protected = {text[a:b]: occurrences(text[a:b], text) for a, b in spans}
        self._masks: dict[int, str] = {}
        edges = [0, *itertools.chain(*spans), len(text)]
        self._unprotected = " ".join(
            text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True)
        )
        self.encoded = self._tokenizer.encode(self._hide(spans))
        if len(self.encoded.ids) > limit:
            raise too_long
        self._check()
        self.words = list(self._find_words())
        self.required = [self._run(phrase) for phrase in steering.absent(text)]

    def _spans(self, steering: Steering, protect: bool, fixed: Sequence[Span]) -> list[Span]:
        text, lexicon = self.text, self._lexicon
        found = find_spans(text, lexicon.is_common if lexicon.english else None) if protect else []
        # To avoid a name is to ask for it to go.
        spans = [
            s for s in found if fold(steering.avoided_in(own := text[slice(*s)]) or "") != fold(own)
        ]
        patterns = *steering.keep, *steering.present(text)
        spans += [Span(*match.span()) for pattern in patterns for match in pattern.finditer(text)]
        spans = merged([*spans, *fixed])
        for span in (text[start:end] for start, end in spans):
            if word := steering.avoided_in(span):
                raise Refusal(f"Not rewritten: {span} must stay, and {word} is to be avoided.")
        return spans

    def _hide(self, spans: Sequence[Span]) -> str:
        """The text with a mask for each span of several tokens, while placeholders last."""
        text, tokenizer = self.text, self._tokenizer
        hidden = [span for span in self.protected if not self._lexicon.is_token(span)]
        codes = (code for code in itertools.count(_FIRST_MASK) if chr(code) not in text)
        room = len(tokenizer.placeholders)
        if len(hidden) > room // 2:
            room -= len(tokenizer.encode(text).spans)
        self._masks = dict(zip(codes, hidden[:room], strict=False))
        marks = {span: chr(code) for code, span in self._masks.items()}
        for start, end in reversed(spans):
            text = text[:start] + marks.get(text[start:end], text[start:end]) + text[end:]
        return text

    def _check(self) -> None:
        ids, tokenizer = self.encoded.ids, self._tokenizer
        if UNKNOWN in ids:
            raise Refusal("Not rewritten: too many of its words have characters the model lacks.")
        if not words(tokenizer.decode(ids, dict.fromkeys(self.encoded.spans, "?"))):
            raise Refusal("Not rewritten: the input has no word that the model could change.")

    def is_foreign(self) -> bool:
        """Whether an English model is given another language. Jargon is English."""
        if not self._lexicon.english:
            return False
        own = [word for word in words(self._unprotected) if word.isalpha()]
        english = sum(word in STOP_WORDS and word not in ALSO_FOREIGN for word in own)
        english += "I" in self._unprotected.split()
        foreign = sum(word in FOREIGN_WORDS for word in own)
        foreign += sum(s.isalpha() and s.islower() and not s.isascii() for s in self.protected)
        strange = sum(not self._lexicon.is_common(word) for word in own if len(word) > 2)
        if english:
            return foreign > english + 1
        return foreign + (2 * strange >= len(own)) > 1 or strange >= max(5, 0.7 * len(own))

    def _run(self, phrase: str) -> list[int]:
        """A required phrase's tokens. What the model cannot spell takes a spare placeholder."""
        tokenizer, spans = self._tokenizer, self.encoded.spans
        spare = [token for token in tokenizer.placeholders if token not in spans]
        unspelt = [s for s in tokenizer.encode(phrase).spans.values() if s not in spans.values()]
        spans.update(zip(spare, unspelt, strict=False))
        tokens = tokenizer.encode_target(phrase, self.encoded)[:-1]
        if UNKNOWN in tokens:
            raise Refusal(f"Not rewritten: the model cannot write {phrase}.")
        return tokens

    def placeholders(self) -> Counter[int]:
        """How often each must come in a rewrite that drops nothing."""
        said = itertools.chain(self.encoded.ids, *self.required)
        return Counter(t for t in said if t in self.encoded.spans and t < self._tokenizer.size)

    def decode(self, tokens: Sequence[int]) -> str:
        text = self._tokenizer.decode(tokens, self.encoded.spans).translate(self._masks)
        for span in self.protected if self._tokenizer.lowercase else ():
            text = phrase_pattern(span, re.IGNORECASE).sub(span.replace("\\", r"\\"), text)
        return text

    def _find_words(self) -> Iterator[Word]:
        """The runs of letters and digits among the tokens, with hidden spans left out."""
        ids, pieces, start = self.encoded.ids, self._tokenizer.pieces, 0
        shown = ["?" if t == END or t in self.encoded.spans else pieces[t] for t in ids]
        for end, piece in enumerate(shown):
            if piece.startswith(SPACE) or not piece.isalnum():
                if word := "".join(shown[start:end]).lstrip(SPACE):
                    yield Word(word.casefold(), range(start, end))
                start = end if piece.lstrip(SPACE).isalnum() or piece == SPACE else end + 1
