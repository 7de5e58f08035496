"""Rewrites a float graph to compute with the shared int8 weights.

onnxruntime's own quantiser gives each graph a copy of the weights, and scales a whole batch of
activations alike, so that a sentence's result would depend on its neighbours. Here each row of
activations has its own scale.
"""

from typing import Any, NamedTuple

import numpy as np
import onnx
from onnx import NodeProto, TensorProto, helper, numpy_helper

from otherwords import bundle
from otherwords.export.graphs import WEIGHT_PREFIX
from otherwords.models.int8 import SCALE, layout

_CONSTANTS = {
    "last_axis": np.array([-1]),
    "tiny": np.array(1e-12, np.float32),
    "unit": np.array(1 / 127, np.float32),
    "middle": np.array(128, np.uint8),
}


class _Int8(NamedTuple):
    """The names of a float tensor's two factors. `transposed` is its state, not theirs."""

    values: str  # [..., width]
    scales: str  # [...]
    transposed: bool = False


def quantise_graph(model: onnx.ModelProto, weights: bytes, prefix: str = WEIGHT_PREFIX) -> bytes:
    """Returns the graph. `prefix` comes before the names of `weights` in the float graph."""
    rewriter = _Rewriter(model.graph, layout(weights), prefix)
    nodes = rewriter.rewritten()
    del model.graph.node[:]
    model.graph.node.extend(nodes)
    used = {name for node in nodes for name in node.input}
    initializers = [tensor for tensor in rewriter.initializers if tensor.name in used]
    del model.graph.initializer[:], model.graph.value_info[:]
    model.graph.initializer.extend(initializers)
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))
    return bytes(model.SerializeToString())


class _Rewriter:
    """Walks a float graph, and replaces its matrix products with int8 ones."""

    def __init__(
        self, graph: onnx.GraphProto, stored: dict[str, tuple[list[int], int, int]], prefix: str
    ) -> None:
        self._graph, self._stored = graph, stored
        self._nodes: list[NodeProto] = []
        self._int8: dict[str, _Int8] = {}
        self._made: dict[Any, str] = {}
        self.initializers = [numpy_helper.from_array(v, name) for name, v in _CONSTANTS.items()]
        for tensor in graph.initializer:
            name = tensor.name.removeprefix(prefix)
            if name + SCALE in stored:
                values = self._external(name, TensorProto.INT8)
                self._int8[tensor.name] = _Int8(values, self._external(name + SCALE))
            else:
                self.initializers.append(tensor)

    def _external(self, name: str, kind: int = TensorProto.FLOAT) -> str:
        shape, offset, length = self._stored[name]
        tensor = TensorProto(name=name, dims=shape, data_type=kind)
        tensor.data_location = TensorProto.EXTERNAL
        place = {"location": bundle.INT8_WEIGHTS, "offset": offset, "length": length}
        for key, value in place.items():
            tensor.external_data.add(key=key, value=str(value))
        self.initializers.append(tensor)
        return name

    def _add(self, operation: str, *inputs: str, **attributes: Any) -> str:
        """Adds a node, unless the same one is there: queries, keys and values share an input."""
        key = operation, inputs, repr(attributes)
        if key not in self._made:
            self._made[key] = output = f"int8.{len(self._made)}"
            self._nodes.append(helper.make_node(operation, inputs, [output], **attributes))
        return self._made[key]

    def rewritten(self) -> list[NodeProto]:
        for node in self._graph.node:
            if not self._stays_int8(node) and not self._multiplies(node):
                inputs = [self._float(name) for name in node.input]
                copy = helper.make_node(node.op_type, inputs, node.output)
                copy.attribute.extend(node.attribute)
                self._nodes.append(copy)
        return self._nodes

    def _stays_int8(self, node: NodeProto) -> bool:
        """Follows weights through the operations that only select or rearrange them."""
        given = self._int8.get(node.input[0]) if node.input else None
        if given is None or given.transposed:
            return False
        attributes = _attributes(node)
        if node.op_type == "Gather" and attributes.get("axis", 0) == 0:
            values, scales = (self._add("Gather", part, node.input[1]) for part in given[:2])
            self._int8[node.output[0]] = _Int8(values, scales)
        elif node.op_type == "Transpose" and attributes.get("perm") == [1, 0]:
            self._int8[node.output[0]] = given._replace(transposed=True)
        elif node.op_type == "Identity":
            self._int8[node.output[0]] = given
        return node.output[0] in self._int8

    def _multiplies(self, node: NodeProto) -> bool:
        if node.op_type not in ("MatMul", "Gemm") or node.input[1] not in self._int8:
            return False
        matrix, attributes = self._int8[node.input[1]], _attributes(node)
        if matrix.transposed == bool(attributes.get("transB")):
            return False
        rows = self._float(node.input[0])
        peaks = self._add("ReduceMax", self._add("Abs", rows), "last_axis")
        peaks = self._add("Add", peaks, "tiny")
        levels = self._add("QuantizeLinear", self._add("Div", rows, peaks), "unit", "middle")
        factors = levels, self._add("Transpose", matrix.values), "unit", matrix.scales, "middle"
        product = self._add("MatMulIntegerToFloat", *factors, domain="com.microsoft")
        last = "Mul", [product, peaks]
        if len(node.input) == 3:
            last = "Add", [self._add("Mul", product, peaks), node.input[2]]
        self._nodes.append(helper.make_node(*last, node.output))
        return True

    def _float(self, name: str) -> str:
        if name not in self._int8:
            return name
        values, scales, transposed = self._int8[name]
        values = self._add("Cast", values, to=TensorProto.FLOAT)
        result = self._add("Mul", values, self._add("Unsqueeze", scales, "last_axis"))
        return self._add("Transpose", result) if transposed else result


def _attributes(node: NodeProto) -> dict[str, Any]:
    return {attribute.name: helper.get_attribute_value(attribute) for attribute in node.attribute}
