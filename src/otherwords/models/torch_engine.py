"""Search's view of a torch model, on whichever device the model is."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import torch

from otherwords.models.graph_functions import GraphFunctions
from otherwords.models.interface import Tensors, Truth
from otherwords.models.seq2seq import Seq2Seq
from otherwords.search.engine import Axes, Engine

# Search only hands these from one step to the next, so they stay on the device.
_HANDED_ON = ("memory.", "state.", "next.", "shortlist.")


class _Function:
    """Calls a torch function with numpy arrays."""

    def __init__(
        self, call: Callable[[Tensors], Tensors], inputs: Mapping[str, Axes], device: torch.device
    ) -> None:
        self._call, self.inputs, self._device = call, inputs, device

    @torch.no_grad()
    def run(self, given: dict[str, Any]) -> dict[str, Any]:
        moved = {name: torch.as_tensor(value, device=self._device) for name, value in given.items()}
        return {
            name: tensor if name.startswith(_HANDED_ON) else tensor.cpu().numpy()
            for name, tensor in self._call(moved).items()
        }


class TorchEngine(Engine):
    """With `cheat`, each source is also taken as the target that gives the bag its words."""

    def __init__(self, model: Seq2Seq, common: Sequence[int] = (), cheat: bool = False) -> None:
        device = next(model.parameters()).device
        served = GraphFunctions(model, common).to(device)
        encode = partial(_cheating, served) if cheat else served.encode
        super().__init__(
            _Function(encode, served.encode_inputs(), device),
            _Function(served.step, served.step_inputs(), device),
        )


def _cheating(served: GraphFunctions, given: Tensors) -> Tensors:
    return served.encode(given, Truth(given["source"], given["source"][:, :0]))
