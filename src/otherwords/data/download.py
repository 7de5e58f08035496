"""Downloads one file, goes on where an earlier try stopped, and verifies the result."""

import hashlib
import http.client
import urllib.error
import urllib.request
from collections.abc import Callable
from pathlib import Path

from otherwords.errors import InputError, OtherwordsError

_CHUNK = 1 << 16
_PATIENCE = 60  # seconds


def download(
    url: str, path: Path, size: int, sha256: str, watch: Callable[[int, int], None]
) -> None:
    """Makes sure that `path` holds the file at `url`, with the given size and checksum."""
    if not url.startswith(("http://", "https://")):
        raise InputError(f"{url} is not a web address. Give one that starts with https://.")
    partial = path.with_name(f"{path.name}.partial")
    got = path if path.exists() else partial
    if not got.exists() or (got == partial and partial.stat().st_size < size):
        try:
            _transfer(url, partial, size, watch)
        except (OSError, ValueError, http.client.HTTPException) as error:
            raise OtherwordsError(
                f"Cannot download {url}: {error}. Run the same command to go on, give a mirror "
                f"with --url, or put the file at {path}."
            ) from error
    with got.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    if got.stat().st_size != size or digest != sha256:
        partial.unlink(missing_ok=True)
        raise OtherwordsError(
            f"{path if got == path else url} is not the publisher's file: its size or checksum "
            f"differs. {'Remove it and try' if got == path else 'Try'} again, or change --url."
        )
    got.replace(path)


def _transfer(url: str, partial: Path, size: int, watch: Callable[[int, int], None]) -> None:
    done = partial.stat().st_size if partial.exists() else 0
    request = urllib.request.Request(url, headers={"Range": f"bytes={done}-"} if done else {})
    with urllib.request.urlopen(request, timeout=_PATIENCE) as response:
        if not response.headers.get("Content-Range", "").startswith(f"bytes {done}-"):
            done = 0  # the server sends the whole file
        with partial.open("ab" if done else "wb") as file:
            while done <= size and (chunk := response.read(_CHUNK)):
                done += file.write(chunk)
                watch(done, size)
        if response.length and done < size:
            raise OSError(f"the connection closed after {done:,} of {size:,} bytes")
