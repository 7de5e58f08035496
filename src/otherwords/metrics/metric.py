"""A metric is counts for each row and a score of their sums, so resampling it costs little."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
_K = TypeVar("_K", bound=Hashable)

RESAMPLES = 1000


class Metric(NamedTuple):
    """Counts for each row, and the function that turns their sums into a score."""

    counts: Floats  # [rows, counts]
    score: Callable[[Floats], float]  # from 0 to 100, of the counts summed over rows
    signature: str

    def value(self) -> float:
        """Returns the score of all rows."""
        return self.score(self.counts.sum(0))

    def of_rows(self, chosen: NDArray[np.bool_]) -> "Metric":
        """Returns the same metric on the chosen rows alone."""
        return self._replace(counts=self.counts[chosen])


def ratio(parts: Sequence[tuple[float, float]], signature: str) -> Metric:
    """The sum of the rows' numerators over that of their denominators."""
    counts = np.array(parts, np.float64)
    return Metric(counts, lambda sums: float(100 * sums[0] / (sums[1] or 1)), signature)


def mean(values: Sequence[float], signature: str) -> Metric:
    """Returns the metric that averages a value over the rows."""
    return ratio([(value, 1) for value in values], signature)


def resample(metrics: Mapping[_K, Metric], seed: int) -> dict[_K, Floats]:
    """Each metric's bootstrap scores. All see the same draws of rows, so differences are paired."""
    counts = np.concatenate([metric.counts for metric in metrics.values()], 1)
    rng, rows = np.random.default_rng(seed), len(counts)
    draws = (np.bincount(rng.integers(rows, size=rows), minlength=rows) for _ in range(RESAMPLES))
    sums = np.stack([times @ counts for times in draws])
    ends = np.cumsum([metric.counts.shape[1] for metric in metrics.values()])
    return {
        key: np.array([metric.score(row) for row in metric_sums])
        for (key, metric), metric_sums in zip(
            metrics.items(), np.split(sums, ends[:-1], 1), strict=True
        )
    }


def interval(scores: Floats) -> list[float]:
    """The middle 95% of bootstrap scores."""
    return [float(bound) for bound in np.percentile(scores, [2.5, 97.5])]


def p_value(difference: float, differences: Floats) -> float:
    """Two-sided: how often resampling moves the difference by as much as its own size."""
    extreme = np.abs(differences - differences.mean()) >= abs(difference) - 1e-9
    return float((extreme.sum() + 1) / (len(differences) + 1))
