"""SubRip and WebVTT subtitles. Numbers, timings, settings, notes and styles stay."""

import re
from collections.abc import Iterator
from itertools import groupby

from otherwords.documents.document import Document, lines_of, stripped
from otherwords.documents.paragraph import Paragraph, paragraph_of_lines
from otherwords.documents.sentences import ends_a_sentence
from otherwords.errors import InputError
from otherwords.text.spans import Span

_TIMING = re.compile(r"(?:\d+:)?\d+:\d+[.,]\d+\s*-->")
# A speaker's dash, name or voice tag, and a position code.
_OPENING = re.compile(
    r"(?:[-–] ?|>> ?|<v[ .][^<>]{0,200}>|\{\\[^{}]{0,200}\}|[A-Z][A-Z ]{1,30}: )++"
)
_CLOSING_TAGS = re.compile(r"(?:</\w{1,10}>){1,4}$")
_SPANS_CUES = "It is part of a sentence that runs over several cues."


class Subtitles(Document):
    """The text of cues. A sentence that spans cues stays, since its words are tied to times."""

    def paragraphs(self) -> Iterator[Paragraph]:
        cues = [lines for _, lines in _cues(self.text) if lines]
        if not cues and self.text.strip("\ufeff \r\n") not in ("", "WEBVTT"):
            raise InputError("These subtitles have no cue with a timing. Check the file's format.")
        was_open = False
        for lines in cues:
            for turn in self._turns(lines):
                paragraph = paragraph_of_lines(self.text, turn)
                bare = _CLOSING_TAGS.sub("", paragraph.text)
                is_open = not (ends_a_sentence(bare) or bare.endswith(("]", ")", "♪")))
                if is_open or was_open:
                    paragraph.note = _SPANS_CUES
                was_open = is_open
                yield paragraph

    def _turns(self, lines: list[Span]) -> Iterator[list[Span]]:
        """Yields each speaker's lines of a cue, without what opens them."""
        turn: list[Span] = []
        for start, end in lines:
            if opening := _OPENING.match(self.text, start, end):
                if turn:
                    yield turn
                turn, start = [], opening.end()
            end -= len("</v>") * self.text.endswith("</v>", start, end)
            turn.append(Span(start, end))
        yield turn

    def may_start_line(self, text: str) -> bool:
        return not _OPENING.match(text)

    def structure(self, text: str) -> object:
        return [([text[a:b] for a, b in head], len(lines)) for head, lines in _cues(text)]


def _cues(text: str) -> Iterator[tuple[list[Span], list[Span]]]:
    """Yields each block's lines up to its timing, and those after. A note has none after."""
    lines = (stripped(text, line) for line in lines_of(text))
    for is_filled, group in groupby(lines, key=lambda line: line.end > line.start):
        block = list(group)
        timings = [i for i, line in enumerate(block) if _TIMING.match(text, *line)]
        if is_filled:
            cut = timings[0] + 1 if len(timings) == 1 else len(block)
            yield block[:cut], block[cut:]
