"""Text to token ids and back, carrying along the spans that a vocabulary cannot spell."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import tokenizers

PAD, END, UNKNOWN = 0, 1, 2
START = PAD  # as in T5
SPACE = "▁"
# No piece of real text holds a space, so typing `</s>` cannot produce one of these.
SPECIAL_PIECES = (" <pad>", " </s>", " <unk>")
PLACEHOLDERS = tuple(chr(0xE000 + slot) for slot in range(16))

CONTROL_PREFIX = " <control> "  # before a control token's name

OPENING_MARKS, CLOSING_MARKS = "(\"'“‘", ")\"'”’.,;:!?"


@dataclass(frozen=True)
class EncodedText:
    """`ids` end with END. `spans` gives the text of the ids that mean something only here.

    A subword vocabulary lends a placeholder token to each span that it cannot spell. A word
    vocabulary numbers unknown words from its own size upwards, for a pointer head to copy.
    """

    ids: list[int]
    spans: dict[int, str]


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

    def encode(self, text: str, slots: Sequence[int] | None = None) -> EncodedText:
        """Encodes a source. Words that it cannot spell get placeholders, taken from `slots`."""
        if self.whole_words:
            return self._encode_words(text, {}, grow=True)
        chunks = self._chunks(text)
        cores = (core for _, core, _ in chunks if not self._spells(core))
        spans = dict(zip(slots or self.placeholders, dict.fromkeys(cores), strict=False))
        return EncodedText(self._encode_subwords(chunks, spans), spans)

    def encode_target(self, text: str, source: EncodedText) -> list[int]:
        """Encodes a target, with the ids that its source gave to the spans they share."""
        if self.whole_words:
            return self._encode_words(text, source.spans, grow=False).ids
        return self._encode_subwords(self._chunks(text), source.spans)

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

    def _chunks(self, text: str) -> list[tuple[str, str, str]]:
        """Each run between spaces as opening marks, core and closing marks."""
        chunks = []
        for chunk in self._normalise(text).split():
            opened = chunk.lstrip(OPENING_MARKS) or chunk[-1]
            core = opened.rstrip(CLOSING_MARKS) or opened[0]
            if len(core) > 2 and core.endswith(("'s", "’s")):
                core = core[:-2]
            before, after = chunk[: len(chunk) - len(opened)], opened[len(core) :]
            if self._spells(before + after):
                chunks.append((before, core, after))
            else:
                chunks.append(("", chunk, ""))
        return chunks

    def _encode_subwords(
        self, chunks: list[tuple[str, str, str]], spans: Mapping[int, str]
    ) -> list[int]:
        marks = {span: self.pieces[token] for token, span in spans.items()}
        text = " ".join(before + marks.get(core, core) + after for before, core, after in chunks)
        return [*self._inner.encode(text).ids, END]

    def _encode_words(self, text: str, spans: Mapping[int, str], grow: bool) -> EncodedText:
        extra = {span: token for token, span in spans.items()}
        ids = []
        for piece, _ in self._inner.pre_tokenizer.pre_tokenize_str(self._normalise(text)):
            if grow and piece not in self._ids:
                extra.setdefault(piece, self.size + len(extra))
            ids.append(self._ids.get(piece) or extra.get(piece, UNKNOWN))
        return EncodedText([*ids, END], {token: span for span, token in extra.items()})
