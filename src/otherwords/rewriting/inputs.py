"""Checks the texts that a Python caller gives, and says which one is wrong."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from otherwords.errors import InputError


def checked_text(text: object, subject: str = "A text") -> str:
    """Returns `text` if it is a string of valid Unicode."""
    if not isinstance(text, str):
        is_missing = text is None or type(text).__name__ in ("float", "NAType")
        fix = "Drop or fill missing values first." if is_missing else "Convert it first."
        raise InputError(f"{subject} must be a str, not {type(text).__name__}. {fix}")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError(
            f"{subject} is not valid Unicode at character {error.start}. Decode it with the "
            "encoding that it was saved in."
        ) from None
    return text


def checked_texts(texts: Any) -> Iterator[str]:
    """Returns an iterator that checks each text as it is read."""
    if isinstance(texts, str):
        raise InputError("rewrite_many takes a list of texts. For one text, call rewrite.")
    # Iterating over a table would give the names of its columns.
    if (
        hasattr(texts, "columns")
        or hasattr(texts, "column_names")
        or not isinstance(texts, Iterable)
    ):
        kind = type(texts).__name__
        raise InputError(f'A {kind} is not a list of texts. Give one column, as in table["text"].')
    return (checked_text(text, f"The text at position {i}") for i, text in enumerate(texts))


def checked_pairs(pairs: Iterable[Any]) -> list[tuple[str, str]]:
    """Returns the (source, rewrite) pairs as a list."""
    checked = []
    for position, pair in enumerate(pairs):
        is_sequence = isinstance(pair, Iterable) and not isinstance(pair, str | Mapping)
        if not is_sequence or len(texts := list(pair)) != 2:
            raise InputError(
                f"The item at position {position} is not a pair. Give (source, rewrite) tuples, "
                "as zip(sources, rewrites) does."
            )
        source, rewrite = (checked_text(text, f"A text at position {position}") for text in texts)
        checked.append((source, rewrite))
    return checked
