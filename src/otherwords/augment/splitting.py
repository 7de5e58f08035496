"""`data check` and `data split` for labelled examples, where the rest of `data` takes pairs."""

import json
import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

from otherwords.augment import formats
from otherwords.augment.examples import ChosenColumns, LabelledExample, Part, plain
from otherwords.augment.markup import marked_up
from otherwords.data.columns import find_columns, labelled_columns
from otherwords.data.examples import Layout
from otherwords.data.folders import SPLITS
from otherwords.data.splits import refuse_taken
from otherwords.data.tabular import read_table
from otherwords.errors import InputError
from otherwords.files import write_file
from otherwords.text.words import wording


def holds_labelled_examples(path: Path, layout: Layout) -> bool:
    """Returns whether a file has intents or tags, and no pairs."""
    kind = formats.kind_of(path)
    if kind not in formats.KINDS_WITH_COLUMNS:
        return kind in ("Rasa YAML", "CoNLL", "Rasa folder", "seq.in folder")
    if layout.reference_columns:
        return False
    try:
        names = read_table(path, layout.encoding, layout.sheet, layout.source_column).names
        columns = find_columns(names, layout, str(path))
    except InputError:
        return False  # the reader of pairs says what is wrong
    text, label = labelled_columns(names)
    is_named = (layout.source_column or text is not None) and (
        layout.label_column or label is not None
    )
    return bool(is_named) and not (columns and columns.paired)


def _read(path: Path, layout: Layout) -> list[LabelledExample]:
    chosen = ChosenColumns(layout.source_column, layout.label_column)
    if examples := formats.read(path, chosen, layout.encoding, layout.sheet).examples:
        return examples
    raise InputError(f"{path} holds no examples. Give a file with some.")


def check_examples(paths: Sequence[Path], layout: Layout) -> dict[str, Any]:
    """Reports each file's sizes, repeats and conflicts, and how much of it an earlier one has."""
    parts, wordings = {}, {}
    for path in paths:
        name, examples = path.name if path.name not in parts else str(path), _read(path, layout)
        wordings[name] = [wording(plain(example.parts)) for example in examples]
        pairs = set(zip(wordings[name], (example.label for example in examples), strict=True))
        sizes = Counter(example.label for example in examples)
        parts[name] = {
            "examples": len(examples),
            "intents": len(sizes),
            "smallest_intent": min(sizes.values()),
            "largest_intent": max(sizes.values()),
            "duplicates": len(examples) - len(pairs),
            "conflicts": sum(count > 1 for count in Counter(key for key, _ in pairs).values()),
        }
    leaks = []
    for earlier, later in combinations(parts, 2):
        known = set(wordings[earlier])
        share = sum(key in known for key in wordings[later]) / len(wordings[later])
        leaks.append({"split": later, "found_in": earlier, "same_text": 100 * share})
    return {"splits": parts, "leaks": leaks}


def split_examples(
    path: Path, out: Path, layout: Layout, valid: int | None, test: int | None, seed: int
) -> dict[str, int]:
    """Writes splits in which each intent has its share, and no wording stands on both sides."""
    refuse_taken(out)
    examples, rng = _read(path, layout), random.Random(seed)
    groups: dict[str, list[int]] = defaultdict(list)
    for index, example in enumerate(examples):
        groups[wording(plain(example.parts))].append(index)
    by_intent: dict[str | None, list[list[int]]] = defaultdict(list)
    for group in rng.sample(list(groups.values()), len(groups)):
        by_intent[examples[group[0]].label].append(group)
    # Each intent's groups are spread evenly along one queue. Its last always stays for training.
    queue = sorted(
        ((place + rng.random()) / len(members), group)
        for members in by_intent.values()
        for place, group in enumerate(members[:-1])
    )
    waiting, split_of = (group for _, group in queue), dict[int, str]()
    for name, size, most in (("test", test, 4000), ("valid", valid, 1000)):
        goal = len(split_of) + (min(max(1, len(examples) // 10), most) if size is None else size)
        while len(split_of) < goal:
            if (group := next(waiting, [])) == []:
                raise InputError(
                    f"{path} has too few examples for that {name} part. Lower --{name}."
                )
            split_of |= dict.fromkeys(group, name)
    sizes = {}
    for name in SPLITS:
        part = [e for index, e in enumerate(examples) if split_of.get(index, "train") == name]
        sizes[name] = len(part)
        if part:
            lines = (json.dumps(_record(example), ensure_ascii=False) + "\n" for example in part)
            write_file(out / f"{name}.jsonl", "".join(lines))
    return sizes


def _record(example: LabelledExample) -> Any:
    """A row keeps all its columns. Other examples become a text with its entities marked."""
    if example.fields is not None:
        return example.fields
    parts = [
        Part(text, f"({tag[0].tag[2:]})" if isinstance(tag, list) else tag)
        for text, tag in example.parts
    ]
    return {"text": marked_up(parts), "intent": example.label}
