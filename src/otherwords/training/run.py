"""One run, from a recipe and data to a bundle."""

import os
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch

from otherwords import bundle
from otherwords.data.examples import Layout
from otherwords.errors import InputError
from otherwords.learning.objective import build_objective
from otherwords.models.adapters import add_adapters, merge_adapters
from otherwords.text.tokenizer import Tokenizer
from otherwords.training.assembly import (
    Assembly,
    assemble,
    assemble_from,
    assemble_new,
    encode_split,
)
from otherwords.training.checkpoint import Checkpoint
from otherwords.training.corpus import Corpus, read_corpus
from otherwords.training.critic import train_critic
from otherwords.training.devices import choose_device, uses_int8
from otherwords.training.finishing import finish
from otherwords.training.folder import claim, clear
from otherwords.training.plots import plot_log
from otherwords.training.process_group import ProcessGroup, join_process_group
from otherwords.training.recipe import Recipe
from otherwords.training.recipe_files import flatten, override, read_recipe, read_values
from otherwords.training.token_cache import TokenCache
from otherwords.training.trainer import Progress, Trainer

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
    folder, values = Path(out), read_values(os.fspath(recipe))
    if "critic" in values:
        if layout not in (None, Layout()):
            raise InputError("A critic's columns are found by name. Remove the column options.")
        values = override(values, settings or {})
        watching = watch or (lambda _: None)
        return train_critic(values, Path(data), folder, init_from, resume, overwrite, watching)
    begun = Checkpoint.recipe_in(folder) if resume else None
    wanted, base = read_recipe(os.fspath(recipe), settings or {}, init_from, begun)
    if base and base.folder.resolve() == folder.resolve():
        raise InputError("--out is the folder of the model to start from. Choose another.")
    corpus = read_corpus(Path(data), wanted, layout)
    gpus = range(torch.cuda.device_count())
    with ExitStack() as stack:
        processes = stack.enter_context(join_process_group(choose_device(wanted.training)))
        processes.from_leader(lambda: stack.enter_context(claim(folder, resume, overwrite)))
        stack.enter_context(torch.random.fork_rng(gpus))
        torch.manual_seed(wanted.training.seed)
        if len({*processes.gather(fingerprint := corpus.fingerprint())}) > 1:
            raise InputError("The machines of this run have different data. Give each the same.")
        checkpoint = processes.from_leader(lambda: Checkpoint.load(folder)) if resume else None
        if checkpoint:
            assembly = _reassemble(checkpoint, wanted, fingerprint)
        else:
            assembly = _assemble(wanted, base, corpus, processes)
        objective = build_objective(wanted.learning, wanted.training.steps, wanted.data.max_length)
        vocabulary = assembly.tokenizer.serialised, assembly.words
        cache = TokenCache(folder, fingerprint, corpus.task, vocabulary, wanted.data.model_dump())
        cached = processes.from_leader(cache.load) if checkpoint else None
        pairs = encode_split(corpus, assembly, "training", cached)
        valid = encode_split(corpus, assembly, "validation")
        if rank := wanted.training.adapter_rank:
            _adapt(assembly, rank, checkpoint, processes)
        trainer = Trainer(assembly.model, objective, pairs, valid, wanted.training, processes)
        if checkpoint:
            trainer.restore(checkpoint)
        elif processes.is_leader:
            clear(folder)
        if processes.is_leader and not cached:
            cache.keep(pairs)
        provenance = [*(base.manifest.provenance if base else []), *corpus.provenance]
        if checkpoint:  # the model that it began from may be another one by now
            provenance = checkpoint.facts.get("provenance", provenance)
        facts = assembly.facts() | {"data": fingerprint, "provenance": provenance}
        facts |= {"data_path": str(Path(data).resolve()), "layout": asdict(layout or Layout())}
        trainer.run(folder, facts, watch or (lambda _: None))
        merge_adapters(assembly.model.backbone)
        if processes.is_leader:
            finish(folder, assembly, (pairs, valid), corpus, provenance, trainer.progress)
            plot_log(folder)
            cache.drop()
    return trainer.progress


def _assemble(
    wanted: Recipe, base: bundle.Bundle | None, corpus: Corpus, processes: ProcessGroup
) -> Assembly:
    """The leader chooses the vocabulary for all, and DDP hands its weights on."""
    built = []

    def build() -> dict[str, Any]:
        built.append(assemble_from(wanted, base, corpus) if base else assemble_new(wanted, corpus))
        return built[0].facts()

    facts = processes.from_leader(build)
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


def _adapt(
    assembly: Assembly, rank: int, checkpoint: Checkpoint | None, processes: ProcessGroup
) -> None:
    """Adds adapters, which take their scale and their int8 copy from the frozen weights."""
    if checkpoint:
        assembly.model.load_state_dict(checkpoint.tensors["weights"], strict=False)
    elif processes.size > 1:  # only the leader has them yet, and DDP would hand them on too late
        assembly.model.load_state_dict(processes.from_leader(assembly.model.state_dict))
    add_adapters(assembly.model.backbone, rank, uses_int8(assembly.recipe.training))
