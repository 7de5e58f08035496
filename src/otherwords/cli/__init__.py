"""The `otherwords` command. Each subcommand parses its options and calls the library."""

import logging
import os
import sys
from typing import Annotated

import typer

from otherwords.cli import (
    analyze,
    augment,
    check,
    compare,
    data,
    evaluate,
    explain,
    export,
    rewrite,
    serve,
    train,
)
from otherwords.errors import InputError, OtherwordsError

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(rewrite.rewrite)
app.command()(check.check)
app.command()(explain.explain)
app.command()(augment.augment)
app.command()(serve.serve)
app.command()(train.train)
app.command()(export.export)
app.command()(evaluate.evaluate)
app.command()(analyze.analyze)
app.command()(compare.compare)
app.add_typer(data.app, name="data")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"otherwords {version('otherwords')}")
        raise typer.Exit


@app.callback()
def _root(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Rewrite sentences, and train and score the models that do it."""


class _Warnings(logging.Handler):
    """Prints the library's warnings to standard error."""

    def emit(self, record: logging.LogRecord) -> None:
        # Looked up each time, since a progress bar swaps the stream to print above itself.
        print(f"Warning: {record.getMessage()}", file=sys.stderr)


def main(arguments: list[str] | None = None) -> None:
    """Runs the command, and turns errors into a message and an exit status."""
    logger, handler = logging.getLogger("otherwords"), _Warnings(logging.WARNING)
    logger.addHandler(handler)
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        app(arguments, prog_name="otherwords")
    except OtherwordsError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
    except OSError as error:
        place = f" ({error.filename})" if error.filename else ""
        print(f"Error: {error.strerror or error}{place}.", file=sys.stderr)
        if error.filename is None and sys.stdout is sys.__stdout__:
            # Or Python would try to flush a failed stdout again, and print a second error.
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        sys.exit(1)
    finally:
        logger.removeHandler(handler)
