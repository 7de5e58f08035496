"""Writes a data folder of sentences reworded by rule, with some of the first stage's pairs."""

import argparse
import json
import random
import sys
from collections import Counter
from collections.abc import Iterator
from functools import partial
from multiprocessing import Pool
from pathlib import Path

import spacy

from builtin.prepare import casual
from builtin.rules.collocations import Collocations
from builtin.rules.rewording import Rewording, Rewrite
from builtin.unpaired import every_sentence, unpaired
from otherwords.bundle import Bundle
from otherwords.rewriting.lexicon import Lexicon
from otherwords.text.english import bases, weight
from otherwords.text.spans import find_spans, phrase_pattern
from otherwords.text.words import change, wording, words

Pairs = tuple[str, list[str]]

_VALID = 600
_DRAWS = 12
_ENOUGH, _LEAST = 0.2, 0.09  # change
_RARE, _WORN = 60, 900  # uses of a rule
_MASKED_SHARE = 0.85


def built_in_lexicon() -> Lexicon:
    model = Bundle.find(None)
    return Lexicon(model.tokenizer(), model.words(), english=True)


def _is_sayable(source: str, text: str, lexicon: Lexicon) -> bool:
    """The guards take a new word outside the vocabulary for a made-up one."""
    new = {word for word in words(text) if weight(word)} - {*words(source)}
    return all(any(map(lexicon.is_token, {*bases(word), word.capitalize()})) for word in new)


def _draw(texts: list[str], collocations: Collocations) -> list[tuple[str, list[Rewrite]]]:
    """Two rewrites of each text that change enough, or else the one that changes most."""
    lexicon, found = built_in_lexicon(), []
    for doc in spacy.load("en_core_web_sm").pipe(texts, batch_size=256):
        try:
            rewording, rng = Rewording(doc, collocations), random.Random(doc.text)
        except IndexError:  # a parse so odd that a rule looked past the sentence's end
            continue
        draws = (rewording.draw(rng) for _ in range(_DRAWS * bool(rewording.rules)))
        drawn = {r.text: r for r in draws if {*r.rules} - {"contraction"}}.values()
        changes = {
            r: change(doc.text, r.text) for r in drawn if _is_sayable(doc.text, r.text, lexicon)
        }
        best = [r for r in changes if changes[r] >= _ENOUGH][:2]
        if changes and max(changes.values()) >= _LEAST:
            found.append((doc.text, best or [max(changes, key=changes.__getitem__)]))
    return found


def _balanced(drawn: list[tuple[str, list[Rewrite]]], rng: random.Random) -> Iterator[Pairs]:
    """Leaves out most of what only repeats a well-worn rule, or changes little."""
    uses: Counter[str] = Counter()
    for source, rewrites in drawn:
        rules = {rule for rewrite in rewrites for rule in rewrite.rules}
        rarest = min(uses[rule] for rule in rules)
        dull = rarest > _WORN or (rarest > _RARE and change(source, rewrites[0].text) < _ENOUGH)
        if not dull or rng.random() < 0.25:
            uses.update(rules)
            yield source, [rewrite.text for rewrite in rewrites]


def masked(source: str, targets: list[str], lexicon: Lexicon) -> Pairs:
    """With names and numbers hidden, as rewriting shows them to the model."""
    spans = {source[start:end] for start, end in find_spans(source, lexicon.is_common)}
    hidden = sorted((s for s in spans if not lexicon.is_token(s)), key=lambda s: (-len(s), s))
    for code, pattern in enumerate(map(phrase_pattern, hidden[:12]), 0xF0000):
        if all(len(pattern.findall(text)) == len(pattern.findall(source)) for text in targets):
            source, *targets = (pattern.sub(chr(code), text) for text in (source, *targets))
    return source, targets


def read_pairs(path: Path) -> list[Pairs]:
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    return [(row["source"], row["references"]) for row in rows]


def write_pairs(path: Path, rows: list[Pairs]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = (json.dumps({"source": source, "references": own}) + "\n" for source, own in rows)
    path.write_text("".join(lines), encoding="utf-8")


def _replayed(rows: list[Pairs], count: int, rng: random.Random) -> list[Pairs]:
    """Less the sentences that were only split in two, or joined."""
    pairs = [(s, [t]) for s, own in rows for t in own if (". " in s) == (". " in t)]
    return rng.sample(pairs, min(len(pairs), count))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("corpora", "first", "out"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--sentences", type=int, default=140000)
    parser.add_argument("--replayed", type=int, default=26000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    corpora, first, out = args.corpora, args.first, args.out
    rng, lexicon = random.Random(args.seed), built_in_lexicon()
    texts = unpaired(corpora, args.sentences, args.seed)
    draw = partial(_draw, collocations=Collocations(every_sentence(corpora)))
    with Pool(2) as pool:
        drawn = [row for part in pool.map(draw, [texts[::2], texts[1::2]]) for row in part]
    valid = read_pairs(first / "valid.jsonl")
    held = {wording(text) for source, own in valid for text in (source, *own)}
    drawn = [row for row in drawn if wording(row[0]) not in held]
    ruled = [(casual(source, rng), own) for source, own in _balanced(drawn, rng)]
    rng.shuffle(ruled)
    train = ruled[_VALID:] + _replayed(read_pairs(first / "train.jsonl"), args.replayed, rng)
    train = [masked(*row, lexicon) if rng.random() < _MASKED_SHARE else row for row in train]
    write_pairs(out / "train.jsonl", train)
    write_pairs(out / "valid.jsonl", [(s, own[:1]) for s, own in ruled[:_VALID]] + valid[::3])
    pairs = sum(len(own) for _, own in ruled[_VALID:])
    entry = {"name": "reworded by rule", "licence": "CC BY-SA 4.0", "pairs": pairs}
    (out / "provenance.json").write_text(json.dumps([entry]), encoding="utf-8")
    print(f"{len(texts)} sentences, {len(ruled)} reworded, {pairs} pairs", file=sys.stderr)


if __name__ == "__main__":
    main()
