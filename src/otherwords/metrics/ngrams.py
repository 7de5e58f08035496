"""Counting n-grams, and the sentence scores built on it."""

import math
from collections import Counter
from collections.abc import Sequence

Tokens = Sequence[str]


def ngrams(tokens: Tokens, order: int) -> Counter[tuple[str, ...]]:
    """Counts the runs of `order` tokens."""
    return Counter(zip(*(tokens[offset:] for offset in range(order)), strict=False))


def clipped_matches(candidate: Tokens, references: Sequence[Tokens], order: int) -> tuple[int, int]:
    """How many of the candidate's n-grams one reference or another has, and how many there are."""
    counts, most = ngrams(candidate, order), ngrams(references[0], order)
    for reference in references[1:]:
        most |= ngrams(reference, order)
    return (counts & most).total(), counts.total()


def f_score(matches: float, candidate_size: float, reference_size: float) -> float:
    """Returns the harmonic mean of precision and recall."""
    return 2 * matches / (candidate_size + reference_size) if matches else 0.0


def rouge_n(candidate: Tokens, reference: Tokens, order: int) -> float:
    """Returns ROUGE-N F1, from 0 to 1."""
    ours, theirs = ngrams(candidate, order), ngrams(reference, order)
    return f_score((ours & theirs).total(), ours.total(), theirs.total())


def brevity_penalty(length: float, reference_length: float) -> float:
    """Returns BLEU's factor for an output that is shorter than its reference."""
    return math.exp(min(0.0, 1 - reference_length / length)) if length else 0.0


def closest_length(candidate: Tokens, references: Sequence[Tokens]) -> int:
    """Returns the reference length nearest to the candidate's, the shorter on a tie."""
    return min(map(len, references), key=lambda length: (abs(length - len(candidate)), length))


def sentence_bleu(
    candidate: Tokens, references: Sequence[Tokens], orders: int = 4, smooth: bool = True
) -> float:
    """From 0 to 1. Smoothing adds one to the counts of orders above 1 (Lin and Och 2004)."""
    product = 1.0
    for order in range(1, orders + 1):
        matches, total = clipped_matches(candidate, references, order)
        extra = smooth and order > 1
        product *= (matches + extra) / max(total + extra, 1)
    penalty = brevity_penalty(len(candidate), closest_length(candidate, references))
    return penalty * math.pow(product, 1 / orders)
