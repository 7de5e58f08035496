"""The hardware that a run uses, and the precision that it computes in."""

import ctypes
import os
from contextlib import suppress

import torch

from otherwords.errors import InputError
from otherwords.training.recipe import TrainingSettings


def choose_device(settings: TrainingSettings) -> torch.device:
    """Returns the device that this process trains on."""
    name = settings.device.replace("auto", "cuda" if torch.cuda.is_available() else "cpu")
    # torchrun gives each of a machine's processes a GPU of its own.
    device = torch.device(f"cuda:{os.environ.get('LOCAL_RANK', 0)}" if name == "cuda" else name)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise InputError(
            f"training.device is {device}, but torch finds no such GPU. Set it to cpu."
        )
    return device


def uses_bfloat16(settings: TrainingSettings, device: torch.device) -> bool:
    """Returns whether the run computes under bfloat16 autocast."""
    if settings.precision != "auto":
        return settings.precision == "bfloat16"
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    # On other processors it is emulated, and slower than float32.
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def uses_int8(settings: TrainingSettings) -> bool:
    """Returns whether the frozen matrices under adapters are multiplied in int8."""
    device = choose_device(settings)
    possible = device.type == "cpu" and "fbgemm" in torch.backends.quantized.supported_engines
    if settings.precision == "int8" and not possible:
        raise InputError('training.precision = "int8" needs an x86 CPU. Set it to "auto".')
    automatic = settings.precision == "auto" and not uses_bfloat16(settings, device)
    return possible and (automatic or settings.precision == "int8")


def tune_process(threads: int | None) -> None:
    """Readies a process that does nothing but train. Only the commands call this."""
    if threads:
        torch.set_num_threads(threads)
    # Gradients that fade to almost nothing take a slow path through the processor.
    torch.set_flush_denormal(True)
    # glibc hands large freed blocks back to the system, and every update then faults them in again.
    with suppress(OSError, AttributeError):
        mallopt = ctypes.CDLL("libc.so.6").mallopt
        for threshold in (-1, -3):  # M_TRIM_THRESHOLD, M_MMAP_THRESHOLD
            mallopt(threshold, 1 << 30)
