"""Turns a trained model, or the checkpoint of a stopped run, into a bundle."""

import json
import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from otherwords import bundle
from otherwords.data.batches import EncodedPairs
from otherwords.data.examples import Layout
from otherwords.errors import InputError
from otherwords.export.generator import export
from otherwords.models.adapters import add_adapters, merge_adapters
from otherwords.settings import parse
from otherwords.text.tokenizer import Tokenizer
from otherwords.training.assembly import Assembly, assemble, encode_split
from otherwords.training.checkpoint import Checkpoint
from otherwords.training.corpus import Corpus, read_corpus
from otherwords.training.recipe import Recipe
from otherwords.training.recipe_files import override
from otherwords.training.trainer import Progress

logger = logging.getLogger(__name__)

_TYPICAL_PAIRS, _TYPICAL_BATCHES = 16, 4
_ROUNDING_BATCHES = 24
_CHECKED_PAIRS = 12
_LEAST_COVERAGE = 0.99


def finish(
    folder: Path,
    assembly: Assembly,
    splits: tuple[EncodedPairs, EncodedPairs],
    corpus: Corpus,
    provenance: list[dict[str, Any]],
    progress: Progress,
) -> None:
    """Exports the model, and writes its bundle to `folder`."""
    recipe, (pairs, valid) = assembly.recipe, splits
    settings = recipe.export
    count = _ROUNDING_BATCHES if settings.bits else _TYPICAL_BATCHES
    typical = [pairs.batch(rows) for rows in pairs.shuffled(_TYPICAL_PAIRS, [0])[:count]]
    common = pairs.common_tokens(settings.shortlist, assembly.tokenizer.size)
    sample = valid.spread(_CHECKED_PAIRS)
    files, distance = export(
        assembly.model, typical, sample, settings.compact, common, settings.bits
    )
    coverage = valid.coverage(common)
    if common and coverage < _LEAST_COVERAGE:
        message = (
            "The shortlist can spell only %.0f%% of validation targets. Raise export.shortlist."
        )
        logger.warning(message, 100 * coverage)
    files[bundle.TOKENIZER] = assembly.tokenizer.serialised.encode()
    files[bundle.WORDS] = json.dumps(assembly.words).encode()
    bundle.write_bundle(
        folder,
        files,
        task=corpus.task,
        language=corpus.language(),
        max_length=recipe.data.max_length,
        licence=recipe.export.licence,
        recipe=recipe.model_dump(mode="json"),
        provenance=provenance,
        figures=progress.figures()
        | {"int8_distance": round(distance, 4), "target_coverage": round(coverage, 4)},
        controls=list(assembly.tokenizer.controls),
    )


def finish_from_checkpoint(
    run: Path, out: Path, data: Path | None, settings: Mapping[str, Any]
) -> None:
    """Writes a bundle of the best weights so far. Rounding them needs the run's data."""
    checkpoint = Checkpoint.load(run)
    if checkpoint is None or "recipe" not in checkpoint.facts:
        raise InputError(f"{run} has no checkpoint of a generator. Finish the run with --resume.")
    if others := [key for key in settings if not key.startswith("export.")]:
        raise InputError(f"{others[0]} is not an export setting, and needs a new run. Remove it.")
    facts = checkpoint.facts
    recipe = parse(Recipe, override(facts["recipe"], settings), f"The recipe of {run}")
    if not (data or Path(facts.get("data_path", run / "data")).exists()):
        raise InputError(
            f"{run} was stopped, and exporting it needs its data. Give that as --data."
        )
    corpus = read_corpus(
        data or Path(facts["data_path"]), recipe, Layout(**facts.get("layout", {}))
    )
    assembly = assemble(recipe, Tokenizer(facts["tokenizer"]), facts["words"])
    model, weights = (
        assembly.model,
        checkpoint.tensors["weights"] | checkpoint.tensors.get("best", {}),
    )
    if recipe.training.adapter_rank:
        model.load_state_dict(weights, strict=False)  # adapters take their scale from these
        add_adapters(model.backbone, recipe.training.adapter_rank, int8=False)
    model.load_state_dict(weights)
    merge_adapters(model.backbone)
    splits = (
        encode_split(corpus, assembly, "training"),
        encode_split(corpus, assembly, "validation"),
    )
    progress = Progress(**facts["progress"])
    progress.best_step = progress.best_step or progress.step
    finish(out, assembly, splits, corpus, facts.get("provenance", corpus.provenance), progress)
