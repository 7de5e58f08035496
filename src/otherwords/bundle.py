"""A model on disk: a manifest and the files that it lists. It is data, and holds no code."""

import hashlib
import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from otherwords.errors import ModelError
from otherwords.files import write_file
from otherwords.text.tokenizer import Tokenizer

FORMAT = 1
MANIFEST = "manifest.json"
TOKENIZER = "tokenizer.json"
WORDS = "words.json"
WEIGHTS = "weights.safetensors"
INT8_WEIGHTS = "int8.safetensors"
ENCODE_GRAPH = "encode.onnx"
STEP_GRAPH = "step.onnx"
FILES = (TOKENIZER, WORDS, WEIGHTS, INT8_WEIGHTS, ENCODE_GRAPH, STEP_GRAPH)

BUILT_IN = Path(__file__).parent / "built_in"

_RESTORE = "Copy or download the model again."


@dataclass(frozen=True)
class Manifest:
    task: str
    language: str  # of its training data: "en", or "und" for any other
    max_length: int  # tokens of the longest source or target that the model was trained for
    licence: str
    recipe: dict[str, Any]
    provenance: list[dict[str, Any]]
    figures: dict[str, float]
    files: dict[str, str]  # name to SHA-256

    def __post_init__(self) -> None:
        known = self.task in ("paraphrase", "transfer") and {*self.files} <= {*FILES}
        if not (known and 4 <= self.max_length <= 1024):
            raise ValueError("not a manifest that otherwords writes")


class Bundle:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.manifest = _read_manifest(folder)

    @classmethod
    def find(cls, model: str | os.PathLike[str] | None) -> "Bundle":
        """The built-in model, a folder, or `owner/name` on the Hugging Face Hub."""
        if model is None or model == "built-in":
            return cls(BUILT_IN)
        folder = Path(model).expanduser()
        owner, _, name = str(model).partition("/")
        hub_id = isinstance(model, str) and owner[:1].isalnum() and name and "/" not in name
        # Where `owner` is a folder here, a mistyped path is likelier than a Hub id.
        if hub_id and not Path(owner).exists():
            folder = _download(str(model))
        return cls(folder)

    def path(self, name: str) -> Path:
        """The path of one of the bundle's files, once its checksum is verified."""
        path = self.folder / name
        if name not in self.manifest.files or not path.is_file():
            raise ModelError(f"The model in {self.folder} lacks {name}. {_RESTORE}")
        if not self._holds(path.resolve()):
            raise ModelError(f"{path} is a link that leads out of the model's folder. {_RESTORE}")
        try:
            intact = _checksum(path) == self.manifest.files[name]
        except OSError as error:
            raise ModelError(f"Cannot read {path}: {error.strerror}. Check its rights.") from None
        if not intact:
            raise ModelError(f"{path} is damaged: its checksum does not match. {_RESTORE}")
        if path.suffix == ".onnx" and not _reads_only_own_weights(path.read_bytes()):
            raise ModelError(f"{path} points to a file that is not the model's own. {_RESTORE}")
        return path

    def _holds(self, path: Path) -> bool:
        """The Hugging Face Hub's cache links each snapshot to its repository's blobs."""
        folder = self.folder.resolve()
        cached = folder.parent.name == "snapshots" and path.parent == folder.parent.with_name(
            "blobs"
        )
        return cached or path.parent == folder

    def tokenizer(self) -> Tokenizer:
        serialised = self.path(TOKENIZER).read_bytes()
        try:
            return Tokenizer(serialised.decode())
        except Exception as error:  # tokenizers raises plain Exception
            raise ModelError(f"{self.folder / TOKENIZER} is not valid. {_RESTORE}") from error

    def words(self) -> dict[str, int]:
        """The words that a bag can hold, each with its token. Empty without a planner."""
        content = self.path(WORDS).read_bytes()
        with suppress(ValueError, RecursionError):
            words = json.loads(content)
            if isinstance(words, dict) and all(type(token) is int for token in words.values()):
                return words
        raise ModelError(f"{self.folder / WORDS} is not valid. {_RESTORE}")


def write_bundle(folder: Path, files: dict[str, bytes], **facts: Any) -> None:
    """Writes the manifest last, so that a half-written folder is not taken for a model."""
    (folder / MANIFEST).unlink(missing_ok=True)
    for name, content in files.items():
        write_file(folder / name, content)
    manifest = Manifest(files={name: _checksum(folder / name) for name in files}, **facts)
    text = json.dumps({"format_version": FORMAT} | asdict(manifest), indent=1)
    write_file(folder / MANIFEST, text + "\n")


def _reads_only_own_weights(graph: bytes) -> bool:
    """ONNX names a tensor's file under the key `location`. Each must be the entry that we write."""
    name = INT8_WEIGHTS.encode()
    entry = b"\x0a\x08location\x12" + bytes([len(name)]) + name
    return graph.count(b"location") == graph.count(bytes([0x6A, len(entry)]) + entry)


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not folder.is_dir():
        raise ModelError(f"There is no model folder {folder}. Give the --out folder of a run.")
    if not path.is_file():
        raise ModelError(
            f"{folder} is not a model: it has no {MANIFEST}. Give the --out folder of a finished "
            "run, or finish this one with otherwords train --resume."
        )
    try:
        values = json.loads(path.read_bytes())
        version = values.pop("format_version")
        if version <= FORMAT:
            from pydantic import TypeAdapter

            return TypeAdapter(Manifest).validate_python(values)
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise ModelError(f"{path} is damaged or is not an otherwords model. {_RESTORE}") from None
    raise ModelError(
        f"The model in {folder} has format {version}, and this otherwords reads up to {FORMAT}. "
        "Install a newer otherwords."
    )


def _download(name: str) -> Path:
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(name, allow_patterns=[MANIFEST, *FILES]))
    except Exception as error:  # the Hub's client raises many unrelated kinds
        raise ModelError(
            f"There is no model folder {name}, and the Hugging Face Hub gave no model of that "
            f"name ({type(error).__name__}). Check the name and the network."
        ) from error
