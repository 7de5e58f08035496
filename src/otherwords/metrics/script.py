"""How a data set is written, which decides what its scores count as a word."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from otherwords.text.words import scored_words, space_out, split_marks

_ASCII_WORD = re.compile("[a-z0-9]+")
# Below these shares of the texts, foreign words are strays and the usual tools' rules apply.
_UNSPACED_SHARE = 0.02
_FOREIGN_SHARE = 0.02


class Script(NamedTuple):
    """The conventions of a data set's writing."""

    tokenised: bool  # marks already stand apart from words, as in the thesis's released files
    unspaced: bool  # Chinese, Japanese, Thai and the like are scored by character
    foreign: bool  # letters beyond ASCII are common, so ROUGE must not drop them

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Script":
        """Returns the conventions that most of `texts` follow."""
        ends = [word for text in texts for word in text.split() if word[-1] in ",?!."]
        others = [text for text in texts if not text.isascii()]
        foreign = sum(any(c.isalpha() and not c.isascii() for c in text) for text in others)
        return cls(
            sum(len(word) == 1 for word in ends) > 0.8 * len(ends),
            sum(space_out(text) != text for text in others) > _UNSPACED_SHARE * len(texts),
            foreign > _FOREIGN_SHARE * len(texts),
        )

    def spaced(self, text: str) -> str:
        """Returns the text with spaces round each character of an unspaced script."""
        return space_out(text) if self.unspaced else text

    def tokens(self, text: str) -> list[str]:
        """Lower-cased words and marks."""
        return self.spaced(text.lower() if self.tokenised else split_marks(text)).split()

    def words(self, text: str) -> list[str]:
        """Without marks, as ROUGE counts."""
        plain = [] if self.foreign else _ASCII_WORD.findall(text.lower())
        return plain or scored_words(text)

    @property
    def suffix(self) -> str:
        """For the name of a tokeniser in a signature."""
        return "+characters" * self.unspaced
