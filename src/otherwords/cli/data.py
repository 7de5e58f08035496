"""otherwords data check, split and fetch"""

import json
import logging
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

from otherwords.cli.data_options import (
    Encoding,
    LabelColumn,
    ReferenceColumns,
    Reverse,
    Sheet,
    SourceColumn,
    layout,
)
from otherwords.errors import InputError
from otherwords.text.table_formatting import table

logger = logging.getLogger(__name__)

app = Typer(
    no_args_is_help=True, help="Check and split pairs or labelled examples, and fetch public pairs."
)

_Out = Annotated[Path, Option(help="The folder for train.jsonl, valid.jsonl and test.jsonl.")]
_Seed = Annotated[int, Option(help="Seeds the choice of rows.")]


@app.command()
def check(
    paths: Annotated[list[Path], Argument(help="A folder of splits, or files, training first.")],
    as_json: Annotated[bool, Option("--json", help="Print the report as JSON.")] = False,
    source_column: SourceColumn = None,
    reference_columns: ReferenceColumns = None,
    label_column: LabelColumn = None,
    sheet: Sheet = None,
    reverse: Reverse = False,
    encoding: Encoding = None,
) -> None:
    """Report sizes, lengths, duplicates, and leaks between splits."""
    from otherwords.augment.splitting import check_examples, holds_labelled_examples
    from otherwords.data import folders, quality_report

    given = layout(source_column, reference_columns, label_column, sheet, reverse, encoding)
    files = [
        file
        for path in paths
        for file in (folders.split_files(path) if path.is_dir() else []) or [path]
    ]
    if holds_labelled_examples(files[0], given):
        report = check_examples(files, given)
        print(json.dumps(report, indent=1) if as_json else _readable_examples(report))
        return
    report = quality_report.check(*paths, layout=given)
    print(json.dumps(report, indent=1) if as_json else _readable(report, quality_report.LONG))
    for warning in filter(None, map(quality_report.leak_warning, report["leaks"])):
        logger.warning("%s", warning)


def _readable_examples(report: dict[str, Any]) -> str:
    titles = {"examples": "Examples", "intents": "Intents", "duplicates": "Repeated examples"}
    titles |= {
        "smallest_intent": "Examples of the smallest intent",
        "largest_intent": "Examples of the largest",
    }
    titles |= {"conflicts": "Texts with several intents"}
    rows = [["", *report["splits"]]]
    rows += [
        [title, *(f"{p[key]:,}" for p in report["splits"].values())]
        for key, title in titles.items()
    ]
    leaks = (
        "{same_text:.1f}% of {split} is in {found_in} too.".format(**leak)
        for leak in report["leaks"]
    )
    return "\n".join([table(rows), *leaks])


def _readable(report: dict[str, Any], long: int) -> str:
    parts = report["splits"].values()
    counts = {"rows": "Rows", "pairs": "Pairs", "duplicates": "Duplicate pairs"}
    counts |= {"identical": "Identical on both sides", "long": f"Over {long} words"}
    rows = [["", *report["splits"]]]
    rows += [[title, *(f"{part[key]:,}" for part in parts)] for key, title in counts.items()]
    for side in ("source", "reference"):
        cells = ("{mean} / {p95} / {most}".format(**part[f"{side}_words"]) for part in parts)
        rows.append([f"Words of a {side}: mean / 95% / most", *cells])
    for reason in dict.fromkeys(reason for part in parts for reason in part["skipped"]):
        rows.append([f"Skipped: {reason}", *(f"{p['skipped'].get(reason, 0):,}" for p in parts)])
    kinds = "same_pair", "same_source", "shared_sentence"
    leaks = [["Leaks", *(kind.replace("_", " ") for kind in kinds)]] + [
        [f"{leak['split']} rows in {leak['found_in']}", *(f"{leak[kind]:.1f}%" for kind in kinds)]
        for leak in report["leaks"]
    ]
    return table(rows) + (f"\n\n{table(leaks)}" if report["leaks"] else "")


@app.command()
def split(
    file: Annotated[Path, Argument(help="A file of pairs, or of labelled examples.")],
    out: _Out,
    valid: Annotated[int | None, Option(min=0, help="Rows; a tenth, up to 1,000.")] = None,
    test: Annotated[int | None, Option(min=0, help="Rows; a tenth, up to 4,000.")] = None,
    train: Annotated[int | None, Option(min=1, help="Keep only this many of the rest.")] = None,
    by: Annotated[str, Option(help="group, so that no sentence crosses; or pair.")] = "group",
    merge: Annotated[
        int | None,
        Option(min=1, help="Make each held-out group one row with this many references."),
    ] = None,
    tokenise: Annotated[bool, Option("--tokenise", help="Lower-case; space out marks.")] = False,
    seed: _Seed = 0,
    source_column: SourceColumn = None,
    reference_columns: ReferenceColumns = None,
    label_column: LabelColumn = None,
    sheet: Sheet = None,
    reverse: Reverse = False,
    encoding: Encoding = None,
) -> None:
    """Split one file into train, valid and test parts that share no sentence."""
    from otherwords import data
    from otherwords.augment.splitting import holds_labelled_examples, split_examples

    if by not in ("group", "pair"):
        raise InputError(f"--by is {by}, but should be group or pair.")
    given = layout(source_column, reference_columns, label_column, sheet, reverse, encoding)
    if holds_labelled_examples(file, given):
        if train or merge or tokenise or reverse or by != "group":
            raise InputError(
                "Labelled examples take only --valid, --test and --seed. Remove the rest."
            )
        _report(split_examples(file, out, given, valid, test, seed), out)
        return
    sizes = data.split(
        file,
        out,
        valid=valid,
        test=test,
        train=train,
        by_pair=by == "pair",
        merge=merge,
        tokenise=tokenise,
        seed=seed,
        layout=given,
    )
    _report(sizes, out)


@app.command()
def fetch(
    name: Annotated[
        str, Argument(help="quora or mscoco. For twitter or gyafc it says who to ask.")
    ],
    out: Annotated[Path | None, Option(help="The folder; the data set's name unless set.")] = None,
    url: Annotated[str | None, Option(help="A mirror of the publisher's file.")] = None,
    seed: _Seed = 0,
) -> None:
    """Download a public data set from its publisher, and prepare its splits."""
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress

    from otherwords.data import public_data

    print(public_data.find_published(name).terms, file=sys.stderr)
    out, console = out or Path(name), Console(stderr=True)
    with Progress(BarColumn(), DownloadColumn(), console=console, transient=True) as bar:
        task = bar.add_task(name, total=None)
        sizes = public_data.fetch(
            name,
            out,
            url=url,
            seed=seed,
            watch=lambda done, total: bar.update(task, completed=done, total=total),
        )
    _report(sizes, out)


def _report(sizes: dict[str, int], out: Path) -> None:
    print(f"Wrote {', '.join(f'{n:,} {name}' for name, n in sizes.items())} rows to {out}.")
