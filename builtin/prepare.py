"""Writes the data folder of the built-in model's first stage."""

import argparse
import json
import random
import re
import sys
from collections import defaultdict
from pathlib import Path

from builtin.entailment import EntailmentFilter
from builtin.pairs import select_pairs
from builtin.reordering import move_opening
from builtin.sources import SOURCES, read_groups
from otherwords.data.splits import connected_groups, hold_out
from otherwords.text.words import wording

Row = dict[str, str | None]

_VALID_PAIRS = 1000
_CASUAL_SHARE = 0.1
_CASUAL_WORDS = 16
# Prose on any subject. The vocabulary is chosen on it, and the reordering rule runs over it.
_PROSE = ("tatoeba", "onestop", "munch", "condaqa", "wikisplit", "paws", "mqr")


def casual(text: str, rng: random.Random) -> str:
    """Now and then, a short text as people type it into a chat box."""
    if len(text.split()) <= _CASUAL_WORDS and rng.random() < _CASUAL_SHARE:
        return re.sub(r"[,.?!]+(?= |$)", "", text).lower()
    return text


def _write(path: Path, rows: list[Row], rng: random.Random) -> None:
    references = defaultdict(list)
    for row in rows:
        references[casual(str(row["source"]), rng)].append(row["target"])
    lines = (json.dumps({"source": s, "references": r}) + "\n" for s, r in references.items())
    path.write_text("".join(lines), encoding="utf-8")


def prepare(corpora: Path, out: Path, without: list[str]) -> None:
    agree = EntailmentFilter().mutual
    rows: list[Row] = []
    prose: list[str] = []
    provenance = []
    for source in (source for source in SOURCES if source.name not in without):
        own = select_pairs(source, corpora, out / "filtered" / f"{source.name}.json", agree)
        if source.name in _PROSE:
            groups = read_groups(source, corpora)
            texts = list(dict.fromkeys(text for group in groups for text in group.sentences))
            prose += texts
            for text in texts:
                if moved := move_opening(text):
                    own.append({"source": text, "target": moved, "family": None})
                    own.append({"source": moved, "target": text, "family": None})
        rows += own
        provenance.append(
            {"name": source.name, "credit": source.credit, "licence": source.licence}
            | {"pairs": len(own)}
        )
        print(f"{source.name}: {len(own)} pairs", file=sys.stderr)
    keys = (
        [wording(str(row["source"])), wording(str(row["target"])), row["family"] or i]
        for i, row in enumerate(rows)
    )
    held = hold_out([group for group in connected_groups(keys) if len(group) < 30], _VALID_PAIRS, 0)
    rng = random.Random(0)
    _write(out / "train.jsonl", [row for i, row in enumerate(rows) if i not in held], rng)
    _write(out / "valid.jsonl", [rows[i] for i in sorted(held)], rng)
    (out / "prose.txt").write_text("\n".join(prose), encoding="utf-8")
    (out / "provenance.json").write_text(json.dumps(provenance, indent=1), encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("corpora", "out"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--without", nargs="+", default=[], choices=[s.name for s in SOURCES])
    prepare(**vars(parser.parse_args()))
