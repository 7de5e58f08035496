"""The int8 weights file, which both graphs share and from which fine-tuning can start."""

import json
from collections.abc import Mapping
from typing import NamedTuple

import torch
import zstandard
from safetensors.torch import load, save

from otherwords.models.interface import Tensors

SCALE = ".scale"
# Seven bits: with eight, sums of two products overflow on processors without VNNI.
LEVELS = 64
_LEAST_WIDTH = 16
_NEAR_LEVELS = 0.22  # the mean distance to the nearest one, which is 0.25 by chance


class Rounded(NamedTuple):
    """A matrix as int8 levels, and the size of a level in each row."""

    levels: torch.Tensor
    scales: torch.Tensor


def quantise(weights: Tensors, rounded: Mapping[str, Rounded] | None = None) -> bytes:
    """Returns the file. Each row of a matrix has its own scale, and small tensors stay float.

    Matrices that are in `rounded` are stored as they are given there.
    """
    stored = {}
    for name, tensor in weights.items():
        if rounded and name in rounded:
            stored[name], stored[name + SCALE] = rounded[name]
        elif tensor.dim() == 2 and min(tensor.shape) >= _LEAST_WIDTH:
            scale = tensor.abs().amax(1).clamp(min=1e-12) / LEVELS
            stored[name] = _round(tensor / scale[:, None]).to(torch.int8)
            stored[name + SCALE] = scale
        else:
            stored[name] = tensor.clone()
    return save(stored)


def compress(content: bytes) -> bytes:
    """Entropy-codes the file. Weights hold no repeats, so searching for any would only cost."""
    parameters = zstandard.ZstdCompressionParameters(
        strategy=zstandard.STRATEGY_FAST,
        min_match=7,
        hash_log=6,
        window_log=17,
        write_content_size=True,
    )
    return zstandard.ZstdCompressor(compression_params=parameters).compress(content)


def _round(levels: torch.Tensor) -> torch.Tensor:
    """Weights that were fine-tuned from int8 ones still lie near their old levels, and the nearest
    level would undo all small updates. Those are rounded at random, which keeps them on average.
    """
    nearest = levels.round()
    if (levels - nearest).abs().mean() > _NEAR_LEVELS:
        return nearest
    draws = torch.rand(levels.shape, generator=torch.Generator().manual_seed(0))
    return (levels + draws).floor().clamp(-LEVELS, LEVELS)


def dequantise(content: bytes) -> Tensors:
    """Returns the float weights that an int8 file stands for."""
    stored = load(content)
    return {
        name: tensor * stored[name + SCALE][:, None] if tensor.dtype == torch.int8 else tensor
        for name, tensor in stored.items()
        if not name.endswith(SCALE)
    }


def layout(content: bytes) -> dict[str, tuple[list[int], int, int]]:
    """Each tensor's shape, offset and size in bytes within a safetensors file."""
    start = 8 + int.from_bytes(content[:8], "little")
    return {
        name: (entry["shape"], start + first, last - first)
        for name, entry in json.loads(content[8:start]).items()
        for first, last in [entry["data_offsets"]]
    }
