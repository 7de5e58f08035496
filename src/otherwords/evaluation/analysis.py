"""Compares models' latent spaces, as JSON and as a picture."""

import io
import json
import logging
import os
import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from matplotlib.figure import Figure
from pydantic import Field

from otherwords.bundle import Bundle
from otherwords.data.examples import Example, Layout
from otherwords.data.folders import files_of
from otherwords.data.reading import read_examples
from otherwords.errors import InputError
from otherwords.evaluation.latents import collect
from otherwords.evaluation.local_pca import KEPT_SHARE, components, explained_variance
from otherwords.files import write_file
from otherwords.settings import Settings, parse

logger = logging.getLogger(__name__)


class _Options(Settings):
    """The settings of local PCA."""

    vectors: int = Field(1_000_000, ge=3)
    centres: int = Field(200, ge=1)
    neighbours: int = Field(500, ge=2, le=100_000)
    squared: bool = False
    seed: int = Field(0, ge=0, lt=2**63)


def analyze(
    models: Sequence[str | os.PathLike[str]],
    data: str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    layout: Layout | None = None,
    **options: Any,
) -> dict[str, Any]:
    """Writes analysis.json and analysis.png to `out`, and returns the former's content.

    `options` are `vectors`, `centres`, `neighbours`, `squared` and `seed`, as for the command.
    """
    settings = parse(_Options, options, "Options")
    if isinstance(models, str) or not models:
        raise InputError("Give a list of the model folders to analyse.")
    bundles = [Bundle.find(model) for model in models]
    read = read_examples(files_of(Path(data), "train"), layout, unpaired=True)
    examples = list({example.source: example for example in read}.values())
    random.Random(settings.seed).shuffle(examples)
    analyses: list[dict[str, Any]] = [
        {"model": os.fspath(name)} | _analyse(bundle, examples, settings)
        for name, bundle in zip(models, bundles, strict=True)
    ]
    notes = []
    if len({model["width"] for model in analyses}) > 1:
        notes.append("The spaces differ in width, so their numbers of components do not compare.")
    if any(min(settings.neighbours, m["vectors"] - 1) < m["width"] for m in analyses):
        notes.append("There are fewer neighbours than dimensions, which caps the components.")
    if flat := [model["model"] for model in analyses if not model["explained_variance"]]:
        notes.append(f"No neighbourhood of {flat[0]} varies: it collapsed, or lacks these words.")
    if idle := [m["model"] for m in analyses if m.get("sentence_active_units") == 0]:
        notes.append(f"The sentence latent of {idle[0]} collapsed: it has no active units.")
    for note in notes:
        logger.warning("%s", note)
    report = {"models": analyses, "settings": settings.model_dump(), "notes": notes}
    write_file(Path(out, "analysis.json"), json.dumps(report, indent=1) + "\n")
    write_file(Path(out, "analysis.png"), plot_spaces(analyses, notes))
    return report


def _analyse(model: Bundle, examples: Sequence[Example], settings: _Options) -> dict[str, Any]:
    with torch.random.fork_rng([]):
        torch.manual_seed(settings.seed)  # the mixture priors' KL is a Monte Carlo estimate
        space, vectors, figures = collect(model, examples, settings.vectors)
    if len(vectors) < 3:
        raise InputError(f"The data gives {len(vectors)} vectors, too few for a PCA. Give more.")
    curves = explained_variance(
        vectors, settings.centres, settings.neighbours, settings.seed, settings.squared
    )
    counts = components(curves) if len(curves) else np.zeros(1)  # a space that is one point
    return figures | {
        "space": space,
        "width": vectors.shape[1],
        "vectors": len(vectors),
        "components_95": float(counts.mean()),
        "components_95_spread": float(counts.std()),
        "explained_variance": curves.mean(0).round(6).tolist() if len(curves) else [],
    }


def plot_spaces(models: list[dict[str, Any]], notes: list[str]) -> bytes:
    """Returns a PNG of each model's explained variance, KL and active units."""
    figure = Figure(figsize=(12, 5), layout="constrained")
    places = figure.subplot_mosaic([["curves", "kl"], ["curves", "active"]], width_ratios=[3, 2])
    axes, names = places["curves"], [model["model"][-40:].replace("$", r"\$") for model in models]
    lines = [
        axes.plot(range(1, len(m["explained_variance"]) + 1), m["explained_variance"])[0]
        for m in models
    ]
    labels = [
        f"{name}: {m['components_95']:.1f} of {m['width']}"
        for name, m in zip(names, models, strict=True)
    ]
    axes.axhline(KEPT_SHARE, color="grey", linestyle=":")
    axes.set(xlabel="components", ylabel="cumulative explained variance", ylim=(0, 1.02))
    axes.set(title="Local PCA", xlim=(1, max(2, *(m["width"] for m in models))), xscale="log")
    axes.legend(lines, labels, title="components at 95%", loc="lower right")
    bars = {
        "kl": ("KL, nats a sentence", [m.get("kl", 0) + m.get("attention_kl", 0) for m in models]),
        "active": ("Active units", [model["active_units"] for model in models]),
    }
    for place, (title, values) in bars.items():
        drawn = places[place].barh(
            range(len(names)), values, color=[line.get_color() for line in lines], tick_label=names
        )
        has = [place == "active" or bool(m.keys() & {"kl", "attention_kl"}) for m in models]
        labels = [
            f"{v:.4g}" if is_latent else "no latent"
            for v, is_latent in zip(values, has, strict=True)
        ]
        places[place].bar_label(drawn, labels, padding=2)
        places[place].set(title=title, xmargin=0.15)
        places[place].invert_yaxis()
    figure.supxlabel(" ".join(notes).replace("$", r"\$"), fontsize=9)
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=110)
    return picture.getvalue()
