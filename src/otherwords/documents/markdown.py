"""Markdown and MDX, through markdown-it-py. Headings, tables, code and inline markup stay."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin

from otherwords.documents.document import Document, Edit, lines_of
from otherwords.documents.paragraph import Paragraph
from otherwords.documents.plain_text import LABEL, is_salutation
from otherwords.documents.sentences import breaks_off, ends_a_sentence
from otherwords.text.delimiters import find_enclosures
from otherwords.text.spans import Span, merged

_DEEPEST = 100  # levels of nesting; a list within a list takes two
_FRONT_MATTER = re.compile(
    r"\ufeff?(?:(---|\+\+\+)[ \t]*[\r\n].*?[\r\n]\1[ \t]*(?=[\r\n]|$))?", re.DOTALL
)
_DIRECTIVE = re.compile(r"!!!|:::|\?\?\?|\$\$|\.\. |\[![A-Z]+\]$")
_MODULE_STATEMENT = re.compile(
    r"import\s.{0,2000}?['\"]\S+['\"];?$|export\s+(?:const|let|var|default|function|class|\{|\*)",
    re.DOTALL | re.MULTILINE,
)
_SHORT_LINE = 45  # characters; wrapped prose has none before its last line
_OPENS_A_BLOCK = re.compile(r"[-+*#>=|<`~\[:$]|\d+[.)](\s|$)")
_ASIDE = re.compile(r"<!--|\[\^|<[bh]r\b|\{[{%][<%]|\{%|\{/\*")
_PROSE_TOKENS = ("text", "softbreak", "hardbreak")
_SIGNS_OF_MARKDOWN = {
    *("fence", "table_open", "html_block", "math_block", "link_open", "image", "code_inline"),
    *("strong_open", "em_open", "footnote_reference_open"),
}

_InlineRule = Callable[[StateInline, bool], bool]


def _recording_places(rule: _InlineRule) -> _InlineRule:
    """markdown-it gives no offsets within a line, so each rule notes what it has consumed."""

    def recording(state: StateInline, silent: bool) -> bool:
        start, count = state.pos, len(state.tokens)
        matched = rule(state, silent)
        for token in state.tokens[count:] if matched else ():
            token.meta.setdefault("place", Span(start, state.pos))
        return matched

    return recording


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": _DEEPEST}).enable(["table", "strikethrough"])
    parser.use(dollarmath_plugin, allow_space=False, allow_digits=False, allow_blank_lines=True)
    parser.use(footnote_plugin, inline=False, move_to_end=False, always_match_refs=True)
    parser.disable("text_join")  # it would merge escapes into the text round them
    ruler = parser.inline.ruler
    for name, rule in zip(ruler.get_active_rules(), ruler.getRules(), strict=True):
        ruler.at(name, _recording_places(rule))
    return parser


def looks_like_markdown(text: str) -> bool:
    """Returns whether a text with no file name has markup that plain text would not."""
    for token in _parser().parse(text):
        if token.type == "heading_open" and token.markup.startswith("#"):
            return True
        inner = (child for child in token.children or () if child.markup != "autolink")
        if any(part.type in _SIGNS_OF_MARKDOWN for part in (token, *inner)):
            return True
    return len(_FRONT_MATTER.match(text)[0]) > 1  # type: ignore[index]


class Markdown(Document):
    """The prose of paragraphs, also in lists, quotes and footnotes."""

    def paragraphs(self) -> Iterator[Paragraph]:
        skipped = len(_FRONT_MATTER.match(self.text)[0])  # type: ignore[index]
        lines, tokens = lines_of(self.text, skipped), _parser().parse(self.text[skipped:])
        if any(token.level >= _DEEPEST - 1 for token in tokens):
            self.notes = [f"Text that is nested over {_DEEPEST // 2} deep stayed as it was."]
        for opener, inline in pairwise(tokens):
            is_prose = opener.type == "paragraph_open" and not _MODULE_STATEMENT.match(
                inline.content
            )
            if is_prose and inline.map:
                yield from _Inline(self.text, inline, lines[inline.map[0] : inline.map[1]]).runs()

    def may_start_line(self, text: str) -> bool:
        return not _OPENS_A_BLOCK.match(text)

    def alters_structure(self, edit: Edit) -> bool:
        # What stands between wrapped lines belongs to the blocks round the sentence.
        before, after = (
            re.sub(r"\s*[\r\n][\s>]*", " ", text)
            for text in (self.text[slice(*edit.sentence.place)], self.spelt(edit))
        )
        return self.structure(before) != self.structure(after)

    def structure(self, text: str) -> object:
        """Inline markup is compared without its order, since a rewrite may move a link."""
        parts: list[object] = []
        for token in _parser().parse(text[len(_FRONT_MATTER.match(text)[0]) :]):  # type: ignore[index]
            if token.type == "inline":
                kept = (c for c in token.children or () if c.type not in ("text", "text_special"))
                parts.append(sorted((c.type, c.content, repr(c.attrs)) for c in kept))
            else:
                parts.append((token.type, token.map, token.markup, token.info, token.content))
        return parts


class _Inline:
    """One paragraph's inline content, and the way from its offsets to the document's."""

    def __init__(self, document: str, inline: Token, lines: Sequence[Span]) -> None:
        self._document, self._content = document, inline.content
        self._markup = {span.start: span for span in _markup_spans(inline)}
        self._escapes = {
            token.meta["place"].start: token
            for token in inline.children or ()
            if token.type == "text_special" and len(token.content) == 1
        }
        self._places: list[int] = []  # of each character of the content, or -1 if not known
        for text, line in zip(self._content.split("\n"), lines, strict=False):
            position = document.rfind(text.strip(), *line)
            start = position - (len(text) - len(text.lstrip()))
            self._places += (
                range(start, start + len(text) + 1) if position >= 0 else [-1] * (len(text) + 1)
            )

    def runs(self) -> Iterator[Paragraph]:
        """Yields the stretches across which a sentence may run."""
        if -1 in self._places or len(self._places) <= len(self._content):
            return
        paragraph, previous = Paragraph(), Span(0, 0)
        for line in self._lines():
            text = self._content[line.start : line.end]
            label = LABEL.match(text) if line.start not in self._markup else None
            is_prose = not _DIRECTIVE.match(text)
            if label or not is_prose or not self._continues(previous, line):
                yield from self._finished(paragraph)
                paragraph = Paragraph()
            if is_prose:
                if paragraph.places:
                    paragraph.add_break(
                        Span(self._places[previous.end - 1] + 1, self._places[line.start])
                    )
                self._add(paragraph, Span(line.start + (label.end() if label else 0), line.end))
            previous = line
        yield from self._finished(paragraph)

    @staticmethod
    def _finished(paragraph: Paragraph) -> Iterator[Paragraph]:
        if paragraph.places and not is_salutation(paragraph.text):
            yield paragraph

    def _lines(self) -> Iterator[Span]:
        """Yields each line without its spaces or a hard break. Markup that wraps joins two."""
        content, start, place = self._content, 0, 0
        while place <= len(content):
            if place in self._markup:
                place = self._markup[place].end
                continue
            if place == len(content) or content[place] == "\n":
                text = content[start:place]
                end = start + len(text.rstrip().removesuffix("\\").rstrip())
                if (first := start + len(text) - len(text.lstrip())) < end:
                    yield Span(first, end)
                start = place + 1
            place += 1

    def _continues(self, previous: Span, line: Span) -> bool:
        before, between = self._content[slice(*previous)], self._content[previous.end : line.start]
        is_hard_break = between.startswith(("  ", "\\", " \\")) or before.endswith(
            ("<br>", "<br/>", "<br />")
        )
        goes_on = self._content[line.start].islower() or breaks_off(before)
        is_short = len(before) < _SHORT_LINE and not goes_on
        return not (
            is_hard_break or (is_short and not ends_a_sentence(before)) or before.endswith(":")
        )

    def _add(self, paragraph: Paragraph, line: Span) -> None:
        place = line.start
        while place < line.end:
            start = self._places[place]
            if span := self._markup.get(place):
                shown = re.sub(r"\s*\n\s*", " ", self._content[span.start : span.end])
                paragraph.add_markup(
                    shown, Span(start, self._places[span.end - 1] + 1), bool(_ASIDE.match(shown))
                )
                place = span.end
            elif token := self._escapes.get(place):
                paragraph.add_escape(token.content, token.markup, start)
                place += len(token.markup)
            else:
                paragraph.add_text(self._content[place], start)
                place += 1


def _markup_spans(inline: Token) -> list[Span]:
    """Returns the outermost markup: what the parser finds, and paired tags and braces round it."""
    spans, depth, start = [], 0, 0
    for token in inline.children or ():
        if token.type in (*_PROSE_TOKENS, "text_special"):
            continue
        place = token.meta["place"]
        start = start if depth else place.start
        depth += token.nesting
        if not depth:
            spans.append(Span(start, place.end))
    # CommonMark leaves HTML elements unpaired, and knows nothing of MDX's or a template's braces.
    outside = list(inline.content)
    for first, last in spans:
        if inline.content[first] != "<":
            outside[first:last] = "x" * (last - first)
    pairs = find_enclosures(re.sub(r"[^<>{}/\w\s]|_", "x", "".join(outside)))
    return merged([*spans, *(Span(pair.start, pair.end) for pair in pairs)])
