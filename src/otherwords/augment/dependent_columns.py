"""Finds a column that describes its row's own words, and so would be wrong beside other ones."""

import json
import re
from typing import Any

from otherwords.augment.bio_tags import TAG
from otherwords.errors import InputError
from otherwords.text.words import wording, words

_OFFSET = re.compile(
    r"""["'](?:(?:start|begin)(?:_?(?:offset|pos|char|index|idx))?|token_start|offset)["']"""
    r"""\s*:\s*["']?\d""",
    re.IGNORECASE,
)
_SPAN = re.compile(r"""[\[(]\s*\d+,\s*\d+,\s*["']""")
SPAN_FIELD = re.compile(r"ent|span|slot|label|annot|ner", re.IGNORECASE)


def _describes(name: str, value: Any, text: str) -> bool:
    written = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    if _OFFSET.search(written) or (SPAN_FIELD.search(name) and _SPAN.search(written)):
        return True
    items = re.findall(r"""[^\s,"'\[\]]+""", written)
    if len(items) > 1 and all(map(TAG.fullmatch, items)) and "O" in items:
        return True
    if "[" not in written or len(words(text)) < 2 or written == text:
        return False
    written_words = iter(words(written))  # a list of tokens, or the text with its entities marked
    return wording(written) == wording(text) or all(word in written_words for word in words(text))


def check_independent(others: dict[str, Any], text: str, place: str) -> None:
    """Raises an error if another column of a row describes the words of its text."""
    for name, value in others.items():
        if _describes(name, value, text):
            raise InputError(
                f"{place}: {name} holds tokens, tags or offsets that would not fit a paraphrase. "
                "Remove it, or mark entities in the text as [Oslo](city)."
            )
