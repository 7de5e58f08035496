"""Traces a served model into the two graphs that the runtime drives."""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from otherwords import bundle
from otherwords.models.graph_functions import GraphFunctions, prefixed, within
from otherwords.models.interface import Tensors
from otherwords.search.engine import Axes
from otherwords.text.tokenizer import END, PAD, UNKNOWN

WEIGHT_PREFIX = "served.model."  # before a weight's own name, in the graphs

_OPSET = 20


class _Positional(nn.Module):
    """Calls a function of named tensors with positional ones, as tracing needs."""

    def __init__(self, served: GraphFunctions, method: str, names: Sequence[str]) -> None:
        super().__init__()
        self.served, self._method, self._names = served, method, names

    def named(self, given: Tensors) -> Tensors:
        results: Tensors = getattr(self.served, self._method)(given)
        return results

    def forward(self, *tensors: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.named(dict(zip(self._names, tensors, strict=True))).values())


def _example(shapes: Mapping[str, Axes], known: Tensors, rows: int, length: int) -> Tensors:
    def ones(axes: Axes) -> Tensor:
        return torch.ones(rows, *(size or length for size in axes[1:]))

    return {name: known[name] if name in known else ones(axes) for name, axes in shapes.items()}


@torch.no_grad()
def trace(served: GraphFunctions, folder: Path) -> None:
    """Writes the graphs with float weights."""
    source = torch.tensor([[UNKNOWN, UNKNOWN, END], [UNKNOWN, END, PAD]])
    shapes = served.encode_inputs()
    given = _example(shapes, {"source": source, "extra": source.clone()}, *source.shape)
    _export(served, "encode", given, shapes, folder / bundle.ENCODE_GRAPH)

    encoded = {k: v for k, v in served.encode(given).items() if not k.startswith("plan.")}
    parents, shapes = torch.tensor([0, 0, 1, 1]), served.step_inputs()
    known = {"parents": parents, "tokens": parents.clone(), "count": torch.tensor(2)}
    given = encoded | _example(shapes, known | {"asked": source[parents]}, len(parents), 1)
    given |= prefixed(within(served.step(given), "next."), "state.")  # so that no cache is empty
    _export(served, "step", given, shapes, folder / bundle.STEP_GRAPH)


def _export(
    served: GraphFunctions, method: str, inputs: Tensors, shapes: Mapping[str, Axes], path: Path
) -> None:
    """Every axis may vary, but for those that `shapes` fixes."""
    module = _Positional(served, method, list(inputs)).eval()
    outputs = module.named(inputs)
    axes = {
        name: {
            axis: f"{name}.{axis}"
            for axis, size in enumerate(shapes.get(name, [None] * tensor.dim()))
            if size is None
        }
        for name, tensor in (inputs | outputs).items()
    }
    trace_module(module, inputs, list(outputs), axes, str(path))


def trace_module(
    module: nn.Module,
    inputs: Tensors,
    outputs: Sequence[str],
    axes: Mapping[str, Mapping[int, str]],
    destination: Any,
) -> None:
    """Writes `module` as ONNX to a path or a binary file. `axes` names those that may vary."""
    # The tracing exporter warns that it is the older of two. The newer cannot keep the length
    # of a recurrent layer open. What a trace may get wrong, `check` finds at other shapes.
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            module,
            tuple(inputs.values()),
            destination,
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes=axes,
            opset_version=_OPSET,
            do_constant_folding=False,
            dynamo=False,
        )
