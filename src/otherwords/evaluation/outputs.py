"""The outputs of a model under plain search, and of the look-up baseline."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import mode

from otherwords.bundle import Bundle
from otherwords.data.examples import Example, by_source
from otherwords.rewriting.batch_search import Decoding, Prompt, generate, plain_job
from otherwords.search.beam import Beam
from otherwords.search.engine import BagEdit, Engine
from otherwords.text.controls import change_control, with_controls
from otherwords.text.tokenizer import END, EncodedText, Tokenizer
from otherwords.text.words import wording

Outputs = list[list[str]]  # each row's candidates, best first

_LONGEST = 1024  # tokens of a source


def encode_source(
    text: str, tokenizer: Tokenizer, model: Bundle, change: float | None = None
) -> EncodedText:
    """Encodes a source, cut if the model was trained on cut ones, and asking for a `change`."""
    encoded = tokenizer.encode(text)
    limit = model.manifest.max_length if model.manifest.recipe["data"]["truncate"] else _LONGEST
    names = [] if change is None else [change_control(change)]
    ids = with_controls(encoded.ids, tokenizer.controls, names)
    return replace(encoded, ids=[*ids[:-1][: limit - 1], END])


def beam_outputs(
    model: Bundle,
    engine: Engine,
    sources: Sequence[EncodedText],
    width: int,
    n: int,
    min_length: int,
    bag: BagEdit | None = None,
) -> Outputs:
    """Plain beam search, as in the papers: no penalties, no blocking, and copies allowed."""
    return _outputs(model, engine, sources, Decoding(Beam(width)), n, min_length, bag)


def copies_last(candidates: Sequence[str], source: str) -> list[str]:
    """Returns the candidates in their order, but with copies of the source at the end."""
    return sorted(candidates, key=lambda text: wording(text) == wording(source))


def latent_outputs(
    model: Bundle, engine: Engine, sources: Sequence[EncodedText], n: int, temperature: float
) -> Outputs:
    """Greedy search on each of `n` samples of the posterior. Equal outputs are all kept."""
    decoding = Decoding(Beam(1), draws=n, noise=temperature)
    return _outputs(model, engine, sources, decoding, n, 1, None)


def _outputs(
    model: Bundle,
    engine: Engine,
    sources: Sequence[EncodedText],
    decoding: Decoding,
    n: int,
    min_length: int,
    bag: BagEdit | None,
) -> Outputs:
    tokenizer = model.tokenizer()
    jobs = [plain_job(source, tokenizer, model.manifest.max_length, 0) for source in sources]
    prompts = [
        Prompt(job.source, replace(job, min_length=min(min_length, job.max_length)), bag=bag)
        for job in jobs
    ]
    return [
        [tokenizer.decode(hypothesis.tokens, source.spans) for hypothesis in hypotheses[:n]]
        for source, (hypotheses, _) in zip(
            sources, generate(engine, prompts, decoding), strict=True
        )
    ]


def lookup_outputs(examples: Sequence[Example], train: Sequence[Example]) -> Outputs:
    """The commonest reference that training has for the same source, or else a copy."""
    known = {example.source: example.references for example in by_source(train)}
    return [[mode(known.get(example.source, [example.source]))] for example in examples]
