"""The base of every group of settings, and the wording of their errors."""

import difflib
from collections.abc import Iterator
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, ValidationError

from otherwords.errors import InputError


class Settings(BaseModel):
    """A frozen group of settings that refuses unknown names."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    def changed(self, *names: str) -> str | None:
        """The first of `names` that does not have its default."""
        fields = type(self).model_fields
        return next((name for name in names if getattr(self, name) != fields[name].default), None)


_S = TypeVar("_S", bound=Settings)


def parse(kind: type[_S], values: dict[str, Any], origin: str) -> _S:
    """`values` as settings, or one error that lists all that is wrong with them."""
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        problems = [_describe(dict(problem), values) for problem in error.errors()]
        raise InputError(f"{origin}: {'; '.join(problems)}.") from None


def _describe(problem: dict[str, Any], values: Any) -> str:
    path = []
    for part in problem["loc"]:
        if isinstance(values, dict) and part not in values and part == values.get("kind"):
            continue  # pydantic names the chosen kind as if it were a key
        path.append(str(part))
        values = values.get(part) if isinstance(values, dict) else None
    key = ".".join(path)
    if problem["type"] == "extra_forbidden":
        close = [name for name in difflib.get_close_matches(path[-1], _names()) if name != path[-1]]
        hint = f"did you mean {close[0]}?" if close else "remove it"
        return f"{key} is not a setting here ({hint})"
    message = str(problem["msg"]).removeprefix("Value error, ").replace("Input should", "should")
    if isinstance(problem["input"], dict):
        return f"{key}: {message}" if key else message
    return f"{key} is {problem['input']!r} but {message}"


def _names() -> set[str]:
    return {name for group in _groups(Settings) for name in group.model_fields}


def _groups(base: type[Settings]) -> Iterator[type[Settings]]:
    for group in base.__subclasses__():
        yield group
        yield from _groups(group)


def settings_of_kind(kind: object) -> set[str] | None:
    """The settings that a part of this `kind` takes, or None if there is no such kind."""
    for group in _groups(Settings):
        field = group.model_fields.get("kind")
        if field and kind in get_args(field.annotation):
            return set(group.model_fields)
    return None
