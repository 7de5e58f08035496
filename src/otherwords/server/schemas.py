"""What the routes take and give, and the limits on it."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Base64Bytes, BaseModel, ConfigDict, Field, model_validator

from otherwords.documents.names import FORMAT_NAMES
from otherwords.rewriting.options import Options
from otherwords.rewriting.result import Candidate, Result, SentenceResult

MOST_BYTES = 1 << 18
MOST_DOCUMENT_BYTES = 1 << 24
LIMITS = {
    "body_bytes": MOST_BYTES,
    "texts": 64,
    "text_characters": 2000,
    "document_body_bytes": MOST_DOCUMENT_BYTES,
    "document_characters": 500_000,
    "n": 16,
    "beam": 32,
}

_Text = Annotated[str, Field(max_length=LIMITS["text_characters"])]


def _example(**body: Any) -> ConfigDict:
    return {"json_schema_extra": {"examples": [body]}}


def _no_patterns(patterns: tuple[str, ...]) -> tuple[str, ...]:
    if patterns:  # a slow pattern would hold a worker for as long as its sender likes
        raise ValueError("a server runs no client's patterns; give the spans as keep")
    return patterns


class RequestOptions(Options):
    """The options of a rewrite, within the server's tighter limits."""

    n: int = Field(1, ge=1, le=LIMITS["n"])
    beam: int | None = Field(None, ge=1, le=LIMITS["beam"])
    keep_regex: Annotated[tuple[str, ...], AfterValidator(_no_patterns)] = ()

    def values(self) -> dict[str, Any]:
        """Returns the options alone, for `Rewriter`."""
        return {name: getattr(self, name) for name in Options.model_fields}


class RewriteRequest(RequestOptions):
    """Either `text` or `texts`, and the options of `Rewriter.rewrite`."""

    model_config = _example(text="I forgot my PIN.", n=3)

    text: _Text | None = None
    texts: list[_Text] | None = Field(None, max_length=LIMITS["texts"])

    @model_validator(mode="after")
    def _has_one(self) -> Self:
        if (self.text is None) == (self.texts is None):
            raise ValueError("give either text or texts")
        return self


class ExplainRequest(RequestOptions):
    """`text`, and the options of `Rewriter.explain`."""

    model_config = _example(text="I forgot my PIN.")

    text: _Text
    n: int = Field(1, ge=1, le=1)


class DocumentBody(BaseModel):
    """A document as `text`, or as a file's `content` in base64, which a Word file needs."""

    text: str | None = Field(None, max_length=LIMITS["document_characters"])
    content: Base64Bytes | None = None
    format: str | None = Field(None, description=f"One of {', '.join(FORMAT_NAMES)}.")

    @model_validator(mode="after")
    def _has_one(self) -> Self:
        if (self.text is None) == (self.content is None):
            raise ValueError("give either text or content")
        return self


class DocumentRequest(RequestOptions, DocumentBody):
    """A document, and the options of `Rewriter.rewrite_document`."""

    model_config = _example(text="Hi Sam,\n\nI can't make it to the meeting.\n", style="formal")


class Pair(BaseModel):
    """A sentence and its rewrite."""

    source: _Text
    rewrite: _Text


class CheckRequest(BaseModel):
    """Either `source` and `rewrite`, or a list of such `pairs`."""

    model_config = _example(source="Sign in.", rewrite="Sign up.") | {"extra": "forbid"}

    source: _Text | None = None
    rewrite: _Text | None = None
    pairs: list[Pair] | None = Field(None, max_length=LIMITS["texts"])

    @model_validator(mode="after")
    def _has_one(self) -> Self:
        halves = [text for text in (self.source, self.rewrite) if text is not None]
        if len(halves) != (2 if self.pairs is None else 0):
            raise ValueError("give either source and rewrite, or pairs")
        return self

    def given(self) -> list[tuple[str, str]]:
        """Returns the pairs, however they were given."""
        if self.pairs is None:
            return [(self.source or "", self.rewrite or "")]
        return [(pair.source, pair.rewrite) for pair in self.pairs]


class Results(BaseModel):
    """A result for each text."""

    results: list[Result]


class RewrittenDocument(BaseModel):
    """The whole text as one candidate, each sentence's result, and for a file its new content."""

    source: str
    candidates: list[Candidate]
    notes: list[str]
    sentences: list[SentenceResult]
    content: str | None = None


class CheckedPair(Pair):
    """A pair with the chance that a reader would use its rewrite."""

    confidence: float


class Checked(BaseModel):
    """A result for each pair."""

    results: list[CheckedPair]


class ModelFacts(BaseModel):
    """What a client needs to know of the model."""

    name: str
    version: str = Field(description="The start of its weights' checksum.")
    otherwords: str
    task: str
    language: str
    licence: str
    styles: list[str]
    critic: bool
    limits: dict[str, int]


class Origin(BaseModel):
    """Where a word of a candidate came from."""

    word: str
    origin: Literal["source", "bag", "decoder"]


class Explained(BaseModel):
    """The stages of a rewrite."""

    source: str
    neighbours: dict[str, dict[str, float]]
    bag: dict[str, float]
    text: str | None
    origins: list[Origin]
    notes: list[str]


class Problem(BaseModel):
    """The body of an error."""

    detail: str
