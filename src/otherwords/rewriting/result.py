"""What rewriting returns."""

from dataclasses import asdict, dataclass, field
from typing import Any


@dataclass(frozen=True)
class Candidate:
    text: str
    score: float  # higher is better; comparable among one source's candidates
    change: float  # word edit distance from the source, from 0 to 1


@dataclass(frozen=True)
class Result:
    source: str
    candidates: list[Candidate] = field(default_factory=list)  # best first
    notes: list[str] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        """The object that `otherwords rewrite --json` prints."""
        return asdict(self)
