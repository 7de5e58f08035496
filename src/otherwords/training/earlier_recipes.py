"""Lets a run or a model of format 1 go on under a packaged recipe that has changed since."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any

# The settings that packaged recipes have gained, each with those that changed along with it.
SINCE_FORMAT_1: dict[str, tuple[str, ...]] = {
    "model.backbone.summary": (),
    "model.backbone.forget_bias": (),
    "model.backbone.squash_first_cell": (),
    "model.backbone.scaled_context": (
        "model.backbone.feed_summary",
        "model.backbone.word_dropout",
        "learning.kl_weight",
    ),
    "model.bottleneck.full_width": (),
    "model.bottleneck.mean_scale": (),
    "learning.kl_per_token": (),
}


def as_of(values: Mapping[str, Any], earlier: Mapping[str, Any]) -> dict[str, Any]:
    """Returns a recipe's tables as they stood when the `earlier` recipe was stored."""
    result = deepcopy(dict(values))
    for gained, changed in SINCE_FORMAT_1.items():
        (table, key), (earlier_table, _) = locate(result, gained), locate(earlier, gained)
        if key in table and key not in earlier_table:
            del table[key]
            for name in changed:
                (table, key), (earlier_table, _) = locate(result, name), locate(earlier, name)
                if key in earlier_table:
                    table[key] = earlier_table[key]
    return result


def locate(tables: Any, name: str) -> tuple[dict[str, Any], str]:
    """Returns the table that holds a dotted name, or else an empty one, and the key in it."""
    *path, key = name.split(".")
    for part in path:
        tables = tables[part] if isinstance(tables.get(part), dict) else {}
    return tables, key
