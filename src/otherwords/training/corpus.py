"""The data of one run, as `--data` names it."""

import hashlib
import json
import logging
import random
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from otherwords.data.examples import Example, Layout, by_source
from otherwords.data.folders import files_of, find_split
from otherwords.data.leaks import Fingerprints
from otherwords.data.quality_report import describe, find_leaks, leak_warning
from otherwords.data.reading import read_examples
from otherwords.data.splits import split_off, thin_groups
from otherwords.data.tasks import Task, guess_task
from otherwords.errors import InputError
from otherwords.text.language import is_english
from otherwords.text_files import read_text
from otherwords.training.recipe import Recipe

logger = logging.getLogger(__name__)

_SAMPLED = 2000  # pairs, for telling the language
_PROVENANCE = "provenance.json"


@dataclass(frozen=True)
class Corpus:
    """A run's examples, and what is known about them."""

    train: list[Example]
    valid: list[Example]
    extra_text: list[str]
    provenance: list[dict[str, Any]]
    task: Task = "paraphrase"

    def language(self) -> str:
        """Returns "en" if both sides of the pairs are English, and otherwise "und"."""
        some = self.train[:: 1 + len(self.train) // _SAMPLED]
        sides = [e.source for e in some], [e.references[0] for e in some]
        return "en" if all(map(is_english, sides)) else "und"

    def styles(self) -> list[str]:
        """Returns the styles that the training rows name, in the order of their first use."""
        return list(dict.fromkeys(example.style for example in self.train if example.style))

    def fingerprint(self) -> str:
        """Returns a hash of the examples, by which a resumed run knows its data."""
        return fingerprint([*self.train, *self.valid])


def fingerprint(examples: Iterable[Example]) -> str:
    """Returns a hash of some examples in their order."""
    digest = hashlib.sha256()
    for example in examples:
        digest.update(json.dumps([example.source, example.references]).encode())
        digest.update((example.style + example.rejected).encode())
    return digest.hexdigest()


def read_corpus(path: Path, recipe: Recipe, layout: Layout | None = None) -> Corpus:
    """Reads a run's data, splits off validation pairs if need be, and warns of leaks."""
    folder, train_files = path if path.is_dir() else path.parent, files_of(path, "train")
    train = read_examples(train_files, layout)
    others = {name: find_split(path, name) if path.is_dir() else [] for name in ("valid", "test")}
    valid = read_examples(others["valid"], layout) if others["valid"] else []
    if not recipe.learning.preference_weight:
        train, valid = (list(map(_without_rejected, part)) for part in (train, valid))
    elif not (recipe.data.reject_copies or any(example.rejected for example in train)):
        raise InputError(
            f"learning.preference_weight needs a column named rejected, and {train_files[0]} has "
            "none. Add the column, or remove the setting."
        )
    task = guess_task(train) if recipe.task == "auto" else recipe.task
    if task != recipe.task and task == "transfer":
        logger.warning(
            "These pairs look like style transfer, so the model may drop words or leave a sentence "
            "as it is. To always get a different wording, add --set task=paraphrase."
        )
    _warn(train, valid, others["test"], layout, task)
    if size := recipe.data.sample:
        # The validation rows come out of the sample too, as they would for a user with so few.
        train, valid = _thinned(train, recipe), []
        train = random.Random(0).sample(train, min(size, len(train)))
    if not valid:
        size = min(recipe.data.valid_size, max(1, len(train) // 10))
        train, valid = split_off(train, size, seed=0)
    if not valid or not train:
        remedy = "Add pairs, or give a folder with a train and a valid file."
        raise InputError(
            f"{train_files[0]} has too few unrelated pairs to set some aside for validation. "
            + ("Raise data.sample." if recipe.data.sample else remedy)
        )
    train = by_source(_thinned(train, recipe), recipe.data.both_directions)
    if recipe.data.reject_copies:
        train = [e._replace(rejected=e.rejected or e.source) for e in train]
    extra = recipe.tokenizer.extra_text
    provenance = read_provenance(path, sum(len(example.references) for example in train))
    return Corpus(
        train, valid, read_text(folder / extra).split("\n") if extra else [], provenance, task
    )


def _thinned(examples: list[Example], recipe: Recipe) -> list[Example]:
    most = recipe.data.rows_per_group
    return thin_groups(examples, most, seed=0) if most else examples


def _without_rejected(example: Example) -> Example:
    return example._replace(rejected="") if example.rejected else example


def _warn(
    train: list[Example], valid: list[Example], test: list[Path], layout: Layout | None, task: str
) -> None:
    """Of what `data check` would report. The test rows are read only for this."""
    fingerprints = {"train": Fingerprints(train)} | (
        {"valid": Fingerprints(valid)} if valid else {}
    )
    try:
        fingerprints |= {"test": Fingerprints(read_examples(test, layout))} if test else {}
    except InputError as error:
        logger.warning("The test file was not checked for leaks. %s", error)
    for warning in filter(None, map(leak_warning, find_leaks(fingerprints))):
        logger.warning("%s", warning)
    description = describe(fingerprints["train"])
    if description["duplicates"]:
        logger.warning(
            "%d of %d training pairs are repeats.", description["duplicates"], description["pairs"]
        )
    if description["identical"] and task == "paraphrase":
        message = "%d of %d training pairs are identical on both sides."
        logger.warning(message, description["identical"], description["pairs"])


def read_provenance(data: Path, pairs: int) -> list[dict[str, Any]]:
    """Returns what a data folder says of its origin, or else its name and size."""
    path = data / _PROVENANCE
    if not path.is_file():
        return [{"name": data.resolve().name, "pairs": pairs}]
    try:
        return [dict(entry) for entry in json.loads(read_text(path))]
    except (ValueError, TypeError):
        raise InputError(f"{path} must be a JSON list of objects. Mend or remove it.") from None
