"""Tells pairs that say the same both ways from pairs that go from one style to another."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

from otherwords.data.examples import Example
from otherwords.text.words import scored_words

Task = Literal["paraphrase", "transfer"]

_SAMPLE = 5000
_MANY_COPIES = 0.1
_ONE_WAY = 0.4  # measured: 0.1 to 0.3 for Quora, Twitter and MSCOCO; 0.45 to 1 for styles
_LEAST_EDITS = 5  # of a word; with fewer, chance alone makes them go one way


def one_way_share(examples: Sequence[Example]) -> float:
    """Near 0 if each word is added as often as it is dropped; 1 if never both."""
    added: Counter[str] = Counter()
    dropped: Counter[str] = Counter()
    for source, references, mutual, *_ in examples[:: max(1, len(examples) // _SAMPLE)]:
        if not mutual:
            before, after = Counter(scored_words(source)), Counter(scored_words(references[0]))
            added.update(after - before)
            dropped.update(before - after)
    edits = {word: count for word, count in (added + dropped).items() if count >= _LEAST_EDITS}
    return sum(abs(added[word] - dropped[word]) for word in edits) / max(1, sum(edits.values()))


def guess_task(examples: Sequence[Example]) -> Task:
    """Returns "transfer" if many pairs are copies or the edits go one way, else "paraphrase"."""
    copies = sum(
        scored_words(e.source) == scored_words(e.references[0]) for e in examples[:_SAMPLE]
    )
    many_copies = copies > _MANY_COPIES * min(len(examples), _SAMPLE)
    return "transfer" if many_copies or one_way_share(examples) > _ONE_WAY else "paraphrase"
