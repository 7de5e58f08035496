"""Coverage bonuses: a hypothesis earns each once, by saying one of its tokens."""

from collections.abc import Sequence

import numpy as np

from otherwords.search.job import Job, pad
from otherwords.search.stepper import NO_TOKEN, Floats, Ids


class CoverageBonuses:
    """The bonuses of a batch of jobs.

    Its `tokens` include those of required phrases, since a step may ask for each token only once.
    """

    def __init__(self, jobs: Sequence[Job]) -> None:
        runs = [[*job.required, *(bonus.tokens for bonus in job.bonuses)] for job in jobs]
        tokens = [sorted({token for run in of_job for token in run}) for of_job in runs]
        self.tokens = pad(tokens, NO_TOKEN)
        self.totals = np.array(
            [sum(bonus.value for bonus in job.bonuses) for job in jobs], np.float64
        )
        most = max(len(job.bonuses) for job in jobs)
        self._pays = np.zeros((*self.tokens.shape, most), np.float32)  # [jobs, tokens, bonuses]
        for pays, of_job, job in zip(self._pays, tokens, jobs, strict=True):
            places = {token: i for i, token in enumerate(of_job)}
            for column, bonus in enumerate(job.bonuses):
                pays[[places[token] for token in bonus.tokens], column] = bonus.value

    def rewards(self, history: Ids, sources: Ids) -> Floats:
        """[rows, tokens]: what each of a row's `tokens` would earn now."""
        pays, tokens = self._pays[sources], self.tokens[sources]
        if not pays.size:
            return np.zeros((len(history), tokens.shape[1]))
        grouped = history.reshape(len(sources), len(history) // len(sources), 1, -1)
        is_said = (grouped == tokens[:, None, :, None]).any(3).astype(np.float32)
        unpaid = (is_said @ pays == 0).astype(np.float32)
        rewards: Floats = (unpaid @ pays.transpose(0, 2, 1)).reshape(len(history), -1)
        return rewards
