"""Reads and writes the JSON Lines files that the stages hand to each other."""

import gzip
import json
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from otherwords.files import write_file

Record = dict[str, Any]


def read_records(*paths: Path) -> list[Record]:
    """Returns the records of all the files. A name that ends in .gz is decompressed."""
    records = []
    for path in paths:
        opener = gzip.open if path.suffix == ".gz" else open
        with opener(path, "rt", encoding="utf-8") as file:
            records += [json.loads(line) for line in file if line.strip()]
    return records


def write_records(path: Path, records: Iterable[Record]) -> None:
    """Writes the whole file or nothing, so that a stage can resume from the files that exist."""
    write_file(path, "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records))


def write_provenance(folder: Path, name: str, pairs: int) -> None:
    """Writes the credit that training copies from a data folder into the model's manifest."""
    entry = {
        "name": name,
        "credit": "distillation/sources.md",
        "licence": "CC BY-SA 4.0",
        "pairs": pairs,
    }
    write_file(folder / "provenance.json", json.dumps([entry]))


def fraction_of(text: str) -> float:
    """Maps a text to a number between 0 and 1, the same in every run, for splitting by source."""
    return zlib.crc32(text.encode()) / 2**32
