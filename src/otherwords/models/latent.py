"""Gaussian bottlenecks: one vector for the sentence (thesis 3.1), or one for each token (3.3)."""

from typing import Literal, Self

import torch
from pydantic import PositiveInt, model_validator
from torch import Tensor, nn

from otherwords.models.gaussian import FIRST_LOG_VARIANCE, Gaussian
from otherwords.models.interface import (
    Backbone,
    Bottleneck,
    Tensors,
    Truth,
    masked_mean,
    standardise,
)
from otherwords.models.priors import PRIORS, Evidence, GaussianProcessPrior, PriorSettings
from otherwords.settings import Settings

_SPREAD = 4.0  # of a context's first means, against a prior's noise of 1
_EXPANDED = 0.02  # brings those back to about the size of a recurrent encoder's states


class SentenceSettings(Settings):
    """The settings of a latent vector for the whole sentence."""

    kind: Literal["sentence"] = "sentence"
    width: PositiveInt = 100
    full_width: bool = False  # as wide as the encoder's states, in place of `width`


class ContextSettings(PriorSettings):
    """The settings of a latent vector for each source token, and of its prior."""

    kind: Literal["context"] = "context"
    prior: str = "normal"

    @model_validator(mode="after")
    def _prior_fits(self) -> Self:
        if self.prior not in PRIORS:
            raise ValueError(f"there is no prior {self.prior!r}; choose from {', '.join(PRIORS)}")
        idle = set(PriorSettings.model_fields) - {"width", *PRIORS[self.prior].uses}
        if unused := self.changed(*idle):
            raise ValueError(f"the {self.prior} prior has no use for {unused}")
        return self


class _Latent(Bottleneck):
    """The maps from the encoder's states to a Gaussian posterior, and back."""

    def __init__(self, width: int, backbone: Backbone) -> None:
        super().__init__()
        self.width = width
        self.mean = nn.Linear(backbone.width, width)
        self.log_variance = nn.Linear(backbone.width, width)
        self.expand = nn.Linear(width, backbone.width)
        # Little noise at first, or the decoder learns to do without the source.
        nn.init.constant_(self.log_variance.bias, FIRST_LOG_VARIANCE)

    def posterior(self, states: Tensor) -> Gaussian:
        states = standardise(states)  # or a young encoder's faint states drown in the noise
        return Gaussian(self.mean(states).float(), self.log_variance(states).float())


class SentenceLatent(_Latent):
    """Replaces the sentence's summary with a sample of its posterior (eq. 3.1)."""

    def __init__(self, settings: SentenceSettings, backbone: Backbone) -> None:
        super().__init__(backbone.width if settings.full_width else settings.width, backbone)

    def noise_shape(self, length: int) -> tuple[int, ...]:
        return (self.width,)

    def forward(
        self, memory: Tensors, backbone: Backbone, noise: Tensor | None, truth: Truth | None
    ) -> tuple[Tensors, Tensors]:
        posterior = self.posterior(memory["summary"])
        changed = {"summary": self.expand(posterior.sample(noise)), "latent": posterior.mean}
        return memory | changed, {} if truth is None else {"kl": posterior.divergence().sum(1)}


class ContextLatent(_Latent):
    """Replaces each token's state with a sample of its posterior (eq. 3.8)."""

    def __init__(self, settings: ContextSettings, backbone: Backbone) -> None:
        super().__init__(settings.width, backbone)
        self.prior = PRIORS[settings.prior](settings, backbone)
        # The way in and out starts as a projection. From random maps, attention learns far slower.
        with torch.no_grad():
            spread = settings.mean_scale or _SPREAD
            nn.init.orthogonal_(self.mean.weight, spread)
            self.expand.weight.copy_(self.mean.weight.T * (_SPREAD / spread) ** 2)
            for zeroed in (self.mean.bias, self.expand.bias, self.log_variance.weight):
                zeroed.zero_()
        if isinstance(self.prior, GaussianProcessPrior):
            self.prior.mean.load_state_dict(self.mean.state_dict())

    def noise_shape(self, length: int) -> tuple[int, ...]:
        return length, self.width

    def forward(
        self, memory: Tensors, backbone: Backbone, noise: Tensor | None, truth: Truth | None
    ) -> tuple[Tensors, Tensors]:
        def recognise(embedded: Tensor) -> Gaussian:
            everywhere = torch.ones_like(embedded[:, :, 0], dtype=torch.bool)
            return self.posterior(backbone.encode(embedded, everywhere)["states"])

        unpadded, posterior = memory["unpadded"], self.posterior(memory["states"])
        sample, penalties = posterior.sample(noise), {}
        if truth is not None:
            # A Monte Carlo estimate needs a true sample, also where the decoder gets the mean.
            drawn = posterior.sample(torch.randn_like(sample)) if noise is None else sample
            penalties["kl"] = self.prior(
                Evidence(posterior, drawn, standardise(memory["states"]), unpadded, recognise)
            )
        states = _EXPANDED * self.expand(sample)
        # The summary too comes from the sample, so nothing passes around the bottleneck.
        changed = {
            "states": states,
            "summary": masked_mean(states, unpadded),
            "latent": posterior.mean,
        }
        return memory | changed, penalties
