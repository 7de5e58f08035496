"""The options of every command that reads pairs."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

if TYPE_CHECKING:
    from otherwords.data import Layout


def _reading(name: str, text: str) -> Any:
    return Option(name, help=text, rich_help_panel="Reading the data")


SourceColumn = Annotated[str | None, _reading("--source-column", "A name, or a number from 1.")]
ReferenceColumns = Annotated[
    list[str] | None, _reading("--reference-column", "Likewise. Repeat it for several.")
]
LabelColumn = Annotated[
    str | None, _reading("--label-column", "Where 1 marks a paraphrase; none keeps all rows.")
]
Sheet = Annotated[str | None, _reading("--sheet", "The sheet of a workbook.")]
Reverse = Annotated[bool, _reading("--reverse", "Swap sources and references.")]
Encoding = Annotated[
    str | None, _reading("--encoding", "For a file that is not in UTF-8, UTF-16 or Windows-1252.")
]


def layout(
    source: str | None,
    references: list[str] | None,
    label: str | None,
    sheet: str | None,
    reverse: bool,
    encoding: str | None,
) -> "Layout":
    """Returns the `Layout` that the options for reading describe."""
    from otherwords.data import Layout

    return Layout(source, references or (), label, sheet, reverse, encoding)
