"""The candidates of each thing that is scored: a model, a file, or a baseline."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import mode

from otherwords.bundle import Bundle
from otherwords.data.examples import Example, Row, by_source, clean
from otherwords.errors import InputError
from otherwords.rewriting.generator import generate, plain_job
from otherwords.rewriting.options import Pass
from otherwords.search.beam import Beam
from otherwords.search.engine import BagEdit, Engine, Plan
from otherwords.search.hypothesis import Hypothesis
from otherwords.search.job import Job
from otherwords.text.encodings import open_lines
from otherwords.text.tokenizer import END, Encoded, Tokenizer
from otherwords.text.words import wording

Outputs = list[list[str]]  # each row's candidates, best first

_OTHER_JSON = re.compile(r'\{"(?!.*"candidates").*\}')
_LONGEST = 1024  # tokens of a source


class _Plain:
    def __init__(self, job: Job, bag: BagEdit | None) -> None:
        self._job, self.tokens, self.extra, self.bag = job, job.source, (), bag
        self.found: list[Sequence[Hypothesis]] = []  # for each draw

    def job(self, plan: Plan | None) -> Job:
        return self._job

    def wants(self, how: Pass) -> bool:
        return True

    def offer(self, hypotheses: Sequence[Hypothesis]) -> None:
        self.found.append(hypotheses)


def encode_source(text: str, tokenizer: Tokenizer, model: Bundle) -> Encoded:
    """Cut as in training, for a model that was trained on cut sources."""
    encoded = tokenizer.encode(text)
    limit = model.manifest.max_length if model.manifest.recipe["data"]["truncate"] else _LONGEST
    return replace(encoded, ids=[*encoded.ids[:-1][: limit - 1], END])


def beam_outputs(
    model: Bundle,
    engine: Engine,
    sources: Sequence[Encoded],
    width: int,
    n: int,
    min_length: int,
    bag: BagEdit | None = None,
) -> Outputs:
    """Plain beam search, as in the papers: no penalties, no blocking, and copies allowed."""
    return _outputs(model, engine, sources, Pass(Beam(width)), n, min_length, bag)


def copies_last(candidates: Sequence[str], source: str) -> list[str]:
    return sorted(candidates, key=lambda text: wording(text) == wording(source))


def latent_outputs(model: Bundle, engine: Engine, sources: Sequence[Encoded], n: int) -> Outputs:
    """Greedy search on each of `n` samples of the posterior. Equal outputs are all kept."""
    return _outputs(model, engine, sources, Pass(Beam(1), draws=n), n, 1, None)


def _outputs(
    model: Bundle,
    engine: Engine,
    sources: Sequence[Encoded],
    how: Pass,
    n: int,
    min_length: int,
    bag: BagEdit | None,
) -> Outputs:
    tokenizer = model.tokenizer()
    jobs = [plain_job(source, tokenizer, model.manifest.max_length, 0) for source in sources]
    tasks = [_Plain(replace(job, min_length=min(min_length, job.max_length)), bag) for job in jobs]
    generate(engine, tasks, [how])
    return [
        [tokenizer.decode(own.tokens, source.spans) for found in task.found for own in found[:n]]
        for source, task in zip(sources, tasks, strict=True)
    ]


def file_outputs(path: Path, rows: Sequence[Row]) -> Outputs:
    """One line for each row: plain text, or the object that `rewrite --json` prints.

    The file may have empty lines for all the rows that the data's reader skipped.
    """
    with open_lines(path) as stream:
        raw = list(stream)
    filled = [line.strip() for line in raw if line.strip()]
    if filled and all("\t" in line or _OTHER_JSON.fullmatch(line) for line in filled):
        raise InputError(f"{path} has columns or JSON keys. Give only the outputs, one a line.")
    lines, examples = list(map(clean, raw)), [row for row in rows if isinstance(row, Example)]
    pairs = list(zip(lines, rows, strict=False))
    if len(lines) >= len(rows) and not any(t for t, row in pairs if not isinstance(row, Example)):
        lines = [line for line, row in pairs if isinstance(row, Example)] + lines[len(rows) :]
    while len(lines) > len(examples) and not lines[-1]:
        lines.pop()
    if len(lines) != len(examples):
        raise InputError(
            f"{path} has {len(lines):,} lines, but the data has {len(examples):,} rows. Give one "
            "line for each row, in order, and an empty line where there is no output."
        )
    return [_candidates(line, e, path) for line, e in zip(lines, examples, strict=True)]


def _candidates(line: str, example: Example, path: Path) -> list[str]:
    if not (line.startswith('{"') and '"candidates"' in line):
        return [line] if line else []
    try:
        result = json.loads(line)
        source, texts = clean(result["source"]), [clean(c["text"]) for c in result["candidates"]]
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(
            f"{path}: {line[:60]} is not a result of rewrite --json. Write the file again."
        ) from None
    if source != example.source:
        raise InputError(
            f"{path} rewrites {source!r} where the data has {example.source!r}. Rewrite the "
            "data's sources, in order."
        )
    return texts


def lookup_outputs(examples: Sequence[Example], train: Sequence[Example]) -> Outputs:
    """The commonest reference that training has for the same source, or else a copy."""
    known = {example.source: example.references for example in by_source(train)}
    return [[mode(known.get(example.source, [example.source]))] for example in examples]
