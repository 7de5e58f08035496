"""The options that the commands for rewriting share. Their flags come from `Options`."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

from typer import Option

from otherwords.rewriting.options import Options

Model = Annotated[
    str | None, Option(help="A model folder, a Hugging Face Hub id, or built-in-small.")
]
CriticName = Annotated[
    str | None, Option("--critic", help="A critic of your own: a folder or a Hub id.")
]
Threads = Annotated[int | None, Option(help="One for each core unless set.")]

STEERING = (
    *("style", "strength", "keep", "keep_regex", "require", "avoid", "prefer"),
    *("protect", "guards", "min_confidence"),
)
SEARCH = (
    *("fast", "search", "beam", "length_power", "temperature", "top_k", "top_p"),
    *("no_repeat", "seed"),
)

_REPEATED = {
    "keep": "SPAN",
    "keep_regex": "PATTERN",
    "require": "PHRASE",
    "avoid": "WORD",
    "prefer": "WORD",
}

_Command = Callable[..., None]


def with_rewrite_options(*names: str) -> Callable[[_Command], _Command]:
    """Gives a command a flag for each named option. It receives their values as `options`."""

    def decorate(command: _Command) -> _Command:
        @functools.wraps(command)
        def collecting(**values: Any) -> None:
            given = {name: values.pop(name) for name in names}
            command(**values, options={k: v for k, v in given.items() if v is not None})

        parameters = inspect.signature(command).parameters
        kept = [parameter for name, parameter in parameters.items() if name != "options"]
        added = [_parameter(name) for name in names]
        collecting.__signature__ = inspect.Signature([*kept, *added])  # type: ignore[attr-defined]
        collecting.__annotations__ = {p.name: p.annotation for p in (*kept, *added)}
        return collecting

    return decorate


def _parameter(name: str) -> inspect.Parameter:
    field = Options.model_fields[name]
    kind: Any = str if name == "search" else field.annotation
    default = field.default
    if name in _REPEATED:
        kind, default = list[str] | None, None
    flags = [f"--{name}"] if default is False else []  # with no --no- form
    panel = "Steering" if name in STEERING else "Search"
    option = Option(
        *flags, help=field.description, metavar=_REPEATED.get(name), rich_help_panel=panel
    )
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, option]
    )
