"""The output layer, its softmax and the choice of one token, as one step of training.

Autograd passes over the [positions, vocabulary] table six times for these, which takes as long as
the matrix products. Here the backward pass is those products alone.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

_ROWS = 64  # positions are padded to a multiple, since a CPU compiles a kernel for each new shape


class _TokenScores(torch.autograd.Function):
    """The log-probability of chosen tokens, with its gradient worked out by hand."""

    @staticmethod
    def forward(ctx: Any, features: Tensor, weight: Tensor, bias: Tensor, tokens: Tensor) -> Tensor:
        logits = functional.linear(features, weight, bias)
        # In bfloat16 a probability over 0.9985 rounds to 1, and its token would get no gradient.
        precision = torch.promote_types(logits.dtype, torch.float32)
        probabilities = logits.softmax(-1, dtype=precision)
        chosen = probabilities.gather(1, tokens)
        errors = probabilities.scatter_(1, tokens, chosen - 1).to(logits.dtype)
        ctx.save_for_backward(features, weight, errors)
        return chosen[:, 0].float().clamp(min=torch.finfo(torch.float32).tiny).log()

    @staticmethod
    def backward(ctx: Any, given: Tensor) -> tuple[Tensor | None, ...]:
        features, weight, errors = ctx.saved_tensors
        scale = -given[:, None].to(errors.dtype)
        _, trains_weight, trains_bias, _ = ctx.needs_input_grad
        return (
            errors @ weight * scale,
            errors.T @ (features * scale) if trains_weight else None,
            (scale.T @ errors)[0] if trains_bias else None,
            None,
        )


def token_scores(features: Tensor, output: nn.Linear, tokens: Tensor) -> Tensor:
    """The log-probability of each of `tokens`. Under -87, only its gradient is exact."""
    device, padding = features.device.type, (0, 0, 0, -len(tokens) % _ROWS)
    kind = torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else features.dtype
    factors = functional.pad(features, padding), output.weight, output.bias
    scores: Tensor = _TokenScores.apply(  # type: ignore[no-untyped-call]
        *(factor.to(kind) for factor in factors), functional.pad(tokens[:, None], padding)
    )
    return scores[: len(tokens)]
