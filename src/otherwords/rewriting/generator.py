"""Runs one search over many sources, in batches of like length."""

import zlib
from collections.abc import Sequence

from otherwords.rewriting.options import Pass
from otherwords.search.engine import Engine, Noise
from otherwords.search.hypothesis import Hypothesis
from otherwords.search.rules import Job, Rules, pad
from otherwords.search.sampling import Sampling
from otherwords.text.tokenizer import PAD, UNKNOWN, Encoded, Tokenizer

_ROWS = 128  # hypotheses in a batch


class Generator:
    def __init__(self, engine: Engine, tokenizer: Tokenizer, max_length: int) -> None:
        self.engine, self.tokenizer, self.max_length = engine, tokenizer, max_length

    def job(self, source: Encoded, seed: int) -> Job:
        """Its seed comes from the source, so that a line's place in a file changes nothing."""
        unused = [token for token in self.tokenizer.placeholders if token not in source.spans]
        return Job(
            max_length=min(self.max_length, 2 * len(source.ids) + 12),
            min_length=1,
            source=source.ids,
            banned=[PAD, UNKNOWN, *unused],
            seed=seed << 32 | zlib.crc32(repr(source.ids).encode()),
        )

    def run(self, jobs: Sequence[Job], how: Pass, no_repeat: int) -> list[list[Hypothesis]]:
        search, draws = how.search, max(how.draws, 1)
        width = search.samples if isinstance(search, Sampling) else search.width * search.groups
        order = sorted(range(len(jobs)), key=lambda i: len(jobs[i].source))
        turns = [(i, draw) for i in order for draw in range(draws)]
        size = max(1, _ROWS // width)
        found: list[list[Hypothesis]] = [[] for _ in jobs]
        for batch in (turns[start : start + size] for start in range(0, len(turns), size)):
            own = [jobs[i] for i, _ in batch]
            seeds = [jobs[i].seed << 16 | draw for i, draw in batch]
            noise = Noise(seeds, how.noise) if how.draws else None
            stepper = self.engine.begin(pad([job.source for job in own], PAD), noise)
            results = search.search(stepper, Rules(own, no_repeat, how.copy_penalty))
            for (i, _), hypotheses in zip(batch, results, strict=True):
                found[i] += hypotheses
        return found
