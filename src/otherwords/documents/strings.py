"""Files of interface strings: the values of a JSON file, and the translations of a gettext one."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from otherwords.documents.document import Document
from otherwords.documents.paragraph import Paragraph
from otherwords.errors import InputError
from otherwords.text.spans import Span

_STRING = r'"(?:[^"\\\r\n]|\\.)*+"'
_JSON_STRING = re.compile(rf"({_STRING})(\s*+:)?")
_TRANSLATION = re.compile(
    rf"^[ \t]*+(msgid_plural|msgid|msgstr(?:\[\d+\])?)((?:\s*+{_STRING})++)", re.MULTILINE
)
# An escape, or the bar between the plural forms of one string.
_SPECIAL = re.compile(r"\\u[dD][89abAB]\w\w\\u\w{4}|\\u[0-9a-fA-F]{4}|\\[0-7]{1,3}|\\.| \| ")
_KEYS_OF_NO_PROSE = re.compile(r'"(?:@.*|\$.*|id|key|type|class(?:Name)?|style|font(?:Family)?)"')


def _paragraphs(document: str, literals: Sequence[Span]) -> Iterator[Paragraph]:
    """Yields the lines of the string that some adjacent literals spell, given without quotes."""
    paragraph = Paragraph()
    for start, end in literals:
        for match in _SPECIAL.finditer(document, start, end):
            paragraph.add_text(document[start : match.start()], start)
            spelling, start = match[0], match.end()
            character = (
                json.loads(f'"{spelling}"') if re.fullmatch(r'\\["\\/]|\\u.{4,}', spelling) else ""
            )
            if (character.isprintable() and len(character) == 1) or character == "\u00a0":
                paragraph.add_escape(character, spelling, match.start())
            elif spelling in ("\\n", "\\r", "\\t", " | "):
                yield paragraph
                paragraph = Paragraph()
            else:
                paragraph.add_markup(spelling, Span(*match.span()))
        paragraph.add_text(document[start:end], start)
    yield paragraph


class _StringFile(Document):
    """A file whose prose stands in double-quoted strings with backslash escapes."""

    def escape(self, prose: str) -> str:
        return json.dumps(prose, ensure_ascii=False)[1:-1]


class JsonStrings(_StringFile):
    """The string values of a JSON file, at any depth. Keys stay."""

    def paragraphs(self) -> Iterator[Paragraph]:
        if isinstance(problem := self.structure(self.text), str):
            raise InputError(f"This is not valid JSON ({problem}). Mend it.")
        skipped_until = -1
        for match in _JSON_STRING.finditer(self.text):
            if match[2] and _KEYS_OF_NO_PROSE.fullmatch(match[1]):
                value_start = re.compile(r"\s*").match(self.text, match.end())
                end = json.JSONDecoder().raw_decode(self.text, value_start.end())[1]  # type: ignore[union-attr]
                skipped_until = max(skipped_until, end)
            elif not match[2] and match.start() > skipped_until:
                yield from _paragraphs(self.text, [Span(match.start() + 1, match.end(1) - 1)])

    def structure(self, text: str) -> object:
        """Returns the data with its strings blanked, or why it cannot be parsed."""

        def blanked(value: Any) -> Any:
            if isinstance(value, dict):
                return {key: blanked(inner) for key, inner in value.items()}
            if isinstance(value, list):
                return [blanked(inner) for inner in value]
            return "" if isinstance(value, str) else repr(value)

        try:
            return [blanked(json.loads(text.lstrip("\ufeff")))]
        except ValueError as error:
            return str(error)
        except RecursionError:
            return "it is nested too deeply"


class Gettext(_StringFile):
    """The `msgstr` strings of a .po file. Ids, comments and the header stay."""

    def paragraphs(self) -> Iterator[Paragraph]:
        if isinstance(problem := self.structure(self.text), str):
            raise InputError(f"This is not a valid .po file ({problem}). Mend it.")
        is_header = False
        for match in _TRANSLATION.finditer(self.text.replace("\ufeff", " ")):
            literals = re.compile(_STRING).finditer(self.text, *match.span(2))
            spans = [Span(literal.start() + 1, literal.end() - 1) for literal in literals]
            if match[1] == "msgid":
                is_header = all(start == end for start, end in spans)
            elif match[1].startswith("msgstr") and not is_header:
                yield from _paragraphs(self.text, spans)

    def structure(self, text: str) -> object:
        """Returns the entries without their translations, or why they cannot be parsed."""
        import polib

        try:  # with a line break in it, polib cannot take the text for a path
            catalogue = polib.pofile("\n" + text.lstrip("\ufeff"), encoding="utf-8")
        except (OSError, ValueError) as error:
            return str(error)
        return catalogue.metadata, [
            (entry.msgctxt, entry.msgid, entry.msgid_plural, entry.flags, len(entry.msgstr_plural))
            for entry in catalogue
        ]
