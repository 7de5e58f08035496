"""Model and batch in, loss out."""

from collections.abc import Sequence
from contextlib import nullcontext
from typing import NamedTuple, Protocol, TypeVar

import torch
from torch import Tensor
from torch.nn import functional

from otherwords.data.batches import PairText
from otherwords.learning.algorithms import LearningSettings
from otherwords.learning.rewards import find_reward
from otherwords.learning.rollout import Trajectory, roll_out, teacher_forced, without_dropout
from otherwords.models.interface import Tensors, Truth
from otherwords.models.seq2seq import Decoded, Encoded, Seq2Seq
from otherwords.text.tokenizer import PAD

ACTIVE_VARIANCE = 0.01  # a latent dimension whose mean varies more is in use (Burda et al. 2016)
_PREFERENCE_MARGIN = 2.0  # nats; the preference loss fades once a reference leads by a few of these


class Share(NamedTuple):
    """What some rows are of their whole batch. Weighted so, their losses add up to its own."""

    tokens: float = 1.0
    sources: float = 1.0


class Pairs(NamedTuple):
    """A `Batch` on the model's device."""

    source: Tensor
    target: Tensor
    bag: Tensor
    texts: Sequence[PairText]
    share: Share = Share()
    rejected: Tensor | None = None
    # The flat places of the real target tokens. Finding them on a GPU would make the host wait.
    places: Tensor | None = None


class Loss(NamedTuple):
    """A batch's loss, and the figures that are logged for it."""

    total: Tensor  # weighted by the pairs' share; the figure `loss` is not
    # `nll` is for each target token, and penalties are for each sentence. They stay on the device,
    # since reading one makes the host wait for it.
    figures: dict[str, Tensor | float]
    tokens: int


_Model = TypeVar("_Model", contravariant=True)


class Objective(Protocol[_Model]):
    """All that the trainer knows of a loss."""

    def __call__(self, model: _Model, pairs: Pairs, step: int) -> Loss: ...

    def validate(self, model: _Model, pairs: Pairs) -> Loss:
        """Returns the loss and the figures of validation pairs."""

    def badness(self, figures: dict[str, float]) -> float:
        """Returns the validation figure that the best checkpoint has least of."""


def _noise(model: Seq2Seq, like: Tensor, *shape: int) -> Tensor | None:
    """Standard normal in training; otherwise the model decodes from its means."""
    wanted = model.training and shape and all(shape)
    return torch.randn(len(like), *shape, device=like.device) if wanted else None


def _score(
    model: Seq2Seq,
    memory: Tensors,
    path: Trajectory,
    noise: Tensor | None,
    places: Tensor | None = None,
) -> Decoded:
    state = model.start(memory, len(path.fed) // len(next(iter(memory.values()))))
    chosen = path.unpadded if places is None else places
    return model.decode(memory, state, path.fed, noise, chosen, path.scored)


def _variances(latent: Tensor, unpadded: Tensor) -> Tensor:
    """Returns each dimension's variance over the sentences, or over their unpadded positions."""
    if latent.dim() == 2:
        return latent.var(0, correction=0)
    shares = (unpadded / unpadded.sum())[..., None]
    mean = (shares * latent).sum((0, 1))
    return (shares * (latent - mean) ** 2).sum((0, 1))


def _totals(log_probs: Tensor, target: Tensor) -> Tensor:
    """Returns each row's log-probability, from those of the unpadded tokens of `target`."""
    return log_probs.new_zeros(target.shape).masked_scatter(target != PAD, log_probs).sum(1)


class Likelihood:
    """Teacher forcing, with the model's penalties: eq. 3.1, 3.5, 3.8 and the bag loss."""

    def __init__(self, settings: LearningSettings, steps: int, max_length: int) -> None:
        self._settings, self._steps = settings, steps
        self._length = settings.rollout_length or max_length
        self._reward = find_reward(settings.reward)

    def __call__(self, model: Seq2Seq, pairs: Pairs, step: int) -> Loss:
        model.bottleneck.anneal(step, self._steps)
        return self._likelihood(model, pairs, self._encode(model, pairs), step)

    def validate(self, model: Seq2Seq, pairs: Pairs) -> Loss:
        """With the run's final weights, so that losses from different updates compare."""
        loss = self._likelihood(model, pairs, self._encode(model, pairs), self._steps)
        if self._settings.selects_by_reward:
            memory = model.encode(pairs.source).memory
            path = roll_out(model, memory, pairs.target, (0, 0), self._length, greedy=True)
            loss.figures["reward"] = self._rewards(path, pairs.texts).mean()
        return loss

    def badness(self, figures: dict[str, float]) -> float:
        """The validation figure that the best checkpoint has least of."""
        return -figures["reward"] if self._settings.selects_by_reward else figures["loss"]

    def _encode(self, model: Seq2Seq, pairs: Pairs) -> Encoded:
        shape = model.bottleneck.noise_shape(pairs.source.shape[1]) or ()
        noise = _noise(model, pairs.source, *shape)
        return model.encode(pairs.source, noise, Truth(pairs.target, pairs.bag))

    def _likelihood(self, model: Seq2Seq, pairs: Pairs, encoded: Encoded, step: int) -> Loss:
        decoded = self._forced(model, encoded.memory, pairs.target, pairs.places)
        nll = -decoded.log_probs.mean()
        loss = self._penalised(nll, encoded, decoded, 1, len(decoded.log_probs), step, pairs.share)
        loss.figures["nll"] = nll.detach()
        if pairs.rejected is None:
            return loss
        return self._with_preference(loss, model, encoded.memory, decoded, pairs, pairs.rejected)

    def _with_preference(
        self,
        loss: Loss,
        model: Seq2Seq,
        memory: Tensors,
        decoded: Decoded,
        pairs: Pairs,
        rejected: Tensor,
    ) -> Loss:
        """Adds a logistic loss on each reference's lead over its rejected rewrite.

        This is contrastive preference optimisation (Xu et al. 2024), which needs no second model.
        """
        worse = _totals(self._forced(model, memory, rejected).log_probs, rejected)
        leads = (_totals(decoded.log_probs, pairs.target) - worse)[rejected[:, 0] != PAD]
        penalties = _PREFERENCE_MARGIN * functional.softplus(-leads / _PREFERENCE_MARGIN)
        added = self._settings.preference_weight * penalties.sum() / loss.tokens
        loss.figures["loss"] += added.detach()
        loss.figures["preferred"] = (leads > 0).float().mean()
        return loss._replace(total=loss.total + pairs.share.tokens * added)

    def _forced(
        self, model: Seq2Seq, memory: Tensors, target: Tensor, places: Tensor | None = None
    ) -> Decoded:
        noise = _noise(model, target, target.shape[1], model.backbone.noise_width)
        return _score(model, memory, teacher_forced(target), noise, places)

    def _penalised(
        self,
        main: Tensor,
        encoded: Encoded,
        decoded: Decoded,
        width: int,
        tokens: int,
        step: int,
        part: Share,
    ) -> Loss:
        """`main` is for each of the references' `tokens`; `decoded` has `width` rows a source."""
        settings, sources = self._settings, len(encoded.inner["source"])
        each = {name: value.mean() for name, value in encoded.penalties.items()}
        each |= {name: value.sum() / (sources * width) for name, value in decoded.penalties.items()}
        figures: dict[str, Tensor | float] = {name: value.detach() for name, value in each.items()}
        kl_weight = settings.kl_weight.at(step, self._steps)
        if "kl" in each or "attention_kl" in each:
            figures["kl_weight"] = kl_weight
        if "kl" in each:
            variances = _variances(encoded.inner["latent"].detach(), encoded.inner["unpadded"])
            figures["active_units"] = (variances > ACTIVE_VARIANCE).sum()
            if settings.free_bits:
                each["kl"] = each["kl"].clamp(min=settings.free_bits)
        if "temperature" in encoded.inner:
            figures["temperature"] = encoded.inner["temperature"].clone()
        weights = {
            "kl": kl_weight,
            "attention_kl": kl_weight * settings.attention_kl_weight,
            "coverage": settings.coverage_weight,
            "bag": settings.bag_weight,
        }
        # A sentence's KL stands against its whole likelihood, so it too is shared among its tokens.
        unshared = ("bag",) if settings.kl_per_token else ("bag", "kl")
        by_token, by_source = main, torch.zeros_like(main)
        for name, value in each.items():
            if name in unshared:
                by_source = by_source + weights[name] * value
            else:
                by_token = by_token + weights[name] * sources / tokens * value
        figures["loss"] = (by_token + by_source).detach()
        return Loss(part.tokens * by_token + part.sources * by_source, figures, tokens)

    def _rewards(self, path: Trajectory, texts: Sequence[PairText]) -> Tensor:
        """[sources, roll-outs]"""
        width, triples = len(path.scored) // len(texts), []
        rows = zip(path.scored.tolist(), path.unpadded.sum(1).tolist(), strict=True)
        for row, (tokens, length) in enumerate(rows):
            source, reference, masked = texts[row // width]
            triples.append((masked.decode(tokens[:length]), reference, source))
        return torch.tensor(self._reward(triples), device=path.scored.device).reshape(-1, width)


class RollOut(Likelihood):
    """Eq. 4.2. Tokens are chosen step by step without a gradient, then scored in one pass."""

    def __call__(self, model: Seq2Seq, pairs: Pairs, step: int) -> Loss:
        model.bottleneck.anneal(step, self._steps)
        settings, encoded = self._settings, self._encode(model, pairs)
        alpha, beta = (schedule.at(step, self._steps) for schedule in settings.rates)
        width = settings.rollouts if settings.reinforces else 1
        length = self._length if settings.reinforces else pairs.target.shape[1]
        target = pairs.target.repeat_interleave(width, 0)
        noise = _noise(model, target, length, model.backbone.noise_width)
        path = roll_out(model, encoded.memory, target, (alpha, beta), length, noise)
        noise = None if noise is None else noise[:, : path.fed.shape[1]]
        # A policy gradient must come from the very policy that drew the samples.
        with without_dropout(model) if settings.reinforces else nullcontext():
            decoded = _score(model, encoded.memory, path, noise)
        figures: dict[str, Tensor | float] = {"alpha": alpha, "beta": beta}
        figures["nll"] = -decoded.log_probs.detach().mean()
        weighted = decoded.log_probs
        if settings.reinforces:
            rewards = self._rewards(path, pairs.texts)
            advantages = rewards - rewards.mean(1, keepdim=True)  # eq. 4.5
            weighted = weighted * advantages.reshape(-1, 1).expand_as(path.unpadded)[path.unpadded]
            figures["reward"] = rewards.mean()
        tokens = int(teacher_forced(pairs.target).unpadded.sum())
        main = -weighted.sum() / (tokens * width)
        if settings.mle_weight:
            forced = self._forced(model, encoded.memory, pairs.target, pairs.places)
            main = main - settings.mle_weight * forced.log_probs.mean()
        loss = self._penalised(main, encoded, decoded, width, tokens, step, pairs.share)
        return loss._replace(figures=loss.figures | figures)


def build_objective(settings: LearningSettings, steps: int, max_length: int) -> Likelihood:
    """Returns the objective of the recipe's learning algorithm."""
    kind = Likelihood if settings.algorithm == "mle" else RollOut
    return kind(settings, steps, max_length)
