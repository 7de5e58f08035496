"""The optimiser and its learning rate."""

import math
from collections.abc import Sequence

import torch
from torch import nn

from otherwords.models.interface import Tensors
from otherwords.training.recipe import TrainingSettings


def build_optimizer(
    parameters: Sequence[nn.Parameter], settings: TrainingSettings
) -> torch.optim.Optimizer:
    """Returns the optimiser that the settings name."""
    rate, decay = settings.learning_rate, settings.weight_decay
    if settings.optimizer == "adam":
        return torch.optim.AdamW(parameters, rate, weight_decay=decay, fused=True)
    if settings.optimizer == "adagrad":
        return torch.optim.Adagrad(
            parameters, rate, weight_decay=decay, initial_accumulator_value=0.1
        )
    return torch.optim.SGD(parameters, rate, weight_decay=decay)


def learning_rate(settings: TrainingSettings, step: int) -> float:
    """The rate of update number `step`, counted from 0."""
    warmup = min(settings.warmup, settings.steps // 2)
    if step < warmup:
        return settings.learning_rate * (step + 1) / warmup
    done = (step - warmup) / (settings.steps - warmup)
    factors = {
        "constant": 1.0,
        "linear": 1 - done,
        "cosine": (1 + math.cos(math.pi * done)) / 2,
        "inverse-sqrt": math.sqrt(max(warmup, 1) / (step + 1)),
    }
    return settings.learning_rate * factors[settings.schedule]


def optimizer_tensors(optimizer: torch.optim.Optimizer) -> Tensors:
    """Returns the optimiser's state under flat names, for a checkpoint."""
    state = optimizer.state_dict()["state"]
    return {f"{i}.{name}": value for i, tensors in state.items() for name, value in tensors.items()}


def restore_optimizer(optimizer: torch.optim.Optimizer, tensors: Tensors) -> None:
    """Gives the optimiser the state that `optimizer_tensors` returned."""
    state: dict[int, Tensors] = {}
    for key, value in tensors.items():
        index, name = key.split(".", 1)
        state.setdefault(int(index), {})[name] = value
    optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
