"""A sentence's whole path: prepare, generate, check the promises, score and choose."""

import secrets
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from otherwords.errors import InputError
from otherwords.rewriting.attempts import ANY_CONFIDENCE, plan_attempts
from otherwords.rewriting.batch_search import generate
from otherwords.rewriting.constraints import Constraints
from otherwords.rewriting.generator import Generator
from otherwords.rewriting.options import Options
from otherwords.rewriting.pool import COPY, CandidatePool, Draft
from otherwords.rewriting.result import Result
from otherwords.rewriting.source import Passage, Refusal, Source
from otherwords.runtime.critic import Critic

_FIRST_WINDOW, _LARGEST_WINDOW = 16, 256  # inputs that are read ahead and sorted by length
_SCORED_AT_ONCE = 4  # drafts of one source; the rest wait until these prove not to be enough
_REVERTED_DRAFTS = 2  # of a doubtful source, which have an edit taken back after each search


class _Unscored(NamedTuple):
    """The drafts of one source that the critic has yet to see."""

    pool: CandidatePool
    drafts: list[Draft]


class Pipeline:
    """Rewrites passages with one generator, one set of options and perhaps a critic."""

    def __init__(self, generator: Generator, critic: Critic | None, options: Options) -> None:
        if options.search == "latent" and not generator.engine.takes_noise:
            raise InputError("This model has no latent variable to sample. Try search sample.")
        if not generator.is_paraphraser and options.changed("strength"):
            raise InputError("This model transfers style, and has no strength. Leave that unset.")
        if options.seed is None:
            options = options.model_copy(update={"seed": secrets.randbits(63)})
        self.generator, self._critic, self.options = generator, critic, options
        self.constraints = Constraints(options, generator.lexicon)
        self.attempts = plan_attempts(
            options, generator.is_paraphraser, generator.has_change_controls
        )

    def search_again_only_if_too_few(self) -> None:
        """Makes it search again only for too few candidates, and not for more confident ones."""
        self.attempts = [attempt._replace(enough=ANY_CONFIDENCE) for attempt in self.attempts]

    def stream(self, passages: Iterable[Passage], extra: int = 0) -> Iterator[Result]:
        """Yields a result for each passage, reading few ahead at first and then more."""
        waiting, size = iter(passages), _FIRST_WINDOW
        while window := list(islice(waiting, size)):
            yield from self.rewrite(window, extra)
            size = min(2 * size, _LARGEST_WINDOW)

    def rewrite(self, passages: Sequence[Passage], extra: int = 0) -> list[Result]:
        """Returns a result for each passage, with up to `extra` more candidates if any turn up."""
        generator, options, constraints = self.generator, self.options, self.constraints
        prepared = [self._pool_or_refusal(passage) for passage in passages]
        pools = [pool for pool in prepared if isinstance(pool, CandidatePool)]
        for attempt in self.attempts:
            waiting = [pool for pool in pools if not pool.is_satisfied(attempt.enough)]
            prompts = [generator.prompt(p.source, options, constraints, attempt) for p in waiting]
            generated = generate(generator.engine, prompts, attempt.decoding, generator.spelling)
            pairs = zip(waiting, generated, strict=True)
            self._score(
                [_Unscored(pool, pool.check(hypotheses)) for pool, (hypotheses, _) in pairs]
            )
            # The critic knows only pretrained models' rewrites well enough to mend them.
            for _ in range(_REVERTED_DRAFTS if generator.manifest.is_pretrained else 0):
                doubtful = (pool for pool in waiting if not pool.is_satisfied())
                self._score([_Unscored(pool, pool.lighter_drafts()) for pool in doubtful])
        return [
            Result(passage.text, [], [str(outcome)])
            if isinstance(outcome, Refusal)
            else Result(passage.text, outcome.best(extra), self._notes(outcome))
            for passage, outcome in zip(passages, prepared, strict=True)
        ]

    def prepare(self, passage: Passage) -> Source:
        """Returns the passage as the model will see it, or raises `Refusal`."""
        lexicon, limit = self.generator.lexicon, self.generator.manifest.max_length
        source = Source(passage, lexicon, self.constraints, limit, self.options.protect)
        if self.options.guards and source.is_foreign():
            raise Refusal("Not rewritten: the model knows English, and this seems not to be.")
        return source

    def _pool_or_refusal(self, passage: Passage) -> CandidatePool | Refusal:
        try:
            source = self.prepare(passage)
        except Refusal as refusal:
            return refusal
        return CandidatePool(source, self.options, self.constraints, self.generator.is_paraphraser)

    def _score(self, unscored: list[_Unscored]) -> None:
        """Adds drafts to their pools. The critic sees only as many as it takes to satisfy each."""
        if self._critic is None:
            for pool, drafts in unscored:
                for draft in drafts:
                    pool.add(draft, None)
            return
        while unscored:
            wave = [
                (pool, draft) for pool, drafts in unscored for draft in drafts[:_SCORED_AT_ONCE]
            ]
            verdicts = self._critic.score([(pool.source.text, draft.text) for pool, draft in wave])
            for (pool, draft), verdict in zip(wave, verdicts, strict=True):
                if verdict:
                    pool.add(draft, verdict)
                else:
                    pool.rejections["were too long for the critic"] += 1
            unscored = [
                _Unscored(pool, drafts[_SCORED_AT_ONCE:])
                for pool, drafts in unscored
                if drafts[_SCORED_AT_ONCE:] and not pool.is_satisfied()
            ]

    def _notes(self, pool: CandidatePool) -> list[str]:
        best, source, options, notes = pool.best(), pool.source, self.options, []
        if len(best) < options.n:
            counts = pool.rejections.most_common()
            reasons = ", ".join(f"{count} {why}" for why, count in counts)
            rejected = f" Of the other tries, {reasons}." if reasons else ""
            notes.append(f"Found {len(best)} of {options.n} candidates.{rejected}")
        if options.style and not best and pool.rejections[COPY]:
            notes.append(f"The text may be {options.style} already.")
        if self.generator.lexicon.tokenizer.whole_words and best:
            unknown = (source.decode([token]) for token in source.encoded.spans)
            if lost := [word for word in unknown if word not in best[0].text]:
                notes.append(f"The model does not know, and left out: {', '.join(lost)}")
        return notes
