"""Picks the pairs of one corpus that are worth learning from."""

import itertools
import json
import random
from collections.abc import Callable, Sequence
from pathlib import Path

from builtin.filters import content_shift, is_good_target, is_rewording
from builtin.sources import Group, Source, read_groups
from otherwords.text.words import wording

Pair = tuple[str, str]

_MOST_SENTENCES = 16


def _directions(first: str, second: str, one_way: bool) -> list[Pair]:
    both = [(first, second)] if one_way else [(first, second), (second, first)]
    return [pair for pair in both if is_good_target(*pair)]


def _best_of_group(group: Group, source: Source, rng: random.Random) -> list[Pair]:
    sentences = group.sentences
    if len(sentences) > _MOST_SENTENCES:
        sentences = rng.sample(sentences, _MOST_SENTENCES)
    pairs = [
        pair
        for pair in itertools.combinations(sentences, 2)
        if is_rewording(*pair, source.least_change) and _directions(*pair, group.one_way)
    ]
    rng.shuffle(pairs)
    pairs.sort(key=_imbalance)
    return pairs[: source.pairs_per_group]


def _imbalance(pair: Pair) -> int:
    dropped, added = content_shift(*pair)
    return abs(dropped - added)


def select_pairs(
    source: Source, corpora: Path, cache: Path, agree: Callable[[Sequence[Pair]], list[Pair]]
) -> list[dict[str, str | None]]:
    """Rows of `source`, `target` and `family`. `agree` is slow, so they are kept in `cache`."""
    if cache.exists():
        rows: list[dict[str, str | None]] = json.loads(cache.read_text(encoding="utf-8"))
        return rows
    rng = random.Random(source.name)
    found: dict[frozenset[str], tuple[Pair, Group]] = {}
    for group in read_groups(source, corpora):
        for pair in _best_of_group(group, source, rng):
            found.setdefault(frozenset(map(wording, pair)), (pair, group))
    groups = dict(rng.sample(list(found.values()), min(len(found), source.most_pairs)))
    rows = [
        {"source": first, "target": second, "family": groups[pair].family}
        for pair in (agree(list(groups)) if source.loose else groups)
        for first, second in _directions(*pair, groups[pair].one_way)
    ]
    cache.parent.mkdir(parents=True, exist_ok=True)
    cache.write_text(json.dumps(rows), encoding="utf-8")
    return rows
