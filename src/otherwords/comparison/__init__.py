"""Studies: many models trained and scored alike. Needs the `train` and `eval` extras."""

from otherwords.errors import needs_extra

with needs_extra("train,eval"):
    from otherwords.comparison.runner import compare

__all__ = ["compare"]
