"""What two sets of examples have in common, found through 64-bit hashes to save memory."""

from array import array
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from otherwords.data.examples import Example
from otherwords.text.words import space_out, wording

Flags = NDArray[np.bool_]


def _among(these: NDArray[np.int64], those: NDArray[np.int64]) -> Flags:
    ordered = np.sort(those)
    is_among: Flags = ordered[ordered.searchsorted(these).clip(max=len(ordered) - 1)] == these
    return is_among


class Leaks(NamedTuple):
    """For each row, whether the other set has it too.

    Only `same_pair` is verbatim. The others ignore case, spacing and punctuation.
    """

    same_pair: Flags
    same_source: Flags
    shared_sentence: Flags  # on either side, so it includes the other two


class Fingerprints:
    """The hashes and lengths of each pair."""

    def __init__(self, examples: Iterable[Example]) -> None:
        values, self.size = array("q"), 0
        for source, references, *_ in examples:
            key, length = hash(wording(source) or source), len(space_out(source).split())
            for text in references:
                values.extend((self.size, hash((source, text)), key, hash(wording(text) or text)))
                values.extend((length, len(space_out(text).split())))
            self.size += 1
        self.rows, self.pairs, self.sources, self.references, *self.lengths = (
            np.frombuffer(values, np.int64).reshape(-1, 6).T
        )

    def leaks_from(self, other: "Fingerprints") -> Leaks:
        """Returns which of these rows `other` has too."""

        def by_row(flags: Flags) -> Flags:
            rows: Flags = np.bincount(self.rows, flags, self.size) > 0
            return rows

        other_sentences = np.concatenate([other.sources, other.references])
        return Leaks(
            by_row(_among(self.pairs, other.pairs)),
            by_row(_among(self.sources, other.sources)),
            by_row(
                _among(self.sources, other_sentences) | _among(self.references, other_sentences)
            ),
        )
