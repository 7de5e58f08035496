"""Priors over a source's per-token latent vectors (thesis 3.3)."""

import math
from collections.abc import Callable
from typing import NamedTuple

import torch
from pydantic import PositiveFloat, PositiveInt
from torch import Tensor, nn

from otherwords.models.gaussian import Gaussian
from otherwords.models.interface import Backbone, standardise
from otherwords.settings import Settings


class PriorSettings(Settings):
    """The settings that priors may read."""

    width: PositiveInt = 100
    components: PositiveInt = 10  # mog, vamp
    variance: PositiveFloat = 1.0  # gp, gp-kernel
    # gp, gp-kernel: the deviation of the prior's mean over its dimensions. Left free, that mean and
    # the posterior's grow together at no cost, until the noise no longer matters.
    mean_scale: PositiveFloat | None = None
    length_scale: PositiveFloat = 0.5  # gp-kernel
    jitter: PositiveFloat = 0.01  # gp-kernel


class Evidence(NamedTuple):
    """What a prior may look at."""

    posterior: Gaussian  # [sources, length, latent width]
    sample: Tensor  # of the posterior
    states: Tensor  # the encoder's, standardised, [sources, length, width]
    unpadded: Tensor  # [sources, length]
    recognise: Callable[[Tensor], Gaussian]  # embedded inputs to their posteriors


class Prior(nn.Module):
    """N(0, I). `forward` gives KL(posterior || prior) for each source, padding left out."""

    uses: tuple[str, ...] = ()  # the settings it reads, besides the width

    def __init__(self, settings: PriorSettings, backbone: Backbone) -> None:
        super().__init__()
        self.settings = settings

    def forward(self, evidence: Evidence) -> Tensor:
        """Returns the KL divergence for each source."""
        return (evidence.posterior.divergence().sum(2) * evidence.unpadded).sum(1)


def _from_mixture(evidence: Evidence, components: Gaussian) -> Tensor:
    """No closed form: log q - log p at the sample."""
    each = components.log_density(evidence.sample[:, :, None])
    log_prior = each.logsumexp(2) - math.log(each.shape[2])
    return ((evidence.posterior.log_density(evidence.sample) - log_prior) * evidence.unpadded).sum(
        1
    )


class MixturePrior(Prior):
    """A learned mixture of Gaussians."""

    uses = ("components",)

    def __init__(self, settings: PriorSettings, backbone: Backbone) -> None:
        super().__init__(settings, backbone)
        self.means = nn.Parameter(0.3 * torch.randn(settings.components, settings.width))
        self.log_variances = nn.Parameter(torch.zeros(settings.components, settings.width))

    def forward(self, evidence: Evidence) -> Tensor:
        return _from_mixture(evidence, Gaussian(self.means, self.log_variances))


class VampPrior(Prior):
    """A mixture of the posteriors of learned one-token inputs (Tomczak and Welling 2018)."""

    uses = ("components",)

    def __init__(self, settings: PriorSettings, backbone: Backbone) -> None:
        super().__init__(settings, backbone)
        width = backbone.embedding.embedding_dim
        self.inputs = nn.Parameter(torch.randn(settings.components, 1, width))

    def forward(self, evidence: Evidence) -> Tensor:
        mean, log_variance = evidence.recognise(self.inputs)
        return _from_mixture(evidence, Gaussian(mean[:, 0], log_variance[:, 0]))


class GaussianProcessPrior(Prior):
    """Centred on the encoder's own state, with independent positions (eq. 3.6, 3.7)."""

    uses: tuple[str, ...] = ("variance", "mean_scale")

    def __init__(self, settings: PriorSettings, backbone: Backbone) -> None:
        super().__init__(settings, backbone)
        self.mean = nn.Linear(backbone.width, settings.width)

    def centre(self, states: Tensor) -> Tensor:
        """Returns the prior's mean at each position."""
        mean: Tensor = self.mean(states)
        scale = self.settings.mean_scale
        return mean if scale is None else scale * standardise(mean.float())

    def forward(self, evidence: Evidence) -> Tensor:
        each = evidence.posterior.divergence(self.centre(evidence.states), self.settings.variance)
        return (each.sum(2) * evidence.unpadded).sum(1)


class KernelPrior(GaussianProcessPrior):
    """Positions whose states are alike vary together (Du et al. 2022)."""

    uses = ("variance", "mean_scale", "length_scale", "jitter")

    def covariance(self, states: Tensor, unpadded: Tensor) -> Tensor:
        """[sources, length, length], and the identity at padding."""
        norms = (states**2).sum(2)
        squares = norms[:, :, None] + norms[:, None] - 2 * states @ states.transpose(1, 2)
        scale = 2 * self.settings.length_scale**2 * states.shape[2]
        kernel = self.settings.variance * (-squares.clamp(min=0) / scale).exp()
        diagonal = torch.where(unpadded, self.settings.jitter, 1.0).diag_embed()
        return kernel * (unpadded[:, :, None] & unpadded[:, None]) + diagonal

    def forward(self, evidence: Evidence) -> Tensor:
        (mean, log_variance), unpadded = evidence.posterior, evidence.unpadded[:, :, None]
        gaps = ((mean - self.centre(evidence.states)) * unpadded).double()
        factor, failed = torch.linalg.cholesky_ex(
            self.covariance(evidence.states.double(), evidence.unpadded)
        )
        inverse = torch.cholesky_inverse(factor)
        spread = inverse.diagonal(dim1=1, dim2=2)[:, :, None] * log_variance.exp()
        each = (spread - log_variance - 1) * unpadded + gaps * (inverse @ gaps)
        log_determinant = 2 * factor.diagonal(dim1=1, dim2=2).log().sum(1)
        divergence: Tensor = 0.5 * (each.sum((1, 2)) + mean.shape[2] * log_determinant)
        return divergence.masked_fill(failed > 0, math.nan).float()


PRIORS: dict[str, type[Prior]] = {
    "normal": Prior,
    "mog": MixturePrior,
    "vamp": VampPrior,
    "gp": GaussianProcessPrior,
    "gp-kernel": KernelPrior,
}
