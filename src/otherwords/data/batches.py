"""Pairs as compact arrays of token ids, and their seeded, length-bucketed batches."""

import random
import re
from array import array
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from otherwords.data.examples import Example
from otherwords.text.tokenizer import END, PAD, Encoded, Tokenizer
from otherwords.text.words import content_words

Ids = NDArray[np.int64]

NO_WORD = -1
_NO_SPANS: Mapping[int, str] = {}
_COUNTED = 1024  # pairs at a time
_POOL = 50  # batches that are sorted by length together
_NAME_OR_NUMBER = re.compile(r"(?<= )[A-Z]\w+|\b\d\w*")


class PairText(NamedTuple):
    source: str
    reference: str
    spans: Mapping[int, str]


class Batch(NamedTuple):
    source: Ids  # [rows, source length], padded with PAD
    target: Ids  # [rows, target length], padded with PAD
    bag: Ids  # [rows, words], indices of the references' words, padded with NO_WORD
    texts: list[PairText]


class _Ragged:
    def __init__(self) -> None:
        self._values = array("i")
        self._ends = array("q", [0])

    def append(self, row: Iterable[int]) -> None:
        self._values.extend(row)
        self._ends.append(len(self._values))

    def lengths(self) -> Ids:
        return np.diff(self._ends)

    def padded(self, rows: Ids, filler: int) -> Ids:
        parts = [self._values[self._ends[row] : self._ends[row + 1]] for row in rows]
        result = np.full((len(parts), max(1, *map(len, parts))), filler, np.int64)
        for line, part in zip(result, parts, strict=True):
            line[: len(part)] = part
        return result


class EncodedPairs:
    """One pair for each reference of each example, less or cut those over `max_length` tokens.

    In a share `placeholder_rate` of the examples, names and numbers are replaced by placeholders,
    so that the model learns to carry those across.
    """

    def __init__(
        self,
        examples: Iterable[Example],
        tokenizer: Tokenizer,
        bag_words: Mapping[str, int],
        max_length: int,
        placeholder_rate: float = 0.0,
        truncate: bool = False,
    ) -> None:
        self._sources, self._targets, self._bags = _Ragged(), _Ragged(), _Ragged()
        self._texts: list[PairText] = []
        self.too_long = 0
        index = {word: i for i, word in enumerate(bag_words)}
        rng = random.Random(0)
        for example in examples:
            hide = bool(tokenizer.placeholders) and rng.random() < placeholder_rate
            source = _hiding(example, tokenizer, rng) if hide else tokenizer.encode(example.source)
            said = set(content_words(" ".join(example.references))) if index else set()
            said -= {span.casefold() for span in source.spans.values()}
            bag = sorted(index[word] for word in said if word in index)
            for reference in example.references:
                target = tokenizer.encode_target(reference, source)
                if max(len(source.ids), len(target)) > max_length:
                    self.too_long += 1
                    if not truncate:
                        continue
                self._sources.append([*source.ids[:-1][: max_length - 1], END])
                self._targets.append([*target[:-1][: max_length - 1], END])
                self._bags.append(bag)
                self._texts.append(PairText(example.source, reference, source.spans or _NO_SPANS))
        # Target length counts for more: a decoder's padding costs most.
        self._target_lengths = self._targets.lengths()
        self._lengths = self._target_lengths // 2 * max_length + self._sources.lengths()

    def __len__(self) -> int:
        return len(self._lengths)

    def batch(self, rows: Ids) -> Batch:
        return Batch(
            self._sources.padded(rows, PAD),
            self._targets.padded(rows, PAD),
            self._bags.padded(rows, NO_WORD),
            [self._texts[row] for row in rows],
        )

    def target_tokens(self, rows: Ids) -> int:
        return int(self._target_lengths[rows].sum())

    def common_tokens(self, size: int, vocabulary: int) -> list[int]:
        """The `size` tokens that targets most often hold without their source's holding them."""
        counts = np.zeros(vocabulary)
        for rows in self.in_order(_COUNTED) if size else ():
            source, target = self.batch(rows)[:2]
            new = target[~(target[:, :, None] == source[:, None, :]).any(2) & (target != PAD)]
            counts += np.bincount(new[new < vocabulary], minlength=vocabulary)
        counts[END], counts[PAD] = np.inf, -1
        return sorted((-counts).argsort(kind="stable")[: min(size, vocabulary - 1)].tolist())

    def spread(self, size: int) -> Batch:
        """About `size` pairs from all over the data."""
        return self.batch(np.arange(0, len(self), max(1, len(self) // size)))

    def in_order(self, size: int) -> list[Ids]:
        """The rows of each batch, short pairs first."""
        return self._bucketed(np.arange(len(self)), size)

    def shuffled(self, size: int, seed: Sequence[int]) -> list[Ids]:
        """The rows of each batch of one epoch. There are as many as `in_order` gives."""
        rng = np.random.default_rng(seed)
        pools = _cut(rng.permutation(len(self)), size * _POOL)
        batches = [rows for pool in pools for rows in self._bucketed(pool, size)]
        return [batches[i] for i in rng.permutation(len(batches))]

    def _bucketed(self, rows: Ids, size: int) -> list[Ids]:
        return _cut(rows[np.argsort(self._lengths[rows], kind="stable")], size)


def _cut(rows: Ids, size: int) -> list[Ids]:
    return [rows[start : start + size] for start in range(0, len(rows), size)]


def _hiding(example: Example, tokenizer: Tokenizer, rng: random.Random) -> Encoded:
    def shared(found: list[str]) -> list[str]:
        return [word for word in found if all(word in text for text in example.references)]

    spans = shared(_NAME_OR_NUMBER.findall(example.source))
    if not spans:  # code, emoji and foreign words stand where common words do
        common = shared(content_words(example.source))
        spans = rng.sample(common, min(1, len(common)))
    slots = tokenizer.placeholders
    if rng.random() < 0.3:  # or the later placeholders would hardly be trained
        slots = rng.sample(slots, len(slots))
    return tokenizer.encode(example.source, spans, slots)
