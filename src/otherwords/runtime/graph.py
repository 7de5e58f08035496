"""One ONNX graph with its int8 weights, and how the cores are shared among graphs."""

import ctypes
import os
import weakref
from typing import Any

import onnxruntime

from otherwords import bundle
from otherwords.errors import InputError, ModelError
from otherwords.search.engine import Axes

_MOST_LANES = 4  # more would only wait for the interpreter's lock
_USE_BUFFERS_DIRECTLY = "session.use_external_initializer_file_buffers_directly"
_LOADED: "weakref.WeakSet[Graph]" = weakref.WeakSet()


def check_threads(threads: int | None) -> None:
    """Raises an `InputError` unless `threads` is a usable number of threads, or None."""
    if threads is not None and not 1 <= threads <= 1024:
        raise InputError(f"threads is {threads} but should be from 1 to 1024.")


def share_cores(threads: int | None) -> tuple[int, int]:
    """Returns how many batches to run at once, and how many threads each should have.

    A batch on each core beats all cores on one batch, whose operations are small.
    """
    cores = threads or _allowed_cores() or os.cpu_count() or 1
    lanes = min(cores, _MOST_LANES)
    return lanes, cores // lanes


def _allowed_cores() -> int:
    """Returns 0 unless the process is held to fewer cores than the machine has."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else 0
    return allowed if allowed < (os.cpu_count() or 0) else 0


class Graph:
    """An onnxruntime session, called with named arrays. Threads may share it."""

    def __init__(self, graph: bytes, weights: bytes, threads: int | None) -> None:
        options = onnxruntime.SessionOptions()
        # 0 leaves it to onnxruntime, which does not know when a process is held to a few cores.
        options.intra_op_num_threads = threads or _allowed_cores()
        options.log_severity_level = 4
        options.enable_mem_pattern = False  # it plans for repeated shapes, and ours change
        # Graphs take turns, so one's idle threads must not spin while another works.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        # Weights come from memory, since their file may be compressed or a link into a cache.
        # Copying them would more than double the time to load, so the graph keeps the bytes.
        self._weights = weights
        options.add_session_config_entry(_USE_BUFFERS_DIRECTLY, "1")
        options.add_external_initializers_from_files_in_memory(
            [bundle.INT8_WEIGHTS], [weights], [len(weights)]
        )
        try:
            self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        except Exception as error:  # onnxruntime's errors share no base class
            raise ModelError(
                f"onnxruntime cannot load the model ({error}). Upgrade onnxruntime, or get the "
                "model again."
            ) from error
        self.inputs: dict[str, Axes] = {
            given.name: tuple(size if isinstance(size, int) else None for size in given.shape)
            for given in self._session.get_inputs()
        }
        self._outputs = [output.name for output in self._session.get_outputs()]
        _LOADED.add(self)

    def run(self, given: dict[str, Any]) -> dict[str, Any]:
        """Returns all the graph's outputs by name. `given` may hold more than its inputs."""
        results = self._session.run(self._outputs, {name: given[name] for name in self.inputs})
        return dict(zip(self._outputs, results, strict=True))


def _keep_sessions_for_ever() -> None:
    """A forked child has none of a session's threads, and destroying it would wait for them."""
    for graph in _LOADED:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(graph._session))


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_keep_sessions_for_ever)
