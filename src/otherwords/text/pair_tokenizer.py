"""Encodes a source and a rewrite as the one sequence that a critic reads."""

import json
import math
from collections.abc import Iterable, Sequence
from pathlib import Path

import tokenizers
from tokenizers import models, normalizers, pre_tokenizers

from otherwords.text.vocabulary import count_pieces

PAIR_PAD, PAIR_START, PAIR_SEPARATOR, PAIR_UNKNOWN = range(4)  # as in DeBERTa-v3

_SPECIAL_COUNT = 4
_PRIOR_WEIGHT = 0.3  # of the pretrained frequencies, against those of the given texts
_LATIN_END = "\u0250"


class PairTokenizer:
    """Gives `[start] source [separator] rewrite [separator]`."""

    def __init__(self, serialised: str) -> None:
        self.serialised = serialised
        self._inner = tokenizers.Tokenizer.from_str(serialised)
        self.size: int = self._inner.get_vocab_size()

    def encode(self, pairs: Sequence[tuple[str, str]]) -> list[list[int]]:
        """Returns the ids of each (source, rewrite) pair, however long it is."""
        texts = dict.fromkeys(text for pair in pairs for text in pair)
        ids = {text: self._inner.encode(" ".join(text.split())).ids for text in texts}
        return [
            [PAIR_START, *ids[source], PAIR_SEPARATOR, *ids[rewrite], PAIR_SEPARATOR]
            for source, rewrite in pairs
        ]


def cut_pair_tokenizer(
    file: Path, texts: Iterable[str], size: int
) -> tuple[PairTokenizer, list[int]]:
    """Keeps the `size` pieces of a pretrained vocabulary that `texts` need most.

    Also returns each kept piece's row in the pretrained embedding.
    """
    scored = json.loads(file.read_text(encoding="utf-8"))["model"]["vocab"]
    counts = count_pieces(file, texts)
    prior = _PRIOR_WEIGHT * max(counts.total(), 1)

    def need(token: int) -> float:
        piece, log_probability = scored[token][0], float(scored[token][1])
        if len(piece) == 1 and (piece < _LATIN_END or counts[token]):
            return math.inf  # single letters spell whatever was cut
        return counts[token] + prior * math.exp(log_probability) * (log_probability < 0)

    ordinary = sorted(range(_SPECIAL_COUNT, len(scored)), key=need, reverse=True)
    kept = sorted(ordinary[: size - _SPECIAL_COUNT])
    # No piece of real text holds a space, so typing `[SEP]` cannot produce a separator.
    pieces = [(f" {piece}", 0.0) for piece, _ in scored[:_SPECIAL_COUNT]]
    inner = tokenizers.Tokenizer(
        models.Unigram(pieces + [tuple(scored[token]) for token in kept], PAIR_UNKNOWN, False)
    )
    inner.normalizer = normalizers.NFKC()
    inner.pre_tokenizer = pre_tokenizers.Metaspace()
    return PairTokenizer(inner.to_str()), [*range(_SPECIAL_COUNT), *kept]
