"""Paired tests between rows, from the bootstrap scores in their records.

Every row is resampled with the same seed, so the draws pair up although rows are scored apart.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from otherwords.comparison.records import Record
from otherwords.comparison.study import Run, Study
from otherwords.metrics.metric import interval, p_value


def part_of(record: Record, unleaked: bool) -> dict[str, Any]:
    """Returns a record's scores on all test rows, or on the unleaked ones."""
    scores: dict[str, Any] = record["scores"]
    return dict(scores.get("unleaked", {})) if unleaked else scores


def paired_tests(study: Study, records: Mapping[Run, Record]) -> Iterator[dict[str, Any]]:
    """A row of several seeds counts as their mean, once all of them are finished."""
    finished = {
        name: [records[run] for run in study.runs(name)]
        for name in study.rows
        if all(run in records for run in study.runs(name))
    }
    pairs = [(a, b) for a in finished for b in study.rows[a].against if b in finished]
    for unleaked in (False, True):
        for first, second in pairs:
            systems = [
                [part_of(record, unleaked).get("system", {}) for record in finished[name]]
                for name in (first, second)
            ]
            for metric in study.tested:
                if all(metric in s.get("resampled", {}) for seeds in systems for s in seeds):
                    names = {"first": first, "second": second, "metric": metric}
                    yield names | {"unleaked": unleaked} | _test(systems, metric)


def _test(systems: Sequence[Sequence[dict[str, Any]]], metric: str) -> dict[str, Any]:
    values = [[system[metric] for system in seeds] for seeds in systems]
    draws = [np.mean([system["resampled"][metric] for system in seeds], 0) for seeds in systems]
    difference = float(np.mean(values[0]) - np.mean(values[1]))
    return {
        "difference": difference,
        "interval": interval(draws[0] - draws[1]),
        "p": p_value(difference, draws[0] - draws[1]),
        "seed_ranges": [[min(seeds), max(seeds)] if len(seeds) > 1 else None for seeds in values],
    }
