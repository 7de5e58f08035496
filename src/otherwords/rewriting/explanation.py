"""The three stages of a rewrite: each word's neighbours, the bag, and where the output is from."""

import re
from dataclasses import asdict, dataclass
from typing import Any, Literal

from otherwords.rewriting.content import neighbours
from otherwords.rewriting.draft import Draft
from otherwords.rewriting.lexicon import Lexicon
from otherwords.text.english import weight
from otherwords.text.words import words

_WORD = re.compile(r"\w+(?:['’]\w+)*")

Origin = Literal["source", "bag", "decoder"]


@dataclass(frozen=True)
class Explanation:
    """Weights are the planner's expected counts of a word. Each mapping is best first."""

    source: str
    neighbours: dict[str, dict[str, float]]  # of each content word
    bag: dict[str, float]
    text: str | None  # the first candidate
    origins: list[tuple[str, Origin]]  # of each of its words
    notes: list[str]

    def to_dict(self) -> dict[str, Any]:
        """The object that `otherwords explain --json` prints."""
        origins = [{"word": word, "origin": origin} for word, origin in self.origins]
        return asdict(self) | {"origins": origins}


def explain(draft: Draft, lexicon: Lexicon) -> Explanation:
    result, plan = draft.result(1), draft.plan
    if not draft.source or plan is None:
        return Explanation(result.source, {}, {}, None, [], result.notes)
    protected = words(" ".join(draft.source.protected))
    near = {
        word.text: _named(neighbours(word, plan, lexicon), lexicon)
        for word in draft.source.words
        if weight(word.text) and word.text not in protected
    }
    bag = _named(dict(zip(plan.bag.tolist(), plan.bag_weights.tolist(), strict=True)), lexicon)
    text = result.candidates[0].text if result.candidates else None
    given = {word.casefold() for word in _WORD.findall(result.source)}

    def origin(word: str) -> Origin:
        return "source" if word in given else "bag" if word in bag else "decoder"

    origins = [(word, origin(word.casefold())) for word in _WORD.findall(text or "")]
    return Explanation(result.source, near, bag, text, origins, result.notes)


def _named(weights: dict[int, float], lexicon: Lexicon) -> dict[str, float]:
    return {lexicon.word(token): round(count, 3) for token, count in weights.items() if count}
