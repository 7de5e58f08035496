"""Finds what a rewrite must carry across exactly: names, numbers, addresses, code and symbols."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from otherwords.text.words import STOP_WORDS

_MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?"
    r"|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)"
)
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_UNIT = r"(?:thousand|[mb]illion|trillion|percent|[ap]\.m\.|[apAP][mM]|[kmc]?[gml]|[KMGT]B|%|[€£$])"
# Spans that may hold spaces.
_PHRASE = re.compile(
    r"(`+)(?!`).{1,500}?(?<!`)\1(?!`)"
    r'|(?<!\S)["“](?:[^\s"“”]+ ){0,3}[^\s"“”]*\w["”]'
    r"|\$?\{+[^{}]*\}+"
    r"|</?[A-Za-z][^<>]*>"
    rf"|\b(?:{_MONTH}\.? {_DAY}(?:,? \d{{4}})?|(?:{_DAY} )?{_MONTH} \d{{4}}|{_DAY} {_MONTH})"
    r"\b(?![:.,]\d)"
    rf"|(?<![^\s(])[$€£]?\d[\d.,:]*\s{_UNIT}(?![\w-])"
    r"|(?<![^\s(])\+?\(?\d+\)?(?:\s\d{3,}(?:-\d+)?)+\b(?![.,]\d)"
)
_CHUNK = re.compile(
    r"""(?<!\S)[("'“‘«¿¡]*((?:[A-Za-z]\.){2,}|(?:Mrs?|Ms|Dr|Prof|St)\.|\S+?)"""
    r"""(?:['’]s)?[)"'”’».,;:!?…]*(?!\S)"""
)
_TECHNICAL = re.compile(r"\d|[_/\\+#@=&%~^|<>*\[\]]|\w[.:(]\w|\w\($|^(?:--?|\.)[A-Za-z]")
_ME = re.compile(r"I(?:['’]\w+)?")
_SENTENCE_END = re.compile(r"""(?:^|[.!?:]["'”’)]*\s|["“])[\s"'“‘(]*$""")
_SPACED_LETTER = re.compile(r"[^\W\u2e80-\U0003134f]")  # of a script that spaces its words
_LEAST_HEADLINE = 3  # words


class Span(NamedTuple):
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
    places = [found.span() for found in phrase_pattern(span).finditer(text)]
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
    """`is_common` tells an ordinary lower-case word. Only English has one: elsewhere capitals
    and accents mark nothing out.
    """
    chunks = list(_CHUNK.finditer(text))
    words = [chunk[1] for chunk in chunks if chunk[1].isalpha()]
    headline = len(words) >= _LEAST_HEADLINE and not any(word.islower() for word in words)
    spans = [Span(*found.span()) for found in _PHRASE.finditer(text)]
    for chunk in chunks:
        core = chunk[1]
        ordinary = headline and is_common and (core.isupper() and is_common(core.lower()))
        accented = is_common and any(c.isalpha() and not c.isascii() for c in core)
        if accented or _is_symbolic(core) or (any(map(str.isupper, core[1:])) and not ordinary):
            unclosed = core.count("(") > core.count(")") and text[chunk.end(1) :].startswith(")")
            spans.append(Span(chunk.start(1), chunk.end(1) + unclosed))
    if is_common:
        spans += _names(text, chunks, is_common, headline)
    return merged(spans)


def _is_symbolic(core: str) -> bool:
    if core.isalpha():
        return False
    return bool(_TECHNICAL.search(core)) or any(unicodedata.category(c)[0] == "S" for c in core)


def _names(
    text: str, chunks: list[re.Match[str]], is_common: Callable[[str], bool], headline: bool
) -> Iterator[Span]:
    """Runs of capitalised words. Where any word would have a capital, only uncommon ones count."""
    run: Span | None = None
    for chunk in chunks:
        core, (start, end) = chunk[1], chunk.span(1)
        if not core[0].isupper() or _ME.fullmatch(core):
            continue
        joins = run is not None and text[run.end : start] == " "
        if headline or (not joins and _SENTENCE_END.search(text, 0, start)):
            word = re.split("['’-]", core.lower())[0]
            if word in STOP_WORDS or is_common(word):
                continue
        if run and not joins:
            yield run
        run = Span(run.start if run and joins else start, end)
    if run:
        yield run
