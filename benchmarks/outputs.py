"""Writes the rewrites that the model card's figures are read from, a file for each system.

    python -m benchmarks.outputs SENTENCES WRITTEN FOLDER [--only NAME...]

SENTENCES has a `source` and its `kind` on each line. WRITTEN holds written rewrites, whose
validation split supplies the required phrases and the wanted words. `benchmarks.usable` takes the
files from here.
"""

import argparse
import random
import time
from collections.abc import Container, Iterator, Sequence
from itertools import islice, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from distillation.records import Record, read_records, write_records
from otherwords import Rewriter
from otherwords.bundle import Bundle
from otherwords.rewriting.source import Passage
from otherwords.search.engine import SURE, BagEdit
from otherwords.text.english import stem, weight
from otherwords.text.words import words

_SAMPLE = 100
_LONG = 14  # words; a shorter sentence can seldom be made simpler or shorter
_WAYS = ("word-unasked", "word-in-bag", "word-preferred")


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
        "empty-bag": System(every, {"bag": []}),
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


def wanted_words(written: Sequence[Record], planned: Container[str]) -> Iterator[tuple[str, str]]:
    """Yields sources, each with a word of its rewrite that it lacks and that a bag can hold."""
    for row in written:
        if row["split"] == "valid" and row.get("close"):
            known = set(map(stem, words(row["source"])))
            new = (w for w in words(row["close"]) if weight(w) == 1 and stem(w) not in known)
            if word := next((word for word in new if word in planned), None):
                yield row["source"], word


def with_word(rewriter: Rewriter, source: str, word: str, way: str) -> Record:
    """Asks for a word in one of `_WAYS`: not at all, through the bag alone, or with `prefer`."""
    pipeline = rewriter._pipeline(1, {"prefer": word} if way == "word-preferred" else {})
    if way == "word-in-bag":
        pipeline.constraints.bag = BagEdit({pipeline.generator.lexicon.planned[word]: SURE})
    return pipeline.rewrite([Passage(source)])[0].to_dict() | {"wanted": word}


def _outputs(name: str, known: dict[str, System], arguments: argparse.Namespace) -> list[Record]:
    if name in ("required", *_WAYS):
        rewriter = Rewriter.load(threads=arguments.threads)
        written = read_records(arguments.written)
        if name == "required":
            phrases = islice(required_phrases(written), _SAMPLE)
            return [rewriter.rewrite(text, require=phrase).to_dict() for text, phrase in phrases]
        wanted = islice(wanted_words(written, Bundle.find(None).words()), _SAMPLE)
        return [with_word(rewriter, source, word, name) for source, word in wanted]
    sources, options, model = known[name]
    rewriter = Rewriter.load(model, threads=arguments.threads)
    return [result.to_dict() for result in rewriter.rewrite_many(sources, **options)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("sentences", "written", "folder"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--only", nargs="+", help="The systems to run.")
    parser.add_argument("--threads", type=int)
    arguments = parser.parse_args()
    known = systems(read_records(arguments.sentences))
    for name in arguments.only or [*known, "required", *_WAYS]:
        start = time.perf_counter()
        results = _outputs(name, known, arguments)
        write_records(arguments.folder / f"{name}.jsonl", results)
        print(f"{name}: {len(results)} in {time.perf_counter() - start:.0f} s", flush=True)


if __name__ == "__main__":
    main()
