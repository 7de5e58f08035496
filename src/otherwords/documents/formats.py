"""Tells a document's format from its name, and opens it."""

import codecs
from pathlib import Path

from otherwords.documents.document import Document
from otherwords.documents.html import Html
from otherwords.documents.markdown import Markdown, looks_like_markdown
from otherwords.documents.names import FORMAT_NAMES
from otherwords.documents.plain_text import Email, PlainText
from otherwords.documents.strings import Gettext, JsonStrings
from otherwords.documents.subtitles import Subtitles
from otherwords.errors import InputError
from otherwords.text_files import find_encoding

_TEXT_FORMATS: dict[str, type[Document]] = {
    "markdown": Markdown,
    "mdx": Markdown,
    "text": PlainText,
    "email": Email,
    "html": Html,
    "srt": Subtitles,
    "vtt": Subtitles,
    "po": Gettext,
    "json": JsonStrings,
}


def open_document(
    content: str | bytes,
    format: str | None = None,
    name: str | Path = "The document",
    encoding: str | None = None,
) -> Document:
    """Returns a text or a file's bytes as a document. With no `format`, it is Markdown or plain."""
    if format is not None and format not in FORMAT_NAMES:
        raise InputError(f"There is no format {format!r}. Choose one of {', '.join(FORMAT_NAMES)}.")
    if format == "docx":
        if isinstance(content, str):
            raise InputError("A Word file is not text. Give its bytes.")
        from otherwords.documents.word import WordDocument

        return WordDocument(content)
    text, codec = content, "utf-8"
    if not isinstance(text, str):
        codec = _exact_codec(text, find_encoding(text, str(name), encoding))
        try:
            text = text.decode(codec)
        except UnicodeError:
            raise InputError(f"{name} is not all in {codec}. Change --encoding.") from None
    format = format or ("markdown" if looks_like_markdown(text) else "text")
    return _TEXT_FORMATS[format](text, codec)


def _exact_codec(content: bytes, encoding: str) -> str:
    """Returns a codec that leaves a byte order mark in the text, to be written back as it was."""
    if codecs.lookup(encoding).name != "utf-16":
        return encoding
    return "utf-16-be" if content.startswith(codecs.BOM_UTF16_BE) else "utf-16-le"
