"""A run's folder: who may write to it, and what may be replaced."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from otherwords import bundle
from otherwords.errors import InputError
from otherwords.training import checkpoint, logs, token_cache

_LOCK = ".lock"
_RUN_FILES = (bundle.MANIFEST, *bundle.FILES, checkpoint.FILE, logs.FILE, logs.PLOT, logs.BOARD)


@contextmanager
def claim(folder: Path, resume: bool, overwrite: bool) -> Iterator[None]:
    """Locks a run's folder, and refuses one whose earlier run would be lost."""
    if resume and overwrite:
        raise InputError("--resume and --overwrite contradict each other. Give only one.")
    lock = FileLock(folder / _LOCK, timeout=0)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise InputError(f"Another run is writing to {folder}. Choose another --out.") from None
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}. Change --out.") from None
    try:
        _check(folder, resume, overwrite)
        yield
    finally:
        lock.release()


def _check(folder: Path, resume: bool, overwrite: bool) -> None:
    present = {name for name in _RUN_FILES if (folder / name).exists()}
    if present and not (resume or overwrite):
        raise InputError(
            f"{folder} holds an earlier run. Add --resume to continue it or --overwrite to "
            "replace it, or choose another --out."
        )
    if resume and checkpoint.FILE not in present and present & {bundle.MANIFEST, *bundle.FILES}:
        raise InputError(
            f"{folder} holds a model but no checkpoint, so resuming would replace it. To train it "
            "further, give it as --init-from with another --out."
        )


def clear(folder: Path) -> None:
    """Removes an earlier run's files, and nothing else."""
    for path in (folder / name for name in (*_RUN_FILES, token_cache.FILE)):
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
