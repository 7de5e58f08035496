"""Copies what a colleague needs of a finished run, and writes its model card. Needs no torch."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from otherwords import bundle
from otherwords.errors import ModelError
from otherwords.files import write_file
from otherwords.text.table_formatting import table

CARD = "README.md"  # the name that the Hugging Face Hub shows


def share(run: Path, out: Path, licence: str | None = None) -> str:
    """Writes the model of `run` to `out` without its float weights, and returns its task."""
    model: bundle.Bundle | bundle.CriticBundle
    try:
        model = bundle.CriticBundle(run)
    except ModelError:
        model = bundle.Bundle(run)
    facts = asdict(model.manifest)
    files = {name: model.read(name) for name in facts.pop("files") if name != bundle.WEIGHTS}
    facts["licence"] = licence or facts["licence"]
    bundle.write_bundle(out, files, **facts)
    (out / bundle.WEIGHTS).unlink(missing_ok=True)
    write_file(out / CARD, _card(out.resolve().name, facts))
    return model.manifest.task


def usage(task: str, folder: str) -> str:
    """Returns a command that tries out a model."""
    if task == "critic":
        return f"otherwords check --critic {folder} SOURCE REWRITE"
    return f"otherwords rewrite --model {folder} TEXT"


def _card(name: str, facts: dict[str, Any]) -> str:
    recipe, licence, is_critic = facts["recipe"], facts["licence"], facts["task"] == "critic"
    base = recipe["critic"] if is_critic else recipe["model"]["backbone"]
    origin = (
        f"adapted from `{base['pretrained']}`" if base.get("pretrained") else "trained from scratch"
    )
    metadata = ["library_name: otherwords", *([f"license: {licence.lower()}"] if licence else [])]
    metadata += ["language: en"] if facts["language"] == "en" else []
    columns = ("name", "credit", "licence", "pairs")
    rows = [[str(entry.get(key, "not stated")) for key in columns] for entry in facts["provenance"]]
    paragraphs = [
        "\n".join(["---", *metadata, "---"]),
        f"# {name}",
        f"A {facts['task']} model for otherwords, {origin}. It takes up to {facts['max_length']} "
        f"tokens, and keeps update {facts['figures'].get('kept_update', 0):,.0f} of its last run.",
        f"```sh\n{usage(facts['task'], name)}\n```",
        "## Licence",
        f"The weights are under {licence}." if licence else "No licence has been stated.",
        "## Data",
        table([["Data", "By", "Licence", "Pairs"], *rows], markdown=True, left=3),
    ]
    return "\n\n".join(paragraphs) + "\n"
