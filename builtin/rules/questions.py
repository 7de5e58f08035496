"""Other forms for a question, where more than its opening has to change."""

from collections.abc import Iterator

from spacy.tokens import Doc, Token

from builtin.rules.syntax import Layout, Piece, child, extent, inflected, text_of

_INDIRECT = (
    *("can you tell me", "could you tell me", "do you know", "please tell me", "tell me"),
    *("i need to know", "i want to know", "i would like to know", "let me know"),
)


def _after(doc: Doc, *openings: str) -> int:
    """How many tokens the sentence's opening has, if it is one of these; or else 0."""
    for opening in openings:
        if [t.lower_.replace("'s", "is") for t in doc[: opening.count(" ") + 1]] == opening.split():
            return opening.count(" ") + 1
    return 0


def _stated(root: Token, start: int, end: int) -> list[Piece] | None:
    """The clause "did he go" at `start`, in a statement's order."""
    helper, own = root.doc[start], child(root, "nsubj", "nsubjpass")
    if own is None or helper.pos_ != "AUX" or helper not in (root, *root.lefts):
        return None
    negated, named = helper.nbor().lower_ == "n't", extent(own)
    if named.start != start + 1 + negated or child(root, "conj") is not None or named.stop >= end:
        return None
    if helper.lemma_ == "do" and helper != root and not negated:
        verb = inflected(root.lemma_, helper.tag_)
        return [named, range(named.stop, root.i), verb, range(root.i + 1, end)]
    return [named, range(start, named.start), range(named.stop, end)]


def _why(root: Token, end: int) -> Iterator[Layout]:
    if _after(root.doc, "why") and (clause := _stated(root, 1, end)):
        if _after(root.doc, "why do n't you", "why do n't we", "why should", "why would"):
            return
        for opening in ("how come", "what is the reason", "why is it that"):
            yield Layout([opening, *clause], "why")


def _direct(doc: Doc, end: int) -> Iterator[Layout]:
    """ "Tell me where he went." becomes "Where did he go?" """
    start = _after(doc, *_INDIRECT)
    if not start or start + 2 >= end:
        return
    asked = doc[start]
    if asked.lower_ in ("how", "where") and asked.nbor().lower_ == "to":
        for helper in ("do I", "can I"):
            yield Layout([asked.lower_, helper, range(start + 2, end), "?"], "direct")
        return
    verb = next((t for t in asked.ancestors if t.pos_ in ("VERB", "AUX")), asked)
    own = child(verb, "nsubj", "nsubjpass", "expl")
    whether = asked.lower_ in ("if", "whether")
    if own is None or own.left_edge.i <= start or not (whether or asked.tag_[0] == "W"):
        return
    helper = child(verb, "aux", "auxpass") or (verb if verb.lemma_ == "be" else None)
    named = extent(own)
    opening = range(start + whether, named.start)
    if child(verb, "conj", "neg") is not None or verb.i < named.stop:
        return
    if helper is not None and helper.is_alpha and helper.i == named.stop:
        yield Layout([opening, helper.text, named, range(helper.i + 1, end), "?"], "direct")
    elif helper is None and verb.tag_ in ("VBD", "VBZ", "VBP"):
        do, rest = inflected("do", verb.tag_), range(verb.i + 1, end)
        yield Layout([opening, do, range(named.start, verb.i), verb.lemma_, rest, "?"], "direct")


def _frames(root: Token, end: int) -> Iterator[Layout]:
    doc, last = root.doc, root.doc[end - 1].lower_
    if (start := _after(doc, "what is the difference between")) and (
        len(links := [t.i for t in doc[start:end] if t.lower_ in ("and", ",")]) == 1
    ):
        first, second = range(start, links[0]), range(links[0] + 1, end)
        yield Layout(["how do", first, "and", second, "differ"], "differ")
        yield Layout(["what distinguishes", first, "from", second], "differ")
    if start := _after(doc, "what is the meaning of"):
        yield Layout(["what does", range(start, end), "mean"], "mean")
    if last == "mean" and _after(doc, "what does"):
        yield Layout(["what is the meaning of", range(2, end - 1)], "mean")
    if last == "cost" and _after(doc, "how much does", "how much do") and doc[3].pos_ != "PRON":
        yield Layout(["what is the price of", range(3, end - 1)], "cost")
    if last == "located" and _after(doc, "where is"):
        yield Layout(["what is the location of", range(2, end - 1)], "where")
    elif (
        _after(doc, "where is the", "where are the") and root.i == 1 and doc[end - 1].pos_ == "NOUN"
    ):
        yield Layout(["where can I find", range(2, end)], "where")
    if _after(doc, "how do i", "how can i") and root.i == 3 and child(root, "conj") is None:
        deed = [inflected(root.lemma_, "VBG"), range(4, end)]
        yield Layout(["how do I go about", *deed], "go about")
    start = _after(
        doc, "what is the best", "which is the best", "what are the best", "which are the best"
    )
    if start and (noun := doc[3].head).pos_ == "NOUN" and noun.lemma_ != "way":
        rest = range(noun.i + 1, end)
        if not rest or doc[rest.start].lower_ in ("for", "to", "in"):
            be = "are" if noun.tag_ == "NNS" else "is"
            yield Layout(["which", range(start, noun.i + 1), be, "the best", rest], "best")
    if doc[0].tag_ == "WDT" and doc[end - 1].pos_ == "ADP" and doc[end - 1].dep_ == "prep":
        yield Layout([text_of(doc, range(end - 1, end)), "which", range(1, end - 1)], "to which")


def question_layouts(root: Token, end: int) -> Iterator[Layout]:
    yield from _direct(root.doc, end)
    if root.doc[end].text == "?":
        yield from _why(root, end)
        yield from _frames(root, end)
