"""The three stages of a rewrite: each word's neighbours, the bag, and where the output is from."""

import re
from dataclasses import asdict, dataclass
from typing import Any, Literal

import numpy as np

from otherwords.errors import InputError
from otherwords.rewriting.pipeline import Pipeline
from otherwords.rewriting.result import Result
from otherwords.rewriting.source import Passage, Refusal
from otherwords.text.english import weight
from otherwords.text.lexicon import Lexicon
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


def explain(pipeline: Pipeline, passage: Passage) -> Explanation:
    """Rewrites a passage, and reports the plan of the first attempt beside the best candidate."""
    if not pipeline.generator.engine.has_planner:
        raise InputError("This model has no bag of words to explain. Try a bow or t5-bow one.")
    return explain_result(pipeline, passage, pipeline.rewrite([passage])[0])


def explain_result(pipeline: Pipeline, passage: Passage, result: Result) -> Explanation:
    """Explains a result that `pipeline` has given for `passage`."""
    generator, lexicon = pipeline.generator, pipeline.generator.lexicon
    try:
        source = pipeline.prepare(passage)
    except Refusal:
        return Explanation(result.source, {}, {}, None, [], result.notes)
    prompt = generator.prompt(source, pipeline.options, pipeline.constraints, pipeline.attempts[0])
    plan = generator.engine.begin(np.array([prompt.tokens]), edits=[prompt.bag]).plans[0]
    assert plan is not None
    protected, offset = words(" ".join(source.protected)), generator.control_count(prompt.tokens)
    near = {}
    for word, places in source.words:
        if weight(word) and word not in protected:
            counts = plan.neighbours_of(range(places.start + offset, places.stop + offset))
            near[word] = {k: v for k, v in _named(counts, lexicon).items() if k != word}
    bag = _named(dict(zip(plan.bag.tolist(), plan.bag_weights.tolist(), strict=True)), lexicon)
    text = result.candidates[0].text if result.candidates else None
    given = {word.casefold() for word in _WORD.findall(result.source)}

    def origin(word: str) -> Origin:
        return "source" if word in given else "bag" if word in bag else "decoder"

    origins = [(word, origin(word.casefold())) for word in _WORD.findall(text or "")]
    return Explanation(result.source, near, bag, text, origins, result.notes)


def _named(weights: dict[int, float], lexicon: Lexicon) -> dict[str, float]:
    return {lexicon.word(token): round(count, 3) for token, count in weights.items() if count}
