"""The options of a rewrite, and the searches that they call for."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated, Literal, NamedTuple, Self, TypedDict

from pydantic import AfterValidator, Field, model_validator

from otherwords.search.beam import Beam
from otherwords.search.sampling import Sampling
from otherwords.settings import Settings
from otherwords.text.encodings import repair

Search = Literal["beam", "greedy", "diverse", "sample", "latent"]

_APPLIES = {
    "beam": ("beam", "diverse", "latent"),
    "length_power": ("beam", "diverse", "latent"),
    "temperature": ("sample", "latent"),
    "top_k": ("sample",),
    "top_p": ("sample",),
    "require": ("beam", "diverse"),
}
# What a changed word earns, in log-probability. More buys errors as readily as paraphrases, so only
# the sentences that come back too close to their source, or in doubt, are searched again at more.
_EDIT_REWARDS = (2.0, 2.6)
_GENTLE = 0.7  # the reward at last, where every bold edit was turned down
_FOR_REQUIRED = 6  # more beams, since they are shared among the stages of a required phrase
_NARROW, _USUAL = 4, 8  # beams; the fewer are enough for most sentences
_LONGEST_PHRASE = 200


def _tidy(phrase: str) -> str:
    if not 0 < len(phrase.strip()) <= _LONGEST_PHRASE:
        raise ValueError(f"should have from 1 to {_LONGEST_PHRASE} characters")
    return repair(phrase.strip())


_Phrases = Annotated[tuple[Annotated[str, AfterValidator(_tidy)], ...], Field(max_length=1000)]


class OptionValues(TypedDict, total=False):
    keep: Sequence[str]
    require: Sequence[str]
    avoid: Sequence[str]
    prefer: Sequence[str]
    bag: Sequence[str] | None
    strength: float
    protect: bool
    guards: bool
    seed: int
    search: Search
    beam: int | None
    length_power: float | None
    temperature: float | None
    top_k: int | None
    top_p: float | None
    no_repeat: int


class Pass(NamedTuple):
    """One search over the sources that still lack candidates."""

    search: Beam | Sampling
    edit_reward: float = 0.0
    no_repeat: int = 0
    seed: int = 0
    draws: int = 0  # posterior samples to decode; 0 decodes the mean
    noise: float = 1.0
    last_resort: bool = False  # only for sources with too few candidates of any quality


class Options(Settings):
    n: int = Field(1, ge=1, le=64)
    keep: _Phrases = ()
    require: _Phrases = Field((), max_length=8)
    avoid: _Phrases = ()
    prefer: _Phrases = Field((), max_length=32)
    bag: _Phrases | None = None
    strength: float = Field(0.5, ge=0, le=1)
    protect: bool = True
    guards: bool = True
    seed: int = Field(0, ge=0, lt=2**63)
    search: Search = "beam"
    beam: int | None = Field(None, ge=1, le=128)
    length_power: float | None = Field(None, ge=0, le=4)
    temperature: float | None = Field(None, ge=0.01, le=100)
    top_k: int | None = Field(None, ge=1, le=10**9)
    top_p: float | None = Field(None, gt=0, le=1)
    no_repeat: int = Field(3, ge=0, le=64)

    @model_validator(mode="after")
    def _all_apply(self) -> Self:
        for name, searches in _APPLIES.items():
            if self.changed(name) and self.search not in searches:
                raise ValueError(f"{name} works only with search set to {' or '.join(searches)}")
        if self.search == "greedy" and self.n > 1:
            raise ValueError("greedy search gives one candidate; lower n or choose another search")
        return self

    def passes(self, paraphrase: bool) -> list[Pass]:
        scale = 0.5 + self.strength if paraphrase else 0.0
        first, second = (scale * reward for reward in _EDIT_REWARDS)
        plain = partial(Pass, no_repeat=self.no_repeat, seed=self.seed)
        power = 1.0 if self.length_power is None else self.length_power
        temperature, spare = self.temperature or 1.0, max(4, 2 * self.n)
        if self.search == "latent":
            return [plain(Beam(self.beam or 1, power), draws=spare, noise=temperature)]
        if self.search == "sample":
            sampling = Sampling(spare, temperature, self.top_k or 0, self.top_p or 1.0)
            return [plain(sampling), plain(sampling, second, last_resort=True)][: 1 + paraphrase]
        usual = max(_USUAL, spare) + _FOR_REQUIRED * bool(self.require)
        beam = {
            "greedy": Beam(1),
            "beam": Beam(self.beam or usual, power),
            "diverse": Beam(self.beam or 2, power, groups=spare // 2 + 1),
        }[self.search]
        passes = [plain(beam, reward) for reward in dict.fromkeys([first, second])]
        if self.search == "greedy":
            return passes
        wide = Beam(2 * beam.width * beam.groups, power)
        if paraphrase and self.search == "beam" and not (self.beam or self.require) and self.n == 1:
            passes[0] = plain(Beam(_NARROW, power), first)
        resorts = dict.fromkeys([first, scale * _GENTLE])
        return [*passes, *(plain(wide, reward, last_resort=True) for reward in resorts)]
