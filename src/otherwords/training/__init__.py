"""Training. Needs the `train` extra."""

from otherwords.errors import needs_extra

with needs_extra("train"):
    from otherwords.training.run import train
    from otherwords.training.trainer import Progress

__all__ = ["Progress", "train"]
