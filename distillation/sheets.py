"""Writes candidates out as sheets for a reader, and joins the reader's marks back to them.

    python -m distillation.sheets write CANDIDATES FOLDER [--size 1000]
    python -m distillation.sheets read CANDIDATES FOLDER LABELS

guides/reading.md tells the reader what to do. The marks of `07.sheet` go into `07.marks`,
and any corrections (guides/correcting.md) into `07.corrected`.
"""

import argparse
import itertools
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from distillation.records import Record, read_records, write_records
from otherwords.files import write_file
from otherwords.text_files import read_text

_MARK = re.compile(r"(\d+) ?([ymgcs])\b")


def write_sheets(candidates: Sequence[Record], folder: Path, size: int) -> None:
    """Lists each source once, with its numbered candidates beneath it."""
    for sheet, start in enumerate(range(0, len(candidates), size)):
        numbered = enumerate(candidates[start : start + size], start)
        lines = []
        for (source, style), group in itertools.groupby(
            numbered, key=lambda item: (item[1]["source"], item[1].get("style"))
        ):
            lines.append(f"# [{style}] {source}" if style else f"# {source}")
            lines += [f"{number}|{candidate['text']}" for number, candidate in group]
        write_file(folder / f"{sheet:02}.sheet", "\n".join(lines) + "\n")


def read_marks(folder: Path) -> dict[int, str]:
    """Returns the mark of each numbered line that a reader has marked."""
    return {
        int(number): mark
        for path in sorted(folder.glob("*.marks"))
        for number, mark in _MARK.findall(read_text(path))
    }


def read_answers(folder: Path, suffix: str) -> dict[int, str]:
    """Returns the text of each `number|text` line in the files that have the suffix."""
    paths = sorted(folder.glob(f"*.{suffix}"))
    lines = (line for path in paths for line in read_text(path).splitlines())
    parts = (line.partition("|") for line in lines)
    return {int(number): text.strip() for number, _, text in parts if number.isdecimal()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["write", "read"])
    parser.add_argument("candidates", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("labels", type=Path, nargs="?")
    parser.add_argument("--size", type=int, default=600, help="Candidates on a sheet.")
    arguments = parser.parse_args()
    candidates = read_records(arguments.candidates)
    if arguments.action == "write":
        write_sheets(candidates, arguments.folder, arguments.size)
        return
    marks = read_marks(arguments.folder)
    answers = read_answers(arguments.folder, "corrected")
    corrections = {i: {"corrected": text} for i, text in answers.items()}
    labels = (candidates[i] | {"mark": marks[i]} | corrections.get(i, {}) for i in sorted(marks))
    write_records(arguments.labels, labels)
    print(f"{len(marks):,} of {len(candidates):,} are marked: {dict(Counter(marks.values()))}")


if __name__ == "__main__":
    main()
