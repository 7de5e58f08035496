"""A system under test: its outputs, and what only a model can tell about them."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from os import PathLike
from typing import Self

from pydantic import Field, PositiveInt, model_validator

from otherwords.bundle import Bundle
from otherwords.data.examples import Example
from otherwords.errors import InputError, OtherwordsError, needs_extra
from otherwords.evaluation.outputs import Outputs, beam_outputs, copies_last, encode_source
from otherwords.metrics.metric import Metric
from otherwords.rewriting.rewriter import Rewriter
from otherwords.runtime.onnx_engine import OnnxEngine
from otherwords.search.engine import Engine
from otherwords.settings import Settings
from otherwords.text.controls import CHANGE_CONTROLS
from otherwords.text.tokenizer import EncodedText

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class System:
    """The outputs of one model, file or baseline."""

    name: str
    outputs: Outputs
    rewrites: Outputs | None = None  # what `rewrite` returns, where `outputs` are plain search's
    metrics: dict[str, Metric] = field(default_factory=dict)


class RunSettings(Settings):
    """How a model is run for scoring."""

    rewrite: bool = False
    n: int = Field(1, ge=1, le=64)
    beam: int | None = Field(None, ge=1, le=128)
    min_length: PositiveInt = 1
    no_copies: bool = False
    reference_bag: bool = False
    change: float | None = Field(None, ge=0, le=1)  # asked of a model with control tokens
    threads: PositiveInt | None = None

    @model_validator(mode="after")
    def _all_apply(self) -> Self:
        if self.rewrite and (
            unused := self.changed("min_length", "no_copies", "reference_bag", "change")
        ):
            raise ValueError(f"{unused} is for plain beam search, so it cannot go with rewrite")
        if not self.rewrite and self.beam and self.beam < self.n:
            raise ValueError(f"a beam of {self.beam} cannot give {self.n} candidates; widen it")
        return self


def model_system(
    name: str | PathLike[str],
    examples: Sequence[Example],
    decoding: RunSettings,
    judged: bool,
    scores_bag: bool = True,
) -> System:
    """Runs a model on the examples. With `judged`, it also collects what `rewrite` returns."""
    model = Bundle.find(name)
    tokenizer, bottleneck = model.tokenizer(), model.manifest.recipe["model"]["bottleneck"]
    if decoding.change is not None and CHANGE_CONTROLS[0] not in tokenizer.controls:
        raise InputError("This model has no control tokens for the amount of change. Remove it.")
    sources = [
        encode_source(example.source, tokenizer, model, decoding.change) for example in examples
    ]
    rewrites = None
    if decoding.rewrite or judged:
        results = Rewriter.load(model.folder, threads=decoding.threads).rewrite_many(
            (example.source for example in examples),
            decoding.n,
            beam=decoding.beam if decoding.rewrite else None,
        )
        rewrites = [[candidate.text for candidate in result.candidates] for result in results]
    if decoding.reference_bag:
        if bottleneck.get("choice") != "hard" or not examples[0].references:
            raise InputError("--reference-bag needs a bow-hard model, and data with references.")
        with needs_extra("eval"):
            from otherwords.models.loading import load_model
            from otherwords.models.torch_engine import TorchEngine
        bags = [encode_source(example.references[0], tokenizer, model) for example in examples]
        engine = TorchEngine(load_model(model), cheat=True)
        return System(str(name), _search(model, engine, bags, examples, decoding), rewrites)
    if decoding.rewrite and rewrites:
        outputs = rewrites
    else:
        onnx = OnnxEngine.load(model, decoding.threads)
        outputs = _search(model, onnx, sources, examples, decoding)
    system = System(str(name), outputs, rewrites)
    if scores_bag and bottleneck["kind"] == "bag":
        try:
            with needs_extra("eval"):
                from otherwords.evaluation.bags import bag_metrics
        except OtherwordsError as error:
            logger.warning("The bag was not scored. %s", error)
        else:
            first_outputs = [texts[0] if texts else "" for texts in outputs]
            system.metrics.update(bag_metrics(model, sources, examples, first_outputs))
    return system


def _search(
    model: Bundle,
    engine: Engine,
    sources: Sequence[EncodedText],
    examples: Sequence[Example],
    decoding: RunSettings,
) -> Outputs:
    width = decoding.beam or max(4, decoding.n)
    beams = beam_outputs(model, engine, sources, width, width, decoding.min_length)
    if decoding.no_copies:
        beams = [copies_last(texts, e.source) for texts, e in zip(beams, examples, strict=True)]
    return [texts[: decoding.n] for texts in beams]
