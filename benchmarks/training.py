"""Training speed: seq2seq beside JoeyNMT, and what the planner and DAgger cost."""

import argparse
from pathlib import Path
from statistics import harmonic_mean
from tempfile import TemporaryDirectory

import torch

from benchmarks import joey
from benchmarks.machine import describe, run_command
from otherwords.bundle import Bundle
from otherwords.training.logs import read_log


def _train(recipe: str, args: argparse.Namespace, out: Path, *settings: str) -> tuple[float, float]:
    """Target tokens a second, and the last validation loss."""
    changes = [part for setting in settings for part in ("--set", setting)]
    place = ["--data", args.data, "--out", out, "--overwrite", "--threads", args.threads]
    run_command(["train", recipe, *place, *changes])
    log = read_log(out)
    return harmonic_mean(r["tokens_per_second"] for r in log if r["split"] == "train"), log[-1][
        "nll"
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder of splits, such as Quora's")
    parser.add_argument("--steps", type=int, default=400)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--only", choices=["peer", "parts"])
    args = parser.parse_args()
    torch.set_num_threads(args.threads)
    print(f"{describe('torch', 'joeynmt')}, {args.threads} threads")
    with TemporaryDirectory() as first, TemporaryDirectory() as second:
        out = Path(first)
        if args.only != "parts":
            ours = _train("seq2seq", args, out, f"training.steps={args.steps}")
            seconds = Bundle(out).manifest.figures["seconds"]
            theirs = joey.train_for(seconds, args.data, Bundle(out), Path(second))
            for name, (speed, loss) in (("seq2seq", ours), ("JoeyNMT", theirs)):
                print(f"{name}: {speed:,.0f} tokens/s, loss {loss:.2f} after {seconds:.0f} s")
            print(f"seq2seq is {ours[0] / theirs[0]:.2f}x as fast")
        if args.only != "peer":
            # All runs see the same batches, and DAgger's inputs are all its own: its dearest case.
            steps = f"training.steps={max(1, args.steps // 8)}"
            dagger = "learning.algorithm=dagger", "learning.alpha=0", "learning.select=loss"
            residual, bag = (_train(name, args, out, steps)[0] for name in ("residual", "bow-topk"))
            print(f"A bow-topk update costs {residual / bag:.2f}x a residual one")
            mle, rolled = (_train("seq2seq", args, out, steps, *own)[0] for own in ((), dagger))
            print(f"A DAgger update costs {mle / rolled:.2f}x an MLE one")


if __name__ == "__main__":
    main()
