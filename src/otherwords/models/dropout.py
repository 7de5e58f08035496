"""Dropout that is several times quicker than torch's on a CPU."""

import torch
from torch import Tensor, nn

_LEVELS = 2**16


class Dropout(nn.Dropout):
    """torch makes a random draw for each element. Here one draw of 64 bits serves four."""

    def forward(self, states: Tensor) -> Tensor:
        """Zeroes a share `p` of the elements in training, and scales up the rest."""
        if not (self.training and self.p and states.is_cpu):
            return super().forward(states)
        dropped, count = min(round(self.p * _LEVELS), _LEVELS - 1), states.numel()
        bits = torch.empty(count // 4 + 1, dtype=torch.int64).random_(-(2**63), None)
        kept = bits.view(torch.int16)[:count].view(states.shape) >= dropped - _LEVELS // 2
        return states * kept.view(torch.uint8).to(states.dtype) * (_LEVELS / (_LEVELS - dropped))
