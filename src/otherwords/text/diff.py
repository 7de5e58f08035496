"""Word-level differences between a sentence and its rewrite."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Literal

_TOKEN = re.compile(r"\w+(?:['’]\w+)*\s*|\S\s*|\s+")

Operation = Literal["same", "removed", "added"]


def word_diff(source: str, rewrite: str) -> Iterator[tuple[Operation, str]]:
    """Yields the stretches of text that stay, go and come, in reading order."""
    old, new = _TOKEN.findall(source), _TOKEN.findall(rewrite)
    matcher = SequenceMatcher(None, [t.strip() for t in old], [t.strip() for t in new], False)
    for kind, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if kind in ("replace", "delete"):
            yield "removed", "".join(old[old_start:old_end])
        if kind != "delete":
            yield "same" if kind == "equal" else "added", "".join(new[new_start:new_end])
