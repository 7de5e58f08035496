"""Runs searches over many sources, in batches of like length."""

import math
import zlib
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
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
_FEW = 9  # sources; a smaller batch costs more than padding does
_ALIKE = 0.7  # of a batch's longest source


class Task(Protocol):
    """A source, whose job can be settled only once the model has planned for it."""

    @property
    def tokens(self) -> Sequence[int]: ...

    @property
    def extra(self) -> Sequence[int]:
        """Other tokens that its outputs may need, however rare."""
        ...

    @property
    def bag(self) -> BagEdit | None: ...

    def job(self, plan: Plan | None) -> Job: ...

    def wants(self, how: Pass) -> bool: ...

    def offer(self, hypotheses: Sequence[Hypothesis]) -> None: ...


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
    passes: Sequence[Pass],
    spelling: Spelling | None = None,
) -> None:
    """Offers each task its hypotheses. A batch is encoded once, and goes through all the passes."""
    order = sorted(tasks, key=lambda task: -len(task.tokens))
    shared, lanes = engine.lanes() if len(order) >= 2 * _FEW else (engine, 1)
    size = max(1, _ROWS // (_width(passes[0]) * max(passes[0].draws, 1)))
    batches = list(_batches(order, min(size, math.ceil(len(order) / lanes))))
    run = partial(_run, shared, passes, spelling)
    if lanes == 1:
        for batch in batches:
            run(batch)
        return
    with ThreadPoolExecutor(lanes) as pool:
        list(pool.map(run, batches))


def _width(how: Pass) -> int:
    search = how.search
    return search.samples if isinstance(search, Sampling) else search.width * search.groups


def _batches(order: Sequence[Task], size: int) -> Iterator[Sequence[Task]]:
    """`order` is longest first. A batch ends early where the next source would be much padded."""
    start = 0
    for end, task in enumerate(order):
        is_short = len(task.tokens) < _ALIKE * len(order[start].tokens)
        if end - start == size or (is_short and min(end - start, len(order) - end) >= _FEW):
            yield order[start:end]
            start = end
    yield from [order[start:]] * bool(order)


def _run(
    engine: Engine,
    passes: Sequence[Pass],
    spelling: Spelling | None,
    batch: Sequence[Task],
) -> None:
    first, draws = passes[0], range(max(passes[0].draws, 1))
    own = [task for task in batch for _ in draws]
    seeds = [_seed(task.tokens, first.seed) << 16 | draw for task in batch for draw in draws]
    noise = Noise(seeds, first.noise) if first.draws else None
    source, extra = pad([t.tokens for t in own], PAD), pad([t.extra for t in own], PAD)
    begun = engine.begin(source, noise, extra, [task.bag for task in own])
    jobs = [task.job(plan) for task, plan in zip(own, begun.plans, strict=True)]
    for how in passes:
        waiting = [row for row, task in enumerate(own) if task.wants(how)]
        size = len(own) if how is first else max(1, _ROWS // _width(how))
        for rows in (waiting[start : start + size] for start in range(0, len(waiting), size)):
            chosen = [jobs[row] for row in rows]
            edits = (
                Edits(chosen, spelling, how.edit_reward) if spelling and how.edit_reward else None
            )
            stepper = begun if how is first and len(rows) == len(own) else begun.again(rows)
            found = how.search.search(stepper, Rules(chosen, how.no_repeat, edits))
            for row, hypotheses in zip(rows, found, strict=True):
                own[row].offer(hypotheses)
