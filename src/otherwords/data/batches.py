"""Pairs as compact arrays of token ids, and their seeded, length-bucketed batches."""

from abc import ABC, abstractmethod
from array import array
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from otherwords.data.encoding import PairEncoder, PairFormat
from otherwords.data.examples import Example
from otherwords.text.masking import MaskedText, mask_spans
from otherwords.text.spans import Span
from otherwords.text.tokenizer import END, PAD, UNKNOWN, Tokenizer

Ids = NDArray[np.int64]
Arrays = dict[str, NDArray[np.int32]]

NO_WORD = -1
# What is kept of each pair. Its origin is the places of its example and of its reference.
_PARTS = ("source", "target", "bag", "rejected", "origin", "spans", "slots")
_COUNTED = 1024  # pairs at a time
_POOL = 50  # batches that are sorted by length together


class PairText(NamedTuple):
    """A pair's texts, which rewards compare a roll-out with."""

    source: str
    reference: str
    masked: MaskedText


class Batch(NamedTuple):
    """Padded token ids of some pairs."""

    source: Ids  # [rows, source length], padded with PAD
    target: Ids  # [rows, target length], padded with PAD
    bag: Ids  # [rows, words], indices of the references' words, padded with NO_WORD
    texts: list[PairText]
    rejected: Ids | None = None  # like `target`; a row that has no rejected rewrite is all PAD


class _Ragged:
    """Rows of unequal length in one compact array."""

    def __init__(self, values: NDArray[np.int32], lengths: NDArray[np.int32]) -> None:
        self._values, self.lengths = values, lengths.astype(np.int64)
        self._starts = self.lengths.cumsum() - self.lengths

    def __getitem__(self, row: int) -> list[int]:
        values: list[int] = self._values[self._starts[row] :][: self.lengths[row]].tolist()
        return values

    def padded(self, rows: Ids, filler: int) -> Ids:
        places = np.arange(max(1, self.lengths[rows].max()))
        is_real = places < self.lengths[rows, None]
        result = np.full(is_real.shape, filler, np.int64)
        result[is_real] = self._values[(self._starts[rows, None] + places)[is_real]]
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


def _encode(
    examples: Sequence[Example], encoder: PairEncoder, max_length: int, truncate: bool
) -> Arrays:
    """Returns the values and the lengths of each of `_PARTS`, and how many pairs were too long."""
    columns, too_long = [(array("i"), array("i")) for _ in _PARTS], 0
    for number, example in enumerate(examples):
        for place, (source, target, bag, rejected, hiding) in enumerate(encoder.encode(example)):
            if max(len(source), len(target)) > max_length:
                too_long += 1
                if not truncate:
                    continue
                source, target = ([*ids[:-1][: max_length - 1], END] for ids in (source, target))
            rejected = rejected if len(rejected) <= max_length else []
            spans = [offset for span in hiding.spans for offset in span]
            rows = source, target, bag, rejected, [number, place], spans, list(hiding.slots)
            for (values, lengths), row in zip(columns, rows, strict=True):
                values.fromlist(row)
                lengths.append(len(row))
    arrays = {"too_long": np.array([too_long], np.int32)}
    for name, (values, lengths) in zip(_PARTS, columns, strict=True):
        arrays[name] = np.asarray(values, np.int32)
        arrays[f"{name}.lengths"] = np.asarray(lengths, np.int32)
    return arrays


class EncodedPairs(BucketedRows):
    """One pair for each reference of each example, less or cut those over `max_length` tokens.

    The `arrays` of an earlier one that had the same arguments spare it the encoding.
    """

    def __init__(
        self,
        examples: Sequence[Example],
        tokenizer: Tokenizer,
        bag_words: Mapping[str, int],
        max_length: int,
        form: PairFormat | None = None,
        truncate: bool = False,
        arrays: Arrays | None = None,
    ) -> None:
        encoder = PairEncoder(tokenizer, bag_words, form or PairFormat())
        self.arrays = arrays or _encode(examples, encoder, max_length, truncate)
        self.too_long = int(self.arrays["too_long"][0])
        self._examples, self._tokenizer = examples, tokenizer
        self._parts = {n: _Ragged(self.arrays[n], self.arrays[f"{n}.lengths"]) for n in _PARTS}
        # Target length counts for more: a decoder's padding costs most.
        self._target_lengths = self._parts["target"].lengths
        lengths = self._target_lengths // 2 * max_length + self._parts["source"].lengths
        # Rows with a rejected rewrite are decoded twice, so they share batches.
        self._has_rejected = self._parts["rejected"].lengths > 0
        super().__init__(lengths + self._has_rejected * max_length**2)

    def batch(self, rows: Ids) -> Batch:
        parts = self._parts
        return Batch(
            *self._source_and_target(rows),
            parts["bag"].padded(rows, NO_WORD),
            [self._texts(row) for row in rows],
            parts["rejected"].padded(rows, PAD) if self._has_rejected[rows].any() else None,
        )

    def _source_and_target(self, rows: Ids) -> tuple[Ids, Ids]:
        return self._parts["source"].padded(rows, PAD), self._parts["target"].padded(rows, PAD)

    def _texts(self, row: int) -> PairText:
        (number, place), offsets = self._parts["origin"][row], self._parts["spans"][row]
        source, references, *_ = self._examples[number]
        spans = list(map(Span, offsets[::2], offsets[1::2]))
        masked = mask_spans(source, spans, self._tokenizer, self._parts["slots"][row])
        return PairText(source, references[place], masked)

    def target_tokens(self, rows: Ids) -> int:
        return int(self._target_lengths[rows].sum())

    def common_tokens(self, size: int, vocabulary: int) -> list[int]:
        """The `size` tokens that targets most often hold without their source's holding them."""
        counts = np.zeros(vocabulary)
        for rows in self.in_order(_COUNTED) if size else ():
            source, target = self._source_and_target(rows)
            new = target[~(target[:, :, None] == source[:, None, :]).any(2) & (target != PAD)]
            counts += np.bincount(new[new < vocabulary], minlength=vocabulary)
        counts[END], counts[PAD] = np.inf, -1
        return sorted((-counts).argsort(kind="stable")[: min(size, vocabulary - 1)].tolist())

    def coverage(self, common: Sequence[int]) -> float:
        """Returns the share of targets that `common` and their source's tokens can spell."""
        covered = 0
        for rows in self.in_order(_COUNTED):
            source, target = self._source_and_target(rows)
            copied = (target[:, :, None] == source[:, None, :]).any(2)
            listed = np.isin(target, common) if common else target != UNKNOWN
            covered += (copied | listed | (target == PAD)).all(1).sum()
        return covered / len(self)


def _cut(rows: Ids, size: int) -> list[Ids]:
    return [rows[start : start + size] for start in range(0, len(rows), size)]
