"""Splits examples so that no sentence stands on both sides."""

import json
import logging
import os
import random
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from pathlib import Path

from otherwords.data.examples import Example, Layout, sentences
from otherwords.data.folders import SPLITS, split_files
from otherwords.data.reading import read_examples
from otherwords.errors import InputError
from otherwords.files import write_file
from otherwords.text.words import split_marks, wording

logger = logging.getLogger(__name__)


def connected_groups(keys: Iterable[Iterable[Hashable]]) -> list[list[int]]:
    """The indices of the rows, grouped so that rows that share a key are together."""
    parents: list[int] = []
    owners: dict[Hashable, int] = {}

    def root(row: int) -> int:
        while parents[row] != row:
            parents[row] = parents[parents[row]]
            row = parents[row]
        return row

    for row, row_keys in enumerate(keys):
        parents.append(row)
        for key in row_keys:
            parents[root(row)] = root(owners.setdefault(key, row))
    groups = defaultdict(list)
    for row in range(len(parents)):
        groups[root(row)].append(row)
    return list(groups.values())


def _linked(examples: Sequence[Example]) -> list[list[int]]:
    return connected_groups((wording(t) or t for t in sentences([e])) for e in examples)


def hold_out(groups: Sequence[list[int]], size: int, seed: int) -> set[int]:
    """Whole groups, drawn at random, of at most `size` rows in all."""
    held: set[int] = set()
    for group in random.Random(seed).sample(groups, len(groups)):
        if len(held) + len(group) <= size:
            held.update(group)
    return held


def thin_groups(examples: Sequence[Example], most: int, seed: int) -> list[Example]:
    """At most `most` rows of each connected group, drawn at random and kept in their order."""
    draw = random.Random(seed).sample
    kept = (row for group in _linked(examples) for row in draw(group, min(most, len(group))))
    return [examples[row] for row in sorted(kept)]


def split_off(
    examples: Sequence[Example], size: int, seed: int, by_pair: bool = False
) -> tuple[list[Example], list[Example]]:
    """The rest, and up to `size` examples that share no sentence with it, unless `by_pair`.

    If every group is larger than `size`, the smallest is taken.
    """
    groups = [[row] for row in range(len(examples))] if by_pair else _linked(examples)
    held = hold_out(groups, size, seed)
    if size and not held and len(groups) > 1:
        held = {*min(groups, key=len)}
    rest = [example for row, example in enumerate(examples) if row not in held]
    return rest, [examples[row] for row in sorted(held)]


def split_off_merged(
    examples: Sequence[Example], size: int, seed: int, references: int
) -> tuple[list[Example], list[Example]]:
    """The rest, and `size` groups that become one example each."""
    groups = _linked(examples)
    drawn = sorted(random.Random(seed).sample(groups, min(size, len(groups))))
    held, merged = {row for group in drawn for row in group}, []
    for group in drawn:
        source, *others = dict.fromkeys(sentences(examples[row] for row in group))
        merged.append(Example(source, tuple(others[:references] or [source])))
    return [example for row, example in enumerate(examples) if row not in held], merged


def split(
    data: str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    valid: int | None = None,
    test: int | None = None,
    train: int | None = None,
    by_pair: bool = False,
    merge: int | None = None,
    tokenise: bool = False,
    seed: int = 0,
    layout: Layout | None = None,
) -> dict[str, int]:
    """Writes train, valid and test files to `out`, and returns their numbers of rows.

    `valid` and `test` are a tenth of the rows unless set, and at most 1,000 and 4,000. With
    `merge`, each of their groups becomes one row, with up to that many references. That is only
    right where a pair holds both ways, as paraphrases do.
    """
    if by_pair and merge:
        raise InputError("--merge joins a group's rows, and --by pair ignores groups. Give one.")
    refuse_taken(Path(out))
    rest = read_examples([Path(data)], layout)
    if tokenise:
        rest = [
            e._replace(
                source=split_marks(e.source), references=tuple(map(split_marks, e.references))
            )
            for e in rest
        ]
    tenth, parts = max(1, len(_linked(rest) if merge else rest) // 10), {}
    for name, size, most in (("test", test, 4000), ("valid", valid, 1000)):
        size = min(tenth, most) if size is None else size
        if merge:
            rest, parts[name] = split_off_merged(rest, size, seed, merge)
        else:
            rest, parts[name] = split_off(rest, size, seed, by_pair)
        if not rest or (size and not parts[name]):
            raise InputError(
                f"{data} has too few unrelated rows for a {name} part of {size:,} and a training "
                f"part. Lower --{name}, or if shared sentences link all rows, use --by pair."
            )
        if len(parts[name]) != size:
            logger.warning("Whole groups gave %d %s rows, not %d.", len(parts[name]), name, size)
    if train is not None and train < len(rest):
        rest = random.Random(seed).sample(rest, train)
    return write_splits(Path(out), parts | {"train": rest})


def refuse_taken(folder: Path) -> None:
    """Raises an error if `folder` holds splits already."""
    if folder.is_file():
        raise InputError(f"{folder} is a file. Give --out a folder.")
    taken = split_files(folder) if folder.exists() else []
    if taken:
        raise InputError(f"{folder} already holds {taken[0].name}. Choose another --out.")


def write_splits(folder: Path, parts: Mapping[str, Sequence[Example]]) -> dict[str, int]:
    """Writes each part as JSON Lines, and returns their sizes."""
    for name, examples in parts.items():
        records = (
            {"sentences": [e.source, *e.references]}
            if e.mutual
            else {"source": e.source, "references": e.references}
            | ({"style": e.style} if e.style else {})
            | ({"rejected": e.rejected} if e.rejected else {})
            for e in examples
        )
        lines = (json.dumps(record, ensure_ascii=False) + "\n" for record in records)
        if examples:
            write_file(folder / f"{name}.jsonl", "".join(lines))
    return {name: len(parts[name]) for name in SPLITS}
