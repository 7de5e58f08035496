"""Cheap tests that a pair rewords its source without dropping or inventing content."""

import re

from otherwords.text.words import change, content_words, words

_MOST_CHANGE = 0.8
_MOST_WORDS = 42
_NUMBER = re.compile(r"\d+")
_NAME = re.compile(r"(?<=[\w,] )[A-Z]\w+")
_OPENER = re.compile(r"(yes|yeah|yep|no|nope|ok|okay|sure|great|thanks|alright)\b", re.IGNORECASE)


def _stems(text: str) -> set[str]:
    return {word.removesuffix("s")[:5] for word in content_words(text)}


def _keeps_facts(source: str, target: str) -> bool:
    names = {name.casefold() for name in _NAME.findall(source)}
    return (
        names <= set(words(target))
        and set(_NUMBER.findall(source)) == set(_NUMBER.findall(target))
        and bool(_OPENER.match(source)) == bool(_OPENER.match(target))
    )


def content_shift(source: str, target: str) -> tuple[int, int]:
    """How many content words `target` drops from `source`, and how many it adds."""
    before, after = _stems(source), _stems(target)
    return len(before - after), len(after - before)


def is_rewording(first: str, second: str, least_change: float) -> bool:
    """Whether two sentences differ enough in form and little enough in content."""
    shorter, longer = sorted((len(words(first)), len(words(second))))
    if shorter < 3 or longer > _MOST_WORDS or shorter < 0.6 * longer:
        return False
    if not least_change <= change(first, second) <= _MOST_CHANGE:
        return False
    dropped, added = content_shift(first, second)
    content = max(len(_stems(first)), len(_stems(second)))
    return (
        abs(dropped - added) <= 1 + content // 12
        and max(dropped, added) <= max(2, 0.4 * content)
        and _keeps_facts(first, second)
        and _keeps_facts(second, first)
    )


def is_good_target(source: str, target: str) -> bool:
    """Whether the model should learn to write `target` for `source`, given that they agree."""
    well_formed = not target[0].islower() and target[-1] in '.?!"”'
    return well_formed and (target.endswith("?") or not source.endswith("?"))
