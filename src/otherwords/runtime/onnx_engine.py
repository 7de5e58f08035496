"""Search's view of a generator's two graphs."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from otherwords import bundle
from otherwords.runtime.graph import Graph, share_cores
from otherwords.search.engine import Engine


class OnnxEngine(Engine):
    """Runs the graphs. `read` gives their files by name, and may be called again later."""

    def __init__(self, read: Callable[[str], bytes], threads: int | None) -> None:
        weights = read(bundle.INT8_WEIGHTS)
        with ThreadPoolExecutor(1) as pool:  # each spends most of its time packing weights
            stepping = pool.submit(Graph, read(bundle.STEP_GRAPH), weights, threads)
            super().__init__(Graph(read(bundle.ENCODE_GRAPH), weights, threads), stepping.result())
        self._read, self._weights, self._threads = read, weights, threads
        self._for_lanes: OnnxEngine | None = None

    def lanes(self) -> tuple[Engine, int]:
        count, threads_each = share_cores(self._threads)
        if count == 1:
            return self, 1
        if self._for_lanes is None:
            self._for_lanes = OnnxEngine(self._read_again, threads_each)
        return self._for_lanes, count

    def _read_again(self, name: str) -> bytes:
        """The graphs keep the weights' bytes, so the engine for lanes shares them."""
        return self._weights if name == bundle.INT8_WEIGHTS else self._read(name)

    @classmethod
    def load(cls, model: bundle.Bundle, threads: int | None) -> "OnnxEngine":
        """Returns the engine of a generator on disk."""

        def read(name: str) -> bytes:
            return model.int8_weights() if name == bundle.INT8_WEIGHTS else model.read(name)

        return cls(read, threads)
