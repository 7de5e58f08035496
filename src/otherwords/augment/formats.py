"""Reads a data set by its name, and writes it so that a crash leaves no half."""

import codecs
import gzip
import logging
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from otherwords.augment import sequences
from otherwords.augment.conll import ConllFile
from otherwords.augment.delimited import Table
from otherwords.augment.examples import Columns, DataSet
from otherwords.augment.rasa import RasaFile
from otherwords.augment.records import JsonLines
from otherwords.errors import InputError
from otherwords.files import write_file
from otherwords.text.encodings import open_lines, repair

logger = logging.getLogger(__name__)

_KINDS = (
    dict.fromkeys((".yml", ".yaml"), "Rasa YAML")
    | {".csv": "CSV", ".tsv": "TSV", ".tab": "TSV"}
    | dict.fromkeys((".jsonl", ".ndjson", ".json"), "JSON Lines")
    | dict.fromkeys((".conll", ".bio", ".iob", ".iob2", ".txt"), "CoNLL")
)


def _kind(path: Path) -> str | None:
    return _KINDS.get(Path(path.name.lower().removesuffix(".gz")).suffix)


def _read(path: Path) -> str:
    with open_lines(path, newline="") as lines:
        return repair("".join(lines))


def read(path: Path, columns: Columns) -> DataSet:
    kind, name = "folder" if path.is_dir() else _kind(path), str(path)
    if any(columns) and kind not in ("CSV", "TSV", "JSON Lines"):
        raise InputError(f"{name} has no named columns. Remove --text-column and --label-column.")
    if columns.text and columns.text == columns.label:
        raise InputError("--text-column and --label-column name the same column. Change one.")
    if kind == "folder":
        found = {file: _read(path / file) for file in sequences.FILES if (path / file).is_file()}
        if sequences.WORDS not in found or sequences.TAGS not in found:
            raise InputError(f"{name} lacks seq.in or seq.out. Give a folder with both, or a file.")
        if others := sorted({own.name for own in path.iterdir()} - {*found}):
            logger.warning("Only seq.in, seq.out and label are written, and not %s.", others[0])
        return sequences.SequenceFolder(found, name)
    text = _read(path)
    if kind is None:
        raise InputError(
            f"The name {path.name} does not tell its format. End it in .yml, .csv, .tsv, .jsonl or "
            ".conll, or give a folder with seq.in and seq.out."
        )
    if kind in ("CSV", "TSV"):
        return Table(text, name, columns, "," if kind == "CSV" else "\t")
    if kind == "JSON Lines":
        return JsonLines(text, name, columns)
    return RasaFile(text, name) if kind == "Rasa YAML" else ConllFile(text, name)


def check_output(source: Path, out: Path) -> None:
    """Before the work is done, and not after."""
    if out.exists() and out.samefile(source):
        raise InputError(f"-o would replace the input {source}. Choose another path.")
    if source.is_dir():
        others = out.is_dir() and {own.name for own in out.iterdir()} - {*sequences.FILES}
        if (
            others
            or (out.exists() and not out.is_dir())
            or source.resolve() in out.resolve().parents
        ):
            raise InputError(f"-o must be a new folder outside {source}, and {out} is not one.")
    elif out.exists() and not out.is_file():
        raise InputError(f"{out} is not a file. Give -o a file's name.")
    elif _kind(out) not in (None, _kind(source)) and out.suffix != ".txt":
        raise InputError(
            f"The output is {_kind(source)} like the input. Name it so, not {out.name}."
        )
    try:
        out.resolve().parent.mkdir(parents=True, exist_ok=True)
        TemporaryDirectory(dir=out.resolve().parent, prefix=".").cleanup()
    except OSError as error:
        raise InputError(f"Cannot write {out}: {error.strerror}. Change -o.") from None


def _needs_mark(source: Path, text: str) -> bool:
    """Excel reads a CSV file as UTF-8 only if it has a byte order mark."""
    raw = source.read_bytes()
    if raw.startswith(codecs.BOM_UTF8):
        return True
    recoded = source.suffix != ".gz" and raw.decode("utf-8", "ignore").encode() != raw
    return recoded and not text.isascii() and _kind(source) in ("CSV", "TSV")


def write(texts: dict[str, str], source: Path, out: Path) -> None:
    out = out.resolve()
    if not source.is_dir():
        content = texts[""].encode("utf-8-sig" if _needs_mark(source, texts[""]) else "utf-8")
        write_file(out, gzip.compress(content, mtime=0) if out.suffix == ".gz" else content)
        return
    with TemporaryDirectory(dir=out.parent, prefix=f".{out.name}.") as temporary:
        new, old = Path(temporary, "new"), Path(temporary, "old")
        for name, text in texts.items():
            write_file(new / name, text)
        if out.exists():
            shutil.move(out, old)
        new.rename(out)
