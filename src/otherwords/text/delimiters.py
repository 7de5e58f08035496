"""Finds what stands between paired delimiters: brackets, quotation marks, tags and emphasis.

Every scan here takes time in proportion to the text, however its delimiters fail to pair.
"""

import re
from collections import defaultdict
from typing import NamedTuple

_DELIMITER = re.compile(
    r"(?P<code>`++)"
    r"|<(?P<closing>/?)(?P<tag>[A-Za-z0-9][\w:.-]*+)(?:\s[^<>]{0,2000}+)?>"
    r"|(?P<emphasis>\*++|_++|~~)"
    r"|[(\[{)\]}\"“”«»]"
)
_OPENERS = {")": "(", "]": "[", "}": "{", "”": "“", "»": "«"}


class Enclosure(NamedTuple):
    """A stretch of text with its delimiters, and the part of it between them."""

    start: int
    inner_start: int
    inner_end: int
    end: int


def find_enclosures(text: str) -> list[Enclosure]:
    """Returns the outermost pairs in order. A delimiter without a partner is ordinary text."""
    pairs: list[Enclosure] = []
    waiting: dict[str, list[re.Match[str]]] = defaultdict(list)
    for match in _DELIMITER.finditer(text):
        kind, opens, closes = _role(match, text)
        if closes and waiting[kind]:
            opener = waiting[kind].pop()
            start = opener.start()
            while pairs and pairs[-1].end > start:  # it encloses those, or crosses them
                start = min(start, pairs.pop().start)
            pairs.append(Enclosure(start, opener.end(), match.start(), match.end()))
            if match["code"]:  # delimiters within code are no delimiters
                _forget_after(start, waiting)
        elif opens:
            waiting[kind].append(match)
    return pairs


def _role(match: re.Match[str], text: str) -> tuple[str, bool, bool]:
    """Returns what a delimiter pairs with, and whether it can open and can close a pair."""
    mark = match[0]
    if match["tag"]:
        return f"<{match['tag'].lower()}", not match["closing"], bool(match["closing"])
    if match["code"]:
        return mark, True, True
    if match["emphasis"] or mark == '"':
        before, after = text[match.start() - 1 : match.start()], text[match.end() : match.end() + 1]
        opens = bool(after.strip()) and not before.isalnum()
        return mark, opens, bool(before.strip()) and not after.isalnum()
    return _OPENERS.get(mark, mark), mark not in _OPENERS, mark in _OPENERS


def _forget_after(start: int, waiting: dict[str, list[re.Match[str]]]) -> None:
    for kind in list(waiting):
        openers = waiting[kind]
        while openers and openers[-1].start() > start:
            openers.pop()
        if not openers:
            del waiting[kind]
