"""Runs one search over many sources, in batches of like length, and returns the hypotheses."""

import math
import zlib
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple

from otherwords.search.beam import Beam
from otherwords.search.edit_reward import EditReward, Spelling
from otherwords.search.engine import BagEdit, Engine, Plan
from otherwords.search.hypothesis import Hypothesis
from otherwords.search.job import CoverageBonus, Job, pad
from otherwords.search.logits_processor import LogitsProcessor
from otherwords.search.noise import Noise
from otherwords.search.sampling import Sampling
from otherwords.text.tokenizer import PAD, UNKNOWN, EncodedText, Tokenizer

_ROWS = 128  # hypotheses in a batch
_FEW = 9  # sources; a smaller batch costs more than padding does
_ALIKE = 0.7  # the shortest source of a batch, as a share of its longest
_NEIGHBOURS = 4  # of a source word, the likeliest few can stand for it


class Decoding(NamedTuple):
    """How one search runs."""

    search: Beam | Sampling
    edit_reward: float = 0.0  # in log-probability, for each changed word until enough have changed
    no_repeat: int = 0
    draws: int = 0  # posterior samples to decode; 0 decodes the mean
    noise: float = 1.0


class ContentWord(NamedTuple):
    """A source word that earns a bonus when it is said, itself or by one of its neighbours."""

    places: range  # of its tokens in the model's input
    bonus: CoverageBonus


class Prompt(NamedTuple):
    """One source as the model and the search are given it."""

    tokens: Sequence[int]  # the model's input, with any control tokens
    job: Job
    extra: Sequence[int] = ()  # other tokens that a shortlist must hold
    bag: BagEdit | None = None
    content: Sequence[ContentWord] = ()


class Generated(NamedTuple):
    """What a search found for one source, and what the planner made of that source."""

    hypotheses: list[Hypothesis]
    plan: Plan | None


def plain_job(source: EncodedText, tokenizer: Tokenizer, max_length: int, seed: int) -> Job:
    """Returns a job with no constraints.

    Its seed comes from the source too, so that a line's place in a file changes nothing.
    """
    unused = [token for token in tokenizer.placeholders if token not in source.spans]
    return Job(
        max_length=min(max_length, 2 * len(source.ids) + 12),
        min_length=1,
        source=source.ids,
        banned=[PAD, UNKNOWN, *unused],
        seed=seed << 32 | zlib.crc32(repr(list(source.ids)).encode()),
    )


def generate(
    engine: Engine, prompts: Sequence[Prompt], decoding: Decoding, spelling: Spelling | None = None
) -> list[Generated]:
    """Returns each prompt's hypotheses. An edit reward needs the tokenizer's `spelling`."""
    order = sorted(range(len(prompts)), key=lambda i: -len(prompts[i].tokens))
    engine, lanes = engine.lanes() if len(order) >= 2 * _FEW else (engine, 1)
    search = decoding.search
    width = search.samples if isinstance(search, Sampling) else search.width * search.groups
    size = min(max(1, _ROWS // (width * max(decoding.draws, 1))), math.ceil(len(order) / lanes))
    batches = list(_batches([prompts[i] for i in order], size))

    def run(batch: Sequence[Prompt]) -> list[Generated]:
        return _search(engine, batch, decoding, spelling)

    with ThreadPoolExecutor(lanes) as pool:
        done = map(run, batches) if lanes == 1 else pool.map(run, batches)
        results = dict(zip(order, (result for batch in done for result in batch), strict=True))
    return [results[i] for i in range(len(prompts))]


def _batches(prompts: Sequence[Prompt], size: int) -> Iterator[Sequence[Prompt]]:
    """`prompts` are longest first. A batch ends early where the next would be much padded."""
    start = 0
    for end, prompt in enumerate(prompts):
        is_short = len(prompt.tokens) < _ALIKE * len(prompts[start].tokens)
        if end - start == size or (is_short and min(end - start, len(prompts) - end) >= _FEW):
            yield prompts[start:end]
            start = end
    if prompts:
        yield prompts[start:]


def _search(
    engine: Engine, batch: Sequence[Prompt], decoding: Decoding, spelling: Spelling | None
) -> list[Generated]:
    draws = max(decoding.draws, 1)
    rows = [prompt for prompt in batch for _ in range(draws)]
    seeds = [prompt.job.seed << 16 | draw for prompt in batch for draw in range(draws)]
    stepper = engine.begin(
        pad([prompt.tokens for prompt in rows], PAD),
        Noise(seeds, decoding.noise) if decoding.draws else None,
        pad([prompt.extra for prompt in rows], PAD),
        [prompt.bag for prompt in rows],
    )
    jobs = [_with_content(prompt, plan) for prompt, plan in zip(rows, stepper.plans, strict=True)]
    reward = None
    if spelling and decoding.edit_reward:
        reward = EditReward(jobs, spelling, decoding.edit_reward)
    hypotheses_by_row = decoding.search.search(
        stepper, LogitsProcessor(jobs, decoding.no_repeat, reward)
    )
    return [
        Generated(
            [h for draw in hypotheses_by_row[row : row + draws] for h in draw], stepper.plans[row]
        )
        for row in range(0, len(rows), draws)
    ]


def _with_content(prompt: Prompt, plan: Plan | None) -> Job:
    """Returns the job with a coverage bonus for each content word and its neighbours."""
    bonuses = list(prompt.job.bonuses)
    for places, (tokens, value) in prompt.content:
        neighbours = list(plan.neighbours_of(places))[:_NEIGHBOURS] if plan else []
        others = [token for token in neighbours if token not in prompt.tokens]
        bonuses.append(CoverageBonus([*tokens, *others], value))
    return replace(prompt.job, bonuses=bonuses)
