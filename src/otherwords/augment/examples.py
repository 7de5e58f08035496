"""What every format is read into, and written from."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol


class Part(NamedTuple):
    """A stretch of an example's text. An entity's has the `tag` that its format needs back."""

    text: str
    tag: Any = None


Parts = Sequence[Part]


class Example(NamedTuple):
    parts: Parts
    label: str | None


class DataSet(Protocol):
    examples: list[Example]
    is_spreadsheet: bool

    def grown(self, added: Mapping[int, Sequence[Parts]]) -> dict[str, str]:
        """Each file's text with new examples after those that they came from, by their index.

        A format of one file names it "".
        """
        ...


class Columns(NamedTuple):
    """Those that the user named."""

    text: str | None = None
    label: str | None = None


def plain(parts: Parts) -> str:
    return "".join(part.text for part in parts)


def line_ending(text: str) -> str:
    """The first in `text`."""
    end = next((i for i, letter in enumerate(text) if letter in "\r\n"), len(text))
    return "\r\n" if text.startswith("\r\n", end) else text[end : end + 1] or "\n"


def line_at(text: str, place: int) -> int:
    return len(re.findall(r"\r\n?|\n", text[:place])) + 1


def inserted(text: str, insertions: Mapping[int, str]) -> str:
    """`text` with other text at some places."""
    places = sorted(insertions)
    kept = [text[a:b] for a, b in zip([0, *places], [*places, len(text)], strict=True)]
    return kept[0] + "".join(insertions[p] + own for p, own in zip(places, kept[1:], strict=True))
