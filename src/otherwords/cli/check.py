"""otherwords check"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from otherwords.cli.data_options import Encoding
from otherwords.cli.output import json_line
from otherwords.cli.rewrite_options import CriticName, Threads
from otherwords.errors import InputError


def check(
    source: Annotated[str | None, Argument(help="A sentence, in quotes.")] = None,
    rewrite: Annotated[str | None, Argument(help="Its rewrite, from any tool.")] = None,
    data: Annotated[Path | None, Option(help="A table with source and rewrite columns.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object a line.")] = False,
    critic: CriticName = None,
    threads: Threads = None,
    encoding: Encoding = None,
) -> None:
    """Print the chance, from 0 to 1, that a rewrite means the same and reads well."""
    from otherwords import Rewriter
    from otherwords.data.judgements import read_unjudged

    if data and source is None:
        pairs = read_unjudged(data, encoding)
    elif source is not None and rewrite is not None and not data:
        pairs = [(source, rewrite)]
    else:
        raise InputError("Give a sentence and its rewrite, each in quotes, or else --data FILE.")
    confidences = Rewriter.load(threads=threads, critic=critic).check_many(pairs)
    for (first, second), confidence in zip(pairs, confidences, strict=True):
        if as_json:
            print(json_line({"source": first, "rewrite": second, "confidence": confidence}))
        else:
            print(f"{confidence:.2f}\t{first}\t{second}" if data else f"{confidence:.2f}")
