"""Finds the train, valid and test files in a folder."""

import re
from pathlib import Path

from otherwords.data.aligned import SOURCE_NAME, reference_files
from otherwords.errors import InputError

_NAMES = {
    "train": {"train", "training", "trainset"},
    "valid": {"valid", "validation", "val", "dev", "devset", "tune"},
    "test": {"test", "testing", "testset"},
}
SPLITS = tuple(_NAMES)
_SUFFIXES = (".tsv", ".csv", ".txt", ".json", ".jsonl", ".ndjson", ".xlsx", "")


def find_split(folder: Path, split: str) -> list[Path]:
    """The files that hold `split`: none, one, or one for each of GYAFC's domains."""
    entries = [entry for entry in sorted(folder.iterdir()) if entry.name[0] not in ".~"]
    named = [e for e in entries if _NAMES[split] & set(re.findall("[a-z]+", e.name.lower()))]
    files = [source for entry in named for source in _sources(entry)]
    references = {file for source in files for file in reference_files(source)}
    files = [file for file in files if file not in references]
    files = [file for file in files if file.name.lower().split(".")[0] in _NAMES[split]] or files
    if len(files) > 1:
        listed = " and ".join(file.name for file in files[:2])
        raise InputError(f"{folder} has several {split} files: {listed}. Keep only one there.")
    domains = [entry for entry in entries if any(entry.glob("train/informal*"))]
    return files or [file for domain in domains for file in find_split(domain, split)]


def _sources(entry: Path) -> list[Path]:
    if entry.is_dir():
        inside = (file for file in sorted(entry.iterdir()) if reference_files(file))
        return [file for file in inside if not file.name.lower().startswith("formal")]
    suffix = Path(entry.name.lower().removesuffix(".gz")).suffix
    return [entry] if suffix in _SUFFIXES or SOURCE_NAME.fullmatch(entry.name) else []


def split_files(folder: Path) -> list[Path]:
    """Returns the files of all the splits that a folder has, training first."""
    return [file for split in SPLITS for file in find_split(folder, split)]


def files_of(path: Path, split: str) -> list[Path]:
    """`path` itself, or if it is a folder the files of its `split`."""
    if not path.is_dir():
        return [path]
    if files := find_split(path, split):
        return files
    raise InputError(f"{path} has no {split} file. Add one such as {split}.tsv, or give a file.")
