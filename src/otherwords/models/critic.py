"""The critic: a DeBERTa-v3 cross-encoder (He et al. 2021) that reads a source and a rewrite."""

import json
import math

import torch
from pydantic import Field, NonNegativeInt, PositiveInt
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from otherwords.errors import InputError
from otherwords.models.dropout import Dropout
from otherwords.models.interface import Tensors, mask_bias
from otherwords.models.pretrained import locate
from otherwords.settings import Settings
from otherwords.text.pair_tokenizer import PAIR_PAD, PAIR_SEPARATOR

MARKS = "ymgc"  # sound, meaning differs, bad grammar, copy

_REACH = 512  # the distance at which relative positions stop being told apart
_NORM_EPSILON = 1e-7
_NOVELTY_GAIN = 10.0  # lets the vectors that start from zero learn faster than pretrained weights


class CriticShape(Settings):
    """The sizes of a DeBERTa encoder."""

    width: PositiveInt
    inner_width: PositiveInt
    heads: PositiveInt
    depth: PositiveInt
    buckets: PositiveInt = 256


class CriticSettings(Settings):
    """The `critic` table of a recipe."""

    pretrained: str = "cross-encoder/nli-deberta-v3-xsmall"
    vocabulary: int = Field(30000, ge=300)
    extra_text: str = ""  # a file in the data folder, counted too when choosing tokens
    max_length: int = Field(256, ge=8, le=512)  # tokens of a source and its rewrite together
    frozen_layers: NonNegativeInt = 0
    dropout: float = Field(0.0, ge=0, lt=1)
    shape: CriticShape | None = None  # filled in from the pretrained model


class _Layer(nn.Module):
    """One DeBERTa layer: disentangled attention, and then a feed-forward block."""

    def __init__(self, shape: CriticShape, dropout: float) -> None:
        super().__init__()
        width = shape.width
        self._heads, self._head_width = shape.heads, width // shape.heads
        self.query, self.key = nn.Linear(width, width), nn.Linear(width, width)
        self.value, self.output = nn.Linear(width, width), nn.Linear(width, width)
        self.up = nn.Linear(width, shape.inner_width)
        self.down = nn.Linear(shape.inner_width, width)
        self.attention_norm = nn.LayerNorm(width, _NORM_EPSILON)
        self.feed_norm = nn.LayerNorm(width, _NORM_EPSILON)
        self.novelty = nn.Parameter(torch.zeros(width))
        self.drop = Dropout(dropout)

    def _split(self, states: Tensor) -> Tensor:
        """Turns [rows, length, width] into [rows, heads, length, head width]."""
        return states.reshape(states.shape[0], -1, self._heads, self._head_width).transpose(1, 2)

    def forward(
        self, states: Tensor, novel: Tensor, positions: Tensor, offsets: Tensor, bias: Tensor
    ) -> Tensor:
        """`offsets` [rows, heads, queries, keys] index the relative `positions` [1, n, width]."""
        states = states + novel * (self.novelty * _NOVELTY_GAIN)
        queries, keys = self._split(self.query(states)), self._split(self.key(states))
        # Disentangled attention: content with content, and each side's content with the distance.
        from_query = queries @ self._split(self.key(positions)).transpose(2, 3)
        from_key = self._split(self.query(positions)) @ keys.transpose(2, 3)
        logits = queries @ keys.transpose(2, 3)
        logits = logits + from_query.gather(3, offsets) + from_key.gather(2, offsets)
        weights = (logits * (3 * self._head_width) ** -0.5 + bias).softmax(-1)
        mixed = (weights @ self._split(self.value(states))).transpose(1, 2).flatten(2)
        states = self.attention_norm(states + self.drop(self.output(mixed)))
        inner = functional.gelu(self.up(states))
        result: Tensor = self.feed_norm(states + self.drop(self.down(inner)))
        return result


class CriticModel(nn.Module):
    """Gives a logit for each of `MARKS`, and then one for each style.

    Every layer is also told which tokens the other sentence lacks, since faults lie among those.
    """

    buckets: Tensor
    calibration: Tensor  # the slope and the intercept of Platt scaling

    def __init__(self, settings: CriticSettings, vocabulary: int, styles: int) -> None:
        super().__init__()
        assert settings.shape is not None
        self._shape = shape = settings.shape
        self.embedding = nn.Embedding(vocabulary, shape.width)
        self.embedding_norm = nn.LayerNorm(shape.width, _NORM_EPSILON)
        self.positions = nn.Embedding(2 * shape.buckets, shape.width)
        self.positions_norm = nn.LayerNorm(shape.width, _NORM_EPSILON)
        self.layers = nn.ModuleList(_Layer(shape, settings.dropout) for _ in range(shape.depth))
        self.pooler = nn.Linear(shape.width, shape.width)
        self.marks = nn.Linear(shape.width, len(MARKS))
        self.styles = nn.Linear(shape.width, max(styles, 1))
        self._style_count = styles
        self.register_buffer("buckets", _log_buckets(shape.buckets), persistent=False)
        self.register_buffer("calibration", torch.tensor([1.0, 0.0]))
        inputs = self.embedding, self.embedding_norm, self.positions, self.positions_norm
        for frozen in (*inputs, self.layers[: settings.frozen_layers]):
            frozen.requires_grad_(False)

    def forward(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        """Returns the logits of the marks and of the styles for `tokens` [rows, length]."""
        rows, length = tokens.shape
        present = tokens != PAIR_PAD
        places = torch.arange(length, device=tokens.device)
        distances = torch.arange(1 - length, length, device=tokens.device)
        positions = self.positions_norm(self.positions(self.buckets[distances + _REACH]))[None]
        offsets = places[:, None] - places[None, :] + length - 1
        offsets = offsets.expand(rows, self._shape.heads, length, length)
        in_rewrite = (tokens == PAIR_SEPARATOR).long().cumsum(1) > 0
        opposite = in_rewrite[:, :, None] != in_rewrite[:, None, :]
        shared = ((tokens[:, :, None] == tokens[:, None, :]) & opposite).long().sum(2)
        novel = ((shared == 0) & (tokens > PAIR_SEPARATOR)).float()[..., None]
        states, bias = self.embedding_norm(self.embedding(tokens)), mask_bias(present)
        for layer in self.layers:
            states = layer(states, novel, positions, offsets, bias[:, None, None, :])
        marks = self.marks(functional.gelu(self.pooler(states[:, 0])))
        # A style shows in all of a rewrite's words, so its logits come from their mean.
        weights = (in_rewrite & present).float()[..., None]
        styles = self.styles((states * weights).sum(1) / weights.sum(1))
        return marks, styles[:, : self._style_count]

    def probabilities(self, tokens: Tensor) -> Tensor:
        """Returns [rows, 1 + styles]: the calibrated chance of the mark `y`, and of each style."""
        marks, styles = self(tokens)
        sound = self.calibration[0] * sound_log_odds(marks) + self.calibration[1]
        return torch.cat([sound[:, None], styles], 1).sigmoid()


def sound_log_odds(marks: Tensor) -> Tensor:
    """Returns the log-odds of the mark `y` against all the others."""
    return marks[:, 0] - marks[:, 1:].logsumexp(1)


def _log_buckets(count: int) -> Tensor:
    """Maps each distance to a row of positions: exactly when near, and by its logarithm beyond."""
    distances, exact = torch.arange(-_REACH, _REACH + 1), count // 2
    sizes = distances.abs()
    far = (sizes.clamp(min=1) / exact).log() / math.log((_REACH - 1) / exact) * (exact - 1)
    buckets = torch.where(sizes <= exact, sizes, far.ceil().long() + exact) * distances.sign()
    return (buckets + count).clamp(0, 2 * count - 1)


class PretrainedCritic:
    """Reads a DeBERTa-v3 entailment model in the Hugging Face layout into ours."""

    def __init__(self, name: str) -> None:
        self._folder = locate(name, "critic.pretrained")
        self.tokenizer_file = self._folder / "tokenizer.json"
        config = json.loads((self._folder / "config.json").read_text(encoding="utf-8"))
        self._labels = {k.lower(): v for k, v in config.get("label2id", {}).items()}
        if not (config.get("share_att_key") and "entailment" in self._labels):
            raise InputError(
                f"{name} is not a DeBERTa-v3 entailment model. Try {CriticSettings().pretrained}."
            )
        self.shape = CriticShape(
            width=config["hidden_size"],
            inner_width=config["intermediate_size"],
            heads=config["num_attention_heads"],
            depth=config["num_hidden_layers"],
            buckets=config["position_buckets"],
        )

    def weights(self, rows: list[int]) -> Tensors:
        """Returns the weights under our names, with only the given rows of the vocabulary."""
        theirs = load_file(self._folder / "model.safetensors")
        names = {
            "embedding_norm": "deberta.embeddings.LayerNorm",
            "positions_norm": "deberta.encoder.LayerNorm",
            "pooler": "pooler.dense",
        }
        parts = {name: f"attention.self.{name}_proj" for name in ("query", "key", "value")} | {
            "output": "attention.output.dense",
            "attention_norm": "attention.output.LayerNorm",
            "up": "intermediate.dense",
            "down": "output.dense",
            "feed_norm": "output.LayerNorm",
        }
        for depth in range(self.shape.depth):
            for new, old in parts.items():
                names[f"layers.{depth}.{new}"] = f"deberta.encoder.layer.{depth}.{old}"
        ours = {
            f"{new}.{kind}": theirs[f"{old}.{kind}"]
            for new, old in names.items()
            for kind in ("weight", "bias")
        }
        ours["embedding.weight"] = theirs["deberta.embeddings.word_embeddings.weight"][rows]
        ours["positions.weight"] = theirs["deberta.encoder.rel_embeddings.weight"]
        # Entailment starts as `y` and the rest as `m`, at less than their pretrained certainty.
        entails = self._labels["entailment"]
        others = [label for label in self._labels.values() if label != entails]
        for kind in ("weight", "bias"):
            given = theirs[f"classifier.{kind}"] * 0.3
            sound, unknown = given[entails], torch.zeros_like(given[0])
            ours[f"marks.{kind}"] = torch.stack([sound, given[others].mean(0), unknown, unknown])
        return ours
