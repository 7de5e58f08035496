"""A model on disk: a manifest and the files that it lists. It is data, and holds no code.

A generator and a critic are separate bundles, so that one critic can serve many generators.
"""

import hashlib
import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Generic, Self, TypeVar

from otherwords.errors import ModelError
from otherwords.files import write_file
from otherwords.text.tokenizer import Tokenizer

FORMAT = 2
MANIFEST = "manifest.json"
TOKENIZER = "tokenizer.json"
WORDS = "words.json"
WEIGHTS = "weights.safetensors"
INT8_WEIGHTS = "int8.safetensors"
COMPRESSED_WEIGHTS = "int8.safetensors.zst"
ENCODE_GRAPH = "encode.onnx"
STEP_GRAPH = "step.onnx"
SCORE_GRAPH = "score.onnx"
FILES = (
    *(TOKENIZER, WORDS, WEIGHTS, INT8_WEIGHTS, COMPRESSED_WEIGHTS),
    *(ENCODE_GRAPH, STEP_GRAPH, SCORE_GRAPH),
)

BUILT_IN_SMALL = Path(__file__).parent / "built_in"
BUILT_IN = BUILT_IN_SMALL / "large"
BUILT_IN_CRITIC = BUILT_IN_SMALL / "critic"

_RESTORE = "Copy or download the model again."
_LARGEST_WEIGHTS = 2**31  # bytes, once decompressed


@dataclass(frozen=True)
class _Manifest:
    """The facts that every bundle records."""

    task: str
    language: str  # of its training data: "en", or "und" for any other
    max_length: int  # tokens of the longest text that the model was trained for
    licence: str
    recipe: dict[str, Any]
    provenance: list[dict[str, Any]]
    figures: dict[str, float]
    files: dict[str, str]  # name to SHA-256

    def __post_init__(self) -> None:
        if not ({*self.files} <= {*FILES} and 4 <= self.max_length <= 1024):
            raise ValueError("not a manifest that otherwords writes")


@dataclass(frozen=True)
class Manifest(_Manifest):
    """Describes a generator, whose task is "paraphrase" or "transfer"."""

    controls: list[str] = field(default_factory=list)  # the names of its control tokens

    @property
    def is_pretrained(self) -> bool:
        """Whether the generator started from a pretrained model, and not from scratch."""
        return bool(self.recipe["model"]["backbone"].get("pretrained"))


@dataclass(frozen=True)
class CriticManifest(_Manifest):
    """Describes a critic, whose task is "critic"."""

    styles: list[str] = field(default_factory=list)  # those that it can recognise


_M = TypeVar("_M", bound=_Manifest)


class _Bundle(Generic[_M]):
    """A folder whose files are verified as they are read."""

    _MANIFEST: type[_M]
    _TASKS: ClassVar[tuple[str, ...]]
    _ROLE: ClassVar[str]
    _BUILT_IN: ClassVar[dict[str, Path]]

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.manifest = self._read_manifest()

    @classmethod
    def find(cls, model: str | os.PathLike[str] | None) -> Self:
        """Returns a built-in bundle, a folder, or `owner/name[@revision]` on Hugging Face's Hub."""
        if model is None or model in cls._BUILT_IN:
            return cls(cls._BUILT_IN[str(model or "built-in")])
        folder = Path(model).expanduser()
        owner, _, name = str(model).partition("@")[0].partition("/")
        hub_id = isinstance(model, str) and owner[:1].isalnum() and name and "/" not in name
        # Where `owner` is a folder here, a mistyped path is likelier than a Hub id.
        if hub_id and not Path(owner).exists():
            folder = _download(str(model))
        return cls(folder)

    @property
    def is_built_in(self) -> bool:
        """Whether the package ships this bundle."""
        return self.folder in self._BUILT_IN.values()

    @property
    def name(self) -> str:
        """Its built-in name, its id on the Hub, or else the name of its folder."""
        folder = self.folder.resolve()
        if folder.parent.name == "snapshots":
            return folder.parent.parent.name.removeprefix("models--").replace("--", "/")
        return next((k for k, path in self._BUILT_IN.items() if path == self.folder), folder.name)

    @property
    def checksum(self) -> str:
        """The SHA-256 of its int8 weights, which tells one version from another."""
        files = self.manifest.files
        return files.get(COMPRESSED_WEIGHTS, files.get(INT8_WEIGHTS, ""))

    def read(self, name: str) -> bytes:
        """Returns the content of one of the bundle's files, once its checksum is verified."""
        path = self.folder / name
        if name not in self.manifest.files or not path.is_file():
            raise ModelError(f"The model in {self.folder} lacks {name}. {_RESTORE}")
        if not self._holds(path.resolve()):
            raise ModelError(f"{path} is a link that leads out of the model's folder. {_RESTORE}")
        try:
            content = path.read_bytes()
        except OSError as error:
            raise ModelError(f"Cannot read {path}: {error.strerror}. Check its rights.") from None
        if _checksum(content) != self.manifest.files[name]:
            raise ModelError(f"{path} is damaged: its checksum does not match. {_RESTORE}")
        if path.suffix == ".onnx" and not _reads_only_own_weights(content):
            raise ModelError(f"{path} points to a file that is not the model's own. {_RESTORE}")
        return content

    def int8_weights(self) -> bytes:
        """Returns the safetensors file that the graphs read, decompressed if need be."""
        if COMPRESSED_WEIGHTS not in self.manifest.files:
            return self.read(INT8_WEIGHTS)
        import zstandard

        content = self.read(COMPRESSED_WEIGHTS)
        with suppress(zstandard.ZstdError):
            if 0 < zstandard.frame_content_size(content) <= _LARGEST_WEIGHTS:
                return zstandard.decompress(content)
        raise ModelError(f"{self.folder / COMPRESSED_WEIGHTS} is not valid. {_RESTORE}")

    def _holds(self, path: Path) -> bool:
        """The Hub's cache links a snapshot's files to its repository's blobs, or to shared ones."""
        folder = self.folder.resolve()
        if folder.parent.name == "snapshots":
            repository = folder.parent.parent
            if any(path.is_relative_to(root / "blobs") for root in (repository, repository.parent)):
                return True
        return path.parent == folder

    def _read_manifest(self) -> _M:
        folder, path = self.folder, self.folder / MANIFEST
        if not folder.is_dir():
            raise ModelError(f"There is no model folder {folder}. Give the --out folder of a run.")
        if not path.is_file():
            raise ModelError(
                f"{folder} is not a model: it has no {MANIFEST}. Give the --out folder of a "
                "finished run, or finish this one with otherwords train --resume."
            )
        from pydantic import TypeAdapter

        try:
            values = json.loads(path.read_bytes())
            version = values.pop("format_version")
            newer = version > FORMAT
            manifest = None if newer else TypeAdapter(self._MANIFEST).validate_python(values)
        except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
            raise ModelError(
                f"{path} is damaged or is not an otherwords model. {_RESTORE}"
            ) from None
        if manifest is None:
            raise ModelError(
                f"The model in {folder} has format {version}, and this otherwords reads up to "
                f"{FORMAT}. Install a newer otherwords."
            )
        if manifest.task not in self._TASKS:
            raise ModelError(
                f"{folder} is not a {self._ROLE}: its task is {manifest.task!r}. Give a generator "
                "as --model, and a critic as --critic."
            )
        return manifest


class Bundle(_Bundle[Manifest]):
    """A generator on disk."""

    _MANIFEST, _TASKS, _ROLE = Manifest, ("paraphrase", "transfer"), "generator"
    _BUILT_IN: ClassVar = {"built-in": BUILT_IN, "built-in-small": BUILT_IN_SMALL}

    def tokenizer(self) -> Tokenizer:
        """Returns the generator's tokenizer."""
        serialised = self.read(TOKENIZER)
        try:
            return Tokenizer(serialised.decode())
        except Exception as error:  # tokenizers raises plain Exception
            raise ModelError(f"{self.folder / TOKENIZER} is not valid. {_RESTORE}") from error

    def words(self) -> dict[str, int]:
        """Returns the words that a bag can hold, each with its token. Empty without a planner."""
        content = self.read(WORDS)
        with suppress(ValueError, RecursionError):
            words = json.loads(content)
            if isinstance(words, dict) and all(type(token) is int for token in words.values()):
                return words
        raise ModelError(f"{self.folder / WORDS} is not valid. {_RESTORE}")


class CriticBundle(_Bundle[CriticManifest]):
    """A critic on disk."""

    _MANIFEST, _TASKS, _ROLE = CriticManifest, ("critic",), "critic"
    _BUILT_IN: ClassVar = {"built-in": BUILT_IN_CRITIC}


def write_bundle(folder: Path, files: dict[str, bytes], **facts: Any) -> None:
    """Writes the manifest last, so that a half-written folder is not taken for a model."""
    (folder / MANIFEST).unlink(missing_ok=True)
    for name, content in files.items():
        write_file(folder / name, content)
    kind = CriticManifest if facts["task"] == "critic" else Manifest
    manifest = kind(files={name: _checksum(content) for name, content in files.items()}, **facts)
    text = json.dumps({"format_version": FORMAT} | asdict(manifest), indent=1)
    write_file(folder / MANIFEST, text + "\n")


def _reads_only_own_weights(graph: bytes) -> bool:
    """ONNX names a tensor's file under the key `location`. Each must be the entry that we write."""
    name = INT8_WEIGHTS.encode()
    entry = b"\x0a\x08location\x12" + bytes([len(name)]) + name
    return graph.count(b"location") == graph.count(bytes([0x6A, len(entry)]) + entry)


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _download(name: str) -> Path:
    from huggingface_hub import snapshot_download

    repository, _, revision = name.partition("@")
    try:
        patterns = [MANIFEST, *FILES]
        return Path(
            snapshot_download(repository, revision=revision or None, allow_patterns=patterns)
        )
    except Exception as error:  # the Hub's client raises many unrelated kinds
        raise ModelError(
            f"There is no model folder {name}, and the Hugging Face Hub gave no model of that "
            f"name ({type(error).__name__}). Check the name and the network."
        ) from error
