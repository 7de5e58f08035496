"""Makes the critic's training folder from marked candidates and written rewrites.

    python -m distillation.judgements OUT --marked FILE... [--replay FILE...] --written FILE...

Sources are split by a hash of their text, so one that is held out stays so in every round.
"""

import argparse
import random
from collections.abc import Iterator
from pathlib import Path

from distillation.pairs import STYLES
from distillation.records import Record, fraction_of, read_records, write_provenance, write_records
from otherwords.text.words import change, wording

_TEST_SHARE, _VALID_SHARE = 0.08, 0.05
_MOST_VALID = 1500
_COPY_RATE = 0.03  # of the written sources, which are also paired with themselves
_OPPOSITE = {"formal": "casual", "casual": "formal", "simple": "close", "short": "close"}


def split_of(record: Record) -> str:
    """Returns "train", "valid" or "test", by the source's wording alone."""
    place = fraction_of(wording(record["source"]))
    return (
        "test"
        if place < _TEST_SHARE
        else "valid"
        if place < _TEST_SHARE + _VALID_SHARE
        else "train"
    )


def with_mark(record: Record) -> Record:
    """Returns a judged pair in one form, whether it has a reader's mark or only `good`."""
    mark = record.get("mark") or ("y" if record["good"] else "n")
    row = {"source": record["source"], "text": record["text"], "mark": mark}
    row |= {"style": record.get("style", ""), "kind": record.get("kind") or record["model"]}
    return row | {"first": record.get("first", False) and not record.get("kind")}


def written_examples(record: Record, rng: random.Random) -> Iterator[Record]:
    """Yields one sound rewrite of a written source, so that bold rewrites are not all faulty.

    It also teaches the styles: a rewrite in one style is marked `s` for the opposite one.
    """
    source = record["source"]
    style = rng.choice([*(name for name in STYLES if record.get(name)), ""])
    has_opposite = bool(style and record.get(_OPPOSITE[style]))
    mark = "s" if has_opposite and rng.random() < 0.5 else "y"
    plain = "free" if "free" in record else "close"
    text = record.get(_OPPOSITE[style] if mark == "s" else style or plain)
    if text and change(source, text) > 0:
        yield {"source": source, "text": text, "mark": mark, "style": style, "kind": "written"}
    if rng.random() < _COPY_RATE:
        yield {"source": source, "text": source, "mark": "c", "style": "", "kind": "copy"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--marked", type=Path, nargs="+", required=True)
    parser.add_argument("--replay", type=Path, nargs="*", default=[], help="Earlier rounds.")
    parser.add_argument("--replay-share", type=float, default=0.2)
    parser.add_argument("--written", type=Path, nargs="+", required=True)
    parser.add_argument("--written-sources", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    rng = random.Random(arguments.seed)
    marked = read_records(*arguments.marked)
    rows = [with_mark(record) for record in marked]
    rows += [
        with_mark(record | {"text": record["corrected"], "mark": "y", "kind": "corrected"})
        for record in marked
        if "corrected" in record
    ]
    rows += [
        with_mark(record)
        for record in read_records(*arguments.replay)
        if split_of(record) != "train" or rng.random() < arguments.replay_share
    ]
    written = rng.sample(read_records(*arguments.written), arguments.written_sources)
    rows += [row for record in written for row in written_examples(record, rng)]
    for split in ("train", "valid", "test"):
        part = [row for row in rows if split_of(row) == split]
        if split == "valid":
            # The critic is calibrated on these, and users see its confidence in first candidates.
            part = [row for row in part if row.get("first")]
            part = rng.sample(part, min(len(part), _MOST_VALID))
        write_records(arguments.out / f"{split}.jsonl", part)
        if split == "train":
            write_provenance(arguments.out, "model-labelled rewrites", len(part))
        print(f"{split}: {len(part):,} pairs")


if __name__ == "__main__":
    main()
