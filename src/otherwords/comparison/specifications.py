"""What each run of a study is to do, so that a finished one can be told from an outdated one."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from otherwords.bundle import Bundle
from otherwords.comparison.study import Run, Study
from otherwords.data.examples import Layout
from otherwords.data.folders import SPLITS, files_of, find_split
from otherwords.data.reading import read_examples
from otherwords.errors import InputError
from otherwords.settings import parse
from otherwords.training.corpus import fingerprint
from otherwords.training.recipe import Recipe
from otherwords.training.recipe_files import flatten, inherit, override, read_recipe, read_values

ROW_SCORING = "change"  # the one way of scoring in which the rows of a table may differ


class RunSpecification(NamedTuple):
    """Both parts are flat, and are as JSON gives them back."""

    training: dict[str, Any]
    scoring: dict[str, Any]


def changes(study: Study, run: Run) -> dict[str, Any]:
    """Returns the recipe settings that the study and the row change, with the run's seed."""
    row = study.rows[run.row]
    # A row that starts from another keeps that one's tokenizer.
    shared = {k: v for k, v in study.set.items() if not (row.base and k.startswith("tokenizer."))}
    return shared | row.set | {"training.seed": run.seed}


def base_of(study: Study, run: Run) -> Run | None:
    """Every seed of a row starts from its base's first seed. A borrowed model has the same seed."""
    row = study.rows[run.row]
    if not row.base:
        return None
    base = Run(row.base, run.seed) if row.borrowed else study.runs(row.base)[0]
    if base not in study.runs():
        raise InputError(
            f"Row {run.row} has seed {run.seed}, which {row.base} lacks. Add it there."
        )
    return base


def specify_runs(study: Study, data: Path, layout: Layout | None) -> dict[Run, RunSpecification]:
    """Reads every recipe too, so that a mistake in the last row shows before the first trains."""
    if not data.is_dir():
        raise InputError(
            f"A study needs a folder with train and test files, and {data} is none. Make one with "
            "otherwords data split."
        )
    fingerprints = {f"{split} data": _fingerprint(data, split, layout) for split in SPLITS}
    scoring = study.scoring.model_dump() | study.model_dump(include={"tested", "examples"})
    scoring |= study.model_dump(include={"steering"}, exclude_defaults=True)
    scoring["test data"] = fingerprints.pop("test data")
    plans: dict[Run, RunSpecification] = {}
    recipes: dict[Run, Recipe] = {}
    for run in study.runs():
        row, base = study.rows[run.row], base_of(study, run)
        training = {f"{base.row}: {k}": v for k, v in plans[base].training.items()} if base else {}
        if row.recipe:
            settings, values = changes(study, run), flatten(read_values(row.recipe))
            for choice in choices(row.pick):
                recipes[run] = _recipe(run, row.recipe, settings | choice, base and recipes[base])
            training |= values | settings | row.pick | fingerprints
        elif row.model:
            model = Bundle.find(row.model)
            recipes[run] = parse(Recipe, model.manifest.recipe, f"The model in {model.folder}")
            training["model"] = model.checksum
            if study.scoring.leaks or len(row.change) > 1:  # its scores then rest on these too
                training |= fingerprints
        elif base:
            recipes[run] = recipes[base]
            training |= row.model_dump(include={"no_copies_of"}, exclude_defaults=True)
            hard = recipes[run].model.bottleneck.model_dump().get("choice") == "hard"
            if row.reference_bag_of and not hard:
                raise InputError(f"Row {run.row} needs a bow-hard row as its reference_bag_of.")
        if amounts := study.amounts_of_change(row):
            _check_change(run, amounts, recipes[run], data)
        parts = [training, scoring | ({ROW_SCORING: amounts} if amounts else {})]
        plans[run] = RunSpecification(*json.loads(json.dumps(parts, default=str)))
    return plans


def _check_change(run: Run, amounts: tuple[float, ...], recipe: Recipe, data: Path) -> None:
    if not recipe.data.change_controls or recipe.task == "transfer":
        raise InputError(
            f"Row {run.row} has a change, so it needs data.change_controls and a paraphrase model."
        )
    if len(amounts) > 1 and not find_split(data, "valid"):
        raise InputError(f"Row {run.row} picks its change on a valid file. Add one to {data}.")


def choices(pick: Mapping[str, list[Any]]) -> list[dict[str, Any]]:
    """Returns the settings of each choice that a row picks among."""
    return [flatten({key: value}) for key, values in pick.items() for value in values] or [{}]


def difference(before: Mapping[str, Any], now: Mapping[str, Any]) -> str | None:
    """The first key that differs."""
    return next((key for key in {**before, **now} if before.get(key) != now.get(key)), None)


def _recipe(run: Run, name: str, settings: dict[str, Any], base: Recipe | None) -> Recipe:
    try:
        if base is None:
            return read_recipe(name, settings)[0]
        values = inherit(read_values(name), settings, base.model_dump(mode="json"))
        return parse(Recipe, override(values, settings), f"Recipe {name}")
    except InputError as error:
        raise InputError(f"Row {run.row}: {error}") from None


def _fingerprint(data: Path, split: str, layout: Layout | None) -> str:
    files = find_split(data, split) if split == "valid" else files_of(data, split)
    return fingerprint(read_examples(files, layout) if files else ())[:16]
