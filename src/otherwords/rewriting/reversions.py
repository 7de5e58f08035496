"""Lighter versions of a rewrite, each with one of its edits taken back.

A rewrite of a long sentence makes several edits, and often just one of them is wrong. A search
offers that fault again in most of its beams, but the critic can tell which edit to do without.
"""

import re
from difflib import SequenceMatcher
from typing import NamedTuple

from otherwords.text.words import content_words

_TOKEN = re.compile(r"\s*(?:\w+(?:['’-]\w+)*|\S)")  # a word or a mark, with the space before it


class _Stretch(NamedTuple):
    """Some text of the source, and what the rewrite has in its place."""

    old: str
    new: str


def reversions(source: str, rewrite: str) -> list[str]:
    """Returns the rewrite once for each of its edits, with the source's words in that place."""
    stretches = _stretches(source, rewrite)
    edits = _edits(stretches)
    return [
        "".join(old if place in edit else new for place, (old, new) in enumerate(stretches)).strip()
        for edit in (edits if len(edits) > 1 else [])
    ]


def _stretches(source: str, rewrite: str) -> list[_Stretch]:
    old, new = (_TOKEN.findall(f" {text}") for text in (source, rewrite))
    opcodes = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return [_Stretch("".join(old[i:j]), "".join(new[k:m])) for _, i, j, k, m in opcodes]


def _edits(stretches: list[_Stretch]) -> list[set[int]]:
    """Groups the places that differ. Those that a word left and arrived at make one edit."""
    differing = {
        place: (set(content_words(old)), set(content_words(new)))
        for place, (old, new) in enumerate(stretches)
        if old != new
    }
    edits: list[set[int]] = []
    for place, (left, arrived) in differing.items():
        linked = {other for other, (a, b) in differing.items() if left & b or arrived & a}
        joined = {place}.union(*(edit for edit in edits if edit & linked))
        edits = [*(edit for edit in edits if not edit & joined), joined]
    return edits
