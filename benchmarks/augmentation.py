"""Whether `augment` helps an intent classifier that has five examples an intent."""

import argparse
import csv
import json
import random
from collections import defaultdict
from pathlib import Path
from statistics import mean, stdev
from tempfile import TemporaryDirectory

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from benchmarks.machine import describe
from otherwords import Rewriter
from otherwords.augment import augment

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


def _augmented(rows: Rows, rewriter: Rewriter) -> Rows:
    with TemporaryDirectory() as name:
        lines = (json.dumps({"text": text, "label": intent}) + "\n" for text, intent in rows)
        Path(name, "few.jsonl").write_text("".join(lines), encoding="utf-8")
        augment(Path(name, "few.jsonl"), Path(name, "more.jsonl"), _ADDED, rewriter=rewriter)
        return read(Path(name), "more")


def accuracy(train: Rows, test: Rows) -> float:
    model = make_pipeline(TfidfVectorizer(ngram_range=(1, 2)), LogisticRegression(max_iter=1000))
    model.fit(*zip(*train, strict=True))
    return 100 * float(model.score(*zip(*test, strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", help="each with a train and a test file")
    parser.add_argument("--unused", action="store_true", help="score on unused training rows")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--model", default="built-in")
    parser.add_argument("--threads", type=int, default=2)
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
            trains |= {"swaps and deletions": rows + noised, "augment": _augmented(rows, rewriter)}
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
