"""otherwords evaluate"""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from otherwords.cli.data_options import (
    Encoding,
    LabelColumn,
    ReferenceColumns,
    Reverse,
    Sheet,
    SourceColumn,
    layout,
)
from otherwords.cli.scores import render
from otherwords.errors import InputError


def _running(*names: str, text: str) -> Any:
    return Option(*names, help=text, rich_help_panel="Running a model")


def evaluate(
    data: Annotated[Path, Option(help="A file of test rows, or a folder with a test file.")],
    model: Annotated[
        list[str] | None, Option(help="A model folder, a Hub id or built-in. Repeat to compare.")
    ] = None,
    hypotheses: Annotated[
        list[Path] | None, Option(help="Any tool's outputs, one a line. Repeat to compare.")
    ] = None,
    train: Annotated[
        Path | None, Option(help="The training data: adds the look-up baseline and unleaked rows.")
    ] = None,
    good_rewrites: Annotated[
        bool, Option("--good-rewrites", help="Add the good-rewrite rate. Downloads 2 GB of judges.")
    ] = False,
    papers: Annotated[bool, Option("--papers", help="Show the papers' own scores too.")] = False,
    cut: Annotated[int | None, Option(min=1, help="Cut outputs at this many words.")] = None,
    sample: Annotated[int | None, Option(min=1, help="Score this many random rows.")] = None,
    seed: Annotated[int, Option(min=0, help="Seeds the sample and the bootstrap.")] = 0,
    as_json: Annotated[bool, Option("--json", help="Print every figure as JSON.")] = False,
    markdown: Annotated[bool, Option("--markdown", help="Print Markdown tables.")] = False,
    rewrite: Annotated[
        bool, _running("--rewrite", text="Score what rewrite returns, not plain beam search.")
    ] = False,
    n: Annotated[int, _running("-n", text="Candidates for each row, for pairwise BLEU.")] = 1,
    beam: Annotated[int | None, _running(text="Beam width; 4 unless set.")] = None,
    min_length: Annotated[int, _running(text="The fewest tokens of an output.")] = 1,
    no_copies: Annotated[
        bool, _running("--no-copies", text="Take the beam's best output that is not the source.")
    ] = False,
    reference_bag: Annotated[
        bool, _running("--reference-bag", text="Cheating BOW: give bow-hard the reference's bag.")
    ] = False,
    change: Annotated[
        float | None,
        _running(text="The amount of change to ask for by control token, from 0 to 1."),
    ] = None,
    threads: Annotated[int | None, _running(text="One for each core unless set.")] = None,
    source_column: SourceColumn = None,
    reference_columns: ReferenceColumns = None,
    label_column: LabelColumn = None,
    sheet: Sheet = None,
    reverse: Reverse = False,
    encoding: Encoding = None,
) -> None:
    """Score models or output files, beside the baseline of copying the source."""
    from otherwords import evaluation

    if as_json and markdown:
        raise InputError("--json and --markdown contradict each other. Give only one.")
    report = evaluation.evaluate(
        data,
        models=model or (),
        hypotheses=hypotheses or (),
        train=train,
        good_rewrites=good_rewrites,
        cut=cut,
        sample=sample,
        seed=seed,
        layout=layout(source_column, reference_columns, label_column, sheet, reverse, encoding),
        rewrite=rewrite,
        n=n,
        beam=beam,
        min_length=min_length,
        no_copies=no_copies,
        reference_bag=reference_bag,
        change=change,
        threads=threads,
    )
    print(json.dumps(report, indent=1) if as_json else render(report, papers, markdown))
