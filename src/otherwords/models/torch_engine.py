"""Search's view of a torch model."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import torch

from otherwords.models.graph_functions import GraphFunctions
from otherwords.models.interface import Tensors, Truth
from otherwords.models.seq2seq import Seq2Seq
from otherwords.search.engine import Axes, Engine


class _Function:
    """Calls a torch function with numpy arrays."""

    def __init__(self, call: Callable[[Tensors], Tensors], inputs: Mapping[str, Axes]) -> None:
        self._call, self.inputs = call, inputs

    @torch.no_grad()
    def run(self, given: dict[str, Any]) -> dict[str, Any]:
        results = self._call({name: torch.as_tensor(array) for name, array in given.items()})
        return {name: tensor.numpy() for name, tensor in results.items()}


class TorchEngine(Engine):
    """With `cheat`, each source is also taken as the target that gives the bag its words."""

    def __init__(self, model: Seq2Seq, common: Sequence[int] = (), cheat: bool = False) -> None:
        served = GraphFunctions(model, common)
        encode = partial(_cheating, served) if cheat else served.encode
        super().__init__(
            _Function(encode, served.encode_inputs()), _Function(served.step, served.step_inputs())
        )


def _cheating(served: GraphFunctions, given: Tensors) -> Tensors:
    return served.encode(given, Truth(given["source"], given["source"][:, :0]))
