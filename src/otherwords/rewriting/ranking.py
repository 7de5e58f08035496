"""What a reader would hold against a paraphrase, in the score's unit: log-probability a token."""

from otherwords.rewriting.content import Balance

_TOO_CLOSE = 1.0
_SHORT_OF_TARGET = 2.0
_SWAPPED, _LOST, _ADDED = 0.03, 0.4, 0.15
_REFORMED, _PERSON, _SMALL_LOST = 0.15, 0.2, 0.18
_TOO_MUCH_LOST, _TOO_MUCH_ADDED = 2, 3
_DOUBTFUL = 0.39


def least_change(strength: float) -> float:
    """A smaller edit than the default's 0.2 hardly says anything in other words."""
    return round(0.05 + 0.6 * strength**2, 4)


def penalty(balance: Balance, change: float, least: float, n: int) -> float:
    """Few sentences have several good bold rewrites, so among `n` a light edit counts for more."""
    short = _TOO_CLOSE / min(n, 3) + _SHORT_OF_TARGET * (least - change) if change < least else 0.0
    return short + _doubt(balance)


def _doubt(balance: Balance) -> float:
    return (
        _SWAPPED * balance.swapped
        + _LOST * balance.lost
        + _ADDED * balance.added
        + _REFORMED * balance.reformed
        + _PERSON * (balance.persons_lost + balance.persons_added)
        + _SMALL_LOST * balance.small_lost
    )


def is_doubtful(balance: Balance) -> bool:
    """Whether it is worth searching again for a candidate that keeps more."""
    return _doubt(balance) > _DOUBTFUL


def objection(balance: Balance) -> str | None:
    if balance.misspelt:
        return "made up a word"
    too_much = balance.lost >= _TOO_MUCH_LOST or balance.added >= _TOO_MUCH_ADDED
    return "dropped or invented content" if too_much else None
