"""The words that an intent's name shows to be at its heart."""

import re
from collections import defaultdict
from collections.abc import Sequence

from otherwords.augment.examples import Example
from otherwords.text.english import OPPOSITES, stem, weight
from otherwords.text.words import words

_NAME_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


def missing_words(examples: Sequence[Example]) -> list[list[str]]:
    """For each example, the words of its intent's name that it lacks and could take.

    A word counts only if the intent's examples use it outside their entities. People say the
    "arrival" of `card_arrival`, but not the "inform" of `inform`.
    """
    said = [words(" ".join(p.text for p in own.parts if p.tag is None)) for own in examples]
    used: dict[str | None, set[str]] = defaultdict(set)
    for example, own in zip(examples, said, strict=True):
        used[example.label].update(map(stem, own))
    found = []
    for example, own in zip(examples, said, strict=True):
        opposed = {o for word in own for _, others in OPPOSITES.get(stem(word), ()) for o in others}
        named = dict.fromkeys(part.lower() for part in _NAME_PART.findall(example.label or ""))
        fit = used[example.label] - opposed
        found.append([w for w in named if weight(w) == 1 and w not in own and stem(w) in fit])
    return found
