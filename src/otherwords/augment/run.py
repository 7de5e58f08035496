"""One data set in, a larger one out."""

import csv
import io
import logging
import os
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from otherwords.augment import formats
from otherwords.augment.candidates import gather
from otherwords.augment.entities import EntityMasks
from otherwords.augment.examples import ChosenColumns, LabelledExample, Parts
from otherwords.augment.markup import marked_up, parse_markup
from otherwords.augment.selection import Paraphrase, choose
from otherwords.augment.usefulness import Usefulness
from otherwords.data.tabular import as_spreadsheet_text, write_text
from otherwords.errors import InputError
from otherwords.rewriting.inputs import checked_text
from otherwords.rewriting.rewriter import Rewriter
from otherwords.rewriting.source import Passage

logger = logging.getLogger(__name__)

_MOST = 32
_Path = str | os.PathLike[str]
_Watch = Callable[[int, int], None]


@dataclass(frozen=True)
class Addition:
    """One new example. Entities are marked in its text as they were in its source."""

    text: str
    label: Any
    source: str
    index: int  # of its source among the given examples
    confidence: float | None


@dataclass(frozen=True)
class Report:
    """What a run added and dropped, and with a test file, whether that helped."""

    examples: int
    added: int
    without: int  # examples that got no paraphrase
    dropped: dict[str, int]  # candidates, by reason
    accuracy: dict[str, float] | None = None  # on the test file, in percent


def augment(
    data: _Path,
    out: _Path,
    n: int = 4,
    *,
    rewriter: Rewriter | None = None,
    text_column: str | None = None,
    label_column: str | None = None,
    watch: _Watch | None = None,
    added: _Path | None = None,
    test: _Path | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    **options: Any,
) -> Report:
    """Writes `data` to `out` in its own format, with up to `n` paraphrases of each example.

    `added` is a CSV file to list the new examples in, and `test` a file of labelled examples to
    measure their use on. `options` are those of `Rewriter.rewrite`. `watch` is told how many of
    how many examples are done.
    """
    _check_count(n)
    source, target, chosen = Path(data), Path(out), ChosenColumns(text_column, label_column)
    data_set = formats.read(source, chosen, encoding, sheet)
    examples = data_set.examples
    if not examples:
        raise InputError(f"{source} holds no examples. Give a file with some.")
    others = [Path(path) for path in (test, added) if path is not None]
    if len({path.resolve() for path in (source, target, *others)}) < 2 + len(others) and others:
        raise InputError("The input, -o, --added and --test must all be different files.")
    formats.check_output(source, target)
    if added is not None:
        formats.check_listing(Path(added))
    usefulness = (
        Usefulness(examples, formats.read(Path(test), chosen, encoding).examples) if test else None
    )
    if data_set.is_spreadsheet and all(example.label is None for example in examples):
        message = "No intents were found in %s, so all examples count as one. See --label-column."
        logger.warning(message, source)
    new, dropped = _paraphrase(examples, n, rewriter, options, watch, data_set.is_spreadsheet)
    formats.write(
        data_set,
        {i: [p.parts for p in paraphrases] for i, paraphrases in new.items()},
        source,
        target,
    )
    if added is not None:
        _list_additions(examples, new, Path(added))
    return Report(
        examples=len(examples),
        added=sum(map(len, new.values())),
        without=len(examples) - len(new),
        dropped=dict(dropped.most_common()),
        accuracy=usefulness.measure(new, n) if usefulness else None,
    )


def augment_examples(
    examples: Iterable[str | tuple[str, Any]],
    n: int = 4,
    *,
    rewriter: Rewriter | None = None,
    watch: _Watch | None = None,
    **options: Any,
) -> list[Addition]:
    """Returns up to `n` new examples for each text or (text, label) pair, in their order."""
    _check_count(n)
    if isinstance(examples, str | Mapping) or hasattr(examples, "columns"):
        raise InputError(
            "Give a list of texts or of (text, label) pairs, as zip(texts, labels) is."
        )
    pairs = []
    for position, item in enumerate(examples):
        text, label = item if isinstance(item, tuple | list) and len(item) == 2 else (item, None)
        pairs.append((checked_text(text, f"The text at position {position}"), label))
    parsed = [LabelledExample(parse_markup(text), repr(label)) for text, label in pairs]
    new, _ = _paraphrase(parsed, n, rewriter, options, watch, in_spreadsheet=False)
    return [
        Addition(marked_up(parts), pairs[index][1], pairs[index][0], index, confidence)
        for index, paraphrases in new.items()
        for parts, confidence in paraphrases
    ]


def _check_count(n: object) -> None:
    if not (isinstance(n, int) and 1 <= n <= _MOST):
        raise InputError(f"n is {n!r} but should be from 1 to {_MOST}.")


def _paraphrase(
    examples: Sequence[LabelledExample],
    n: int,
    rewriter: Rewriter | None,
    options: Mapping[str, Any],
    watch: _Watch | None,
    in_spreadsheet: bool,
) -> tuple[dict[int, list[Paraphrase]], Counter[str]]:
    """Returns the new examples by the index of their source, and why others were dropped."""
    masks = [EntityMasks(example.parts) for example in examples]
    passages = [
        Passage(checked_text(mask.text, f"Example {number}"), mask.fixed)
        for number, mask in enumerate(masks, 1)
    ]
    paraphrases: list[list[Paraphrase]] = []
    lost = 0
    for mask, candidates in zip(
        masks, gather(rewriter or Rewriter.load(), passages, n, options), strict=True
    ):
        restored = [(mask.parts(candidate.text), candidate.confidence) for candidate in candidates]
        paraphrases.append(
            [Paraphrase(parts, confidence) for parts, confidence in restored if parts]
        )
        lost += len(restored) - len(paraphrases[-1])
        if watch:
            watch(len(paraphrases), len(masks))
    new, dropped = choose(examples, paraphrases, n, in_spreadsheet)
    return new, dropped + Counter({"lost or doubled an entity": lost})


def _list_additions(
    examples: Sequence[LabelledExample], new: Mapping[int, Sequence[Paraphrase]], path: Path
) -> None:
    """`row` is the source's line or row in its file, or where it has none its number."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t" if path.suffix.lower() == ".tsv" else ",")
    writer.writerow(["row", "intent", "source", "text", "confidence"])
    for index, paraphrases in new.items():
        example = examples[index]
        for parts, confidence in paraphrases:
            cells = example.label or "", _shown(example.parts), _shown(parts)
            writer.writerow(
                [example.line or index + 1, *map(as_spreadsheet_text, cells), confidence]
            )
    write_text([text.getvalue()], path, with_mark=not text.getvalue().isascii())


def _shown(parts: Parts) -> str:
    """Entities stand in brackets, whatever form their annotations have."""
    return "".join(text if tag is None else f"[{text}]" for text, tag in parts)
