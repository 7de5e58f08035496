"""Whether a rewrite is good, by two small models that are not the good-rewrite rate's judges."""

from collections.abc import Sequence
from functools import cache, lru_cache

import torch

from builtin.entailment import MODEL
from otherwords.evaluation.judges import Judges
from otherwords.text.words import change
from otherwords.training.optimizer import uses_bfloat16
from otherwords.training.recipe import TrainingSettings

Pair = tuple[str, str]

_FLUENCY_MODEL = "distilbert/distilgpt2"
_ENOUGH = 0.2  # change
_SURE = 0.97  # entailment; a broken sentence often gets over 0.9
_STERN = 8
_EXTRA_LOSS = 0.5
_UNMASKED = {0xF0000 + i: f"X{i + 1}" for i in range(16)}  # the judges cannot read a mask


def _fastest() -> torch.autocast:
    native = uses_bfloat16(TrainingSettings(precision="auto"), torch.device("cpu"))
    return torch.autocast("cpu", torch.bfloat16, enabled=native)


@cache
def stand_ins() -> Judges:
    return Judges(MODEL, _FLUENCY_MODEL)


def good(pairs: Sequence[Pair]) -> set[Pair]:
    """The pairs whose rewrites pass, by stricter limits than the judges set."""
    judges, kept = stand_ins(), [pair for pair in pairs if change(*pair) >= _ENOUGH]
    texts = list(dict.fromkeys(text for pair in kept for text in pair))
    with _fastest():
        loss = dict(zip(texts, judges.losses(texts), strict=True))
        kept = [(source, text) for source, text in kept if loss[text] <= loss[source] + _EXTRA_LOSS]
        for order in (-1, 1):
            chances = judges.entailments([pair[::order] for pair in kept])
            kept = [pair for pair, chance in zip(kept, chances, strict=True) if chance > _SURE]
    return {*kept}


@lru_cache(1 << 12)
def reward(candidate: str, reference: str, source: str) -> float:
    """For REINFORCE: enough change, times entailment both ways."""
    candidate, source = candidate.translate(_UNMASKED), source.translate(_UNMASKED)
    if not (changed := min(1.0, change(source, candidate) / _ENOUGH)):
        return 0.0
    with _fastest():
        chances = stand_ins().entailments([(source, candidate), (candidate, source)])
    return changed * min(chances) ** _STERN
