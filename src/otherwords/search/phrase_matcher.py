"""Finds phrases, which are runs of tokens, in hypotheses, whole or begun."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from otherwords.search.stepper import NO_TOKEN, Ids


class Matches(NamedTuple):
    """Each is [rows, runs]."""

    whole: NDArray[np.bool_]  # the run has been said; true for padding
    begun: Ids  # the most of its first tokens, short of all, that the row ends with
    following: Ids  # the token that would go on with it
    lengths: Ids


class PhraseMatcher:
    """Holds the phrases of each job of a batch."""

    def __init__(self, runs: Sequence[Sequence[Sequence[int]]]) -> None:
        self.most = max(map(len, runs), default=0)
        longest = max((len(run) for phrases in runs for run in phrases), default=0)
        self._tokens = np.full((len(runs), self.most, longest), NO_TOKEN)
        for job, phrases in enumerate(runs):
            for i, run in enumerate(phrases):
                self._tokens[job, i, : len(run)] = run
        self._lengths = (self._tokens != NO_TOKEN).sum(2)

    def match(self, history: Ids, owners: Ids) -> Matches:
        """Returns how far each row of `history` has got with each phrase of its job."""
        tokens, lengths = self._tokens[owners], self._lengths[owners]
        whole, begun = lengths == 0, np.zeros_like(lengths)
        # ends[row, run, i]: the run's first `size` tokens end just before position i.
        ends = np.ones((*lengths.shape, history.shape[1] + 1), bool)
        for size in range(1, tokens.shape[2] + 1):
            ends[..., 1:] = ends[..., :-1] & (history[:, None, :] == tokens[..., size - 1, None])
            ends[..., 0] = False
            whole |= (lengths == size) & ends.any(2)
            begun[ends[..., -1] & (size < lengths)] = size
        return Matches(
            whole, begun, np.take_along_axis(tokens, begun[..., None], 2)[..., 0], lengths
        )
