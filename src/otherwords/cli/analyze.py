"""otherwords analyze"""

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
from otherwords.text.table_formatting import table


def analyze(
    models: Annotated[list[str], Argument(help="Model folders, or built-in.")],
    data: Annotated[Path, Option(help="A file of sentences or pairs, or a folder of splits.")],
    out: Annotated[Path, Option(help="The folder for analysis.json and analysis.png.")],
    vectors: Annotated[int, Option(help="The most vectors to take from a model.")] = 1_000_000,
    centres: Annotated[int, Option(help="Neighbourhoods to average over.")] = 200,
    neighbours: Annotated[int, Option(help="Vectors in each.")] = 500,
    squared: Annotated[bool, Option("--squared", help="Square eigenvalues (eq. 3.13).")] = False,
    seed: Annotated[int, Option(help="Seeds the choice of rows and centres.")] = 0,
    source_column: SourceColumn = None,
    reference_columns: ReferenceColumns = None,
    label_column: LabelColumn = None,
    sheet: Sheet = None,
    reverse: Reverse = False,
    encoding: Encoding = None,
) -> None:
    """Measure models' latent spaces: local PCA, KL and active units."""
    from otherwords import evaluation

    report = evaluation.analyze(
        models,
        data,
        out,
        layout=layout(source_column, reference_columns, label_column, sheet, reverse, encoding),
        vectors=vectors,
        centres=centres,
        neighbours=neighbours,
        squared=squared,
        seed=seed,
    )
    keys: tuple[str, ...] = "width", "components_95", "active_units", "kl", "attention_kl"
    if any("sentence_active_units" in analysis for analysis in report["models"]):
        keys = (*keys, "sentence_active_units")
    rows = [
        [
            analysis["model"],
            analysis["space"],
            *(f"{analysis[k]:.4g}" if k in analysis else "-" for k in keys),
        ]
        for analysis in report["models"]
    ]
    print(table([["model", "space", *keys], *rows]))
    print(f"Wrote analysis.json and analysis.png to {out}.", file=sys.stderr)
