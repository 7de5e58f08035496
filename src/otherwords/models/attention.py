"""Attention for the recurrent decoders: thesis eq. 3.2 and 3.3, and the variants on them."""

import torch
from torch import Tensor, nn

from otherwords.models.gaussian import Gaussian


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

    def __init__(self, width: int) -> None:
        super().__init__()
        self.log_variance = nn.Sequential(
            nn.Linear(width, width), nn.Tanh(), nn.Linear(width, width)
        )

    def forward(
        self, context: Tensor, prior: Tensor, noise: Tensor | None
    ) -> tuple[Tensor, Tensor]:
        """A sample, and its KL [rows, positions] from N(`prior`, I): eq. 3.5's last term."""
        posterior = Gaussian(context.float(), self.log_variance(context).float())
        return posterior.sample(noise), posterior.divergence(prior).sum(-1)
