"""Local PCA (thesis 3.4): how many directions the neighbourhoods of a space use."""

import numpy as np
from numpy.typing import NDArray

_CHUNK = 16384
KEPT_SHARE = 0.95


def nearest(
    vectors: NDArray[np.floating], centres: NDArray[np.int64], count: int
) -> NDArray[np.int64]:
    """[centres, count]: each centre's nearest other rows (eq. 3.9), found a chunk at a time."""
    # Distances come from dot products, which lose their precision far from the origin.
    origin = vectors[centres].mean(0, dtype=np.float32)
    points = vectors[centres] - origin
    best, distances = np.zeros((len(centres), 0), np.int64), np.zeros((len(centres), 0), np.float32)
    for start in range(0, len(vectors), _CHUNK):
        chunk = vectors[start : start + _CHUNK] - origin
        rows = np.arange(start, start + len(chunk))
        chunk_distances = (chunk**2).sum(1) - 2 * points @ chunk.T
        chunk_distances[centres[:, None] == rows] = np.inf
        distances = np.concatenate([distances, chunk_distances], 1)
        best = np.concatenate([best, np.broadcast_to(rows, chunk_distances.shape)], 1)
        kept = distances.argpartition(min(count, distances.shape[1]) - 1, 1)[:, :count]
        best, distances = np.take_along_axis(best, kept, 1), np.take_along_axis(distances, kept, 1)
    return best


def explained_variance(
    vectors: NDArray[np.floating], centres: int, neighbours: int, seed: int, squared: bool = False
) -> NDArray[np.float64]:
    """[centres, components]: the cumulative share of variance around each of some random rows.

    With `squared`, eigenvalues are squared first, as eq. 3.13 has it. Neighbourhoods that are
    a single point are left out.
    """
    chosen = np.random.default_rng(seed).choice(len(vectors), min(centres, len(vectors)), False)
    count, curves = min(neighbours, len(vectors) - 1), []
    for some in np.array_split(chosen, -(-len(chosen) // 256)):
        for centre, rows in zip(some, nearest(vectors, some, count), strict=True):
            offsets = vectors[rows].astype(np.float64) - vectors[centre]  # eq. 3.10
            values = np.linalg.eigvalsh(offsets.T @ offsets / count)[::-1].clip(min=0)
            values = values**2 if squared else values
            if values.sum() > 0:
                curves.append(values.cumsum() / values.sum())
    return np.array(curves).reshape(-1, vectors.shape[1])


def components(curves: NDArray[np.float64]) -> NDArray[np.int64]:
    """For each curve, how many components explain `KEPT_SHARE` of the variance."""
    counts: NDArray[np.int64] = (curves < KEPT_SHARE).sum(-1) + 1
    return counts
