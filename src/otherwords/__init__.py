"""Rewrites sentences: plans what to say as a bag of words, then says it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from otherwords.errors import InputError, ModelError, OtherwordsError

if TYPE_CHECKING:
    from otherwords.rewriting import Candidate, Explanation, Result, Rewriter

__all__ = [
    "Candidate",
    "Explanation",
    "InputError",
    "ModelError",
    "OtherwordsError",
    "Result",
    "Rewriter",
]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that commands that rewrite nothing start quickly.
    if name in __all__:
        return getattr(import_module("otherwords.rewriting"), name)
    raise AttributeError(f"module 'otherwords' has no attribute {name!r}")
