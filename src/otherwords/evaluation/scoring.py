"""Systems' outputs to scores, intervals and paired tests."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from otherwords.data.examples import Example
from otherwords.evaluation.systems import System
from otherwords.metrics.metric import Metric, interval, p_value, resample
from otherwords.metrics.papers import paper_metrics
from otherwords.metrics.script import Script
from otherwords.metrics.standard import distinct, pairwise_bleu, standard_metrics
from otherwords.text.words import split_marks

if TYPE_CHECKING:
    from otherwords.evaluation.judges import Judges

BASELINES = ("copy", "lookup")


@dataclass(frozen=True)
class Measured:
    """One system's metrics, before they are summed over any rows."""

    name: str
    metrics: dict[str, Metric]
    tokens: list[list[str]]  # of each row's output
    answered: NDArray[np.bool_]


def measure(
    system: System, examples: Sequence[Example], cut: int | None, judges: "Judges | None"
) -> Measured:
    """A row with no candidate counts as a copy. `cut` keeps that many words of each output."""
    sources = [example.source for example in examples]
    references = [example.references for example in examples if example.references]
    script = Script.of([*sources, *(texts[0] for texts in references)])
    candidates = [
        [" ".join(text.split()[:cut]) for text in texts or [source]]
        for texts, source in zip(system.outputs, sources, strict=True)
    ]
    outputs, metrics = [texts[0] for texts in candidates], dict[str, Metric]()
    if judges:
        firsts = [texts[0] if texts else None for texts in system.rewrites or system.outputs]
        metrics |= judges.metrics(sources, firsts)
    metrics |= standard_metrics(outputs, sources, references, script)
    if among := pairwise_bleu(candidates, script):
        metrics["pairwise_bleu"] = among
    if script.tokenised and not Script.of(outputs).tokenised:
        outputs = list(map(split_marks, outputs))  # or only the baselines would match the marks
    metrics |= paper_metrics(outputs, references, script) if references else {}
    answered = np.array([bool(texts) for texts in system.outputs])
    tokens = list(map(script.tokens, outputs))
    return Measured(system.name, metrics | system.metrics, tokens, answered)


def summarise(
    systems: Mapping[str, Measured], rows: NDArray[np.bool_], seed: int, resampled: Sequence[str]
) -> dict[str, Any]:
    """The scores of the chosen rows, under the systems' keys, and a paired test of each two.

    A system keeps its bootstrap scores for the metrics in `resampled`, for tests made later.
    """
    metrics = {
        (key, name): metric.of_rows(rows)
        for key, system in systems.items()
        for name, metric in system.metrics.items()
    }
    draws, summary = resample(metrics, seed), dict[str, Any](rows=int(rows.sum()))
    for key, system in systems.items():
        tokens = [system.tokens[row] for row in np.flatnonzero(rows)]
        summary[key] = (
            {"name": system.name}
            | {name: metrics[key, name].value() for name in system.metrics}
            | {f"dist_{order}": distinct(tokens, order) for order in (1, 2)}
            | {"no_candidate": int((~system.answered[rows]).sum())}
            | {"intervals": {name: interval(draws[key, name]) for name in system.metrics}}
        )
        if resampled and key not in BASELINES:
            kept = (name for name in resampled if name in system.metrics)
            summary[key]["resampled"] = {name: draws[key, name].round(3).tolist() for name in kept}
    summary["tests"] = [
        {
            "first": first,
            "second": second,
            "metric": name,
            "difference": (difference := summary[first][name] - summary[second][name]),
            "interval": interval(differences := draws[first, name] - draws[second, name]),
            "p": p_value(difference, differences),
        }
        for first, second in combinations(systems, 2)
        for name in systems[first].metrics
        if first not in BASELINES and name in systems[second].metrics
    ]
    return summary
