"""The parts that a model is made of.

Memory is fixed for a source and has one row for each. State changes with each hypothesis. A
source's hypotheses are adjacent and equally many, so state has a whole multiple of memory's rows
and no memory is ever copied for a beam.
"""

from abc import ABC, abstractmethod
from typing import NamedTuple

import torch
from torch import Tensor, nn

Tensors = dict[str, Tensor]

MASKED = -1e9  # added to a logit; finite, so that a fully masked row gives no NaN


class Hidden(NamedTuple):
    """What a backbone's decoder hands to the head."""

    features: Tensor  # [rows, positions, width]
    state: Tensors
    extras: Tensors  # [rows, positions, ...]: what else a head may read
    penalties: Tensors  # [rows, positions]


class Truth(NamedTuple):
    """What is known of the right answer in training. Penalties are computed only if it is given."""

    target: Tensor  # [sources, length]
    bag: Tensor  # [sources, words], padded with negative numbers


class Backbone(nn.Module, ABC):
    """An encoder and a decoder that share an embedding."""

    embedding: nn.Embedding
    width: int  # of the encoder's states
    feature_width: int
    noise_width = 0  # of the noise that `decode` takes at each position

    @abstractmethod
    def encode(self, embedded: Tensor, unpadded: Tensor) -> Tensors:
        """Returns `states` [sources, length, width] and `summary` [sources, width]."""

    @abstractmethod
    def prepare(self, memory: Tensors) -> Tensors:
        """Turns the bottleneck's memory into what `start` and `decode` read."""

    @abstractmethod
    def start(self, memory: Tensors) -> Tensors:
        """The first state, one row a source."""

    @abstractmethod
    def decode(
        self, memory: Tensors, state: Tensors, tokens: Tensor, noise: Tensor | None
    ) -> Hidden:
        """Reads `tokens` [rows, positions]."""


class Bottleneck(nn.Module):
    """Memory in; memory, and penalties of shape [sources], out. This one changes nothing.

    It gets `source`, `tokens` (the same without copied words' ids), `unpadded`, `states` and
    `summary`. It may change those, and add `bag`, `bag_tokens` and `bag_unpadded` for the decoder
    and `latent` or `bag_scores` for analysis.
    """

    def anneal(self, step: int, steps: int) -> None:
        """Called before each update, for a bottleneck with a schedule."""

    def noise_shape(self, length: int) -> tuple[int, ...] | None:
        """The shape of the standard normal noise it takes for one source, if any."""
        return None

    def forward(
        self, memory: Tensors, backbone: Backbone, noise: Tensor | None, truth: Truth | None
    ) -> tuple[Tensors, Tensors]:
        """Returns the memory for the decoder, and with `truth` the penalties."""
        return memory, {}


def mask_bias(unpadded: Tensor) -> Tensor:
    """0 where `unpadded` is true, and a logit that no softmax will pick elsewhere."""
    return (1.0 - unpadded.to(torch.float32)) * MASKED


def standardise(states: Tensor) -> Tensor:
    """Each vector with mean 0 and variance 1."""
    centred = states - states.mean(-1, keepdim=True)
    return centred / (centred.pow(2).mean(-1, keepdim=True) + 1e-5).sqrt()


def masked_mean(states: Tensor, unpadded: Tensor) -> Tensor:
    """[sources, length, width] to [sources, width]."""
    weights = unpadded.to(states.dtype).unsqueeze(-1)
    return (states * weights).sum(1) / weights.sum(1)
