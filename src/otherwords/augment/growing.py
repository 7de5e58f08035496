"""One data set in, a larger one out."""

import logging
import os
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from otherwords.augment import formats
from otherwords.augment.carrying import Carrier
from otherwords.augment.choosing import choose
from otherwords.augment.conll import ConllFile
from otherwords.augment.examples import Columns
from otherwords.augment.gathering import gather
from otherwords.augment.intents import missing_words
from otherwords.errors import InputError
from otherwords.rewriting import Rewriter
from otherwords.rewriting.options import OptionValues

logger = logging.getLogger(__name__)

_MOST = 32


@dataclass(frozen=True)
class Report:
    examples: int
    added: int
    without: int  # examples that got no paraphrase
    dropped: dict[str, int]  # candidates, by reason


def augment(
    data: str | os.PathLike[str],
    out: str | os.PathLike[str],
    n: int = 4,
    *,
    rewriter: Rewriter | None = None,
    text_column: str | None = None,
    label_column: str | None = None,
    watch: Callable[[int, int], None] | None = None,
    **options: Unpack[OptionValues],
) -> Report:
    """Writes `data` to `out` in its own format, with up to `n` paraphrases after each example.

    `options` are those of `Rewriter.rewrite`. `watch` is told how many of how many are done.
    """
    if not (isinstance(n, int) and 1 <= n <= _MOST):
        raise InputError(f"n is {n!r} but should be from 1 to {_MOST}.")
    source, target = Path(data), Path(out)
    data_set = formats.read(source, Columns(text_column, label_column))
    examples = data_set.examples
    if not examples:
        raise InputError(f"{source} holds no examples. Give a file with some.")
    formats.check_output(source, target)
    if source.is_file() and all(example.label is None for example in examples):
        hint = "" if isinstance(data_set, ConllFile) else " Name their column with --label-column."
        logger.warning("No intents were found in %s, so all examples count as one.%s", source, hint)
    carriers = [Carrier(example.parts) for example in examples]
    wanted, found, lost = missing_words(examples), [], 0
    gathered = gather(rewriter or Rewriter.load(), carriers, wanted, n, options)
    for carrier, texts in zip(carriers, gathered, strict=True):
        carried = [*map(carrier.parts, texts)]
        found.append([parts for parts in carried if parts])
        lost += len(carried) - len(found[-1])
        if watch:
            watch(len(found), len(carriers))
    added, dropped = choose(examples, found, wanted, n, data_set.is_spreadsheet)
    dropped += Counter({"lost or doubled an entity": lost})
    formats.write(data_set.grown(added), source, target)
    count = sum(map(len, added.values()))
    return Report(len(examples), count, len(examples) - len(added), dict(dropped.most_common()))
