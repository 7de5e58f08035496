"""Rewards for saying what a source says, paid once each, as the search goes."""

from collections.abc import Sequence

import numpy as np

from otherwords.search.job import Job, pad
from otherwords.search.stepper import NO_TOKEN, Floats, Ids


class Debts:
    """It also asks for the tokens of required runs, since no token may be asked for twice."""

    def __init__(self, jobs: Sequence[Job]) -> None:
        runs = [[*job.required, *(debt.tokens for debt in job.debts)] for job in jobs]
        tokens = [sorted({token for run in own for token in run}) for own in runs]
        self.tokens = pad(tokens, NO_TOKEN)
        self.totals = np.array([sum(debt.worth for debt in job.debts) for job in jobs], np.float64)
        most = max(len(job.debts) for job in jobs)
        self._pays = np.zeros((*self.tokens.shape, most), np.float32)  # [jobs, tokens, debts]
        for pays, own, job in zip(self._pays, tokens, jobs, strict=True):
            places = {token: i for i, token in enumerate(own)}
            for column, debt in enumerate(job.debts):
                pays[[places[token] for token in debt.tokens], column] = debt.worth

    def rewards(self, history: Ids, sources: Ids) -> Floats:
        """[rows, tokens]: what each of a row's `tokens` would earn now."""
        pays, tokens = self._pays[sources], self.tokens[sources]
        if not pays.size:
            return np.zeros((len(history), tokens.shape[1]))
        grouped = history.reshape(len(sources), len(history) // len(sources), 1, -1)
        said = (grouped == tokens[:, None, :, None]).any(3).astype(np.float32)
        unpaid = (said @ pays == 0).astype(np.float32)
        rewards: Floats = (unpaid @ pays.transpose(0, 2, 1)).reshape(len(history), -1)
        return rewards
