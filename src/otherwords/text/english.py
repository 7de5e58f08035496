"""English word forms and word classes, for telling names from words and matching inflections."""

import re
from functools import lru_cache

from otherwords.text.words import STOP_WORDS


def word_set(text: str) -> frozenset[str]:
    """Returns the words of a list that is written with spaces between them."""
    return frozenset(text.split())


# Content words that a paraphrase often adds or drops without saying anything else.
LIGHT_WORDS = word_set(
    "able actually ahead around away back come currently down ever get gets getting give go goes "
    "going gone got hello help hey hi kind know let like little look looking lot lots made make "
    "much need now oh okay one out own possible pretty put quite really right see something sort "
    "sure take tell thing things uh um up very want way well wish wonder yeah yes yet"
)
_SUFFIX = re.compile(r"(?<=\w{3})(ie[sd]|ing|e[sd]|ly|(?<!s)s|[ey])$")
_ENDINGS = (
    dict.fromkeys(("s", "es", "ly", "ness", "ment"), ("",))
    | dict.fromkeys(("ed", "ing", "er", "est"), ("", "e"))
    | dict.fromkeys(("ies", "ied", "ier", "iest", "ily"), ("y",))
)
_DOUBLED = re.compile(r"(\w)\1$")


@lru_cache(1 << 16)
def stem(word: str) -> str:
    """Equal for most forms of a word."""
    return _DOUBLED.sub(r"\1", _SUFFIX.sub("", _SUFFIX.sub("", word)))[:6]


def bases(word: str) -> set[str]:
    """The word, and those that it could be a regular form of."""
    forms = {word}
    for suffix, endings in _ENDINGS.items():
        if word.endswith(suffix) and len(root := word.removesuffix(suffix)) > 1:
            forms |= {root + ending for ending in endings} | {_DOUBLED.sub(r"\1", root)}
    return forms


def weight(word: str) -> float:
    """How much of a sentence's content the word carries, from 0 to 1."""
    if word in STOP_WORDS:
        return 0.0
    return 0.3 if word in LIGHT_WORDS else 1.0
