"""Small repairs to an English rewrite, where only one thing can be meant."""

import re
from collections.abc import Iterable

from otherwords.text.english import is_question, weight

_NO_NAME = re.compile(r"Unless|Although|Despite|\w{6,}(ing|ly)")
_ALSO_NAMES = frozenset(["I", "Will", "May"])
_ARTICLE = re.compile(r"\b([Aa])n? (?=([A-Za-z][a-z]{2,}))")
_VOWEL = re.compile(r"(?!uni[^mnd]|u[bkrst][aeiou]|eu|ew|onc?e)[aeiou]|hon[eo]|hour|heir")


def with_articles_mended(text: str, given: str) -> str:
    """`a` or `an` to suit a new word. One that was `given` before that word stays as it is."""

    def suited(found: re.Match[str]) -> str:
        is_letter = found[1] == "A" and found.start() > 0
        if is_letter or f" {found[0]}{found[2]}".lower() in f" {given}".lower():
            return found[0]
        return f"{found[1]}{'n' * bool(_VOWEL.match(found[2].lower()))} "

    return _ARTICLE.sub(suited, text)


def with_case_mended(text: str, source: str, kept: Iterable[str]) -> str:
    """For a word that has moved to the opening or from it. What is `kept` stays as it is."""
    first = source.split(maxsplit=1)[0].capitalize()
    if first.isalpha() and not any(first in span for span in kept):
        is_plain = weight(first.lower()) < 1 or _NO_NAME.fullmatch(first)
        if is_plain and first not in _ALSO_NAMES and first not in source[1:]:
            text = re.sub(rf"(?<=[\w,] ){first}(?= )", first.lower(), text)
        opening = text.partition(" ")[0]
        is_lower = opening.isalpha() and opening.islower() and source.lstrip()[0].isupper()
        if is_lower and not any(opening in span for span in kept):
            text = text[0].upper() + text[1:]
    return text


def with_ending_mended(text: str, source: str) -> str:
    """One full stop after `p.m.`, and a question mark for a question that was typed without."""
    if text.endswith("..") and ".." not in source:
        return text[:-1]
    asks = text.endswith(".") and "?" not in source + text and is_question(source)
    return f"{text[:-1]}?" if asks and is_question(text[:-1]) else text


def mended(text: str, source: str, asked_for: str, kept: Iterable[str] | None) -> str:
    """Case is left alone unless the spans to be `kept` are known, or a name could lose its own."""
    text = with_ending_mended(with_articles_mended(text, f"{source} {asked_for}"), source)
    return text if kept is None else with_case_mended(text, source, kept)
