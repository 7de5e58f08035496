"""Edits within a clause that turn on its grammar."""

from collections.abc import Iterator

from spacy.tokens import Doc, Token

from builtin.rules.syntax import (
    Edit,
    agreeing,
    child,
    extent,
    inflected,
    is_inverted,
    subject,
    text_of,
)

_REPORTING = frozenset(
    ["say", "think", "believe", "know", "hope", "feel", "realize", "claim", "suggest", "show"]
)
_NOT_OWNED = frozenset(
    """lot kind sort type number part rest couple majority end beginning middle top side use group
    amount city state town age time case idea fact series set variety piece member form process
    question matter way day year period village island university republic battle""".split()  # noqa: SIM905
)
_PERSONS = frozenset(
    """i you he she we they person people user student player child man woman team company
    government president author king customer driver owner doctor teacher group band""".split()  # noqa: SIM905
)
_GIVING = frozenset(["give", "send", "show", "offer", "lend", "sell", "hand", "teach"])
_OF_MANNER = frozenset(
    """quickly carefully easily completely permanently immediately slowly effectively safely
    successfully automatically properly clearly manually efficiently temporarily""".split()  # noqa: SIM905
)
_CONTRACTIONS = {"'m": "am", "'re": "are", "'ve": "have", "'ll": "will"}
_NEGATED = {"ca": "cannot", "wo": "will not"}


def _one(token: Token) -> range:
    return range(token.i, token.i + 1)


def _is_person(noun: Token) -> bool:
    return noun.ent_type_ == "PERSON" or noun.lemma_.lower() in _PERSONS


def _modals(token: Token) -> Iterator[Edit]:
    verb = token.head
    own = subject(verb)
    if token.tag_ != "MD" or own is None or is_inverted(verb) or not token.nbor(-1).whitespace_:
        return
    if child(verb, "neg") is not None or any(a.lemma_ == "have" for a in verb.lefts):
        return
    tag = agreeing("VBP", own)
    be, active = inflected("be", tag, own), child(verb, "auxpass") is None and verb.lemma_ != "be"
    options = {
        "can": [f"{be} able to"] if active and _is_person(own) and token.i + 1 == verb.i else [],
        "must": [f"{inflected(lemma, tag)} to" for lemma in ("have", "need") if active],
        "should": ["ought to"],
        "will": [f"{be} going to"] if _is_person(own) else [],
        "may": ["might"],
        "might": ["may"],
    }.get(token.lower_)
    if options:
        yield Edit(_one(token), options, token.lower_, 0.45)


def _half_modals(token: Token) -> Iterator[Edit]:
    doc, i = token.doc, token.i
    following = [own.lower_ for own in doc[i + 1 : i + 3]]
    spaced = i and doc[i - 1].whitespace_ and doc[i - 1].pos_ in ("PRON", "NOUN", "PROPN")
    if not spaced or token.tag_ not in ("VBZ", "VBP", "VBD") or i + 3 >= len(doc):
        return
    present = token.tag_ != "VBD"
    if token.lemma_ == "have" and following[0] == "to":
        options = [f"{inflected('need', token.tag_)} to", *["must"] * present]
        yield Edit(range(i, i + 2), options, "have to")
    elif token.lemma_ == "be" and following == ["able", "to"]:
        yield Edit(range(i, i + 3), ["can" if present else "managed to"], "able to")
    elif token.lemma_ == "be" and following == ["unable", "to"]:
        yield Edit(range(i, i + 3), ["cannot" if present else "could not"], "unable to")
    elif token.lemma_ == "be" and following == ["going", "to"] and doc[i + 3].tag_ == "VB":
        yield from [Edit(range(i, i + 3), ["will"], "going to")] * present


def _negations(token: Token) -> Iterator[Edit]:
    """ "did not have any" and "had no"."""
    doc, i = token.doc, token.i
    if token.pos_ != "VERB" or token.lemma_ == "be" or i + 2 >= len(doc):
        return
    swap = {"any": "no", "anything": "nothing", "anyone": "no one"}.get(doc[i + 1].lower_)
    if swap and i > 2 and doc[i - 1].dep_ == "neg" and doc[i - 2].lemma_ == "do":
        said = f"{inflected(token.lemma_, doc[i - 2].tag_)} {swap}"
        yield from [Edit(range(i - 2, i + 2), [said], "not any")] * (doc[i + 2].lower_ != "of")
    swap = {"no": "any", "nothing": "anything"}.get(doc[i + 1].lower_)
    if swap and token.tag_ in ("VBZ", "VBP", "VBD") and doc[i + 2].lower_ not in ("longer", "one"):
        said = f"{inflected('do', token.tag_)}n't {token.lemma_} {swap}"
        yield Edit(range(i, i + 2), [said], "no")


def _complements(token: Token) -> Iterator[Edit]:
    doc, i = token.doc, token.i
    if token.lemma_ in _REPORTING and (clause := child(token, "ccomp")) is not None:
        first, own = clause.left_edge, child(clause, "nsubj", "nsubjpass", "expl")
        if first.i == i + 1 and own is not None and first == own.left_edge and first.tag_[0] != "W":
            yield Edit(range(i, i + 1), [f"{token.lower_} that"], "add that", 0.25)
        elif first.i == i + 1 and (first.lower_, first.dep_) == ("that", "mark"):
            yield Edit(_one(first), [""], "drop that", 0.3)
    if token.dep_ == "xcomp" and token.head.lemma_ in ("begin", "start", "continue"):
        alone = child(token, "conj") is None and token.head.tag_ != "VBG" and token.lemma_ != "be"
        if alone and token.tag_ == "VBG" and token.head.i == i - 1:
            yield Edit(_one(token), [f"to {token.lemma_}"], "infinitive")
        elif alone and doc[i - 1].tag_ == "TO" and token.head.i == i - 2:
            yield Edit(range(i - 1, i + 1), [inflected(token.lemma_, "VBG")], "gerund", 0.4)
    if token.dep_ == "prt" and (given := child(token.head, "dobj")) is not None:
        thing = extent(given)
        short = given.pos_ == "NOUN" and len(thing) < 4 and not given.n_rights
        if short and (token.head.i + 1, thing.stop) == (thing.start, i):
            yield Edit(
                range(thing.start, i + 1), [f"{token.text} {text_of(doc, thing)}"], "particle"
            )
    if token.lemma_ in _GIVING and (taker := child(token, "dative")) is not None:
        given = child(token, "dobj")
        if given is not None and taker.pos_ != "ADP" and given.right_edge == given:
            ahead, behind = extent(taker), extent(given)
            if ahead.stop == behind.start and given.lemma_ not in (
                "call",
                "hand",
                "chance",
                "ride",
            ):
                said = f"{text_of(doc, behind)} to {text_of(doc, ahead)}"
                yield Edit(range(ahead.start, behind.stop), [said], "dative", 0.4)


def _relatives(token: Token) -> Iterator[Edit]:
    doc, i = token.doc, token.i
    if token.tag_ in ("WDT", "WP") and token.head.dep_ == "relcl" and i + 3 < len(doc):
        verb, defining = token.head, doc[i - 1].pos_ == "NOUN"
        reducible = verb.tag_ in ("VBN", "VBG") and child(verb, "conj") is None
        if reducible and doc[i + 1].lemma_ == "be" and verb.i == i + 2:
            yield Edit(range(i, i + 2), [""], "reduce relative")
        elif defining and token.lower_ == "which":
            yield Edit(_one(token), ["that"], "which")
        elif defining and token.lower_ == "that" and token.dep_ == "dobj":
            yield Edit(_one(token), [""], "drop relative", 0.4)
    if token.dep_ == "acl" and token.tag_ == "VBN" and token.head.i == i - 1 and token.n_rights:
        main = token.sent.root
        tense = (child(main, "aux", "auxpass") or main).tag_
        if tense == "VBD" and token.head.pos_ == "NOUN":
            said = f"that {inflected('be', tense, token.head)} {token.text}"
            yield Edit(_one(token), [said], "expand relative", 0.3)


def _possessives(token: Token) -> Iterator[Edit]:
    doc = token.doc
    if token.pos_ != "NOUN" or token.lemma_ in _NOT_OWNED or child(token, "conj") is not None:
        return
    owner, start = child(token, "poss"), token.left_edge.i
    if owner is not None and owner.right_edge.tag_ == "POS" and not token.n_rights:
        named = owner.ent_type_ in ("ORG", "GPE") or owner.left_edge.lower_ == "the"
        if (
            named
            and owner.ent_type_ != "PERSON"
            and owner.left_edge.i == start
            and token.dep_ != "poss"
        ):
            mark = owner.right_edge.i
            owned, by = range(mark + 1, token.i + 1), range(start, mark)
            if not any(doc[i].tag_ in ("JJS", "RBS") for i in owned):
                said = f"the {text_of(doc, owned)} of {text_of(doc, by)}"
                yield Edit(range(start, token.i + 1), [said], "of")
    link = token.nbor() if token.i + 2 < len(doc) else token
    if doc[start].lower_ == "the" and link.lower_ == "of" and token.n_rights == 1:
        owner = child(link, "pobj")
        if owner is None or owner.n_rights or owner.i - link.i > 3 or owner.pos_ == "NUM":
            return
        if doc[owner.i + 1].text in (",", "and") or owner.text.endswith("s"):
            return
        if owner.ent_type_ in ("ORG", "GPE") or (owner.pos_ != "PRON" and _is_person(owner)):
            owned = text_of(doc, range(start + 1, token.i + 1))
            said = f"{text_of(doc, extent(owner))}'s {owned}"
            yield Edit(range(start, owner.i + 1), [said], "possessive", 0.5)


def _conjuncts(token: Token) -> Iterator[Edit]:
    doc, other, link = token.doc, child(token, "conj"), child(token, "cc")
    if other is None or link is None or link.lower_ not in ("and", "or") or token.dep_ == "conj":
        return
    if token.pos_ != other.pos_ or token.pos_ not in ("NOUN", "ADJ") or other.n_rights:
        return
    first, second = range(token.left_edge.i, token.i + 1), extent(other)
    alike = (len(first) > 1) == (len(second) > 1) and doc[first[0]].pos_ == doc[second[0]].pos_
    apart = first.stop == link.i == second.start - 1 and token.right_edge == other
    apart = apart and other.nbor().pos_ not in ("VERB", "AUX", "NOUN")
    if alike and apart and len(first) < 4 and child(token, "preconj") is None:
        said = f"{text_of(doc, second)} {link.text} {text_of(doc, first)}"
        yield Edit(range(first.start, second.stop), [said], "swap", 0.45)


def _adverbs(token: Token) -> Iterator[Edit]:
    """ "read it carefully" becomes "carefully read it"."""
    doc, verb = token.doc, token.head
    if token.dep_ != "advmod" or verb.pos_ != "VERB" or token.n_lefts:
        return
    if token.lower_ in _OF_MANNER and token.i == len(doc) - 2 and 0 < token.i - verb.i < 5:
        said = text_of(doc, range(verb.i, token.i))
        if verb.i and doc[verb.i - 1].whitespace_ and token.i > verb.i + 1:
            yield Edit(range(verb.i, token.i + 1), [f"{token.text} {said}"], "adverb")


def _places(token: Token) -> Iterator[Edit]:
    own = subject(token)
    if token.lemma_ == "be" and own is not None and own.ent_type_ in ("FAC", "ORG", "GPE", "LOC"):
        following = token.doc[token.i + 1 : token.i + 3]
        if len(following) == 2 and following[0].lower_ == "in" and following[1].pos_ == "PROPN":
            yield Edit(_one(following[0]), ["located in"], "located")


def _contractions(token: Token) -> Iterator[Edit]:
    """Seldom taken, since a reader hardly counts one as a change."""
    if not token.i:
        return
    before, said = token.nbor(-1), token.lower_.replace("’", "'")
    both = range(before.i, token.i + 1)
    if said == "n't" and not is_inverted(token.head) and before.i and before.lower_ != "ai":
        yield Edit(both, [_NEGATED.get(before.lower_, f"{before.text} not")], "contraction", 0.15)
    elif said in _CONTRACTIONS or (said == "'s" and token.lemma_ == "be" and token.dep_ == "ROOT"):
        whole = f"{text_of(token.doc, _one(before))} {_CONTRACTIONS.get(said, 'is')}"
        yield Edit(both, [whole], "contraction", 0.15)


_RULES = (
    *(_modals, _half_modals, _negations, _complements, _relatives),
    *(_possessives, _conjuncts, _adverbs, _places, _contractions),
)


def grammar_edits(doc: Doc) -> Iterator[Edit]:
    for token in doc:
        for rule in _RULES if token.i else (_possessives, _conjuncts):
            yield from rule(token)
