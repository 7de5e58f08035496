"""What is in a data set, and what would make its scores misleading."""

import os
from collections.abc import Iterator, Mapping
from itertools import chain, combinations
from pathlib import Path
from typing import Any

import numpy as np

from otherwords.data.examples import Layout
from otherwords.data.folders import SPLITS, find_split
from otherwords.data.leaks import Fingerprints
from otherwords.data.reading import Skips, read_rows
from otherwords.errors import InputError

LONG = 50  # words; with their marks, about the 64 tokens that recipes allow by default


def check(*data: str | os.PathLike[str], layout: Layout | None = None) -> dict[str, Any]:
    """The report that `otherwords data check --json` fingerprints.

    `data` is a folder of splits, or files. Each is searched for rows of those before it.
    """
    fingerprints, parts = {}, {}
    for name, files in _parts([Path(path) for path in data]).items():
        skips = Skips()
        fingerprints[name] = Fingerprints(
            skips.sift(chain.from_iterable(read_rows(f, layout) for f in files))
        )
        if not fingerprints[name].size:
            why = f": skipped {skips}" if skips.counts else ""
            raise InputError(f"{files[0]} has no pairs{why}. Give a source and a reference a row.")
        parts[name] = describe(fingerprints[name]) | {"skipped": dict(skips.counts)}
    return {"splits": parts, "leaks": list(find_leaks(fingerprints))}


def _parts(paths: list[Path]) -> dict[str, list[Path]]:
    parts = {}
    for path in paths:
        if not path.is_dir():
            parts[path.name if path.name not in parts else str(path)] = [path]
            continue
        splits = {name: files for name in SPLITS if (files := find_split(path, name))}
        if not splits:
            raise InputError(f"{path} has no train, valid or test file. Give a file instead.")
        parts |= {f"{path}/{name}" if paths[1:] else name: files for name, files in splits.items()}
    return parts


def describe(fingerprints: Fingerprints) -> dict[str, Any]:
    """Returns a split's sizes, lengths and counts of repeats."""
    lengths = {
        f"{side}_words": {
            "mean": round(float(words.mean()), 1),
            "p95": int(np.percentile(words, 95)),
            "most": int(words.max()),
        }
        for side, words in zip(("source", "reference"), fingerprints.lengths, strict=True)
    }
    return {
        "rows": fingerprints.size,
        "pairs": len(fingerprints.pairs),
        **lengths,
        "long": int((np.maximum(*fingerprints.lengths) > LONG).sum()),
        "duplicates": int((np.diff(np.sort(fingerprints.pairs)) == 0).sum()),
        "identical": int((fingerprints.sources == fingerprints.references).sum()),
    }


def find_leaks(fingerprints: Mapping[str, Fingerprints]) -> Iterator[dict[str, Any]]:
    """Percentages of the rows of each split that an earlier one has."""
    for earlier, later in combinations(fingerprints, 2):
        leaks = fingerprints[later].leaks_from(fingerprints[earlier])._asdict()
        shares = {name: 100 * float(flags.mean()) for name, flags in leaks.items()}
        yield {"split": later, "found_in": earlier} | shares


def leak_warning(leak: Mapping[str, Any]) -> str | None:
    """Returns a sentence about a leak between two splits, or None if there is none."""
    if not leak["shared_sentence"]:
        return None
    return (
        "{same_pair:.1f}% of the {split} pairs are in {found_in}, {same_source:.1f}% of its "
        "sources are, and {shared_sentence:.1f}% of its rows share a sentence with it. Such "
        "rows inflate scores; otherwords data split makes splits without them."
    ).format(**leak)
