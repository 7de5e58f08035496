"""Draws a generator's candidates for readers to mark, favouring those the critic is unsure of.

    python -m distillation.candidates SOURCES OUT --model DIR [--critic DIR] --range FROM TO

OUT is a folder of shards. A shard that exists is not made again, so the command resumes.
"""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from distillation.records import Record, read_records, write_records
from otherwords import Rewriter
from otherwords.bundle import Bundle
from otherwords.models.loading import load_model
from otherwords.models.torch_engine import TorchEngine
from otherwords.rewriting.source import Passage

_SHARD = 48  # sources, all rewritten with one entry of the settings below
_KEPT = 3  # candidates of a source
_SETTINGS: list[dict[str, Any]] = [
    *({}, {"style": "formal"}, {"strength": 0.7}, {"style": "casual"}, {}),
    *({"style": "simple"}, {"strength": 0.7}, {"style": "short"}, {}),
    {"search": "sample", "temperature": 0.7, "top_k": 20},
]


def draw(rewriter: Rewriter, sources: Sequence[str], settings: dict[str, Any]) -> Iterator[Record]:
    """Yields each source's best candidate by the critic, and those nearest to even odds."""
    if settings.get("style") not in rewriter.styles:
        settings = {name: value for name, value in settings.items() if name != "style"}
    pipeline = rewriter._pipeline(1, settings | {"min_confidence": 0})
    del pipeline.attempts[1:]
    for result in pipeline.rewrite([Passage(source) for source in sources], extra=8):
        unsure = sorted(result.candidates[1:], key=lambda c: abs((c.confidence or 0) - 0.5))
        for rank, candidate in enumerate([*result.candidates[:1], *unsure][:_KEPT]):
            record = {"source": result.source, "text": candidate.text, "first": rank == 0}
            yield record | {
                "style": settings.get("style", ""),
                "confidence": candidate.confidence,
                "score": candidate.score,
            }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", type=Path, help="JSON Lines with a source key.")
    parser.add_argument("out", type=Path)
    parser.add_argument("--model", required=True)
    parser.add_argument("--critic")
    parser.add_argument("--range", type=int, nargs=2, required=True)
    parser.add_argument("--threads", type=int)
    parser.add_argument("--device", help="Such as cuda, to generate there with torch.")
    arguments = parser.parse_args()
    rewriter = Rewriter.load(arguments.model, threads=arguments.threads, critic=arguments.critic)
    if arguments.device:
        model = load_model(Bundle.find(arguments.model)).to(arguments.device)
        rewriter._generator.get().engine = TorchEngine(model)
    sources = [record["source"] for record in read_records(arguments.sources)]
    for shard, start in enumerate(range(*arguments.range, _SHARD)):
        path = arguments.out / f"{start:06}.jsonl"
        if not path.exists():
            drawn = draw(
                rewriter, sources[start : start + _SHARD], _SETTINGS[shard % len(_SETTINGS)]
            )
            write_records(
                path, (record | {"model": Path(arguments.model).name} for record in drawn)
            )


if __name__ == "__main__":
    main()
