"""Writes the rewrites that the model card's figures are read from, a file for each system.

    python -m benchmarks.outputs SENTENCES WRITTEN FOLDER [--only NAME...]

SENTENCES has a `source` and its `kind` on each line. WRITTEN holds written rewrites, whose
validation split supplies the required phrases. `benchmarks.usable` takes the files from here.
"""

import argparse
import random
import time
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from distillation.records import Record, read_records, write_records
from otherwords import Rewriter
from otherwords.text.english import weight
from otherwords.text.words import words

_SAMPLE = 100
_LONG = 14  # words; a shorter sentence can seldom be made simpler or shorter


class System(NamedTuple):
    """A model with its options, and the sentences that it is tried on."""

    sources: list[str]
    options: dict[str, Any]
    model: str = "built-in"


def systems(sentences: Sequence[Record]) -> dict[str, System]:
    """Gives each style the sentences that it applies to."""

    def sample(kinds: str = "", least_words: int = 0) -> list[str]:
        fitting = [
            row["source"]
            for row in sentences
            if (not kinds or row["kind"] in kinds.split())
            and len(row["source"].split()) >= least_words
        ]
        return random.Random(0).sample(fitting, _SAMPLE)

    every = [row["source"] for row in sentences]
    return {
        "built-in": System(every, {}),
        "built-in-small": System(every, {}, "built-in-small"),
        "fast": System(every, {"fast": True}),
        "no-critic": System(every, {"guards": False, "search": "greedy"}),
        "formal": System(sample("request talk"), {"style": "formal"}),
        "casual": System(sample("news prose"), {"style": "casual"}),
        "simple": System(sample(least_words=_LONG), {"style": "simple"}),
        "short": System(sample(least_words=_LONG), {"style": "short"}),
        "three": System(sample(), {"n": 3}),
    }


def required_phrases(written: Sequence[Record]) -> Iterator[tuple[str, str]]:
    """Yields sources, each with two adjacent words of its rewrite that it lacks."""
    for row in written:
        if row["split"] == "valid" and row.get("close"):
            known = set(words(row["source"]))
            for pair in pairwise(row["close"].split()):
                is_new = all(w.isalpha() and w.islower() and w not in known for w in pair)
                if is_new and any(weight(word) == 1 for word in pair):
                    yield row["source"], " ".join(pair)
                    break


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("sentences", "written", "folder"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--only", nargs="+", help="The systems to run, or `required`.")
    parser.add_argument("--threads", type=int)
    arguments = parser.parse_args()
    known = systems(read_records(arguments.sentences))
    for name in arguments.only or [*known, "required"]:
        start = time.perf_counter()
        if name == "required":
            rewriter = Rewriter.load(threads=arguments.threads)
            phrases = list(required_phrases(read_records(arguments.written)))[:_SAMPLE]
            results = [rewriter.rewrite(source, require=phrase) for source, phrase in phrases]
        else:
            sources, options, model = known[name]
            rewriter = Rewriter.load(model, threads=arguments.threads)
            results = list(rewriter.rewrite_many(sources, **options))
        write_records(arguments.folder / f"{name}.jsonl", (result.to_dict() for result in results))
        print(f"{name}: {len(results)} in {time.perf_counter() - start:.0f} s", flush=True)


if __name__ == "__main__":
    main()
