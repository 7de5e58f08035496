"""otherwords compare"""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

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


def compare(
    study: Annotated[Path, Argument(help="A TOML file of rows to train and score.")],
    out: Annotated[Path, Option(help="The folder for the results and the models.")],
    data: Annotated[
        Path | None, Option(help="A folder of splits. Without it, only the report is written.")
    ] = None,
    only: Annotated[list[str] | None, Option(metavar="ROW", help="Run just this row.")] = None,
    redo: Annotated[
        bool, Option("--redo", help="Replace rows that were run with other settings or data.")
    ] = False,
    threads: Annotated[int | None, Option(min=1, max=1024, help="CPU threads to use.")] = None,
    source_column: SourceColumn = None,
    reference_columns: ReferenceColumns = None,
    label_column: LabelColumn = None,
    sheet: Sheet = None,
    reverse: Reverse = False,
    encoding: Encoding = None,
) -> None:
    """Train and score the rows of a study, and write its tables and plots."""
    from otherwords import comparison
    from otherwords.training.devices import tune_process

    tune_process(threads)
    with watching("Run the same command to go on.") as watch:
        results = comparison.compare(
            study,
            data,
            out,
            only=only or (),
            redo=redo,
            layout=layout(source_column, reference_columns, label_column, sheet, reverse, encoding),
            watch=watch,
        )
    done, page = len(results["rows"]), out / "results.md"
    print(page.read_text(encoding="utf-8"), end="")
    print(f"{done} of {done + len(results['not_run'])} rows are in {page}.", file=sys.stderr)
