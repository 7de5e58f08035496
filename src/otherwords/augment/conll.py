"""CoNLL: a token a line with its BIO tag, and a blank line between sentences."""

import itertools
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from otherwords.augment.bio_tags import TAG, Token, Tokenisation
from otherwords.augment.examples import (
    LabelledExample,
    Parts,
    inserted,
    line_at,
    line_ending,
    plain,
)
from otherwords.errors import InputError

_BLOCK = re.compile(r"(?:[^\S\r\n]*+\S[^\r\n]*+(?:\r\n?|\n|\Z))++")
_FIELD = re.compile(r"#\s*([\w-]+)\s*[:=]\s*(.*)")
_CHUNK = re.compile(r"[BI]-(?:NP|VP|PP)")
_IDS = ("sent_id", "id")
_STALE = ("slots",)  # comments that describe the original's offsets


class _Sentence(NamedTuple):
    """A sentence's place in the file, its comments and its token rows."""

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
    lines = [line for line in lines if not line.startswith("-DOCSTART-")]
    rows = [_cells(line) for line in lines if not _is_comment(line)]
    return _Sentence(
        block.start(), block.start() + len(text), [*filter(_is_comment, lines)], rows, []
    )


def looks_tagged(text: str) -> bool:
    """Returns whether most lines of a text have a BIO tag, so that it is no list of sentences."""
    rows = [_cells(line) for line in text.splitlines() if line.strip() and not _is_comment(line)]
    return 2 * sum(any(map(TAG.fullmatch, row[1:])) for row in rows) > len(rows)


class ConllFile:
    """Sentences with BIO tags. A new one keeps its original's comments and intent."""

    is_spreadsheet = False

    def __init__(self, text: str, name: str) -> None:
        self._text, self._name = text, name
        blocks = (_read(block) for block in _BLOCK.finditer(text))
        sentences = [sentence for sentence in blocks if sentence.rows]
        if all(len(sentence.rows) > 1 and len(sentence.rows[-1]) == 1 for sentence in sentences):
            sentences = [
                sentence._replace(rows=sentence.rows[:-1], closing=sentence.rows[-1])
                for sentence in sentences
            ]
        self._sentences, rows = sentences, [row for sentence in sentences for row in sentence.rows]
        self._tag_columns = self._entity_columns(rows)
        self._numbered = min(self._tag_columns, default=0) > 1 and all(
            row[0] == str(place)
            for sentence in sentences
            for place, row in enumerate(sentence.rows, 1)
        )
        self._word_column = int(self._numbered)
        # A column with one value for each whole sentence, such as its intent.
        self._constant = [
            i
            for i in range(self._word_column + 1, min(map(len, rows), default=0))
            if i not in self._tag_columns
            and all(r[i] == s.rows[0][i] for s in sentences for r in s.rows)
        ]
        token_lines = (line for line in text.splitlines() if not _is_comment(line))
        self._separator = "\t" if any("\t" in line.strip() for line in token_lines) else " "
        self._ids = {field[2].strip() for field in _FIELD.finditer(text) if field[1] in _IDS}
        self._tokenisation = Tokenisation(row[self._word_column] for row in rows)
        self.examples = [
            LabelledExample(self._parts(sentence), self._label(sentence)) for sentence in sentences
        ]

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
        return next((row[i] for i in self._tag_columns if row[i] != "O"), "O")

    def _parts(self, sentence: _Sentence) -> Parts:
        rows = sentence.rows
        return self._tokenisation.parts(
            [row[self._word_column] for row in rows], [*map(self._tag, rows)]
        )

    def _label(self, sentence: _Sentence) -> str | None:
        fields = (field for line in sentence.comments if (field := _FIELD.match(line)))
        named = [field[2].strip() for field in fields if field[1] in ("intent", "label")]
        columns = [sentence.rows[0][i] for i in self._constant if sentence.rows[0][i] != "_"]
        return next(iter([*named, *sentence.closing, *columns]), None)

    def _row(self, sentence: _Sentence, place: int, token: Token) -> list[str]:
        """An entity's token keeps its other columns. Any other has none to keep."""
        first = sentence.rows[0]
        if token.origin is None:
            row = [cell if i in self._constant else "_" for i, cell in enumerate(first)]
            row = ["O" if i in self._tag_columns else cell for i, cell in enumerate(row)]
        else:
            row = list(sentence.rows[token.origin])
            row[next(i for i in self._tag_columns if row[i] != "O")] = token.tag
        row[0] = str(place) if self._numbered else row[0]
        row[self._word_column] = token.text
        return row

    def _new_id(self, original: str) -> str:
        names = (f"{original}-p{number}" for number in itertools.count(1))
        self._ids.add(name := next(name for name in names if name not in self._ids))
        return name

    def _lines(self, sentence: _Sentence, parts: Parts) -> list[str]:
        lines = []
        for line in sentence.comments:
            field = _FIELD.match(line)
            if field and field[1] == "text":
                lines.append(line[: field.start(2)] + plain(parts))
            elif field and field[1] in _IDS:
                lines.append(line[: field.start(2)] + self._new_id(field[2].strip()))
            elif not (field and field[1] in _STALE):
                lines.append(line)
        tokens = enumerate(self._tokenisation.tokens(parts), 1)
        return [
            *lines,
            *(self._separator.join(self._row(sentence, *numbered)) for numbered in tokens),
            *sentence.closing,
        ]

    def grown(self, added: Mapping[int, Sequence[Parts]]) -> dict[str, str]:
        """Returns the file's text with each new sentence after its original."""
        newline, insertions = line_ending(self._text), {}
        for index, new in added.items():
            original = self._sentences[index]
            insertions[original.end] = "".join(
                2 * newline + newline.join(self._lines(original, p)) for p in new
            )
        return {"": inserted(self._text, insertions)}
