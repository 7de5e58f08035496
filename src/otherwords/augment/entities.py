"""Carries an example's entities through a rewrite by position, and keeps its manner of writing."""

import itertools
import re

from otherwords.augment.examples import Part, Parts, plain
from otherwords.text.spans import Span, phrase_pattern

_FIRST_MASK = 0x100000  # private use, so the model gets a placeholder for it
_CLOSING = re.compile(r"[.?!]+$")
_MARK = re.compile(r"[,;:.?!](?=\s)")


class EntityMasks:
    """An example's text with a mask for each entity, and the way back from a rewrite of it.

    An entity that is one word, and comes just once, stays in sight in place of a mask.
    """

    def __init__(self, parts: Parts) -> None:
        whole = plain(parts)
        masks = (chr(code) for code in itertools.count(_FIRST_MASK) if chr(code) not in whole)
        self._entities: dict[str, Part] = {}
        self.text, self.fixed = "", []
        place = 0  # of the part in the whole text
        for part in parts:
            shown, start = part.text, len(self.text)
            if part.tag is not None:
                starts = [other.start() for other in phrase_pattern(shown).finditer(whole)]
                clear = (
                    shown.isalnum()
                    and starts == [place]
                    and whole.lower().count(shown.lower()) == 1
                )
                shown = shown if clear and place else next(masks)
                self._entities[shown] = part
                self.fixed.append(Span(start, start + len(shown)))
            self.text += shown
            place += len(part.text)
        outside = "".join(part.text for part in parts if part.tag is None)
        self._lower, self._unmarked = outside == outside.lower(), not _MARK.search(outside + " ")
        self._open = not _CLOSING.search(whole.rstrip())

    def parts(self, candidate: str) -> Parts | None:
        """The candidate with the example's entities in it, or None unless each comes just once."""
        patterns = [phrase_pattern(shown).pattern for shown in self._entities]
        pieces = re.split(f"({'|'.join(patterns)})", candidate) if patterns else [candidate]
        if sorted(pieces[1::2]) != sorted(self._entities):
            return None
        if self._open:
            pieces[-1] = _CLOSING.sub("", pieces[-1])
        parts = (
            self._entities[p] if i % 2 else Part(self._styled(p)) for i, p in enumerate(pieces)
        )
        return [part for part in parts if part.text]

    def _styled(self, text: str) -> str:
        """Follows the original's case and commas, by which a classifier could tell them apart."""
        text = text.lower() if self._lower else text
        return _MARK.sub("", text) if self._unmarked and self._lower else text
