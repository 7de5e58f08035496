"""A column that says whether its row is a paraphrase at all."""

import logging
import re
from collections.abc import Iterable

from otherwords.data.examples import Skipped
from otherwords.errors import InputError

logger = logging.getLogger(__name__)

VOTES = re.compile(r"\((\d), ?6\)")  # the Twitter URL corpus's label

_LEAST_VOTES = 4
_MEANINGS = dict.fromkeys(["1", "1.0", "true", "yes", "y"], True) | dict.fromkeys(
    ["0", "0.0", "-1", "false", "no", "n", "", "none"], False
)


def label_meaning(label: str) -> bool | None:
    """Returns whether a label says yes or no, or None if it says neither."""
    votes = VOTES.fullmatch(label)
    return int(votes[1]) >= _LEAST_VOTES if votes else _MEANINGS.get(label.casefold())


def are_labels(values: Iterable[str], name: str, place: str) -> bool:
    """A column that is merely called `label` may hold something else, such as a topic."""
    given = [value for value in values if value]
    if given and sum(label_meaning(value) is not None for value in given) * 2 > len(given):
        return True
    if given:
        message = "%s: column %s holds %r and the like, not 0 and 1, so all rows count as pairs."
        logger.warning(message, place, name, given[0])
    return False


def rejection(label: str, name: str, path: object, line: int) -> Skipped | None:
    """Returns why a row with this label is skipped, or None if it is a paraphrase."""
    meaning = label_meaning(label)
    if meaning is None:
        raise InputError(
            f"{path}, line {line}: column {name} holds {label!r}, which is neither 0 nor 1. Mend "
            "it, or keep all rows with --label-column none."
        )
    reason = f"not a paraphrase by column {name}; --label-column none keeps them"
    return None if meaning else Skipped(reason, line)
