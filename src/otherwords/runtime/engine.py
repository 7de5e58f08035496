"""Search's view of a bundle's two graphs."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import onnxruntime

from otherwords import bundle
from otherwords.errors import InputError, ModelError
from otherwords.search.engine import Axes, Engine

_MOST_LANES = 4  # more would only wait for the interpreter's lock


def share_cores(threads: int | None) -> tuple[int, int]:
    """How many batches to run at once, and with how many threads each.

    A batch on each core beats all cores on one batch, whose operations are small.
    """
    if threads is not None and not 1 <= threads <= 1024:
        raise InputError(f"threads is {threads} but should be from 1 to 1024.")
    cores = threads or _allowed_cores() or os.cpu_count() or 1
    lanes = min(cores, _MOST_LANES)
    return lanes, cores // lanes


def _allowed_cores() -> int:
    """0 unless the process is held to fewer than the machine has."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else 0
    return allowed if allowed < (os.cpu_count() or 0) else 0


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
        self.inputs: dict[str, Axes] = {
            given.name: tuple(size if isinstance(size, int) else None for size in given.shape)
            for given in self._session.get_inputs()
        }
        self._outputs = [output.name for output in self._session.get_outputs()]

    def run(self, given: dict[str, Any]) -> dict[str, Any]:
        results = self._session.run(self._outputs, {name: given[name] for name in self.inputs})
        return dict(zip(self._outputs, results, strict=True))


class OnnxEngine(Engine):
    def __init__(self, encode: Path, step: Path, threads: int) -> None:
        with ThreadPoolExecutor(1) as pool:  # each spends most of its time packing weights
            stepping = pool.submit(_Graph, step, threads)
            super().__init__(_Graph(encode, threads), stepping.result())
        self._paths, self._threads = (encode, step), threads
        self._shared: OnnxEngine | None = None

    def lanes(self) -> tuple[Engine, int]:
        count, each = share_cores(self._threads or None)
        if count > 1 and self._shared is None:
            self._shared = OnnxEngine(*self._paths, threads=each)
        return self._shared or self, count

    @classmethod
    def load(cls, model: bundle.Bundle, threads: int | None) -> "OnnxEngine":
        share_cores(threads)
        # 0 leaves it to onnxruntime, which does not know when a process is held to a few cores.
        threads = threads or _allowed_cores()
        model.path(bundle.INT8_WEIGHTS)
        return cls(model.path(bundle.ENCODE_GRAPH), model.path(bundle.STEP_GRAPH), threads)
