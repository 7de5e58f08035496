"""One run that trains a critic, from judged pairs to a bundle."""

import hashlib
import json
import math
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

import torch
from safetensors.torch import save
from torch import Tensor
from torch.nn import functional

from otherwords import bundle
from otherwords.data.folders import files_of, find_split
from otherwords.data.judgements import Judgement, read_judgements
from otherwords.data.splits import connected_groups, hold_out
from otherwords.errors import InputError
from otherwords.export.critic import export_critic
from otherwords.learning.critic_loss import CriticLoss, EncodedJudgements
from otherwords.metrics.ranking import auc
from otherwords.models.critic import CriticModel, PretrainedCritic, sound_log_odds
from otherwords.models.interface import Tensors
from otherwords.models.loading import load_weights
from otherwords.settings import parse
from otherwords.text.language import is_english
from otherwords.text.pair_tokenizer import PairTokenizer, cut_pair_tokenizer
from otherwords.text_files import read_text
from otherwords.training.checkpoint import Checkpoint
from otherwords.training.corpus import read_provenance
from otherwords.training.devices import choose_device
from otherwords.training.folder import claim, clear
from otherwords.training.plots import plot_log
from otherwords.training.process_group import join_process_group
from otherwords.training.recipe import CriticRecipe
from otherwords.training.recipe_files import override
from otherwords.training.trainer import Progress, Trainer

_MOST_VALID = 1000
_CHECKED_PAIRS = 32
_CALIBRATION_PRIOR = 2.0  # in pairs; it keeps a few validation pairs from giving wild figures


class _Start(NamedTuple):
    """What a run starts from: a checkpoint, a finished critic, or a pretrained model."""

    shape: dict[str, int]
    tokenizer: PairTokenizer
    styles: list[str]
    weights: Tensors


def train_critic(
    values: Mapping[str, Any],
    data: Path,
    folder: Path,
    init_from: str | os.PathLike[str] | None,
    resume: bool,
    overwrite: bool,
    watch: Callable[[Progress], None],
) -> Progress:
    """Trains the critic that a recipe's `values` describe, and leaves it in `folder`."""
    recipe = parse(CriticRecipe, dict(values), "The critic's recipe")
    base = None if init_from is None else bundle.CriticBundle.find(init_from)
    if base and base.folder.resolve() == folder.resolve():
        raise InputError("--out is the folder of the critic to start from. Choose another.")
    train, valid = _read_splits(data)
    fingerprint = hashlib.sha256(json.dumps([train, valid]).encode()).hexdigest()
    with ExitStack() as stack:
        processes = stack.enter_context(join_process_group(choose_device(recipe.training)))
        processes.from_leader(lambda: stack.enter_context(claim(folder, resume, overwrite)))
        stack.enter_context(torch.random.fork_rng(range(torch.cuda.device_count())))
        torch.manual_seed(recipe.training.seed)
        checkpoint = processes.from_leader(lambda: Checkpoint.load(folder)) if resume else None
        if checkpoint and checkpoint.facts["data"] != fingerprint:
            raise InputError("The data differs from what this run began with. Give the same data.")
        start = _start(recipe, train, data, base, checkpoint)
        recipe = CriticRecipe.model_validate(override(values, {"critic.shape": start.shape}))
        model = CriticModel(recipe.critic, start.tokenizer.size, len(start.styles))
        model.load_state_dict(start.weights, strict=False)
        pairs, checks = (
            EncodedJudgements(rows, start.tokenizer, start.styles, recipe.critic.max_length)
            for rows in (train, valid)
        )
        if not (pairs and checks):
            raise InputError("All pairs are too long for the critic. Raise critic.max_length.")
        trainer = Trainer(model, CriticLoss(), pairs, checks, recipe.training, processes)
        if checkpoint:
            trainer.restore(checkpoint)
        elif processes.is_leader:
            clear(folder)
        facts = {"shape": start.shape, "tokenizer": start.tokenizer.serialised}
        trainer.run(folder, facts | {"styles": start.styles, "data": fingerprint}, watch)
        if processes.is_leader:
            provenance = read_provenance(data, len(train))
            files, figures = _finish(model, checks, recipe.export.compact)
            bundle.write_bundle(
                folder,
                files | {bundle.TOKENIZER: start.tokenizer.serialised.encode()},
                task="critic",
                language="en" if is_english(row.source for row in train[:2000]) else "und",
                max_length=recipe.critic.max_length,
                licence=recipe.export.licence or (base.manifest.licence if base else ""),
                recipe=recipe.model_dump(mode="json"),
                provenance=[*(base.manifest.provenance if base else []), *provenance],
                figures=figures | trainer.progress.figures(),
                styles=start.styles,
            )
            plot_log(folder)
    return trainer.progress


def _read_splits(data: Path) -> tuple[list[Judgement], list[Judgement]]:
    """Returns the training and validation rows. Unless given, the latter are split by source."""
    train = [row for path in files_of(data, "train") for row in read_judgements(path)]
    if len({row.mark in "ys" for row in train}) < 2:
        raise InputError(f"{data} needs both sound and faulty rewrites. Add some of each.")
    if data.is_dir() and (paths := find_split(data, "valid")):
        return train, [row for path in paths for row in read_judgements(path)]
    groups = connected_groups([row.source] for row in train)
    held = hold_out(groups, min(_MOST_VALID, len(train) // 10), seed=0)
    if not held:
        raise InputError(f"{data} has too few sources to set some aside for validation. Add pairs.")
    return [row for i, row in enumerate(train) if i not in held], [train[i] for i in sorted(held)]


def _start(
    recipe: CriticRecipe,
    train: Sequence[Judgement],
    data: Path,
    base: bundle.CriticBundle | None,
    checkpoint: Checkpoint | None,
) -> _Start:
    if checkpoint:
        facts = checkpoint.facts
        return _Start(facts["shape"], PairTokenizer(facts["tokenizer"]), facts["styles"], {})
    if base:
        tokenizer = PairTokenizer(base.read(bundle.TOKENIZER).decode())
        shape = base.manifest.recipe["critic"]["shape"]
        return _Start(shape, tokenizer, base.manifest.styles, load_weights(base))
    settings = recipe.critic
    pretrained = PretrainedCritic(settings.pretrained)
    texts = [text for row in train for text in (row.source, row.rewrite)]
    if settings.extra_text:
        texts.append(read_text((data if data.is_dir() else data.parent) / settings.extra_text))
    tokenizer, rows = cut_pair_tokenizer(pretrained.tokenizer_file, texts, settings.vocabulary)
    styles = sorted({row.style for row in train if row.style})
    return _Start(pretrained.shape.model_dump(), tokenizer, styles, pretrained.weights(rows))


def _finish(
    model: CriticModel, valid: EncodedJudgements, compact: bool
) -> tuple[dict[str, bytes], dict[str, float]]:
    """Calibrates the critic on the validation pairs, and returns its files and figures."""
    batches = [valid.batch(rows) for rows in valid.in_order(_CHECKED_PAIRS)]
    with torch.no_grad():
        odds = torch.cat([sound_log_odds(model(torch.from_numpy(b.source))[0]) for b in batches])
    is_sound = torch.cat([torch.from_numpy(batch.target[:, 0]) for batch in batches]).float()
    model.calibration.copy_(platt_scaling(odds, is_sound))
    files, distance = export_critic(model, torch.from_numpy(valid.spread(_CHECKED_PAIRS).source))
    if not compact:
        files[bundle.WEIGHTS] = save(dict(model.state_dict()))
    figures = {"int8_distance": round(distance, 4)}
    if not math.isnan(area := auc(odds.numpy(), is_sound.numpy())):
        figures["valid_auc"] = round(area, 4)
    return files, figures


def platt_scaling(log_odds: Tensor, is_sound: Tensor) -> Tensor:
    """Returns the slope and the intercept that make `log_odds` fit the verdicts best."""
    identity = torch.tensor([1.0, 0.0])
    fitted = identity.clone().requires_grad_()
    optimizer = torch.optim.LBFGS([fitted], max_iter=100, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimizer.zero_grad()
        logits = fitted[0] * log_odds + fitted[1]
        total = functional.binary_cross_entropy_with_logits(logits, is_sound, reduction="sum")
        total = total + _CALIBRATION_PRIOR * (fitted - identity).pow(2).sum()
        total.backward()  # type: ignore[no-untyped-call]
        return total

    optimizer.step(loss)  # type: ignore[no-untyped-call]
    return fitted.detach()
