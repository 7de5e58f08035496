"""Whether `augment` helps an intent classifier that has five examples an intent."""

import argparse
import csv
import json
import random
import time
from collections import defaultdict
from pathlib import Path
from statistics import mean, stdev

from benchmarks.machine import describe
from otherwords import Candidate, Result, Rewriter
from otherwords.augment import augment_examples
from otherwords.augment.usefulness import right_answers
from otherwords.text.words import change

Rows = list[tuple[str, str]]  # text and intent

_SHOTS, _ADDED = 5, 4
_UNUSED = 4000


def read(folder: Path, split: str) -> Rows:
    """SPLIT.csv with text and category, or SPLIT.jsonl with text and label."""
    (path,) = folder.glob(f"{split}.*")
    with path.open(encoding="utf-8", newline="") as file:
        if path.suffix == ".csv":
            return [(row["text"].strip(), row["category"]) for row in csv.DictReader(file)]
        return [(row["text"], row["label"]) for row in map(json.loads, file)]


def few(rows: Rows, rng: random.Random) -> Rows:
    by_intent = defaultdict(list)
    for row in rows:
        by_intent[row[1]].append(row)
    return [row for own in by_intent.values() for row in rng.sample(own, _SHOTS)]


def _noised(text: str, rng: random.Random) -> str:
    """A tenth of the words, and at least one, swapped or deleted."""
    words, swaps = text.split(), rng.random() < 0.5
    for _ in range(max(1, round(len(words) / 10)) if len(words) > 1 else 0):
        first, second = rng.sample(range(len(words)), 2)
        words[first], words[second] = words[second], words[first]
        if not swaps:
            words[first], words[second] = "", words[first]
    return " ".join(filter(None, words))


def _augmented(rows: Rows, rewriter: Rewriter, listing: Path | None) -> Rows:
    """With `listing`, the added examples are kept there for benchmarks.usable."""
    start = time.perf_counter()
    added = augment_examples(rows, _ADDED, rewriter=rewriter)
    print(
        f"{len(added)} added, at {len(rows) / (time.perf_counter() - start):.1f} examples a second"
    )
    if listing:
        results = (
            Result(a.source, [Candidate(a.text, 0, change(a.source, a.text), a.confidence)])
            for a in added
        )
        with listing.open("a", encoding="utf-8") as file:
            file.writelines(json.dumps(result.to_dict()) + "\n" for result in results)
    return rows + [(addition.text, addition.label) for addition in added]


def accuracy(train: Rows, test: Rows) -> float:
    return 100 * mean(right_answers(train, test))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", help="each with a train and a test file")
    parser.add_argument("--unused", action="store_true", help="score on unused training rows")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--model", default="built-in")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--added", type=Path, help="append the added examples to this file")
    args = parser.parse_args()
    print(describe("scikit-learn"))
    rewriter, gains = Rewriter.load(args.model, threads=args.threads), []
    for folder in args.folders:
        every, scores = read(folder, "train"), defaultdict(list)
        for seed in range(args.seeds):
            rows = few(every, rng := random.Random(seed))
            others = sorted({*every} - {*rows})
            test = rng.sample(others, _UNUSED) if args.unused else read(folder, "test")
            noised = [(_noised(text, rng), intent) for text, intent in rows * _ADDED]
            trains = {"originals": rows, "repeated": rows * (1 + _ADDED)}
            trains |= {
                "swaps and deletions": rows + noised,
                "augment": _augmented(rows, rewriter, args.added),
            }
            for name, train in trains.items():
                scores[name].append(accuracy(train, test))
        gain = [a - b for a, b in zip(scores["augment"], scores["repeated"], strict=True)]
        for name, own in (scores | {"gain over repeated": gain}).items():
            spread = f" (s.d. {stdev(own):.2f})" if len(own) > 1 else ""
            print(f"{folder.name}, {name}: {mean(own):.2f}{spread}", flush=True)
        gains += gain
    print(f"Mean gain over repeated: {mean(gains):.2f}")


if __name__ == "__main__":
    main()
