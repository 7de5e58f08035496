"""Writes a file so that a crash leaves either the old one or the whole new one."""

import gzip
import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from otherwords.errors import OtherwordsError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a temporary path, which is flushed and renamed to `path` if the block succeeds."""
    temporary = path.with_name(f".{path.name}.partial")
    try:
        yield temporary
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, temporary)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def streaming(path: Path) -> Iterator[IO[Any]]:
    """Yields a binary file that replaces `path` when whole, through gzip if it is named so."""
    with ExitStack() as stack:
        # A device or a pipe cannot be replaced, only written to.
        special = path.exists() and not path.is_file()
        target = path if special else stack.enter_context(replacing(path.resolve()))
        file: Any = stack.enter_context(target.open("wb"))
        if path.suffix == ".gz":
            file = stack.enter_context(gzip.GzipFile("", "wb", fileobj=file, mtime=0))
        yield file


def write_file(path: Path, content: bytes | str) -> None:
    """Writes a whole file, or leaves the old one as it was."""
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as temporary:
            temporary.write_bytes(content.encode() if isinstance(content, str) else content)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turns a failure to write `path` into an error for the user."""
    try:
        yield
    except OSError as error:
        raise OtherwordsError(
            f"Cannot write {path}: {error.strerror}. Check the disk's space and your permissions."
        ) from error
