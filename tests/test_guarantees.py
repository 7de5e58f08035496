"""No candidate breaks a keep, require or avoid option, over hundreds of generated inputs."""

import random
import re

from scripted import has
from toys import question_pairs

from otherwords import Rewriter

SPANS = ["[ref_no]", "C++", "Łódź", "v3.10.2", "old lamp", "{name}", "🍰", "a-b", "my", "O'Neil"]
REQUIRED = ["right now", "Zürich", "№ 7", "good way", "re-check", "boat"]
AVOIDED = ["WHAT", "Good", "a", "to", "paint", "heavy", "is a", "Small", "how", "can"]


def generated(rng, sources):
    words = rng.choice(sources).split()
    for span in rng.sample(SPANS, rng.randrange(3)):
        words.insert(rng.randrange(1, len(words)), span)
    return " ".join(words)


def test_no_candidate_breaks_an_option():
    """With no critic, nothing but the promises stands between the model and the result."""
    rewriter, rounds, size = Rewriter.load("built-in-small", threads=1), 24, 16
    rng, sources, answered = random.Random(0), [pair[0] for pair in question_pairs()], 0
    for _ in range(rounds):
        keep, require = rng.sample(SPANS, 5), rng.sample(REQUIRED, rng.randrange(2))
        wanted = " ".join([*keep, *require])
        avoid = [word for word in rng.sample(AVOIDED, 2) if not has(wanted, word, re.IGNORECASE)]
        options = {"keep": keep, "require": require, "avoid": avoid, "strength": rng.random()}
        options |= {"guards": False, "protect": rng.random() < 0.5, "fast": rng.random() < 0.3}
        texts = [generated(rng, sources) for _ in range(size)]
        for result in rewriter.rewrite_many(texts, 2, **options):
            answered += bool(result.candidates)
            for text in (candidate.text for candidate in result.candidates):
                assert all(has(text, span) for span in keep if has(result.source, span))
                assert all(has(text, phrase, re.IGNORECASE) for phrase in require)
                assert not any(has(text, word, re.IGNORECASE) for word in avoid)
    assert answered > rounds * size * 0.8
