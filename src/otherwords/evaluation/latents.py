"""A model's latent vectors for some data, and what they cost in KL."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from otherwords.bundle import Bundle
from otherwords.data.examples import Example
from otherwords.evaluation.outputs import encode_source
from otherwords.learning.objective import ACTIVE_VARIANCE
from otherwords.learning.rollout import teacher_forced
from otherwords.models.interface import Truth
from otherwords.models.loading import load_model
from otherwords.models.seq2seq import Encoded, Seq2Seq
from otherwords.search.job import pad
from otherwords.text.tokenizer import PAD

_BATCH = 128
_MOST_BYTES = 2**31


class Latents(NamedTuple):
    """The vectors of one latent space, its name, and its KL and active units."""

    space: str
    vectors: NDArray[np.float32]
    figures: dict[str, float]


class _Moments:
    """The running sums that give each dimension's variance."""

    def __init__(self) -> None:
        self.count, self._sums = 0, torch.zeros(2, 1, dtype=torch.float64)

    def add(self, vectors: torch.Tensor) -> None:
        exact = vectors.double()
        self._sums = self._sums + torch.stack([exact.sum(0), exact.square().sum(0)])
        self.count += len(vectors)

    def active_units(self) -> int:
        means, squares = self._sums / self.count
        return int((squares - means**2 > ACTIVE_VARIANCE).sum())


@torch.no_grad()
def collect(model: Bundle, examples: Sequence[Example], most: int) -> Latents:
    """Up to `most` vectors, from the first examples. Wide ones are fewer, to stay within 2 GB."""
    network, tokenizer = load_model(model), model.tokenizer()
    store, filled, sources = np.zeros((0, 0), np.float32), 0, 0
    penalties: dict[str, float] = defaultdict(float)
    moments, sentence_moments = _Moments(), _Moments()
    for start in range(0, len(examples), _BATCH):
        batch = examples[start : start + _BATCH]
        texts = [
            (encode_source(text, tokenizer, model), (*references, text)[0])
            for text, references, *_ in batch
        ]
        source = torch.from_numpy(pad([s.ids for s, _ in texts], PAD))
        targets = [tokenizer.encode_target(t, s)[: model.manifest.max_length] for s, t in texts]
        target = torch.from_numpy(pad(targets, PAD))
        encoded = network.encode(source, truth=Truth(target, target[:, :0]))
        space, vectors, costs = _vectors(network, encoded, target)
        if not start:
            width = vectors.shape[1]
            store = np.empty((min(most, _MOST_BYTES // (4 * width)), width), np.float32)
        vectors, sources = vectors[: len(store) - filled], sources + len(batch)
        store[filled : filled + len(vectors)] = vectors.numpy()
        moments.add(vectors)
        if network.backbone.noise_width and "latent" in encoded.inner:
            sentence_moments.add(encoded.vectors())
        for name in sorted(costs.keys() & {"kl", "attention_kl"}):
            penalties[name] += costs[name].sum().item()
        if (filled := filled + len(vectors)) == len(store):
            break
    figures = {name: total / sources for name, total in penalties.items()}
    figures["active_units"] = moments.active_units()
    if sentence_moments.count:  # variational attention has a latent besides its contexts
        figures["sentence_active_units"] = sentence_moments.active_units()
    return Latents(space, store[:filled], figures)


def _vectors(
    network: Seq2Seq, encoded: Encoded, target: torch.Tensor
) -> tuple[str, torch.Tensor, dict[str, torch.Tensor]]:
    if not network.backbone.noise_width:
        space = "posterior means" if "latent" in encoded.inner else "encoder states"
        return space, encoded.vectors(), encoded.penalties
    path, memory = teacher_forced(target), encoded.memory
    hidden = network.backbone.decode(memory, network.start(memory), network.known(path.fed), None)
    penalties = {name: each[path.unpadded] for name, each in hidden.penalties.items()}
    return (
        "attention contexts",
        hidden.extras["context"][path.unpadded],
        encoded.penalties | penalties,
    )
