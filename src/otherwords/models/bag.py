"""The latent bag of words (Fu, Feng and Cunningham 2019)."""

from collections.abc import Mapping
from typing import Literal, Self

import torch
from pydantic import Field, NonNegativeFloat, PositiveInt, model_validator
from torch import Tensor, nn
from torch.nn import functional

from otherwords.models.interface import Backbone, Bottleneck, Tensors, Truth, masked_mean
from otherwords.schedules import Schedule, constant
from otherwords.search.engine import SURE
from otherwords.settings import Settings
from otherwords.text.tokenizer import END, SPACE, Tokenizer
from otherwords.text.vocabulary import content_flags

PREDICTED = 0.5  # a word with a higher score counts as predicted
_TINY = 1e-9
_COLDEST = 0.01
_NEIGHBOURS = 8
_REPLACED = 0.2  # of the edited bags; the others get one more word


class BagSettings(Settings):
    """The settings of the bag-of-words planner."""

    kind: Literal["bag"] = "bag"
    choice: Literal["top-k", "gumbel", "hard"] = "top-k"
    temperature: Schedule | None = None  # of the Gumbel choice; 0.5 unless set
    size: PositiveInt = 11
    heads: PositiveInt = 3
    words: PositiveInt = 8000  # the most frequent content words are the ones it can plan
    # How strongly a source word points at itself and at words embedded near it, before any
    # training. It lets a planner on pretrained embeddings handle words that its data lacks.
    self_weight: NonNegativeFloat = 0.0
    # The share of training pairs whose bag is edited as a user would edit it, from their target.
    steering_rate: float = Field(0.0, ge=0, le=1)

    @model_validator(mode="after")
    def _all_apply(self) -> Self:
        if self.temperature and self.choice != "gumbel":
            raise ValueError('only choice = "gumbel" has a temperature')
        if self.steering_rate and self.choice == "hard":
            raise ValueError('choice = "hard" trains on the true bag, so it has no steering_rate')
        return self


class BagPlanner(Bottleneck):
    """Each source word predicts its neighbours, and the likeliest of all these form the bag.

    The planner has no word table of its own: it scores and embeds words with the backbone's.
    """

    word_tokens: Tensor
    token_words: Tensor
    is_content: Tensor
    temperature: Tensor

    def __init__(
        self,
        settings: BagSettings,
        backbone: Backbone,
        tokenizer: Tokenizer,
        words: Mapping[str, int],
    ) -> None:
        super().__init__()
        self._settings = settings
        self._size = min(settings.size, len(words))
        index = {SPACE + word: i for i, word in enumerate(words)}
        tables = {
            "word_tokens": list(words.values()),
            "token_words": [*(index.get(piece.casefold(), -1) for piece in tokenizer.pieces), -1],
            "is_content": content_flags(tokenizer.pieces),
        }
        for name, table in tables.items():
            self.register_buffer(name, torch.tensor(table), persistent=False)
        if settings.choice == "gumbel":
            self.register_buffer("temperature", torch.tensor(1.0))
        width = backbone.embedding.embedding_dim
        self.neighbours = nn.Linear(backbone.width, settings.heads * width)
        self.word_bias = nn.Parameter(torch.zeros(len(words)))
        self.project = nn.Linear(width, backbone.width)

    def scores(self, memory: Tensors, embedding: nn.Embedding) -> Tensors:
        """`bag_scores` [sources, words]: each word's expected count, over positions and heads.

        Its terms are `word_counts` [places, words], for the places where `planning` is true.
        """
        tokens = memory["tokens"]
        # Function words, marks and padding have no neighbours worth their softmaxes' cost. The
        # first position always plans, so that no source is left without scores.
        first = torch.arange(tokens.shape[1], device=tokens.device) == 0
        planning = self.is_content[tokens] | first
        # Selecting them would make the host wait for a GPU, which scores all places and masks some.
        if tokens.is_cpu or not self.training:
            places = planning.flatten().nonzero()[:, 0]
        else:
            places = torch.arange(planning.numel(), device=tokens.device)
        queries = self.neighbours(memory["states"].flatten(0, 1)[places])
        queries = queries.reshape(-1, self._settings.heads, embedding.embedding_dim)
        if self._settings.self_weight:
            own_vectors = functional.normalize(embedding(tokens.flatten()[places]), dim=-1)
            queries = queries + self._settings.self_weight * own_vectors[:, None, :]
        table = embedding(self.word_tokens)
        if self.training:
            unit = table * table.pow(2).sum(1, keepdim=True).rsqrt()
            logits = functional.linear(queries, unit, self.word_bias)
        else:  # slower, but it lets an export multiply by the int8 embedding
            logits = functional.linear(queries, table) / table.norm(dim=-1) + self.word_bias
        counts: Tensor = logits.softmax(-1).sum(1)
        sources = torch.arange(tokens.shape[0], device=tokens.device)
        owners = torch.where(planning, sources[:, None], -1).flatten()[places]
        scores = ((sources[:, None] == owners[None, :]).float() @ counts).float()
        if "bag_floor" in memory:
            scores = torch.maximum(scores * memory["bag_share"], memory["bag_floor"])
        return {"bag_scores": scores, "word_counts": counts, "planning": planning}

    def describe(self, memory: Tensors) -> Tensors:
        """The parts of a `search.engine.Plan`, with a row for each source."""
        weights, words = memory["bag_scores"].topk(self._size)
        counts, near = memory["word_counts"].topk(min(_NEIGHBOURS, len(self.word_tokens)))
        planning = memory["planning"].long()
        rows = planning.flatten().cumsum(0).reshape_as(planning) - 1
        return {
            "bag": self.word_tokens[words],
            "bag_weights": weights,
            "neighbours": self.word_tokens[near][rows] * planning[..., None],
            "neighbour_weights": counts[rows] * planning[..., None],
        }

    def noise_shape(self, length: int) -> tuple[int, ...] | None:
        return (len(self.word_tokens),) if self._settings.choice == "gumbel" else None

    def anneal(self, step: int, steps: int) -> None:
        if self._settings.choice == "gumbel":
            schedule = self._settings.temperature or constant(0.5)
            self.temperature.fill_(max(schedule.at(step, steps), _COLDEST))

    def forward(
        self, memory: Tensors, backbone: Backbone, noise: Tensor | None, truth: Truth | None
    ) -> tuple[Tensors, Tensors]:
        memory = memory | self.scores(memory, backbone.embedding)
        scores = memory["bag_scores"]
        penalties = {} if truth is None else {"bag": bag_loss(scores, truth.bag)}
        if truth is not None and self.training and self._settings.steering_rate:
            scores = self._steered(scores, memory["tokens"], truth.target)
        if self._settings.choice == "gumbel":
            memory["temperature"] = self.temperature
        if self._settings.choice == "hard":
            return memory | self._alone(scores, backbone, truth), penalties
        # Picking has no gradient. The planner's comes through the weights of the picked words.
        weights, words = self.pick(scores, noise)
        tokens = self.word_tokens[words]
        bag = self._embed(tokens, weights, backbone)
        unpadded = torch.ones_like(words, dtype=torch.bool)
        return memory | {"bag": bag, "bag_tokens": tokens, "bag_unpadded": unpadded}, penalties

    def _steered(self, scores: Tensor, source: Tensor, target: Tensor) -> Tensor:
        """Some rows get a new word of their target's for sure, and some just their target's."""

        def holds(tokens: Tensor) -> Tensor:
            words = self.token_words[tokens.clamp(max=len(self.token_words) - 1)] + 1
            return scores.new_zeros(len(scores), scores.shape[1] + 1).scatter(1, words, 1)[:, 1:]

        in_target = holds(target)
        draws = torch.rand_like(scores) * in_target * (1 - holds(source))
        preferred = (draws == draws.amax(1, keepdim=True)) & (draws > 0)
        coins = torch.rand_like(scores[:, :1]) / self._settings.steering_rate
        edited = torch.where(coins < 1, torch.maximum(scores, SURE * preferred), scores)
        return torch.where(coins < _REPLACED, SURE * in_target, edited)

    def pick(self, scores: Tensor, noise: Tensor | None) -> tuple[Tensor, Tensor]:
        """The weights and the indices of the bag's words, each [sources, size]."""
        if self._settings.choice != "gumbel":
            weights, words = scores.topk(self._size)
            return weights, words
        logits = (scores + _TINY).log()
        if noise is not None:
            uniform = (0.5 + 0.5 * torch.erf(noise * 0.5**0.5)).clamp(1e-7, 1 - 1e-7)
            logits = logits - (-uniform.log()).log()
        logits, words = logits.topk(self._size)
        # With no noise and temperature 1, these weights are the scores again.
        total = scores.gather(1, words).sum(1, keepdim=True)
        return (logits / self.temperature).softmax(1) * total, words

    def _embed(self, tokens: Tensor, weights: Tensor, backbone: Backbone) -> Tensor:
        vectors = functional.normalize(backbone.embedding(tokens), dim=-1) * weights[..., None]
        projected: Tensor = self.project(vectors)
        return projected

    def _alone(self, scores: Tensor, backbone: Backbone, truth: Truth | None) -> Tensors:
        """BOW-Hard: the bag takes the source's place, and is the target's own if that is known."""
        if truth is None:
            weights, words = scores.topk(self._size)
            tokens, unpadded = self.word_tokens[words], weights > PREDICTED
        else:
            words = self.token_words[truth.target.clamp(max=len(self.token_words) - 1)].sort()[0]
            unpadded = (words >= 0) & (words != functional.pad(words[:, :-1], (1, 0), value=-1))
            tokens = self.word_tokens[words.clamp(min=0)]
        # One slot that is always there, so that an empty bag can be attended to.
        tokens = torch.cat([torch.full_like(tokens[:, :1], END), tokens], 1)
        unpadded = torch.cat([torch.ones_like(unpadded[:, :1]), unpadded], 1)
        size = backbone.embedding.embedding_dim**0.5  # of a vector whose parts are about 1
        states = self._embed(tokens, unpadded.float() * size, backbone)
        return {"states": states, "unpadded": unpadded, "summary": masked_mean(states, unpadded)}


def bag_loss(scores: Tensor, true_bag: Tensor) -> Tensor:
    """[sources]: the mean of -log(score) over the true bag, whose padding is negative."""
    unpadded = true_bag >= 0
    losses = -(scores.gather(1, true_bag.clamp(min=0)) + _TINY).log()
    return (losses * unpadded).sum(1) / unpadded.sum(1).clamp(min=1)
