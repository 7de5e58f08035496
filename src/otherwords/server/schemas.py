"""What the routes take and give, and the limits on it."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field, model_validator

from otherwords.rewriting import Result
from otherwords.rewriting.options import Options

MOST_BYTES = 1 << 18
MOST_TEXTS = 64
_LONGEST_TEXT = 2000
_LONGEST_DOCUMENT = 20000
_MOST_CANDIDATES = 16
_WIDEST_BEAM = 32

_Text = Annotated[str, Field(max_length=_LONGEST_TEXT)]


class _Steered(Options):
    n: int = Field(1, ge=1, le=_MOST_CANDIDATES)
    beam: int | None = Field(None, ge=1, le=_WIDEST_BEAM)

    def values(self) -> dict[str, Any]:
        """The options alone, for `Rewriter`."""
        return {name: getattr(self, name) for name in Options.model_fields}


class RewriteRequest(_Steered):
    """Either `text` or `texts`, and the options of `Rewriter.rewrite`."""

    model_config = {"json_schema_extra": {"examples": [{"text": "I forgot my PIN.", "n": 3}]}}  # noqa: RUF012

    text: _Text | None = None
    texts: list[_Text] | None = Field(None, max_length=MOST_TEXTS)

    @model_validator(mode="after")
    def _has_one(self) -> Self:
        if (self.text is None) == (self.texts is None):
            raise ValueError("give either text or texts")
        return self


class ExplainRequest(_Steered):
    """`text`, and the options of `Rewriter.explain`."""

    model_config = {"json_schema_extra": {"examples": [{"text": "I forgot my PIN."}]}}  # noqa: RUF012

    text: _Text
    n: int = Field(1, ge=1, le=1)


class SplitRequest(BaseModel):
    text: str = Field(max_length=_LONGEST_DOCUMENT)


class Results(BaseModel):
    results: list[Result]


class Origin(BaseModel):
    word: str
    origin: Literal["source", "bag", "decoder"]


class Explained(BaseModel):
    source: str
    neighbours: dict[str, dict[str, float]]
    bag: dict[str, float]
    text: str | None
    origins: list[Origin]
    notes: list[str]


class Problem(BaseModel):
    detail: str
