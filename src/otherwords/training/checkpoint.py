"""All that a run needs to go on, in one safetensors file."""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from otherwords.errors import ModelError
from otherwords.files import write_file
from otherwords.models.interface import Tensors

FORMAT = 1
FILE = "checkpoint.safetensors"


@dataclass(frozen=True)
class Checkpoint:
    """A run's tensors, and the facts about it that JSON can hold."""

    tensors: dict[str, Tensors]  # by group: weights, best weights, optimiser
    facts: dict[str, Any]

    def save(self, folder: Path) -> None:
        """Replaces the folder's checkpoint with this one."""
        flat = {
            f"{group}/{name}": tensor.detach().cpu().contiguous()
            for group, tensors in self.tensors.items()
            for name, tensor in tensors.items()
        }
        metadata = {"format_version": str(FORMAT), "facts": json.dumps(self.facts)}
        write_file(folder / FILE, save(flat, metadata))

    @staticmethod
    def recipe_in(folder: Path) -> dict[str, Any] | None:
        """Returns the recipe of a folder's checkpoint, if one can be read, without its tensors."""
        with (
            suppress(SafetensorError, KeyError, ValueError, OSError),
            safe_open(folder / FILE, "pt") as file,
        ):
            recipe: dict[str, Any] = json.loads((file.metadata() or {})["facts"])["recipe"]
            return recipe
        return None

    @classmethod
    def load(cls, folder: Path) -> "Checkpoint | None":
        """Returns the folder's checkpoint, or None if it has none."""
        path = folder / FILE
        if not path.exists():
            return None
        tensors: dict[str, Tensors] = {}
        try:
            with safe_open(path, "pt") as file:
                metadata = file.metadata() or {}
                version, facts = int(metadata["format_version"]), json.loads(metadata["facts"])
                for key in file.keys():  # noqa: SIM118
                    group, name = key.split("/", 1)
                    tensors.setdefault(group, {})[name] = file.get_tensor(key).clone()
        except (SafetensorError, KeyError, ValueError, OSError) as error:
            raise ModelError(
                f"{path} is damaged ({error}). Restore it, or start again with --overwrite."
            ) from error
        if version > FORMAT:
            raise ModelError(
                f"{path} has format {version}, and this otherwords reads up to {FORMAT}. "
                "Install a newer otherwords."
            )
        return cls(tensors, facts)
