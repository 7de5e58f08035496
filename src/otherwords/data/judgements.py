"""Pairs with a reader's verdict, which train a critic, and pairs that are still to be judged."""

from pathlib import Path
from typing import NamedTuple

from otherwords.data.examples import clean
from otherwords.data.labels import label_meaning
from otherwords.data.tabular import Table, read_table
from otherwords.errors import InputError

FAULTY = "n"  # the mark of a rewrite that is known to be faulty, but not in which way

_MARKS = "ymgcs"
_SOURCES = ("source", "original", "input", "sentence1", "question1")
_REWRITES = (
    *("rewrite", "text", "paraphrase", "candidate", "reference", "target", "output"),
    *("sentence2", "question2"),
)
_VERDICTS = ("mark", "label", "good", "is_duplicate", "is_paraphrase")


class Judgement(NamedTuple):
    """A rewrite and its mark. With a style, `y` says that it is in it, and `s` that it is not."""

    source: str
    rewrite: str
    mark: str
    style: str = ""


def read_unjudged(path: Path, encoding: str | None = None) -> list[tuple[str, str]]:
    """Returns the (source, rewrite) pair of every row of a table, blank ones too."""
    table = read_table(path, encoding)
    source, rewrite = (_find(table, names, path) for names in (_SOURCES, _REWRITES))
    return [(clean(row.cell(source)), clean(row.cell(rewrite))) for row in table.rows()]


def read_judgements(path: Path, encoding: str | None = None) -> list[Judgement]:
    """Reads a table with a source, a rewrite and a verdict: 0 or 1, or one of a reader's marks."""
    table = read_table(path, encoding)
    columns = [_find(table, names, path) for names in (_SOURCES, _REWRITES, _VERDICTS)]
    style = table.column("style")
    judgements = []
    for row in table.rows():
        source, rewrite, verdict = (clean(row.cell(column)) for column in columns)
        if not (source and rewrite):
            continue
        mark, meaning = verdict.casefold(), label_meaning(verdict)
        if not verdict or (meaning is None and mark not in set(_MARKS)):
            raise InputError(
                f"{path}, line {row.line}: {verdict!r} is no verdict. Give 1 for a sound rewrite "
                f"and 0 for a faulty one, or one of the marks {', '.join(_MARKS)}."
            )
        if meaning is not None:
            mark = "y" if meaning else FAULTY
        named = "" if style is None else clean(row.cell(style)).casefold()
        judgements.append(Judgement(source, rewrite, mark, named))
    if not judgements:
        raise InputError(f"{path} has no pairs. Give a source, a rewrite and a label on each row.")
    return judgements


def _find(table: Table, names: tuple[str, ...], path: Path) -> int:
    for column in map(table.column, names):
        if column is not None:
            return column
    raise InputError(f"{path} has no column {names[0]}. Name one of its columns so in a header.")
