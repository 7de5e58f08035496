"""GRU and LSTM encoder-decoders, with or without attention and residual connections."""

from typing import Literal, Self

import torch
from pydantic import Field, PositiveInt, model_validator
from torch import Tensor, nn

from otherwords.models.attention import Attention, VariationalContext, mix
from otherwords.models.cells import Cell
from otherwords.models.dropout import Dropout
from otherwords.models.interface import (
    Backbone,
    Hidden,
    Tensors,
    mask_bias,
    masked_mean,
    standardise,
)
from otherwords.settings import Settings
from otherwords.text.tokenizer import UNKNOWN


class RecurrentSettings(Settings):
    """The settings of a GRU or LSTM backbone."""

    kind: Literal["gru", "lstm"] = "gru"
    embedding_width: PositiveInt = 256
    width: int = Field(256, ge=2)
    encoder_width: PositiveInt | None = None  # of each direction; together `width` unless set
    layers: PositiveInt = 1
    bidirectional: bool = True
    residual: bool = False
    attention: Literal["bilinear", "additive", "variational", "none"] = "bilinear"
    coverage: bool = False
    feed_context: bool = False  # eq. 3.4: attend before the cell, which is slower to train
    feed_summary: bool = False  # join the sentence's vector to every decoder input
    dropout: float = Field(0.2, ge=0, lt=1)
    word_dropout: float = Field(0.0, ge=0, lt=1)
    summary: Literal["ends", "mean"] = "ends"  # which of the encoder's outputs sum a sentence up
    forget_bias: float = 0.0  # added to an LSTM's forget gates before training
    squash_first_cell: bool = True  # an LSTM's first cell state passes through tanh
    scaled_context: bool = False  # variational attention standardises the states that it mixes

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        if self.coverage and self.attention != "additive":
            raise ValueError('coverage enters the scores of attention = "additive" only')
        if self.feed_context and self.attention == "none":
            raise ValueError("feed_context has no context to feed without attention")
        if self.residual and self.layers == 1:
            raise ValueError("residual connections need 2 or more layers")
        return self


def _cell(settings: RecurrentSettings, input_width: int, width: int) -> Cell:
    return Cell(settings.kind, input_width, width, settings.forget_bias)


class _WordDropout(nn.Dropout):
    """Replaces some of the decoder's input tokens with the unknown one."""

    def forward(self, tokens: Tensor) -> Tensor:
        if not (self.training and self.p):
            return tokens
        return tokens.masked_fill(torch.rand(tokens.shape, device=tokens.device) < self.p, UNKNOWN)


class _Encoder(nn.Module):
    """Stacked recurrent layers, in one direction or both."""

    def __init__(self, settings: RecurrentSettings) -> None:
        super().__init__()
        directions = 1 + settings.bidirectional
        self._each = settings.encoder_width or settings.width // directions
        self.width, self._residual = directions * self._each, settings.residual
        inputs = [settings.embedding_width, *[self.width] * (settings.layers - 1)]
        self.ahead = nn.ModuleList(_cell(settings, width, self._each) for width in inputs)
        self.back = nn.ModuleList(
            _cell(settings, width, self._each) for width in inputs if settings.bidirectional
        )
        self.drop = Dropout(settings.dropout)
        self._summary = settings.summary

    def forward(self, states: Tensor, unpadded: Tensor) -> Tensors:
        # Each row is reversed within its own length, so that padding comes last both ways.
        places, last = (
            torch.arange(unpadded.shape[1], device=unpadded.device),
            unpadded.sum(1, True) - 1,
        )
        mirror = torch.where(unpadded, last - places, places)
        for depth, cell in enumerate(self.ahead):
            inputs = self.drop(states)
            outputs = cell.read(inputs)  # type: ignore[operator]
            if self.back:
                back = self.back[depth].read(_at(inputs, mirror))  # type: ignore[operator]
                outputs = torch.cat([outputs, _at(back, mirror)], 2)
            states = outputs + states if self._residual and depth else outputs
        if self._summary == "mean":
            return {"states": states, "summary": masked_mean(states, unpadded)}
        ends = _at(states, last)[:, 0, : self._each], states[:, 0, self._each :]
        return {"states": states, "summary": torch.cat(ends, 1) if self.back else ends[0]}


def _at(states: Tensor, places: Tensor) -> Tensor:
    return states.gather(1, places[:, :, None].expand(-1, -1, states.shape[2]))


def _for_each(memory: Tensor, tokens: Tensor) -> Tensor:
    """[sources, width] to [rows, positions, width], for `tokens` [rows, positions]."""
    spread = memory[:, None] + torch.zeros_like(tokens.reshape(memory.shape[0], -1, 1))
    return spread.reshape(tokens.shape[0], tokens.shape[1], -1)


class Recurrent(Backbone):
    """A recurrent encoder and decoder, which may attend to the source and to a bag."""

    def __init__(self, settings: RecurrentSettings, vocabulary: int, with_bag: bool) -> None:
        super().__init__()
        self._settings = settings
        width = self.feature_width = settings.width
        self.embedding = nn.Embedding(vocabulary, settings.embedding_width)
        nn.init.normal_(self.embedding.weight, std=0.3)
        self.encoder = _Encoder(settings)
        self.width = self.encoder.width
        self._attended = [
            *(["source"] if settings.attention != "none" else []),
            *(["bag"] if with_bag else []),
        ]
        additive = settings.attention == "additive"
        self.attention = nn.ModuleDict(
            {
                name: Attention(width, self.width, additive, settings.coverage and name == "source")
                for name in self._attended
            }
        )
        if settings.attention == "variational":
            self.variational = VariationalContext(self.width, settings.scaled_context)
            self.noise_width = self.width
        context = len(self._attended) * self.width
        first = settings.embedding_width + self.width * settings.feed_summary
        inputs = [first + context * settings.feed_context, *[width] * (settings.layers - 1)]
        cells = [_cell(settings, size, width) for size in inputs]
        self.decoder = nn.ModuleList(cells)
        self.bridge = nn.ModuleList(nn.Linear(self.width, cell.state_width) for cell in cells)
        if context and not settings.feed_context:
            self.combine = nn.Linear(width + context, width)
        self.drop = Dropout(settings.dropout)
        self.drop_words = _WordDropout(settings.word_dropout)

    def encode(self, embedded: Tensor, unpadded: Tensor) -> Tensors:
        memory: Tensors = self.encoder(embedded, unpadded)
        return memory

    def prepare(self, memory: Tensors) -> Tensors:
        prepared = {"summary": memory["summary"]}
        places = {
            "source": ("states", "unpadded", "source"),
            "bag": ("bag", "bag_unpadded", "bag_tokens"),
        }
        for name in self._attended:
            values, unpadded, tokens = (memory[key] for key in places[name])
            keys = self.attention[name].get_submodule("keys")(values)
            parts = {"values": values, "keys": keys, "bias": mask_bias(unpadded), "tokens": tokens}
            prepared |= {f"{name}_{part}": tensor for part, tensor in parts.items()}
        if "bag" in self._attended:
            prepared["summary"] = memory["summary"] + masked_mean(
                memory["bag"], memory["bag_unpadded"]
            )
        if self.noise_width:
            prepared["source_values"] = values = self.variational.values(memory["states"])
            prepared["prior"] = masked_mean(values, memory["unpadded"])
        return prepared

    def start(self, memory: Tensors) -> Tensors:
        state = {
            f"layer{i}": self._squashed(bridge(memory["summary"]))
            for i, bridge in enumerate(self.bridge)
        }
        if self._settings.coverage:
            state["coverage"] = torch.zeros_like(memory["source_bias"])
        if self._settings.feed_context:
            state["output"] = state[f"layer{len(self.bridge) - 1}"][:, : self.feature_width].clone()
        return state

    def _squashed(self, state: Tensor) -> Tensor:
        """An output lies between -1 and 1, but the cell state of an LSTM need not."""
        if self._settings.squash_first_cell or self._settings.kind != "lstm":
            return state.tanh()
        width = self.feature_width
        return torch.cat([state[:, :width].tanh(), state[:, width:]], 1)

    def decode(
        self, memory: Tensors, state: Tensors, tokens: Tensor, noise: Tensor | None
    ) -> Hidden:
        inputs = self.drop(self.embedding(self.drop_words(tokens)))
        if self._settings.feed_summary:
            inputs = torch.cat([inputs, _for_each(memory["summary"], tokens)], 2)
        if self._settings.feed_context:
            hidden = self._attend_then_recur(memory, state, inputs, noise)
        else:
            outputs, state = self._recur(inputs, state)
            hidden = Hidden(outputs, state, {}, {})
            if self._attended:
                hidden = self._attend(memory, state, outputs, noise)
                joined = self.drop(torch.cat([outputs, hidden.features], 2))
                hidden = hidden._replace(features=self.combine(joined))
            # Under the usual tanh the logits stay flat for long, and the model learns far slower.
            hidden = hidden._replace(features=standardise(hidden.features))
        ids = {f"{n}_tokens": _for_each(memory[f"{n}_tokens"], tokens) for n in self._attended}
        return hidden._replace(features=self.drop(hidden.features), extras=hidden.extras | ids)

    def _recur(self, inputs: Tensor, state: Tensors) -> tuple[Tensor, Tensors]:
        state = dict(state)
        for depth, cell in enumerate(self.decoder):
            name = f"layer{depth}"
            outputs, state[name] = cell(self.drop(inputs) if depth else inputs, state[name])
            inputs = outputs + inputs if self._settings.residual and depth else outputs
        return inputs, state

    def _attend(
        self, memory: Tensors, state: Tensors, queries: Tensor, noise: Tensor | None
    ) -> Hidden:
        """Its features are the context vectors, side by side."""
        contexts, extras, penalties, state = [], {}, {}, dict(state)
        for name, attention in self.attention.items():
            assert isinstance(attention, Attention)
            given = queries, memory[f"{name}_keys"], memory[f"{name}_bias"]
            if name == "source" and self._settings.coverage:
                weights, state["coverage"], penalties["coverage"] = attention.with_coverage(
                    *given, state["coverage"]
                )
            else:
                weights = attention(*given)
            context = mix(weights, memory[f"{name}_values"])
            if name == "source" and self.noise_width:
                prior, extras["context"] = _for_each(memory["prior"], weights[:, :, 0]), context
                context, penalties["attention_kl"] = self.variational(context, prior, noise)
            contexts.append(context)
            extras[f"{name}_weights"] = weights
        return Hidden(torch.cat(contexts, 2), state, extras, penalties)

    def _attend_then_recur(
        self, memory: Tensors, state: Tensors, inputs: Tensor, noise: Tensor | None
    ) -> Hidden:
        steps = []
        for t in range(inputs.shape[1]):
            step_noise = None if noise is None else noise[:, t : t + 1]
            attended = self._attend(memory, state, state["output"][:, None], step_noise)
            joined = torch.cat([inputs[:, t : t + 1], attended.features], 2)
            output, state = self._recur(joined, attended.state)
            state["output"] = output[:, 0]
            steps.append(attended._replace(features=output))
        return Hidden(
            torch.cat([step.features for step in steps], 1),
            state,
            {name: torch.cat([s.extras[name] for s in steps], 1) for name in steps[0].extras},
            {name: torch.cat([s.penalties[name] for s in steps], 1) for name in steps[0].penalties},
        )
