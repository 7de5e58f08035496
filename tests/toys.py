"""Small tasks, and every recipe at a size that trains in a moment."""

import itertools
import json
import random

import numpy as np
import torch

from otherwords.data.batches import EncodedPairs
from otherwords.data.examples import Example
from otherwords.learning.objective import Pairs
from otherwords.training.assembly import assemble_new
from otherwords.training.corpus import Corpus
from otherwords.training.recipe_files import packaged_recipes, read_recipe, read_values

RECIPES = [
    name for name in packaged_recipes() if "/" not in name and name not in ("finetune", "critic")
]
T5_SHAPE = {"width": 32, "inner_width": 48, "heads": 2, "head_width": 16}
T5_SHAPE |= {"encoder_depth": 2, "decoder_depth": 2}

_POINTER = {"model.head.kind": "pointer"}
FAMILIES = {name: (name, {}) for name in RECIPES} | {
    "no attention": ("residual", {"model.backbone.attention": "none"}),
    "coverage": ("pointer", {"model.backbone.coverage": True}),
    "context into the cell": ("paper/variational-attention", {}),
    "kernel prior": ("context-gp", {"model.bottleneck.prior": "gp-kernel"}),
    "copying from the bag": ("bow-gumbel", _POINTER | {"model.head.copy_from": ["source", "bag"]}),
    "pointer with the GP prior": ("context-gp", _POINTER),
    "bag with a pointer by DAgger": ("bow-topk", _POINTER | {"learning.algorithm": "dagger"}),
    "shortlist": ("t5-bow", {"export.shortlist": 12}),
    "GP prior on T5": ("t5", {"model.bottleneck.kind": "context", "model.bottleneck.prior": "gp"}),
}

_VERBS = ["paint", "clean", "sell", "fix", "find", "move", "wash", "buy"]
_THINGS = ["bicycle", "window", "table", "guitar", "lamp", "boat", "fence", "clock"]
_KINDS = ["old", "small", "red", "very heavy", "broken"]


def question_pairs():
    pairs = [
        (f"How do I {verb} my {kind} {thing}?", f"What is a good way to {verb} a {kind} {thing}?")
        for verb, kind, thing in itertools.product(_VERBS, _KINDS, _THINGS)
    ]
    return random.Random(0).sample(pairs, len(pairs))


def write_pairs(path, pairs):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{a}\t{b}\n" for a, b in pairs), encoding="utf-8")
    return path


def small(recipe, steps=6):
    settings = {"training.steps": steps, "training.batch_size": 16, "training.warmup": 5}
    settings |= {"training.learning_rate": 0.01, "training.precision": "float32"}
    settings |= {"training.device": "cpu", "task": "paraphrase"}
    if read_values(recipe)["model"]["backbone"]["kind"] != "t5":
        return settings | {"model.backbone.width": 48, "model.backbone.embedding_width": 32}
    return settings | {
        "model.backbone.pretrained": "",
        "model.backbone.shape": T5_SHAPE,
        "model.backbone.decoder_layers": [],
        "model.backbone.freeze_embeddings": False,
        "tokenizer.kind": "subword",
        "tokenizer.size": 300,
    }


def as_options(settings):
    return [part for key, value in settings.items() for part in ("--set", f"{key}={_toml(value)}")]


def _toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {_toml(inner)}" for key, inner in value.items()) + "}"
    return json.dumps(value)


def untrained(family, device="cpu", **changes):
    """An assembly with random weights, and a batch of pairs of unlike lengths for it."""
    name, own = FAMILIES[family]
    recipe, _ = read_recipe(name, small(name) | own | changes)
    known = [Example(source, (target,)) for source, target in question_pairs()]
    torch.manual_seed(0)
    assembly = assemble_new(recipe, Corpus(known, [], [], []))
    examples = [
        Example("How do I fix my very heavy old red zither?", ("What is a good zither?",)),
        Example("How do I paint?", ("What is a good way to paint a very heavy lamp?",)),
        Example("my small boat", ("a boat",)),
    ]
    batch = EncodedPairs(examples, assembly.tokenizer, assembly.words, 64).spread(3)
    assembly.model.eval().to(device)
    tensors = (torch.from_numpy(part).to(device) for part in batch[:3])
    places = torch.from_numpy(np.flatnonzero(batch.target)).to(device)
    return assembly, Pairs(*tensors, batch.texts, places=places)
