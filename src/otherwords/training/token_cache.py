"""Keeps a large corpus's token ids in the run's folder, so that resuming need not encode it."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from otherwords.data.batches import Arrays, EncodedPairs
from otherwords.files import write_file

FILE = "tokens.safetensors"
LEAST_PAIRS = 50_000  # fewer are encoded in a moment

_LAYOUT = 1  # goes up whenever pairs come to be encoded in another way


class TokenCache:
    """The ids of one run's training pairs. `facts` are all that those ids depend on."""

    def __init__(self, folder: Path, *facts: Any) -> None:
        self._path = folder / FILE
        self._key = hashlib.sha256(json.dumps([_LAYOUT, facts]).encode()).hexdigest()

    def load(self) -> Arrays | None:
        """Returns the arrays, or None if they are missing, damaged or made from other facts."""
        with suppress(SafetensorError, OSError), safe_open(self._path, "np") as file:
            if (file.metadata() or {}).get("key") == self._key:
                return {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        return None

    def keep(self, pairs: EncodedPairs) -> None:
        """Writes the arrays, if there are enough pairs for that to pay."""
        if len(pairs) >= LEAST_PAIRS:
            write_file(self._path, save(pairs.arrays, {"key": self._key}))

    def drop(self) -> None:
        """Removes the file, which a finished run has no use for."""
        self._path.unlink(missing_ok=True)
