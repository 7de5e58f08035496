"""A bounded queue of requests, and the threads that rewrite like ones together."""

import math
import threading
from collections import deque
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future
from typing import Any, NamedTuple

_BATCH = 64  # texts
_LINGER = 0.04  # seconds

Work = Callable[[Sequence[Any]], Sequence[Any]]


class Busy(Exception):
    """The queue is full."""


class _Job(NamedTuple):
    """One request's texts, and the future of their results."""

    kind: Hashable  # jobs of one kind have the same `work`
    work: Work
    texts: Sequence[Any]
    future: "Future[Sequence[Any]]"


class Batcher:
    """Workers take equal shares of the load.

    After a large batch a worker waits a moment, so that those clients' next requests form one
    batch again.
    """

    def __init__(self, workers: int, room: int) -> None:
        """`room` is how many texts may wait."""
        self._jobs: deque[_Job] = deque()
        self._room, self._waiting, self._closed = room, 0, False
        self._running = 0  # texts
        self._changed = threading.Condition()
        self._workers = [threading.Thread(target=self._work, daemon=True) for _ in range(workers)]
        for worker in self._workers:
            worker.start()

    def submit(self, kind: Hashable, work: Work, texts: Sequence[Any]) -> "Future[Sequence[Any]]":
        """Queues work on some texts, or raises `Busy`."""
        job = _Job(kind, work, texts, Future())
        with self._changed:
            # An empty queue takes any request, or one over its size could never be served.
            if self._closed or (self._jobs and self._waiting + len(texts) > self._room):
                raise Busy
            self._jobs.append(job)
            self._waiting += len(texts)
            self._changed.notify_all()
        return job.future

    def withdraw(self, future: "Future[Sequence[Any]]") -> None:
        """Drops a job that has not begun, and frees its room in the queue."""
        with self._changed:
            future.cancel()
            self._jobs = deque(job for job in self._jobs if job.future is not future)
            self._waiting = sum(len(job.texts) for job in self._jobs)

    def close(self) -> None:
        """Returns once all that was submitted is done."""
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        for worker in self._workers:
            worker.join()

    def _share(self) -> int:
        return min(_BATCH, math.ceil((self._running + self._waiting) / len(self._workers)))

    def _take(self, answered: int) -> list[_Job]:
        """The oldest job, and later ones of its kind."""
        with self._changed:
            share = self._share()
            self._running -= answered
            self._changed.wait_for(lambda: self._waiting >= share or self._closed, _LINGER)
            self._changed.wait_for(lambda: self._jobs or self._closed)
            share = max(share, self._share())
            taken, left, size = list[_Job](), deque[_Job](), 0
            for job in self._jobs:
                fits = not taken or (job.kind == taken[0].kind and size + len(job.texts) <= share)
                (taken if fits else left).append(job)
                size += len(job.texts) * fits
            self._jobs, self._waiting = left, self._waiting - size
            self._running += size
            return taken

    def _work(self) -> None:
        jobs: list[_Job] = []
        while jobs := self._take(sum(len(job.texts) for job in jobs)):
            self._run([job for job in jobs if job.future.set_running_or_notify_cancel()])

    def _run(self, jobs: Sequence[_Job]) -> None:
        try:
            results = iter(
                jobs[0].work([text for job in jobs for text in job.texts]) if jobs else ()
            )
        except Exception as error:
            if len(jobs) == 1:
                jobs[0].future.set_exception(error)
            for job in jobs if len(jobs) > 1 else ():  # so that one's fault is not its neighbours'
                self._run([job])
            return
        for job in jobs:
            job.future.set_result([next(results) for _ in job.texts])
