"""All that search knows of a model."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Ids = NDArray[np.int64]
Floats = NDArray[np.floating]

NO_TOKEN = -1


class Request(NamedTuple):
    wanted: int  # how many next tokens each row needs
    sources: Ids  # those still searched, in order; each has equally many adjacent rows
    penalised: Ids  # [rows, slots], padded with NO_TOKEN
    penalties: Floats  # [rows, slots]; infinity is a ban, and a token's penalties add up


class Shortlist(NamedTuple):
    """Each is [rows, at most wanted], best first. A banned token scores minus infinity."""

    tokens: Ids
    log_probs: Floats
    scores: Floats  # log-probabilities less penalties


class Stepper(ABC):
    """Begins with one row for each source."""

    @abstractmethod
    def advance(self, parents: Ids, tokens: Ids, sources: Ids, count: int) -> tuple[Ids, Floats]:
        """Makes row i the old row `parents[i]` followed by `tokens[i]`.

        Returns each row's `count` likeliest next tokens, or all if there are fewer, and their
        log-probabilities.
        """

    def step(self, parents: Ids, tokens: Ids, request: Request) -> Shortlist:
        # Penalties only lower scores, so a list that is longer by their number is sure to hold
        # the best tokens after them.
        count = request.wanted + request.penalised.shape[1]
        found, log_probs = self.advance(parents, tokens, request.sources, count)
        scores = log_probs.astype(np.float64)
        row, place, slot = np.nonzero(found[:, :, None] == request.penalised[:, None, :])
        np.subtract.at(scores, (row, place), request.penalties[row, slot])
        best = np.arange(len(found))[:, None], (-scores).argsort(1, "stable")[:, : request.wanted]
        return Shortlist(found[best], log_probs[best], scores[best])
