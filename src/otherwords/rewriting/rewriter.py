"""The public face of a model."""

import os
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Unpack

from otherwords.bundle import Bundle
from otherwords.errors import InputError
from otherwords.rewriting.draft import Draft
from otherwords.rewriting.generator import Generator
from otherwords.rewriting.options import Options, OptionValues
from otherwords.rewriting.result import Result
from otherwords.runtime.engine import OnnxEngine
from otherwords.settings import parse

_WINDOW = 512  # inputs that are read ahead and sorted by length


class Rewriter:
    """Rewrites sentences. Make one with `Rewriter.load`; threads may share it."""

    def __init__(self, _generator: Generator, _task: str) -> None:
        self._generator, self._paraphrase = _generator, _task == "paraphrase"

    @classmethod
    def load(
        cls, model: str | os.PathLike[str] | None = None, *, threads: int | None = None
    ) -> "Rewriter":
        """The built-in model, or the one in a folder or under a Hugging Face Hub id."""
        bundle = Bundle.find(model)
        engine = OnnxEngine.load(bundle, threads)
        generator = Generator(engine, bundle.tokenizer(), bundle.manifest.max_length)
        return cls(generator, bundle.manifest.task)

    def rewrite(self, text: str, n: int = 1, **options: Unpack[OptionValues]) -> Result:
        """Up to `n` distinct candidates, best first. With fewer, `notes` says why."""
        return next(self.rewrite_many([text], n, **options))

    def rewrite_many(
        self, texts: Iterable[str], n: int = 1, **options: Unpack[OptionValues]
    ) -> Iterator[Result]:
        """One result for each text, in order. It reads `texts` a few hundred at a time."""
        if isinstance(texts, str):
            raise InputError("rewrite_many takes a list of texts. For one text, call rewrite.")
        checked = parse(Options, {"n": n, **options}, "Options")
        if checked.search == "latent" and not self._generator.engine.takes_noise:
            raise InputError("This model has no latent variable to sample. Try search sample.")
        return self._stream(iter(texts), checked)

    def _stream(self, texts: Iterator[str], options: Options) -> Iterator[Result]:
        while window := list(islice(texts, _WINDOW)):
            drafts = [self._draft(text) for text in window]
            self._fill(drafts, options)
            yield from (draft.result(options.n) for draft in drafts)

    def _draft(self, text: object) -> Draft:
        if not isinstance(text, str):
            raise InputError(f"A text must be a str, not {type(text).__name__}. Convert it first.")
        return Draft(text.rstrip("\r\n"), self._generator, self._paraphrase)

    def _fill(self, drafts: list[Draft], options: Options) -> None:
        work = [(d, self._generator.job(d.encoded, options.seed)) for d in drafts if d.encoded]
        for how in options.passes(self._paraphrase):
            work = [
                (draft, job) for draft, job in work if not draft.has(options.n, how.last_resort)
            ]
            found = self._generator.run([job for _, job in work], how, options.no_repeat)
            for (draft, _), hypotheses in zip(work, found, strict=True):
                for hypothesis in hypotheses:
                    draft.offer(hypothesis)
