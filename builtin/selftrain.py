"""Writes the last stage's data: python -m builtin.selftrain CORPORA SECOND_DATA MODEL OUT

The model rewrites unpaired sentences, and learns from those of its candidates that pass.
"""

import json
import random
import shutil
import sys
from functools import partial
from multiprocessing import Pool
from pathlib import Path

import torch

from builtin.judging import good
from builtin.prepare import casual
from builtin.reword import Pairs, built_in_lexicon, masked, read_pairs, write_pairs
from builtin.unpaired import unpaired
from otherwords import Rewriter
from otherwords.text.words import wording

_SENTENCES = 4000
_CANDIDATES = 3
_LEAST_SCORE = -8.0


def _passing(texts: list[str], model: Path) -> list[Pairs]:
    """Each text's best candidate that passes. The rest are judged only where that is needed."""
    torch.set_num_threads(1)
    results = list(Rewriter.load(model, threads=1).rewrite_many(texts, _CANDIDATES, beam=4))
    offers = {r.source: [c.text for c in r.candidates if c.score > _LEAST_SCORE] for r in results}
    found: dict[str, str] = {}
    for rank in range(_CANDIDATES):
        waiting = [(s, own[rank]) for s, own in offers.items() if s not in found and own[rank:]]
        found |= dict(sorted(good(waiting)))
    return [(source, [text]) for source, text in found.items()]


def main(corpora: Path, second: Path, model: Path, out: Path) -> None:
    rng, lexicon, earlier = random.Random(1), built_in_lexicon(), read_pairs(second / "train.jsonl")
    seen = {wording(source) for source, _ in (*earlier, *read_pairs(second / "valid.jsonl"))}
    texts = [t for t in unpaired(corpora, 8 * _SENTENCES, seed=2) if wording(t) not in seen]
    texts = texts[:_SENTENCES]
    with Pool(2) as pool:
        parts = pool.map(partial(_passing, model=model), [texts[::2], texts[1::2]])
    own = [masked(casual(source, rng), said, lexicon) for part in parts for source, said in part]
    replayed = [(source, said[:1]) for source, said in rng.sample(earlier, len(own))]
    write_pairs(out / "train.jsonl", own + replayed)
    shutil.copy(second / "valid.jsonl", out)
    entry = {"name": "the model's own rewrites", "licence": "CC BY-SA 4.0", "pairs": len(own)}
    (out / "provenance.json").write_text(json.dumps([entry]), encoding="utf-8")
    print(f"{len(own)} of {len(texts)} sentences have a rewrite that passes", file=sys.stderr)


if __name__ == "__main__":
    if len(sys.argv) != 5:
        sys.exit(__doc__)
    main(*map(Path, sys.argv[1:]))
