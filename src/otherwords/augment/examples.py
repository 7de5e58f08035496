"""What every format is read into, and written from."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from otherwords.data.columns import find_column, labelled_columns
from otherwords.errors import InputError


class Part(NamedTuple):
    """A stretch of an example's text. An entity's has the `tag` that its format needs back."""

    text: str
    tag: Any = None


Parts = Sequence[Part]


class LabelledExample(NamedTuple):
    """An example's text, in parts, and its intent."""

    parts: Parts
    label: str | None
    line: int = 0  # in its file, where that is known
    fields: Mapping[str, Any] | None = None  # its whole row or record, if it has one


class DataSet(Protocol):
    """The examples of a text format, and the way to add more."""

    examples: list[LabelledExample]
    is_spreadsheet: bool

    def grown(self, added: Mapping[int, Sequence[Parts]]) -> dict[str, str]:
        """Each file's text with new examples after those that they came from, by their index.

        A format of one file names it "".
        """
        ...


class ChosenColumns(NamedTuple):
    """Those that the user named."""

    text: str | None = None
    label: str | None = None

    def among(self, names: Sequence[str], file: object) -> tuple[int | None, int | None]:
        """Returns the places of the text and the intent, by these names or else the usual ones."""
        text, label = labelled_columns(names)
        if self.label and (label := find_column(self.label, names)) is None:
            raise no_column(names, file, "label", self.label)
        return find_column(self.text, names) if self.text else text, label


def no_column(names: Sequence[str], file: object, kind: str, given: str | None) -> InputError:
    """Returns the error for a text or a label column that cannot be found."""
    listed = ", ".join(name[:30] for name in names[:12])
    lacked = f"column {given}" if given else f"{kind} column"
    return InputError(f"{file} has no {lacked} among {listed}. Name one with --{kind}-column.")


def plain(parts: Parts) -> str:
    """Returns an example's text without any annotation."""
    return "".join(part.text for part in parts)


def line_ending(text: str) -> str:
    """The first in `text`."""
    end = next((i for i, letter in enumerate(text) if letter in "\r\n"), len(text))
    return "\r\n" if text.startswith("\r\n", end) else text[end : end + 1] or "\n"


def line_at(text: str, place: int) -> int:
    """Returns the number of the line that holds an offset, from 1."""
    return len(re.findall(r"\r\n?|\n", text[:place])) + 1


def inserted(text: str, insertions: Mapping[int, str]) -> str:
    """`text` with other text at some places."""
    places = sorted(insertions)
    kept = [text[a:b] for a, b in zip([0, *places], [*places, len(text)], strict=True)]
    return kept[0] + "".join(
        insertions[p] + following for p, following in zip(places, kept[1:], strict=True)
    )
