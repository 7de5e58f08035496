"""BLEU, and the measures of change and variety that must stand beside it."""

from collections.abc import Sequence

import numpy as np
import sacrebleu
from sacrebleu.metrics.bleu import BLEU

from otherwords.metrics.metric import Floats, Metric, mean
from otherwords.metrics.ngrams import Tokens, ngrams
from otherwords.metrics.script import Script
from otherwords.text.words import change, wording

_ORDERS = 4
_WIDTH = 2 + 2 * _ORDERS


def _bleu_of(sums: Floats) -> float:
    length, reference_length, *counts = map(round, sums.tolist())
    matches, totals = counts[:_ORDERS], counts[_ORDERS:]
    return BLEU.compute_bleu(matches, totals, length, reference_length, "exp").score


def bleu(outputs: Sequence[str], references: Sequence[Sequence[str]], script: Script) -> Metric:
    """`references` has one list for each output, and the lists may differ in length."""
    scorer, counts = BLEU(lowercase=True, force=True, effective_order=True), []
    for output, row_references in zip(outputs, references, strict=True):
        score = scorer.sentence_score(
            script.spaced(output), list(map(script.spaced, row_references))
        )
        counts.append([score.sys_len, score.ref_len, *score.counts, *score.totals])
    sizes = set(map(len, references))
    signature = (
        f"sacrebleu|nrefs:{sizes.pop() if len(sizes) == 1 else 'var'}|case:lc|eff:no|"
        f"tok:13a{script.suffix}|smooth:exp|version:{sacrebleu.__version__}"
    )
    return Metric(np.array(counts, np.float64), _bleu_of, signature)


def standard_metrics(
    outputs: Sequence[str],
    sources: Sequence[str],
    references: Sequence[Sequence[str]],
    script: Script,
) -> dict[str, Metric]:
    """Without `references`, only those that compare with the source."""
    pairs = list(zip(sources, outputs, strict=True))
    self_bleu = bleu(outputs, [[source] for source in sources], script)
    metrics = {
        "self_bleu": self_bleu,
        "copy_rate": mean([wording(a) == wording(b) for a, b in pairs], "ignoring case and marks"),
        "change": mean([change(*pair) for pair in pairs], "word edit distance / longer length"),
    }
    if not references:
        return metrics
    against = bleu(outputs, references, script)
    ibleu = Metric(
        np.concatenate([against.counts, self_bleu.counts], 1),
        lambda sums: 0.8 * _bleu_of(sums[:_WIDTH]) - 0.2 * _bleu_of(sums[_WIDTH:]),
        "0.8 x bleu - 0.2 x self_bleu",
    )
    return {"bleu": against, "self_bleu": self_bleu, "ibleu": ibleu} | metrics


def pairwise_bleu(candidates: Sequence[Sequence[str]], script: Script) -> Metric | None:
    """Each candidate against each other one of its row. Lower is more varied."""
    pairs = [
        (row, first, second)
        for row, texts in enumerate(candidates)
        for i, first in enumerate(texts)
        for second in (*texts[:i], *texts[i + 1 :])
    ]
    if not pairs:
        return None
    each = bleu([first for _, first, _ in pairs], [[second] for _, _, second in pairs], script)
    counts = np.zeros((len(candidates), _WIDTH))
    np.add.at(counts, [row for row, _, _ in pairs], each.counts)
    return each._replace(counts=counts)


def distinct(outputs: Sequence[Tokens], order: int) -> float:
    """Pooled over all rows, so it falls as they grow in number, and cannot be resampled."""
    kinds = {gram for output in outputs for gram in ngrams(output, order)}
    return 100 * len(kinds) / max(1, sum(max(0, len(output) - order + 1) for output in outputs))
