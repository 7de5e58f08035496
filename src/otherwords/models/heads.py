"""From the decoder's features to log-probabilities of the next token."""

from typing import Literal

import torch
from pydantic import Field
from torch import Tensor, nn

from otherwords.models.interface import Tensors
from otherwords.models.token_scores import token_scores
from otherwords.settings import Settings
from otherwords.text.tokenizer import UNKNOWN

_TINY = 1e-30


class SoftmaxSettings(Settings):
    """Selects the plain softmax over the vocabulary."""

    kind: Literal["softmax"] = "softmax"


class PointerSettings(Settings):
    """Selects the pointer-generator head, and what it copies from."""

    kind: Literal["pointer"] = "pointer"
    copy_from: tuple[Literal["source", "bag"], ...] = Field(("source",), min_length=1)


class SoftmaxHead(nn.Module):
    """Features are [positions, width], and each of `extras` is [positions, ...]."""

    reads: tuple[str, ...] = ()  # the names of the extras that it needs

    centre: Tensor
    spread: Tensor

    def __init__(self, width: int, vocabulary: int) -> None:
        super().__init__()
        self.output = nn.Linear(width, vocabulary)
        nn.init.zeros_(self.output.bias)
        self.register_buffer("centre", torch.zeros(width))
        self.register_buffer("spread", torch.ones(width))

    def balanced(self, features: Tensor) -> Tensor:
        """Returns the features after the shift and the scaling that `balance` chose."""
        return (features - self.centre) / self.spread

    def logits(self, features: Tensor) -> Tensor:
        """Returns the logits [positions, vocabulary]."""
        logits: Tensor = self.output(self.balanced(features))
        return logits

    @torch.no_grad()
    def balance(self, features: Tensor) -> None:
        """Evens out the factors of the logits for rounding, without changing the softmax.

        A few of T5's features are far larger than the rest, and would use up all of int8's range.
        Their mean moves into the bias, and their spread is shared with the weights (Xiao et al.
        2023). `features` are typical ones.
        """
        centre, weight = features.mean(0), self.output.weight / self.spread
        self.output.bias.add_(weight @ (centre - self.centre))
        weight = weight - weight.mean(0)
        ratios = (features.std(0, correction=0) + 1e-4) / (weight.std(0) + 1e-4)
        spread = (ratios / ratios.median()).sqrt().clamp(0.1, 100)
        self.output.weight.copy_(weight * spread)
        self.centre.copy_(centre)
        self.spread.copy_(spread)

    def forward(self, features: Tensor, extras: Tensors) -> Tensor:
        """Returns the log-probabilities [positions, vocabulary]."""
        return self.logits(features).log_softmax(-1, dtype=torch.float32)

    def score(self, features: Tensor, extras: Tensors, tokens: Tensor) -> Tensor:
        """[positions]: the log-probability of each of `tokens`."""
        tokens = torch.where(tokens < self.output.out_features, tokens, UNKNOWN)
        if torch.is_grad_enabled():
            return token_scores(self.balanced(features), self.output, tokens)
        return SoftmaxHead.forward(self, features, extras).gather(1, tokens[:, None])[:, 0]


class PointerHead(SoftmaxHead):
    """Mixes generating with copying by attention (See et al. 2017).

    A source's unknown words have ids past the vocabulary, so the distribution is that much wider.
    """

    def __init__(self, settings: PointerSettings, width: int, vocabulary: int) -> None:
        super().__init__(width, vocabulary)
        self._places = sorted(set(settings.copy_from))
        self.reads = tuple(f"{n}_{part}" for n in self._places for part in ("weights", "tokens"))
        self.gate = nn.Linear(width, 1 + len(self._places))

    def _shares(self, features: Tensor, extras: Tensors) -> tuple[Tensor, Tensor, Tensor]:
        """The chance [positions, 1] of generating; each copyable place's chance and token."""
        gates = self.gate(features).softmax(-1, dtype=torch.float32)
        probabilities = [
            gates[:, i : i + 1] * extras[f"{name}_weights"]
            for i, name in enumerate(self._places, 1)
        ]
        tokens = [extras[f"{name}_tokens"] for name in self._places]
        return gates[:, :1], torch.cat(probabilities, 1), torch.cat(tokens, 1)

    def forward(self, features: Tensor, extras: Tensors) -> Tensor:
        generate, probabilities, tokens = self._shares(features, extras)
        generated = self.logits(features).softmax(-1, dtype=torch.float32) * generate
        mixed = torch.cat([generated, torch.zeros_like(probabilities)], 1).scatter_add(
            1, tokens, probabilities
        )
        return (mixed + _TINY).log()

    def score(self, features: Tensor, extras: Tensors, tokens: Tensor) -> Tensor:
        generate, probabilities, copyable = self._shares(features, extras)
        matches = copyable == tokens[:, None]
        only_copied = (tokens >= self.output.out_features) & matches.any(1)
        generated = super().score(features, extras, tokens).exp() * generate[:, 0] * ~only_copied
        return (generated + (probabilities * matches).sum(1) + _TINY).log()
