"""Tokens with BIO tags as text with entities, and back."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from otherwords.augment.examples import Part, Parts

TAG = re.compile(r"O|[BIESLU][-_]\S+")

_CLITIC = r"n't|'(?:s|re|ve|ll|d|m)"
_JOINED = re.compile(rf"[,.?!;:]+|{_CLITIC}", re.IGNORECASE)
_BARE_CLITIC = re.compile(r"s|t|d|m|re|ve|ll")


class Token(NamedTuple):
    """A word of a tagged sentence, with its BIO tag."""

    text: str
    tag: str
    origin: int | None = None  # an entity's token's place in the original


class Tokenisation:
    """How a data set divides its text, as its own tokens show."""

    def __init__(self, tokens: Iterable[str]) -> None:
        seen = {*tokens}
        self._splits_marks = not seen.isdisjoint(",.?!")
        self._splits_clitics = any(re.fullmatch(_CLITIC, token) for token in seen)
        self._drops_apostrophes = "s" in seen and not any("'" in token for token in seen)

    def parts(self, tokens: Sequence[str], tags: Sequence[str]) -> Parts:
        """An entity's tag is its tokens."""
        parts: list[Part] = []
        for place, (text, tag) in enumerate(zip(tokens, tags, strict=True)):
            before = tags[place - 1] if place else "O"
            token = Token(text, tag, place)
            if tag[0] in "IEL" and before[0] in "BI" and before[2:] == tag[2:]:
                parts[-1] = Part(f"{parts[-1].text} {text}", [*parts[-1].tag, token])
            elif tag != "O":
                parts += [Part(" " * bool(place)), Part(text, [token])]
            elif place and self._drops_apostrophes and _BARE_CLITIC.fullmatch(text):
                parts.append(Part(f"'{text}"))
            else:
                parts.append(Part(text if not place or _JOINED.fullmatch(text) else f" {text}"))
        return parts

    def tokens(self, parts: Parts) -> list[Token]:
        """Returns an example's parts as tagged tokens, divided as the data set divides its own."""
        tokens: list[Token] = []
        for text, entity in parts:
            if entity is None:
                tokens += (Token(word, "O") for word in self._split(text))
                continue
            first: Token = entity[0]
            # In IOB1, an entity that comes to follow one of its kind must now mark its start.
            if first.tag[0] == "I" and tokens and tokens[-1].tag[2:] == first.tag[2:]:
                first = first._replace(tag="B" + first.tag[1:])
            tokens += [first, *entity[1:]]
        return tokens

    def _split(self, text: str) -> Iterator[str]:
        if self._drops_apostrophes:
            text = text.replace("'", " ")
        if self._splits_clitics:
            text = re.sub(rf"({_CLITIC})\b", r" \1", text)
        if self._splits_marks:
            text = re.sub(r"[,.?!;:]+(?!\S)", r" \g<0>", text)
        yield from text.split()
