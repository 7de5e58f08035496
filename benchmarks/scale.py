"""Time and memory at scale: reading and training on made-up pairs, `analyze`, and long files."""

import argparse
import json
import random
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.machine import describe, run_command
from otherwords.bundle import Bundle
from otherwords.data.reading import read_examples
from otherwords.text.tokenizer import SPACE
from otherwords.training.assembly import assemble_new, encode_split
from otherwords.training.corpus import Corpus
from otherwords.training.recipe_files import read_recipe
from otherwords.training.token_cache import TokenCache

_FRAMES = "I want to buy {1} {0}.", "How do I fix {0} {1}?", "We need {0} {1} today."


def _write_pairs(path: Path, rows: int, words: list[str]) -> None:
    rng = random.Random(rows)
    with path.open("w") as file:
        for _ in range(rows):
            print(*(" ".join(rng.choices(words, k=11)) + "?" for _ in "ab"), sep="\t", file=file)


def _check(folder: Path, words: list[str], model: str) -> None:
    for rows in (150_000, 1_500_000):
        _write_pairs(folder / "train.tsv", rows, words)
        _report(f"data check, {rows:,} pairs", ["data", "check", folder])


def _train(folder: Path, words: list[str], model: str) -> None:
    _write_pairs(folder / "train.tsv", 1_500_000, words)
    options = ["--data", folder, "--out", folder / "run", "--set", "training.steps=20"]
    _report("bow-topk, 20 updates on 1,500,000 pairs", ["train", "bow-topk", *options])


def _encode(folder: Path, words: list[str], model: str) -> None:
    """Times the part of a run's start that turns its pairs into token ids."""
    _write_pairs(folder / "train.tsv", 1_500_000, words)
    recipe, _ = read_recipe("bow-topk", {})
    corpus = Corpus(read_examples([folder / "train.tsv"]), [], [], [])
    assembly, cache = assemble_new(recipe, corpus), TokenCache(folder)
    for occasion in ("at first", "on resuming"):
        start = time.perf_counter()
        cached = cache.load()
        pairs = encode_split(corpus, assembly, "training", cached)
        if not cached:
            cache.keep(pairs)
        print(f"Encoding {len(pairs):,} pairs {occasion}: {time.perf_counter() - start:.1f} s")


def _analyze(folder: Path, words: list[str], model: str) -> None:
    _write_pairs(folder / "train.tsv", 150_000, words)
    _report("analyze", ["analyze", model, "--data", folder, "--out", folder])
    found = json.loads((folder / "analysis.json").read_text())["models"][0]
    print(f"{found['vectors']:,} vectors of width {found['width']}")


def _rewrite(folder: Path, words: list[str], model: str) -> None:
    """Lines differ from each other, so that no cache can hide a leak."""
    rng = random.Random(0)
    for count in (10_000, 100_000):
        lines = (rng.choice(_FRAMES).format(rng.choice(words), row) for row in range(count))
        (folder / "lines.txt").write_text("\n".join(lines), encoding="utf-8")
        options = ["--fast", "--model", model, "-i", folder / "lines.txt"]
        _report(f"rewrite --fast, {count:,} lines", ["rewrite", *options])


def _report(job: str, arguments: list[object]) -> None:
    seconds, peak = run_command(arguments)
    print(f"{job}: {seconds:.1f} s, {peak:.0f} MB", flush=True)


def main() -> None:
    jobs = {"check": _check, "encode": _encode, "train": _train}
    jobs |= {"analyze": _analyze, "rewrite": _rewrite}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("--model", default="built-in")
    args = parser.parse_args()
    print(describe("numpy"))
    # Words that the model knows, or all its vectors would be alike.
    pieces = Bundle.find(args.model).tokenizer().pieces
    words = [piece[1:] for piece in pieces if piece.startswith(SPACE) and piece[1:].isalpha()]
    with TemporaryDirectory() as name:
        _write_pairs(Path(name, "test.tsv"), 5000, words)
        jobs[args.job](Path(name), words, args.model)


if __name__ == "__main__":
    main()
