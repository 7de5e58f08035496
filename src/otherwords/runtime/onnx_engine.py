"""Search's view of a generator's two graphs."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from otherwords import bundle
from otherwords.runtime.graph import Graph, share_cores
from otherwords.search.engine import Engine

# A model with more bytes of weights than this keeps all cores busy on one batch, and a second
# copy of it for lanes would cost much memory.
_LARGE_MODEL = 100_000_000


class OnnxEngine(Engine):
    """Runs the graphs. `read` gives their files by name, and may be called again later."""

    def __init__(self, read: Callable[[str], bytes], threads: int | None) -> None:
        weights = read(bundle.INT8_WEIGHTS)
        with ThreadPoolExecutor(1) as pool:  # each spends most of its time packing weights
            stepping = pool.submit(Graph, read(bundle.STEP_GRAPH), weights, threads)
            super().__init__(Graph(read(bundle.ENCODE_GRAPH), weights, threads), stepping.result())
        self._read, self._threads = read, threads
        self._is_large = len(weights) > _LARGE_MODEL
        self._for_lanes: OnnxEngine | None = None

    def lanes(self) -> tuple[Engine, int]:
        count, threads_each = share_cores(self._threads)
        if count == 1 or self._is_large:
            return self, 1
        if self._for_lanes is None:
            self._for_lanes = OnnxEngine(self._read, threads_each)
        return self._for_lanes, count

    @classmethod
    def load(cls, model: bundle.Bundle, threads: int | None) -> "OnnxEngine":
        """Returns the engine of a generator on disk."""

        def read(name: str) -> bytes:
            return model.int8_weights() if name == bundle.INT8_WEIGHTS else model.read(name)

        return cls(read, threads)
