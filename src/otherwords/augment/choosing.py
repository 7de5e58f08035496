"""Chooses which paraphrases join a data set."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from otherwords.augment.examples import Example, Parts, plain
from otherwords.text.english import weight
from otherwords.text.words import wording, words

_FORMULA = ("=", "+", "-", "@")
_LOST, _REUSED, _WANTED, _RANK = 2.0, 0.5, 3.0, 0.04


class _Variety:
    """What one example's paraphrases cost, given those that have joined it.

    A classifier learns which words matter when the keywords stay and the words around them vary.
    """

    def __init__(self, original: str, wanted: Sequence[str]) -> None:
        self._keywords = {word for word in words(original) if weight(word) == 1}
        self._wanted, self._small = {*wanted}, Counter[str]()
        self.add(original)

    def add(self, text: str) -> None:
        self._small.update({word for word in words(text) if weight(word) < 1})

    def cost(self, text: str) -> float:
        said = {*words(text)}
        reused, lost = sum(self._small[word] for word in said), len(self._keywords - said)
        return _LOST * lost + _REUSED * reused - _WANTED * bool(self._wanted & said)


def choose(
    examples: Sequence[Example],
    found: Sequence[Sequence[Parts]],
    wanted: Sequence[Sequence[str]],
    n: int,
    in_spreadsheet: bool,
) -> tuple[dict[int, list[Parts]], Counter[str]]:
    """Up to `n` of each example's candidates by its index, and why others were dropped."""
    owners: dict[str, set[str | None]] = defaultdict(set)
    offered: dict[str, set[str | None]] = defaultdict(set)
    for example, candidates in zip(examples, found, strict=True):
        owners[wording(plain(example.parts))].add(example.label)
        for parts in candidates:
            offered[wording(plain(parts))].add(example.label)
    added: dict[int, list[Parts]] = defaultdict(list)
    dropped: Counter[str] = Counter()
    for index, (example, candidates) in enumerate(zip(examples, found, strict=True)):
        label, waiting = example.label, dict(enumerate(map(plain, candidates)))
        variety = _Variety(plain(example.parts), wanted[index])
        while waiting and len(added.get(index, ())) < n:
            _, rank = min((variety.cost(own) + _RANK * r, r) for r, own in waiting.items())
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
                variety.add(text)
    return dict(added), dropped
