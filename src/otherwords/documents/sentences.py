"""Divides a paragraph into the sentences that are worth rewriting."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import sentencex

from otherwords.documents.paragraph import Markup, Paragraph
from otherwords.text.delimiters import find_enclosures
from otherwords.text.spans import Span, find_spans

_LEAST_WORDS = 4
_LONGEST_SENTENCE = 60  # words; a longer one is divided at its semicolons and dashes
_LONGEST_WORD = 200  # characters; the splitter slows down badly on longer runs of marks
_OPENERS = r"(?:I|It|We|You|He|She|They|The|This)\b"
# The splitter takes words such as "me." and "in." for abbreviations.
_MISSED_END = re.compile(
    rf"(?<=[a-z]{{2}}[.!?])(?<!vs\.) +(?={_OPENERS})"
    r"|(?:(?<=\b(?:me|in|is|it|no|so|to|on|up|us|do|go|be)\.)"
    r"|(?<=\b(?:sat|may|sun|man)\.)) +(?=[A-Z])"
)
# And it would end a sentence at these.
_FALSE_END = re.compile(
    r"\b(?:M[sx]|Ft|e\.g|i\.e)\.(?= )|\b(?:approx|Vol)\.(?= \d)"
    rf"|(?<![\w.])(?:[A-Z]\.){{2,}}+(?= (?!{_OPENERS}|(?:A|And|But|If|In|Then|There)\b))"
)
_CLAUSE_END = re.compile(r"(?<=;) | [—–] ")
_OPEN_END = re.compile(r" (?:an?|the|of|for|to|with|and|or|by|at|from|in|on|that|than)$")
_ENDING = re.compile(r"""[.!?…]["'”’)\]*_]{0,4}$""")


class Sentence(NamedTuple):
    """One sentence of a document. The command, the server and the page all work with these."""

    text: str  # on one line, with escapes resolved
    place: Span  # in the document
    markup: list[Markup]  # `shown` is within `text`
    breaks: list[tuple[int, Span]]  # where in `text` a line ended, and the break in the document
    paragraph: Paragraph

    @property
    def fixed(self) -> list[Span]:
        """The spans of `text` that a rewrite must keep."""
        return [markup.shown for markup in self.markup]


def ends_a_sentence(text: str) -> bool:
    """Returns whether `text` ends in a full stop or the like, perhaps within closing marks."""
    return bool(_ENDING.search(text.rstrip()[-5:]))


def breaks_off(line: str) -> bool:
    """Returns whether a line ends in a word such as "the", and so goes on in the next line."""
    return bool(_OPEN_END.search(line[-6:]))


def split_sentences(paragraph: Paragraph, least_words: int = _LEAST_WORDS) -> Iterator[Sentence]:
    """Yields the sentences of a paragraph. Fewer than `least_words` words are a label, and none."""
    text = paragraph.text
    masked, end = _masked(paragraph), 0
    for part in _parts(masked):
        start = masked.index(part, end)
        end = start + len(part)
        is_whole = not (masked[start - 1 : start].strip() or masked[end : end + 1].strip())
        if not is_whole or len(text[start:end].split()) < least_words:
            continue
        span = Span(start, end)
        markup = [
            item._replace(shown=Span(item.shown.start - start, item.shown.end - start))
            for item in paragraph.markup_within(span)
        ]
        breaks = [(i - start, paragraph.places[i]) for i in paragraph.breaks_within(span)]
        place = Span(paragraph.places[start].start, paragraph.places[end - 1].end)
        yield Sentence(text[start:end], place, markup, breaks, paragraph)


def _parts(masked: str) -> Iterator[str]:
    for segment in sentencex.segment("en", masked):
        for sentence in _MISSED_END.split(segment):
            is_long = len(sentence.split()) > _LONGEST_SENTENCE
            clauses = _CLAUSE_END.split(sentence) if is_long else [sentence]
            yield from filter(None, map(str.strip, clauses))


def _masked(paragraph: Paragraph) -> str:
    """Returns the text with no sentence end inside markup, brackets, a name or a file's name."""
    text = paragraph.text
    letters = list(text)

    def blank_out(start: int, end: int) -> None:
        """A sentence that ends just inside closing marks still ends there."""
        closes = ends_a_sentence(re.sub(r"</\w+>$", "", text[max(start, end - 20) : end]))
        is_last = closes and end - start > 1 and text[start] not in "`[$"
        letters[start:end] = "X" * (end - start)
        if is_last:
            letters[end - 1] = "."

    for (start, end), _, is_aside in paragraph.markup:
        if is_aside:
            letters[start:end] = " " * (end - start)
        else:
            blank_out(start, end)
    for pair in find_enclosures("".join(letters)):
        blank_out(pair.start, pair.end)
    for match in re.finditer(rf"(?<!\S)\S{{{_LONGEST_WORD},}}", "".join(letters)):
        blank_out(*match.span())
    masked = "".join(letters)
    for match in _FALSE_END.finditer(masked):
        letters[match.end() - 1] = "x"
    for start, end in find_spans(masked, None):
        letters[start : end - 1] = masked[start : end - 1].replace(".", "x")
    return "".join(letters)
