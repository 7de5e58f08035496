"""The built-in model's speed beside CTranslate2 and transformers, and its cold start."""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory

from benchmarks.machine import describe, run_command
from benchmarks.peers import BEAM, CTranslate2, Peer, Transformers
from otherwords import Rewriter
from otherwords.data.reading import read_examples

_ALONE = 25  # sentences that are also timed one at a time


def _seconds(work: Callable[[slice], object], rows: slice) -> float:
    start = time.perf_counter()
    work(rows)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sentences", type=Path, help="one sentence a line, or any file of pairs")
    parser.add_argument("--model", default="built-in")
    parser.add_argument("--threads", type=int, default=2)
    args = parser.parse_args()
    texts = [example.source for example in read_examples([args.sentences], unpaired=True)]
    print(f"{describe('onnxruntime', 'ctranslate2', 'transformers')}, {args.threads} threads")

    for flags in ([], ["--fast"]):
        starts = [
            run_command(["rewrite", "--model", args.model, *flags, texts[0]]) for _ in range(3)
        ]
        seconds, peaks = zip(*starts, strict=True)
        print(f"Cold start {' '.join(flags)}: {median(seconds):.2f} s, {max(peaks):.0f} MB")

    ours = Rewriter.load(args.model, threads=args.threads)
    small = Rewriter.load("built-in-small", threads=args.threads)
    with TemporaryDirectory() as name:
        folder = Path(name)
        peers: dict[str, Peer] = {
            "CTranslate2 int8": CTranslate2(args.threads, 1, folder),
            "the same, a batch a thread": CTranslate2(1, args.threads, folder),
            "transformers": Transformers(args.threads),
        }
        lengths = [len(ids) for ids in peers["transformers"].tokenizer(texts)["input_ids"]]
        print(f"{len(texts)} sentences of {mean(lengths):.1f} tokens; the peers' beam is {BEAM}")
        engines: dict[str, Callable[[slice], object]] = {
            "otherwords": lambda rows: list(ours.rewrite_many(texts[rows])),
            "built-in-small": lambda rows: list(small.rewrite_many(texts[rows])),
            "--fast": lambda rows: list(ours.rewrite_many(texts[rows], fast=True)),
        }
        for name, peer in peers.items():
            engines[name] = lambda rows, peer=peer: peer.rewrite(texts[rows], lengths[rows])
        for name, work in engines.items():
            work(slice(24))
            rate = len(texts) / _seconds(work, slice(None))
            rows = range(0, len(texts), max(1, len(texts) // _ALONE))
            alone = [1000 * _seconds(work, slice(row, row + 1)) for row in rows]
            print(
                f"{name}: {rate:.1f} sentences/s; one sentence {median(alone):.0f} ms "
                f"(mean {mean(alone):.0f})"
            )


if __name__ == "__main__":
    main()
