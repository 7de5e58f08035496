"""The errors a user can cause and mend. Each message names the cause and the fix."""

from collections.abc import Iterator
from contextlib import contextmanager


class OtherwordsError(Exception):
    """Base class. The command exits with status 1."""


class InputError(OtherwordsError, ValueError):
    """Bad text, data, options or recipe. The command exits with status 2."""


class ModelError(InputError):
    """A model or checkpoint that is missing, damaged or too new."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turns a failed import into the command that installs what is missing."""
    try:
        yield
    except ModuleNotFoundError as error:
        if (error.name or "").startswith("otherwords"):
            raise
        raise OtherwordsError(
            f"This needs {error.name}, which is not installed. "
            f"Run: pip install 'otherwords[{extra}]'"
        ) from error
