"""The learning algorithms of thesis 4.2, as rows of settings.

alpha is the chance that the decoder's input is the gold token, beta that the scored token is.
"""

from typing import Literal, NamedTuple, Self

from pydantic import Field, NonNegativeFloat, PositiveInt, model_validator

from otherwords.learning.rewards import REWARDS
from otherwords.schedules import Schedule, constant
from otherwords.settings import Settings

_ALWAYS, _NEVER = constant(1), constant(0)
_EXPONENTIAL, _SIGMOID = Schedule(kind="exponential"), Schedule(kind="inverse-sigmoid")


class Algorithm(NamedTuple):
    """One row of the thesis's table."""

    alpha: Schedule
    beta: Schedule
    weighted_by_reward: bool


ALGORITHMS = {
    "mle": Algorithm(_ALWAYS, _ALWAYS, weighted_by_reward=False),
    "dagger": Algorithm(_EXPONENTIAL, _ALWAYS, weighted_by_reward=False),
    "reinforce": Algorithm(_NEVER, _NEVER, weighted_by_reward=True),
    "reinforce-gti": Algorithm(_ALWAYS, _NEVER, weighted_by_reward=True),
    "reinforce-so": Algorithm(_ALWAYS, _SIGMOID, weighted_by_reward=True),
    "reinforce-sio": Algorithm(_EXPONENTIAL, _SIGMOID, weighted_by_reward=True),
}


class LearningSettings(Settings):
    """The `learning` table of a recipe."""

    algorithm: Literal[
        "mle", "dagger", "reinforce", "reinforce-gti", "reinforce-so", "reinforce-sio"
    ] = "mle"
    alpha: Schedule | None = None  # in place of the algorithm's own
    beta: Schedule | None = None
    reward: str = "rouge-2"
    rollouts: int = Field(4, ge=2, le=64)
    rollout_length: PositiveInt | None = None  # data.max_length unless set
    mle_weight: NonNegativeFloat = 0.0
    # What picks the best checkpoint. DAgger and REINFORCE worsen the loss, so they go by reward.
    select: Literal["loss", "reward"] | None = None
    kl_weight: Schedule = constant(1)
    kl_per_token: bool = True  # false weighs a sentence's whole KL against one token's likelihood
    attention_kl_weight: NonNegativeFloat = 0.1  # times kl_weight
    free_bits: NonNegativeFloat = 0.0  # nats for each sentence that cost nothing
    bag_weight: NonNegativeFloat = 1.0
    coverage_weight: NonNegativeFloat = 1.0
    preference_weight: NonNegativeFloat = 0.0  # of a reference over its row's rejected rewrite

    @property
    def rates(self) -> tuple[Schedule, Schedule]:
        """The schedules of alpha and beta."""
        alpha, beta, _ = ALGORITHMS[self.algorithm]
        return self.alpha or alpha, self.beta or beta

    @property
    def reinforces(self) -> bool:
        """Whether roll-outs are weighted by their reward."""
        return ALGORITHMS[self.algorithm].weighted_by_reward

    @property
    def selects_by_reward(self) -> bool:
        """Whether validation reward picks the best checkpoint, in place of the loss."""
        return self.select == "reward" if self.select else self.algorithm != "mle"

    @model_validator(mode="after")
    def _all_apply(self) -> Self:
        for name, schedule in zip(("alpha", "beta"), ALGORITHMS[self.algorithm][:2], strict=True):
            given = getattr(self, name)
            if given and schedule.kind == "constant":
                raise ValueError(
                    f"{self.algorithm} fixes {name} at {schedule.start:g}, so leave it unset"
                )
            if given and max(given.start, given.end) > 1:
                raise ValueError(f"{name} is a chance, so it cannot be over 1")
        if self.reinforces and self.beta == _ALWAYS:
            raise ValueError("with beta = 1 all roll-outs earn the same, and nothing is learned")
        if self.reward not in REWARDS and ":" not in self.reward:
            raise ValueError(
                f"reward is one of {', '.join(REWARDS)}, critic:FOLDER, or file.py:function"
            )
        if not self.reinforces and (unused := self.changed("rollouts")):
            raise ValueError(f"{unused} applies to the reinforce algorithms only")
        if self.algorithm == "mle" and self.mle_weight:
            raise ValueError("mle_weight mixes likelihood into another algorithm, not into mle")
        if self.algorithm != "mle" and self.preference_weight:
            raise ValueError("preference_weight applies to mle only")
        if not (self.reinforces or self.selects_by_reward) and (
            unused := self.changed("reward", "rollout_length")
        ):
            raise ValueError(f'{unused} needs a reinforce algorithm, or select = "reward"')
        return self
