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
from otherwords.data.examples import Example, Layout
from otherwords.data.folders import files_of
from otherwords.data.reading import read_examples
from otherwords.evaluation.analysis import analyze
from otherwords.evaluation.report import evaluate
from otherwords.metrics.script import Script
from otherwords.metrics.standard import bleu, pairwise_bleu
from otherwords.runtime.onnx_engine import OnnxEngine
from otherwords.training.logs import read_log

_SAMPLED_ROWS = 500
_TEMPERATURES = (0.25, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0)  # each scales the posterior's deviation
_VECTORS = 100_000
_STILL_LEARNING = 0.02  # the share by which validation improved in the last quarter of a run


def measure(folder: Path, study: Study, row: StudyRow, data: Path, layout: Layout | None) -> Record:
    """Scores the model in `folder`, and returns the record of its row."""
    model, scoring, threads = bundle.Bundle(folder), study.scoring, torch.get_num_threads()
    decoding: dict[str, Any] = scoring.model_dump(exclude={"leaks", "latents"}) | {
        "layout": layout,
        "no_copies": bool(row.no_copies_of),
        "reference_bag": bool(row.reference_bag_of),
        "threads": threads,
        "_scores_bag": study.scores_bags(),
    }
    amounts = study.amounts_of_change(row)
    tried = _changes_on_validation(folder, amounts, study.tested[0], data, decoding)
    change = max(tried, key=tried.__getitem__) if tried else next(iter(amounts), None)
    scores = evaluate(
        data,
        models=[folder],
        train=data if scoring.leaks else None,
        change=change,
        _resampled=study.tested,
        **decoding,
    )
    del scores["examples"]  # a record republishes none of the test data
    del scores["settings"]["data"]  # a path of this machine
    for part in (scores, scores.get("unleaked", {})):
        part.get("system", {}).pop("name", None)
        if "tests" in part:
            part["tests"] = [test for test in part["tests"] if test["metric"] in study.tested]
    record = {"training": _training(model), "scores": scores, "provenance": _provenance(threads)}
    if tried:
        record["validation_by_change"] = {str(amount): score for amount, score in tried.items()}
    if row.borrowed:
        return record | {"examples": []}
    engine = OnnxEngine.load(model, threads)
    if scoring.latents:
        record["latents"] = _latents(model, engine, data, layout)
    return record | {"examples": examples(model, engine, study, change)}


def _changes_on_validation(
    folder: Path, amounts: Sequence[float], score: str, data: Path, decoding: dict[str, Any]
) -> dict[float, float]:
    """Returns the validation score of each amount of change, if there is a choice to make."""
    if len(amounts) < 2:
        return {}
    valid = files_of(data, "valid")[0]
    return {
        amount: evaluate(valid, models=[folder], change=amount, **decoding)["system"][score]
        for amount in amounts
    }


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
    test = read_examples(files_of(data, "test"), layout)
    test = random.Random(0).sample(test, min(len(test), _SAMPLED_ROWS))
    if engine.takes_noise:
        curve = {t: _quality_and_variety(model, engine, test, t) for t in _TEMPERATURES}
        figures["sample_pairwise_bleu"] = curve[1.0]["pairwise_bleu"]
        figures["temperatures"] = list(curve.values())
    return figures


def _quality_and_variety(
    model: bundle.Bundle, engine: OnnxEngine, test: Sequence[Example], temperature: float
) -> dict[str, float]:
    """Scores posterior samples against their references, and against each other."""
    texts = [example.source for example in test]
    drawn, script = samples(model, engine, texts, temperature), Script.of(texts)
    references = [e.references for e, outputs in zip(test, drawn, strict=True) for _ in outputs]
    quality = bleu([text for outputs in drawn for text in outputs], references, script)
    alike = pairwise_bleu(drawn, script)
    return {
        "temperature": temperature,
        "bleu": quality.value(),
        "pairwise_bleu": alike.value() if alike else 100.0,
    }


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
