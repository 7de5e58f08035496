"""A model together with what gives its numbers meaning, and the ways to come by one."""

import logging
from dataclasses import dataclass
from itertools import islice
from typing import Any

import torch
from torch.nn import functional

from otherwords.bundle import Bundle
from otherwords.data.batches import Arrays, EncodedPairs
from otherwords.data.encoding import PairFormat
from otherwords.data.examples import sentences
from otherwords.errors import InputError
from otherwords.models.bag import BagSettings
from otherwords.models.build import ModelSettings, build_model
from otherwords.models.interface import Tensors
from otherwords.models.loading import load_weights
from otherwords.models.pretrained import PretrainedT5
from otherwords.models.seq2seq import Seq2Seq
from otherwords.schedules import Schedule
from otherwords.settings import parse
from otherwords.text.controls import CHANGE_CONTROLS, EXCLUDE, INCLUDE, style_control
from otherwords.text.tokenizer import PAD, Tokenizer
from otherwords.text.vocabulary import (
    add_controls,
    bag_words,
    cut_tokenizer,
    subword_tokenizer,
    word_tokenizer,
)
from otherwords.training.corpus import Corpus
from otherwords.training.recipe import Recipe
from otherwords.training.recipe_files import flatten, override

logger = logging.getLogger(__name__)

# Settings that fine-tuning may change, since no weight depends on them.
_FREE = (
    *("dropout", "frozen_encoder_layers", "freeze_embeddings", "bottleneck.size", "temperature"),
    *("bottleneck.steering_rate", "bottleneck.words", "forget_bias"),
    *(f"temperature.{name}" for name in Schedule.model_fields),
)


@dataclass(frozen=True)
class Assembly:
    """A model with its recipe, its tokenizer and its planner's words."""

    recipe: Recipe  # with a pretrained model's shape filled in, so that it alone builds `model`
    tokenizer: Tokenizer
    words: dict[str, int]
    model: Seq2Seq

    def facts(self) -> dict[str, Any]:
        """Returns what a checkpoint needs to build this model again."""
        return {
            "recipe": self.recipe.model_dump(mode="json"),
            "tokenizer": self.tokenizer.serialised,
            "words": self.words,
        }


def assemble(recipe: Recipe, tokenizer: Tokenizer, words: dict[str, int]) -> Assembly:
    """Returns an assembly with untrained weights."""
    return Assembly(recipe, tokenizer, words, build_model(recipe.model, tokenizer, words))


def encode_split(
    corpus: Corpus, assembly: Assembly, use: str, arrays: Arrays | None = None
) -> EncodedPairs:
    """Returns the pairs for one `use`, "training" or "validation", as token ids."""
    settings, training = assembly.recipe.data, use == "training"
    form = PairFormat(
        placeholder_rate=settings.placeholder_rate if training else 0.0,
        change_controls=settings.change_controls and corpus.task == "paraphrase",
        phrase_rate=settings.phrase_rate if training else 0.0,
        english=corpus.language() == "en",
    )
    examples = corpus.train if training else corpus.valid
    pairs = EncodedPairs(
        examples,
        assembly.tokenizer,
        assembly.words,
        settings.max_length,
        form,
        settings.truncate,
        arrays,
    )
    limit = f"longer than {settings.max_length} tokens. Raise data.max_length to use them whole."
    if not pairs:
        raise InputError(f"All {use} pairs are {limit}")
    if pairs.too_long:
        done = "Cut" if settings.truncate else "Skipped"
        logger.warning("%s %d %s pairs that are %s", done, pairs.too_long, use, limit)
    return pairs


def assemble_new(recipe: Recipe, corpus: Corpus) -> Assembly:
    """Chooses the vocabulary on the training data, and loads any pretrained weights."""
    texts = [*sentences(corpus.train), *corpus.extra_text]
    settings, weights = recipe.tokenizer, {}
    if recipe.pretrained:
        pretrained = PretrainedT5(recipe.pretrained)
        tokenizer, rows = cut_tokenizer(pretrained.tokenizer_file, texts, settings.size)
        weights = pretrained.weights(rows)
        shape = {"model.backbone.shape": pretrained.shape.model_dump()}
        recipe = Recipe.model_validate(override(recipe.model_dump(), shape))
    elif settings.kind == "subword":
        tokenizer = subword_tokenizer(texts, settings.size, settings.lowercase)
    else:
        if recipe.data.changed("placeholder_rate"):
            logger.warning(
                "A word tokenizer has no placeholders, so placeholder_rate does nothing."
            )
        tokenizer = word_tokenizer(texts, settings.size, settings.least_count, settings.lowercase)
    tokenizer = _with_controls(recipe, corpus, tokenizer, weights)
    assembly = assemble(recipe, tokenizer, _words(recipe, tokenizer, texts))
    assembly.model.load_state_dict(weights, strict=False)  # a bottleneck starts untrained
    return assembly


def assemble_from(recipe: Recipe, base: Bundle, corpus: Corpus) -> Assembly:
    """`base`'s vocabulary and weights, under `recipe`.

    A planner that has room for more words takes the commonest new ones of the corpus.
    """
    stored = parse(ModelSettings, base.manifest.recipe["model"], f"The model in {base.folder}")
    before = flatten({"model": stored.model_dump(mode="json")})
    now = flatten({"model": recipe.model.model_dump(mode="json")})
    differences = [key for key in now if before.get(key) != now[key] and not key.endswith(_FREE)]
    if differences:
        raise InputError(
            f"The model in {base.folder} has {differences[0]} = {before.get(differences[0])!r}, "
            f"but the recipe has {now[differences[0]]!r}. Make them agree with --set, or use the "
            "recipe finetune, which takes a model as it is."
        )
    tokenizer, words, weights = base.tokenizer(), base.words(), load_weights(base)
    if isinstance(bag := recipe.model.bottleneck, BagSettings) and bag.words > len(words):
        all_words = words | bag_words(tokenizer, sentences(corpus.train), tokenizer.size)
        words, bias = dict(islice(all_words.items(), bag.words)), weights["bottleneck.word_bias"]
        weights["bottleneck.word_bias"] = functional.pad(bias, (0, len(words) - len(bias)))
    assembly = assemble(recipe, _with_controls(recipe, corpus, tokenizer, weights), words)
    assembly.model.load_state_dict(weights)
    return assembly


def _with_controls(
    recipe: Recipe, corpus: Corpus, tokenizer: Tokenizer, weights: Tensors
) -> Tokenizer:
    """Adds the control tokens that the run needs to the tokenizer, and their rows to `weights`.

    A control token starts from the embedding of its name, which a pretrained model can read.
    """
    names = [style_control(style) for style in corpus.styles()]
    if recipe.data.change_controls and corpus.task == "paraphrase":
        names += CHANGE_CONTROLS
    if recipe.data.phrase_rate:
        names += [INCLUDE, EXCLUDE]
    names = [name for name in names if name not in tokenizer.controls]
    if not names:
        return tokenizer
    if weights:
        embedding = weights["backbone.embedding.weight"]
        spellings = (tokenizer.encode(name.rpartition(":")[2]).ids[:-1] for name in names)
        rows = [embedding[torch.tensor(ids).clamp(max=tokenizer.size - 1)] for ids in spellings]
        added = torch.stack([row.sum(0) / len(row) ** 0.5 for row in rows])
        weights["backbone.embedding.weight"] = torch.cat([embedding, added])
        for name in ("head.output.weight", "head.output.bias"):
            if name in weights:  # a model never writes a control token, just as it never pads
                weights[name] = torch.cat([weights[name], weights[name][[PAD] * len(names)]])
    return add_controls(tokenizer, names)


def _words(recipe: Recipe, tokenizer: Tokenizer, texts: list[str]) -> dict[str, int]:
    bottleneck = recipe.model.bottleneck
    if not isinstance(bottleneck, BagSettings):
        return {}
    if words := bag_words(tokenizer, texts, bottleneck.words):
        return words
    raise InputError(
        "No content word of the data is a whole token, so a bag could hold nothing. Raise "
        'tokenizer.size, or set model.bottleneck.kind="none".'
    )
