"""Beam search, plain and diverse (Vijayakumar et al. 2018). A beam of width 1 is greedy."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from otherwords.search.hypothesis import Hypothesis, ranked
from otherwords.search.rules import Rules
from otherwords.search.stepper import NO_TOKEN, Choices, Floats, Ids, Stepper
from otherwords.text.tokenizer import END, START


@dataclass(frozen=True)
class Beam:
    width: int = 4  # of each group
    length_power: float = 1.0  # a score is divided by its length to this power
    groups: int = 1
    diversity: float = 1.0  # the cost of a token for each earlier group's beam that just chose it

    def search(self, stepper: Stepper, rules: Rules) -> list[list[Hypothesis]]:
        """For each source, up to `width` hypotheses of each group, best first."""
        return _Search(self, stepper, rules).run()


class _Options(NamedTuple):
    """Ways to extend a row by one token. Each is [sources, options]."""

    parents: Ids
    tokens: Ids
    log_probs: Floats
    scores: Floats

    def take(self, places: Ids) -> "_Options":
        rows = np.arange(len(places))[:, None]
        return _Options(*(part[rows, places] for part in self))  # type: ignore[arg-type]


class _Search:
    def __init__(self, beam: Beam, stepper: Stepper, rules: Rules) -> None:
        self._beam, self._stepper, self._rules = beam, stepper, rules
        total = len(rules.max_lengths)
        self._sources = np.arange(total)
        self._history = np.zeros((total, 0), np.int64)
        self._log_probs: Floats = np.zeros(total)
        self._scores: Floats = rules.first_scores
        self._found: list[list[list[Hypothesis]]] = [
            [[] for _ in range(beam.groups)] for _ in range(total)
        ]
        # The score to beat, once a group has found its fill.
        self._bars = np.full((total, beam.groups), -np.inf)

    def run(self) -> list[list[Hypothesis]]:
        beam = self._beam
        parents, tokens = self._sources, np.full(len(self._sources), START)
        count = beam.width * beam.groups + 1
        while len(self._sources):
            choices = self._rules.choices(
                self._stepper, self._history, parents, tokens, self._sources, count
            )
            chosen: list[_Options] = []
            for group in range(beam.groups):
                chosen.append(self._choose(self._options(choices, group), group, chosen))
            parents, tokens = self._go_on(chosen)
        return [ranked(h for group in groups for h in group) for groups in self._found]

    def _options(self, choices: Choices, group: int) -> _Options:
        sources, count = len(self._sources), choices.tokens.shape[1]
        rows = np.arange(len(self._history)).reshape(sources, -1)
        if self._history.shape[1]:  # before that, all groups share the source's one row
            rows = rows.reshape(sources, self._beam.groups, -1)[:, group]
        return _Options(
            rows.repeat(count, 1),
            choices.tokens[rows].reshape(sources, -1),
            (self._log_probs[rows, None] + choices.log_probs[rows]).reshape(sources, -1),
            (self._scores[rows, None] + choices.scores[rows]).reshape(sources, -1),
        )

    def _choose(self, options: _Options, group: int, earlier: list[_Options]) -> _Options:
        """Records the best options that end, and returns the best that do not."""
        width, length = self._beam.width, self._history.shape[1]
        full = (length >= self._rules.max_lengths[self._sources])[:, None]
        if full.any():
            # At the limit, a row ends or is cut off once. Its other options would only crowd.
            lesser = np.diff(options.parents, prepend=-1) == 0
            options.scores[full & lesser & (options.tokens != END)] = -np.inf
        merit = options.scores
        for other in earlier:
            taken = np.where(np.isfinite(other.scores), other.tokens, NO_TOKEN)
            merit = merit - self._beam.diversity * (
                options.tokens[..., None] == taken[:, None]
            ).sum(2)
        if self._rules.requires:
            merit = self._by_turns(options, merit)
        # At most `width` options end, so twice as many leave enough that do not.
        options = options.take((-merit).argsort(1, "stable")[:, : 2 * width])
        stops = (options.tokens == END) | full
        for row, place in zip(*np.nonzero(stops[:, :width]), strict=True):
            self._record(options, row, place, group)
        options.scores[stops] = -np.inf
        options = options.take(stops.argsort(1, "stable")[:, :width])
        best = options.scores.max(1) / (length + 1) ** self._beam.length_power
        options.scores[best <= self._bars[self._sources, group]] = -np.inf
        return options

    def _by_turns(self, options: _Options, merit: Floats) -> Floats:
        """Options that are equally far with their required runs form a bank, and banks take turns.

        Or those that put a run off would crowd out all others (Hu et al. 2019).
        """
        said = np.hstack([self._history[options.parents.ravel()], options.tokens.reshape(-1, 1)])
        owners = self._sources.repeat(merit.shape[1])
        banks = self._rules.progress(said, owners).reshape(merit.shape)
        ahead = (banks[:, :, None] == banks[:, None, :]) & (merit[:, :, None] < merit[:, None, :])
        turns = banks / (banks.max() + 1) - ahead.sum(2)
        return np.where(np.isfinite(merit), turns, -np.inf)

    def _record(self, options: _Options, row: int, place: int, group: int) -> None:
        parent, token, log_prob, score = (part[row, place].item() for part in options)
        if score == -np.inf:
            return
        source, tokens = self._sources[row], tuple(self._history[parent].tolist())
        score /= (len(tokens) + 1) ** self._beam.length_power
        if token != END:
            log_prob = self._log_probs[parent].item()
        found = self._found[source][group]
        found.append(Hypothesis(tokens, log_prob, score, token == END))
        found[:] = ranked(found)[: self._beam.width]
        if len(found) == self._beam.width:
            self._bars[source, group] = found[-1].score

    def _go_on(self, chosen: list[_Options]) -> tuple[Ids, Ids]:
        """Drops the sources that are done, and returns the next step's parents and tokens."""
        joined = [np.concatenate(parts, 1) for parts in zip(*chosen, strict=True)]
        alive = np.isfinite(joined[-1]).any(1)
        parents, tokens, self._log_probs, self._scores = (part[alive].ravel() for part in joined)
        self._sources = self._sources[alive]
        self._history = np.concatenate([self._history[parents], tokens[:, None]], 1)
        return parents, tokens
