"""Traces any `Seq2Seq` into the two graphs that the runtime drives.

encode: source, [noise] -> memory.*, state.*
step:   memory.*, state.*, parents, tokens, count, [noise] -> best_tokens, best_log_probs, next.*
"""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import torch
from torch import Tensor, nn

from otherwords import bundle
from otherwords.models.interface import Tensors
from otherwords.models.seq2seq import Seq2Seq
from otherwords.text.tokenizer import END, PAD, UNKNOWN

_OPSET = 20


class _Encode(nn.Module):
    def __init__(self, model: Seq2Seq) -> None:
        super().__init__()
        self.model = model

    def forward(self, source: Tensor, noise: Tensor | None = None) -> tuple[Tensor, ...]:
        memory = self.model.encode(source, noise).memory
        return *memory.values(), *self.model.start(memory).values()


class _Step(nn.Module):
    def __init__(self, model: Seq2Seq, names: Sequence[str]) -> None:
        super().__init__()
        self.model, self._names = model, names

    def forward(self, *tensors: Tensor) -> tuple[Tensor, ...]:
        given = dict(zip(self._names, tensors, strict=True))
        state = {name: rows[given["parents"]] for name, rows in _within(given, "state.").items()}
        decoded = self.model.decode(
            _within(given, "memory."), state, given["tokens"][:, None], given.get("noise")
        )
        log_probs = decoded.log_probs
        count = torch.minimum(given["count"], log_probs.shape[1])  # type: ignore[arg-type]
        values, tokens = log_probs.topk(count)  # type: ignore[arg-type]
        return tokens, values, *(decoded.state[name] for name in state)


def _within(tensors: Tensors, prefix: str) -> Tensors:
    return {k.removeprefix(prefix): v for k, v in tensors.items() if k.startswith(prefix)}


def _prefixed(tensors: Tensors, prefix: str) -> Tensors:
    return {prefix + name: tensor for name, tensor in tensors.items()}


@torch.no_grad()
def trace(model: Seq2Seq, folder: Path) -> None:
    """Writes the graphs with float weights, each under its name in `model` after `model.`."""
    source = torch.tensor([[UNKNOWN, UNKNOWN, END], [UNKNOWN, END, PAD]])
    inputs = {"source": source}
    if shape := model.bottleneck.noise_shape(source.shape[1]):
        inputs["noise"] = torch.zeros(len(source), *shape)
    memory = model.encode(source).memory
    state = model.start(memory)
    outputs = _prefixed(memory, "memory.") | _prefixed(state, "state.")
    # The runtime reads the noise's shape from the graph: an open axis after the first is length.
    noise_axes = {"noise": inputs["noise"].dim() - 1} if shape else {}
    _export(_Encode(model), inputs, outputs, noise_axes, folder / bundle.ENCODE_GRAPH)

    state = model.decode(memory, state, source[:, :1]).state
    parents = torch.tensor([0, 0, 1, 1])
    inputs = _prefixed(memory, "memory.") | _prefixed(state, "state.")
    inputs |= {"parents": parents, "tokens": parents.clone(), "count": torch.tensor(2)}
    if model.backbone.noise_width:
        inputs["noise"] = torch.zeros(len(parents), 1, model.backbone.noise_width)
    outputs = {"best_tokens": source, "best_log_probs": source} | _prefixed(state, "next.")
    _export(_Step(model, list(inputs)), inputs, outputs, {"noise": 1}, folder / bundle.STEP_GRAPH)


def _export(
    module: nn.Module, inputs: Tensors, outputs: Tensors, open_axes: Mapping[str, int], path: Path
) -> None:
    """Every axis may vary, but for the tensors of which `open_axes` frees only the first few."""
    axes = {
        name: {axis: f"{name}.{axis}" for axis in range(open_axes.get(name, tensor.dim()))}
        for name, tensor in (inputs | outputs).items()
    }
    # The tracing exporter warns that it is the older of two. The newer cannot keep the length
    # of a recurrent layer open. What a trace may get wrong, `check` finds at other shapes.
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            str(path),
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes=axes,
            opset_version=_OPSET,
            do_constant_folding=False,
            dynamo=False,
        )
