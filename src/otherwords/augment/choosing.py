"""Chooses which paraphrases join a data set."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from otherwords.augment.examples import Example, Parts, plain
from otherwords.text.words import wording, words

_FORMULA = ("=", "+", "-", "@")
_NEW_WORD = 1.5  # what a word that the intent lacks is worth, in places of the model's ranking


def choose(
    examples: Sequence[Example], found: Sequence[Sequence[Parts]], n: int, in_spreadsheet: bool
) -> tuple[dict[int, list[Parts]], Counter[str]]:
    """Up to `n` of each example's candidates by its index, and counts of those dropped, by reason.

    A classifier learns most from words that it has not yet seen with an intent.
    """
    owners: dict[str, set[str | None]] = defaultdict(set)
    offered: dict[str, set[str | None]] = defaultdict(set)
    known: dict[str | None, set[str]] = defaultdict(set)
    for example, candidates in zip(examples, found, strict=True):
        owners[wording(plain(example.parts))].add(example.label)
        known[example.label].update(words(plain(example.parts)))
        for parts in candidates:
            offered[wording(plain(parts))].add(example.label)
    added: dict[int, list[Parts]] = defaultdict(list)
    dropped: Counter[str] = Counter()
    for index, (example, candidates) in enumerate(zip(examples, found, strict=True)):
        label, waiting = example.label, dict(enumerate(map(plain, candidates)))
        while waiting and len(added.get(index, ())) < n:
            rank = min(
                waiting, key=lambda r: r - _NEW_WORD * len({*words(waiting[r])} - known[label])
            )
            text = waiting.pop(rank)
            key = wording(text)
            if label in owners[key]:
                dropped["repeated an example"] += 1
            elif owners[key] or offered[key] - {label}:
                dropped["matched another intent's example"] += 1
            elif in_spreadsheet and text.lstrip().startswith(_FORMULA):
                dropped["would start a spreadsheet formula"] += 1
            else:
                added[index].append(candidates[rank])
                owners[key].add(label)
                known[label].update(words(text))
    return dict(added), dropped
