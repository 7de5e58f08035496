"""One evaluation, from paths to a report."""

import logging
import os
import random
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from otherwords.data.examples import Example, Layout, Row
from otherwords.data.folders import files_of
from otherwords.data.leaks import Fingerprints
from otherwords.data.reading import read_examples, read_rows, sift
from otherwords.errors import InputError, needs_extra
from otherwords.evaluation.hypothesis_files import file_outputs
from otherwords.evaluation.outputs import lookup_outputs
from otherwords.evaluation.scoring import measure, summarise
from otherwords.evaluation.systems import RunSettings, System, model_system
from otherwords.metrics.metric import RESAMPLES
from otherwords.settings import parse

logger = logging.getLogger(__name__)

_FEW_ROWS = 30
_SHOWN_ROWS = 3
_Path = str | os.PathLike[str]


def evaluate(
    data: _Path,
    *,
    models: Sequence[_Path] = (),
    hypotheses: Sequence[_Path] = (),
    train: _Path | None = None,
    good_rewrites: bool = False,
    cut: int | None = None,
    sample: int | None = None,
    seed: int = 0,
    layout: Layout | None = None,
    _resampled: Sequence[str] = (),
    _scores_bag: bool = True,
    **decoding: Any,
) -> dict[str, Any]:
    """The report that `otherwords evaluate --json` prints.

    A model is a folder, a Hub id or "built-in". `decoding` takes `rewrite`, `n`, `beam`,
    `min_length`, `no_copies`, `reference_bag`, `change` and `threads`, as the command does.
    """
    how = parse(RunSettings, decoding, "Options")
    if isinstance(models, str) or isinstance(hypotheses, str) or not (models or hypotheses):
        raise InputError("Say what to score: --model DIR or --hypotheses FILE (in Python, lists).")
    if not models and (unused := how.changed(*RunSettings.model_fields)):
        raise InputError(f"{unused} says how to run a model, and none was given. Remove it.")
    rows, examples = _read(Path(data), layout)
    size = min(sample or len(examples), len(examples))
    chosen = sorted(random.Random(seed).sample(range(len(examples)), size))
    files = [
        (path, file_outputs(Path(path), rows, (layout or Layout()).encoding)) for path in hypotheses
    ]
    examples = [examples[i] for i in chosen]
    known = _read_train(Path(train), Path(data), layout or Layout()) if train else []
    if known and not examples[0].references:
        raise InputError(f"--train finds leaked pairs, and {data} has no references. Remove it.")
    if len(examples) < _FEW_ROWS:
        logger.warning("With only %d rows, intervals and tests are not reliable.", len(examples))
    tested = [model_system(model, examples, how, good_rewrites, _scores_bag) for model in models]
    tested += [System(os.fspath(path), [outputs[i] for i in chosen]) for path, outputs in files]
    systems = {f"system_{i}" if i > 1 else "system": s for i, s in enumerate(tested, 1)}
    systems["copy"] = System("copy", [[example.source] for example in examples])
    if known:
        systems["lookup"] = System("look-up", lookup_outputs(examples, known))
    judges = None
    if good_rewrites:
        with needs_extra("eval"):
            from otherwords.evaluation.judges import Judges
        judges = Judges()
    measured = {key: measure(system, examples, cut, judges) for key, system in systems.items()}
    report = summarise(measured, np.ones(len(examples), bool), seed, _resampled)
    if known:
        clean = ~Fingerprints(examples).leaks_from(Fingerprints(known)).shared_sentence
        report["unleaked"] = (
            summarise(measured, clean, seed, _resampled) if clean.any() else {"rows": 0}
        )
    report["examples"] = [
        {"source": example.source, "outputs": [next(iter(s.outputs[row]), None) for s in tested]}
        for row, example in enumerate(examples[:_SHOWN_ROWS])
    ]
    signatures = {k: m.signature for s in measured.values() for k, m in s.metrics.items()}
    settings = {"cut": cut, "sample": sample, "seed": seed, "resamples": RESAMPLES}
    settings |= how.model_dump(exclude={"threads"}) if models else {}
    return report | {
        "signatures": signatures,
        "settings": {"otherwords": version("otherwords"), "data": os.fspath(data)} | settings,
    }


def _read_train(train: Path, data: Path, layout: Layout) -> list[Example]:
    """With the test file's layout where that fits, and otherwise as it describes itself."""
    files = files_of(train, "train")
    if train.is_file() and train.samefile(data):
        raise InputError(f"--train is the test file, {data}. Give the training pairs in a file.")
    try:
        return read_examples(files, layout)
    except InputError:
        return read_examples(files, Layout(reverse=layout.reverse))


def _read(data: Path, layout: Layout | None) -> tuple[list[Row], list[Example]]:
    """Rows need references, unless none has any."""
    files = files_of(data, "test")
    rows = [row for file in files for row in read_rows(file, layout, unpaired=True)]
    if len({bool(row.references) for row in rows if isinstance(row, Example)}) > 1:
        rows = [row for file in files for row in read_rows(file, layout)]
    examples = sift(rows, files[0])
    if not examples[0].references:
        logger.warning("Found no references in %s, so there is no BLEU against them.", files[0])
    return rows, examples
