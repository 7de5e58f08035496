"""Chooses which paraphrases join a data set."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from otherwords.augment.examples import LabelledExample, Parts, plain
from otherwords.data.tabular import FORMULA_STARTS
from otherwords.text.words import wording, words

# What a candidate gains for each word that its intent has not had yet, against a confidence of 1.
_NEW_WORD_GAIN = 0.06
_MOST_NEW_WORDS = 4


class Paraphrase(NamedTuple):
    """A candidate with its example's entities in place."""

    parts: Parts
    confidence: float | None


def choose(
    examples: Sequence[LabelledExample],
    paraphrases: Sequence[Sequence[Paraphrase]],
    n: int,
    in_spreadsheet: bool,
) -> tuple[dict[int, list[Paraphrase]], Counter[str]]:
    """Returns up to `n` of each example's candidates by its index, and why others were dropped.

    It favours confident ones, and those that bring their intent new words.
    """
    owners: dict[str, set[str | None]] = defaultdict(set)
    offered: dict[str, set[str | None]] = defaultdict(set)
    vocabularies: dict[str | None, set[str]] = defaultdict(set)
    for example, candidates in zip(examples, paraphrases, strict=True):
        owners[wording(plain(example.parts))].add(example.label)
        vocabularies[example.label].update(words(plain(example.parts)))
        for candidate in candidates:
            offered[wording(plain(candidate.parts))].add(example.label)
    added: dict[int, list[Paraphrase]] = defaultdict(list)
    dropped: Counter[str] = Counter()
    for index, (example, candidates) in enumerate(zip(examples, paraphrases, strict=True)):
        label, waiting = example.label, list(candidates)
        while waiting and len(added.get(index, ())) < n:
            merits = [_merit(candidate, vocabularies[label]) for candidate in waiting]
            best = waiting.pop(merits.index(max(merits)))
            text = plain(best.parts)
            key = wording(text)
            if label in owners[key]:
                dropped["repeated an example"] += 1
            elif owners[key] or offered[key] - {label}:
                dropped["matched another intent's example"] += 1
            elif in_spreadsheet and text.lstrip().startswith(FORMULA_STARTS):
                dropped["would start a spreadsheet formula"] += 1
            else:
                added[index].append(best)
                owners[key].add(label)
                vocabularies[label].update(words(text))
    return dict(added), dropped


def _merit(candidate: Paraphrase, vocabulary: set[str]) -> float:
    new_words = len(set(words(plain(candidate.parts))) - vocabulary)
    return (candidate.confidence or 0.0) + _NEW_WORD_GAIN * min(new_words, _MOST_NEW_WORDS)
