"""A model together with what gives its numbers meaning, and the ways to come by one."""

from dataclasses import dataclass
from itertools import islice
from typing import Any

from torch.nn import functional

from otherwords.bundle import Bundle
from otherwords.data.examples import sentences
from otherwords.errors import InputError
from otherwords.models.bag import BagSettings
from otherwords.models.build import build_model
from otherwords.models.loading import load_weights
from otherwords.models.pretrained import PretrainedT5
from otherwords.models.seq2seq import Seq2Seq
from otherwords.schedules import Schedule
from otherwords.text.tokenizer import Tokenizer
from otherwords.text.vocabulary import bag_words, cut_tokenizer, subword_tokenizer, word_tokenizer
from otherwords.training.corpus import Corpus
from otherwords.training.recipe import Recipe
from otherwords.training.recipe_files import flatten, override

# Settings that fine-tuning may change, since no weight depends on them.
_FREE = (
    *("dropout", "frozen_encoder_layers", "freeze_embeddings", "bottleneck.size", "temperature"),
    *("bottleneck.steering_rate", "bottleneck.words"),
    *(f"temperature.{name}" for name in Schedule.model_fields),
)


@dataclass(frozen=True)
class Assembly:
    recipe: Recipe  # with a pretrained model's shape filled in, so that it alone builds `model`
    tokenizer: Tokenizer
    words: dict[str, int]
    model: Seq2Seq

    def facts(self) -> dict[str, Any]:
        return {
            "recipe": self.recipe.model_dump(mode="json"),
            "tokenizer": self.tokenizer.serialised,
            "words": self.words,
        }


def assemble(recipe: Recipe, tokenizer: Tokenizer, words: dict[str, int]) -> Assembly:
    return Assembly(recipe, tokenizer, words, build_model(recipe.model, tokenizer, words))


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
        tokenizer = word_tokenizer(texts, settings.size, settings.least_count, settings.lowercase)
    assembly = assemble(recipe, tokenizer, _words(recipe, tokenizer, texts))
    assembly.model.load_state_dict(weights, strict=False)  # a bottleneck starts untrained
    return assembly


def assemble_from(recipe: Recipe, base: Bundle, corpus: Corpus) -> Assembly:
    """`base`'s vocabulary and weights, under `recipe`.

    A planner that has room for more words takes the commonest new ones of the corpus.
    """
    before = flatten({"model": base.manifest.recipe["model"]})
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
        found = words | bag_words(tokenizer, sentences(corpus.train), tokenizer.size)
        words, bias = dict(islice(found.items(), bag.words)), weights["bottleneck.word_bias"]
        weights["bottleneck.word_bias"] = functional.pad(bias, (0, len(words) - len(bias)))
    assembly = assemble(recipe, tokenizer, words)
    assembly.model.load_state_dict(weights)
    return assembly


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
