"""Scores only the tokens that a source is likely to need, which is most of a step's cost saved.

A source's shortlist is the common tokens and its own. It owes nothing to the other sources of a
batch, so they cannot change its result.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from otherwords.models.heads import SoftmaxHead
from otherwords.models.interface import MASKED, Tensors
from otherwords.text.tokenizer import PAD


class Shortlist(nn.Module):
    """Log-probabilities have a column for each common token, and then one for each own token."""

    common: Tensor
    common_columns: Tensor

    def __init__(self, common: Sequence[int], vocabulary: int) -> None:
        super().__init__()
        self._size, columns = len(common), torch.full((vocabulary,), len(common))
        columns[list(common)] = torch.arange(len(common))
        self.register_buffer("common", torch.tensor(common))
        self.register_buffer("common_columns", columns.int())

    def prepare(self, head: SoftmaxHead, own: Tensor) -> Tensors:
        """`own` is [sources, tokens], and may repeat itself or the common tokens."""
        own = torch.where(own < head.output.out_features, own, PAD)
        first = (own[:, :, None] == own[:, None, :]).int().argmax(2) == torch.arange(own.shape[1])
        own = own * (first & (self.common_columns[own] == self._size))
        own = own.topk((own != PAD).sum(1).max().clamp(min=1))[0]  # type: ignore[arg-type]
        # The first own column is always dead. Tokens that are on neither list point at it.
        own = torch.cat([torch.full_like(own[:, :1], PAD), own], 1)
        columns = self._size + torch.arange(own.shape[1]) * (own != PAD)
        table = self.common_columns.expand(own.shape[0], -1).scatter(1, own, columns.int())
        return {
            "tokens": own,
            "columns": table,
            "weights": functional.embedding(own, head.output.weight).transpose(1, 2),
            "bias": torch.where(own != PAD, head.output.bias[own], MASKED)[:, None, :],
        }

    def forward(self, head: SoftmaxHead, features: Tensor, own: Tensors) -> Tensor:
        features = head.balanced(features)
        weight = functional.embedding(self.common, head.output.weight)
        common = functional.linear(features, weight, head.output.bias[self.common])
        grouped = features.reshape(own["tokens"].shape[0], -1, head.output.in_features)
        rest = (grouped @ own["weights"] + own["bias"]).flatten(0, 1)
        return torch.cat([common, rest], 1).log_softmax(1)

    def tokens(self, columns: Tensor, own: Tensors) -> Tensor:
        places = (columns - self._size).clamp(min=0).reshape(own["tokens"].shape[0], -1)
        rest = own["tokens"].gather(1, places).reshape_as(columns)
        common = self.common[columns.clamp(max=self._size - 1)]
        return torch.where(columns < self._size, common, rest)

    def columns(self, tokens: Tensor, own: Tensors) -> Tensor:
        tokens = torch.where(tokens < len(self.common_columns), tokens, PAD)
        grouped = tokens.reshape(own["tokens"].shape[0], -1)
        return own["columns"].gather(1, grouped).reshape_as(tokens).long()
