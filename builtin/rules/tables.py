"""Reads words.txt and phrases.txt, and finds where their entries apply."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from spacy.tokens import Doc, Token

from builtin.rules.syntax import Edit, child, inflected, subject

_ENTRY = re.compile(r"(.+?)(!)?(?: \{(not )?(.+)\})?")
_PARTICLES = frozenset(["up", "out", "off", "down", "back", "away", "over", "together", "public"])
_GOVERNED = frozenset(["with", "from", "into", "of", "for", "as", "to", "on", "about", "against"])
_IDIOMS = frozenset(["take", "make", "by", "in", "on", "at", "out", "no"])  # as in "take place"
_USES = {"JJ": "adjective", "JJR": "comparative", "JJS": "comparative", "RB": "adverb"}


class _Entry(NamedTuple):
    words: list[str]
    options: list[str]
    bare: bool
    partners: frozenset[str]
    barred: bool  # by its partners


def _entries(name: str) -> Iterator[tuple[str, str, list[str]]]:
    """Each one's section, left side and options."""
    section = ""
    for line in Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            section = line.strip("[]")
        elif line and not line.startswith("#"):
            for entry in line.split("; "):
                left, _, right = entry.partition(" > ")
                options = [o.replace("\\,", ",").strip() for o in re.split(r"(?<!\\), ", right)]
                sides = left.split(" = ")
                for side in sides:
                    others = [other.removeprefix("^ ") for other in sides if other != side]
                    yield section, side.strip(), options if right else others


@cache
def _words() -> dict[tuple[str, str], list[_Entry]]:
    table = defaultdict(list)
    for use, left, options in _entries("words.txt"):
        match = _ENTRY.fullmatch(left)
        assert match
        words, partners = match[1].lower().split(), frozenset((match[4] or "").split())
        table[use, words[0]].append(
            _Entry(words, options, bool(match[2]), partners, bool(match[3]))
        )
    return table


def _verb_use(verb: Token) -> str:
    relations = {own.dep_ for own in verb.children}
    clause, then = child(verb, "ccomp"), child(verb, "xcomp")
    if relations & {"dative", "oprd"} or verb.dep_ in ("aux", "auxpass", "amod"):
        return ""
    if relations & {"acomp", "attr"}:
        return "verb that links"
    if (inner := then if then is not None else clause) is not None:
        if any(own.tag_ == "TO" for own in inner.lefts):
            with_object = inner == clause or relations & {"dobj", "auxpass"}
            return "verb with object and infinitive" if with_object else "verb with infinitive"
        plain = inner == clause and "dobj" not in relations and inner.left_edge.tag_[0] != "W"
        return "verb with clause" if plain else ""
    passive = "auxpass" in relations or (verb.tag_ == "VBN" and "aux" not in relations)
    return "verb with object" if passive or "dobj" in relations else "verb alone"


def _use(token: Token) -> str:
    if token.pos_ == "VERB":
        return _verb_use(token)
    if token.tag_ in ("NN", "NNS"):
        in_idiom = token.tag_ == "NN" and token.i and token.nbor(-1).lemma_ in _IDIOMS
        compound = token.dep_ in ("compound", "npadvmod") or child(token, "compound") is not None
        return "" if in_idiom or compound else "noun"
    return _USES.get(token.tag_, "")


def _partner(token: Token, use: str, after: Token | None) -> str:
    """The word that decides its sense."""
    if use == "noun":
        found = after
    elif use == "verb with object":
        found = child(token, "dobj", "nsubjpass") or (token.head if token.dep_ == "acl" else None)
        if found is None and (link := child(token, "prep")) is not None:
            found = child(link, "pobj")
    elif token.pos_ == "VERB":
        found = subject(token)
    else:
        found = token.head if token.dep_ == "amod" else subject(token.head)
    return "" if found is None else found.lower_ if found.pos_ == "PRON" else found.lemma_.lower()


def _fits(entry: _Entry, token: Token, use: str) -> bool:
    doc, end = token.doc, token.i + len(entry.words)
    if [own.lower_ for own in doc[token.i + 1 : end]] != entry.words[1:]:
        return False
    if any(own.dep_ == "prt" and own.i >= end for own in token.children):
        return False
    if entry.bare and any(own.lower_ in _GOVERNED or own.dep_ == "relcl" for own in token.rights):
        return False
    partner = _partner(token, use, doc[end] if end < len(doc) else None)
    return not entry.partners or (partner in entry.partners) != entry.barred


def _formed(option: str, token: Token) -> str | None:
    words = option.split()
    if token.pos_ == "VERB":
        given = child(token, "dobj")
        if words[-1] in _PARTICLES and given is not None and given.pos_ == "PRON":
            return None
        passive = token.tag_ == "VBN" and all(own.lemma_ != "have" for own in token.lefts)
        if passive and len(words) > 1 and words[-1] not in _PARTICLES:
            return None  # "was led to by"
        if words[0] == "be" and any(own.lemma_ == "do" for own in token.lefts):
            return None
        words[0] = inflected(words[0], token.tag_, subject(token))
    elif token.tag_ == "NNS":
        place = words.index("of") - 1 if "of" in words else -1
        words[place] = inflected(words[place], "NNS")
    elif len(words) > 1 and child(token, "advmod") is not None:
        return None  # "very very small"
    elif len(words) > 1 and token.tag_ == "RB" and token.head.i == token.i + 1 > 1:
        return None if words[0] not in ("a", "most", "more") else option  # "is in fact going"
    return " ".join(words)


def word_edits(doc: Doc) -> Iterator[Edit]:
    for token in doc:
        use = _use(token)
        key = token.lower_ if use in _USES.values() else token.lemma_.lower()
        # The object of "look for" hangs from its preposition.
        uses = [use, "verb with object"] if use == "verb alone" else [use]
        entries = [
            entry
            for own in uses
            for entry in _words().get((own, key), ())
            if (own == use or len(entry.words) > 1) and _fits(entry, token, own)
        ]
        if not entries:
            continue
        size = max(len(entry.words) for entry in entries)
        options = (o for entry in entries if len(entry.words) == size for o in entry.options)
        if formed := [form for o in dict.fromkeys(options) if (form := _formed(o, token))]:
            yield Edit(range(token.i, token.i + size), formed, f"{use}: {key}")


class _Phrase(NamedTuple):
    before: list[set[str]]
    words: list[str]
    after: list[set[str]]
    options: list[str]


@cache
def _phrases() -> dict[str, list[_Phrase]]:
    table = defaultdict(list)
    for _, left, options in _entries("phrases.txt"):
        parts = left.split()
        own = [i for i, part in enumerate(parts) if part[0] not in "(^$"]
        sides = parts[: own[0]], parts[own[-1] + 1 :]
        before, after = ([{*part.strip("()").split("|")} for part in side] for side in sides)
        options = [re.sub(r"\bi\b", "I", option) for option in options]
        table[parts[own[0]]].append(_Phrase(before, parts[own[0] : own[-1] + 1], after, options))
    return table


def _is(doc: Doc, place: int, kinds: set[str]) -> bool:
    if place < 0 or place >= len(doc) or doc[place].text in ".?!":
        return ("^" if place < 0 else "$") in kinds
    own = doc[place]
    # "So, how do I..." opens like a sentence.
    if "^" in kinds and place < 2 and own.lower_ in ("and", "so", "but"):
        return True
    return not kinds.isdisjoint([own.lower_, own.tag_])


def phrase_edits(doc: Doc) -> Iterator[Edit]:
    said = [token.lower_.replace("’", "'") for token in doc]
    for start, word in enumerate(said):
        for before, words, after, options in _phrases().get(word, ()):
            end = start + len(words)
            around = [*enumerate(before, start - len(before)), *enumerate(after, end)]
            if said[start:end] == words and all(_is(doc, *each) for each in around):
                opens = start == 0 and len(words) > 1
                yield Edit(range(start, end), options, " ".join(words), 0.8 if opens else 0.6)
