"""How well scores tell sound rewrites from faulty ones."""

import numpy as np
from numpy.typing import ArrayLike


def auc(scores: ArrayLike, is_sound: ArrayLike) -> float:
    """Returns the area under the ROC curve: the chance that a sound pair outscores a faulty one.

    A tie counts as half. It is NaN unless there are pairs of both kinds.
    """
    values, sound = np.asarray(scores), np.asarray(is_sound, bool)
    if sound.all() or not sound.any():
        return float("nan")
    faulty = np.sort(values[~sound])
    beaten = faulty.searchsorted(values[sound], "left") + faulty.searchsorted(
        values[sound], "right"
    )
    return float(beaten.mean() / 2 / len(faulty))
