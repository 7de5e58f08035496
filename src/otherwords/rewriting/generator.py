"""Runs one search over many sources, in batches of like length."""

import zlib
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import Protocol

from otherwords.rewriting.options import Pass
from otherwords.search.edits import Edits, Spelling
from otherwords.search.engine import BagEdit, Engine, Plan
from otherwords.search.hypothesis import Hypothesis
from otherwords.search.job import Job, pad
from otherwords.search.noise import Noise
from otherwords.search.rules import Rules
from otherwords.search.sampling import Sampling
from otherwords.text.tokenizer import PAD, UNKNOWN, Encoded, Tokenizer

_ROWS = 128  # hypotheses in a batch


class Task(Protocol):
    """A source, whose job can be settled only once the model has planned for it."""

    @property
    def tokens(self) -> Sequence[int]: ...

    def extra(self) -> Sequence[int]:
        """Other tokens that its outputs may need, however rare."""
        ...

    def job(self, plan: Plan | None) -> Job: ...


def _seed(tokens: Sequence[int], seed: int) -> int:
    """It comes from the source, so that a line's place in a file changes nothing."""
    return seed << 32 | zlib.crc32(repr(list(tokens)).encode())


def plain_job(source: Encoded, tokenizer: Tokenizer, max_length: int, seed: int) -> Job:
    unused = [token for token in tokenizer.placeholders if token not in source.spans]
    return Job(
        max_length=min(max_length, 2 * len(source.ids) + 12),
        min_length=1,
        source=source.ids,
        banned=[PAD, UNKNOWN, *unused],
        seed=_seed(source.ids, seed),
    )


def generate(
    engine: Engine,
    tasks: Sequence[Task],
    how: Pass,
    bag: BagEdit | None = None,
    spelling: Spelling | None = None,
) -> Iterator[tuple[int, list[Hypothesis]]]:
    """Each task's index with its hypotheses, once for each draw, as their batches finish."""
    search = how.search
    width = search.samples if isinstance(search, Sampling) else search.width * search.groups
    order = sorted(range(len(tasks)), key=lambda i: -len(tasks[i].tokens))
    turns = [(i, draw) for i in order for draw in range(max(how.draws, 1))]
    size = max(1, _ROWS // width)
    batches = [turns[start : start + size] for start in range(0, len(turns), size)]
    engine, lanes = engine.lanes() if len(batches) > 1 else (engine, 1)

    def run(batch: Sequence[tuple[int, int]]) -> list[tuple[int, list[Hypothesis]]]:
        own = [tasks[i] for i, _ in batch]
        seeds = [_seed(tasks[i].tokens, how.seed) << 16 | draw for i, draw in batch]
        noise = Noise(seeds, how.noise) if how.draws else None
        source, extra = pad([t.tokens for t in own], PAD), pad([t.extra() for t in own], PAD)
        stepper = engine.begin(source, noise, extra, bag)
        jobs = [task.job(plan) for task, plan in zip(own, stepper.plans, strict=True)]
        edits = Edits(jobs, spelling, how.edit_reward) if spelling and how.edit_reward else None
        results = search.search(stepper, Rules(jobs, how.no_repeat, edits))
        return [(i, found) for (i, _), found in zip(batch, results, strict=True)]

    if lanes == 1:
        yield from chain.from_iterable(map(run, batches))
        return
    with ThreadPoolExecutor(lanes) as pool:
        yield from chain.from_iterable(pool.map(run, batches))
