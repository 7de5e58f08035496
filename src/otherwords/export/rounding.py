"""Rounds a T5's matrices to a few bits a weight, so that its file compresses well.

Each row has an even grid. The rounding error of one column is made up for in the columns that are
still to be rounded, as far as the layer's typical inputs allow (GPTQ; Frantar et al. 2023).
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from otherwords.models.int8 import LEVELS, Rounded

# A normal variable on a grid of `step` deviations has an entropy of log2(4.13 / step) bits.
_GAUSSIAN_SPAN = 4.13
_DEVIATION_PER_MEAN_SIZE = 1.25  # of a normal variable; outliers sway the mean size less
_TABLE_EXTRA_BITS = 0.6  # no later column can make up for an embedding's error
_DAMPING = 0.05
_BLOCK = 64


def coarse_weights(model: nn.Module, run: Callable[[], None], bits: float) -> dict[str, Rounded]:
    """Returns every large matrix of `model` by name. `run` passes typical pairs through it."""
    covariances: dict[nn.Module, Tensor] = {}

    def record(layer: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        rows = inputs[0].flatten(0, -2).float()
        rows = rows / (rows.norm(dim=1, keepdim=True) + 1e-9)  # or a few outliers would decide
        covariances[layer] = covariances.get(layer, 0) + rows.T @ rows

    linears = [layer for layer in model.modules() if isinstance(layer, nn.Linear)]
    hooks = [layer.register_forward_pre_hook(record) for layer in linears]
    run()
    for hook in hooks:
        hook.remove()
    rounded = {}
    for name, layer in model.named_modules():
        if layer in covariances and isinstance(layer, nn.Linear):
            rounded[f"{name}.weight"] = _gptq(layer.weight.data, covariances.pop(layer), bits)
        elif isinstance(layer, nn.Embedding):
            scales = _grid(layer.weight.data, bits + _TABLE_EXTRA_BITS)
            levels = (layer.weight.data / scales[:, None]).round()
            rounded[f"{name}.weight"] = Rounded(levels.to(torch.int8), scales)
    return rounded


def _grid(weight: Tensor, bits: float) -> Tensor:
    """Returns each row's step, which is never so fine that its largest weight is cut off."""
    sizes = weight.abs()
    steps = sizes.mean(1) * _DEVIATION_PER_MEAN_SIZE * _GAUSSIAN_SPAN / 2**bits
    return torch.maximum(steps, sizes.amax(1) / LEVELS).clamp(min=1e-12)


def _gptq(weight: Tensor, covariance: Tensor, bits: float) -> Rounded:
    scales, width = _grid(weight, bits), weight.shape[1]
    order = covariance.diagonal().argsort(descending=True)  # the busiest inputs go first
    covariance = covariance[order][:, order].double()
    covariance += torch.eye(width) * (_DAMPING * covariance.diagonal().mean() + 1e-12)
    inverse = torch.cholesky_inverse(torch.linalg.cholesky(covariance))
    factor = torch.linalg.cholesky(inverse, upper=True).float()
    factor /= factor.diagonal().clone()[:, None]
    columns = (weight / scales[:, None]).T[order].contiguous()
    for start in range(0, width, _BLOCK):
        end = min(start + _BLOCK, width)
        errors = torch.empty_like(columns[start:end])
        for column in range(start, end):
            levels = columns[column].round().clamp_(-LEVELS, LEVELS)
            errors[column - start] = columns[column] - levels
            columns[column] = levels
            columns[column + 1 : end].addr_(
                factor[column, column + 1 : end], errors[column - start], alpha=-1
            )
        columns[end:].addmm_(factor[start:end, end:].T, errors, alpha=-1)
    return Rounded(columns[order.argsort()].T.contiguous().to(torch.int8), scales)
