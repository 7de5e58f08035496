"""Diagonal Gaussians."""

import math
from typing import NamedTuple

from torch import Tensor

FIRST_LOG_VARIANCE = -3.0  # of a posterior, before training


class Gaussian(NamedTuple):
    """A normal distribution with independent dimensions."""

    mean: Tensor
    log_variance: Tensor

    def sample(self, noise: Tensor | None) -> Tensor:
        """Returns a reparameterised sample for standard normal noise, or without any the mean."""
        return self.mean if noise is None else self.mean + (self.log_variance / 2).exp() * noise

    def log_density(self, point: Tensor) -> Tensor:
        """Summed over the last axis."""
        squares = (point - self.mean) ** 2 * (-self.log_variance).exp()
        return -0.5 * (squares + self.log_variance + math.log(2 * math.pi)).sum(-1)

    def divergence(self, mean: Tensor | float = 0.0, variance: float = 1.0) -> Tensor:
        """KL from N(`mean`, `variance`), for each dimension."""
        spread = (self.log_variance.exp() + (self.mean - mean) ** 2) / variance
        return 0.5 * (spread - self.log_variance + math.log(variance) - 1)
