"""Other orders for a sentence's clauses and phrases."""

from collections.abc import Iterator

from spacy.tokens import Token

from builtin.rules.syntax import Layout, child, extent, subject

_JOINING = frozenset(
    ["because", "if", "when", "although", "though", "after", "before", "unless", "once", "while"]
)
_SET_OFF = frozenset(["although", "though", "according", "while", "despite", "however", "even"])
_OF_TIME = frozenset(["in", "on", "during", "after", "before", "since", "at", "throughout"])
_OF_CAUSE = frozenset(["during", "despite", "because", "due", "according", "after"])
_MOVING = frozenset(["today", "yesterday", "tomorrow", "now", "recently", "tonight", "sometimes"])
_SAYING = frozenset(["say", "add", "explain", "state", "report", "claim", "note", "warn", "argue"])
_CLAUSES = frozenset(["ccomp", "conj", "advcl", "relcl", "xcomp", "acl", "parataxis", "pcomp"])


def _has_clauses(root: Token, tokens: range) -> bool:
    """With a second clause, a phrase that moves could come to qualify the wrong one."""
    return any(
        t.dep_ in _CLAUSES and t.pos_ in ("VERB", "AUX")
        for t in root.doc[tokens.start : tokens.stop]
    )


def _is_negated(root: Token) -> bool:
    return child(root, "neg") is not None


def _to_end(root: Token, end: int) -> Iterator[Layout]:
    """ "In May, we left." becomes "We left in May." """
    doc = root.doc
    lead = int(doc[0].lower_ in ("and", "but", "so"))
    first = next((own for own in root.lefts if own.left_edge.i == lead), root)
    movable = first.dep_ in ("prep", "advcl", "npadvmod") or first.lower_ in _MOVING
    if not movable or first.tag_[0] == "W" or (first.dep_ == "advcl" and not first.n_lefts):
        return
    opening, word = extent(first), doc[lead].lower_
    rest = range(opening.stop + (doc[opening.stop].text == ","), end)
    if word in ("as", "like", "unlike", "for", "with", "of", "to") or doc[lead].tag_ == "VBG":
        return
    if first.dep_ == "prep" and len(opening) < 3 and not first.right_edge.ent_type_:
        return  # "in fact", "of course"
    if any(doc[i].text == "," for i in rest) or doc[rest.start].lower_ == "then":
        return
    clause = first.dep_ == "advcl"
    if doc[end].text == "?" and doc[opening.stop].text != ",":
        return
    own, named = subject(root), subject(first)
    refers = own is not None and own.lower_ in ("he", "she", "it", "they")
    if clause and refers and named is not None and named.pos_ != "PRON":
        return  # the pronoun would come before its noun
    if child(root, "conj", "ccomp") is None and (clause or not _has_clauses(root, rest)):
        yield Layout([range(lead), rest, "," * (word in _SET_OFF), opening], "to the end")


def _to_front(root: Token, end: int) -> Iterator[Layout]:
    doc, asks = root.doc, root.doc[end].text == "?"
    last = next((own for own in root.rights if extent(own).stop == end and not own.is_punct), root)
    own = child(root, "nsubj", "nsubjpass", "expl")
    lead = int(doc[0].lower_ in ("and", "but", "so"))
    if last == root or own is None or (own.left_edge.i != lead and not asks):
        return
    moved = extent(last)
    word, rest = (
        doc[moved.start].lower_,
        range(lead, moved.start - (doc[moved.start - 1].text == ",")),
    )
    if last.dep_ == "advcl":
        fits = word in _JOINING and not (word == "because" and (_is_negated(root) or asks))
        fits = fits and root.lemma_ not in ("know", "ask", "wonder", "mind", "see", "tell", "check")
    else:
        timed = (
            doc[end - 1].ent_type_ in ("DATE", "TIME")
            and doc[moved.start + 1 - (len(moved) == 1)].ent_type_
        )
        fits = last.dep_ == "prep" and (word in _OF_CAUSE or (word in _OF_TIME and bool(timed)))
        fits = (
            fits
            or last.lower_ in _MOVING
            or (last.dep_ == "npadvmod" and word in ("last", "this", "next", "every"))
        )
        fits = fits and not asks and not _has_clauses(root, rest) and root.lemma_ != "be"
    if fits and child(root, "conj", "ccomp") is None and len(rest) > 2:
        yield Layout([range(lead), moved, ",", rest], "to the front")


def _reported(root: Token, end: int) -> Iterator[Layout]:
    doc, speaker, clause = root.doc, child(root, "nsubj"), child(root, "ccomp")
    if doc[0].lower_ == "according" and doc[0].head == root:
        opening = extent(doc[0])
        if doc[opening.stop].text == ",":
            said, by = range(opening.stop + 1, end), range(2, opening.stop)
            yield Layout([said, ", according to", by], "according")
    if root.lemma_ not in _SAYING or speaker is None or clause is None or root.n_lefts > 3:
        return
    if child(root, "aux", "neg", "conj", "prep", "advmod", "npadvmod", "dobj") is not None:
        return
    by, said, verb = extent(speaker), extent(clause), range(root.i, root.i + 1)
    if by.start == 0 and said.stop == end and said.start == root.i + 1:
        said = range(said.start + (doc[said.start].dep_ == "mark"), end)
        if speaker.lower_ not in ("i", "you", "we") and doc[said.start].tag_[0] != "W":
            own = subject(clause)
            if own is not None and own.pos_ != "PRON":
                yield Layout([said, ",", by, verb], "said last")
                if speaker.pos_ != "PRON":
                    yield Layout(["according to", by, ",", said], "according")
    elif (
        said.start == 0
        and max(by.stop, root.i + 1) == end
        and said.stop + 1 == min(by.start, root.i)
    ) and not any(doc[i].lower_ in ("i", "we", "you", "my", "our", "but") for i in said):
        yield Layout([by, verb, "that", said], "said first")


def _joined(root: Token, end: int) -> Iterator[Layout]:
    doc = root.doc
    links = [t for t in doc[3:-3] if t.lower_ in ("but", "so") and t.nbor(-1).text == ","]
    if len(links) == 1 and doc[0].pos_ in ("PRON", "DET", "PROPN", "NOUN") and doc[end].text == ".":
        link = links[0]
        first, second = range(link.i - 1), range(link.i + 1, end)
        stated = link.nbor().pos_ in ("PRON", "DET", "PROPN") and link.nbor().lower_ != "that"
        whole = all(any(doc[i].dep_.startswith("nsubj") for i in own) for own in (first, second))
        if stated and whole and not any(doc[i].text == "," for i in first):
            words = (
                ("although", "while", "even though")
                if link.lower_ == "but"
                else ("because", "since")
            )
            for word in words:
                yield Layout([word, first, ",", second], link.lower_)
    if doc[0].lower_ in ("although", "though") and doc[0].head.head == root:
        opening = extent(doc[0].head)
        if doc[opening.stop].text == "," and subject(doc[0].head) is not None:
            yield Layout([opening[1:], ", but", range(opening.stop + 1, end)], "although")


def clause_layouts(root: Token, end: int) -> Iterator[Layout]:
    """`end` is the place of the closing mark, which a layout leaves out."""
    for rule in (_to_end, _to_front, _reported, _joined):
        yield from rule(root, end)
