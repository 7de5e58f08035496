"""The public face of a model."""

import os
from collections.abc import Iterable, Iterator
from itertools import islice
from statistics import mean
from typing import Unpack

from otherwords.bundle import Bundle
from otherwords.errors import InputError
from otherwords.rewriting.draft import Brief, Draft, Marked, encoding_notes
from otherwords.rewriting.explanation import Explanation, explain
from otherwords.rewriting.generator import generate
from otherwords.rewriting.lexicon import Lexicon
from otherwords.rewriting.options import Options, OptionValues
from otherwords.rewriting.result import Candidate, Result
from otherwords.rewriting.steering import Steering
from otherwords.runtime.engine import OnnxEngine
from otherwords.settings import parse
from otherwords.text.encodings import repair
from otherwords.text.words import change

_WINDOW = 512  # inputs that are read ahead and sorted by length
_NO_PROSE = "The text has no sentence in a paragraph. Indented lines count as code."


class Rewriter:
    """Rewrites sentences. Make one with `Rewriter.load`; threads may share it."""

    def __init__(self, _bundle: Bundle, _threads: int | None) -> None:
        self._engine, self._manifest = OnnxEngine.load(_bundle, _threads), _bundle.manifest
        english = _bundle.manifest.language == "en"
        self._lexicon = Lexicon(_bundle.tokenizer(), _bundle.words(), english)

    @classmethod
    def load(
        cls, model: str | os.PathLike[str] | None = None, *, threads: int | None = None
    ) -> "Rewriter":
        """The built-in model, or the one in a folder or under a Hugging Face Hub id."""
        return cls(Bundle.find(model), threads)

    def rewrite(self, text: str, n: int = 1, **options: Unpack[OptionValues]) -> Result:
        """Up to `n` distinct candidates, best first. With fewer, `notes` says why."""
        return next(self.rewrite_many([text], n, **options))

    def rewrite_many(
        self, texts: Iterable[str], n: int = 1, **options: Unpack[OptionValues]
    ) -> Iterator[Result]:
        """One result for each text, in order. It reads `texts` a few hundred at a time."""
        if isinstance(texts, str):
            raise InputError("rewrite_many takes a list of texts. For one text, call rewrite.")
        return self._rewrite_marked((Marked(_checked(t).rstrip("\r\n")) for t in texts), n, options)

    def _rewrite_marked(
        self, texts: Iterable[Marked], n: int, options: OptionValues, bolder: float = 1.0
    ) -> Iterator[Result]:
        brief = self._brief(n, options)
        if bolder != 1 and brief.paraphrase:
            brief = self._brief(n, options | {"strength": min(1, bolder * brief.options.strength)})
        drafts = (Draft(text, brief.hinting(word), fixed) for text, fixed, word in texts)
        return (draft.result(n) for draft in self._filled(drafts, brief))

    def rewrite_document(self, text: str, **options: Unpack[OptionValues]) -> Result:
        """Rewrites Markdown or plain text sentence by sentence, and keeps its layout.

        The one candidate is the whole text. `notes` names each sentence that stayed as it was.
        """
        from otherwords.rewriting.document import laid_out, sentences

        brief, source = self._brief(1, options), repair(_checked(text))
        if brief.options.require:
            raise InputError("A required phrase would go into every sentence. Use keep or prefer.")
        found = list(sentences(source))
        drafts = self._filled((Draft(s.text, brief, s.fixed) for s in found), brief)
        notes = encoding_notes(text)
        parts, scores, end = [], [], 0
        for sentence, draft in zip(found, drafts, strict=True):
            for candidate in draft.candidates():
                if fitted := laid_out(sentence, candidate.text):
                    parts += [source[end : sentence.place.start], fitted]
                    scores.append(candidate.score)
                    end = sentence.place.end
                    break
            else:
                why = " ".join(draft.result(1).notes) or "No candidate kept its markup."
                notes.append(f"Line {sentence.line}: kept {_opening(sentence.text)} {why}")
        whole = "".join([*parts, source[end:]])
        if not scores:
            return Result(source, [], notes or [_NO_PROSE])
        distance = round(change(source, whole), 4)
        return Result(source, [Candidate(whole, round(mean(scores), 4), distance)], notes)

    def explain(self, text: str, **options: Unpack[OptionValues]) -> Explanation:
        """How the planner and the decoder came to the first candidate."""
        if not self._engine.plans:
            raise InputError("This model has no bag of words to explain. Try a bow or t5-bow one.")
        brief = self._brief(1, options)
        return explain(next(self._filled([Draft(_checked(text), brief)], brief)), self._lexicon)

    def _brief(self, n: int, values: OptionValues) -> Brief:
        options = parse(Options, {"n": n, **values}, "Options")
        paraphrase = self._manifest.task == "paraphrase"
        if options.search == "latent" and not self._engine.takes_noise:
            raise InputError("This model has no latent variable to sample. Try search sample.")
        if not paraphrase and options.changed("strength"):
            raise InputError("This model transfers style, and has no strength. Leave that unset.")
        steering = Steering(options, self._lexicon)
        return Brief(self._lexicon, self._manifest.max_length, paraphrase, options, steering)

    def _filled(self, drafts: Iterable[Draft], brief: Brief) -> Iterator[Draft]:
        waiting, passes = iter(drafts), brief.options.passes(brief.paraphrase)
        while window := list(islice(waiting, _WINDOW)):
            work = [draft for draft in window if draft.source]
            generate(self._engine, work, passes, self._lexicon.spelling)
            yield from window


def _checked(text: object) -> str:
    if not isinstance(text, str):
        raise InputError(f"A text must be a str, not {type(text).__name__}. Convert it first.")
    return text


def _opening(text: str) -> str:
    return f'"{text}"' if len(text) <= 40 else f'"{text[:37]}..."'
