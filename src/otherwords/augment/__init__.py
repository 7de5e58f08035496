"""Grows an intent or slot-filling data set with paraphrases."""

from otherwords.augment.growing import Report, augment

__all__ = ["Report", "augment"]
