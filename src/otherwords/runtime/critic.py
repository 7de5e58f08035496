"""Runs a critic: the chance that a reader would use a rewrite as it is."""

from collections.abc import Sequence
from typing import NamedTuple

from otherwords import bundle
from otherwords.errors import ModelError
from otherwords.runtime.graph import Graph
from otherwords.search.job import pad
from otherwords.text.pair_tokenizer import PAIR_PAD, PairTokenizer

_BATCH_TOKENS = 640  # larger batches fall out of the processor's cache
_LONGEST_TOKEN = 100  # characters; spares tokenising a text that is far too long


class Verdict(NamedTuple):
    """What a critic makes of one pair. Each figure is a probability."""

    confidence: float  # that the rewrite means the same, reads well and is no mere copy
    styles: dict[str, float]  # that it is in each style, supposing that it is sound


class Critic:
    """A cross-encoder on disk, ready to score pairs. Threads may share it."""

    def __init__(self, critic: bundle.CriticBundle, threads: int | None) -> None:
        self.manifest = critic.manifest
        self._graph = Graph(critic.read(bundle.SCORE_GRAPH), critic.int8_weights(), threads)
        serialised = critic.read(bundle.TOKENIZER)
        try:
            self._tokenizer = PairTokenizer(serialised.decode())
        except Exception as error:  # tokenizers raises plain Exception
            path = critic.folder / bundle.TOKENIZER
            raise ModelError(f"{path} is not valid. Get the critic again.") from error

    def score(self, pairs: Sequence[tuple[str, str]]) -> list[Verdict | None]:
        """Returns a verdict for each (source, rewrite) pair, or None where it is too long."""
        limit = self.manifest.max_length
        cut = limit * _LONGEST_TOKEN
        rows = self._tokenizer.encode(
            [_readable(source[:cut], text[:cut]) for source, text in pairs]
        )
        waiting = [
            i
            for i, row in enumerate(rows)
            if len(row) <= limit and len(max(pairs[i], key=len)) <= cut
        ]
        waiting.sort(key=lambda i: -len(rows[i]))
        verdicts: list[Verdict | None] = [None] * len(pairs)
        while waiting:
            size = max(1, _BATCH_TOKENS // len(rows[waiting[0]]))
            batch, waiting = waiting[:size], waiting[size:]
            outputs = self._graph.run({"tokens": pad([rows[i] for i in batch], PAIR_PAD)})
            for i, (confidence, *styles) in zip(
                batch, outputs["probabilities"].tolist(), strict=True
            ):
                verdicts[i] = Verdict(
                    confidence, dict(zip(self.manifest.styles, styles, strict=True))
                )
        return verdicts


def _readable(source: str, rewrite: str) -> tuple[str, str]:
    """A vocabulary spells text in capitals letter by letter, so such a pair loses them."""
    if source.isupper() and rewrite.isupper():
        return source.capitalize(), rewrite.capitalize()
    return source, rewrite
