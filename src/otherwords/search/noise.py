"""The noise that latent models take, so that a seed gives the same draws in any back end."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from otherwords.search.stepper import Ids


class Noise:
    """Seeded normal noise for a latent model. A source's share depends on its seed alone."""

    def __init__(self, seeds: Sequence[int], scale: float) -> None:
        self._generators = [np.random.default_rng([seed, 1]) for seed in seeds]
        self._scale = scale

    def for_sources(self, shape: Sequence[int]) -> NDArray[np.float32]:
        """[sources, *shape]. Positions come first in `shape`, so padding only adds to the end."""
        draws = [rng.spawn(1)[0].standard_normal(shape, np.float32) for rng in self._generators]
        return self._scaled(draws)

    def for_step(self, sources: Ids, rows: int, width: int) -> NDArray[np.float32]:
        """[rows, 1, width]. A source's hypotheses share their noise, to compete fairly."""
        draws = [self._generators[s].standard_normal((1, width), np.float32) for s in sources]
        return self._scaled(draws).repeat(rows // len(sources), 0)

    def _scaled(self, draws: Sequence[NDArray[np.float32]]) -> NDArray[np.float32]:
        noise = np.stack(draws)
        noise *= self._scale
        return noise
