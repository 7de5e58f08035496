"""The options that the commands for rewriting share."""

from typing import Annotated, Any

from typer import Option


def _steering(text: str, *names: str, **more: Any) -> Any:
    return Option(*names, help=text, rich_help_panel="Steering", **more)


Model = Annotated[str | None, Option(help="A model folder or Hugging Face Hub id.")]
Threads = Annotated[int | None, Option(help="One for each core unless set.")]
Keep = Annotated[list[str] | None, _steering("Carry this across exactly.", metavar="SPAN")]
Require = Annotated[list[str] | None, _steering("Work this in.", metavar="PHRASE")]
Avoid = Annotated[list[str] | None, _steering("Never say this.", metavar="WORD")]
Prefer = Annotated[list[str] | None, _steering("Say this if it fits.", metavar="WORD")]
Strength = Annotated[float, _steering("From 0 for light edits to 1 for bold ones.")]
Protect = Annotated[bool, _steering("Keep names, numbers, addresses and code exactly.")]
Guards = Annotated[bool, _steering("Turn down candidates that seem to change the meaning.")]


def phrases(**given: list[str] | None) -> dict[str, Any]:
    return {name: own or () for name, own in given.items()}
