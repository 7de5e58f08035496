"""CoNLL: a token a line with its BIO tag, and a blank line between sentences."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from otherwords.augment.examples import Example, Parts, inserted, line_ending, plain
from otherwords.augment.tagged import TAG, Token, Tokenisation
from otherwords.errors import InputError

_BLOCK = re.compile(r"(?:[^\S\r\n]*+\S[^\r\n]*+(?:\r\n?|\n|\Z))++")
_FIELD = re.compile(r"#\s*([\w-]+)\s*[:=]\s*(.*)")
_STALE = ("slots",)  # comments that describe the original's offsets


class _Sentence(NamedTuple):
    end: int
    comments: list[str]
    rows: list[list[str]]
    closing: list[str]  # in some files, the intent stands alone on the last line


def _cells(line: str) -> list[str]:
    return (
        [cell.strip() for cell in line.strip().split("\t")]
        if "\t" in line.strip()
        else line.split()
    )


def _is_comment(line: str) -> bool:
    return line.startswith("#") and not (TAG.fullmatch(_cells(line)[-1]) and not _FIELD.match(line))


class ConllFile:
    is_spreadsheet = False

    def __init__(self, text: str, name: str) -> None:
        self._text, self._name = text, name
        blocks = (self._read(block) for block in _BLOCK.finditer(text))
        self._sentences = [own for own in blocks if own.rows and own.rows[0][0] != "-DOCSTART-"]
        rows = [row for own in self._sentences for row in own.rows]
        width = min(map(len, rows), default=0)
        tagged = [i for i in range(1, width) if all(TAG.fullmatch(row[i]) for row in rows)]
        if not tagged:
            odd = next((row for row in rows if len(row) < 2 or not TAG.fullmatch(row[-1])), [""])
            raise InputError(
                f"{name} has no column of BIO tags: see the line {' '.join(odd)[:60]!r}. Give a "
                "token and its tag on each line."
            )
        self._numbered = tagged[-1] > 1 and all(
            row[0] == str(place) for own in self._sentences for place, row in enumerate(own.rows, 1)
        )
        self._word, self._tag = int(self._numbered), tagged[-1]
        # A column with one value for each whole sentence, such as its intent.
        self._constant = [
            i
            for i in range(self._word + 1, width)
            if i != self._tag and all(r[i] == s.rows[0][i] for s in self._sentences for r in s.rows)
        ]
        self._mark = "\t" if "\t" in text else " "
        self._style = Tokenisation(row[self._word] for row in rows)
        self.examples = [Example(self._parts(own), self._label(own)) for own in self._sentences]

    @staticmethod
    def _read(block: re.Match[str]) -> _Sentence:
        text = block[0].rstrip("\r\n")
        lines = re.split(r"\r\n?|\n", text)
        rows = [_cells(line) for line in lines if not _is_comment(line)]
        closing = rows.pop() if len(rows) > 1 and len(rows[-1]) == 1 else []
        return _Sentence(block.start() + len(text), [*filter(_is_comment, lines)], rows, closing)

    def _parts(self, sentence: _Sentence) -> Parts:
        words, tags = ([row[i] for row in sentence.rows] for i in (self._word, self._tag))
        return self._style.parts(words, tags)

    def _label(self, sentence: _Sentence) -> str | None:
        fields = (found for line in sentence.comments if (found := _FIELD.match(line)))
        named = [found[2].strip() for found in fields if found[1] in ("intent", "label")]
        columns = [sentence.rows[0][i] for i in self._constant if sentence.rows[0][i] != "_"]
        return next(iter([*named, *sentence.closing, *columns]), None)

    def _row(self, sentence: _Sentence, place: int, token: Token) -> list[str]:
        """An entity's token keeps its other columns. Any other has none to keep."""
        first = sentence.rows[0]
        if token.origin is None:
            row = [cell if i in self._constant else "_" for i, cell in enumerate(first)]
        else:
            row = list(sentence.rows[token.origin])
        row[0] = str(place) if self._numbered else row[0]
        row[self._word], row[self._tag] = token.text, token.tag
        return row

    def _lines(self, sentence: _Sentence, parts: Parts) -> list[str]:
        lines = []
        for line in sentence.comments:
            field = _FIELD.match(line)
            if field and field[1] == "text":
                lines.append(line[: field.start(2)] + plain(parts))
            elif not (field and field[1] in _STALE):
                lines.append(line)
        tokens = enumerate(self._style.tokens(parts), 1)
        return [
            *lines,
            *(self._mark.join(self._row(sentence, *own)) for own in tokens),
            *sentence.closing,
        ]

    def grown(self, added: Mapping[int, Sequence[Parts]]) -> dict[str, str]:
        newline, insertions = line_ending(self._text), {}
        for index, new in added.items():
            own = self._sentences[index]
            insertions[own.end] = "".join(
                2 * newline + newline.join(self._lines(own, p)) for p in new
            )
        return {"": inserted(self._text, insertions)}
