"""Reads another tool's outputs from a file that has a line for each row of the data."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from otherwords.data.examples import Example, Row, clean
from otherwords.errors import InputError
from otherwords.evaluation.outputs import Outputs
from otherwords.text_files import TextFile

_OTHER_JSON = re.compile(r'\{"(?!.*"candidates").*\}')


def file_outputs(path: Path, rows: Sequence[Row], encoding: str | None = None) -> Outputs:
    """One line for each row: plain text, or the object that `rewrite --json` prints.

    The file may have empty lines for all the rows that the data's reader skipped.
    """
    raw = list(TextFile(path, encoding).lines())
    filled = [line.strip() for line in raw if line.strip()]
    if filled and all("\t" in line or _OTHER_JSON.fullmatch(line) for line in filled):
        raise InputError(f"{path} has columns or JSON keys. Give only the outputs, one a line.")
    lines, examples = list(map(clean, raw)), [row for row in rows if isinstance(row, Example)]
    pairs = list(zip(lines, rows, strict=False))
    if len(lines) >= len(rows) and not any(t for t, row in pairs if not isinstance(row, Example)):
        lines = [line for line, row in pairs if isinstance(row, Example)] + lines[len(rows) :]
    while len(lines) > len(examples) and not lines[-1]:
        lines.pop()
    if len(lines) != len(examples):
        raise InputError(
            f"{path} has {len(lines):,} lines, but the data has {len(examples):,} rows. Give one "
            "line for each row, in order, and an empty line where there is no output."
        )
    return [_candidates(line, e, path) for line, e in zip(lines, examples, strict=True)]


def _candidates(line: str, example: Example, path: Path) -> list[str]:
    if not (line.startswith('{"') and '"candidates"' in line):
        return [line]  # a blank line is an empty hypothesis, as it is to sacreBLEU
    try:
        result = json.loads(line)
        source, texts = clean(result["source"]), [clean(c["text"]) for c in result["candidates"]]
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(
            f"{path}: {line[:60]} is not a result of rewrite --json. Write the file again."
        ) from None
    if source != example.source:
        raise InputError(
            f"{path} rewrites {source!r} where the data has {example.source!r}. Rewrite the "
            "data's sources, in order."
        )
    return texts
