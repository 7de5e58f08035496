"""Word files, through python-docx. Run formatting, links, fields, lists and tables stay."""

import bisect
import copy
import dataclasses
import io
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from otherwords.documents.document import Document, Edit
from otherwords.documents.paragraph import Paragraph
from otherwords.documents.plain_text import is_salutation
from otherwords.documents.sentences import Sentence
from otherwords.errors import InputError, needs_extra
from otherwords.text.spans import Span

with needs_extra("documents"):
    import docx
    from docx.oxml import OxmlElement
    from docx.oxml.ns import qn
    from lxml import etree

_OBJECT = "\ufffc"  # stands for a picture, an equation or a footnote's mark
_HEADING_STYLES = ("heading", "title", "subtitle", "toc", "code", "html preformatted", "signature")
_SEPARATORS = {qn("w:br"), qn("w:cr"), qn("w:tab")}
_UNSEEN = {
    qn(f"w:{name}")
    for name in (
        *("bookmarkStart", "bookmarkEnd", "commentRangeStart", "commentRangeEnd", "proofErr"),
        *("permStart", "permEnd", "commentReference", "lastRenderedPageBreak", "del", "moveFrom"),
    )
}
# These are tied to the words round them, and would lose their meaning in a rewrite.
_ANCHORS = {
    qn(f"w:{name}")
    for name in ("bookmarkStart", "commentRangeStart", "commentRangeEnd", "del", "moveFrom")
}
_WORDS_OWN_BOOKMARKS = ("_GoBack", "_Hlk", "OLE_LINK")  # which nothing refers to
_ANCHORED = "A comment, a bookmark or a tracked change is tied to words within it."
_NOTES = {qn("w:footnoteReference"), qn("w:endnoteReference")}
_NO_FORMATTING = {qn("w:lang"), qn("w:noProof")}


class _Segment(NamedTuple):
    """Adjacent children of a paragraph that move together, and the text that they show."""

    elements: list[Any]
    text: str
    formatting: bytes | None  # of a run of plain text; None for anything else
    is_aside: bool = False


class WordDocument(Document):
    """Its text is that of the body's paragraphs, a line each, and offsets count in that."""

    def __init__(self, content: bytes) -> None:
        self._content = content
        self._file = _open(content)
        self._segments = [_segments(paragraph) for paragraph in _body_paragraphs(self._file)]
        lines = ["".join(segment.text for segment in segments) for segments in self._segments]
        super().__init__("".join(f"{line}\n" for line in lines))
        self._starts = [0]
        for line in lines:
            self._starts.append(self._starts[-1] + len(line) + 1)

    def paragraphs(self) -> Iterator[Paragraph]:
        styles = {style.style_id: (style.name or "").lower() for style in self._file.styles}
        elements = _body_paragraphs(self._file)
        for element, segments, start in zip(elements, self._segments, self._starts, strict=False):
            if not styles.get(element.style, "").startswith(_HEADING_STYLES):
                yield from (p for p in _prose(segments, start) if not is_salutation(p.text))

    def sentences(self) -> list[Sentence]:
        anchors = []
        for segments, start in zip(self._segments, self._starts, strict=False):
            for segment in segments:
                if _is_anchor(segment.elements[0]):
                    anchors.append(start)
                start += len(segment.text)

        def checked(sentence: Sentence) -> Sentence:
            start, end = sentence.place
            if bisect.bisect_right(anchors, start) == bisect.bisect_left(anchors, end - 1):
                return sentence
            paragraph = dataclasses.replace(sentence.paragraph, note=_ANCHORED)
            return sentence._replace(paragraph=paragraph)

        return [checked(sentence) for sentence in super().sentences()]

    def structure(self, text: str) -> object:
        return text.count("\n"), text.count(_OBJECT)

    def content(self, edits: Sequence[Edit]) -> bytes:
        changes = [edit for edit in edits if edit.text != edit.sentence.text]
        if not changes:
            return self._content
        file = _open(self._content)
        elements = _body_paragraphs(file)
        for edit in reversed(changes):  # so that the offsets of the earlier ones still hold
            index = bisect.bisect(self._starts, edit.sentence.place.start) - 1
            _apply(
                edit, elements[index], self._starts[index], _usual_formatting(self._segments[index])
            )
        saved = io.BytesIO()
        file.save(saved)
        return saved.getvalue()


def _is_anchor(element: Any) -> bool:
    name = element.get(qn("w:name"), "")
    return element.tag in _ANCHORS and not name.startswith(_WORDS_OWN_BOOKMARKS)


def _open(content: bytes) -> Any:
    try:
        return docx.Document(io.BytesIO(content))
    except Exception as error:  # zip, XML and python-docx errors share no base class
        raise InputError(
            f"This is not a whole Word file ({error}). Save it again as .docx."
        ) from error


def _body_paragraphs(file: Any) -> list[Any]:
    """Returns the paragraphs of the body and its tables, but not those of text boxes."""
    return list(file.element.body.xpath(".//w:p[not(ancestor::w:p)]"))


def _segments(paragraph: Any) -> list[_Segment]:
    """Divides a paragraph's content. Runs that hold several things are first split."""
    for run in paragraph.findall(qn("w:r")):
        for child in reversed(_contents(run)[1:]):
            run.addnext(_run_like(run, child))
    segments: list[_Segment] = []
    field: list[Any] = []
    depth = 0
    for element in paragraph:
        marks = [mark.get(qn("w:fldCharType")) for mark in element.findall(qn("w:fldChar"))]
        depth += marks.count("begin")
        if depth:  # a field's code and its result are many runs, which must stay together
            field.append(element)
            depth -= marks.count("end")
            if not depth:
                segments.append(_Segment(field, _shown(field), None))
                field = []
        elif element.tag != qn("w:pPr"):
            segments.append(_segment(element))
    return [*segments, _Segment(field, _shown(field), None, is_aside=True)] if field else segments


def _segment(element: Any) -> _Segment:
    is_run = element.tag == qn("w:r")
    tag = next((child.tag for child in _contents(element)), None) if is_run else element.tag
    if tag == qn("w:t"):
        properties = element.find(qn("w:rPr"))
        kept = (
            p for p in ([] if properties is None else properties) if p.tag not in _NO_FORMATTING
        )
        formatting = b"".join(etree.tostring(p, method="c14n", exclusive=True) for p in kept)
        return _Segment([element], _text([element]), formatting)
    if tag in _SEPARATORS:
        return _Segment([element], "\t", None)
    if tag is None or tag in _UNSEEN:
        return _Segment([element], "", None)
    return _Segment([element], _shown([element]), None, is_aside=tag in _NOTES)


def _contents(run: Any) -> list[Any]:
    return [child for child in run if child.tag != qn("w:rPr")]


def _text(elements: Sequence[Any]) -> str:
    text = "".join(t.text or "" for element in elements for t in element.iter(qn("w:t")))
    return text.replace("\n", " ").replace("\r", " ").replace("\t", " ")


def _shown(elements: Sequence[Any]) -> str:
    has_drawing = any(
        next(e.iter(qn("w:drawing"), qn("w:pict")), None) is not None for e in elements
    )
    text = _text(elements)
    return _OBJECT if has_drawing or not text.strip() else text


def _run_like(model: Any, content: Any) -> Any:
    """Returns a new run with the formatting of `model`, holding an element or a text."""
    run = OxmlElement("w:r")
    if (properties := model.find(qn("w:rPr"))) is not None:
        run.append(copy.deepcopy(properties))
    if isinstance(content, str):
        text, content = content, OxmlElement("w:t", {qn("xml:space"): "preserve"})
        content.text = text
    run.append(content)
    return run


def _usual_formatting(segments: Sequence[_Segment]) -> bytes:
    lengths: Counter[bytes] = Counter()
    for segment in segments:
        if segment.formatting is not None:
            lengths[segment.formatting] += len(segment.text)
    return max(lengths, key=lengths.__getitem__, default=b"")


def _prose(segments: Sequence[_Segment], start: int) -> Iterator[Paragraph]:
    """Text in any but the paragraph's usual formatting is markup, and is carried whole."""
    usual, paragraph = _usual_formatting(segments), Paragraph()
    pending = ""  # adjacent formatted runs, which Word splits at will, are one piece of markup
    for segment in (*(s for s in segments if s.text), _Segment([], "\t", None)):
        is_plain = segment.formatting == usual
        if not (is_plain or segment.is_aside or segment.text == "\t"):
            pending += segment.text
            start += len(segment.text)
            continue
        _add_markup(paragraph, pending, start - len(pending))
        pending = ""
        if is_plain:
            paragraph.add_text(segment.text, start)
        elif segment.is_aside:
            paragraph.add_markup(
                segment.text, Span(start, start + len(segment.text)), is_aside=True
            )
        else:
            yield paragraph
            paragraph = Paragraph()
        start += len(segment.text)


def _add_markup(paragraph: Paragraph, text: str, start: int) -> None:
    """A bold word's trailing space is often bold too, and is still the space between words."""
    core = text.strip()
    before = text[: text.index(core)] if core else text
    paragraph.add_text(before, start)
    if core:
        first = start + len(before)
        paragraph.add_markup(core, Span(first, first + len(core)))
        paragraph.add_text(text[len(before) + len(core) :], first + len(core))


def _apply(edit: Edit, paragraph: Any, paragraph_start: int, usual: bytes) -> None:
    """Replaces a sentence's plain runs, and moves its other elements to their new places."""
    carried = [piece for piece in edit.pieces if isinstance(piece, Span)]
    for span in (edit.sentence.place, *carried):
        for offset in span:
            _split_run(paragraph, offset - paragraph_start)
    segments, placed, start = _segments(paragraph), [], paragraph_start
    for segment in segments:
        end = start + len(segment.text)
        if end > edit.sentence.place.start and start < edit.sentence.place.end:
            placed.append((Span(start, end), segment))
        start = end
    model = next(s.elements[0] for s in segments if s.formatting == usual)
    anchor = OxmlElement("w:r")
    placed[0][1].elements[0].addprevious(anchor)
    moved = set()
    for piece in edit.pieces:
        if isinstance(piece, str):
            anchor.addprevious(_run_like(model, piece))
            continue
        for index, (span, segment) in enumerate(placed):
            if span.end > piece.start and span.start < piece.end:
                moved.add(index)
                for element in segment.elements:
                    anchor.addprevious(element)
    # Marks without text, such as those of the spelling checker, stay behind the sentence.
    for index, (_, segment) in enumerate(placed):
        if index not in moved and segment.formatting is not None:
            paragraph.remove(segment.elements[0])
    paragraph.remove(anchor)


def _split_run(paragraph: Any, offset: int) -> None:
    """Makes sure that no run of plain text crosses `offset`."""
    for segment in _segments(paragraph):
        if 0 < offset < len(segment.text) and segment.formatting is not None:
            run = segment.elements[0]
            run.addprevious(_run_like(run, segment.text[:offset]))
            run.addprevious(_run_like(run, segment.text[offset:]))
            paragraph.remove(run)
        offset -= len(segment.text)
