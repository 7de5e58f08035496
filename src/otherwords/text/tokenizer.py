"""Text to token ids and back, carrying along the spans that a vocabulary cannot spell."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from typing import NamedTuple

import tokenizers

PAD, END, UNKNOWN = 0, 1, 2
START = PAD  # as in T5
SPACE = "▁"
# No piece of real text holds a space, so typing `</s>` cannot produce one of these.
SPECIAL_PIECES = (" <pad>", " </s>", " <unk>")
PLACEHOLDERS = tuple(chr(0xE000 + slot) for slot in range(16))

CONTROL_PREFIX = " <control> "  # before a control token's name

OPENING_MARKS, CLOSING_MARKS = "(\"'“‘", ")\"'”’.,;:!?"

_REMEMBERED_RUNS = 1 << 16


@dataclass(frozen=True)
class EncodedText:
    """`ids` end with END. `spans` gives the text of the ids that mean something only here.

    A subword vocabulary lends a placeholder token to each span that it cannot spell. A word
    vocabulary numbers unknown words from its own size upwards, for a pointer head to copy.
    """

    ids: list[int]
    spans: dict[int, str]


class _Run(NamedTuple):
    """The tokens of a run of characters between spaces."""

    ids: tuple[int, ...]
    unknown: tuple[str, ...]  # its unknown words, or the core that subwords cannot spell
    before: str = ""  # the marks round that core
    after: str = ""
    gaps: tuple[tuple[int, str], ...] = ()  # each unknown word, after its place from the run's end


class Tokenizer:
    """A vocabulary of words or subwords, with its placeholders and control tokens."""

    def __init__(self, serialised: str) -> None:
        self.serialised = serialised
        self._inner = tokenizers.Tokenizer.from_str(serialised)
        vocabulary: dict[str, int] = self._inner.get_vocab()
        self._ids = vocabulary
        self.pieces = sorted(vocabulary, key=vocabulary.__getitem__)
        self.size = len(self.pieces)
        self.whole_words = isinstance(self._inner.model, tokenizers.models.WordLevel)
        self.placeholders = [] if self.whole_words else [vocabulary[p] for p in PLACEHOLDERS]
        self.controls = {
            piece.removeprefix(CONTROL_PREFIX): token
            for token, piece in enumerate(self.pieces)
            if piece.startswith(CONTROL_PREFIX)
        }
        self.lowercase = self._normalise("A") == "a"
        self._alphabet = {p for p in self.pieces if len(p) == 1} - {SPACE, *PLACEHOLDERS}
        # No token crosses a space, and most runs between spaces recur, so each is encoded once.
        self._run = lru_cache(_REMEMBERED_RUNS)(self._encode_run)

    def encode(self, text: str, slots: Sequence[int] | None = None) -> EncodedText:
        """Encodes a source. Words that it cannot spell get placeholders, taken from `slots`."""
        runs = list(map(self._run, text.split()))
        unknown = {span: None for run in runs for span in run.unknown}
        tokens = count(self.size) if self.whole_words else slots or self.placeholders
        spans = dict(zip(tokens, unknown, strict=False))
        return EncodedText(self._ids_of(runs, spans), spans)

    def encode_target(self, text: str, source: EncodedText) -> list[int]:
        """Encodes a target, with the ids that its source gave to the spans they share."""
        return self._ids_of(map(self._run, text.split()), source.spans)

    def decode(self, ids: Iterable[int], spans: Mapping[int, str]) -> str:
        """Returns the text of some ids. `spans` gives that of placeholders and unknown words."""
        pieces = (
            spans[i] if i in spans and not self.whole_words else self._piece(i, spans)
            for i in ids
            if i not in (PAD, END)
        )
        return " ".join("".join(pieces).split())

    def _piece(self, token: int, spans: Mapping[int, str]) -> str:
        piece = spans.get(token) or self.pieces[token if token < self.size else UNKNOWN]
        return piece.replace(SPACE, " ")

    def _normalise(self, text: str) -> str:
        return " ".join(str(self._inner.normalizer.normalize_str(text)).split())

    def _spells(self, text: str) -> bool:
        return self._alphabet.issuperset(text)

    def _encode_run(self, text: str) -> _Run:
        text = self._normalise(text)
        if self.whole_words:
            pieces = [piece for piece, _ in self._inner.pre_tokenizer.pre_tokenize_str(text)]
            ids = tuple(self._ids.get(piece, UNKNOWN) for piece in pieces)
            gaps = tuple(gap for gap in enumerate(pieces, -len(pieces)) if gap[1] not in self._ids)
            return _Run(ids, tuple(word for _, word in gaps), gaps=gaps)
        opened = text.lstrip(OPENING_MARKS) or text[-1]
        core = opened.rstrip(CLOSING_MARKS) or opened[0]
        if len(core) > 2 and core.endswith(("'s", "’s")):
            core = core[:-2]
        before, after = text[: len(text) - len(opened)], opened[len(core) :]
        if not self._spells(before + after):
            before, core, after = "", text, ""
        unknown = () if self._spells(core) else (core,)
        return _Run(tuple(self._inner.encode(text).ids), unknown, before, after)

    def _ids_of(self, runs: Iterable[_Run], spans: Mapping[int, str]) -> list[int]:
        tokens = {span: token for token, span in spans.items()}
        ids: list[int] = []
        for run in runs:
            if not run.unknown:
                ids += run.ids
            elif run.gaps:
                ids += run.ids
                for place, word in run.gaps:
                    ids[place] = tokens.get(word, UNKNOWN)
            elif run.unknown[0] in tokens:
                placeholder = self.pieces[tokens[run.unknown[0]]]
                ids += self._inner.encode(run.before + placeholder + run.after).ids
            else:
                ids += run.ids
        ids.append(END)
        return ids
