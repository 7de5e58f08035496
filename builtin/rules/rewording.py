"""Draws rewrites of one sentence from the rules that apply to it."""

import random
import re
from collections.abc import Sequence
from typing import NamedTuple

from spacy.tokens import Doc

from builtin.rules.clauses import clause_layouts
from builtin.rules.collocations import Collocations
from builtin.rules.grammar import grammar_edits
from builtin.rules.questions import question_layouts
from builtin.rules.syntax import Edit, Layout, shown
from builtin.rules.tables import phrase_edits, word_edits
from builtin.rules.voice import voice_layouts

_LAYOUT_CHANCE = 0.7
_QUOTES = frozenset('"“”')
_VOWEL = re.compile(r"(?!uni[^mn]|us[eu]|ut[io]|eu|one\b)[aeiou]|hon[eo]|hour|heir")
_ARTICLE = re.compile(r"\b([Aa])n? (\0+ ?)+(\w+)")
_CHANGED = "\0"  # stands before new text, so that an article ahead of it can be mended


class Rewrite(NamedTuple):
    text: str
    rules: tuple[str, ...]


class Rewording:
    def __init__(self, doc: Doc, collocations: Collocations) -> None:
        """`doc` must end in a mark."""
        self.text, self._end = doc.text, len(doc) - 1
        self._tokens = [shown(token) + token.whitespace_ for token in doc]
        fitted = (_fitted(doc, edit, collocations) for edit in word_edits(doc))
        found = [*phrase_edits(doc), *grammar_edits(doc), *fitted]
        self._edits = [edit for edit in found if edit.options and _is_free(doc, edit.tokens)]
        self._layouts: list[Layout] = []
        roots = [token for token in doc if token.dep_ == "ROOT"]
        marked = any(t.text in _QUOTES or t.text in ";:()" for t in doc)
        if len(roots) == 1 and doc[-1].text in (".", "?") and not marked and len(doc) > 4:
            for rules in (clause_layouts, voice_layouts, question_layouts):
                self._layouts += rules(roots[0], self._end)

        self.rules = {each.rule for each in (*self._edits, *self._layouts)}

    def draw(self, rng: random.Random) -> Rewrite:
        layout = Layout([range(self._end)], "")
        if self._layouts and rng.random() < _LAYOUT_CHANCE:
            layout = rng.choice(self._layouts)
        parts = [piece for piece in layout.pieces if isinstance(piece, range)]
        tokens, taken, rules = list(self._tokens), set(), [layout.rule] * bool(layout.rule)
        # A longer match knows more of its context.
        for edit in sorted(self._edits, key=lambda edit: -len(edit.tokens) - rng.random()):
            first, last = edit.tokens[0], edit.tokens[-1]
            whole = any(first in part and last in part for part in parts)
            moved = first == 0 and len(edit.tokens) > 1 and layout.pieces[0] != parts[0]
            if whole and not moved and taken.isdisjoint(edit.tokens) and rng.random() < edit.chance:
                space = " " * tokens[last].endswith(" ")
                option = rng.choice(edit.options)
                if first and tokens[first - 1].strip() in (".", "?", "!"):
                    option = option[:1].upper() + option[1:]
                tokens[first : last + 1] = [""] * len(edit.tokens)
                tokens[first] = _CHANGED + option + space
                taken.update(edit.tokens)
                rules.append(edit.rule)
        pieces = [p if isinstance(p, str) else "".join(tokens[i] for i in p) for p in layout.pieces]
        return Rewrite(_joined(pieces, "" if pieces[-1] == "?" else tokens[-1]), tuple(rules))


def _fitted(doc: Doc, edit: Edit, collocations: Collocations) -> Edit:
    place = edit.tokens.start
    if len(edit.tokens) > 1 or place + 1 == len(doc):
        return edit
    before, old, after = (doc[i].lower_ for i in (place - 1, place, place + 1))
    return edit._replace(
        options=[o for o in edit.options if collocations.allow(before, old, o, after)]
    )


def _is_free(doc: Doc, tokens: range) -> bool:
    """Not part of a name, a quotation or a hyphenated word."""
    before, after = doc[: tokens.start], doc[tokens.stop : tokens.stop + 1]
    joined = any(own.text in "-/" for own in (*before[-1:], *after))
    first = doc[tokens.start]
    named = first.i > 0 and len(tokens) == 1 and not first.text.islower()
    return not (joined or named or sum(own.text in _QUOTES for own in before) % 2)


def _joined(pieces: Sequence[str], mark: str) -> str:
    text = _ARTICLE.sub(
        lambda found: f"{found[1]}{'n' * bool(_VOWEL.match(found[3].lower()))} {found[3]}",
        " ".join(piece.strip() for piece in pieces if piece.strip()),
    )
    text = re.sub(r" (?=[,?])", "", " ".join(text.replace(_CHANGED, "").split()))
    text = re.sub(",+", ",", text).rstrip(",") + mark
    return text[:1].upper() + text[1:]
