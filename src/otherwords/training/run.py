"""One run, from a recipe and data to a bundle."""

import json
import logging
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import torch

from otherwords import bundle
from otherwords.data.batches import EncodedPairs
from otherwords.data.examples import Example, Layout
from otherwords.errors import InputError
from otherwords.export.files import export
from otherwords.learning.objective import build_objective
from otherwords.text.tokenizer import Tokenizer
from otherwords.training.assembly import Assembly, assemble, assemble_from, assemble_new
from otherwords.training.checkpoint import Checkpoint
from otherwords.training.corpus import Corpus, read_corpus
from otherwords.training.folder import claim, clear
from otherwords.training.optimizer import choose_device
from otherwords.training.plots import plot_log
from otherwords.training.recipe import Recipe
from otherwords.training.recipe_files import flatten, override, read_recipe
from otherwords.training.team import Team, joined
from otherwords.training.trainer import Progress, Trainer

logger = logging.getLogger(__name__)

_TYPICAL_PAIRS = 64
_CHECKED_PAIRS = 12
_MAY_CHANGE = tuple(
    f"training.{name}"
    for name in (
        *("steps", "learning_rate", "patience", "device", "precision", "accumulate"),
        *("validate_every", "checkpoint_every", "log_every"),
    )
)


def train(
    recipe: str | os.PathLike[str],
    data: str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    settings: Mapping[str, Any] | None = None,
    init_from: str | os.PathLike[str] | None = None,
    resume: bool = False,
    overwrite: bool = False,
    layout: Layout | None = None,
    watch: Callable[[Progress], None] | None = None,
) -> Progress:
    """Trains a model and leaves it in `out`, ready for `Rewriter.load`.

    `settings` override the recipe's by dotted name. `watch` is called after each update. Under
    torchrun, every process makes the same call.
    """
    folder = Path(out)
    wanted, base = read_recipe(os.fspath(recipe), settings or {}, init_from)
    if base and base.folder.resolve() == folder.resolve():
        raise InputError("--out is the folder of the model to start from. Choose another.")
    corpus = read_corpus(Path(data), wanted, layout)
    gpus = range(torch.cuda.device_count())
    with ExitStack() as stack:
        team = stack.enter_context(joined(choose_device(wanted.training)))
        team.from_leader(lambda: stack.enter_context(claim(folder, resume, overwrite)))
        stack.enter_context(torch.random.fork_rng(gpus))
        torch.manual_seed(wanted.training.seed)
        if len({*team.gather(fingerprint := corpus.fingerprint())}) > 1:
            raise InputError("The machines of this run have different data. Give each the same.")
        checkpoint = team.from_leader(lambda: Checkpoint.load(folder)) if resume else None
        if checkpoint:
            assembly = _reassemble(checkpoint, wanted, fingerprint)
        else:
            assembly = _assemble(wanted, base, corpus, team)
        objective = build_objective(
            wanted.learning, wanted.training.steps, assembly.tokenizer, wanted.data.max_length
        )
        pairs = _encode(corpus.train, assembly, "training")
        valid = _encode(corpus.valid, assembly, "validation")
        trainer = Trainer(assembly.model, objective, pairs, valid, wanted.training, team)
        if checkpoint:
            trainer.restore(checkpoint)
        elif team.leads:
            clear(folder)
        trainer.run(folder, assembly.facts() | {"data": fingerprint}, watch or (lambda _: None))
        provenance = [*(base.manifest.provenance if base else []), *corpus.provenance]
        if team.leads:
            _finish(folder, assembly, (pairs, valid), corpus, provenance, trainer.progress)
    return trainer.progress


def _assemble(wanted: Recipe, base: bundle.Bundle | None, corpus: Corpus, team: Team) -> Assembly:
    """The leader chooses the vocabulary for all, and DDP hands its weights on."""
    built = []

    def build() -> dict[str, Any]:
        built.append(assemble_from(wanted, base, corpus) if base else assemble_new(wanted, corpus))
        return built[0].facts()

    facts = team.from_leader(build)
    if built:
        return built[0]
    return assemble(
        Recipe.model_validate(facts["recipe"]), Tokenizer(facts["tokenizer"]), facts["words"]
    )


def _reassemble(checkpoint: Checkpoint, wanted: Recipe, fingerprint: str) -> Assembly:
    facts = checkpoint.facts
    if facts["data"] != fingerprint:
        raise InputError(
            "The data differs from what this run began with. Give the same data, or start a new "
            "run with --init-from."
        )
    saved = Recipe.model_validate(facts["recipe"])
    if wanted.pretrained and saved.pretrained:
        shape = {"model.backbone.shape": facts["recipe"]["model"]["backbone"]["shape"]}
        wanted = Recipe.model_validate(override(wanted.model_dump(), shape))
    before, now = flatten(saved.model_dump()), flatten(wanted.model_dump())
    for key in before | now:
        if before.get(key) != now.get(key) and not key.startswith(
            (*_MAY_CHANGE, "export.", "task")
        ):
            raise InputError(
                f"This run began with {key} = {before.get(key)!r}, not {now.get(key)!r}. Resume "
                "with the same recipe and --set options, or choose another --out."
            )
    return assemble(wanted, Tokenizer(facts["tokenizer"]), facts["words"])


def _encode(examples: Sequence[Example], assembly: Assembly, use: str) -> EncodedPairs:
    settings = assembly.recipe.data
    rate = settings.placeholder_rate if use == "training" else 0.0
    pairs = EncodedPairs(
        examples, assembly.tokenizer, assembly.words, settings.max_length, rate, settings.truncate
    )
    limit = f"longer than {settings.max_length} tokens. Raise data.max_length to use them whole."
    if not pairs:
        raise InputError(f"All {use} pairs are {limit}")
    if pairs.too_long:
        done = "Cut" if settings.truncate else "Skipped"
        logger.warning("%s %d %s pairs that are %s", done, pairs.too_long, use, limit)
    return pairs


def _finish(
    folder: Path,
    assembly: Assembly,
    splits: tuple[EncodedPairs, EncodedPairs],
    corpus: Corpus,
    provenance: list[dict[str, Any]],
    progress: Progress,
) -> None:
    recipe, (pairs, valid) = assembly.recipe, splits
    batches = pairs.spread(_TYPICAL_PAIRS), valid.spread(_CHECKED_PAIRS)
    common = pairs.common_tokens(recipe.export.shortlist, assembly.tokenizer.size)
    files, distance = export(assembly.model, *batches, recipe.export.compact, common)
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
        figures={
            "updates": progress.step,
            "kept_update": progress.best_step,
            "seconds": round(progress.seconds),
            "int8_distance": round(distance, 4),
        },
    )
    plot_log(folder)
