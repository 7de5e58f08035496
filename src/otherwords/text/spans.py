"""Finds what a rewrite must carry across exactly: names, numbers, addresses, code and symbols."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from otherwords.text.delimiters import find_enclosures
from otherwords.text.words import STOP_WORDS

_MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?"
    r"|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)"
)
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_UNIT = r"(?:thousand|[mb]illion|trillion|percent|[ap]\.m\.|[apAP][mM]|[kmc]?[gml]|[KMGT]B|%|[€£$])"
# Spans that may hold spaces.
_PHRASE = re.compile(
    r"</?[A-Za-z][^<>]{0,2000}+>"
    # Words that an unusual space ties together, and an abbreviation's dot within a sentence.
    r"|(?<![\w.])[\w.]++(?:[\u00a0\u2000-\u200a\u202f\u3000]++(?:\w++|[?!:;]))++"
    r"|(?<![\w.])[A-Za-z]{1,6}\.(?=,| [a-z\d])"
    rf"|\b(?:{_MONTH}\.? {_DAY}(?:,? \d{{4}})?|(?:{_DAY} )?{_MONTH} \d{{4}}|{_DAY} {_MONTH})"
    r"\b(?![:.,]\d)"
    rf"|(?<![^\s(])[$€£]?\d[\d.,:]*+\s{_UNIT}(?![\w-])"
    r"|(?<![^\s(])\+?\(?\d+\)?(?:\s\d{3,}(?:-\d+)?)+\b(?![.,]\d)"
)
_CHUNK = re.compile(r"\S+")
_OPENING_MARKS, _CLOSING_MARKS = "(\"'“‘«¿¡", ")\"'”’».,;:!?…"
_ABBREVIATION = re.compile(r"(?:[A-Za-z]\.){2,}+|(?:Mrs?|Ms|Dr|Prof|St)\.")
# A program fills these in the order in which they come.
POSITIONAL = re.compile(
    r"%[-+#0]*+\d*+(?:\.\d++)?l{0,2}[a-zA-Z@]|\{(?::[^{}]{0,20})?\}|</?\w[^<>]{0,2000}+>"
)
_TECHNICAL = re.compile(r"\d|[_/\\+#@=&%~^|<>*\[\]]|\w[.:(]\w|\w\($|^(?:--?|\.)[A-Za-z]")
_ME = re.compile(r"I(?:['’]\w+)?")
_SENTENCE_END = re.compile(r"""(?:^|[.!?:]["'”’)]*\s|["“])[\s"'“‘(]*$""")
_SPACED_LETTER = re.compile(r"[^\W\u2e80-\U0003134f]")  # of a script that spaces its words
_LEAST_HEADLINE = 3  # words
_LOOK_BACK = 20  # characters, for the end of the sentence before


class Span(NamedTuple):
    """A stretch of a text, as the bounds of a slice."""

    start: int
    end: int


@lru_cache(1 << 12)
def phrase_pattern(phrase: str, flags: int = 0, loose: bool = False) -> re.Pattern[str]:
    """Matches the phrase, but not within a longer word. `loose` allows any apostrophe or space."""
    body = re.escape(phrase)
    if loose:
        body = re.sub("['’]", "['’]", r"\s+".join(map(re.escape, phrase.split())))
    before, after = (bool(_SPACED_LETTER.match(phrase[i])) for i in (0, -1))
    return re.compile(r"(?<!\w)" * before + body + r"(?!\w)" * after, flags)


def occurrences(span: str, text: str) -> tuple[int, int]:
    """How often it comes, and how many of its ends touch a word, as in `C++s`."""
    places = [match.span() for match in phrase_pattern(span).finditer(text)]
    beside = "".join(text[start - 1 : start] + text[end : end + 1] for start, end in places)
    return len(places), len(_SPACED_LETTER.findall(beside))


def merged(spans: Iterable[Span]) -> list[Span]:
    """In order, with overlapping ones joined."""
    result: list[Span] = []
    for span in sorted(spans):
        if result and span.start < result[-1].end:
            result[-1] = Span(result[-1].start, max(span.end, result[-1].end))
        else:
            result.append(span)
    return result


def find_spans(text: str, is_common: Callable[[str], bool] | None) -> list[Span]:
    """Returns the spans of `text` that a rewrite must keep, in order.

    `is_common` tells an ordinary lower-case word. Only English has one: in other languages,
    capitals and accents mark nothing out.
    """
    cores = [_core(chunk) for chunk in _CHUNK.finditer(text)]
    words = [text[start:end] for start, end in cores if text[start:end].isalpha()]
    headline = len(words) >= _LEAST_HEADLINE and not any(word.islower() for word in words)
    spans = [Span(*match.span()) for match in _PHRASE.finditer(text)]
    spans += [Span(pair.start, pair.end) for pair in find_enclosures(text)]
    for span in cores:
        core = text[span.start : span.end]
        ordinary = headline and is_common and (core.isupper() and is_common(core.lower()))
        accented = is_common and any(
            not c.isascii() and unicodedata.category(c)[0] in "LM" for c in core
        )
        if accented or _is_symbolic(core) or (any(map(str.isupper, core[1:])) and not ordinary):
            spans.append(span)
    if is_common:
        spans += _names(text, cores, is_common, headline)
    return merged(spans)


def _core(chunk: re.Match[str]) -> Span:
    """Returns a run between spaces without the marks round it, and without a possessive."""
    opened = chunk[0].lstrip(_OPENING_MARKS) or chunk[0][-1]
    core = opened.rstrip(_CLOSING_MARKS) or opened[0]
    if len(core) > 2 and core.endswith(("'s", "’s")):
        core = core[:-2]
    if _ABBREVIATION.fullmatch(opened, 0, len(core) + 1):
        core = opened[: len(core) + 1]
    start = chunk.end() - len(opened)
    return Span(start, start + len(core))


def _is_symbolic(core: str) -> bool:
    if core.isalpha():
        return False
    return bool(_TECHNICAL.search(core)) or any(unicodedata.category(c)[0] == "S" for c in core)


def _names(
    text: str, cores: list[Span], is_common: Callable[[str], bool], headline: bool
) -> Iterator[Span]:
    """Runs of capitalised words. Where any word would have a capital, only uncommon ones count."""
    run: Span | None = None
    for start, end in cores:
        core = text[start:end]
        if not core[0].isupper() or _ME.fullmatch(core):
            continue
        joins = run is not None and text[run.end : start] == " "
        if headline or (
            not joins and _SENTENCE_END.search(text[max(0, start - _LOOK_BACK) : start])
        ):
            word = re.split("['’-]", core.lower())[0]
            if word in STOP_WORDS or is_common(word):
                continue
        if run and not joins:
            yield run
        run = Span(run.start if run and joins else start, end)
    if run:
        yield run
