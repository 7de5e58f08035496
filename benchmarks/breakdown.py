"""Where the time of rewriting a file goes, on one thread, by onnxruntime's own profile."""

import argparse
import json
import math
import time
import timeit
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

from otherwords import Rewriter
from otherwords.data.reading import read_examples
from otherwords.runtime.graph import Graph

_INT8_PRODUCT = "MatMulIntegerToFloat"


def _peak() -> float:
    """Returns the int8 operations a second of one large product, at its best."""
    size = 1024
    weights = numpy_helper.from_array(np.ones((size, size), np.int8), "weights")
    rows, product = (
        helper.make_tensor_value_info(name, kind, [size, size])
        for name, kind in (("rows", TensorProto.UINT8), ("product", TensorProto.INT32))
    )
    node = helper.make_node("MatMulInteger", ["rows", "weights"], ["product"])
    graph = helper.make_graph([node], "peak", [rows], [product], [weights])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)], ir_version=9)
    running, given = Graph(model.SerializeToString(), b" ", 1), np.ones((size, size), np.uint8)
    return (
        2 * size**3 / min(timeit.repeat(lambda: running.run({"rows": given}), number=1, repeat=30))
    )


def _profile(texts: list[str], model: str, folder: Path) -> tuple[Counter[str], int]:
    """Returns the microseconds by kind of operation, and the int8 operations that were done."""
    plain = onnxruntime.SessionOptions

    def profiling() -> onnxruntime.SessionOptions:
        options = plain()
        options.enable_profiling, options.profile_file_prefix = True, str(folder / str(id(options)))
        return options

    with patch.object(onnxruntime, "SessionOptions", profiling):
        rewriter = Rewriter.load(model, threads=1)
        list(rewriter.rewrite_many(texts))
    engine = rewriter._generator.get().engine
    spent: Counter[str] = Counter()
    operations = 0
    for graph in (engine._encode, engine._step, rewriter._critic.get()._graph):
        for event in json.loads(Path(graph._session.end_profiling()).read_bytes()):
            if event.get("cat") == "Node":
                facts = event["args"]
                spent[facts["op_name"]] += event["dur"]
                if facts["op_name"] == _INT8_PRODUCT:
                    (rows,) = facts["input_type_shape"][0].values()
                    (product,) = facts["output_type_shape"][0].values()
                    operations += 2 * math.prod(rows) * product[-1]
    return spent, operations


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sentences", type=Path)
    parser.add_argument("--model", default="built-in")
    parser.add_argument("--every", type=int, default=10, help="use every nth sentence")
    args = parser.parse_args()
    texts = [e.source for e in read_examples([args.sentences], unpaired=True)][:: args.every]
    rewriter, run, inside = (
        Rewriter.load(args.model, threads=1),
        onnxruntime.InferenceSession.run,
        [],
    )

    rewriter.rewrite(texts[0])  # loads the weights

    def timed(*arguments: object) -> object:
        start = time.perf_counter()
        results = run(*arguments)
        inside.append(time.perf_counter() - start)
        return results

    with patch.object(onnxruntime.InferenceSession, "run", timed):
        start = time.perf_counter()
        list(rewriter.rewrite_many(texts))
        graphs = sum(inside) / (time.perf_counter() - start)
    with TemporaryDirectory() as folder:
        spent, operations = _profile(texts, args.model, Path(folder))
    products = graphs * sum(own for kind, own in spent.items() if "MatMul" in kind) / spent.total()
    print(
        f"Matrix products {products:.0%}, other operations {graphs - products:.0%}, "
        f"Python {1 - graphs:.0%}"
    )
    print(
        f"{operations / len(texts) / 1e9:.0f} billion int8 operations a sentence, at "
        f"{operations / spent[_INT8_PRODUCT] / 1e3:.0f} billion a second; one large product runs "
        f"at {_peak() / 1e9:.0f}"
    )


if __name__ == "__main__":
    main()
