"""Time and memory at scale: `data check` on made-up pairs, and `analyze` on a million vectors."""

import argparse
import json
import random
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.machine import describe, run_command
from otherwords.bundle import Bundle
from otherwords.text.tokenizer import SPACE


def _write_pairs(path: Path, rows: int, words: list[str]) -> None:
    rng = random.Random(rows)
    with path.open("w") as file:
        for _ in range(rows):
            print(*(" ".join(rng.choices(words, k=11)) + "?" for _ in "ab"), sep="\t", file=file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", help="also analyse this model")
    args = parser.parse_args()
    print(describe("numpy"))
    # Words that the model knows, or all its vectors would be alike.
    pieces = Bundle.find(args.model).tokenizer().pieces
    words = [piece[1:] for piece in pieces if piece.startswith(SPACE) and piece[1:].isalpha()]
    with TemporaryDirectory() as name:
        folder = Path(name)
        _write_pairs(folder / "test.tsv", 5000, words)
        for rows in (1_500_000, 150_000):
            _write_pairs(folder / "train.tsv", rows, words)
            seconds, peak = run_command(["data", "check", folder])
            print(f"data check, {rows:,} pairs: {seconds:.1f} s, {peak:.0f} MB")
        if args.model:
            seconds, peak = run_command(["analyze", args.model, "--data", folder, "--out", folder])
            found = json.loads((folder / "analysis.json").read_text())["models"][0]
            size = f"{found['vectors']:,} vectors of width {found['width']}"
            print(f"analyze, {size}: {seconds:.1f} s, {peak:.0f} MB")


if __name__ == "__main__":
    main()
