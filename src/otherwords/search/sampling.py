"""Seeded sampling. Each source has its own generator, so its batch neighbours change nothing."""

from dataclasses import dataclass

import numpy as np

from otherwords.search.hypothesis import Hypothesis, ranked
from otherwords.search.logits_processor import LogitsProcessor
from otherwords.search.stepper import Floats, Ids, Stepper
from otherwords.text.tokenizer import END, START

_ALL_TOKENS = 1 << 30


@dataclass(frozen=True)
class Sampling:
    """The settings of ancestral sampling."""

    samples: int = 1
    temperature: float = 1.0
    top_k: int = 0  # 0 for no limit
    top_p: float = 1.0

    def search(self, stepper: Stepper, processor: LogitsProcessor) -> list[list[Hypothesis]]:
        """For each source, `samples` independent hypotheses, by mean log-probability."""
        generators = [np.random.default_rng(seed) for seed in processor.seeds]
        finished: list[list[Hypothesis]] = [[] for _ in generators]
        sources = np.arange(len(generators))
        parents = sources.repeat(self.samples)
        tokens, log_probs = np.full(len(parents), START), np.zeros(len(parents))
        history, alive = np.zeros((len(parents), 0), np.int64), np.ones(len(parents), bool)
        while len(sources):
            count = self.top_k or _ALL_TOKENS
            choices = processor.choices(stepper, history, parents, tokens, sources, count)
            alive &= np.isfinite(choices.scores[:, 0])  # false where every token is banned
            choices.scores[~alive, 0] = 0
            draws = np.concatenate([generators[s].random(self.samples) for s in sources])
            picked = np.arange(len(parents)), self._pick(choices.scores, draws)
            tokens, owners = choices.tokens[picked], sources.repeat(self.samples)
            cut = (history.shape[1] >= processor.max_lengths[owners]) & (tokens != END)
            log_probs = log_probs + np.where(cut, 0, choices.log_probs[picked])
            stops = alive & (cut | (tokens == END))
            for row in np.flatnonzero(stops):
                output, total = tuple(history[row].tolist()), log_probs[row].item()
                hypothesis = Hypothesis(output, total, total / (len(output) + 1), not cut[row])
                finished[owners[row]].append(hypothesis)
            alive &= ~stops
            going = alive.reshape(len(sources), -1).any(1)
            sources, parents = sources[going], np.flatnonzero(going.repeat(self.samples))
            tokens, log_probs, alive = tokens[parents], log_probs[parents], alive[parents]
            history = np.concatenate([history[parents], tokens[:, None]], 1)
        return [ranked(hypotheses) for hypotheses in finished]

    def _pick(self, scores: Floats, draws: Floats) -> Ids:
        """A place in each row of `scores`, which are sorted best first."""
        weights = np.exp((scores - scores[:, :1]) / self.temperature)
        totals = weights.cumsum(1)
        if self.top_p < 1:
            totals = (weights * (totals - weights < self.top_p * totals[:, -1:])).cumsum(1)
        places: Ids = (totals <= draws[:, None] * totals[:, -1:]).sum(1)
        return places
