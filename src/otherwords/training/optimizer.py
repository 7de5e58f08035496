"""The optimiser, its learning rate and the hardware it runs on."""

import math
import os
from collections.abc import Sequence

import torch
from torch import nn

from otherwords.errors import InputError
from otherwords.models.interface import Tensors
from otherwords.training.recipe import TrainingSettings


def build_optimizer(
    parameters: Sequence[nn.Parameter], settings: TrainingSettings
) -> torch.optim.Optimizer:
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
    state = optimizer.state_dict()["state"]
    return {f"{i}.{name}": value for i, own in state.items() for name, value in own.items()}


def restore_optimizer(optimizer: torch.optim.Optimizer, tensors: Tensors) -> None:
    state: dict[int, Tensors] = {}
    for key, value in tensors.items():
        index, name = key.split(".", 1)
        state.setdefault(int(index), {})[name] = value
    optimizer.load_state_dict(optimizer.state_dict() | {"state": state})


def choose_device(settings: TrainingSettings) -> torch.device:
    name = settings.device.replace("auto", "cuda" if torch.cuda.is_available() else "cpu")
    # torchrun gives each of a machine's processes a GPU of its own.
    device = torch.device(f"cuda:{os.environ.get('LOCAL_RANK', 0)}" if name == "cuda" else name)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise InputError(
            f"training.device is {device}, but torch finds no such GPU. Set it to cpu."
        )
    return device


def uses_bfloat16(settings: TrainingSettings, device: torch.device) -> bool:
    if settings.precision != "auto":
        return settings.precision == "bfloat16"
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu._is_avx512_bf16_supported())  # elsewhere it is emulated, and slower
