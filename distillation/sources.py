"""Draws the unpaired sentences that candidates and further written rewrites are made from.

    python -m distillation.sources SENTENCES OUT --without FILE...

SENTENCES is a gzipped TSV file of register, origin and text, in a shuffled order.
"""

import argparse
import gzip
import random
from collections import defaultdict, deque
from itertools import islice
from pathlib import Path

from distillation.records import Record, read_records, write_records

_WEIGHTS = {"news": 22, "chat": 18, "question": 17, "request": 17}
_WEIGHTS |= {"work": 8, "wiki": 7, "fiction": 6, "textbook": 5}
_TYPED_IN_HASTE_RATE = {"request": 0.35, "question": 0.05}  # lower case, and no closing mark
_LINES_READ = 400_001
_LEAST_WORDS, _MOST_WORDS = 4, 34


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sentences", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--without", type=Path, nargs="*", default=[], help="Sources to skip.")
    parser.add_argument("--size", type=int, default=40_000)
    arguments = parser.parse_args()
    used = {record["source"] for record in read_records(*arguments.without)}
    by_register: dict[str, deque[Record]] = defaultdict(deque)
    with gzip.open(arguments.sentences, "rt", encoding="utf-8") as file:
        for line in islice(file, _LINES_READ):
            register, origin, text = line.rstrip("\n").split("\t", 2)
            if (
                text not in used
                and "|" not in text
                and _LEAST_WORDS <= len(text.split()) <= _MOST_WORDS
            ):
                by_register[register].append(
                    {"source": text, "register": register, "origin": origin}
                )
    rng, drawn = random.Random(0), []
    for _ in range(arguments.size):
        register = rng.choices(list(_WEIGHTS), list(_WEIGHTS.values()))[0]
        record = by_register[register].popleft()
        if register in _TYPED_IN_HASTE_RATE and rng.random() < _TYPED_IN_HASTE_RATE[register]:
            record["source"] = record["source"].lower().rstrip(".?!")
        drawn.append(record)
    write_records(arguments.out, drawn)


if __name__ == "__main__":
    main()
