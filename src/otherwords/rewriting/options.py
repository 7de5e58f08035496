"""The options of a rewrite. Python, the command and the server all take them from here."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from otherwords.settings import Settings

Search = Literal["beam", "greedy", "diverse", "sample", "latent"]

# The searches that each option works with.
_APPLIES = {
    "beam": ("beam", "diverse", "latent"),
    "length_power": ("beam", "diverse", "latent"),
    "temperature": ("sample", "latent"),
    "top_k": ("sample",),
    "top_p": ("sample",),
    "require": ("beam", "diverse"),
    "fast": ("beam", "greedy"),
}
_LONGEST_PHRASE = 200


def _stripped(phrase: str) -> str:
    if not 0 < len(phrase.strip()) <= _LONGEST_PHRASE:
        raise ValueError(f"should have from 1 to {_LONGEST_PHRASE} characters")
    return phrase.strip()


def _compilable(pattern: str) -> str:
    try:
        re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"should be a regular expression ({error})") from None
    return pattern


def _as_list(value: Any) -> Any:
    return (value,) if isinstance(value, str) else value


_Phrase = Annotated[str, Field(min_length=0), AfterValidator(_stripped)]
_Pattern = Annotated[str, Field(min_length=1), AfterValidator(_compilable)]
_Phrases = Annotated[tuple[_Phrase, ...], Field(max_length=1000), BeforeValidator(_as_list)]
_Patterns = Annotated[tuple[_Pattern, ...], BeforeValidator(_as_list)]


class Options(Settings):
    """All that a caller can ask of a rewrite."""

    n: int = Field(1, ge=1, le=64, description="Candidates for each sentence.")
    style: str | None = Field(
        None,
        description="Write in this style. The built-in model has formal, casual, simple and short.",
    )
    strength: float = Field(
        0.5, ge=0, le=1, description="From 0 for light edits to 1 for bold ones."
    )
    keep: _Phrases = Field((), description="Carry this span across exactly.")
    keep_regex: _Patterns = Field(
        (), description="Carry whatever this pattern matches across exactly."
    )
    require: _Phrases = Field((), max_length=8, description="Work this phrase in.")
    avoid: _Phrases = Field((), description="Never say this word.")
    prefer: _Phrases = Field((), max_length=32, description="Say this word if it fits.")
    bag: _Phrases | None = Field(None, description="Use these words in place of the planner's bag.")
    protect: bool = Field(True, description="Keep names, numbers, addresses and code exactly.")
    guards: bool = Field(True, description="Use the critic, and skip text that is not English.")
    min_confidence: float | None = Field(
        None, ge=0, le=1, description="Drop candidates that the critic gives less than this."
    )
    fast: bool = Field(
        False, description="Trade quality for speed: the small model, and no critic."
    )
    seed: int | None = Field(0, ge=0, lt=2**63, description="Seeds all sampling.")
    search: Search = Field("beam", description="One of beam, greedy, diverse, sample and latent.")
    beam: int | None = Field(None, ge=1, le=128, description="The beam's width.")
    length_power: float | None = Field(
        None, ge=0, le=4, description="Higher favours longer output."
    )
    temperature: float | None = Field(
        None, ge=0.01, le=100, description="Higher gives more varied samples."
    )
    top_k: int | None = Field(None, ge=1, le=10**9, description="Sample among this many tokens.")
    top_p: float | None = Field(
        None, gt=0, le=1, description="Sample within this share of probability."
    )
    no_repeat: int = Field(3, ge=0, le=64, description="Block repeated runs of this many tokens.")

    @model_validator(mode="after")
    def _all_apply(self) -> Self:
        for name, searches in _APPLIES.items():
            if self.changed(name) and self.search not in searches:
                raise ValueError(f"{name} works only with search set to {' or '.join(searches)}")
        if self.search == "greedy" and self.n > 1:
            raise ValueError("greedy search gives one candidate; lower n or choose another search")
        if self.fast and (unused := self.changed("beam", "length_power")):
            raise ValueError(f"fast has a narrow search of its own, so it takes no {unused}")
        if self.min_confidence and (self.fast or not self.guards):
            raise ValueError("min_confidence needs the critic. Leave fast off and guards on")
        return self


def describe_options() -> str:
    """Returns a line for each option, for the docstring of `Rewriter.rewrite`."""
    return "".join(
        f"    {name} (default {field.default!r}): {field.description}\n        "
        for name, field in Options.model_fields.items()
    )
