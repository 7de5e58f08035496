"""Compares exported graphs with the torch model, step by step on real pairs."""

import numpy as np

from otherwords.data.batches import Batch
from otherwords.search.engine import Engine
from otherwords.search.noise import Noise
from otherwords.search.stepper import Floats
from otherwords.text.tokenizer import PAD, START

_ALL_TOKENS = 1 << 30
_WIDTH = 3  # rows for each source: not the number that the graphs were traced with


def _distributions(engine: Engine, batch: Batch, width: int) -> Floats:
    """[real target positions, tokens]: the next token's probabilities along each target."""
    sources = np.arange(len(batch.source))
    stepper = engine.begin(batch.source, Noise(sources.tolist(), 1.0))
    parents, tokens = sources.repeat(_WIDTH), np.full(len(sources) * _WIDTH, START)
    steps = []
    for target in batch.target.T:
        asked = np.stack([target, batch.source[:, 0]], 1).repeat(_WIDTH, 0)
        results = stepper.advance(parents, tokens, sources, _ALL_TOKENS, asked)
        best_tokens, log_probs, answers = (part[::_WIDTH][target != PAD] for part in results)
        probabilities = np.zeros((len(best_tokens), width), np.float32)
        places = (
            np.arange(len(best_tokens))[:, None],
            best_tokens.clip(max=width - 1),
        )  # the rest have no mass
        np.add.at(probabilities, places, np.exp(log_probs))
        # What is asked by name must agree with the list, so any gap counts as a distance too.
        named = np.take_along_axis(probabilities, asked[::_WIDTH][target != PAD], 1)
        steps.append(np.hstack([probabilities, np.exp(answers) - named]))
        parents, tokens = np.arange(len(tokens)), target.repeat(_WIDTH)
    return np.concatenate(steps)


def distances(
    reference: Engine, others: list[Engine], batch: Batch, vocabulary: int
) -> list[float]:
    """For each of `others`, the mean share of probability that it puts elsewhere."""
    width = vocabulary + batch.source.shape[1]  # a pointer can say its source's unknown words
    expected, *compared = (_distributions(engine, batch, width) for engine in (reference, *others))
    return [float(abs(distribution - expected).sum(1).mean() / 2) for distribution in compared]
