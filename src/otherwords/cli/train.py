"""otherwords train"""

import ctypes
import signal
import sys
import time
import tomllib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from otherwords.cli.layout import (
    LabelColumn,
    ReferenceColumns,
    Reverse,
    Sheet,
    SourceColumn,
    layout,
)
from otherwords.errors import InputError

if TYPE_CHECKING:
    from otherwords.training import Progress

_LINE_EVERY = 30  # seconds, where standard error is not a terminal


def train(
    recipe: Annotated[str, Argument(help="A TOML file, or a packaged recipe such as t5-bow.")],
    data: Annotated[Path, Option(help="A file of pairs, or a folder with train and valid files.")],
    out: Annotated[Path, Option(help="The folder for the run and the finished model.")],
    changes: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change a recipe setting.")
    ] = None,
    init_from: Annotated[str | None, Option(help="Start from this finished model.")] = None,
    resume: Annotated[bool, Option("--resume", help="Continue the run in --out.")] = False,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the run in --out.")] = False,
    threads: Annotated[int | None, Option(min=1, max=1024, help="CPU threads to use.")] = None,
    source_column: SourceColumn = None,
    reference_columns: ReferenceColumns = None,
    label_column: LabelColumn = None,
    sheet: Sheet = None,
    reverse: Reverse = False,
) -> None:
    """Train a model on sentence pairs."""
    settings = dict(map(_setting, changes or []))
    from otherwords import training

    _tune_process(threads)
    try:
        with _watching() as watch:
            progress = training.train(
                recipe,
                data,
                out,
                settings=settings,
                init_from=init_from,
                resume=resume,
                overwrite=overwrite,
                layout=layout(source_column, reference_columns, label_column, sheet, reverse),
                watch=watch,
            )
    except KeyboardInterrupt:
        print("Stopped. Add --resume to the same command to go on.", file=sys.stderr)
        raise Exit(1) from None
    early = " (no longer improving)" if progress.step < progress.steps else ""
    print(
        f"Finished after {progress.step} updates{early}, keeping update {progress.best_step}. "
        f"Try: otherwords rewrite --model {out} TEXT",
        file=sys.stderr,
    )


def _setting(change: str) -> tuple[str, Any]:
    key, equals, value = change.partition("=")
    if not (equals and key.strip()):
        raise InputError(f"--set {change} is not KEY=VALUE. Write it as --set training.steps=500.")
    try:
        return key.strip(), tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        return key.strip(), value  # a string needs no quotes


def _tune_process(threads: int | None) -> None:
    import torch

    if threads:
        torch.set_num_threads(threads)
    # Gradients that fade to almost nothing take a slow path through the processor.
    torch.set_flush_denormal(True)
    # glibc hands large freed blocks back to the system, and every update then faults them in again.
    with suppress(OSError, AttributeError):
        mallopt = ctypes.CDLL("libc.so.6").mallopt
        for threshold in (-1, -3):  # M_TRIM_THRESHOLD, M_MMAP_THRESHOLD
            mallopt(threshold, 1 << 30)


def _status(progress: "Progress") -> str:
    left = progress.seconds / progress.step * (progress.steps - progress.step)
    valid = "" if progress.valid_loss is None else f"  validation {progress.valid_loss:.3f}"
    return (
        f"{progress.step}/{progress.steps}  loss {progress.loss:.3f}{valid}  "
        f"{timedelta(seconds=round(left))} left"
    )


@contextmanager
def _watching() -> Iterator[Callable[["Progress"], None]]:
    """Shows progress. Once updates have begun, Ctrl-C and SIGTERM wait for one to end and save."""
    from rich import progress as bars
    from rich.console import Console

    console = Console(stderr=True)
    bar = bars.Progress(bars.BarColumn(), "{task.description}", console=console)
    task = bar.add_task("Preparing", total=None)
    before = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    stopping, shown = False, 0.0

    def stop(*_: object) -> None:
        nonlocal stopping
        if stopping:  # asked twice
            raise KeyboardInterrupt
        stopping = True

    def watch(progress: "Progress") -> None:
        nonlocal shown
        for number in before:
            signal.signal(number, stop)
        if stopping:
            raise KeyboardInterrupt
        bar.update(
            task, description=_status(progress), completed=progress.step, total=progress.steps
        )
        due = time.monotonic() - shown > _LINE_EVERY or progress.step == progress.steps
        if due and not console.is_terminal:
            print(_status(progress), file=sys.stderr)
            shown = time.monotonic()

    if console.is_terminal:
        bar.start()
    try:
        yield watch
    finally:
        if console.is_terminal:
            bar.stop()
        for number, handler in before.items():
            signal.signal(number, handler)
