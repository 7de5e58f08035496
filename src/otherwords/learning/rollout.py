"""Algorithm 1 of the thesis, less its gradient: which tokens are fed, and which are scored."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from otherwords.models.interface import Tensors
from otherwords.models.seq2seq import Seq2Seq
from otherwords.text.tokenizer import END, PAD, START


class Trajectory(NamedTuple):
    """Each is [rows, positions]."""

    fed: Tensor
    scored: Tensor
    unpadded: Tensor


def teacher_forced(target: Tensor) -> Trajectory:
    """Returns the trajectory that is fed and scores the target's own tokens."""
    return Trajectory(functional.pad(target[:, :-1], (1, 0), value=START), target, target != PAD)


@contextmanager
def without_dropout(model: nn.Module) -> Iterator[None]:
    """Unlike `eval`, this leaves recurrent layers able to run backwards on a GPU."""
    active = [m for m in model.modules() if isinstance(m, nn.Dropout) and m.training]
    for module in active:
        module.eval()
    try:
        yield
    finally:
        for module in active:
            module.train()


def draw(log_probs: Tensor) -> Tensor:
    """One token for each row. Many times quicker than `torch.multinomial` on a CPU."""
    totals = log_probs.exp().cumsum(1)
    marks = torch.rand(len(totals), 1, device=totals.device) * totals[:, -1:]
    return torch.searchsorted(totals, marks, right=True)[:, 0].clamp(max=totals.shape[1] - 1)


@torch.no_grad()
def roll_out(
    model: Seq2Seq,
    memory: Tensors,
    target: Tensor,
    rates: tuple[float, float],
    length: int,
    noise: Tensor | None = None,
    greedy: bool = False,
) -> Trajectory:
    """`target` has one row for each roll-out, and `rates` are alpha and beta."""
    rows, device = len(target), target.device
    gold = functional.pad(target, (0, max(0, length - target.shape[1])), value=PAD)[:, :length]
    coins = torch.rand(2, rows, length, device=device)
    # Once the reference is used up, a roll-out goes on by itself.
    feeds_gold = (coins[0] < rates[0]) & (gold != PAD) & (gold != END)
    scores_gold = (coins[1] < rates[1]) & (gold != PAD)
    needs_sample = ~(scores_gold & (feeds_gold | (gold == END)))
    state = model.start(memory, rows // len(next(iter(memory.values()))))
    fed, alive = (
        torch.full_like(gold[:, 0], START),
        torch.ones(rows, dtype=torch.bool, device=device),
    )
    steps = []
    with without_dropout(model):
        for t in range(length):
            needed = alive & needs_sample[:, t]
            own_noise = None if noise is None else noise[:, t : t + 1]
            log_probs, state, _ = model.decode(
                memory, state, fed[:, None], own_noise, needed[:, None]
            )
            sample = torch.full_like(fed, PAD)
            sample[needed] = log_probs.argmax(1) if greedy else draw(log_probs)
            scored = torch.where(scores_gold[:, t], gold[:, t], sample)
            steps.append((fed, scored, alive))
            fed, alive = torch.where(feeds_gold[:, t], gold[:, t], sample), alive & (scored != END)
            if not alive.any():
                break
    return Trajectory(*(torch.stack(part, 1) for part in zip(*steps, strict=True)))
