"""Drives a model's two functions, in any back end. It goes by their tensors' names alone."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from otherwords.search.noise import Noise
from otherwords.search.stepper import Floats, Ids, Next, Stepper

Axes = tuple[int | None, ...]  # None where the size may vary

SURE = 3.0  # the score of a word that the planner is sure of
_LEAST_NEIGHBOUR = 0.001  # the least expected count of a word that counts as a neighbour


class Function(Protocol):
    """One of a model's two functions, which takes and gives named arrays."""

    @property
    def inputs(self) -> Mapping[str, Axes]:
        """The names and shapes of the arrays that it takes."""

    def run(self, given: dict[str, Any]) -> dict[str, Any]:
        """Returns its outputs by name."""


class BagEdit(NamedTuple):
    """Words are given by their index in the word table."""

    floors: Mapping[int, float]  # the least score of some
    share: float = 1.0  # of the planner's own scores; 0 leaves only the floors
    removed: Sequence[int] = ()


class Plan(NamedTuple):
    """What the planner made of one source. Words are given as their tokens, best first."""

    bag: Ids
    bag_weights: Floats
    neighbours: Ids  # [length, neighbours]
    neighbour_weights: Floats  # 0 at positions that do not plan

    def neighbours_of(self, places: range) -> dict[int, float]:
        """Returns the neighbours of the source word at `places`, with their expected counts."""
        place = max(places, key=lambda place: self.neighbour_weights[place, 0])
        pairs = zip(
            self.neighbours[place].tolist(), self.neighbour_weights[place].tolist(), strict=True
        )
        return {token: count for token, count in pairs if count >= _LEAST_NEIGHBOUR}


class Engine:
    """Encodes batches of sources, and gives search a stepper for each."""

    def __init__(self, encode: Function, step: Function) -> None:
        self._encode, self._step = encode, step
        self.takes_noise = "noise" in encode.inputs or "noise" in step.inputs
        self.has_planner = "bag_floor" in encode.inputs

    def lanes(self) -> tuple["Engine", int]:
        """An engine for several batches at once, and how many it should be given."""
        return self, 1

    def begin(
        self,
        source: Ids,
        noise: Noise | None = None,
        extra: Ids | None = None,
        edits: Sequence[BagEdit | None] = (),
    ) -> "ModelStepper":
        """`source` and `extra` are [sources, length], padded with PAD.

        `extra` are tokens that a shortlist must hold besides the source's.
        """
        inputs, rows = self._encode.inputs, len(source)
        given: dict[str, Any] = {"source": source}
        if "extra" in inputs:
            given["extra"] = extra if extra is not None and extra.size else source[:, :1]
        if "noise" in inputs:
            shape = [size or source.shape[1] for size in inputs["noise"][1:]]
            zeros = np.zeros((rows, *shape), np.float32)
            given["noise"] = noise.for_sources(shape) if noise else zeros
        if self.has_planner:
            shares = given["bag_share"] = np.ones((rows, inputs["bag_share"][1] or 0), np.float32)
            floors = given["bag_floor"] = np.zeros((rows, inputs["bag_floor"][1] or 0), np.float32)
            for row, edit in enumerate(edits):
                if edit:
                    shares[row] = edit.share
                    width = shares.shape[1]
                    if width > 1:  # a single share stands for all words
                        shares[row, [word for word in edit.removed if word < width]] = 0
                    floors[row, list(edit.floors)] = list(edit.floors.values())
        return ModelStepper(self._step, self._encode.run(given), rows, noise)


class ModelStepper(Stepper):
    """Holds a batch's memory and state between the steps of a search."""

    def __init__(
        self, step: Function, tensors: dict[str, Any], sources: int, noise: Noise | None
    ) -> None:
        self._step, self._noise, self._sources = step, noise, np.arange(sources)
        self.plans: Sequence[Plan | None] = [None] * sources
        if "plan.bag" in tensors:
            parts = [tensors.pop(f"plan.{name}") for name in Plan._fields]
            self.plans = [Plan(*fields) for fields in zip(*parts, strict=True)]
        self._tensors, self._copied = tensors, set[str]()
        self._next = {n: n.replace("state.", "next.") for n in tensors if n.startswith("state.")}
        self._fixed = [name for name in tensors if name not in self._next]

    def _kept(self, name: str, rows: Ids) -> Any:
        """Short sources come last and end first, so most rows can stay where they are."""
        tensor = self._tensors[name]
        staying = int((rows == np.arange(len(rows))).sum())
        if name not in self._copied:  # at first it may share its memory with another tensor
            self._copied.add(name)
            return tensor[rows]
        if staying < len(rows):
            tensor[staying : len(rows)] = tensor[rows[staying:]]
        return tensor[: len(rows)]

    def advance(self, parents: Ids, tokens: Ids, sources: Ids, count: int, asked: Ids) -> Next:
        tensors = self._tensors
        if len(sources) < len(self._sources):
            kept = self._sources.searchsorted(sources)
            tensors |= {name: self._kept(name, kept) for name in self._fixed}
            self._sources = sources
        tensors |= {"parents": parents, "tokens": tokens, "count": np.array(count, np.int64)}
        tensors["asked"] = asked.clip(0) if asked.size else tokens[:, None]
        if "noise" in self._step.inputs:
            rows, width = len(tokens), self._step.inputs["noise"][2] or 0
            zeros = np.zeros((rows, 1, width), np.float32)
            tensors["noise"] = self._noise.for_step(sources, rows, width) if self._noise else zeros
        results = self._step.run(tensors)
        tensors |= {name: results[after] for name, after in self._next.items()}
        answers = results["asked_log_probs"][:, : asked.shape[1]]
        return Next(results["best_tokens"], results["best_log_probs"], answers)
