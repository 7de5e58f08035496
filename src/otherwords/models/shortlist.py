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

    def prepare(self, head: SoftmaxHead, source_tokens: Tensor) -> Tensors:
        """`own` is [sources, tokens], and may repeat itself or the common tokens."""
        source_tokens = torch.where(source_tokens < head.output.out_features, source_tokens, PAD)
        places = torch.arange(source_tokens.shape[1], device=source_tokens.device)
        first = (source_tokens[:, :, None] == source_tokens[:, None, :]).int().argmax(2) == places
        source_tokens = source_tokens * (first & (self.common_columns[source_tokens] == self._size))
        source_tokens = source_tokens.topk((source_tokens != PAD).sum(1).max().clamp(min=1))[0]  # type: ignore[arg-type]
        # The first own column is always dead. Tokens that are on neither list point at it.
        source_tokens = torch.cat([torch.full_like(source_tokens[:, :1], PAD), source_tokens], 1)
        places = torch.arange(source_tokens.shape[1], device=source_tokens.device)
        columns = self._size + places * (source_tokens != PAD)
        table = self.common_columns.expand(source_tokens.shape[0], -1).scatter(
            1, source_tokens, columns.int()
        )
        return {
            "tokens": source_tokens,
            "columns": table,
            "weights": functional.embedding(source_tokens, head.output.weight).transpose(1, 2),
            "bias": torch.where(source_tokens != PAD, head.output.bias[source_tokens], MASKED)[
                :, None, :
            ],
        }

    def forward(self, head: SoftmaxHead, features: Tensor, shortlist: Tensors) -> Tensor:
        """Returns each row's log-probabilities over the common tokens and its source's own."""
        features = head.balanced(features)
        weight = functional.embedding(self.common, head.output.weight)
        common = functional.linear(features, weight, head.output.bias[self.common])
        grouped = features.reshape(shortlist["tokens"].shape[0], -1, head.output.in_features)
        rest = (grouped @ shortlist["weights"] + shortlist["bias"]).flatten(0, 1)
        return torch.cat([common, rest], 1).log_softmax(1)

    def tokens(self, columns: Tensor, shortlist: Tensors) -> Tensor:
        """Returns the tokens that some columns stand for."""
        places = (columns - self._size).clamp(min=0).reshape(shortlist["tokens"].shape[0], -1)
        rest = shortlist["tokens"].gather(1, places).reshape_as(columns)
        common = self.common[columns.clamp(max=self._size - 1)]
        return torch.where(columns < self._size, common, rest)

    def columns(self, tokens: Tensor, shortlist: Tensors) -> Tensor:
        """Returns the columns of some tokens. One that is not listed gets the dead column."""
        tokens = torch.where(tokens < len(self.common_columns), tokens, PAD)
        grouped = tokens.reshape(shortlist["tokens"].shape[0], -1)
        return shortlist["columns"].gather(1, grouped).reshape_as(tokens).long()
