"""What a model's vocabulary tells about words."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache

from otherwords.text.english import bases, stem, weight
from otherwords.text.spans import Span
from otherwords.text.tokenizer import END, SPACE, UNKNOWN, Tokenizer

_FORM = re.compile(r"(ly|ing|ed|s)$")
_PREFIXES = ("un", "re", "in", "im", "dis", "mis", "non", "pre", "over", "under", "out")


class Lexicon:
    """Looks words up in a tokenizer, and in the table of words that its planner can hold."""

    def __init__(self, tokenizer: Tokenizer, planned: Mapping[str, int], english: bool) -> None:
        self.tokenizer, self.english = tokenizer, english
        self.planned = {word: place for place, word in enumerate(planned)}
        self._whole = {p[1:]: i for i, p in enumerate(tokenizer.pieces) if p.startswith(SPACE)}
        self.forms, self.pieces = map(lru_cache(1 << 14), (self._forms, self._pieces))
        self.spellings = lru_cache(1 << 10)(self._spellings)

    @cached_property
    def _by_start(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for word in self._whole:
            index[word[:3].casefold()].append(word)
        return index

    def _relatives(self, word: str) -> list[str]:
        """The words of one token that are forms of `word`, in any case."""
        word_stem = stem(word)
        return [
            other for other in self._by_start.get(word[:3], ()) if stem(other.lower()) == word_stem
        ]

    def word(self, token: int) -> str:
        """Returns a token's text, case-folded and without its space."""
        return self.tokenizer.pieces[token].lstrip(SPACE).casefold()

    def is_token(self, text: str) -> bool:
        """Returns whether the vocabulary has `text` as a whole word."""
        return text in self._whole

    def needing_masks(self, text: str, spans: Iterable[Span]) -> list[Span]:
        """Returns the spans of several tokens. A model copies a single token without help."""
        return [span for span in spans if not self.is_token(text[span.start : span.end])]

    def is_common(self, word: str) -> bool:
        """Whether a case-folded word is an ordinary one, and no name."""
        if weight(word) < 1:
            return True
        last = self.tokenizer.size  # vocabularies list commoner tokens first
        if self._whole.get(word, last) < self._whole.get(word.capitalize(), last):
            return True
        if self.is_token(word.capitalize()) and not self.is_token(word) and not _FORM.search(word):
            return False
        roots = {root for base in bases(word) for root in bases(base) if root in self._whole}
        if any(len(other) > 3 and other.islower() for other in (*roots, *self._relatives(word))):
            return True
        rests = (word.removeprefix(prefix) for prefix in _PREFIXES if word.startswith(prefix))
        return any(len(rest) > 3 and self._relatives(rest) for rest in rests)

    def _spellings(self, phrase: str) -> list[list[int]]:
        """The tokens of a phrase as typed, in lower case, and at the start of a sentence."""
        cases = dict.fromkeys([phrase, phrase.lower(), phrase[:1].upper() + phrase[1:]])
        encodings = (self.tokenizer.encode(case) for case in cases)
        return [
            [token for token in encoded.ids if token != END]
            for encoded in encodings
            if not encoded.spans and UNKNOWN not in encoded.ids
        ]

    def longest_piece(self, tokens: list[int]) -> int:
        """The token that best tells a word from others."""
        return max(tokens, key=lambda token: len(self.word(token)))

    def marker_tokens(self, word: str) -> list[int]:
        """Tokens that show that a word is being said, in just that form."""
        return [self.longest_piece(tokens) for tokens in self.spellings(word) if tokens]

    def _pieces(self, word: str) -> tuple[int, ...]:
        """All the tokens that the forms of a case-folded word may need."""
        return *self.forms(word), *(token for tokens in self.spellings(word) for token in tokens)

    def _forms(self, word: str) -> tuple[int, ...]:
        """Tokens that show that a case-folded word is being said, in some form."""
        tokens = self.marker_tokens(word) + [self._whole[other] for other in self._relatives(word)]
        return tuple(dict.fromkeys(tokens))
