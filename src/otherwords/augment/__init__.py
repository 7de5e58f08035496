"""Grows an intent or slot-filling data set with paraphrases."""

from otherwords.augment.run import Addition, Report, augment, augment_examples

__all__ = ["Addition", "Report", "augment", "augment_examples"]
