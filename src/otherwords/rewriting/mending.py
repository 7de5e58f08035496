"""Small repairs to an English rewrite, where only one thing can be meant."""

import re
from collections.abc import Iterable

from otherwords.text.english import weight

_NO_NAME = re.compile(r"Unless|Although|Despite|\w{6,}(ing|ly)")
_ALSO_NAMES = frozenset(["I", "Will", "May"])
_ARTICLE = re.compile(r"\b([Aa])n? (?=([A-Za-z][a-z]{2,}))")
_VOWEL = re.compile(r"(?!uni[^mnd]|u[bkrst][aeiou]|eu|ew|onc?e)[aeiou]|hon[eo]|hour|heir")


def with_articles_mended(text: str, given: str) -> str:
    """`a` or `an` to suit a new word. One that was `given` before that word stays as it is."""

    def mended(found: re.Match[str]) -> str:
        is_letter = found[1] == "A" and found.start() > 0
        if is_letter or f" {found[0]}{found[2]}".lower() in f" {given}".lower():
            return found[0]
        return f"{found[1]}{'n' * bool(_VOWEL.match(found[2].lower()))} "

    return _ARTICLE.sub(mended, text)


def with_case_mended(text: str, source: str, kept: Iterable[str]) -> str:
    """For a word that has moved to the opening or from it. What is `kept` stays as it is."""
    first = source.split(maxsplit=1)[0]
    if first.istitle() and first.isalpha() and not any(first in span for span in kept):
        is_plain = weight(first.lower()) < 1 or _NO_NAME.fullmatch(first)
        if is_plain and first not in _ALSO_NAMES and source.count(first) == 1:
            text = re.sub(rf"(?<=[\w,] ){first}(?= )", first.lower(), text)
        opening = text.partition(" ")[0]
        if opening.isalpha() and opening.islower() and not any(opening in span for span in kept):
            text = text[0].upper() + text[1:]
    return text.removesuffix(".") if text.endswith("..") and ".." not in source else text
