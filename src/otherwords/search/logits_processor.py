"""Applies a search's bans, bonuses and required phrases to each step's log-probabilities."""

from collections.abc import Iterator, Sequence

import numpy as np

from otherwords.search.coverage import CoverageBonuses
from otherwords.search.edit_reward import EditReward
from otherwords.search.job import Job, pad
from otherwords.search.phrase_matcher import PhraseMatcher
from otherwords.search.stepper import NO_TOKEN, Choices, Ids, Request, Stepper
from otherwords.text.tokenizer import END

_SPARE = 2  # further tokens to look at, which a reward for edits may lift


class LogitsProcessor:
    """Builds each step's request.

    No run of `no_repeat` tokens may come twice, unless the source itself repeats it.
    """

    def __init__(
        self,
        jobs: Sequence[Job],
        no_repeat: int = 0,
        edits: EditReward | None = None,
    ) -> None:
        self.max_lengths = np.array([job.max_length for job in jobs])
        self.seeds = [job.seed for job in jobs]
        self._min_lengths = np.array([job.min_length for job in jobs])
        self._banned = pad([job.banned for job in jobs], NO_TOKEN)
        self._limited = pad([list(job.limits) for job in jobs], NO_TOKEN)
        self._limits = pad([list(job.limits.values()) for job in jobs], 0)
        self._ordered = pad([job.ordered for job in jobs], NO_TOKEN)
        self._sources = pad([job.source for job in jobs], NO_TOKEN)
        self._avoided = PhraseMatcher([job.avoided for job in jobs])
        self._required = PhraseMatcher([job.required for job in jobs])
        self._coverage = CoverageBonuses(jobs)
        self._no_repeat = no_repeat
        self.first_scores, self.requires = -self._coverage.totals, bool(self._required.most)
        self._edits = edits
        self.first_scores -= edits.totals if edits else 0

    def choices(
        self, stepper: Stepper, history: Ids, parents: Ids, tokens: Ids, sources: Ids, count: int
    ) -> Choices:
        """Takes a step, and returns each row's `count` best next tokens under all the processor."""
        if not self._edits:
            return stepper.step(parents, tokens, self._request(history, sources, count))
        owners = sources.repeat(len(history) // len(sources))
        self._edits.advance(parents, tokens, owners)
        choices = stepper.step(parents, tokens, self._request(history, sources, count + _SPARE))
        scores = choices.scores + self._edits.rewards(choices.tokens, owners)
        places = np.arange(len(scores))[:, None], (-scores).argsort(1, "stable")
        return Choices(choices.tokens[places], choices.log_probs[places], scores[places])

    def _request(self, history: Ids, sources: Ids, count: int) -> Request:
        """`history` [rows, length] is what each hypothesis has said."""
        owners = sources.repeat(len(history) // len(sources))
        parts, rewarded = list(self._bans(history, owners)), self._coverage.tokens[owners]
        forced = np.zeros(rewarded.shape, bool)
        if self.requires:
            match = self._required.match(history, owners)
            parts.append(np.where(match.whole.all(1), NO_TOKEN, END)[:, None])
            forced = (
                (rewarded[..., None] == match.following[:, None]) & ~match.whole[:, None]
            ).any(2)
        rewards = self._coverage.rewards(history, sources)
        wanted = count + self._required.most
        return Request(wanted, sources, np.hstack(parts), rewarded, rewards, forced)

    def progress(self, history: Ids, owners: Ids) -> Ids:
        """[rows]: how many tokens of its required runs each has said."""
        match = self._required.match(history, owners)
        progress: Ids = np.where(match.whole, match.lengths, match.begun).sum(1)
        return progress

    def _bans(self, history: Ids, owners: Ids) -> Iterator[Ids]:
        length = history.shape[1]
        yield self._banned[owners]
        if length < self._min_lengths.max():
            yield np.where(length < self._min_lengths[owners], END, NO_TOKEN)[:, None]
        if 0 < self._no_repeat <= length:
            yield self._repeats(history, owners)
        if self._limited.size:
            limited = self._limited[owners]
            times = (limited[:, :, None] == history[:, None, :]).sum(2)
            yield np.where(times >= self._limits[owners], limited, NO_TOKEN)
        if self._ordered.size:
            ordered = self._ordered[owners]
            count_said = (ordered[:, :, None] == history[:, None, :]).any(1).sum(1, keepdims=True)
            due = np.take_along_axis(ordered, count_said.clip(max=ordered.shape[1] - 1), 1)
            yield np.where(ordered == due, NO_TOKEN, ordered)
        if self._avoided.most:
            match = self._avoided.match(history, owners)
            yield np.where(match.begun == match.lengths - 1, match.following, NO_TOKEN)

    def _repeats(self, history: Ids, owners: Ids) -> Ids:
        context = history[:, history.shape[1] - self._no_repeat + 1 :]
        repeats = _followers(history, context)
        if repeats.size:
            allowed = _followers(self._sources[owners], context)
            times = (repeats[:, :, None] == repeats[:, None, :]).sum(2)
            repeats[times < (repeats[:, :, None] == allowed[:, None, :]).sum(2)] = NO_TOKEN
        return repeats


def _followers(sequences: Ids, context: Ids) -> Ids:
    """[rows, few]: the tokens that come after each place where a row holds its context."""
    size, places = context.shape[1], max(sequences.shape[1] - context.shape[1], 0)
    matches = np.ones((len(sequences), places), bool)
    for offset in range(size):
        matches &= sequences[:, offset : offset + places] == context[:, offset, None]
    most = matches.sum(1).max()
    return np.sort(np.where(matches, sequences[:, size:], NO_TOKEN), 1)[:, places - most :]
