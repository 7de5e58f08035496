"""Tells a table's text and label columns by their names."""

import re
from collections.abc import Sequence

from otherwords.augment.examples import Columns
from otherwords.errors import InputError

_TEXTS = (
    *("text", "utterance", "sentence", "query", "question", "example", "message", "phrase"),
    *("input", "utt", "prompt", "content"),
)
_LABELS = ("intent", "label", "category", "class", "intentname", "labeltext", "labels", "tag")


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def _find(names: Sequence[str], given: str | None, usual: Sequence[str]) -> int | None:
    if given in names:
        return names.index(given)
    keys = [*map(_key, names)]
    return next(
        (keys.index(key) for key in ([_key(given)] if given else usual) if key in keys), None
    )


def text_column(names: Sequence[str], columns: Columns) -> int | None:
    return _find(names, columns.text, _TEXTS)


def label_column(names: Sequence[str], columns: Columns, file: str) -> int | None:
    """A table without one has no intents to tell apart."""
    found = _find(names, columns.label, _LABELS)
    if found is None and columns.label:
        raise no_column(names, file, "label", columns.label)
    return found


def no_column(names: Sequence[str], file: str, kind: str, given: str | None) -> InputError:
    listed = ", ".join(name[:30] for name in names[:12])
    lacked = f"column {given}" if given else f"{kind} column"
    return InputError(f"{file} has no {lacked} among {listed}. Name one with --{kind}-column.")
