"""Rewards a hypothesis for each word that it changes, until it has changed enough.

Likelihood favours a copy. A price on every copied token would go on forcing edits, good or bad,
after there are enough, and would favour dropping words.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from otherwords.search.job import Job, pad
from otherwords.search.stepper import NO_TOKEN, Floats, Ids
from otherwords.text.tokenizer import END, SPACE, Tokenizer


class Spelling(NamedTuple):
    """Which word each token spells. The last entry stands for all tokens past the vocabulary."""

    words: Ids  # equal for tokens that differ only in case and spacing; NO_TOKEN for marks
    spaced: NDArray[np.bool_]

    @classmethod
    def of(cls, tokenizer: Tokenizer) -> "Spelling":
        """Returns the table for a tokenizer.

        All placeholders count as one word, so that swapping two names earns nothing.
        """
        pieces, placeholders = tokenizer.pieces, set(tokenizer.placeholders)
        first_tokens: dict[str, int] = {}
        words = []
        for token, piece in enumerate(pieces):
            word = SPACE if token in placeholders else piece.lstrip(SPACE).casefold()
            is_word = word[:1].isalnum() or token in placeholders
            words.append(first_tokens.setdefault(word, token) if is_word else NO_TOKEN)
        spaced = [piece[0] == SPACE for piece in pieces]
        return cls(np.array([*words, len(pieces)]), np.array([*spaced, True]))

    def opened(self, previous: Ids, tokens: Ids) -> Ids:
        """The word that each token opens, known by its first token, or else NO_TOKEN."""
        last = len(self.words) - 1
        current, before = tokens.clip(max=last), previous.clip(max=last)
        words = np.where(tokens > last, tokens, self.words[current])
        return np.where(self.spaced[current] | (self.words[before] == NO_TOKEN), words, NO_TOKEN)


class EditReward:
    """Keeps each row's word edit distance from every beginning of its source."""

    def __init__(self, jobs: Sequence[Job], spelling: Spelling, reward: float) -> None:
        tokens = [np.array([END, *job.source]) for job in jobs]
        opened = [spelling.opened(ids[:-1], ids[1:]) for ids in tokens]
        sources = [ids[ids != NO_TOKEN].tolist() for ids in opened]
        self._sources, self._lengths = pad(sources, NO_TOKEN), np.array([*map(len, sources)])
        self._spelling, self._reward = spelling, reward
        self._wanted = np.array([job.edits for job in jobs])
        self._steps = np.arange(self._sources.shape[1] + 1)
        self._distances = np.tile(self._steps, (len(jobs), 1))
        self._last = np.full(len(jobs), END)
        self.totals = reward * self._wanted

    def advance(self, parents: Ids, tokens: Ids, owners: Ids) -> None:
        """Updates the edit distances, now that row i is `parents[i]` followed by `tokens[i]`."""
        words = self._spelling.opened(self._last[parents], tokens)[:, None]
        old = self._distances[parents]
        new = old + 1
        new[:, 1:] = np.minimum(new[:, 1:], old[:, :-1] + (self._sources[owners] != words))
        new = np.minimum.accumulate(new - self._steps, 1) + self._steps
        self._distances, self._last = np.where(words == NO_TOKEN, old, new), tokens

    def rewards(self, tokens: Ids, owners: Ids) -> Floats:
        """What each of a row's next `tokens` earns: the rise in the edits that it must end with."""
        least = self._distances.min(1, keepdims=True)
        words = self._spelling.opened(self._last[:, None], tokens)
        matching = np.where(self._distances[:, :-1] == least, self._sources[owners], NO_TOKEN)
        copies = (words[:, :, None] == matching[:, None, :]).any(2) | (words == NO_TOKEN)
        whole = self._distances[np.arange(len(owners)), self._lengths[owners], None]
        after, wanted = np.where(tokens == END, whole, least + ~copies), self._wanted[owners, None]
        rewards: Floats = self._reward * (np.minimum(after, wanted) - np.minimum(least, wanted))
        return rewards
