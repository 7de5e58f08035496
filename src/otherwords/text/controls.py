"""Control tokens, which tell a model how to rewrite: in which style, how much, with which words.

Training and rewriting both lay a source out with `with_controls`:

    [style] [change] the source's tokens [include] a phrase [exclude] a word END
"""

import bisect
from collections.abc import Iterable, Mapping, Sequence

from otherwords.text.tokenizer import END

INCLUDE, EXCLUDE = "include", "exclude"
# The buckets of measured change, and the word edit distance at which each later one begins.
CHANGE_CONTROLS = ("change:slight", "change:moderate", "change:large", "change:complete")
_CHANGE_EDGES = (0.25, 0.42, 0.62)
_STYLE_PREFIX = "style:"


def style_control(style: str) -> str:
    """Returns the name of the control token that selects `style`."""
    return _STYLE_PREFIX + style


def styles_among(controls: Iterable[str]) -> tuple[str, ...]:
    """Returns the styles that the given control tokens select."""
    return tuple(
        name.removeprefix(_STYLE_PREFIX) for name in controls if name.startswith(_STYLE_PREFIX)
    )


def change_control(change: float) -> str:
    """Returns the name of the control token for a word edit distance between 0 and 1."""
    return CHANGE_CONTROLS[bisect.bisect(_CHANGE_EDGES, change)]


def with_controls(
    ids: Sequence[int],
    controls: Mapping[str, int],
    names: Iterable[str],
    included: Iterable[Sequence[int]] = (),
    excluded: Iterable[Sequence[int]] = (),
) -> list[int]:
    """Returns a source's `ids` with control tokens before them and steering phrases after them.

    `controls` maps the names that the model knows to their tokens. Other names are left out.
    """
    result = [controls[name] for name in names if name in controls] + list(ids[:-1])
    for name, phrases in ((INCLUDE, included), (EXCLUDE, excluded)):
        if name in controls:
            for phrase in phrases:
                result += [controls[name], *phrase]
    return [*result, END]
