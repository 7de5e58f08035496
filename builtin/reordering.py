"""Pairs made by rule: a sentence, and the same with its opening phrase moved to the end.

The corpora have few long paraphrases. These teach the model to carry a long sentence across whole.
"""

import re

from otherwords.text.words import change

_OPENERS = (
    "In|On|At|After|Before|During|When|If|Although|Because|Since|While|Until|Despite|Following"
    "|Under|Throughout|Due to|According to|As of|Unless|Once|Upon|By"
)
_FRONTED = re.compile(rf"((?:{_OPENERS}) [^,;:\".]+), ([^;:\".]+)\.")
_NOT_A_CLAUSE = re.compile(r"(\d|(and|but|or|however|which|who|then|though|\w+ing|in|at|on)\b)")
_SECOND_CLAUSE = re.compile(r",| (but|which|who|when|where|and (was|were|then|later|\w+ed)) ")
_SET_OFF = ("Although", "According to", "While", "Despite")
_LEAST_WORDS = 10


def move_opening(sentence: str) -> str | None:
    """ "In May, we left." becomes "We left in May."; None where the rule is not safe."""
    match = _FRONTED.fullmatch(sentence)
    if not match or len(sentence.split()) < _LEAST_WORDS:
        return None
    opening, clause = match.groups()
    # With a second clause, the phrase could end up qualifying the wrong one.
    if _NOT_A_CLAUSE.match(clause) or _SECOND_CLAUSE.search(clause):
        return None
    joint = ", " if opening.startswith(_SET_OFF) else " "
    moved = f"{clause[0].upper()}{clause[1:]}{joint}{opening[0].lower()}{opening[1:]}."
    return moved if change(sentence, moved) >= 0.2 else None
