"""What a user asks of every candidate's words: to keep, require, avoid or prefer some."""

import re
from collections.abc import Sequence

from otherwords.errors import InputError
from otherwords.rewriting.options import Options
from otherwords.search.engine import SURE, BagEdit
from otherwords.search.job import CoverageBonus
from otherwords.text.lexicon import Lexicon
from otherwords.text.spans import Span, phrase_pattern
from otherwords.text.words import content_words, fold, words

_FEW_BANS = 64  # phrases; of a longer list, search is given only the likely ones
_PREFERRED_BONUS = 6.0  # what search gains, in log-probability, by saying a preferred word


def _folded_patterns(phrases: Sequence[str]) -> dict[str, re.Pattern[str]]:
    return {phrase: phrase_pattern(fold(phrase)) for phrase in phrases}


class Constraints:
    """The phrases of one call's options, as patterns for the final text and tokens for search."""

    def __init__(self, options: Options, lexicon: Lexicon) -> None:
        self._kept = [phrase_pattern(span, loose=True) for span in options.keep]
        self._kept += map(re.compile, options.keep_regex)
        self._required = _folded_patterns(options.require)
        self._avoided = _folded_patterns(options.avoid)
        self._as_typed = {p: phrase_pattern(p, re.IGNORECASE, loose=True) for p in options.require}
        wanted = [*options.require, *options.prefer, *(options.bag or ())]
        for phrase in (*options.keep, *wanted):
            if word := self.avoided_in(phrase):
                raise InputError(f"{phrase!r} is asked for, but {word!r} is avoided. Drop one.")
        for phrase in options.prefer:
            if not (words(phrase) and lexicon.spellings(phrase)):
                raise InputError(f"The model cannot write {phrase!r}. Require it instead.")
        self.wanted_text = " ".join(wanted)
        spellings = {tuple(ids) for phrase in options.avoid for ids in lexicon.spellings(phrase)}
        self._bans = sorted(filter(None, spellings), key=lambda ids: (len(ids), ids))
        self._preferred = [word for phrase in options.prefer for word in words(phrase)]
        self.bonuses = [
            CoverageBonus(lexicon.marker_tokens(w), _PREFERRED_BONUS) for w in self._preferred
        ]
        self.preferred_tokens = [
            token for word in self._preferred for ids in lexicon.spellings(word) for token in ids
        ]
        self.bag = _bag_edit(options, lexicon, self.wanted_text)

    def kept_spans(self, text: str) -> list[Span]:
        """Returns the spans of `text` to keep. A required phrase that it already has is one."""
        patterns = (*self._kept, *self._as_typed.values())
        matches = (match for pattern in patterns for match in pattern.finditer(text))
        return [Span(*match.span()) for match in matches if match[0].strip()]

    def to_work_in(self, text: str) -> list[str]:
        """Returns the required phrases that the source `text` does not have yet."""
        return [phrase for phrase, pattern in self._as_typed.items() if not pattern.search(text)]

    def lacks_required(self, text: str) -> bool:
        """Returns whether a candidate lacks one of the required phrases."""
        folded = fold(text) if self._required else ""
        return not all(pattern.search(folded) for pattern in self._required.values())

    def avoided_in(self, text: str) -> str | None:
        """Returns the first avoided word that `text` holds."""
        folded = fold(text) if self._avoided else ""
        return next(
            (word for word, pattern in self._avoided.items() if pattern.search(folded)), None
        )

    def unsaid_preferences(self, text: str) -> int:
        """Returns how many of the preferred words `text` lacks."""
        return len(set(self._preferred) - set(words(text))) if self._preferred else 0

    def banned_phrases(self, likely_tokens: set[int]) -> list[tuple[int, ...]]:
        """Returns the token sequences for search to ban."""
        if len(self._bans) <= _FEW_BANS:
            return self._bans
        return [ids for ids in self._bans if likely_tokens.issuperset(ids)]


def _bag_edit(options: Options, lexicon: Lexicon, wanted_text: str) -> BagEdit | None:
    planned = lexicon.planned
    if options.bag is not None and not planned:
        raise InputError("This model has no bag to replace. Use prefer or require.")
    if unknown := [word for word in options.bag or () if word.casefold() not in planned]:
        raise InputError(f"A bag of this model cannot hold {unknown[0]!r}. Prefer it instead.")
    floors = {planned[word]: SURE for word in content_words(wanted_text) if word in planned}
    removed = [planned[word] for word in map(fold, options.avoid) if word in planned]
    return BagEdit(floors, float(options.bag is None), removed) if planned else None
