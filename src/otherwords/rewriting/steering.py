"""What a user asks of every candidate's words, checked on the final text."""

import re
import unicodedata
from collections.abc import Sequence

from otherwords.errors import InputError
from otherwords.rewriting.lexicon import Lexicon
from otherwords.rewriting.options import Options
from otherwords.search.engine import SURE, BagEdit
from otherwords.search.job import Debt
from otherwords.text.english import stem
from otherwords.text.spans import phrase_pattern
from otherwords.text.words import content_words, words

_FEW_RUNS = 64
# What a word is worth in log-probability: to search, and to the ranking of what search finds.
_PREFERRED, _HINTED = (11.0, 25.0), (5.0, 15.0)


def fold(text: str) -> str:
    """Equal for the spellings that a reader takes for the same."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("’", "'").split())


def _patterns(phrases: Sequence[str]) -> dict[str, re.Pattern[str]]:
    return {phrase: phrase_pattern(fold(phrase)) for phrase in phrases}


class Steering:
    """A `hint` is a word that is welcome in any form, but only where it comes easily."""

    def __init__(self, options: Options, lexicon: Lexicon, hint: str = "") -> None:
        self.keep = [phrase_pattern(span, loose=True) for span in options.keep]
        self._required, self._avoided = _patterns(options.require), _patterns(options.avoid)
        wanted = [*options.require, *options.prefer, *words(hint), *(options.bag or ())]
        for phrase in (*options.keep, *wanted):
            if word := self.avoided_in(phrase):
                raise InputError(f"{phrase!r} is asked for, but {word!r} is avoided. Drop one.")
        self._typed = {p: phrase_pattern(p, re.IGNORECASE, loose=True) for p in options.require}
        self.allowed = {stem(word) for phrase in wanted for word in words(phrase)}
        self.allowed_text = " ".join(wanted)
        self.avoided_stems = {stem(word) for phrase in options.avoid for word in words(phrase)}
        runs = {tuple(run) for phrase in options.avoid for run in lexicon.spellings(phrase) if run}
        self._runs = sorted(runs, key=lambda run: (len(run), run))
        preferred = [word for phrase in options.prefer for word in words(phrase)]
        self.debts = [Debt(lexicon.tellings(word), _PREFERRED[0]) for word in preferred]
        self.debts += [Debt(lexicon.forms(word), _HINTED[0]) for word in words(hint)]
        spellings = map(lexicon.spellings, [*preferred, *words(hint)])
        self.extra = [token for own in spellings for run in own for token in run]
        self._preferred, self._hinted = {*preferred}, {*map(stem, words(hint))}
        if unsayable := [p for p in options.prefer if not (words(p) and lexicon.spellings(p))]:
            raise InputError(f"The model cannot write {unsayable[0]!r}. Require it instead.")
        self.bag = self._bag(options, lexicon, wanted)

    @staticmethod
    def _bag(options: Options, lexicon: Lexicon, wanted: Sequence[str]) -> BagEdit | None:
        planned = lexicon.planned
        if options.bag is not None and not planned:
            raise InputError("This model has no bag to replace. Use prefer or require.")
        if unknown := [word for word in options.bag or () if word.casefold() not in planned]:
            raise InputError(f"A bag of this model cannot hold {unknown[0]!r}. Prefer it instead.")
        said = content_words(" ".join(wanted))
        floors = {planned[word]: SURE for word in said if word in planned}
        removed = [planned[word] for word in map(fold, options.avoid) if word in planned]
        return BagEdit(floors, float(options.bag is None), removed) if planned else None

    def unsaid(self, text: str) -> float:
        """What the preferred and hinted words that `text` lacks are worth."""
        said = words(text) if self.debts else []
        preferred, hinted = self._preferred - {*said}, self._hinted - {*map(stem, said)}
        return _PREFERRED[1] * len(preferred) + _HINTED[1] * len(hinted)

    def avoided_in(self, text: str) -> str | None:
        folded = fold(text) if self._avoided else ""
        return next((word for word, found in self._avoided.items() if found.search(folded)), None)

    def missing(self, text: str) -> list[str]:
        """The required phrases that `text` lacks."""
        folded = fold(text) if self._required else ""
        return [phrase for phrase, found in self._required.items() if not found.search(folded)]

    def present(self, text: str) -> list[re.Pattern[str]]:
        """Patterns for the required phrases that `text` has, to keep them as they stand."""
        return [pattern for pattern in self._typed.values() if pattern.search(text)]

    def absent(self, text: str) -> list[str]:
        return [phrase for phrase, pattern in self._typed.items() if not pattern.search(text)]

    def avoided_runs(self, likely: set[int]) -> list[tuple[int, ...]]:
        """Those for search to ban. Of a long list, it needs only the ones with `likely` tokens."""
        if len(self._runs) <= _FEW_RUNS:
            return self._runs
        return [run for run in self._runs if likely.issuperset(run)]
