"""The exact checks on a candidate's final text. Whether it is sound is the critic's business."""

import re

from otherwords.rewriting.constraints import Constraints
from otherwords.rewriting.source import Source
from otherwords.text.spans import POSITIONAL, occurrences

_NUMBER = re.compile(r"\d+(?:[.,:]\d+)*")
_SYMBOL = re.compile(r"""[^\w\s.,;:!?'"’“”-]|_""")
_DELIMITERS = ('"“”', "(", ")", "[", "]")


def broken_promise(
    source: Source, text: str, constraints: Constraints, protect: bool
) -> str | None:
    """Returns what `text` fails to keep, in words that complete "Of the other tries, 2 ..."."""
    if any(occurrences(span, text) != count for span, count in source.protected.items()):
        return "lost or doubled a protected span"
    if constraints.lacks_required(text):
        return "lacked a required phrase"
    if constraints.avoided_in(text):
        return "used an avoided word"
    if not protect:
        return None
    if POSITIONAL.findall(text) != POSITIONAL.findall(source.text):
        return "changed the order of placeholders or tags"
    given = f"{source.text} {constraints.wanted_text}"
    if any(set(kind.findall(text)) - set(kind.findall(given)) for kind in (_NUMBER, _SYMBOL)):
        return "made up a number or a symbol"
    for marks in _DELIMITERS:
        least, most, found = (sum(map(t.count, marks)) for t in (source.text, given, text))
        if not least <= found <= most:
            return "lost or added a quotation mark or a bracket"
    return None
