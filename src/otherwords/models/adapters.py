"""Low-rank adapters (Hu et al. 2022), which fine-tune a large model in little time and memory."""

import warnings
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from otherwords.models.int8 import LEVELS

# An update is scaled by the size of the matrix that it adapts, since T5's differ twentyfold. With
# this gain and a rank of 32, one Adam step changes a matrix by about its learning rate.
_GAIN = 6.0


def _pack_int8(weight: Tensor) -> Any:
    scales = weight.abs().amax(1).clamp(min=1e-12).double() / LEVELS
    zero_points = torch.zeros(len(weight), dtype=torch.long)
    with warnings.catch_warnings(action="ignore"):  # torch has announced a successor to these
        rounded = torch.quantize_per_channel(weight, scales, zero_points, 0, torch.qint8)
        return torch.ops.quantized.linear_prepack(rounded, None)


def _int8_product(rows: Tensor, packed: Any) -> Tensor:
    """Multiplies with a scale for each row, as the exported graphs do."""
    peaks = rows.abs().amax(-1, keepdim=True).clamp_(min=1e-30)
    product: Tensor = torch.ops.quantized.linear_dynamic(rows / peaks, packed, False)
    return product.mul_(peaks)


class _FrozenInt8Product(torch.autograd.Function):
    """Multiplies by a constant int8 matrix, and by its transpose on the way back."""

    @staticmethod
    def forward(ctx: Any, rows: Tensor, packed: Any, packed_transpose: Any) -> Tensor:
        ctx.packed_transpose = packed_transpose
        return _int8_product(rows, packed)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return _int8_product(gradient, ctx.packed_transpose), None, None


class AdaptedLinear(nn.Module):
    """A frozen matrix plus a trained product of two thin ones. A rank of 0 only freezes it.

    With `int8`, the frozen matrix is multiplied in int8 both forwards and backwards, which takes
    about half the time on a CPU without bfloat16.
    """

    def __init__(self, linear: nn.Linear, rank: int, int8: bool) -> None:
        super().__init__()
        self.in_features, self.out_features = linear.in_features, linear.out_features
        self.weight = linear.weight.requires_grad_(False)
        self._rank = rank
        if rank:
            bound = self.in_features**-0.5
            self.down = nn.Parameter(torch.empty(rank, self.in_features).uniform_(-bound, bound))
            self.up = nn.Parameter(torch.zeros(self.out_features, rank))
            self._scale = _GAIN * self.weight.pow(2).mean().sqrt().item() * (32 / rank) ** 0.5
        self._packed = None
        if int8:
            self._packed = _pack_int8(self.weight.data), _pack_int8(self.weight.data.T.contiguous())

    def forward(self, states: Tensor) -> Tensor:
        """Returns the frozen product plus the low-rank update."""
        rows = states.reshape(-1, self.in_features)
        if self._packed:
            result = _FrozenInt8Product.apply(rows, *self._packed)  # type: ignore[no-untyped-call]
        else:
            result = functional.linear(rows, self.weight)
        if self._rank:
            thin = functional.linear(rows, self.down)
            result = torch.addmm(result, thin, self.up.T, alpha=self._scale)
        output: Tensor = result.reshape(*states.shape[:-1], self.out_features)
        return output

    @torch.no_grad()
    def merged(self) -> nn.Linear:
        """Returns a plain layer that computes the same."""
        linear = nn.Linear(self.in_features, self.out_features, bias=False, device="meta")
        update = self._scale * self.up @ self.down if self._rank else 0.0
        linear.weight = nn.Parameter(self.weight + update, requires_grad=bool(self._rank))
        return linear


def add_adapters(backbone: nn.Module, rank: int, int8: bool) -> None:
    """Freezes `backbone`, and gives an adapter to each of its matrices that was not frozen."""
    linears: list[tuple[nn.Module, str, Any, bool]] = [
        (parent, name, child, bool(child.weight.requires_grad))
        for parent in backbone.modules()
        for name, child in parent.named_children()
        if isinstance(child, nn.Linear) and child.bias is None
    ]
    backbone.requires_grad_(False)
    for parent, name, linear, trained in linears:
        setattr(parent, name, AdaptedLinear(linear, rank if trained else 0, int8))


def merge_adapters(backbone: nn.Module) -> None:
    """Folds every adapter into its matrix, which leaves an ordinary model."""
    for parent in list(backbone.modules()):
        for name, child in list(parent.named_children()):
            if isinstance(child, AdaptedLinear):
                setattr(parent, name, child.merged())
