"""Rewrites sentences and documents offline, and keeps their names and numbers."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from otherwords.errors import InputError, ModelError, OtherwordsError

if TYPE_CHECKING:
    from otherwords.rewriting.explanation import Explanation
    from otherwords.rewriting.result import Candidate, DocumentResult, Result, SentenceResult
    from otherwords.rewriting.rewriter import Rewriter

__all__ = [
    "Candidate",
    "DocumentResult",
    "Explanation",
    "InputError",
    "ModelError",
    "OtherwordsError",
    "Result",
    "Rewriter",
    "SentenceResult",
]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that commands that rewrite nothing start quickly.
    if name in __all__:
        module = {"Explanation": "explanation", "Rewriter": "rewriter"}.get(name, "result")
        return getattr(import_module(f"otherwords.rewriting.{module}"), name)
    raise AttributeError(f"module 'otherwords' has no attribute {name!r}")
