"""T5 (Raffel et al. 2020), written for a cache that search can reorder and ONNX can trace."""

import math
from typing import Literal, Self

import torch
from pydantic import Field, NonNegativeInt, PositiveInt, model_validator
from torch import Tensor, nn
from torch.nn import functional

from otherwords.models.dropout import Dropout
from otherwords.models.interface import MASKED, Backbone, Hidden, Tensors, mask_bias, masked_mean
from otherwords.settings import Settings


class T5Shape(Settings):
    """The sizes of a T5."""

    width: PositiveInt
    inner_width: PositiveInt
    heads: PositiveInt
    head_width: PositiveInt
    encoder_depth: PositiveInt
    decoder_depth: PositiveInt
    gated: bool = True
    buckets: PositiveInt = 32
    reach: PositiveInt = 128


class T5Settings(Settings):
    """The settings of a T5 backbone."""

    kind: Literal["t5"] = "t5"
    pretrained: str = "google/flan-t5-small"  # empty for random weights of `shape`
    decoder_layers: tuple[NonNegativeInt, ...] = ()  # the pretrained layers to keep; () for all
    frozen_encoder_layers: NonNegativeInt = 0
    freeze_embeddings: bool = True
    dropout: float = Field(0.1, ge=0, lt=1)
    shape: T5Shape | None = None  # filled in from the pretrained model

    @model_validator(mode="after")
    def _has_shape(self) -> Self:
        if not self.pretrained and (self.shape is None or self.decoder_layers):
            raise ValueError("a T5 that is not pretrained needs a shape, and no decoder_layers")
        return self


class _Norm(nn.Module):
    """Root mean square normalisation."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.ones(width))

    def forward(self, states: Tensor) -> Tensor:
        # In this form onnxruntime fuses it into one operation.
        return states / (states.pow(2).mean(-1, keepdim=True) + 1e-6).sqrt() * self.weight


class _Attention(nn.Module):
    """Multi-head attention, without the scaling that T5 leaves out."""

    def __init__(self, shape: T5Shape) -> None:
        super().__init__()
        self._heads, self._head_width = shape.heads, shape.head_width
        inner = shape.heads * shape.head_width
        self.norm = _Norm(shape.width)
        self.q, self.k, self.v = (nn.Linear(shape.width, inner, bias=False) for _ in range(3))
        self.o = nn.Linear(inner, shape.width, bias=False)

    def _split(self, states: Tensor, rows: int) -> Tensor:
        return states.reshape(rows, -1, self._heads, self._head_width).transpose(1, 2)

    def keys_and_values(self, states: Tensor) -> tuple[Tensor, Tensor]:
        """Each [rows, heads, length, head width]."""
        rows = states.shape[0]
        return self._split(self.k(states), rows), self._split(self.v(states), rows)

    def forward(self, normed: Tensor, keys: Tensor, values: Tensor, bias: Tensor) -> Tensor:
        # Hypotheses that share a row of keys become further queries of that row.
        queries = self._split(self.q(normed), keys.shape[0])
        if self.training:
            mask = bias.contiguous()
            mixed = functional.scaled_dot_product_attention(queries, keys, values, mask, scale=1.0)
        else:  # the exporter would add operations of its own to the fused form
            mixed = (queries @ keys.transpose(2, 3) + bias).softmax(-1) @ values
        mixed = mixed.transpose(1, 2)
        result: Tensor = self.o(mixed.reshape(normed.shape[0], -1, self.o.in_features))
        return result


class _FeedForward(nn.Module):
    """The feed-forward block, gated or plain."""

    def __init__(self, shape: T5Shape) -> None:
        super().__init__()
        self.norm = _Norm(shape.width)
        self.up = nn.Linear(shape.width, shape.inner_width, bias=False)
        self.gate = nn.Linear(shape.width, shape.inner_width, bias=False) if shape.gated else None
        self.down = nn.Linear(shape.inner_width, shape.width, bias=False)

    def forward(self, states: Tensor) -> Tensor:
        normed = self.norm(states)
        if self.gate is None:
            inner = self.up(normed).relu()
        else:
            inner = functional.gelu(self.gate(normed), approximate="tanh") * self.up(normed)
        result: Tensor = self.down(inner)
        return result


class _Layer(nn.Module):
    """Self-attention, then in a decoder attention to the source, then a feed-forward block."""

    def __init__(self, shape: T5Shape, dropout: float, decoder: bool) -> None:
        super().__init__()
        self.own = _Attention(shape)
        if decoder:
            self.cross = _Attention(shape)
        self.feed = _FeedForward(shape)
        self.drop = Dropout(dropout)

    def forward(
        self,
        states: Tensor,
        bias: Tensor,
        past: tuple[Tensor, Tensor] | None = None,
        source: tuple[Tensor, Tensor, Tensor] | None = None,
    ) -> tuple[Tensor, Tensor, Tensor]:
        normed = self.own.norm(states)
        keys, values = self.own.keys_and_values(normed)
        if past is not None:
            keys = torch.cat([past[0].to(keys.dtype), keys], 2)
            values = torch.cat([past[1].to(values.dtype), values], 2)
        states = states + self.drop(self.own(normed, keys, values, bias))
        if source is not None:
            states = states + self.drop(self.cross(self.cross.norm(states), *source))
        return states + self.drop(self.feed(states)), keys, values


class _Positions(nn.Module):
    """The bias that attention gets for how far a key is from its query."""

    buckets: Tensor

    def __init__(self, shape: T5Shape, causal: bool) -> None:
        super().__init__()
        self._reach, self._causal = shape.reach, causal
        self.weight = nn.Parameter(torch.randn(shape.buckets, shape.heads))
        offsets = torch.arange(-shape.reach, shape.reach + 1)
        count = shape.buckets if causal else shape.buckets // 2
        exact, distance = count // 2, offsets.abs()
        far = (distance.clamp(min=1) / exact).log() / math.log(shape.reach / exact)
        far = (exact + (far * (count - exact)).long()).clamp(max=count - 1)
        buckets = torch.where(distance < exact, distance, far)
        if not causal:
            buckets = buckets + count * (offsets > 0)
        self.register_buffer("buckets", buckets, persistent=False)

    def forward(self, first: int, total: int) -> Tensor:
        """[heads, queries, keys] for queries `first` to `total` and keys 0 to `total`."""
        keys = torch.arange(total, device=self.weight.device)
        offsets = keys[None, :] - keys[first:, None]
        buckets = self.buckets[offsets.clamp(-self._reach, self._reach) + self._reach]
        bias = functional.embedding(buckets, self.weight).permute(2, 0, 1)
        return bias + (offsets > 0).to(bias.dtype) * MASKED if self._causal else bias


class T5(Backbone):
    """A bag, if the memory has one, joins the source as further things to attend to."""

    def __init__(self, settings: T5Settings, vocabulary: int) -> None:
        super().__init__()
        assert settings.shape is not None
        self._shape = shape = settings.shape
        self.width = self.feature_width = shape.width
        self.embedding = nn.Embedding(vocabulary, shape.width)
        frozen = settings.frozen_encoder_layers
        self.encoder = nn.ModuleList(
            _Layer(shape, settings.dropout * (depth >= frozen), decoder=False)
            for depth in range(shape.encoder_depth)
        )
        self.decoder = nn.ModuleList(
            _Layer(shape, settings.dropout, decoder=True) for _ in range(shape.decoder_depth)
        )
        self.encoder_positions = _Positions(shape, causal=False)
        self.decoder_positions = _Positions(shape, causal=True)
        self.encoder_norm, self.decoder_norm = _Norm(shape.width), _Norm(shape.width)
        self.embedding.requires_grad_(not settings.freeze_embeddings)
        self.encoder_positions.requires_grad_(not frozen)
        self.encoder[:frozen].requires_grad_(False)

    def encode(self, embedded: Tensor, unpadded: Tensor) -> Tensors:
        states = embedded
        bias = self.encoder_positions(0, unpadded.shape[1]) + mask_bias(unpadded)[:, None, None, :]
        for layer in self.encoder:
            states, _, _ = layer(states, bias)
        states = self.encoder_norm(states)
        return {"states": states, "summary": masked_mean(states, unpadded)}

    def prepare(self, memory: Tensors) -> Tensors:
        states, bias = memory["states"], mask_bias(memory["unpadded"])
        if "bag" in memory:
            states = torch.cat([states, memory["bag"].to(states.dtype)], 1)
            bias = torch.cat([bias, mask_bias(memory["bag_unpadded"])], 1)
        prepared = {"bias": bias[:, None, None, :]}
        for depth, layer in enumerate(self.decoder):
            assert isinstance(layer, _Layer)
            prepared[f"keys{depth}"], prepared[f"values{depth}"] = layer.cross.keys_and_values(
                states
            )
        return prepared

    def start(self, memory: Tensors) -> Tensors:
        # The caches start empty: [sources, heads, 0, head width].
        return {name: tensor[:, :, :0] for name, tensor in memory.items() if name != "bias"}

    def decode(
        self, memory: Tensors, state: Tensors, tokens: Tensor, noise: Tensor | None
    ) -> Hidden:
        states = self.embedding(tokens)
        done = state["keys0"].shape[2]
        bias = self.decoder_positions(done, done + tokens.shape[1])
        after = {}
        for depth, layer in enumerate(self.decoder):
            keys, values = f"keys{depth}", f"values{depth}"
            source = memory[keys], memory[values], memory["bias"]
            states, after[keys], after[values] = layer(
                states, bias, (state[keys], state[values]), source
            )
        return Hidden(self.decoder_norm(states), after, {}, {})
