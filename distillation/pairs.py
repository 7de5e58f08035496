"""Makes the generator's training folder from written rewrites and its own corrected ones.

python -m distillation.pairs OUT WRITTEN... [--part FROM TO] [--marked FILE...] [--unseen DIR...]
"""

import argparse
import random
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from distillation.records import Record, fraction_of, read_records, write_provenance, write_records
from otherwords.text.words import change

STYLES = ("formal", "casual", "simple", "short")
KINDS = ("close", "free", *STYLES)

_LEAST_CHANGE = 0.15
_MOST_SHORT_WORDS = 0.85  # of the source's, for a `short` rewrite
_TYPED_IN_HASTE_RATE = 0.14  # of short sources, which lose their capitals and their last mark
_HEADING_RATE = 0.04  # of short statements, which lose their full stop on both sides
_SHORT_SOURCE = 16  # words
_MOST_CONTRAST = 0.3  # the change between a sound rewrite and a faulty one that it is preferred to
_HELD_OUT_SHARE = 0.03  # of those contrasts, for validation
_VALIDATION_PAIRS = 192


def pairs_of(record: Record, kinds: Sequence[str] = KINDS) -> Iterator[Record]:
    """Yields a pair for each of a source's rewrites that changes enough to teach something."""
    source = record["source"]
    length = len(source.split())
    for kind in kinds:
        target = record.get(kind)
        if not target or change(source, target) < _LEAST_CHANGE:
            continue
        if kind == "short" and len(target.split()) > _MOST_SHORT_WORDS * length:
            continue
        typed, rejected, draw = source, record.get("rejected", ""), fraction_of(source + kind)
        if length <= _SHORT_SOURCE and draw < _TYPED_IN_HASTE_RATE:
            typed = source.lower().rstrip(".?!")
        elif length <= _SHORT_SOURCE and draw > 1 - _HEADING_RATE and source.endswith("."):
            typed, target, rejected = (t.removesuffix(".") for t in (source, target, rejected))
        pair = {"source": typed, "reference": target, "style": kind if kind in STYLES else ""}
        yield pair | ({"rejected": rejected} if rejected else {})


def lessons(marked: Sequence[Record]) -> Iterator[Record]:
    """Yields what one source's marked candidates teach, as written rows.

    A sound rewrite is preferred to a faulty one only where the two are nearly alike. Otherwise
    the faulty one's good edits would be blamed too.
    """
    source, kind = marked[0]["source"], marked[0]["style"] or "close"
    corrections = [row["corrected"] for row in marked if "corrected" in row]
    approved = [row["text"] for row in marked if row["mark"] == "y"]
    contrasts = [
        (distance, sound, row["text"])
        for sound in approved + corrections
        for row in marked
        if row["mark"] != "y" and change(source, sound) >= _LEAST_CHANGE
        if 0 < (distance := change(sound, row["text"])) <= _MOST_CONTRAST
    ]
    if contrasts:
        _, sound, faulty = min(contrasts)
        yield {"source": source, kind: sound, "rejected": faulty}
    elif corrections:
        yield {"source": source, kind: corrections[0]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("written", type=Path, nargs="+", help="The first holds the valid split.")
    parser.add_argument(
        "--part", type=float, nargs=2, default=(0, 1), help="Use this range of the first file."
    )
    parser.add_argument(
        "--other-share", type=float, default=1, help="Of its rewrites but the close ones, use this."
    )
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS, help="Of that file.")
    parser.add_argument("--marked", type=Path, nargs="*", default=[], help="From the sheets stage.")
    parser.add_argument(
        "--unseen", type=Path, nargs="*", default=[], help="Leave out the pairs of these folders."
    )
    arguments = parser.parse_args()
    first, (start, end) = read_records(arguments.written[0]), arguments.part
    train = [
        pair
        for record in first
        if record["split"] == "train"
        for kind in arguments.kinds
        if kind == "close" or fraction_of(kind + record["source"]) < arguments.other_share
        for pair in pairs_of(record, [kind])
        if start <= fraction_of(pair["reference"]) < end
    ]
    train += [pair for record in read_records(*arguments.written[1:]) for pair in pairs_of(record)]
    taught = [
        pair
        for _, rows in groupby(read_records(*arguments.marked), itemgetter("source"))
        for lesson in lessons(list(rows))
        for pair in pairs_of(lesson)
    ]
    held_out = [p for p in taught if "rejected" in p and fraction_of(p["source"]) < _HELD_OUT_SHARE]
    train += [pair for pair in taught if pair not in held_out]
    earlier = read_records(*(folder / "train.jsonl" for folder in arguments.unseen))
    seen = {pair["reference"] for pair in earlier}
    train = [pair for pair in train if pair["reference"] not in seen]
    # A tokenizer lists styles in the order of their first use.
    train.sort(key=lambda pair: ("", *STYLES).index(pair["style"]))
    valid = [pair for record in first if record["split"] == "valid" for pair in pairs_of(record)]
    write_records(arguments.out / "train.jsonl", train)
    write_records(
        arguments.out / "valid.jsonl", random.Random(0).sample(valid, _VALIDATION_PAIRS) + held_out
    )
    write_provenance(arguments.out, "model-written rewrites", len(train))
    print(f"Wrote {len(train):,} training pairs.")


if __name__ == "__main__":
    main()
