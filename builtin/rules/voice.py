"""Other subjects for a statement: active and passive, and the two sides of `be`."""

from collections.abc import Iterator

from spacy.tokens import Token

from builtin.rules.syntax import (
    SUBJECT_FORMS,
    Layout,
    Piece,
    agreeing,
    child,
    extent,
    inflected,
)

_PASSIVE = frozenset(
    """accept acquire adopt announce approve arrest attack build buy cancel capture cause choose
    complete conduct confirm create damage defeat design destroy develop direct discover establish
    examine find found hire identify influence introduce invent invite investigate kill launch lead
    manage open operate organize own paint prepare produce propose protect provide publish purchase
    record reject release remove replace report rescue select sell sign solve steal support surround
    use win write affect break catch control cover fund issue offer order raise reveal""".split()  # noqa: SIM905
)
_FINITE = ("VBD", "VBZ", "VBP")
_NOT_MOVED = frozenset(["no", "any", "his", "her", "its", "their", "every", "each", "few"])


def _to_active(root: Token, end: int) -> Iterator[Layout]:
    doc, own, link = root.doc, child(root, "nsubjpass"), child(root, "agent")
    agent = None if link is None else child(link, "pobj")
    helpers = [t for t in root.lefts if t.dep_ in ("aux", "auxpass")]
    if own is None or agent is None or link is None or not helpers or agent.ent_type_ == "DATE":
        return
    acted, actor = extent(own), extent(agent)
    if acted.stop != helpers[0].i or helpers[-1].i + 1 != root.i or len(actor) > 12:
        return
    if any(doc[i].text == "," for i in actor) or own.lower_ in SUBJECT_FORMS.values():
        return
    tag = agreeing(helpers[0].tag_, agent)
    if len(helpers) == 1 and tag in _FINITE:
        verb = inflected(root.lemma_, tag)
    elif len(helpers) == 2 and helpers[0].lemma_ == "have":
        verb = f"{inflected('have', tag)} {root.text}"
    elif len(helpers) == 2 and tag == "MD":
        verb = f"{helpers[0].text} {root.lemma_}"
    else:
        return
    named: Piece = SUBJECT_FORMS.get(agent.lower_, actor)
    between, rest = range(root.i + 1, link.i), range(actor.stop, end)
    yield Layout(
        [range(acted.start), "I" if named == "i" else named, verb, acted, between, rest], "active"
    )


def _to_passive(root: Token, end: int) -> Iterator[Layout]:
    doc, own, given = root.doc, child(root, "nsubj"), child(root, "dobj")
    if own is None or given is None or root.lemma_ not in _PASSIVE:
        return
    actor, acted, helper = extent(own), extent(given), child(root, "aux")
    if "PRON" in (own.pos_, given.pos_) or acted.start != root.i + 1 or len(acted) > 10:
        return
    if any(doc[i].lower_ in _NOT_MOVED or doc[i].text == "," for i in (*actor, *acted)):
        return
    if actor.stop != root.i - (helper is not None) or child(root, "advcl", "xcomp", "prt"):
        return
    if helper is None and root.tag_ in _FINITE:
        be = inflected("be", agreeing(root.tag_, given), given)
    elif helper is not None and helper.lemma_ == "have":
        be = f"{inflected('have', agreeing(helper.tag_, given))} been"
    elif helper is not None and helper.tag_ == "MD" and helper.is_alpha:
        be = f"{helper.text} be"
    else:
        return
    verb = f"{be} {inflected(root.lemma_, 'VBN')} by"
    yield Layout([range(actor.start), acted, verb, actor, range(acted.stop, end)], "passive")


def _turned(root: Token, end: int) -> Iterator[Layout]:
    """ "Oslo is the capital." becomes "The capital is Oslo." """
    doc, own, other = root.doc, child(root, "nsubj"), child(root, "attr")
    if root.lower_ not in ("is", "was") or own is None or other is None or own.pos_ == "PRON":
        return
    left, right = extent(own), extent(other)
    if (left.start, left.stop, right.start, right.stop) != (0, root.i, root.i + 1, end):
        return
    sides = [doc[side.start].lower_ for side in (left, right)]
    definite = all(
        w in ("the", "my", "our", "one") or t.pos_ == "PROPN"
        for w, t in zip(sides, (own, other), strict=True)
    )
    if definite and not any(
        t.text == "," or t.tag_ in ("NNS", "WDT", "WP")
        for t in (own, other, *doc[right.start : end])
    ):
        yield Layout([right, root.text, left], "turned")


def _fronted_infinitive(root: Token, end: int) -> Iterator[Layout]:
    """ "It is hard to sing." becomes "Singing is hard." """
    doc, quality, deed = root.doc, child(root, "acomp"), child(root, "xcomp")
    if doc[0].lower_ != "it" or root.lemma_ != "be" or quality is None or deed is None:
        return
    fits = quality.lemma_ in (
        "hard",
        "easy",
        "difficult",
        "important",
        "dangerous",
        "fun",
        "impossible",
        "illegal",
        "expensive",
        "necessary",
    )
    plain = deed.i == quality.i + 2 and child(deed, "conj", "ccomp", "advcl") is None
    if fits and plain and root.i == 1 and extent(deed).stop == end and end - deed.i < 9:
        be = "was" if root.tag_ == "VBD" else "is"
        said = [inflected(deed.lemma_, "VBG"), range(deed.i + 1, end)]
        yield Layout([*said, be, range(2, quality.i + 1)], "gerund subject")


def voice_layouts(root: Token, end: int) -> Iterator[Layout]:
    if root.doc[end].text == "." and child(root, "conj", "neg", "ccomp") is None:
        for rule in (_to_active, _to_passive, _turned, _fronted_infinitive):
            yield from rule(root, end)
