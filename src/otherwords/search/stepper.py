"""All that search knows of a model."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Ids = NDArray[np.int64]
Floats = NDArray[np.floating]

NO_TOKEN = -1

_IMPOSSIBLE = -1e8  # a model gives less to a token that it cannot say here
_FIRST = 1e6
_SMALL = 50_000  # comparisons; more are slower than a table


class Request(NamedTuple):
    """Each array is [rows, slots], and tokens are padded with NO_TOKEN."""

    wanted: int  # how many next tokens each row needs
    sources: Ids  # those still searched, in order; each has equally many adjacent rows
    banned: Ids
    rewarded: Ids  # no token twice in a row
    rewards: Floats
    forced: NDArray[np.bool_]  # which of `rewarded` must be listed, however unlikely


class Next(NamedTuple):
    """A step's likeliest tokens, and the log-probabilities of those that were asked for."""

    tokens: Ids  # [rows, count], likeliest first
    log_probs: Floats
    asked_log_probs: Floats


class Choices(NamedTuple):
    """Each is [rows, choices]: forced ones, then best first. A ban scores minus infinity."""

    tokens: Ids
    log_probs: Floats
    scores: Floats  # log-probabilities plus rewards


def _among(tokens: Ids, others: Ids) -> NDArray[np.bool_]:
    """Which of each row's `tokens` are in its row of `others`."""
    if tokens.size * others.shape[1] < _SMALL:
        return (tokens[:, :, None] == others[:, None, :]).any(2)  # type: ignore[no-any-return]
    rows = np.arange(len(tokens))[:, None]
    marked = np.zeros((len(tokens), max(tokens.max(), others.max()) + 2), bool)
    marked[rows, others] = True  # NO_TOKEN lands in the spare last column
    return marked[rows, tokens]


class Stepper(ABC):
    """Begins with one row for each source."""

    @abstractmethod
    def advance(self, parents: Ids, tokens: Ids, sources: Ids, count: int, asked: Ids) -> Next:
        """Makes row i the old row `parents[i]` followed by `tokens[i]`.

        Returns each row's `count` likeliest next tokens, or all if there are fewer, and the
        log-probabilities of those and of the `asked` ones.
        """

    def step(self, parents: Ids, tokens: Ids, request: Request) -> Choices:
        """Takes a step, and returns each row's best tokens after the bans and the rewards."""
        # A list that is longer by the number of bans is sure to hold the best tokens after them.
        # A reward can lift a token from anywhere, so those tokens are asked for by name.
        count, asked = request.wanted + request.banned.shape[1], request.rewarded
        listed, log_probs, answers = self.advance(parents, tokens, request.sources, count, asked)
        scores = log_probs.astype(np.float64)
        if asked.size:
            scores[_among(listed, asked)] = -np.inf
            rewarded = np.where(asked == NO_TOKEN, -np.inf, answers + request.rewards)
            listed, log_probs = np.hstack([asked.clip(0), listed]), np.hstack([answers, log_probs])
            scores = np.hstack([rewarded, scores])
        scores[log_probs < _IMPOSSIBLE] = -np.inf
        scores[_among(listed, request.banned)] = -np.inf
        order = -scores
        order[:, : asked.shape[1]] -= _FIRST * request.forced
        places = np.arange(len(listed))[:, None], order.argsort(1, "stable")[:, : request.wanted]
        return Choices(listed[places], log_probs[places], scores[places])
