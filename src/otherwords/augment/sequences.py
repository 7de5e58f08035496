"""A folder of line-aligned files: seq.in with tokens, seq.out with their tags, and label."""

import re
from collections.abc import Mapping, Sequence

from otherwords.augment.bio_tags import TAG, Tokenisation
from otherwords.augment.examples import LabelledExample, Parts, line_ending
from otherwords.errors import InputError

WORDS, TAGS, LABELS = FILES = "seq.in", "seq.out", "label"


class SequenceFolder:
    """The examples of line-aligned files of tokens, tags and intents."""

    is_spreadsheet = False

    def __init__(self, texts: Mapping[str, str], name: str) -> None:
        """`texts` are the folder's files. It may lack labels."""
        self._texts = texts
        self._lines = {f: re.split(r"\r\n?|\n", text.rstrip("\r\n")) for f, text in texts.items()}
        if len({*map(len, self._lines.values())}) > 1:
            counts = ", ".join(f"{file} has {len(lines)}" for file, lines in self._lines.items())
            raise InputError(f"The files in {name} differ in lines: {counts}. Align them.")
        self._style = Tokenisation(texts[WORDS].split())
        self.examples = []
        for place, line in enumerate(self._lines[WORDS]):
            words, tags = line.split(), self._lines[TAGS][place].split()
            if len(words) != len(tags) or not all(map(TAG.fullmatch, tags)):
                raise InputError(
                    f"{name}, line {place + 1}: {WORDS} has {len(words)} tokens, and {TAGS} has "
                    f"{sum(bool(TAG.fullmatch(t)) for t in tags)} BIO tags. Give each token one."
                )
            label = self._lines[LABELS][place].strip() if LABELS in texts else None
            self.examples.append(LabelledExample(self._style.parts(words, tags), label))

    def grown(self, added: Mapping[int, Sequence[Parts]]) -> dict[str, str]:
        """Returns each file's text with the new lines."""
        lines: dict[str, list[str]] = {file: [] for file in self._lines}
        for place, example in enumerate(self.examples):
            new = [self._style.tokens(parts) for parts in added.get(place, ())]
            rows = {
                WORDS: [" ".join(token.text for token in items) for items in new],
                TAGS: [" ".join(token.tag for token in items) for items in new],
                LABELS: [example.label or ""] * len(new),
            }
            for file, items in lines.items():
                items += [self._lines[file][place], *rows[file]]
        endings = {file: line_ending(text) for file, text in self._texts.items()}
        return {file: endings[file].join([*items, ""]) for file, items in lines.items()}
