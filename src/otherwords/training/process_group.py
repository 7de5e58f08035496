"""The processes of one run: several under torchrun, and otherwise just this one."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import torch
from torch import distributed

from otherwords.errors import OtherwordsError

_T = TypeVar("_T")


def is_follower() -> bool:
    """Whether torchrun started this process as any but the first, which speaks for all."""
    return "WORLD_SIZE" in os.environ and os.environ.get("RANK", "0") != "0"


@dataclass(frozen=True)
class ProcessGroup:
    """The processes of a run.

    Only the leader reads or writes the run's folder, so machines need share no disk.
    """

    rank: int = 0
    size: int = 1
    device: torch.device | None = None  # where the tensors that they exchange must be

    @property
    def is_leader(self) -> bool:
        """Whether this is the first process."""
        return self.rank == 0

    def gather(self, value: _T) -> list[_T]:
        """Each process's value."""
        values: list[Any] = [value] * self.size
        if self.size > 1:
            distributed.all_gather_object(values, value)
        return values

    def totals(self, *values: float) -> list[float]:
        """Returns each value's sum over the processes. Unlike `gather`, it pickles nothing."""
        if self.size == 1:
            return list(values)
        summed = torch.tensor(values, dtype=torch.float64, device=self.device)
        distributed.all_reduce(summed)
        return summed.tolist()

    def from_leader(self, work: Callable[[], _T]) -> _T:
        """What `work` returns in the leader. If it refuses there, it does so in all."""
        if self.size == 1:
            return work()
        outcome: list[Any] = [None]
        try:
            outcome = [work()] if self.is_leader else outcome
        except OtherwordsError as error:
            outcome = [error]
        distributed.broadcast_object_list(outcome)
        if isinstance(outcome[0], OtherwordsError):
            raise outcome[0]
        result: _T = outcome[0]
        return result


@contextmanager
def join_process_group(device: torch.device) -> Iterator[ProcessGroup]:
    """Uses the caller's process group if there is one, or else what torchrun describes."""
    ready = distributed.is_available() and distributed.is_initialized()
    starts = not ready and "RANK" in os.environ and int(os.environ.get("WORLD_SIZE", 1)) > 1
    if starts:
        if device.type == "cuda":
            torch.cuda.set_device(device)
        distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        yield (
            ProcessGroup(distributed.get_rank(), distributed.get_world_size(), device)
            if ready or starts
            else ProcessGroup()
        )
    finally:
        if starts:
            distributed.destroy_process_group()
