"""Rows of text as a table, for a terminal or as Markdown."""

import re
from collections.abc import Sequence


def table(rows: Sequence[Sequence[str]], markdown: bool = False) -> str:
    """The first row is the header. The first column is aligned left, and the others right."""
    if markdown:
        rows = [[re.sub(r"([|\\*<`])", r"\\\1", cell) for cell in row] for row in rows]
    widths = [max(3, *map(len, column)) for column in zip(*rows, strict=True)]
    lines = [[row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])] for row in rows]
    if not markdown:
        return "\n".join("  ".join(line).rstrip() for line in lines)
    lines.insert(1, ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
