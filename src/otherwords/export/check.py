"""Compares exported graphs with the torch model, step by step on real pairs."""

import numpy as np

from otherwords.data.batches import Batch
from otherwords.search.engine import Engine, Noise
from otherwords.search.stepper import Floats
from otherwords.text.tokenizer import PAD, START

_ALL_TOKENS = 1 << 30
_WIDTH = 3  # rows for each source: not the number that the graphs were traced with


def _distributions(engine: Engine, batch: Batch) -> Floats:
    """[real target positions, tokens]: the next token's probabilities along each target."""
    sources = np.arange(len(batch.source))
    stepper = engine.begin(batch.source, Noise(sources.tolist(), 1.0))
    parents, tokens = sources.repeat(_WIDTH), np.full(len(sources) * _WIDTH, START)
    steps = []
    for target in batch.target.T:
        found, log_probs = stepper.advance(parents, tokens, sources, _ALL_TOKENS)
        by_token = np.take_along_axis(log_probs, found.argsort(1), 1)
        steps.append(np.exp(by_token[::_WIDTH][target != PAD]))
        parents, tokens = np.arange(len(tokens)), target.repeat(_WIDTH)
    return np.concatenate(steps)


def distances(reference: Engine, others: list[Engine], batch: Batch) -> list[float]:
    """For each of `others`, the mean share of probability that it puts elsewhere."""
    expected = _distributions(reference, batch)
    return [float(abs(_distributions(e, batch) - expected).sum(1).mean() / 2) for e in others]
