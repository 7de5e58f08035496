"""What a roll-out earns: a function of the candidate, the reference and the source."""

import importlib
import math
import runpy
from collections.abc import Callable
from typing import Any

from otherwords.errors import InputError
from otherwords.metrics.ngrams import rouge_n, sentence_bleu
from otherwords.text.words import scored_words

Reward = Callable[[str, str, str], float]


def rouge_2(candidate: str, reference: str, source: str) -> float:
    return rouge_n(scored_words(candidate), scored_words(reference), 2)


def bleu(candidate: str, reference: str, source: str) -> float:
    return sentence_bleu(scored_words(candidate), [scored_words(reference)])


def ibleu(candidate: str, reference: str, source: str) -> float:
    return 0.8 * bleu(candidate, reference, source) - 0.2 * bleu(candidate, source, source)


REWARDS: dict[str, Reward] = {"rouge-2": rouge_2, "bleu": bleu, "ibleu": ibleu}


def find_reward(name: str) -> Reward:
    """One of `REWARDS`, or the user's `file.py:function` or `module:function`."""
    if name in REWARDS:
        return REWARDS[name]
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
