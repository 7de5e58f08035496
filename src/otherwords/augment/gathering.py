"""Rewrites each example in several ways, so that there is much to choose from."""

from collections.abc import Iterator, Sequence
from itertools import islice

from otherwords.augment.carrying import Carrier
from otherwords.rewriting import Rewriter
from otherwords.rewriting.draft import Marked
from otherwords.rewriting.options import OptionValues
from otherwords.text.words import words

_BOLDER = 1.7  # times the strength
_STEERED = 2  # words for each example
# Few ways exist to say "yes please", and search would go on to make some up.
_SHORT, _LEAST_SCORE = 3, -5.0


def gather(
    rewriter: Rewriter,
    carriers: Sequence[Carrier],
    wanted: Sequence[Sequence[str]],
    n: int,
    options: OptionValues,
) -> Iterator[list[str]]:
    """Each example's candidates, best first. Some are steered towards its `wanted` words."""
    mild = [
        [Marked(carrier.text, carrier.fixed, word) for word in ("", *own[:_STEERED])]
        for carrier, own in zip(carriers, wanted, strict=True)
    ]
    bold = [
        [*own, Marked(c.text, c.with_keywords())] for own, c in zip(mild, carriers, strict=True)
    ]
    streams = [
        (ways, rewriter._rewrite_marked((way for own in ways for way in own), n, options, bolder))
        for ways, bolder in ((mild, 1.0), (bold, _BOLDER))
    ]
    for index, carrier in enumerate(carriers):
        results = [result for ways, own in streams for result in islice(own, len(ways[index]))]
        best = sorted((c for result in results for c in result.candidates), key=lambda c: -c.score)
        if len(words(carrier.text)) <= _SHORT:
            best = [candidate for candidate in best if candidate.score > _LEAST_SCORE]
        yield list(dict.fromkeys(candidate.text for candidate in best))
