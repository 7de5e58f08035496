"""What every format provides, and how rewrites are spliced in without altering the structure."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from otherwords.documents.fitting import Piece, to_pieces, with_same_edges
from otherwords.documents.paragraph import Paragraph
from otherwords.documents.sentences import Sentence, split_sentences
from otherwords.text.spans import Span

_LINE = re.compile(r"([^\r\n]*)(?:\r\n|\r|\n|$)")


class Edit(NamedTuple):
    """A rewrite that fits its sentence's place."""

    sentence: Sentence
    text: str
    pieces: list[Piece]


class Document(ABC):
    """A document's text, and the prose within it. A subclass is one format."""

    def __init__(self, text: str, encoding: str = "utf-8") -> None:
        self.text, self.encoding = text, encoding
        self.notes: list[str] = []  # about prose that could not be reached

    @abstractmethod
    def paragraphs(self) -> Iterator[Paragraph]:
        """Yields the prose, in the document's order."""

    @abstractmethod
    def structure(self, text: str) -> object:
        """Returns all that the format's parser finds in `text` besides its prose."""

    def escape(self, prose: str) -> str:
        """Returns new prose as the format must spell it."""
        return prose

    def may_start_line(self, text: str) -> bool:
        """Returns whether `text` would still be prose at the start of a line."""
        return True

    def alters_structure(self, edit: Edit) -> bool:
        """A quick check of one edit on its own. `safe_edits` checks the whole."""
        return False

    def sentences(self) -> list[Sentence]:
        """Returns the sentences that may be rewritten."""
        return [s for paragraph in self.paragraphs() for s in split_sentences(paragraph)]

    def fit(self, sentence: Sentence, rewrite: str) -> Edit | None:
        """Returns the edit that puts `rewrite` in a sentence's place, or None if it cannot go."""
        if re.search("[\r\n]", rewrite) or not rewrite.strip():
            return None
        before = self.text[max(0, sentence.place.start - 20) : sentence.place.start].rstrip()
        text = with_same_edges(sentence.text, rewrite, is_clause=before.endswith((";", "—", "–")))
        pieces = to_pieces(sentence, text, self.may_start_line) if text else None
        if not (text and pieces):
            return None
        edit = Edit(sentence, text, pieces)
        try:
            self.spelt(edit).encode(self.encoding)
        except UnicodeEncodeError:
            return None
        return None if self.alters_structure(edit) else edit

    def spelt(self, edit: Edit) -> str:
        """Returns the text that replaces a sentence in the document."""
        if edit.text == edit.sentence.text:
            return self.text[slice(*edit.sentence.place)]
        escapes = edit.sentence.paragraph.escapes
        return "".join(
            "".join(escapes.get(character) or self.escape(character) for character in piece)
            if isinstance(piece, str)
            else self.text[piece.start : piece.end]
            for piece in edit.pieces
        )

    def rewritten(self, edits: Sequence[Edit]) -> str:
        """Returns the text with the edits, which are in order. All else stays as it was."""
        parts, done = [], 0
        for edit in edits:
            parts += [self.text[done : edit.sentence.place.start], self.spelt(edit)]
            done = edit.sentence.place.end
        return "".join([*parts, self.text[done:]])

    def content(self, edits: Sequence[Edit]) -> bytes:
        """Returns the file with the edits, in the encoding that it came in."""
        return self.rewritten(edits).encode(self.encoding)

    def safe_edits(self, edits: Sequence[Edit]) -> list[Edit]:
        """Returns the edits that leave the structure as it was, finding the others by halving."""
        original = self.structure(self.text)

        def keep(accepted: list[Edit], tried: Sequence[Edit]) -> list[Edit]:
            if not tried or self.structure(self.rewritten([*accepted, *tried])) == original:
                return [*accepted, *tried]
            half = len(tried) // 2
            return keep(keep(accepted, tried[:half]), tried[half:]) if half else accepted

        return keep([], edits)


def lines_of(text: str, start: int = 0) -> list[Span]:
    """Returns the place of each line from `start` on, without its ending."""
    return [Span(*line.span(1)) for line in _LINE.finditer(text, start)]


def stripped(text: str, span: Span) -> Span:
    """Returns a span without the spaces, or the byte order mark, at its ends."""
    inside = text[span.start : span.end]
    start = span.end - len(inside.lstrip().lstrip("\ufeff"))
    return Span(start, max(start, span.start + len(inside.rstrip())))
