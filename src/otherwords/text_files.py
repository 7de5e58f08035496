"""Reads text from files and streams. Telling an encoding is one call of charset-normalizer."""

import codecs
import gzip
import io
import logging
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from otherwords.errors import InputError

logger = logging.getLogger(__name__)

BYTE_ORDER_MARK = "\ufeff"

# With more to choose from, Windows-1252 is mistaken for its neighbours. --encoding serves those.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]
_FIX = "Name its encoding with --encoding, or save it as plain text in UTF-8."


def find_encoding(content: bytes, name: str, given: str | None = None) -> str:
    """Returns the encoding of `content`, and notes it if it is not UTF-8 and was not `given`."""
    if given:
        try:
            b"\0\0\0\0".decode(given, "ignore")
        except (LookupError, ValueError):
            raise InputError(f"There is no encoding {given}. Give one such as cp1251.") from None
        return given
    from charset_normalizer import from_bytes

    best = from_bytes(
        content, cp_isolation=_ENCODINGS, threshold=1, preemptive_behaviour=False
    ).best()
    if best is None:
        raise InputError(f"{name} is not a text file in UTF-8, UTF-16 or Windows-1252. {_FIX}")
    if best.encoding != "utf_8":
        shown = "Windows-1252" if best.encoding == "cp1252" else "UTF-16"
        logger.warning("%s was read as %s. If that is wrong, give --encoding.", name, shown)
    return best.encoding


def suffix_of(path: Path) -> str:
    """Returns the suffix that tells a file's format, in lower case and without `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """Opens a file for reading, through gzip if its name ends in `.gz`."""
    try:
        file = gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb")  # noqa: SIM115
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    try:
        with file:
            yield cast(IO[bytes], file)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{path} is a damaged gzip file ({error}). Get it again.") from None


def read_bytes(path: Path) -> bytes:
    """Returns a file's content, decompressed if its name ends in `.gz`."""
    with open_bytes(path) as file:
        return file.read()


class TextFile:
    """A file whose encoding is known, so that it can be streamed any number of times."""

    def __init__(self, path: Path, encoding: str | None = None) -> None:
        content = read_bytes(path)
        self.path, self.encoding = path, find_encoding(content, str(path), encoding)
        self.has_utf8_mark = content.startswith(codecs.BOM_UTF8)

    def lines(self, newline: str | None = None) -> Iterator[str]:
        """Yields the lines. With an empty `newline`, each keeps the ending that it has."""
        with open_bytes(self.path) as file:
            yield from _decoded_lines(file, str(self.path), self.encoding, newline)

    def text(self, newline: str | None = None) -> str:
        """Returns the whole text."""
        return "".join(self.lines(newline))

    def spliced(self, insertions: Iterable[tuple[int, str]]) -> Iterator[str]:
        """Yields the text in pieces, with other text inserted at rising offsets into it."""
        lines, rest, done = self.lines(newline=""), "", 0
        for offset, inserted in insertions:
            while done + len(rest) < offset:
                yield rest
                done, rest = done + len(rest), next(lines)
            yield rest[: offset - done] + inserted
            rest, done = rest[offset - done :], offset
        yield rest
        yield from lines


def read_text(path: Path, encoding: str | None = None) -> str:
    """Returns a file's text, with newlines as Python writes them."""
    return TextFile(path, encoding).text()


def stream_lines(stream: IO[bytes], name: str, encoding: str | None = None) -> Iterator[str]:
    """Yields the lines of a pipe as they come. Its first block tells the encoding."""
    reader = stream if isinstance(stream, io.BufferedReader) else io.BufferedReader(stream)  # type: ignore[type-var]
    start = reader.peek()
    if b"\0" not in start:  # cut at the last newline, so that no UTF-8 character is split
        start = start.rpartition(b"\n")[0] or start
    yield from _decoded_lines(reader, name, find_encoding(start, name, encoding), None)


def _decoded_lines(
    stream: IO[bytes], name: str, encoding: str, newline: str | None
) -> Iterator[str]:
    """Only CR, LF and CRLF end a line."""
    text = io.TextIOWrapper(stream, encoding, newline=newline)
    try:
        while line := text.readline():
            yield line.lstrip(BYTE_ORDER_MARK)  # files that were joined have one in the middle
    except UnicodeError:
        raise InputError(f"{name} is not all in {encoding}. {_FIX}") from None
    finally:
        if not text.closed:
            text.detach()  # the stream is the caller's to close
