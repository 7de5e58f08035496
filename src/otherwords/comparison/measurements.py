"""All that a study records of one trained model."""

import os
import platform
import random
import subprocess
from collections.abc import Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch

from otherwords import bundle
from otherwords.comparison.example_outputs import examples, samples
from otherwords.comparison.records import Record
from otherwords.comparison.study import Study, StudyRow
from otherwords.data.examples import Layout
from otherwords.data.folders import files_of
from otherwords.data.reading import read_examples
from otherwords.evaluation.analysis import analyze
from otherwords.evaluation.report import evaluate
from otherwords.metrics.script import Script
from otherwords.metrics.standard import pairwise_bleu
from otherwords.runtime.onnx_engine import OnnxEngine
from otherwords.training.logs import read_log

_SAMPLED_ROWS = 500
_VECTORS = 100_000
_STILL_LEARNING = 0.02  # the share by which validation improved in the last quarter of a run


def measure(folder: Path, study: Study, row: StudyRow, data: Path, layout: Layout | None) -> Record:
    """Scores the model in `folder`, and returns the record of its row."""
    model, scoring, threads = bundle.Bundle(folder), study.scoring, torch.get_num_threads()
    scores = evaluate(
        data,
        models=[folder],
        train=data if scoring.leaks else None,
        layout=layout,
        no_copies=bool(row.no_copies_of),
        reference_bag=bool(row.reference_bag_of),
        threads=threads,
        _resampled=study.tested,
        **scoring.model_dump(exclude={"leaks", "latents"}),
    )
    del scores["examples"]  # a record republishes none of the test data
    del scores["settings"]["data"]  # a path of this machine
    for part in (scores, scores.get("unleaked", {})):
        part.get("system", {}).pop("name", None)
        if "tests" in part:
            part["tests"] = [test for test in part["tests"] if test["metric"] in study.tested]
    record = {"training": _training(model), "scores": scores, "provenance": _provenance(threads)}
    if row.borrowed:
        return record | {"examples": []}
    engine = OnnxEngine.load(model, threads)
    if scoring.latents:
        record["latents"] = _latents(model, engine, data, layout)
    return record | {"examples": examples(model, engine, study)}


def _training(model: bundle.Bundle) -> dict[str, Any]:
    kept = "step", "nll", "reward", "kl", "attention_kl", "active_units", "bag"
    curve = [
        {key: round(line[key], 4) for key in kept if key in line}
        for line in read_log(model.folder)
        if line["split"] == "valid"
    ]
    return model.manifest.figures | {
        "weights": model.checksum,
        "recipe": model.manifest.recipe,
        "validation": curve,
        "still_learning": still_learning(curve),
    }


def still_learning(curve: Sequence[dict[str, float]]) -> bool | None:
    """Whether validation clearly improved in the last quarter. None if it ran too seldom to say."""
    badness = [-point["reward"] if "reward" in point else point["nll"] for point in curve]
    early = [
        b for b, p in zip(badness, curve, strict=True) if p["step"] <= 0.75 * curve[-1]["step"]
    ]
    return min(early) - min(badness) > _STILL_LEARNING * abs(min(early)) if early else None


def _latents(
    model: bundle.Bundle, engine: OnnxEngine, data: Path, layout: Layout | None
) -> dict[str, Any]:
    report = analyze([model.folder], data, model.folder, layout=layout, vectors=_VECTORS)
    figures = {key: value for key, value in report["models"][0].items() if key != "model"}
    texts = [example.source for example in read_examples(files_of(data, "test"), layout)]
    texts = random.Random(0).sample(texts, min(len(texts), _SAMPLED_ROWS))
    if alike := pairwise_bleu(samples(model, engine, texts), Script.of(texts)):
        figures["sample_pairwise_bleu"] = alike.value()
    return figures


def _provenance(threads: int) -> dict[str, Any]:
    return {
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        "commit": _COMMIT,
        "versions": {name: version(name) for name in ("otherwords", "torch", "onnxruntime")},
        "machine": f"{platform.machine()}, {os.cpu_count()} cores, {threads} threads",
    }


def _commit() -> str | None:
    """Of the checkout that this code runs from, if it runs from one."""

    def git(*arguments: str) -> str:
        command = ["git", "-C", str(Path(__file__).parent.parent), *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()

    try:
        git("ls-files", "--error-unmatch", "bundle.py")
        return git("rev-parse", "HEAD") + ("-modified" if git("status", "--short", ".") else "")
    except (OSError, subprocess.CalledProcessError):
        return None


_COMMIT = _commit()  # as the code is loaded, since a study outlasts many commits
