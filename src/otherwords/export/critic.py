"""The files of a critic's bundle that come from its model, checked before anything is written."""

import io

import onnx
import torch
from torch import Tensor, nn

from otherwords import bundle
from otherwords.errors import OtherwordsError
from otherwords.export.graphs import trace_module
from otherwords.export.quantise import quantise_graph
from otherwords.models.critic import CriticModel
from otherwords.models.int8 import compress, quantise
from otherwords.runtime.graph import Graph

_INT8_LIMIT = 0.1  # the mean shift of a probability


class _Probabilities(nn.Module):
    """Makes the critic's probabilities the function that is traced."""

    def __init__(self, model: CriticModel) -> None:
        super().__init__()
        self.model = model

    def forward(self, tokens: Tensor) -> Tensor:
        return self.model.probabilities(tokens)


@torch.no_grad()
def export_critic(model: CriticModel, sample: Tensor) -> tuple[dict[str, bytes], float]:
    """Returns the files by name, and how far the int8 graph is from `model` on `sample`."""
    traced = io.BytesIO()
    axes = {"tokens": {0: "rows", 1: "length"}, "probabilities": {0: "rows"}}
    example = {"tokens": torch.tensor([[1, 3, 2, 3, 2], [1, 3, 2, 2, 0]])}
    trace_module(_Probabilities(model).eval(), example, ["probabilities"], axes, traced)
    weights = quantise({name: tensor.clone() for name, tensor in model.state_dict().items()})
    graph = quantise_graph(onnx.load_from_string(traced.getvalue()), weights, prefix="model.")
    outputs = Graph(graph, weights, torch.get_num_threads()).run({"tokens": sample.numpy()})
    distance = float(abs(outputs["probabilities"] - model.probabilities(sample).numpy()).mean())
    if not distance <= _INT8_LIMIT:
        raise OtherwordsError(
            f"The exported graph disagrees with the trained critic by {distance:.2g}. The "
            "checkpoint is intact. Please report this with the recipe."
        )
    return {bundle.SCORE_GRAPH: graph, bundle.COMPRESSED_WEIGHTS: compress(weights)}, distance
