"""Rows of text as a table, for a terminal or as Markdown."""

import re
from collections.abc import Mapping, Sequence
from typing import Any


def table(rows: Sequence[Sequence[str]], markdown: bool = False, left: int = 1) -> str:
    """The first row is the header. The first `left` columns are aligned left, the others right."""
    if markdown:
        rows = [[re.sub(r"([|\\*<`\[&~]|(?<!\w)_)", r"\\\1", cell) for cell in row] for row in rows]
    widths = [max(3, *map(len, column)) for column in zip(*rows, strict=True)]
    lines = [
        [*map(str.ljust, row[:left], widths), *map(str.rjust, row[left:], widths[left:])]
        for row in rows
    ]
    if not markdown:
        return "\n".join("  ".join(line).rstrip() for line in lines)
    lines.insert(1, ["-" * (width - 1) + "-:"[i >= left] for i, width in enumerate(widths)])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def score_cell(system: Mapping[str, Any], name: str) -> str:
    """One score of a system in a report, with its interval."""
    if name not in system:
        return "-"
    bounds = system["intervals"].get(name)
    return f"{system[name]:.2f}" + (" ({:.1f} to {:.1f})".format(*bounds) if bounds else "")
