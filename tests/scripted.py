"""Stand-ins for the models, for tests of what happens round them."""

import re
from types import SimpleNamespace

from otherwords import Candidate, Result
from otherwords.rewriting.options import Options


def reversed_words(text):
    return [" ".join(reversed(text.split()))]


def reworded(text):
    """Changes any sentence, and keeps its markup and its ending."""
    return [f"Truly {text}"]


class ScriptedPipeline:
    def __init__(self, reword, n=1, confidence=lambda text: 0.9):
        self.reword, self.confidence = reword, confidence
        self.options, self.attempts = Options(n=n), []

    def search_again_only_if_too_few(self):
        pass

    def stream(self, passages, extra=0):
        for text, _ in passages:
            found = [Candidate(new, 0.0, 1.0, self.confidence(new)) for new in self.reword(text)]
            yield Result(text, found, [] if found else ["Nothing was found."])


def scripted(reword=reversed_words, **more):
    """A rewriter whose candidates are what `reword` makes of a text."""
    return SimpleNamespace(styles=(), _pipeline=lambda n, _: ScriptedPipeline(reword, n, **more))


def has(text, phrase, flags=0):
    return bool(re.search(rf"(?<!\w){re.escape(phrase)}(?!\w)", text, flags))


def texts(result):
    return [candidate.text for candidate in result.candidates]
