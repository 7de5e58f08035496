"""HTML, through the standard library's parser. Headings, code, controls and attributes stay."""

import html
import re
from collections.abc import Iterator, Sequence
from html.parser import HTMLParser
from typing import NamedTuple

from otherwords.documents.document import Document
from otherwords.documents.paragraph import Paragraph
from otherwords.documents.plain_text import is_salutation
from otherwords.documents.sentences import ends_a_sentence
from otherwords.text.english import word_set
from otherwords.text.spans import Span

_INLINE = word_set(
    "a abbr b bdi bdo big cite code data del dfn em font i img ins kbd mark q s samp small span "
    "strike strong sub sup time tt u var wbr math input"
)
_VOID = word_set("area base br col embed hr img input link meta source track wbr")
_NOT_PROSE = word_set(
    "script style pre textarea title h1 h2 h3 h4 h5 h6 button label select th nav svg template "
    "address summary"
)
_WRAPPERS = word_set("span font b i em strong u small big")  # prose that these enclose is rewritten
_DEEPEST_WRAPPING = 8
_CONTROLS = word_set("button label select svg")  # these are inline only after some text
_TEXT_PART = re.compile(
    r"(?P<gap>[ \t\f]*+[\r\n][ \t\r\n\f]*+| {2,}+)|&#?\w{1,32};|(?<!\w)&[a-z]{2,8}\b"
    r"|\{\{.{0,400}?\}\}|\{%.{0,400}?%\}|<%.{0,400}?%>"  # a template's code
)


class _Event(NamedTuple):
    """A tag, a comment or a stretch of text, with its place."""

    kind: str  # "start", "end", "void", "text" or "other"
    name: str
    place: Span
    untranslated: bool = False


class _Events(HTMLParser):
    """Lists a page's tags and the text between them, each with its place."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self._line_starts = [0, *(match.end() for match in re.finditer("\n", text))]
        self._found: list[tuple[str, str, int, bool]] = []
        self.feed(text)
        self.close()
        ends = [*(start for _, _, start, _ in self._found[1:]), len(text)]
        self.events = [
            _Event(kind, name, Span(start, end), untranslated)
            for (kind, name, start, untranslated), end in zip(self._found, ends, strict=False)
        ]

    def _note(self, kind: str, name: str = "", untranslated: bool = False) -> None:
        line, column = self.getpos()
        self._found.append((kind, name, self._line_starts[line - 1] + column, untranslated))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._note("void" if tag in _VOID else "start", tag, ("translate", "no") in attrs)

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._note("void", tag)

    def handle_endtag(self, tag: str) -> None:
        self._note("end", tag)

    def handle_data(self, data: str) -> None:
        if not self._found or self._found[-1][0] != "text":
            self._note("text")

    def handle_comment(self, data: str) -> None:
        self._note("other")

    handle_decl = handle_pi = unknown_decl = handle_comment  # type: ignore[assignment]


class Html(Document):
    """The text of paragraphs, list items, cells and other blocks."""

    def paragraphs(self) -> Iterator[Paragraph]:
        events = _Events(self.text).events
        partners, run, index = _partners(events), list[int](), 0
        while index < len(events):
            event = events[index]
            skips = event.kind == "start" and (event.name in _NOT_PROSE or event.untranslated)
            if event.name in _INLINE or not event.name or self._interrupts(events, index, run):
                run.append(index)
                index = partners.get(index, index) + 1 if skips else index + 1
                continue
            yield from self._paragraph(events, run, partners)
            run, index = [], (partners.get(index, index) if skips else index) + 1
        yield from self._paragraph(events, run, partners)

    def _interrupts(self, events: Sequence[_Event], index: int, run: Sequence[int]) -> bool:
        """Returns whether a control or a line break stands in the middle of a sentence."""
        event = events[index]
        if not run or events[run[-1]].kind != "text" or event.kind == "end":
            return False
        before = self.text[slice(*events[run[-1]].place)].strip()
        if not before or ends_a_sentence(before):
            return False
        after = self.text[event.place.end : event.place.end + 200].lstrip()
        return event.name in _CONTROLS or (event.name == "br" and after[:1].islower())

    def _paragraph(
        self, events: Sequence[_Event], run: list[int], partners: dict[int, int]
    ) -> Iterator[Paragraph]:
        for _ in range(_DEEPEST_WRAPPING):
            filled = [i for i in run if self.text[slice(*events[i].place)].strip()]
            first = events[filled[0]] if filled else None
            if not first or first.name not in _WRAPPERS or partners.get(filled[0]) != filled[-1]:
                break
            run = [i for i in run if filled[0] < i < filled[-1]]
        paragraph, done = Paragraph(), -1
        for index in run:
            event = events[index]
            if index <= done:
                continue
            if event.kind == "text":
                self._add_text(paragraph, event.place)
                continue
            # An element that a block interrupts is not carried whole.
            partner = partners.get(index, index)
            done = partner if partner <= run[-1] or event.untranslated else index
            place = Span(event.place.start, events[done].place.end)
            is_aside = (
                event.kind == "other"
                or event.name == "sup"
                or (done == index and event.kind != "void")
            )
            paragraph.add_markup(" ".join(self.text[slice(*place)].split()), place, is_aside)
        if paragraph.places and not is_salutation(paragraph.text.strip()):
            yield paragraph

    def _add_text(self, paragraph: Paragraph, place: Span) -> None:
        done = place.start
        for match in _TEXT_PART.finditer(self.text, *place):
            paragraph.add_text(self.text[done : match.start()], done)
            character, done = html.unescape(match[0]), match.end()
            if match["gap"]:
                paragraph.add_break(Span(*match.span()))
            elif len(character) == 1 and character not in "\r\n":
                paragraph.add_escape(character, match[0], match.start())
            else:
                paragraph.add_markup(match[0], Span(*match.span()))
        paragraph.add_text(self.text[done : place.end], done)

    def escape(self, prose: str) -> str:
        return html.escape(prose, quote=False)

    def structure(self, text: str) -> object:
        """Inline tags are compared without their order, since a rewrite may move a link."""
        blocks: list[tuple[str, list[str]]] = [("", [])]
        for event in _Events(text).events:
            tag = text[slice(*event.place)]
            if event.name in _INLINE or event.kind == "other":
                blocks[-1][1].append(tag)
            elif event.kind != "text":
                blocks.append((tag, []))
        return [(block, sorted(inline)) for block, inline in blocks]


def _partners(events: Sequence[_Event]) -> dict[int, int]:
    """Maps the index of each start tag to that of its end tag, if it has one."""
    waiting: dict[str, list[int]] = {}
    partners = {}
    for index, event in enumerate(events):
        if event.kind == "start":
            waiting.setdefault(event.name, []).append(index)
        elif event.kind == "end" and waiting.get(event.name):
            partners[waiting[event.name].pop()] = index
    return partners
