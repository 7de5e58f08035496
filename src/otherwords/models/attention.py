"""Attention for the recurrent decoders: thesis eq. 3.2 and 3.3, and the variants on them."""

import torch
from torch import Tensor, nn

from otherwords.models.gaussian import FIRST_LOG_VARIANCE, Gaussian
from otherwords.models.interface import standardise

_STATE_SIZE = 0.25  # about that of the decoder's output, which a sampled context is joined to


class Attention(nn.Module):
    """Bilinear scores (eq. 3.3), or additive ones, which can also see the coverage so far."""

    def __init__(self, query_width: int, width: int, additive: bool, coverage: bool) -> None:
        super().__init__()
        self.keys = nn.Linear(width, query_width, bias=False)
        self._additive = additive
        if additive:
            self.query = nn.Linear(query_width, query_width)
            self.energy = nn.Linear(query_width, 1, bias=False)
        if coverage:
            self.covered = nn.Parameter(torch.zeros(query_width))

    def forward(
        self, queries: Tensor, keys: Tensor, bias: Tensor, coverage: Tensor | None = None
    ) -> Tensor:
        """Weights [rows, positions, length], for `keys` [sources, length, width]."""
        rows, sources, length = queries.shape[0], keys.shape[0], keys.shape[1]
        # Hypotheses that share a source become further queries of that source.
        queries = queries.reshape(sources, -1, self.keys.out_features)
        if self._additive:
            joint = self.query(queries)[:, :, None] + keys[:, None]
            if coverage is not None:
                joint = joint + coverage.reshape(sources, -1, length, 1) * self.covered
            scores = self.energy(joint.tanh())[..., 0]
        else:
            scores = queries @ keys.transpose(1, 2)
        weights: Tensor = (scores + bias[:, None]).softmax(-1)
        return weights.reshape(rows, -1, length)

    def with_coverage(
        self, queries: Tensor, keys: Tensor, bias: Tensor, coverage: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """The weights, the new coverage [rows, length], and the penalty of See et al. 2017."""
        steps, overlaps = [], []
        for query in queries.split(1, 1):  # type: ignore[no-untyped-call]
            weights = self(query, keys, bias, coverage)
            steps.append(weights)
            overlaps.append(torch.minimum(weights[:, 0], coverage).sum(1))
            coverage = coverage + weights[:, 0]
        return torch.cat(steps, 1), coverage, torch.stack(overlaps, 1)


def mix(weights: Tensor, values: Tensor) -> Tensor:
    """Eq. 3.2, for `weights` [rows, positions, length] and `values` [sources, length, width]."""
    mixed = weights.reshape(values.shape[0], -1, values.shape[1]) @ values
    return mixed.reshape(weights.shape[0], -1, values.shape[2])


class VariationalContext(nn.Module):
    """Thesis 3.2: the context vector is the mean of a posterior that is sampled at each step."""

    def __init__(self, width: int, scaled: bool) -> None:
        super().__init__()
        last = nn.Linear(width, width)
        self.log_variance = nn.Sequential(nn.Linear(width, width), nn.Tanh(), last)
        self._scaled = scaled
        if scaled:  # little noise at first, or the decoder learns to do without its attention
            nn.init.zeros_(last.weight)
            nn.init.constant_(last.bias, FIRST_LOG_VARIANCE)

    def values(self, states: Tensor) -> Tensor:
        """Returns the encoder's states as attention mixes them, in the units of the prior."""
        return standardise(states) if self._scaled else states

    def forward(
        self, context: Tensor, prior: Tensor, noise: Tensor | None
    ) -> tuple[Tensor, Tensor]:
        """A sample, and its KL [rows, positions] from N(`prior`, I): eq. 3.5's last term."""
        posterior = Gaussian(context.float(), self.log_variance(context).float())
        sample = posterior.sample(noise) * (_STATE_SIZE if self._scaled else 1)
        return sample, posterior.divergence(prior).sum(-1)
