"""A run of prose as a reader sees it, with the place in the document of each character."""

import bisect
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from otherwords.text.spans import Span


class Markup(NamedTuple):
    """A link, a code span or the like, which a rewrite carries across whole."""

    shown: Span  # in the paragraph's text
    place: Span  # in the document
    is_aside: bool = False  # a comment or a footnote's mark, which is no part of a sentence


@dataclass
class Paragraph:
    """Prose on one line, with escapes resolved. A format builds it from left to right."""

    places: list[Span] = field(default_factory=list)  # of each character of `text`
    markup: list[Markup] = field(default_factory=list)
    breaks: list[int] = field(default_factory=list)  # spaces of `text` that stand for line breaks
    escapes: dict[str, str] = field(default_factory=dict)  # how the writer spelt some characters
    note: str = ""  # why all of it must stay, if it must
    _parts: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        """The prose so far."""
        self._parts[:] = ["".join(self._parts)]
        return self._parts[0]

    def add_text(self, text: str, start: int) -> None:
        """Adds text that stands in the document as it reads, from `start`."""
        self._parts.append(text)
        self.places += (Span(place, place + 1) for place in range(start, start + len(text)))

    def add_escape(self, character: str, spelling: str, start: int) -> None:
        """Adds a character that the document spells another way, such as `&amp;`."""
        self.escapes[character] = spelling
        self._add(character, Span(start, start + len(spelling)))

    def add_break(self, place: Span) -> None:
        """Adds a space for a line break, with any indent or quote marks that follow it."""
        self.breaks.append(len(self.places))
        self._add(" ", place)

    def add_markup(self, shown: str, place: Span, is_aside: bool = False) -> None:
        """Adds markup, which reads as `shown`."""
        start = len(self.places)
        self.markup.append(Markup(Span(start, start + len(shown)), place, is_aside))
        self._add(shown, place)

    def _add(self, text: str, place: Span) -> None:
        self._parts.append(text)
        self.places += [place] * len(text)

    def markup_within(self, span: Span) -> list[Markup]:
        """Returns the markup that starts within a span of `text`."""
        first, last = (
            bisect.bisect_left(self.markup, i, key=lambda m: m.shown.start) for i in span
        )
        return self.markup[first:last]

    def breaks_within(self, span: Span) -> list[int]:
        """Returns the line breaks within a span of `text`."""
        first, last = (bisect.bisect_left(self.breaks, place) for place in span)
        return self.breaks[first:last]


def paragraph_of_lines(document: str, lines: Iterable[Span]) -> Paragraph:
    """Returns the paragraph that some wrapped lines of plain text form."""
    paragraph, previous_end = Paragraph(), None
    for start, end in lines:
        if previous_end is not None:
            paragraph.add_break(Span(previous_end, start))
        paragraph.add_text(document[start:end], start)
        previous_end = end
    return paragraph
