"""What rewriting returns."""

from dataclasses import asdict, dataclass, field
from typing import Any


@dataclass(frozen=True)
class Candidate:
    """One rewrite of a source."""

    text: str
    score: float  # higher is better; comparable among one source's candidates
    change: float  # word edit distance from the source, from 0 to 1
    confidence: float | None = None  # the chance that a reader would use it; None with no critic


@dataclass(frozen=True)
class Result:
    """A source, its candidates, and notes that say why there are fewer than were asked for."""

    source: str
    candidates: list[Candidate] = field(default_factory=list)  # best first
    notes: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        """The best candidate, or the source if there is none."""
        return self.candidates[0].text if self.candidates else self.source

    def to_dict(self) -> dict[str, Any]:
        """Returns the object that `otherwords rewrite --json` prints."""
        return asdict(self)


@dataclass(frozen=True, kw_only=True)
class SentenceResult(Result):
    """One sentence of a document. `start` and `end` count characters of the document's source."""

    start: int
    end: int


@dataclass(frozen=True)
class DocumentResult(Result):
    """A whole document. Its one candidate is the rewritten text, with its layout kept."""

    sentences: list[SentenceResult] = field(default_factory=list)
    content: bytes = field(default=b"", repr=False)  # the rewritten file, ready to be saved

    def to_dict(self) -> dict[str, Any]:
        """Returns the object that `otherwords rewrite --document --json` prints."""
        return {name: value for name, value in asdict(self).items() if name != "content"}
