"""Beam search, plain and diverse (Vijayakumar et al. 2018). A beam of width 1 is greedy."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from otherwords.search.hypothesis import Hypothesis, ranked
from otherwords.search.logits_processor import LogitsProcessor
from otherwords.search.stepper import NO_TOKEN, Choices, Floats, Ids, Stepper
from otherwords.text.tokenizer import END, START


@dataclass(frozen=True)
class Beam:
    """The settings of a beam search."""

    width: int = 4  # of each group
    length_power: float = 1.0  # a score is divided by its length to this power
    groups: int = 1
    diversity: float = 1.0  # the cost of a token for each earlier group's beam that just chose it

    def search(self, stepper: Stepper, processor: LogitsProcessor) -> list[list[Hypothesis]]:
        """For each source, up to `width` hypotheses of each group, best first."""
        return _Search(self, stepper, processor).run()


class _Extensions(NamedTuple):
    """Ways to extend a row by one token. Each is [sources, options]."""

    parents: Ids
    tokens: Ids
    log_probs: Floats
    scores: Floats

    def take(self, places: Ids) -> "_Extensions":
        rows = np.arange(len(places))[:, None]
        return _Extensions(*(part[rows, places] for part in self))  # type: ignore[arg-type]


class _Search:
    """The state of one beam search over a batch of sources."""

    def __init__(self, beam: Beam, stepper: Stepper, processor: LogitsProcessor) -> None:
        self._beam, self._stepper, self._processor = beam, stepper, processor
        total = len(processor.max_lengths)
        self._sources = np.arange(total)
        self._history = np.zeros((total, 0), np.int64)
        self._log_probs: Floats = np.zeros(total)
        self._scores: Floats = processor.first_scores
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
            choices = self._processor.choices(
                self._stepper, self._history, parents, tokens, self._sources, count
            )
            chosen: list[_Extensions] = []
            for group in range(beam.groups):
                chosen.append(self._choose(self._options(choices, group), group, chosen))
            parents, tokens = self._go_on(chosen)
        return [ranked(h for group in groups for h in group) for groups in self._found]

    def _options(self, choices: Choices, group: int) -> _Extensions:
        sources, count = len(self._sources), choices.tokens.shape[1]
        rows = np.arange(len(self._history)).reshape(sources, -1)
        if self._history.shape[1]:  # before that, all groups share the source's one row
            rows = rows.reshape(sources, self._beam.groups, -1)[:, group]
        return _Extensions(
            rows.repeat(count, 1),
            choices.tokens[rows].reshape(sources, -1),
            (self._log_probs[rows, None] + choices.log_probs[rows]).reshape(sources, -1),
            (self._scores[rows, None] + choices.scores[rows]).reshape(sources, -1),
        )

    def _choose(self, options: _Extensions, group: int, earlier: list[_Extensions]) -> _Extensions:
        """Records the best options that end, and returns the best that do not."""
        width, length = self._beam.width, self._history.shape[1]
        full = (length >= self._processor.max_lengths[self._sources])[:, None]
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
        if self._processor.requires:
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

    def _by_turns(self, options: _Extensions, merit: Floats) -> Floats:
        """Options that are equally far with their required runs form a bank, and banks take turns.

        Or those that put a run off would crowd out all others (Hu et al. 2019).
        """
        extended = np.hstack(
            [self._history[options.parents.ravel()], options.tokens.reshape(-1, 1)]
        )
        owners = self._sources.repeat(merit.shape[1])
        banks = self._processor.progress(extended, owners).reshape(merit.shape)
        ahead = (banks[:, :, None] == banks[:, None, :]) & (merit[:, :, None] < merit[:, None, :])
        turns = banks / (banks.max() + 1) - ahead.sum(2)
        return np.where(np.isfinite(merit), turns, -np.inf)

    def _record(self, options: _Extensions, row: int, place: int, group: int) -> None:
        parent, token, log_prob, score = (part[row, place].item() for part in options)
        if score == -np.inf:
            return
        source, tokens = self._sources[row], tuple(self._history[parent].tolist())
        score /= (len(tokens) + 1) ** self._beam.length_power
        if token != END:
            log_prob = self._log_probs[parent].item()
        finished = self._found[source][group]
        finished.append(Hypothesis(tokens, log_prob, score, token == END))
        finished[:] = ranked(finished)[: self._beam.width]
        if len(finished) == self._beam.width:
            self._bars[source, group] = finished[-1].score

    def _go_on(self, chosen: list[_Extensions]) -> tuple[Ids, Ids]:
        """Drops the sources that are done, and returns the next step's parents and tokens."""
        joined = [np.concatenate(parts, 1) for parts in zip(*chosen, strict=True)]
        alive = np.isfinite(joined[-1]).any(1)
        parents, tokens, self._log_probs, self._scores = (part[alive].ravel() for part in joined)
        self._sources = self._sources[alive]
        self._history = np.concatenate([self._history[parents], tokens[:, None]], 1)
        return parents, tokens
