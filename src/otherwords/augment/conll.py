"""CoNLL: a token a line with its BIO tag, and a blank line between sentences."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from otherwords.augment.examples import Example, Parts, inserted, line_at, line_ending, plain
from otherwords.augment.tagged import TAG, Token, Tokenisation
from otherwords.errors import InputError

_BLOCK = re.compile(r"(?:[^\S\r\n]*+\S[^\r\n]*+(?:\r\n?|\n|\Z))++")
_FIELD = re.compile(r"#\s*([\w-]+)\s*[:=]\s*(.*)")
_CHUNK = re.compile(r"[BI]-(?:NP|VP|PP)")
_STALE = ("slots",)  # comments that describe the original's offsets


class _Sentence(NamedTuple):
    start: int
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


def _read(block: re.Match[str]) -> _Sentence:
    text = block[0].rstrip("\r\n")
    lines = re.split(r"\r\n?|\n", text)
    rows = [_cells(line) for line in lines if not _is_comment(line)]
    return _Sentence(
        block.start(), block.start() + len(text), [*filter(_is_comment, lines)], rows, []
    )


class ConllFile:
    is_spreadsheet = False

    def __init__(self, text: str, name: str) -> None:
        self._text, self._name = text, name
        blocks = (_read(block) for block in _BLOCK.finditer(text))
        found = [own for own in blocks if own.rows and own.rows[0][0] != "-DOCSTART-"]
        if all(len(own.rows) > 1 and len(own.rows[-1]) == 1 for own in found):
            found = [own._replace(rows=own.rows[:-1], closing=own.rows[-1]) for own in found]
        self._sentences, rows = found, [row for own in found for row in own.rows]
        self._tags = self._entity_columns(rows)
        self._numbered = min(self._tags, default=0) > 1 and all(
            row[0] == str(place) for own in found for place, row in enumerate(own.rows, 1)
        )
        self._word = int(self._numbered)
        # A column with one value for each whole sentence, such as its intent.
        self._constant = [
            i
            for i in range(self._word + 1, min(map(len, rows), default=0))
            if i not in self._tags and all(r[i] == s.rows[0][i] for s in found for r in s.rows)
        ]
        self._mark = "\t" if "\t" in text else " "
        self._style = Tokenisation(row[self._word] for row in rows)
        self.examples = [Example(self._parts(own), self._label(own)) for own in found]

    def _entity_columns(self, rows: list[list[str]]) -> list[int]:
        """Those of BIO tags, outer entities first. Syntactic chunks are not entities."""
        width = max(map(len, rows), default=0)
        cells = {i: [row[i] for row in rows if i < len(row)] for i in range(1, width)}
        tagged = [i for i in cells if 2 * sum(map(bool, map(TAG.fullmatch, cells[i]))) > len(rows)]
        tagged = [i for i in tagged if not any(map(_CHUNK.fullmatch, cells[i]))] or tagged
        for sentence in self._sentences:
            for row in sentence.rows:
                if not (tagged and all(i < len(row) and TAG.fullmatch(row[i]) for i in tagged)):
                    line = line_at(self._text, self._text.find(row[0], sentence.start))
                    raise InputError(
                        f"{self._name}, near line {line}: {' '.join(row)[:60]!r} lacks a BIO tag "
                        "in its column. Give one token and its tag on each line."
                    )
        return sorted(tagged, key=lambda i: cells[i].count("O"))

    def _tag(self, row: list[str]) -> str:
        return next((row[i] for i in self._tags if row[i] != "O"), "O")

    def _parts(self, sentence: _Sentence) -> Parts:
        rows = sentence.rows
        return self._style.parts([row[self._word] for row in rows], [*map(self._tag, rows)])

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
            row = ["O" if i in self._tags else cell for i, cell in enumerate(row)]
        else:
            row = list(sentence.rows[token.origin])
            row[next(i for i in self._tags if row[i] != "O")] = token.tag
        row[0] = str(place) if self._numbered else row[0]
        row[self._word] = token.text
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
