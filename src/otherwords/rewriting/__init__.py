"""Rewriting. Import its public names from `otherwords`; the rest is private."""

from otherwords.rewriting.explanation import Explanation
from otherwords.rewriting.result import Candidate, Result
from otherwords.rewriting.rewriter import Rewriter

__all__ = ["Candidate", "Explanation", "Result", "Rewriter"]
