"""otherwords train"""

import logging
import sys
import tomllib
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from otherwords.bundle import SCORE_GRAPH
from otherwords.cli.data_options import (
    Encoding,
    LabelColumn,
    ReferenceColumns,
    Reverse,
    Sheet,
    SourceColumn,
    layout,
)
from otherwords.cli.training_progress import watching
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
    encoding: Encoding = None,
) -> None:
    """Train a model on sentence pairs, or a critic on labelled ones."""
    settings = dict(map(parse_setting, changes or []))
    from otherwords import training
    from otherwords.training.devices import tune_process
    from otherwords.training.process_group import is_follower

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
            layout=layout(source_column, reference_columns, label_column, sheet, reverse, encoding),
            watch=partial(watch, ""),
        )
    if is_follower():
        return
    is_critic = (out / SCORE_GRAPH).exists()
    usage = f"check --critic {out} SOURCE REWRITE" if is_critic else f"rewrite --model {out} TEXT"
    early = " (no longer improving)" if progress.step < progress.steps else ""
    print(
        f"Finished after {progress.step} updates{early}, keeping update {progress.best_step}. "
        f"Try: otherwords {usage}",
        file=sys.stderr,
    )


def parse_setting(change: str) -> tuple[str, Any]:
    """Returns the key and the value of one --set option."""
    key, equals, value = change.partition("=")
    if not (equals and key.strip()):
        raise InputError(f"--set {change} is not KEY=VALUE. Write it as --set training.steps=500.")
    try:
        return key.strip(), tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        return key.strip(), value  # a string needs no quotes
