"""otherwords augment"""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from otherwords.cli.data_options import Encoding, Sheet
from otherwords.cli.output import progress_bar
from otherwords.cli.rewrite_options import CriticName, Model, Threads, with_rewrite_options


@with_rewrite_options(
    "style", "strength", "keep", "keep_regex", "avoid", "guards", "min_confidence", "fast"
)
def augment(
    file: Annotated[
        Path, Argument(help="Rasa YAML or its folder, a table, JSON, CoNLL, seq.in, or sentences.")
    ],
    output: Annotated[Path, Option("-o", "--output", help="Write here, in the same format.")],
    n: Annotated[int, Option("-n", help="Paraphrases for each example, at most.")] = 4,
    added: Annotated[
        Path | None, Option(help="List each new example here, with its source and confidence.")
    ] = None,
    test: Annotated[
        Path | None, Option(help="Measure on these examples whether it helped.")
    ] = None,
    text_column: Annotated[
        str | None, Option(help="Its name, or without a header its number.")
    ] = None,
    label_column: Annotated[str | None, Option(help="The column of intents.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print the counts as JSON.")] = False,
    model: Model = None,
    critic: CriticName = None,
    threads: Threads = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    *,
    options: dict[str, Any],
) -> None:
    """Grow an intent or slot-filling data set with paraphrases."""
    from otherwords import Rewriter
    from otherwords.augment import augment

    options |= {"text_column": text_column, "label_column": label_column, "added": added}
    options |= {"test": test, "encoding": encoding, "sheet": sheet}
    rewriter = Rewriter.load(model, threads=threads, critic=critic)
    with progress_bar() as show:
        report = augment(file, output, n, rewriter=rewriter, watch=show, **options)
    if as_json:
        print(
            json.dumps({key: value for key, value in asdict(report).items() if value is not None})
        )
        return
    print(f"Added {report.added:,} paraphrases to {report.examples:,} examples in {output}.")
    if report.without:
        print(f"{report.without:,} examples got none.")
    for reason, count in report.dropped.items():
        print(f"Dropped {count:,} that {reason}.")
    if report.accuracy:
        print(_verdict(report.accuracy))


def _verdict(accuracy: dict[str, float]) -> str:
    verdict = "It helped" if accuracy["gain"] > 0 else "It did harm"
    if abs(accuracy["gain"]) <= accuracy["margin"]:
        verdict = "The test cannot tell whether it helped"
    return (
        "{verdict}: {gain:+.1f} points (±{margin:.1f}) over repeating the originals. A simple "
        "classifier gets {augmented:.1f}% with the new examples, {repeated:.1f}% with repeats and "
        "{originals:.1f}% with neither."
    ).format(verdict=verdict, **accuracy)
