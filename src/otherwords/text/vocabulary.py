"""Builds tokenizers: of whole words, of learned subwords, or cut from a pretrained one."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import tokenizers
from tokenizers import models, normalizers, pre_tokenizers, trainers

from otherwords.errors import InputError
from otherwords.text.tokenizer import (
    CONTROL_PREFIX,
    PLACEHOLDERS,
    SPACE,
    SPECIAL_PIECES,
    UNKNOWN,
    Tokenizer,
)
from otherwords.text.words import STOP_WORDS, content_words

_WORD_OR_MARK = rf"{SPACE}?(?:[\w\p{{M}}]+|[^\w{SPACE}])"
_PRIOR_WEIGHT = 0.2
_SENTINEL = re.compile(f"{SPACE}?<extra_id_")  # mT5 spells them with a space


def _blank(model: Any, lowercase: bool, split_marks: bool) -> Any:
    inner = tokenizers.Tokenizer(model)
    # NFC, since NFKC would turn 10² into 102.
    inner.normalizer = normalizers.Sequence(
        [normalizers.NFC(), *([normalizers.Lowercase()] if lowercase else [])]
    )
    marks = pre_tokenizers.Split(tokenizers.Regex(_WORD_OR_MARK), "isolated")
    inner.pre_tokenizer = pre_tokenizers.Sequence(
        [pre_tokenizers.Metaspace(SPACE), *([marks] if split_marks else [])]
    )
    return inner


def word_tokenizer(texts: Iterable[str], size: int, least_count: int, lowercase: bool) -> Tokenizer:
    """Returns a tokenizer of the commonest whole words and marks of `texts`."""
    inner = _blank(models.WordLevel(), lowercase, split_marks=True)
    split, normalise = inner.pre_tokenizer.pre_tokenize_str, inner.normalizer.normalize_str
    runs = Counter(run for text in texts for run in text.split())
    counts: Counter[str] = Counter()
    for run, count in runs.items():
        for piece, _ in split(normalise(run)):
            counts[piece] += count
    frequent = [piece for piece, count in counts.most_common() if count >= least_count]
    vocabulary = {piece: i for i, piece in enumerate([*SPECIAL_PIECES, *frequent][:size])}
    inner.model = models.WordLevel(vocabulary, unk_token=SPECIAL_PIECES[UNKNOWN])
    return Tokenizer(inner.to_str())


def subword_tokenizer(texts: Iterable[str], size: int, lowercase: bool) -> Tokenizer:
    """Returns a byte-pair tokenizer that is learned from `texts`."""
    inner = _blank(models.BPE(unk_token=SPECIAL_PIECES[UNKNOWN]), lowercase, split_marks=True)
    trainer = trainers.BpeTrainer(
        vocab_size=size,
        special_tokens=list(SPECIAL_PIECES),
        initial_alphabet=list(PLACEHOLDERS),
        show_progress=False,
    )
    inner.train_from_iterator((" ".join(text.split()) for text in texts), trainer)
    return Tokenizer(json.dumps(json.loads(inner.to_str()) | {"added_tokens": []}))


def count_pieces(file: Path, texts: Iterable[str]) -> Counter[int]:
    """Returns how often `texts` use each token of the pretrained tokenizer in `file`."""
    whole = tokenizers.Tokenizer.from_file(str(file))
    counts: Counter[int] = Counter()
    for run, count in Counter(run for text in texts for run in text.split()).items():
        for token in whole.encode(run, add_special_tokens=False).ids:
            counts[token] += count
    return counts


def cut_tokenizer(file: Path, texts: Iterable[str], size: int) -> tuple[Tokenizer, list[int]]:
    """Keeps the `size` pieces of a T5 vocabulary that `texts` need most, and every letter.

    Also returns each kept token's row in the pretrained embedding. Placeholders take the rows of
    T5's sentinels, which stood for hidden spans in pretraining too.
    """
    scored = json.loads(file.read_text(encoding="utf-8"))["model"]["vocab"]
    sentinels = [i for i, (piece, _) in enumerate(scored) if _SENTINEL.match(piece)]
    if len(sentinels) < len(PLACEHOLDERS):
        raise InputError(f"{file} is not a T5 tokenizer. Set model.backbone.pretrained to a T5.")
    ordinary = sorted(set(range(len(SPECIAL_PIECES), len(scored))) - set(sentinels))
    counts = count_pieces(file, texts)
    prior = _PRIOR_WEIGHT * max(counts.total(), 1)
    ordinary.sort(
        key=lambda i: (len(scored[i][0]) > 1, -counts[i] - prior * math.exp(scored[i][1]))
    )
    letters = sum(len(scored[i][0]) == 1 for i in ordinary)
    kept = sorted(ordinary[: max(letters, size - len(SPECIAL_PIECES) - len(PLACEHOLDERS))])
    pieces = [(piece, 0.0) for piece in (*SPECIAL_PIECES, *PLACEHOLDERS)]
    model = models.Unigram(pieces + [tuple(scored[i]) for i in kept], UNKNOWN, False)
    rows = [*range(len(SPECIAL_PIECES)), *sentinels[::-1][: len(PLACEHOLDERS)], *kept]
    return Tokenizer(_blank(model, lowercase=False, split_marks=False).to_str()), rows


def add_controls(tokenizer: Tokenizer, names: Sequence[str]) -> Tokenizer:
    """Returns the tokenizer with a control token for each name, after all its other tokens."""
    document = json.loads(tokenizer.serialised)
    vocabulary = document["model"]["vocab"]
    for token, name in enumerate(names, tokenizer.size):
        if isinstance(vocabulary, dict):
            vocabulary[CONTROL_PREFIX + name] = token
        else:
            vocabulary.append([CONTROL_PREFIX + name, 0.0])
    return Tokenizer(json.dumps(document, ensure_ascii=False))


def bag_words(tokenizer: Tokenizer, texts: Iterable[str], size: int) -> dict[str, int]:
    """The most frequent content words that are one token each, with that token.

    A word's token is its lower-case form where the vocabulary has it.
    """
    tokens: dict[str, int] = {}
    for token, piece in enumerate(tokenizer.pieces):
        word = piece[1:].casefold()
        if piece.startswith(SPACE) and (word not in tokens or piece[1:] == word):
            tokens[word] = token
    counts = Counter(word for text in texts for word in content_words(text) if word in tokens)
    return {word: tokens[word] for word, _ in counts.most_common(size)}


def content_flags(pieces: Sequence[str]) -> list[bool]:
    """For each piece, whether it is (part of) a content word."""
    bare = [piece.lstrip(SPACE).casefold() for piece in pieces]
    return [
        i == UNKNOWN or (piece.isalnum() and piece not in STOP_WORDS)
        for i, piece in enumerate(bare)
    ]
