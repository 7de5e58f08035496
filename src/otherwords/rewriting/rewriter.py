"""The public face of a model."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Generic, TypeVar

from otherwords.bundle import BUILT_IN, BUILT_IN_SMALL, Bundle, CriticBundle
from otherwords.errors import InputError
from otherwords.rewriting.explanation import Explanation, explain
from otherwords.rewriting.generator import Generator
from otherwords.rewriting.inputs import checked_pairs, checked_text, checked_texts
from otherwords.rewriting.options import Options, describe_options
from otherwords.rewriting.pipeline import Pipeline
from otherwords.rewriting.result import DocumentResult, Result
from otherwords.rewriting.source import Passage
from otherwords.runtime.critic import Critic
from otherwords.runtime.graph import check_threads
from otherwords.settings import parse
from otherwords.text.controls import styles_among

_Path = str | os.PathLike[str]
_T = TypeVar("_T")


class _Lazy(Generic[_T]):
    """Loads a value on first use, and again in a forked child, which lacks its threads."""

    def __init__(self, load: Callable[[], _T]) -> None:
        self._load = load
        self._locks: dict[int, threading.Lock] = {}
        self._values: dict[int, _T] = {}

    @property
    def is_loaded(self) -> bool:
        return os.getpid() in self._values

    def get(self) -> _T:
        process = os.getpid()
        with self._locks.setdefault(process, threading.Lock()):
            if process not in self._values:
                self._values[process] = self._load()
            return self._values[process]


class Rewriter:
    """Rewrites sentences and documents. Make one with `Rewriter.load`.

    Threads may share it, and it can be pickled and forked.
    """

    def __init__(self, _model: Bundle, _threads: int | None, _critic: CriticBundle) -> None:
        check_threads(_threads)
        self._bundle, self._threads, self._critic_bundle = _model, _threads, _critic
        self._generator = self._fast_generator = _Lazy(lambda: Generator(_model, _threads))
        self._critic = _Lazy(lambda: Critic(_critic, _threads))
        if _model.folder == BUILT_IN:
            self._fast_generator = _Lazy(lambda: Generator(Bundle(BUILT_IN_SMALL), _threads))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._bundle, self._threads, self._critic_bundle)

    @classmethod
    def load(
        cls, model: _Path | None = None, *, threads: int | None = None, critic: _Path | None = None
    ) -> "Rewriter":
        """Returns the built-in model, or the one in a folder or under a Hugging Face Hub id.

        `threads` is one for each core unless set. `critic` names a critic of your own likewise.
        The built-in weights are read when they are first needed.
        """
        rewriter = cls(Bundle.find(model), threads, CriticBundle.find(critic))
        if not rewriter._bundle.is_built_in:
            rewriter._generator.get()  # so that a damaged model is reported at once
        return rewriter

    @property
    def styles(self) -> tuple[str, ...]:
        """The names that the `style` option takes with this model."""
        return styles_among(self._bundle.manifest.controls)

    def rewrite(self, text: str, n: int = 1, **options: Any) -> Result:
        """Returns up to `n` distinct candidates, best first. With fewer, `notes` says why.

        An option that takes phrases takes one string or a list. `seed=None` draws afresh.

        Options:
        """
        return self._pipeline(n, options).rewrite([Passage(checked_text(text).rstrip("\r\n"))])[0]

    rewrite.__doc__ = (rewrite.__doc__ or "") + describe_options()

    def rewrite_many(self, texts: Iterable[str], n: int = 1, **options: Any) -> Iterator[Result]:
        """Yields a result for each text, in order, with the options of `rewrite`.

        It reads `texts` lazily, up to a few hundred ahead, and rewrites them in batches.
        """
        passages = (Passage(text.rstrip("\r\n")) for text in checked_texts(texts))
        return self._pipeline(n, options).stream(passages)

    def rewrite_document(
        self,
        text: str | bytes,
        n: int = 1,
        *,
        format: str | None = None,
        watch: Callable[[int, int], None] | None = None,
        **options: Any,
    ) -> DocumentResult:
        """Rewrites a document's prose sentence by sentence, and keeps all the rest as it is.

        `format` is markdown, mdx, text, email, html, docx, srt, vtt, po or json. Without it, a text
        is Markdown if it has Markdown's markup, and otherwise plain. A Word file is given as bytes.
        The result lists each sentence with up to `n` candidates. `watch` is told how many of how
        many sentences are done.
        """
        from otherwords.documents.formats import open_document
        from otherwords.rewriting.document import rewrite_document

        content = text if isinstance(text, bytes) else checked_text(text)
        return rewrite_document(open_document(content, format), self._pipeline(n, options), watch)

    def check(self, source: str, rewrite: str) -> float:
        """Returns the chance that a reader would use `rewrite` as it is, from 0 to 1.

        This is a candidate's `confidence`, for a rewrite from any tool. A mere copy scores low.
        """
        return self.check_many([(source, rewrite)])[0]

    def check_many(self, pairs: Iterable[tuple[str, str]]) -> list[float]:
        """Returns what `check` does for each (source, rewrite) pair, scoring them in batches."""
        given = checked_pairs(pairs)
        critic = self._critic.get()
        confidences = []
        for position, verdict in enumerate(critic.score(given)):
            if verdict is None:
                place = f"The pair at position {position}" if len(given) > 1 else "The pair"
                raise InputError(
                    f"{place} is over the critic's limit of {critic.manifest.max_length} tokens. "
                    "Check one sentence at a time."
                )
            is_blank = not all(map(str.strip, given[position]))
            confidences.append(0.0 if is_blank else round(verdict.confidence, 4))
        return confidences

    def explain(self, text: str, **options: Any) -> Explanation:
        """Shows how the planner and the decoder came to the first candidate."""
        return explain(self._pipeline(1, options), Passage(checked_text(text)))

    def _pipeline(self, n: int, values: Mapping[str, Any]) -> Pipeline:
        options = parse(Options, {"n": n, **values}, "Options")
        if options.style is not None and options.style not in self.styles:
            choices = f"Choose one of {', '.join(self.styles)}." if self.styles else "It has none."
            raise InputError(f"This model has no style {options.style!r}. {choices}")
        judged = options.guards and not options.fast and self._has_critic
        if options.min_confidence and not judged:
            raise InputError(
                "min_confidence needs a critic, and the built-in one judges English paraphrases "
                "only. Leave it unset, or give a critic of your own."
            )
        if judged and options.min_confidence is None and self._is_strange_to_critic:
            options = options.model_copy(update={"min_confidence": 0.0})
        # The small built-in model has no styles.
        generator = self._fast_generator if options.fast and not options.style else self._generator
        if judged and not self._critic.is_loaded:
            with ThreadPoolExecutor(1) as pool:  # a cold start is mostly these two loads
                pool.submit(self._critic.get)
                generator.get()
        return Pipeline(generator.get(), self._critic.get() if judged else None, options)

    @property
    def _is_strange_to_critic(self) -> bool:
        """The built-in critic has seen only pretrained models' rewrites, and only ranks others'."""
        return self._critic_bundle.is_built_in and not self._bundle.manifest.is_pretrained

    @property
    def _has_critic(self) -> bool:
        """A critic of the user's own serves any model, and the built-in one English paraphrases."""
        manifest = self._bundle.manifest
        suits_built_in = manifest.task == "paraphrase" and manifest.language == "en"
        return suits_built_in or not self._critic_bundle.is_built_in
