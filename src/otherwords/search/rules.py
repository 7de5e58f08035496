"""What a hypothesis may not say next, and what it would rather not."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from otherwords.search.stepper import NO_TOKEN, Floats, Ids, Request
from otherwords.text.tokenizer import END


@dataclass(frozen=True)
class Job:
    """One source's share of a search. Lengths count tokens before END."""

    max_length: int
    min_length: int = 0
    source: Sequence[int] = ()
    banned: Sequence[int] = ()
    seed: int = 0


def pad(rows: Sequence[Sequence[int]], filler: int) -> Ids:
    result = np.full((len(rows), max(map(len, rows), default=0)), filler, np.int64)
    for line, row in zip(result, rows, strict=True):
        line[: len(row)] = row
    return result


class Rules:
    """Builds each step's request.

    No run of `no_repeat` tokens may come twice, unless the source itself repeats it. Each token
    that goes on as the source does after the same two tokens costs `copy_penalty`.
    """

    def __init__(self, jobs: Sequence[Job], no_repeat: int = 0, copy_penalty: float = 0.0) -> None:
        self.max_lengths = np.array([job.max_length for job in jobs])
        self.seeds = [job.seed for job in jobs]
        self._min_lengths = np.array([job.min_length for job in jobs])
        self._banned = pad([job.banned for job in jobs], NO_TOKEN)
        self._sources = pad([job.source for job in jobs], NO_TOKEN)
        self._no_repeat, self._copy_penalty = no_repeat, copy_penalty

    def request(self, history: Ids, sources: Ids, count: int) -> Request:
        """`history` [rows, length] is what each hypothesis has said."""
        owners = sources.repeat(len(history) // len(sources))
        length = history.shape[1]
        parts = [self._banned[owners]]
        if length < self._min_lengths.max():
            parts.append(np.where(length < self._min_lengths[owners], END, NO_TOKEN)[:, None])
        if 0 < self._no_repeat <= length:
            parts.append(self._repeats(history, owners))
        bans = sum(part.shape[1] for part in parts)
        if self._copy_penalty and length >= 2:
            parts.append(_distinct(_followers(self._sources[owners], history[:, -2:])))
        penalised = np.concatenate(parts, 1)
        penalties: Floats = np.full(penalised.shape, np.inf)
        penalties[:, bans:] = self._copy_penalty
        return Request(count, sources, penalised, penalties)

    def _repeats(self, history: Ids, owners: Ids) -> Ids:
        context = history[:, history.shape[1] - self._no_repeat + 1 :]
        said = _followers(history, context)
        if said.size:
            allowed = _followers(self._sources[owners], context)
            times = (said[:, :, None] == said[:, None, :]).sum(2)
            said[times < (said[:, :, None] == allowed[:, None, :]).sum(2)] = NO_TOKEN
        return said


def _followers(sequences: Ids, context: Ids) -> Ids:
    """[rows, few]: the tokens that come after each place where a row holds its context."""
    size, places = context.shape[1], max(sequences.shape[1] - context.shape[1], 0)
    matches = np.ones((len(sequences), places), bool)
    for offset in range(size):
        matches &= sequences[:, offset : offset + places] == context[:, offset, None]
    most = matches.sum(1).max()
    return np.sort(np.where(matches, sequences[:, size:], NO_TOKEN), 1)[:, places - most :]


def _distinct(tokens: Ids) -> Ids:
    """Blanks the repeats in sorted rows, and END: to stop where the source does is no copying."""
    tokens[:, 1:][tokens[:, 1:] == tokens[:, :-1]] = NO_TOKEN
    tokens[tokens == END] = NO_TOKEN
    return tokens
