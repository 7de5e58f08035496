"""How well a model can be steered, and how many candidates it gives."""

import argparse
import random
from pathlib import Path
from statistics import mean

from otherwords import Rewriter
from otherwords.bundle import Bundle
from otherwords.data.reading import read_examples
from otherwords.text.english import stem, weight
from otherwords.text.words import words

_PREFERRED = 200
_ALONE = 200


def _preferred(rewriter: Rewriter, pairs: Path, planned: set[str]) -> None:
    """Prefers one content word that a reference has, and its source has not."""
    rng, said, unasked = random.Random(0), [], []
    for example in read_examples([pairs]):
        known = {*map(stem, words(example.source))}
        new = [w for w in words(example.references[0]) if weight(w) == 1 and stem(w) not in known]
        if (new := [word for word in new if word in planned]) and len(said) < _PREFERRED:
            word = rng.choice(new)
            for found, prefer in ((said, [word]), (unasked, [])):
                first = rewriter.rewrite(example.source, prefer=prefer).candidates[:1]
                found.append(any(word in words(candidate.text) for candidate in first))
    print(f"Preferred word said: {mean(said):.1%} of {len(said)} (unasked {mean(unasked):.1%})")


def _firsts(rewriter: Rewriter, texts: list[str]) -> list[str | None]:
    return [r.candidates[0].text if r.candidates else None for r in rewriter.rewrite_many(texts)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sentences", type=Path)
    parser.add_argument("pairs", type=Path, help="paraphrases to take preferred words from")
    parser.add_argument("--model", default="built-in")
    parser.add_argument("--threads", type=int, default=2)
    args = parser.parse_args()
    texts = [example.source for example in read_examples([args.sentences], unpaired=True)]
    rewriter = Rewriter.load(args.model, threads=args.threads)
    full = mean(len(result.candidates) == 3 for result in rewriter.rewrite_many(texts, 3))
    print(f"Three candidates with -n 3: {full:.1%}")
    for strength in (0, 0.25, 0.5, 0.75, 1):
        results = rewriter.rewrite_many(texts, strength=strength)
        changes = [candidate.change for result in results for candidate in result.candidates]
        print(f"Strength {strength}: change {mean(changes):.3f}, {len(changes)} with a candidate")
    together = dict(zip(texts, _firsts(rewriter, texts), strict=True))
    some = random.Random(0).sample(texts, min(_ALONE, len(texts)))
    same = mean(_firsts(rewriter, [text]) == [together[text]] for text in some)
    print(f"The same first candidate alone and in a file: {same:.1%} of {len(some)}")
    _preferred(rewriter, args.pairs, {*Bundle.find(args.model).words()})


if __name__ == "__main__":
    main()
