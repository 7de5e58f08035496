"""Where the time of rewriting a file goes, on one thread, by onnxruntime's own profile."""

import argparse
import json
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import onnxruntime

from otherwords import Rewriter
from otherwords.data.reading import read_examples


def _profile(texts: list[str], model: str, folder: Path) -> Counter[str]:
    """Microseconds by kind of operation."""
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
    for graph in (engine._encode, engine._step, rewriter._critic.get()._graph):
        for event in json.loads(Path(graph._session.end_profiling()).read_bytes()):
            if event.get("cat") == "Node":
                spent[event["args"]["op_name"]] += event["dur"]
    return spent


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
        spent = _profile(texts, args.model, Path(folder))
    products = graphs * sum(own for kind, own in spent.items() if "MatMul" in kind) / spent.total()
    print(
        f"Matrix products {products:.0%}, other operations {graphs - products:.0%}, "
        f"Python {1 - graphs:.0%}"
    )


if __name__ == "__main__":
    main()
