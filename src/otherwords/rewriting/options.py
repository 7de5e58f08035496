"""The options of a rewrite, and the searches that they call for."""

from typing import Literal, NamedTuple, Self, TypedDict

from pydantic import Field, model_validator

from otherwords.search.beam import Beam
from otherwords.search.sampling import Sampling
from otherwords.settings import Settings

Search = Literal["beam", "greedy", "diverse", "sample", "latent"]

_APPLIES = {
    "beam": ("beam", "diverse", "latent"),
    "length_power": ("beam", "diverse", "latent"),
    "temperature": ("sample", "latent"),
    "top_k": ("sample",),
    "top_p": ("sample",),
}
# Likelihood favours copies, so a paraphrase search pays for each token that it copies in a run.
# Sentences that still come back too close to their source are searched again at a higher price.
_COPY_PENALTIES = (0.6, 1.5)


class OptionValues(TypedDict, total=False):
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
    copy_penalty: float = 0.0
    draws: int = 0  # posterior samples to decode; 0 decodes the mean
    noise: float = 1.0
    last_resort: bool = False  # only for sources with too few candidates of any quality


class Options(Settings):
    n: int = Field(1, ge=1, le=64)
    seed: int = Field(0, ge=0, lt=2**63)
    search: Search = "beam"
    beam: int | None = Field(None, ge=1, le=128)
    length_power: float | None = Field(None, ge=0, le=4)
    temperature: float | None = Field(None, ge=0.01, le=100)
    top_k: int | None = Field(None, ge=1)
    top_p: float | None = Field(None, gt=0, le=1)
    no_repeat: int = Field(3, ge=0, le=64)

    @model_validator(mode="after")
    def _all_apply(self) -> Self:
        for name, searches in _APPLIES.items():
            if getattr(self, name) is not None and self.search not in searches:
                raise ValueError(f"{name} works only with search set to {' or '.join(searches)}")
        if self.search == "greedy" and self.n > 1:
            raise ValueError("greedy search gives one candidate; lower n or choose another search")
        return self

    def passes(self, paraphrase: bool) -> list[Pass]:
        penalties = _COPY_PENALTIES if paraphrase else (0.0,)
        power = 1.0 if self.length_power is None else self.length_power
        temperature, spare = self.temperature or 1.0, max(4, 2 * self.n)
        if self.search == "latent":
            return [Pass(Beam(self.beam or 1, power), draws=spare, noise=temperature)]
        if self.search == "sample":
            sampling = Sampling(spare, temperature, self.top_k or 0, self.top_p or 1.0)
            return [Pass(sampling), Pass(sampling, penalties[-1], last_resort=True)]
        beam = {
            "greedy": Beam(1),
            "beam": Beam(self.beam or spare, power),
            "diverse": Beam(self.beam or 2, power, groups=spare // 2 + 1),
        }[self.search]
        passes = [Pass(beam, penalty) for penalty in penalties]
        if self.search == "greedy":
            return passes
        return [*passes, Pass(Sampling(2 * spare, top_k=10), penalties[-1], last_resort=True)]
