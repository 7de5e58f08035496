"""What the rules ask of a parse, and what they answer with."""

from collections.abc import Sequence
from typing import NamedTuple

from lemminflect import getInflection
from spacy.tokens import Doc, Token

Piece = str | range  # new text, or tokens of the source

_NAMED = frozenset(["NORP", "LANGUAGE", "PERSON", "GPE", "ORG"])
_BE = {"VBZ": "is", "VBP": "are", "VBD": "was", "VB": "be", "VBN": "been", "VBG": "being"}
_OBJECTS = {"i": "me", "he": "him", "she": "her", "we": "us", "they": "them"}
SUBJECT_FORMS = {other: own for own, other in _OBJECTS.items()}


class Edit(NamedTuple):
    """Any one of `options` can take the place of some tokens."""

    tokens: range
    options: Sequence[str]
    rule: str
    chance: float = 0.6


class Layout(NamedTuple):
    """The whole sentence in another order or form."""

    pieces: Sequence[Piece]
    rule: str


def child(token: Token, *relations: str) -> Token | None:
    return next((own for own in token.children if own.dep_ in relations), None)


def subject(verb: Token) -> Token | None:
    found = child(verb, "nsubj", "nsubjpass")
    if found is None and verb.dep_ == "conj":
        return subject(verb.head)
    return verb.head if found is not None and found.tag_ in ("WDT", "WP") else found


def extent(token: Token) -> range:
    """The phrase that `token` heads, without marks at its ends."""
    doc, start, end = token.doc, token.left_edge.i, token.right_edge.i + 1
    while end > start + 1 and doc[end - 1].text in ",.?!;:":
        end -= 1
    return range(start + (doc[start].text == ","), end)


def shown(token: Token) -> str:
    """As it would be written inside a sentence."""
    keeps = token.pos_ == "PROPN" or token.ent_type_ in _NAMED or token.text == "I"
    keeps = keeps and token.lower_ != "the"
    opening = not token.i and not keeps and token.text[1:] == token.lower_[1:]
    return token.lower_ if opening else token.text


def text_of(doc: Doc, tokens: range) -> str:
    return "".join(shown(doc[i]) + doc[i].whitespace_ for i in tokens).strip()


def is_plural(noun: Token) -> bool:
    joined = child(noun, "cc")
    several = noun.lower_ in ("we", "they", "you", "these", "those", "them", "us", "people")
    return several or noun.tag_ in ("NNS", "NNPS") or (joined is not None and joined.text == "and")


def agreeing(tag: str, noun: Token) -> str:
    """The tag that a verb in the tense of `tag` has when `noun` is its subject."""
    if tag not in ("VBZ", "VBP"):
        return tag
    return "VBP" if is_plural(noun) or noun.lower_ in ("i", "me") else "VBZ"


def inflected(lemma: str, tag: str, noun: Token | None = None) -> str:
    """`noun` is the subject, which only `be` needs."""
    if lemma == "be":
        if noun is not None and tag == "VBD" and is_plural(noun):
            return "were"
        return "am" if noun is not None and (tag, noun.lower_) == ("VBP", "i") else _BE[tag]
    if tag in ("VB", "VBP", "NN"):
        return lemma
    return "people" if lemma == "person" else str(getInflection(lemma, tag)[0])


def is_inverted(verb: Token) -> bool:
    """Whether an auxiliary stands before the subject, as in a question."""
    own, helper = child(verb, "nsubj", "nsubjpass", "expl"), child(verb, "aux", "auxpass")
    return own is not None and (helper if helper is not None else verb).i < own.i
