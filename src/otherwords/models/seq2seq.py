"""The one model class: a backbone, a bottleneck and a head."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from otherwords.models.heads import SoftmaxHead
from otherwords.models.interface import Backbone, Bottleneck, Tensors, Truth
from otherwords.text.tokenizer import PAD, UNKNOWN


class Encoded(NamedTuple):
    """What the encoder and the bottleneck make of a batch of sources."""

    memory: Tensors
    penalties: Tensors  # [sources]
    inner: Tensors  # the bottleneck's own output, for analysis

    def vectors(self) -> Tensor:
        """[vectors, width]: the posterior means, or without any the encoder's states."""
        vectors = self.inner.get("latent", self.inner["states"])
        return vectors if vectors.dim() == 2 else vectors[self.inner["unpadded"]]


class Decoded(NamedTuple):
    """What the decoder and the head make of some positions."""

    log_probs: Tensor  # [chosen positions, tokens], or [chosen positions] of the scored tokens
    state: Tensors
    penalties: Tensors  # [chosen positions]


class Seq2Seq(nn.Module):
    """Noise is an input, always standard normal. Without it the model takes its means."""

    def __init__(self, backbone: Backbone, bottleneck: Bottleneck, head: SoftmaxHead) -> None:
        super().__init__()
        self.backbone, self.bottleneck, self.head = backbone, bottleneck, head

    def encode(
        self,
        source: Tensor,
        noise: Tensor | None = None,
        truth: Truth | None = None,
        steering: Tensors | None = None,
    ) -> Encoded:
        """`source` is [sources, length], padded with PAD. `steering` goes to the bottleneck."""
        tokens, unpadded = self.known(source), source != PAD
        memory = self.backbone.encode(self.backbone.embedding(tokens), unpadded)
        memory |= {"source": source, "tokens": tokens, "unpadded": unpadded} | (steering or {})
        memory, penalties = self.bottleneck(memory, self.backbone, noise, truth)
        return Encoded(self.backbone.prepare(memory), penalties, memory)

    def start(self, memory: Tensors, width: int = 1) -> Tensors:
        """The first state, with `width` rows for each source."""
        state = self.backbone.start(memory)
        return state if width == 1 else {k: v.repeat_interleave(width, 0) for k, v in state.items()}

    def decode(
        self,
        memory: Tensors,
        state: Tensors,
        tokens: Tensor,
        noise: Tensor | None = None,
        chosen: Tensor | None = None,
        scored: Tensor | None = None,
    ) -> Decoded:
        """Reads `tokens` [rows, positions], one position or many.

        The head is costly, so it runs only at the `chosen` positions, which are a mask or a list
        of flat places. With `scored`, it gives only the log-probabilities of those next tokens.
        """
        if chosen is not None and chosen.dtype == torch.bool:
            chosen = chosen.flatten().nonzero()[:, 0]

        def select(tensor: Tensor) -> Tensor:
            flat = tensor.flatten(0, 1)
            return flat if chosen is None else flat[chosen]

        hidden = self.backbone.decode(memory, state, self.known(tokens), noise)
        features = select(hidden.features)
        extras = {name: select(hidden.extras[name]) for name in self.head.reads}
        if scored is None:
            log_probs = self.head(features, extras)
        else:
            log_probs = self.head.score(features, extras, select(scored))
        return Decoded(log_probs, hidden.state, {k: select(v) for k, v in hidden.penalties.items()})

    def known(self, tokens: Tensor) -> Tensor:
        """`tokens`, with UNKNOWN for the words that only their source has an id for."""
        return torch.where(tokens < self.backbone.embedding.num_embeddings, tokens, UNKNOWN)
