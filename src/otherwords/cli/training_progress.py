"""Shows a run's progress, and lets it stop cleanly."""

import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import TYPE_CHECKING

from typer import Exit

if TYPE_CHECKING:
    from otherwords.training import Progress

_LINE_EVERY = 30  # seconds, where standard error is not a terminal


def _status(progress: "Progress") -> str:
    left = progress.seconds / progress.step * (progress.steps - progress.step)
    valid = "" if progress.valid_nll is None else f"  validation {progress.valid_nll:.3f}"
    return (
        f"{progress.step}/{progress.steps}  loss {progress.nll:.3f}{valid}  "
        f"{timedelta(seconds=round(left))} left"
    )


@contextmanager
def watching(how_to_go_on: str, quiet: bool = False) -> Iterator[Callable[[str, "Progress"], None]]:
    """Shows a named run's progress. Between its updates, Ctrl-C and SIGTERM wait for a save."""
    from rich import progress as bars
    from rich.console import Console
    from rich.markup import escape

    console = Console(stderr=True, quiet=quiet)
    bar = bars.Progress(bars.BarColumn(), "{task.description}", console=console)
    task = bar.add_task("Preparing", total=None)
    before = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    stopping, shown = False, 0.0

    def stop(*_: object) -> None:
        nonlocal stopping
        if stopping:  # asked twice
            raise KeyboardInterrupt
        stopping = True

    def watch(name: str, progress: "Progress") -> None:
        nonlocal shown
        for number in before:
            signal.signal(number, signal.default_int_handler if progress.finished else stop)
        if stopping:
            raise KeyboardInterrupt
        status = f"{name}  {_status(progress)}".strip()
        bar.update(task, description=escape(status), completed=progress.step, total=progress.steps)
        due = time.monotonic() - shown > _LINE_EVERY or progress.finished
        if due and not (console.is_terminal or quiet):
            print(status, file=sys.stderr)
            shown = time.monotonic()

    if console.is_terminal:
        bar.start()
    try:
        yield watch
    except KeyboardInterrupt:
        if not quiet:
            print(f"Stopped. {how_to_go_on}", file=sys.stderr)
        raise Exit(1) from None
    finally:
        if console.is_terminal:
            bar.stop()
        for number, handler in before.items():
            signal.signal(number, handler)
