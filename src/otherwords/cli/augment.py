"""otherwords augment"""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from otherwords.cli.steering import Avoid, Guards, Keep, Model, Strength, Threads, phrases


def augment(
    file: Annotated[
        Path, Argument(help="Rasa YAML, CSV, TSV, JSON Lines, CoNLL, or a folder with seq.in.")
    ],
    output: Annotated[Path, Option("-o", "--output", help="Write here, in the same format.")],
    n: Annotated[int, Option("-n", help="Paraphrases for each example, at most.")] = 4,
    model: Model = None,
    text_column: Annotated[
        str | None, Option(help="Its name, or without a header its number.")
    ] = None,
    label_column: Annotated[str | None, Option(help="The column of intents.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print the counts as JSON.")] = False,
    threads: Threads = None,
    keep: Keep = None,
    avoid: Avoid = None,
    strength: Strength = 0.5,
    guards: Guards = True,
) -> None:
    """Grow an intent or slot-filling data set with paraphrases."""
    from rich.console import Console
    from rich.progress import Progress

    from otherwords import Rewriter
    from otherwords.augment import augment

    options: Any = phrases(keep=keep, avoid=avoid) | {"strength": strength, "guards": guards}
    options |= {"text_column": text_column, "label_column": label_column}
    rewriter = Rewriter.load(model, threads=threads)
    with Progress(
        console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()
    ) as bar:
        task = bar.add_task("Rewriting", total=None)
        options["watch"] = lambda done, total: bar.update(task, completed=done, total=total)
        report = augment(file, output, n, rewriter=rewriter, **options)
    if as_json:
        print(json.dumps(asdict(report)))
        return
    print(f"Added {report.added:,} paraphrases to {report.examples:,} examples in {output}.")
    if report.without:
        print(f"{report.without:,} examples got none.")
    for reason, count in report.dropped.items():
        print(f"Dropped {count:,} that {reason}.")
