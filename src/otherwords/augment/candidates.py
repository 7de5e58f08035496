"""Rewrites each example plainly and in the model's styles, so that there is much to choose from."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from otherwords.rewriting.result import Candidate
from otherwords.rewriting.rewriter import Rewriter
from otherwords.rewriting.source import Passage

# Users of a bot write in both of these registers, and their words differ the most.
_STYLES = ("casual", "formal")
_SPARE_CANDIDATES = 16


def gather(
    rewriter: Rewriter, passages: Sequence[Passage], n: int, options: Mapping[str, Any]
) -> Iterator[list[Candidate]]:
    """Yields each example's distinct candidates. Each style gets just one search."""
    pipelines = [rewriter._pipeline(n, options)]
    pipelines[0].search_again_only_if_too_few()
    if not (options.get("style") or options.get("fast")):
        for style in (style for style in _STYLES if style in rewriter.styles):
            pipelines.append(rewriter._pipeline(1, {**options, "style": style}))
            del pipelines[-1].attempts[1:]
    streams = [pipeline.stream(passages, _SPARE_CANDIDATES) for pipeline in pipelines]
    for results in zip(*streams, strict=True):
        candidates = (candidate for result in results for candidate in result.candidates)
        yield list({candidate.text: candidate for candidate in candidates}.values())
