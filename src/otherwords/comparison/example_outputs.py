"""What a model makes of a study's examples: outputs, posterior samples, neighbours and steering."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from otherwords.bundle import Bundle
from otherwords.comparison.study import Study
from otherwords.evaluation.outputs import Outputs, beam_outputs, encode_source, latent_outputs
from otherwords.search.engine import SURE, BagEdit, Engine
from otherwords.search.job import pad
from otherwords.text.tokenizer import PAD, EncodedText
from otherwords.text.words import content_words

_DRAWS = 4
_NEIGHBOURS = 4


def samples(
    model: Bundle, engine: Engine, texts: Sequence[str], temperature: float = 1.0
) -> Outputs:
    """Returns a few outputs from posterior samples for each text, or none without a latent."""
    tokenizer = model.tokenizer()
    sources = [encode_source(text, tokenizer, model) for text in texts]
    if not engine.takes_noise:
        return [[] for _ in sources]
    return latent_outputs(model, engine, sources, _DRAWS, temperature)


def examples(
    model: Bundle, engine: Engine, study: Study, change: float | None
) -> list[dict[str, Any]]:
    """Returns what the model writes for each of the study's examples, with its plan."""
    tokenizer, scoring, planned = model.tokenizer(), study.scoring, list(model.words())

    def output(source: EncodedText, bag: BagEdit | None) -> str:
        outputs = beam_outputs(model, engine, [source], scoring.beam, 1, scoring.min_length, bag)
        return "".join(outputs[0])

    shown = []
    drawn = samples(model, engine, study.examples)
    for text, sampled, word in zip_longest(study.examples, drawn, study.steering):
        source = encode_source(text, tokenizer, model, change)
        example = {"source": text, "output": output(source, None), "samples": sampled}
        if engine.has_planner and word:
            example |= _plan(model, engine, source)
            if word.casefold() in planned:
                edit = BagEdit({planned.index(word.casefold()): SURE})
                example["steered"] = {word: output(source, edit)}
        shown.append(example)
    return shown


def _plan(model: Bundle, engine: Engine, source: EncodedText) -> dict[str, Any]:
    plan, tokenizer = engine.begin(pad([source.ids], PAD)).plans[0], model.tokenizer()
    assert plan is not None
    names = {token: word for word, token in model.words().items()}
    neighbours = {
        word: [names[token] for token in near[:_NEIGHBOURS]]
        for source_token, near, weights in zip(
            source.ids, plan.neighbours.tolist(), plan.neighbour_weights, strict=True
        )
        if weights[0]
        for word in content_words(tokenizer.decode([source_token], source.spans))
    }
    return {"neighbours": neighbours, "bag": [names[token] for token in plan.bag.tolist()]}
