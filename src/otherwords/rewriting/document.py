"""Finds the sentences of Markdown or plain text, and puts rewrites back in their places."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import sentencex
from markdown_it import MarkdownIt

from otherwords.text.spans import Span, find_spans, merged

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n|$)")
_OPENING = re.compile(
    r"\ufeff?(?:(---|\+\+\+)[ \t]*[\r\n].*?[\r\n]\1[ \t]*(?=[\r\n]|$))?", re.DOTALL
)  # a byte order mark, and front matter
# What opens a task, a footnote, a plain list's item, a definition or a field.
_LABEL = re.compile(r"(?:\[[ xX]\]|\[\^[^\]]+\]:|[•◦▪·–—:]|\(?\w{1,2}\)|[A-Z]\w*(?: \w+)?:)\s+")
_DIRECTIVE = re.compile(r"!!!|:::|\?\?\?|\$\$|\.\. ")
_SHORT_LINE = 45  # characters; wrapped prose has none before its last line
_LEAST_WORDS = 4
_BRACKETED = r"\[(?:[^\[\]]|\[[^\[\]]*\])*\]"
# Markup that is no part of the sentence next to it.
_ASIDE = re.compile(
    r"<!--.{0,2000}?-->|\[[\^!][^\]\s]+\]|<[bh]r ?/?>|\{[{%][<%].*?[}%]\}|\{%.*?%\}"
)
_INLINE = re.compile(
    rf"{_ASIDE.pattern}|\\\S"
    r"|(`+)(?!`).{1,500}?(?<!`)\1(?!`)"
    rf"|!?{_BRACKETED}(?:\((?:[^()]|\([^()]*\))*\)|{_BRACKETED})?"
    r"|<(\w+)[^<>]*>.{0,500}?</\2>|<[^\s<>][^<>]*>"
    r"|(\*{1,3}|~~|(?<!\w)_{1,3})(?=\S).{1,500}?(?<=\S)\3"
    r"|\$(?=[^\s\d$])[^$]{1,500}(?<=\S)\$|&#?\w+;"
    r"|(?:https?://|www\.)\S*[\w/]"
)
_OPENERS = r"(?:I|It|We|You|He|She|They|The|This)\b"
# The splitter takes "me." and "in." for abbreviations.
_SURE_END = re.compile(rf"(?<=[a-z]{{2}}[.!?])(?<!vs\.) +(?={_OPENERS})")
# And it would end a sentence at these.
_LEADING_ON = re.compile(
    r"\b(?:M[sx]|Ft|e\.g|i\.e)\.(?= )|\b(?:approx|Vol)\.(?= \d)"
    rf"|\b(?:[A-Z]\.){{2,}}(?= (?!{_OPENERS}|(?:A|And|But|If|In|Then|There)\b))"
)
_OPENS_A_BLOCK = re.compile(r"[-+*#>=|<`~\[]|\d+[.)](\s|$)")

_Lines = list[tuple[int, Span]]  # each one's number, and the place of its text


class Sentence(NamedTuple):
    text: str  # on one line
    place: Span  # in the document
    line: int
    fixed: list[Span]  # links, code and other markup, within `text`
    breaks: list[tuple[int, str]]  # where in `text` a line ended, and all up to the next one's text


def sentences(document: str, least_words: int = _LEAST_WORDS) -> Iterator[Sentence]:
    """Those of paragraphs, also in lists and quotes. A few words alone are none."""
    for lines in filter(None, _runs(document)):
        yield from (s for s in _split(document, lines) if len(s.text.split()) >= least_words)


def _runs(document: str) -> Iterator[_Lines]:
    """Lines across which a sentence may run."""
    skipped = len(opening[0]) if (opening := _OPENING.match(document)) else 0
    lines = list(_LINE.finditer(document, skipped))
    first = len(_LINE.findall(document[:skipped])) - 1 or 1
    for opener, inline in pairwise(MarkdownIt().enable("table").parse(document[skipped:])):
        if opener.type != "paragraph_open" or not inline.map:
            continue
        run: _Lines = []
        before = ""
        for number, content in enumerate(inline.content.split("\n"), inline.map[0]):
            line, bare = lines[number], content.strip().removesuffix("\\").rstrip()
            start, label = line[0].rfind(bare), _LABEL.match(bare)
            prose = start >= 0 and not _DIRECTIVE.match(bare) and _ASIDE.sub("", bare).strip()
            short = len(before) < _SHORT_LINE and not bare[:1].islower()
            if label or short or not prose or before.endswith(("  ", "\\", "<br>")):
                yield run
                run = []
            if prose:
                start += line.start()
                span = Span(start + (label.end() if label else 0), start + len(bare))
                run.append((first + number, span))
            before = content
        yield run


def _masked(text: str, fixed: Sequence[Span]) -> str:
    """So that no sentence ends within markup or a file's name, or begins with an aside."""
    letters = list(text)
    for start, end in fixed:
        letters[start:end] = (" " if _ASIDE.fullmatch(text, start, end) else "X") * (end - start)
    masked = "".join(letters)
    for found in _LEADING_ON.finditer(masked):
        letters[found.end() - 1] = "x"
    for start, end in find_spans(masked, None):
        letters[start : end - 1] = masked[start : end - 1].replace(".", "x")
    return "".join(letters)


def _split(document: str, lines: _Lines) -> Iterator[Sentence]:
    text = " ".join(document[start:end] for _, (start, end) in lines)
    places = [place for _, (start, end) in lines for place in range(start, end + 1)]
    numbers = [number for number, (start, end) in lines for _ in range(start, end + 1)]
    fixed = merged(Span(*found.span()) for found in _INLINE.finditer(text))
    masked, end = _masked(text, fixed), 0
    parts = (p.strip() for own in sentencex.segment("en", masked) for p in _SURE_END.split(own))
    for part in filter(None, parts):
        start = masked.index(part, end)
        end = start + len(part)
        if masked[start - 1 : start].strip() or masked[end : end + 1].strip():
            continue  # it was cut within a word, so it is no whole sentence
        breaks = [
            (i - start, document[places[i] : places[i + 1]])
            for i in range(start, end - 1)
            if numbers[i] != numbers[i + 1]
        ]
        own = [Span(a - start, b - start) for a, b in fixed if start <= a and b <= end]
        place = Span(places[start], places[end - 1] + 1)
        yield Sentence(text[start:end], place, numbers[start], own, breaks)


def _closed_alike(source: str, text: str) -> str | None:
    """A list's item may end in no mark, and a lead-in in a colon."""
    if source.rstrip("\"'”’)").endswith((".", "!", "?", "…")):
        return text
    mark = source[-1] if source[-1] in ":;," else ""
    if text.endswith("?"):
        return None if mark else text
    return text.removesuffix(".").rstrip("!:;,") + mark


def laid_out(sentence: Sentence, candidate: str) -> str | None:
    """It with the sentence's line breaks at like places; None if it would change the layout."""
    text = _closed_alike(sentence.text, candidate)
    if not text or (_OPENS_A_BLOCK.match(text) and text[:2] != sentence.text[:2]):
        return None
    markup = [Span(*found.span()) for found in _INLINE.finditer(text)]
    before = sorted(sentence.text[start:end] for start, end in sentence.fixed)
    if sorted(text[start:end] for start, end in markup) != before:
        return None
    spaces = [
        found.start()
        for found in re.finditer(" ", text)
        if not _OPENS_A_BLOCK.match(text, found.end())
        and not any(start < found.start() < end for start, end in markup)
    ]
    for place, ending in reversed(sentence.breaks):
        if not spaces:
            return None
        space = min(spaces, key=lambda space: abs(space - place))
        text = text[:space] + ending + text[space + 1 :]
        spaces = [earlier for earlier in spaces if earlier < space]
    return text
