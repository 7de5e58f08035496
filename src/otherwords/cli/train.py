"""otherwords train"""

import logging
import sys
import tomllib
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from otherwords.cli.layout import (
    LabelColumn,
    ReferenceColumns,
    Reverse,
    Sheet,
    SourceColumn,
    layout,
)
from otherwords.cli.watching import tune_process, watching
from otherwords.errors import InputError


def train(
    recipe: Annotated[str, Argument(help="A TOML file, or a packaged recipe such as t5-bow.")],
    data: Annotated[Path, Option(help="A file of pairs, or a folder with train and valid files.")],
    out: Annotated[Path, Option(help="The folder for the run and the finished model.")],
    changes: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change a recipe setting.")
    ] = None,
    init_from: Annotated[str | None, Option(help="Start from this finished model.")] = None,
    resume: Annotated[bool, Option("--resume", help="Continue the run in --out.")] = False,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the run in --out.")] = False,
    threads: Annotated[int | None, Option(min=1, max=1024, help="CPU threads to use.")] = None,
    source_column: SourceColumn = None,
    reference_columns: ReferenceColumns = None,
    label_column: LabelColumn = None,
    sheet: Sheet = None,
    reverse: Reverse = False,
) -> None:
    """Train a model on sentence pairs."""
    settings = dict(map(_setting, changes or []))
    from otherwords import training
    from otherwords.training.team import is_follower

    tune_process(threads)
    if is_follower():  # the leader says all that there is to say
        logging.getLogger("otherwords").setLevel(logging.ERROR)
    with watching("Add --resume to the same command to go on.", quiet=is_follower()) as watch:
        progress = training.train(
            recipe,
            data,
            out,
            settings=settings,
            init_from=init_from,
            resume=resume,
            overwrite=overwrite,
            layout=layout(source_column, reference_columns, label_column, sheet, reverse),
            watch=partial(watch, ""),
        )
    if is_follower():
        return
    early = " (no longer improving)" if progress.step < progress.steps else ""
    print(
        f"Finished after {progress.step} updates{early}, keeping update {progress.best_step}. "
        f"Try: otherwords rewrite --model {out} TEXT",
        file=sys.stderr,
    )


def _setting(change: str) -> tuple[str, Any]:
    key, equals, value = change.partition("=")
    if not (equals and key.strip()):
        raise InputError(f"--set {change} is not KEY=VALUE. Write it as --set training.steps=500.")
    try:
        return key.strip(), tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        return key.strip(), value  # a string needs no quotes
