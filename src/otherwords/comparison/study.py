"""A study file: the rows of one table, and how all of them are scored."""

import re
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self

from pydantic import Field, NonNegativeInt, PositiveInt, field_validator, model_validator

from otherwords.errors import InputError
from otherwords.settings import Settings, parse
from otherwords.training.recipe_files import flatten, merge, packaged_recipes, read_extending

_NAME = re.compile(r"[a-z0-9][a-z0-9_-]*")
# Choices are compared by the validation loss or reward, so they must not change what those mean.
_PICKABLE = ("model.", "training.", "learning.alpha", "learning.beta", "learning.mle_weight")
_SCORE = re.compile(
    r"(self_|i)?bleu|copy_rate|change|dist_[12]|du3_precision_[12]|du4_(bleu_2|rouge_[12])"
    r"|fu_(bleu_[1-4]|rouge_[12l])|bag_((precision|recall)(_top_k)?|utilisation)"
)


class Scoring(Settings):
    """How every row of a study is scored."""

    sample: PositiveInt | None = None
    beam: int = Field(4, ge=1, le=128)
    min_length: PositiveInt = 1
    cut: PositiveInt | None = None
    leaks: bool = False
    latents: bool = False


class _Changes(Settings):
    """Recipe settings that a study or one of its rows overrides."""

    set: dict[str, Any] = Field(default_factory=dict)

    @field_validator("set")
    @classmethod
    def _dotted(cls, changes: dict[str, Any]) -> dict[str, Any]:
        if "training.seed" in (flat := flatten(changes)):
            raise ValueError("give a row's seeds in place of training.seed")
        return flat


class StudyRow(_Changes):
    """One row of a study's table: a model to train, a finished one, or another row's."""

    recipe: str | None = None
    model: str | None = None  # a finished model, which is scored as it is
    init_from: str | None = None  # an earlier row
    reference_bag_of: str | None = None  # an earlier row, scored again as Cheating BOW
    no_copies_of: str | None = None  # an earlier row, scored again on its best output that differs
    seeds: tuple[NonNegativeInt, ...] = Field((0,), min_length=1)
    pick: dict[str, list[Any]] = Field(default_factory=dict)
    change: tuple[Annotated[float, Field(ge=0, le=1)], ...] = ()  # amounts to choose among
    against: tuple[str, ...] = ()
    paper: dict[str, float] = Field(default_factory=dict)

    @field_validator("pick", mode="before")
    @classmethod
    def _one_setting(cls, pick: object) -> object:
        if not isinstance(pick, dict):
            return pick
        flat = flatten(pick)
        if len(flat) > 1 or not all(key.startswith(_PICKABLE) and flat[key] for key in flat):
            raise ValueError(f"give the choices of one setting among {', '.join(_PICKABLE)}")
        return flat

    @model_validator(mode="after")
    def _trains_or_borrows(self) -> Self:
        given = [key for key in ("reference_bag_of", "no_copies_of", "model") if getattr(self, key)]
        if len(given) > 1:
            raise ValueError(f"give {given[0]} or {given[1]}, not both")
        if given:
            for unused in self.model_fields_set & {"recipe", "init_from", "set", "pick"}:
                raise ValueError(f"a row with {given[0]} trains nothing, so remove {unused}")
        elif not self.recipe:
            raise ValueError("give the row a recipe")
        if len({*self.seeds}) < len(self.seeds):
            raise ValueError("a seed is given twice")
        return self

    @property
    def borrowed(self) -> str | None:
        """The row whose model this one scores in another way."""
        return self.reference_bag_of or self.no_copies_of

    @property
    def base(self) -> str | None:
        """The row that this one starts from or scores again, if any."""
        return self.init_from or self.borrowed


class Run(NamedTuple):
    """A row at one of its seeds."""

    row: str
    seed: int

    @property
    def name(self) -> str:
        """The row's name, with its seed unless that is 0."""
        return f"{self.row}.seed{self.seed}" if self.seed else self.row


class Study(_Changes):
    """The rows of one table, and what they share."""

    title: str
    about: str = ""
    paper: str = "the paper"  # where the rows' `paper` figures are from
    tested: tuple[str, ...] = Field(("ibleu",), min_length=1)
    shown: tuple[str, ...] = ("bleu", "self_bleu", "ibleu", "copy_rate")
    examples: tuple[str, ...] = ()
    steering: tuple[str, ...] = ()  # for each example, a word to add to its bag
    scoring: Scoring = Scoring()
    rows: dict[str, StudyRow] = Field(min_length=1)

    @model_validator(mode="after")
    def _names_resolve(self) -> Self:
        for place, (name, row) in enumerate(self.rows.items()):
            if not _NAME.fullmatch(name) or name in ("copy", "lookup"):
                raise ValueError(f"rename row {name} with a-z, 0-9, - and _, and not as a baseline")
            if row.base and row.base not in list(self.rows)[:place]:
                raise ValueError(f"row {name} needs {row.base}, which is not a row above it")
            if unknown := {*row.against} - (self.rows.keys() - {name}):
                raise ValueError(f"row {name} is against {min(unknown)}, which is no other row")
        return self

    @model_validator(mode="after")
    def _scores_exist(self) -> Self:
        quoted = (name for row in self.rows.values() for name in row.paper)
        for name in (*self.tested, *self.shown, *quoted):
            if not _SCORE.fullmatch(name):
                raise ValueError(f"{name} is no score; use a name from otherwords evaluate --json")
        if unfit := [name for name in self.tested if name.startswith(("dist_", "bag_"))]:
            raise ValueError(f"not every row has an interval for {unfit[0]}, so move it to shown")
        return self

    @model_validator(mode="after")
    def _steering_fits(self) -> Self:
        if self.steering and len(self.steering) != len(self.examples):
            raise ValueError("give one steering word for each of the examples")
        return self

    @model_validator(mode="after")
    def _changes_can_be_picked(self) -> Self:
        picks = any(len(row.change) > 1 for row in self.rows.values())
        if picks and self.tested[0] in ("self_bleu", "copy_rate", "change"):
            raise ValueError(f"{self.tested[0]} cannot pick a change, so test another score first")
        return self

    def amounts_of_change(self, row: StudyRow) -> tuple[float, ...]:
        """Returns the amounts that a row asks for, or else those of the row it scores again."""
        return row.change or (self.rows[row.borrowed].change if row.borrowed else ())

    def scores_bags(self) -> bool:
        """Returns whether it looks at bags. Scoring a large model's takes minutes."""
        names = (*self.shown, *(name for row in self.rows.values() for name in row.paper))
        return bool(self.steering) or any(name.startswith("bag_") for name in names)

    def runs(self, row: str | None = None) -> list[Run]:
        """Returns a run for each seed of one row, or of all rows."""
        rows = [row] if row else self.rows
        return [Run(name, seed) for name in rows for seed in self.rows[name].seeds]


def read_study(path: Path) -> Study:
    """Reads and checks a study file, with any that it extends."""
    return parse(Study, _read_values(path, 0), f"Study {path}")


def _read_values(path: Path, depth: int) -> dict[str, Any]:
    if not path.is_file():
        raise InputError(f"There is no study file {path}. Give the path of a TOML file.")
    values = read_extending(path, depth)
    rows = values.get("rows")
    for row in rows.values() if isinstance(rows, dict) else ():
        recipe = row.get("recipe") if isinstance(row, dict) else None
        if isinstance(recipe, str) and recipe not in packaged_recipes():
            row["recipe"] = str(path.parent / recipe)
        model = row.get("model") if isinstance(row, dict) else None
        if isinstance(model, str) and (path.parent / model).is_dir():
            row["model"] = str(path.parent / model)
    if "extends" not in values:
        return values
    return merge(_read_values(path.parent / str(values.pop("extends")), depth + 1), values)
