"""A generator that is loaded and ready, and the prompts that it is given."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from otherwords.bundle import Bundle
from otherwords.rewriting.attempts import Attempt, least_change
from otherwords.rewriting.batch_search import ContentWord, Prompt, plain_job
from otherwords.rewriting.constraints import Constraints
from otherwords.rewriting.options import Options
from otherwords.rewriting.source import Source
from otherwords.runtime.onnx_engine import OnnxEngine
from otherwords.search.edit_reward import Spelling
from otherwords.search.engine import Engine
from otherwords.search.job import CoverageBonus, Job
from otherwords.text.controls import CHANGE_CONTROLS, change_control, style_control, with_controls
from otherwords.text.english import weight
from otherwords.text.lexicon import Lexicon
from otherwords.text.words import fold, words

# Coverage bonuses, in log-probability. They keep an edit reward from buying dropped words.
_CONTENT_BONUS, _PROTECTED_BONUS = 0.8, 2.0
_EDIT_MARGIN = 1.15  # added words lengthen a sentence, and so count for less
_MOST_PHRASES = 3  # to include, and to exclude; the model was trained with few


class Generator:
    """A model's graphs together with its vocabulary."""

    def __init__(self, bundle: Bundle, threads: int | None) -> None:
        self.manifest = bundle.manifest
        self.engine: Engine = OnnxEngine.load(bundle, threads)
        self.lexicon = Lexicon(bundle.tokenizer(), bundle.words(), bundle.manifest.language == "en")
        self.is_paraphraser = bundle.manifest.task == "paraphrase"
        self.has_change_controls = (
            self.is_paraphraser and CHANGE_CONTROLS[0] in self.manifest.controls
        )

    @cached_property
    def spelling(self) -> Spelling:
        """The table that the edit reward counts words with."""
        return Spelling.of(self.lexicon.tokenizer)

    def prompt(
        self, source: Source, options: Options, constraints: Constraints, attempt: Attempt
    ) -> Prompt:
        """Returns a source's input tokens and its job for one attempt."""
        tokens = self._tokens(source, options, attempt)
        extra = {token for ids in source.required for token in ids}
        extra.update(constraints.preferred_tokens)
        extra.update(token for word in source.words for token in self.lexicon.pieces(word.text))
        job = self._job(source, options, constraints, extra | set(tokens))
        # A model that is told how much to change needs little pressing, and these bonuses would
        # only keep it from its synonyms.
        is_pressed = self.is_paraphraser and not self.has_change_controls
        content = self._content(source, self.control_count(tokens)) if is_pressed else []
        return Prompt(tokens, job, sorted(extra - set(tokens)), constraints.bag, content)

    def control_count(self, tokens: Sequence[int]) -> int:
        """Returns how many control tokens come before the source's own."""
        controls = self.lexicon.tokenizer.controls.values()
        return next(place for place, token in enumerate(tokens) if token not in controls)

    def _tokens(self, source: Source, options: Options, attempt: Attempt) -> list[int]:
        names = [style_control(options.style)] if options.style else []
        if self.has_change_controls and attempt.change is not None:
            names.append(change_control(attempt.change))
        present = {word.text for word in source.words}
        preferred = [phrase for phrase in options.prefer if not present.issuperset(words(phrase))]
        avoided = [phrase for phrase in options.avoid if fold(phrase) in present]
        included, excluded = (
            [ids for phrase in phrases for ids in self.lexicon.spellings(phrase)[:1]]
            for phrases in (preferred, avoided)
        )
        return with_controls(
            source.encoded.ids,
            self.lexicon.tokenizer.controls,
            names,
            [*source.required, *included][:_MOST_PHRASES],
            excluded[:_MOST_PHRASES],
        )

    def _job(
        self, source: Source, options: Options, constraints: Constraints, likely: set[int]
    ) -> Job:
        tokenizer, placeholders = self.lexicon.tokenizer, source.placeholders()
        job = plain_job(source.encoded, tokenizer, self.manifest.max_length, options.seed or 0)
        bonuses = [CoverageBonus([token], _PROTECTED_BONUS) for token in placeholders]
        if not (self.is_paraphraser or options.protect):
            bonuses = []
        return replace(
            job,
            max_length=job.max_length + sum(map(len, source.required)),
            limits=placeholders,
            ordered=source.ordered_placeholders() if options.protect else (),
            edits=math.ceil(
                _EDIT_MARGIN * least_change(options.strength) * len(words(source.text))
            ),
            avoided=constraints.banned_phrases(likely),
            required=source.required,
            bonuses=[*bonuses, *self._protected_bonuses(source), *constraints.bonuses],
        )

    def _protected_bonuses(self, source: Source) -> list[CoverageBonus]:
        """Returns bonuses for the protected words that the model sees, such as a short name."""
        protected = {word for span in source.protected for word in words(span)}
        ids = source.encoded.ids
        tokens = {
            self.lexicon.longest_piece([ids[place] for place in word.places])
            for word in source.words
            if word.text in protected
        }
        return [CoverageBonus([token], _PROTECTED_BONUS) for token in sorted(tokens)]

    def _content(self, source: Source, offset: int) -> list[ContentWord]:
        content = {}
        for text, places in source.words:
            if weight(text):
                piece = self.lexicon.longest_piece([source.encoded.ids[place] for place in places])
                tokens = [piece, *self.lexicon.forms(text)]
                bonus = CoverageBonus(tokens, _CONTENT_BONUS * weight(text))
                content[text] = ContentWord(
                    range(places.start + offset, places.stop + offset), bonus
                )
        return list(content.values())
