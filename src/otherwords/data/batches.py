"""Pairs as compact arrays of token ids, and their seeded, length-bucketed batches."""

from abc import ABC, abstractmethod
from array import array
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from otherwords.data.encoding import PairEncoder, PairFormat
from otherwords.data.examples import Example
from otherwords.text.masking import MaskedText
from otherwords.text.tokenizer import END, PAD, UNKNOWN, Tokenizer

Ids = NDArray[np.int64]

NO_WORD = -1
_COUNTED = 1024  # pairs at a time
_POOL = 50  # batches that are sorted by length together


class PairText(NamedTuple):
    """A pair's texts, which rewards compare a roll-out with."""

    source: str
    reference: str
    masked: MaskedText | None  # None where the tokenizer alone can decode a rewrite


class Batch(NamedTuple):
    """Padded token ids of some pairs."""

    source: Ids  # [rows, source length], padded with PAD
    target: Ids  # [rows, target length], padded with PAD
    bag: Ids  # [rows, words], indices of the references' words, padded with NO_WORD
    texts: list[PairText]
    rejected: Ids | None = None  # like `target`; a row that has no rejected rewrite is all PAD


class _Ragged:
    """Rows of unequal length in one compact array."""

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


class BucketedRows(ABC):
    """A data set whose batches hold rows of like length. `lengths` sorts its rows."""

    def __init__(self, lengths: Ids) -> None:
        self._lengths = lengths

    def __len__(self) -> int:
        return len(self._lengths)

    @abstractmethod
    def batch(self, rows: Ids) -> Batch:
        """Returns the given rows, padded."""

    @abstractmethod
    def target_tokens(self, rows: Ids) -> int:
        """Returns how many predictions the loss of these rows is a mean of."""

    def spread(self, size: int) -> Batch:
        """Returns about `size` rows from all over the data."""
        return self.batch(np.arange(0, len(self), max(1, len(self) // size)))

    def in_order(self, size: int) -> list[Ids]:
        """Returns the rows of each batch, short ones first."""
        return self._bucketed(np.arange(len(self)), size)

    def shuffled(self, size: int, seed: Sequence[int]) -> list[Ids]:
        """Returns the rows of each batch of one epoch. There are as many as `in_order` gives."""
        rng = np.random.default_rng(seed)
        pools = _cut(rng.permutation(len(self)), size * _POOL)
        batches = [rows for pool in pools for rows in self._bucketed(pool, size)]
        return [batches[i] for i in rng.permutation(len(batches))]

    def _bucketed(self, rows: Ids, size: int) -> list[Ids]:
        return _cut(rows[np.argsort(self._lengths[rows], kind="stable")], size)


class EncodedPairs(BucketedRows):
    """One pair for each reference of each example, less or cut those over `max_length` tokens."""

    def __init__(
        self,
        examples: Iterable[Example],
        tokenizer: Tokenizer,
        bag_words: Mapping[str, int],
        max_length: int,
        form: PairFormat | None = None,
        truncate: bool = False,
    ) -> None:
        self._sources, self._targets, self._bags = _Ragged(), _Ragged(), _Ragged()
        self._rejected = _Ragged()
        self._texts: list[PairText] = []
        self.too_long = 0
        encoder = PairEncoder(tokenizer, bag_words, form or PairFormat())
        for example in examples:
            for pair in encoder.encode(example):
                if max(len(pair.source), len(pair.target)) > max_length:
                    self.too_long += 1
                    if not truncate:
                        continue
                self._sources.append([*pair.source[:-1][: max_length - 1], END])
                self._targets.append([*pair.target[:-1][: max_length - 1], END])
                self._bags.append(pair.bag)
                self._rejected.append(pair.rejected if len(pair.rejected) <= max_length else ())
                masked = pair.masked if pair.masked.encoded.spans else None
                self._texts.append(PairText(example.source, pair.reference, masked))
        # Target length counts for more: a decoder's padding costs most.
        self._target_lengths = self._targets.lengths()
        lengths = self._target_lengths // 2 * max_length + self._sources.lengths()
        # Rows with a rejected rewrite are decoded twice, so they share batches.
        self._has_rejected = self._rejected.lengths() > 0
        super().__init__(lengths + self._has_rejected * max_length**2)

    def batch(self, rows: Ids) -> Batch:
        return Batch(
            self._sources.padded(rows, PAD),
            self._targets.padded(rows, PAD),
            self._bags.padded(rows, NO_WORD),
            [self._texts[row] for row in rows],
            self._rejected.padded(rows, PAD) if self._has_rejected[rows].any() else None,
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

    def coverage(self, common: Sequence[int]) -> float:
        """Returns the share of targets that `common` and their source's tokens can spell."""
        covered = 0
        for rows in self.in_order(_COUNTED):
            source, target = self.batch(rows)[:2]
            copied = (target[:, :, None] == source[:, None, :]).any(2)
            listed = np.isin(target, common) if common else target != UNKNOWN
            covered += (copied | listed | (target == PAD)).all(1).sum()
        return covered / len(self)


def _cut(rows: Ids, size: int) -> list[Ids]:
    return [rows[start : start + size] for start in range(0, len(rows), size)]
