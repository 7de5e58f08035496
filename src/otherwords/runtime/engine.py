"""Search's view of a bundle's two graphs. It goes by their inputs' names, not by model family."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from otherwords import bundle
from otherwords.errors import InputError, ModelError
from otherwords.search.engine import Noise
from otherwords.search.stepper import Floats, Ids, Stepper


class _Graph:
    def __init__(self, path: Path, threads: int) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 4
        options.enable_mem_pattern = False  # it plans for repeated shapes, and ours change
        # The two graphs take turns, so one's idle threads must not spin while the other works.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        try:
            self._session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        except Exception as error:  # onnxruntime's errors share no base class
            raise ModelError(
                f"onnxruntime cannot load {path} ({error}). Upgrade onnxruntime, or get the "
                "model again."
            ) from error
        self.inputs = {given.name: given.shape for given in self._session.get_inputs()}
        self._outputs = [output.name for output in self._session.get_outputs()]

    def run(self, given: dict[str, Any]) -> dict[str, Any]:
        results = self._session.run(self._outputs, {name: given[name] for name in self.inputs})
        return dict(zip(self._outputs, results, strict=True))


class OnnxEngine:
    def __init__(self, encode: Path, step: Path, threads: int) -> None:
        self._encode, self._step = _Graph(encode, threads), _Graph(step, threads)
        self.takes_noise = "noise" in self._encode.inputs or "noise" in self._step.inputs

    @classmethod
    def load(cls, model: bundle.Bundle, threads: int | None) -> "OnnxEngine":
        if threads is None:
            # 0 leaves it to onnxruntime, which does not know when a process is held to a few cores.
            allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else 0
            threads = allowed if allowed < (os.cpu_count() or 0) else 0
        elif not 1 <= threads <= 1024:
            raise InputError(f"threads is {threads} but should be from 1 to 1024.")
        model.path(bundle.INT8_WEIGHTS)
        return cls(model.path(bundle.ENCODE_GRAPH), model.path(bundle.STEP_GRAPH), threads)

    def begin(self, source: Ids, noise: Noise | None = None) -> Stepper:
        given: dict[str, Any] = {"source": source}
        if axes := self._encode.inputs.get("noise"):
            shape = [size if isinstance(size, int) else source.shape[1] for size in axes[1:]]
            zeros = np.zeros((len(source), *shape), np.float32)
            given["noise"] = noise.for_sources(shape) if noise else zeros
        return _OnnxStepper(self._step, self._encode.run(given), len(source), noise)


class _OnnxStepper(Stepper):
    def __init__(
        self, graph: _Graph, tensors: dict[str, Any], sources: int, noise: Noise | None
    ) -> None:
        self._graph, self._tensors, self._noise = graph, tensors, noise
        self._sources = np.arange(sources)
        self._memory = [name for name in tensors if name.startswith("memory.")]
        self._next = {n: n.replace("state.", "next.") for n in tensors if n.startswith("state.")}

    def advance(self, parents: Ids, tokens: Ids, sources: Ids, count: int) -> tuple[Ids, Floats]:
        tensors = self._tensors
        if len(sources) < len(self._sources):
            kept = self._sources.searchsorted(sources)
            tensors |= {name: tensors[name][kept] for name in self._memory}
            self._sources = sources
        tensors |= {"parents": parents, "tokens": tokens, "count": np.array(count, np.int64)}
        if axes := self._graph.inputs.get("noise"):
            rows, width = len(tokens), axes[2]
            zeros = np.zeros((rows, 1, width), np.float32)
            tensors["noise"] = self._noise.for_step(sources, rows, width) if self._noise else zeros
        results = self._graph.run(tensors)
        tensors |= {name: results[after] for name, after in self._next.items()}
        return results["best_tokens"], results["best_log_probs"]
