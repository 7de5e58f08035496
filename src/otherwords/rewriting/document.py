"""Finds the sentences of Markdown or plain text, and puts rewrites back in their places."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import sentencex
from markdown_it import MarkdownIt

from otherwords.text.spans import Span, merged

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n|$)")
_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*[\r\n].*?[\r\n]\1[ \t]*(?=[\r\n]|$)", re.DOTALL)
_LABEL = re.compile(r"\[[ xX]\] +|\[\^[^\]]+\]: +")  # of a task or a footnote
_BRACKETED = r"\[(?:[^\[\]]|\[[^\[\]]*\])*\]"
_INLINE = re.compile(
    r"\\\S"
    r"|(`+)(?!`).+?(?<!`)\1(?!`)"
    rf"|!?{_BRACKETED}(?:\((?:[^()]|\([^()]*\))*\)|{_BRACKETED})?"
    r"|<(\w+)[^<>]*>.*?</\2>|<[^\s<>][^<>]*>"
    r"|(\*{1,3}|~~|(?<!\w)_{1,3})(?=\S).+?(?<=\S)\3"
    r"|\$(?=[^\s\d$])[^$]+(?<=\S)\$|&#?\w+;"
    r"|(?:https?://|www\.)\S*[\w/]"
)
_OPENS_A_BLOCK = re.compile(r"[-+*#>=|<`~\[]|\d+[.)](\s|$)")


class Sentence(NamedTuple):
    text: str  # on one line
    place: Span  # in the document
    line: int
    fixed: list[Span]  # links, code and other markup, within `text`
    breaks: list[tuple[int, str]]  # where in `text` a line ended, and all up to the next one's text


def sentences(document: str) -> Iterator[Sentence]:
    """Those of paragraphs, also in lists and quotes. Headings, tables and code have none."""
    front = _FRONT_MATTER.match(document)
    skipped = front.end() if front else int(document.startswith("\ufeff"))
    lines = list(_LINE.finditer(document, skipped))
    first = len(_LINE.findall(document[:skipped])) - 1 or 1
    tokens = MarkdownIt().enable("table").parse(document[skipped:])
    for opening, inline in pairwise(tokens):
        if opening.type != "paragraph_open" or not inline.map:
            continue
        run: list[tuple[int, Span]] = []
        for number, content in enumerate(inline.content.split("\n"), inline.map[0]):
            line, bare = lines[number], content.strip().removesuffix("\\").rstrip()
            start = line.start() + line[0].rfind(bare)
            if start < line.start():  # the parser changed the line, so it stays as it is
                yield from _split(document, run)
                run = []
                continue
            label = None if run else _LABEL.match(bare)
            span = Span(start + (label.end() if label else 0), start + len(bare))
            run.append((first + number, span))
            if content.endswith(("  ", "\\")):  # a hard break
                yield from _split(document, run)
                run = []
        yield from _split(document, run)


def _split(document: str, lines: Sequence[tuple[int, Span]]) -> Iterator[Sentence]:
    text = " ".join(document[start:end] for _, (start, end) in lines)
    places = [place for _, (start, end) in lines for place in range(start, end + 1)]
    numbers = [number for number, (start, end) in lines for _ in range(start, end + 1)]
    fixed = merged(Span(*found.span()) for found in _INLINE.finditer(text))
    masked = text
    for start, end in fixed:  # so that no sentence ends within them
        masked = masked[:start] + "X" * (end - start) + masked[end:]
    end = 0
    for part in filter(None, map(str.strip, sentencex.segment("en", masked))):
        start = masked.index(part, end)
        end = start + len(part)
        breaks = [
            (i - start, document[places[i] : places[i + 1]])
            for i in range(start, end - 1)
            if numbers[i] != numbers[i + 1]
        ]
        own = [Span(a - start, b - start) for a, b in fixed if start <= a and b <= end]
        place = Span(places[start], places[end - 1] + 1)
        yield Sentence(text[start:end], place, numbers[start], own, breaks)


def laid_out(sentence: Sentence, text: str) -> str | None:
    """`text` with the sentence's line breaks at like places; None if it would change the layout."""
    if _OPENS_A_BLOCK.match(text) and text[:2] != sentence.text[:2]:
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
