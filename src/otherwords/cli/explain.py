"""otherwords explain"""

import json
import logging
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from otherwords.cli.rewrite_options import STEERING, Model, with_rewrite_options

if TYPE_CHECKING:
    from otherwords import Explanation

logger = logging.getLogger(__name__)

_COLOURS = {"source": "default", "bag": "green", "decoder": "magenta"}
_NEIGHBOURS_SHOWN = 4


@with_rewrite_options(*STEERING)
def explain(
    text: Annotated[str, Argument(help="A sentence, in quotes.")],
    model: Model = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
    *,
    options: dict[str, Any],
) -> None:
    """Show a rewrite's three stages: neighbours, bag and output."""
    from otherwords import Rewriter

    explanation = Rewriter.load(model).explain(text, **options)
    if as_json:
        print(json.dumps(explanation.to_dict(), ensure_ascii=False))
        return
    if explanation.bag:
        _show(explanation)
    for note in explanation.notes:
        logger.warning("%s", note)


def _show(explanation: "Explanation") -> None:
    from rich.console import Console
    from rich.text import Text

    console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
    console.print("1. Neighbours of each word", style="bold")
    width = max(map(len, explanation.neighbours), default=0)
    for word, near in explanation.neighbours.items():
        listed = [f"{other} {count:.3f}" for other, count in near.items()][:_NEIGHBOURS_SHOWN]
        console.print(f"   {word:{width}}  {', '.join(listed) or '-'}")
    console.print("2. The bag", style="bold")
    console.print("   " + ", ".join(f"{w} {count:.2f}" for w, count in explanation.bag.items()))
    if explanation.text is None:
        return
    console.print("3. The output", style="bold")
    line, end = Text(explanation.text), 0
    for word, origin in explanation.origins:
        start = explanation.text.index(word, end)
        line.stylize(_COLOURS[origin], start, end := start + len(word))
    console.print("  ", line)
    for kind, colour in _COLOURS.items():
        own = " ".join(word for word, word_origin in explanation.origins if word_origin == kind)
        console.print(f"   from the {kind + ':':9}{own or '-'}", style=colour)
