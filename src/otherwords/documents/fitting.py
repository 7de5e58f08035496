"""Fits a rewrite into its sentence's place: its ending, its markup and its line breaks."""

import re
from collections.abc import Callable, Sequence

from otherwords.documents.sentences import Sentence, ends_a_sentence
from otherwords.text.spans import Span, phrase_pattern

# New text, or a stretch of the original document that is carried across as it stands.
Piece = str | Span


def with_same_edges(source: str, rewrite: str, is_clause: bool = False) -> str | None:
    """Returns the rewrite opening and closing as its source does, or None if it cannot.

    A list's item may end in no mark, a lead-in ends in a colon, and a clause opens in lower case.
    """
    if ends_a_sentence(source) and not is_clause:
        return rewrite
    opening = re.match(r"[A-Z][a-z]*\b(?<!^I)", rewrite)
    if source[0].islower() and opening and not phrase_pattern(opening[0]).search(source):
        rewrite = rewrite[0].lower() + rewrite[1:]
    if ends_a_sentence(source):
        return rewrite
    mark = source[-1] if source[-1] in ":;," else ""
    if rewrite.endswith("?"):
        return None if mark else rewrite
    return rewrite.removesuffix(".").rstrip("!:;,") + mark


def to_pieces(
    sentence: Sentence, rewrite: str, may_start_line: Callable[[str], bool]
) -> list[Piece] | None:
    """Returns the rewrite as pieces, or None if it lacks the sentence's markup.

    A wrapped sentence keeps its number of lines, with the breaks at like places.
    """
    carried = _find_markup(sentence, rewrite)
    if carried is None:
        return None
    spaces = [
        match.start()
        for match in re.finditer(" ", rewrite)
        if may_start_line(rewrite[match.end() :])
        and not any(start <= match.start() < end for start, end in carried)
    ]
    if len(spaces) < len(sentence.breaks):
        return None
    stretch = len(rewrite) / len(sentence.text)
    for earlier, (offset, place) in reversed(list(enumerate(sentence.breaks))):
        space = min(spaces[earlier:], key=lambda space: abs(space - offset * stretch))
        carried[Span(space, space + 1)] = place
        spaces = spaces[: spaces.index(space)]
    pieces: list[Piece] = []
    done = 0
    for (start, end), place in sorted(carried.items()):
        pieces += [rewrite[done:start], place]
        done = end
    return [piece for piece in (*pieces, rewrite[done:]) if piece]


def _find_markup(sentence: Sentence, rewrite: str) -> dict[Span, Span] | None:
    """Maps where each piece of markup stands in the rewrite to its place in the document.

    Where its text comes several times, as a bold word can, the nth time stands for the nth.
    """
    if not sentence.markup:
        return {}
    patterns = {_markup_pattern(sentence.text, item.shown): item.shown for item in sentence.markup}
    longest_first = sorted(patterns, key=lambda key: patterns[key].start - patterns[key].end)
    pattern = re.compile("|".join(longest_first))
    before, after = (list(pattern.finditer(text)) for text in (sentence.text, rewrite))
    if sorted(match[0] for match in before) != sorted(match[0] for match in after):
        return None
    pairs = zip(_by_text(before), _by_text(after), strict=True)
    moved = {Span(*old.span()): Span(*new.span()) for old, new in pairs}
    if not all(item.shown in moved for item in sentence.markup):
        return None
    return {moved[item.shown]: item.place for item in sentence.markup}


def _markup_pattern(text: str, shown: Span) -> str:
    """Markup on a whole word must not match inside another word, as *is* would in "this"."""
    start, end = shown
    starts_word = text[start].isalnum() and not text[start - 1 : start].isalnum()
    ends_word = text[end - 1].isalnum() and not text[end : end + 1].isalnum()
    opening, closing = r"(?<![^\W_])" if starts_word else "", r"(?![^\W_])" if ends_word else ""
    return opening + re.escape(text[start:end]) + closing


def _by_text(matches: Sequence[re.Match[str]]) -> list[re.Match[str]]:
    return sorted(matches, key=lambda match: match[0])
