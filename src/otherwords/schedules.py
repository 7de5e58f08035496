"""Values that change as training goes on."""

import math
from functools import cache
from typing import Any, Literal, Self

from pydantic import Field, PositiveFloat, model_validator

from otherwords.settings import Settings

_LEFT = 0.05  # of the way, when a fitted curve's time is up


class Schedule(Settings):
    """Goes from `start` towards `end`. In a recipe, a bare number is a constant."""

    kind: Literal["constant", "linear", "exponential", "inverse-sigmoid"]
    start: float = Field(1.0, ge=0)
    end: float = Field(0.0, ge=0)
    k: PositiveFloat | None = None  # the thesis's constant; without it, fitted to the run
    over: float = Field(1.0, gt=0, le=1)  # the share of the run that a fitted curve takes

    @model_validator(mode="before")
    @classmethod
    def _from_number(cls, value: Any) -> Any:
        return {"kind": "constant", "start": value} if isinstance(value, int | float) else value

    @model_validator(mode="after")
    def _k_fits(self) -> Self:
        if self.k is not None:
            fits = {"exponential": self.k < 1, "inverse-sigmoid": self.k >= 1}
            if not fits.get(self.kind):
                raise ValueError(
                    "k is below 1 if exponential, from 1 if inverse-sigmoid, else unset"
                )
        return self

    def at(self, step: int, steps: int) -> float:
        """The value at update `step` of `steps`, counted from 0."""
        span = max(self.over * steps, 1.0)
        if self.kind == "constant":
            return self.start
        if self.kind == "linear":
            left = max(1 - step / span, 0.0)
        elif self.kind == "exponential":
            left = (self.k or _LEFT ** (1 / span)) ** step
        else:
            left = _inverse_sigmoid(self.k or _fitted_k(span), step)
        return self.end + (self.start - self.end) * left


def constant(value: float) -> Schedule:
    """Returns the schedule that always gives `value`."""
    return Schedule(kind="constant", start=value)


def _inverse_sigmoid(k: float, step: float) -> float:
    return k / (k + math.exp(min(step / k, 700)))


@cache
def _fitted_k(span: float) -> float:
    low, high = 0.1, span
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (middle, high) if _inverse_sigmoid(middle, span) < _LEFT else (low, middle)
    return high
