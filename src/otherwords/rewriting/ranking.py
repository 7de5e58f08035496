"""What a reader would hold against a paraphrase, in the score's unit of log-probability.

The weights start from a logistic regression on model-labelled candidates. A whole sentence's
log-probability tells a sound one from a broken one better than the mean of its tokens' does.
"""

from otherwords.rewriting.content import Balance

_TOO_CLOSE = 14.0  # times the strength
_SHORT_OF_TARGET = 15.0
_SWAPPED, _LOST, _ADDED = -0.5, 2.6, 1.5
_REFORMED, _PERSON, _SHORTER = 2.6, 1.4, 1.0
_TOO_MUCH_LOST, _TOO_MUCH_ADDED = 2, 3
_DOUBTFUL = -6.0


def least_change(strength: float) -> float:
    """A smaller edit than the default's 0.2 hardly says anything in other words."""
    return round(0.05 + 0.6 * strength**2, 4)


def shortfall(change: float, strength: float) -> float:
    """A light edit that is sound beats a bold one that is less likely by more than this."""
    least = least_change(strength)
    return _TOO_CLOSE * strength + _SHORT_OF_TARGET * (least - change) if change < least else 0.0


def doubt(balance: Balance) -> float:
    return (
        _SWAPPED * balance.swapped
        + _LOST * balance.lost
        + _ADDED * balance.added
        + _REFORMED * balance.reformed
        + _PERSON * (balance.persons_lost + balance.persons_added)
        + _SHORTER * balance.shorter
    )


def is_doubtful(score: float) -> bool:
    """Whether it is worth searching again for a better candidate."""
    return score < _DOUBTFUL


def objection(balance: Balance) -> str | None:
    if balance.misspelt:
        return "made up a word"
    too_much = balance.lost >= _TOO_MUCH_LOST or balance.added >= _TOO_MUCH_ADDED
    return "dropped or invented content" if too_much else None
