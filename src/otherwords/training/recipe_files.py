"""Reads a recipe from TOML, with what it extends, inherits and has overridden."""

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from otherwords.bundle import Bundle
from otherwords.errors import InputError
from otherwords.learning.algorithms import LearningSettings
from otherwords.settings import parse, settings_of_kind
from otherwords.text_files import read_text
from otherwords.training.earlier_recipes import as_of
from otherwords.training.recipe import Recipe

PACKAGED = Path(__file__).parent.parent / "recipes"

_DEEPEST = 10
_OF_THE_RUN = ("sample", "reject_copies")  # data settings that fine-tuning does not inherit
_LOSS_WEIGHTS = {
    *("kl_per_token", "attention_kl_weight", "free_bits"),
    *("bag_weight", "coverage_weight"),
}


def packaged_recipes() -> list[str]:
    """Returns the names of the recipes that come with the package."""
    return sorted(str(p.relative_to(PACKAGED).with_suffix("")) for p in PACKAGED.rglob("*.toml"))


def read_recipe(
    name: str,
    overrides: Mapping[str, Any],
    init_from: str | os.PathLike[str] | None = None,
    begun: Mapping[str, Any] | None = None,
) -> tuple[Recipe, Bundle | None]:
    """The recipe, and the model that it starts from, if any.

    `overrides` are keyed by dotted names, such as `training.steps`. A recipe that describes no
    model takes that of `init_from`, or else the built-in one. `begun` is the recipe of a run that
    is being resumed.
    """
    values, base = read_values(name), None
    if init_from is not None or "model" not in values:
        base = Bundle.find(init_from)
        if base.is_built_in:
            base = _matching_built_in(base, [override(values, overrides), begun or {}])
        # An upgrade may have replaced a built-in model since the run began.
        earlier = begun if begun and base.is_built_in else base.manifest.recipe
        values = inherit(as_of(values, earlier), overrides, earlier)
    if begun:
        values = as_of(values, begun)
    return parse(Recipe, override(values, overrides), f"Recipe {name}"), base


def _matching_built_in(base: Bundle, recipes: list[Mapping[str, Any]]) -> Bundle:
    """The small model was once the only built-in one, so recipes and runs made for it get it."""
    small, key = Bundle.find("built-in-small"), "model.backbone.pretrained"
    wanted = flatten(small.manifest.recipe)[key]
    return small if any(flatten(recipe).get(key) == wanted for recipe in recipes) else base


def inherit(
    values: Mapping[str, Any], overrides: Mapping[str, Any], base: Mapping[str, Any]
) -> dict[str, Any]:
    """A recipe's tables, laid over what it takes from the recipe of the model it starts from."""
    if fixed := [key for key in overrides if key.split(".")[0] == "tokenizer"]:
        raise InputError(f"A fine-tuned model keeps its tokenizer. Do not set {fixed[0]}.")
    return merge(_inherited(base), values) | {"tokenizer": base["tokenizer"] | {"extra_text": ""}}


def _inherited(recipe: Mapping[str, Any]) -> dict[str, Any]:
    """What belongs to a model rather than to its run. Never the reward, which can name code."""
    learning = LearningSettings.model_validate(recipe["learning"])
    weights = learning.model_dump(include=_LOSS_WEIGHTS)
    steps = recipe["training"]["steps"]
    return {key: recipe[key] for key in ("task", "model")} | {
        "data": {key: value for key, value in recipe["data"].items() if key not in _OF_THE_RUN},
        "learning": weights | {"kl_weight": learning.kl_weight.at(steps, steps)},
        "training": {"adapter_rank": recipe["training"].get("adapter_rank", 0)},
        "export": {"licence": recipe["export"]["licence"]},
    }


def read_values(name: str | Path, folder: Path = Path(), depth: int = 0) -> dict[str, Any]:
    """A recipe's tables, laid over those of the recipe that it `extends`."""
    path = PACKAGED / f"{name}.toml" if str(name) in packaged_recipes() else folder / name
    if not path.is_file():
        raise InputError(
            f"There is no recipe {name}. Give a TOML file, or one of: "
            f"{', '.join(packaged_recipes())}."
        )
    values = read_extending(path, depth)
    if "extends" not in values:
        return values
    return merge(read_values(str(values.pop("extends")), path.parent, depth + 1), values)


def read_extending(path: Path, depth: int) -> dict[str, Any]:
    """A TOML file that was reached through `depth` lines of `extends`."""
    if depth > _DEEPEST:
        raise InputError(f"{path} extends itself. Remove one of the `extends` lines.")
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}. Correct that line.") from None


def merge(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """A part that changes its `kind` keeps only the settings that the new kind has too."""
    merged = dict(base)
    if changes.get("kind", base.get("kind")) != base.get("kind") and "kind" in base:
        known = settings_of_kind(changes["kind"])
        merged = {key: value for key, value in base.items() if known is None or key in known}
    for key, value in changes.items():
        both_tables = isinstance(value, dict) and isinstance(merged.get(key), dict)
        merged[key] = merge(merged[key], value) if both_tables else value
    return merged


def override(values: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """Returns nested tables with some values replaced, by their dotted names."""
    result = dict(values)
    for key, value in sorted(overrides.items(), key=lambda item: not item[0].endswith(".kind")):
        for part in reversed(key.split(".")):
            value = {part: value}
        result = merge(result, value)
    return result


def flatten(values: Mapping[str, Any]) -> dict[str, Any]:
    """Returns nested tables as one, with dotted names."""
    flat: dict[str, Any] = {}
    for key, value in values.items():
        if isinstance(value, dict):
            flat |= {f"{key}.{inner}": leaf for inner, leaf in flatten(value).items()}
        else:
            flat[key] = value
    return flat
