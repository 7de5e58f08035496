"""The scores of the two papers, by their own definitions. Three of them are called BLEU-2."""

import math
from collections.abc import Sequence
from functools import lru_cache, partial

import numpy as np
from nltk.stem.porter import PorterStemmer
from rapidfuzz.distance import LCSseq

from otherwords.metrics.metric import Floats, Metric, mean, ratio
from otherwords.metrics.ngrams import (
    Tokens,
    brevity_penalty,
    clipped_matches,
    closest_length,
    f_score,
    ngrams,
)
from otherwords.metrics.script import Script

_ORDERS = 4
_stem = lru_cache(1 << 17)(PorterStemmer().stem)


def _stems(text: str, script: Script) -> list[str]:
    return [_stem(word) if len(word) > 3 else word for word in script.words(text)]


def _overlap(output: Tokens, reference: Tokens, kind: str) -> tuple[int, int, int]:
    """Matches, and the size of each side, for ROUGE-1, -2 or -L."""
    if kind == "l":
        return LCSseq.similarity(output, reference), len(output), len(reference)
    ours, theirs = ngrams(output, int(kind)), ngrams(reference, int(kind))
    return (ours & theirs).total(), ours.total(), theirs.total()


def _cumulative_bleu(order: int, sums: Floats) -> float:
    precisions = sums[2 : 2 + order] / sums[2 + _ORDERS : 2 + _ORDERS + order]
    return 100 * brevity_penalty(sums[0], sums[1]) * math.pow(precisions.prod(), 1 / order)


def paper_metrics(
    outputs: Sequence[str], references: Sequence[Sequence[str]], script: Script
) -> dict[str, Metric]:
    """Returns the du3, du4 and fu scores that docs/evaluation.md defines."""
    rows = []
    for text, row_references in zip(outputs, references, strict=True):
        output, theirs = script.tokens(text), list(map(script.tokens, row_references))
        counted = [clipped_matches(output, theirs, order) for order in range(1, _ORDERS + 1)]
        matches, totals = zip(*counted, strict=True)
        rows.append([len(output), closest_length(output, theirs), *matches, *totals])
    exact = np.array(rows, np.float64)
    counts = exact.copy()
    counts[:, -_ORDERS:] = counts[:, -_ORDERS:].clip(min=1)  # as NLTK counts a short sentence
    how = f"case:lc|tok:{'none' if script.tokenised else 'marks'}{script.suffix}"
    metrics = {
        f"du3_precision_{n}": ratio(
            exact[:, [1 + n, 1 + _ORDERS + n]].tolist(), f"corpus|clipped|no brevity penalty|{how}"
        )
        for n in (1, 2)
    }
    sentences = [_cumulative_bleu(2, row) / 100 for row in counts]
    metrics["du4_bleu_2"] = mean(sentences, f"mean of sentences|smooth:none|{how}")
    for n in range(1, _ORDERS + 1):
        signature = f"corpus|cumulative|smooth:none|{how}"
        metrics[f"fu_bleu_{n}"] = Metric(counts, partial(_cumulative_bleu, n), signature)
    return dict(sorted((metrics | _rouges(outputs, references, script)).items()))


def _rouges(
    outputs: Sequence[str], references: Sequence[Sequence[str]], script: Script
) -> dict[str, Metric]:
    stems = [
        (_stems(o, script), [_stems(text, script) for text in row_references])
        for o, row_references in zip(outputs, references, strict=True)
    ]
    metrics, how = (
        {},
        f"mean of sentences|F1|stem:porter|letters:{'all' if script.foreign else 'ascii'}",
    )
    for kind in "12l":
        rows = [
            [_overlap(output, reference, kind) for reference in row_references]
            for output, row_references in stems
        ]
        pooled = [f_score(*map(sum, zip(*row, strict=True))) for row in rows]
        metrics[f"fu_rouge_{kind}"] = mean(pooled, f"{how}|references:pooled")
        if kind != "l":
            best = [max(f_score(*overlap) for overlap in row) for row in rows]
            metrics[f"du4_rouge_{kind}"] = mean(best, f"{how}|references:best")
    return metrics
