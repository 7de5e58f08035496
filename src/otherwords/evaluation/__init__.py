"""Scores and latent analysis. Needs the `eval` extra. Only the names below are public."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from otherwords.errors import needs_extra

if TYPE_CHECKING:
    from otherwords.evaluation.analysis import analyze
    from otherwords.evaluation.report import evaluate

__all__ = ["analyze", "evaluate"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, since only analysis needs torch.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    with needs_extra("eval"):
        module = import_module(f"{__name__}.{'analysis' if name == 'analyze' else 'report'}")
    return getattr(module, name)
