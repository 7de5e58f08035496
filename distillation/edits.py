"""Writes sources out for a writer to edit lightly, and joins the answers back to them.

    python -m distillation.edits write SOURCES FOLDER [--start LINE]
    python -m distillation.edits read FOLDER WRITTEN

guides/editing.md tells the writer what to do. The answers to `07.sheet` go into `07.written`.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from distillation.records import Record, read_records, write_records
from distillation.sheets import read_answers
from otherwords.files import write_file

_SHEET = 400
_SOURCES = "sources.jsonl"
_COLUMNS = {"plain": "close", "light": "close"}  # these are no styles of the generator's


class _Quota(NamedTuple):
    """How many sources a style gets, and which suit it."""

    style: str
    count: int
    least_words: int
    registers: str = ""  # any, if none is named


_QUOTAS = (
    _Quota("simple", 2300, 14),
    _Quota("short", 1800, 14),
    _Quota("casual", 1750, 8, "news wiki work fiction textbook"),
    _Quota("formal", 900, 7, "chat request"),
    _Quota("plain", 1300, 6),
    _Quota("light", 4200, 9),
)


def assign_styles(sources: Sequence[Record]) -> list[Record]:
    """Gives each source to the first style that it suits and that still has room."""
    taken: dict[_Quota, list[str]] = {quota: [] for quota in _QUOTAS}
    for record in sources:
        for quota, texts in taken.items():
            suits = not quota.registers or record["register"] in quota.registers.split()
            is_long_enough = len(record["source"].split()) >= quota.least_words
            if suits and is_long_enough and len(texts) < quota.count:
                texts.append(record["source"])
                break
    return [{"source": text, "style": q.style} for q, texts in taken.items() for text in texts]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["write", "read"])
    parser.add_argument("given", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--start", type=int, default=0, help="The first line of SOURCES to use.")
    arguments = parser.parse_args()
    if arguments.action == "write":
        rows = assign_styles(read_records(arguments.given)[arguments.start :])
        write_records(arguments.out / _SOURCES, rows)
        lines = [f"{number}|{row['style']}|{row['source']}\n" for number, row in enumerate(rows)]
        for sheet, start in enumerate(range(0, len(lines), _SHEET)):
            write_file(arguments.out / f"{sheet:02}.sheet", "".join(lines[start : start + _SHEET]))
        return
    rows = read_records(arguments.given / _SOURCES)
    answers = read_answers(arguments.given, "written")
    written = (
        {"source": rows[i]["source"], _COLUMNS.get(rows[i]["style"], rows[i]["style"]): text}
        for i, text in answers.items()
    )
    write_records(arguments.out, written)
    print(f"{len(answers):,} of {len(rows):,} sources have a rewrite.")


if __name__ == "__main__":
    main()
