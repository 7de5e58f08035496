"""One recurrent layer, run over a whole sequence or for one step."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional


class Cell(nn.Module):
    """Its state is [rows, state_width]: the output, followed in an LSTM by the cell's content."""

    def __init__(self, kind: str, input_width: int, width: int, forget_bias: float = 0.0) -> None:
        super().__init__()
        self._lstm, self._width = kind == "lstm", width
        self.state_width = 2 * width if self._lstm else width
        self.rnn = (nn.LSTM if self._lstm else nn.GRU)(input_width, width, batch_first=True)
        if self._lstm:
            self.rnn.get_parameter("bias_hh_l0").data[width : 2 * width] += forget_bias

    def read(self, inputs: Tensor) -> Tensor:
        """The outputs [rows, positions, width], from a state of zeros."""
        outputs: Tensor = self._run(self._lowered(inputs), None)[0]
        return outputs

    def forward(self, inputs: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        """Returns the outputs [rows, positions, width] and the state after the last position."""
        if inputs.shape[1] == 1:
            state = self._step(inputs[:, 0], state)
            return state[:, None, : self._width], state
        inputs = self._lowered(inputs)
        first = [part[None].to(inputs.dtype).contiguous() for part in state.split(self._width, 1)]  # type: ignore[no-untyped-call]
        outputs, last = self._run(inputs, tuple(first) if self._lstm else first[0])
        return outputs, (torch.cat(last, 2) if self._lstm else last)[0]

    def _run(self, inputs: Tensor, first: Any) -> Any:
        """Under autocast, cuDNN would compute in float16, whose small gradients vanish."""
        if not (inputs.is_cuda and torch.is_autocast_enabled("cuda")):
            return self.rnn(inputs, first)
        with torch.autocast("cuda", enabled=False):
            return self.rnn(inputs, first)

    def _lowered(self, inputs: Tensor) -> Tensor:
        """torch picks an LSTM's kernel before autocast acts, and so may pick one the CPU lacks."""
        if self._lstm and inputs.is_cpu and torch.is_autocast_enabled("cpu"):
            return inputs.to(torch.get_autocast_dtype("cpu"))
        return inputs.float() if inputs.is_cuda else inputs

    def _step(self, inputs: Tensor, state: Tensor) -> Tensor:
        """torch's own equations, as matrix products so that an export can make them int8."""
        w_input, w_state, b_input, b_state = self.rnn.all_weights[0]
        width = self._width
        new = functional.linear(inputs, w_input, b_input)
        old = functional.linear(state[:, :width], w_state, b_state)
        if self._lstm:
            keep, forget, content, show = (new + old).split(width, 1)  # type: ignore[no-untyped-call]
            content = forget.sigmoid() * state[:, width:] + keep.sigmoid() * content.tanh()
            return torch.cat([show.sigmoid() * content.tanh(), content], 1)
        gates = (new[:, : 2 * width] + old[:, : 2 * width]).sigmoid()
        content = (new[:, 2 * width :] + gates[:, :width] * old[:, 2 * width :]).tanh()
        return content + gates[:, width:] * (state - content)
