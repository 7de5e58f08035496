"""Bytes to text, however the file was saved, without holding it in memory."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, cast

from otherwords.errors import InputError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CODE_PAGES = ["cp1251", "cp1253", "cp1255", "cp1256", "cp874", "cp932", "cp949", "cp950", "gbk"]
_SAMPLE = 1 << 16
_ESCAPED = re.compile("[\\udc80-\\udcff]+")


def _encoding(start: bytes) -> str:
    for mark, encoding in _MARKS:
        if start.startswith(mark):
            return encoding
    even, odd = start[::2].count(0), start[1::2].count(0)
    if max(even, odd) > len(start) / 8 and min(even, odd) < max(even, odd) / 8:
        return "utf-16-be" if even > odd else "utf-16-le"
    return _other_script(start) or "utf-8"


def _other_script(start: bytes) -> str | None:
    """The code page of text that is neither UTF-8 nor mostly Latin letters."""
    invalid = sum(map(len, _ESCAPED.findall(start.decode("utf-8", "surrogateescape"))))
    high = re.findall(b"[\x80-\xff]+", start)
    total, in_runs = sum(map(len, high)), sum(len(run) for run in high if len(run) > 2)
    if invalid < max(20, total / 3) or in_runs < total / 2:
        return None
    from charset_normalizer import from_bytes

    best = from_bytes(start[: start.rfind(b"\n") + 1] or start, cp_isolation=_CODE_PAGES).best()
    return best.encoding if best else None


def is_damaged(text: str) -> bool:
    """Whether `text` holds bytes that were not UTF-8, as Python's surrogate escapes."""
    return not text.isascii() and bool(_ESCAPED.search(text))


def repair(text: str) -> str:
    """Reads escaped bytes as Windows-1252, by far the likeliest, and drops lone surrogates."""
    text = _ESCAPED.sub(
        lambda found: found[0].encode("utf-8", "surrogateescape").decode("cp1252", "replace"), text
    )
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def stream_lines(stream: IO[bytes], name: str, newline: str | None = None) -> Iterator[str]:
    """The lines of `stream`, each ending in one newline except perhaps the last.

    Only CR, LF and CRLF end a line. Bytes that are not UTF-8 are left for `repair`. With an
    empty `newline`, each line keeps the ending that it has.
    """
    buffered = cast(
        Any, stream if hasattr(stream, "peek") else io.BufferedReader(cast(Any, stream))
    )
    try:
        if buffered.peek(2).startswith(b"\x1f\x8b"):
            buffered = io.BufferedReader(gzip.GzipFile(fileobj=buffered), _SAMPLE)
        start = buffered.peek(_SAMPLE)
        encoding = _encoding(start)
        if encoding == "utf-8" and (start.startswith(b"PK\x03\x04") or start.count(0) > 4):
            raise InputError(f"{name} is not a text file. Save it as plain text in UTF-8.")
        errors = "surrogateescape" if encoding == "utf-8" else "replace"
        text = io.TextIOWrapper(buffered, encoding, errors, newline)
        try:
            while line := text.readline():
                yield line.lstrip("\ufeff")  # files that were joined have a mark in the middle
        finally:
            if not text.closed:
                text.detach()  # the stream is the caller's to close
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{name} is a damaged gzip file ({error}). Get it again.") from None


@contextmanager
def open_lines(path: Path, newline: str | None = None) -> Iterator[Iterator[str]]:
    try:
        file = path.open("rb", buffering=_SAMPLE)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    with file:
        yield stream_lines(file, str(path), newline)


def legacy_encoding(path: Path) -> str | None:
    """The code page that `path` is read with, if it is not in a Unicode encoding."""
    with open_lines(path) as lines:
        if any(map(is_damaged, lines)):
            return "Windows-1252"
    with path.open("rb") as file:
        packed = file.peek(2).startswith(b"\x1f\x8b")
        encoding = _encoding((gzip.GzipFile(fileobj=file) if packed else file).read(_SAMPLE))
    return None if encoding.startswith("utf") else encoding


def read_text(path: Path) -> str:
    with open_lines(path) as lines:
        return repair("".join(lines))
