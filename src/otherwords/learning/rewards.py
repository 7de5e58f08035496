"""What a roll-out earns: a score against its reference, or a critic's confidence."""

import importlib
import importlib.util
import math
import runpy
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from otherwords.bundle import CriticBundle
from otherwords.errors import InputError
from otherwords.metrics.ngrams import rouge_n, sentence_bleu
from otherwords.text.words import change, scored_words

Reward = Callable[[str, str, str], float]
BatchReward = Callable[[Sequence[tuple[str, str, str]]], list[float]]

_CRITIC_PREFIX = "critic:"
_FULL_CHANGE = 0.3  # a roll-out that changes less earns only that share of the critic's confidence


def rouge_2(candidate: str, reference: str, source: str) -> float:
    """Returns the ROUGE-2 F1 against the reference, which is the thesis's reward."""
    return rouge_n(scored_words(candidate), scored_words(reference), 2)


def bleu(candidate: str, reference: str, source: str) -> float:
    """Returns smoothed sentence BLEU against the reference."""
    return sentence_bleu(scored_words(candidate), [scored_words(reference)])


def ibleu(candidate: str, reference: str, source: str) -> float:
    """Returns BLEU against the reference, less a share of that against the source."""
    return 0.8 * bleu(candidate, reference, source) - 0.2 * bleu(candidate, source, source)


REWARDS: dict[str, Reward] = {"rouge-2": rouge_2, "bleu": bleu, "ibleu": ibleu}


def find_reward(name: str) -> BatchReward:
    """Returns the reward that `learning.reward` names, for (candidate, reference, source) rows."""
    if name.startswith(_CRITIC_PREFIX) and _is_critic(critic := name.removeprefix(_CRITIC_PREFIX)):
        return _critic_reward(critic)
    function = REWARDS.get(name) or _users_function(name)
    return lambda rows: [function(*row) for row in rows]


def _is_critic(name: str) -> bool:
    """A user's own module can be named `critic` too, and then a function's name follows."""
    return not (name.isidentifier() and importlib.util.find_spec("critic")) or Path(name).is_dir()


def _critic_reward(name: str) -> BatchReward:
    """The learned matcher of Li et al. 2018, with a penalty for copying."""
    import torch

    from otherwords.runtime.critic import Critic

    critic = Critic(CriticBundle.find(name), torch.get_num_threads())

    def reward(rows: Sequence[tuple[str, str, str]]) -> list[float]:
        pairs = [(source, candidate) for candidate, _, source in rows]
        distinct = list(dict.fromkeys(pairs))  # a source's roll-outs are often the same
        rewards = {
            (source, candidate): verdict.confidence
            * min(1.0, change(source, candidate) / _FULL_CHANGE)
            for (source, candidate), verdict in zip(distinct, critic.score(distinct), strict=True)
            if verdict and candidate
        }
        return [rewards.get(pair, 0.0) for pair in pairs]

    return reward


def _users_function(name: str) -> Reward:
    """Loads `file.py:function` or `module:function`."""
    place, _, function = name.rpartition(":")
    try:
        names = (
            runpy.run_path(place) if place.endswith(".py") else vars(importlib.import_module(place))
        )
    except Exception as error:  # the user's code may raise anything
        raise InputError(f"Cannot load the reward {name}: {error!r}. Mend {place}.") from error
    if not callable(names.get(function)):
        raise InputError(f"{place} has no function {function}. Correct learning.reward.")
    return _checked(names[function], name)


def _checked(function: Callable[..., Any], name: str) -> Reward:
    def reward(candidate: str, reference: str, source: str) -> float:
        try:
            value = float(function(candidate, reference, source))
        except Exception as error:
            raise InputError(
                f"The reward {name} failed on {candidate!r}: {error!r}. It must take a candidate, "
                "a reference and a source, and return a number."
            ) from error
        if not math.isfinite(value):
            raise InputError(f"The reward {name} gave {value} for {candidate!r}. Make it finite.")
        return value

    return reward
