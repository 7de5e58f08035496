"""Single sentences from the open corpora, in a mix of prose, questions, requests and talk."""

import gzip
import random
import re
from pathlib import Path

from builtin.sources import SOURCES, read_groups

# Each corpus's share. A small one gives all that it has.
_SHARES = {
    "tatoeba-unpaired": 0.34,
    "wikisplit": 0.26,
    "sgd-user": 0.08,
    "onestop": 0.09,
    "mqr": 0.07,
    "paws": 0.05,
    "sgd-system": 0.02,
    "spider": 0.01,
    "condaqa": 0.025,
    "munch": 0.025,
    "advising": 0.01,
    "sugarcrepe-pp": 0.01,
    "home-assistant": 0.01,
}
_SENTENCE_END = re.compile(r"(?<=[a-z0-9]{3}[.?!]) (?=[A-Z])")
_WHOLE = re.compile(r"[A-Z].*\w[.?!]")
_TATOEBA_NAME = re.compile(r"\b(Tom|Mary)\b")  # they are in a fifth of its sentences
_PLAIN_OPENING = re.compile(r"(I|We|You|They|It|The|This|That|There|If|When|In|What|How)\b")
_TALK_SHARE = 0.1
_MOST_WORDS = 34


def _tatoeba(corpora: Path) -> list[str]:
    with gzip.open(corpora / "open/tatoeba-unpaired.txt.gz", "rt", encoding="utf-8") as file:
        return [line.strip() for line in file]


def every_sentence(corpora: Path) -> set[str]:
    groups = (group for source in SOURCES for group in read_groups(source, corpora))
    return {*_tatoeba(corpora), *(text for group in groups for text in group.sentences)}


def _texts(name: str, corpora: Path, rng: random.Random) -> set[str]:
    if name == "tatoeba-unpaired":
        lines = [line for line in _tatoeba(corpora) if line.count(" ") > (3 if "?" in line else 5)]
        return {line for line in lines if not _TATOEBA_NAME.search(line) or rng.random() < 0.15}
    source = next(own for own in SOURCES if own.name == name)
    texts = [text for group in read_groups(source, corpora) for text in group.sentences]
    whole = {text for text in texts if rng.random() < 0.1}
    return whole | {part for text in texts for part in _SENTENCE_END.split(text)}


def _as_talk(text: str, rng: random.Random) -> str:
    """Now and then with the opening word of a spoken sentence, which the corpora seldom have."""
    if _PLAIN_OPENING.match(text) and rng.random() < _TALK_SHARE:
        opening = text[0] if text.startswith(("I ", "I'")) else text[0].lower()
        return f"{rng.choice(['And', 'And', 'But', 'So'])} {opening}{text[1:]}"
    return text


def unpaired(corpora: Path, count: int, seed: int) -> list[str]:
    rng, found = random.Random(seed), []
    for name, share in _SHARES.items():
        texts = _texts(name, corpora, rng)
        fit = sorted(t for t in texts if _WHOLE.fullmatch(t) and 3 < t.count(" ") < _MOST_WORDS)
        found += rng.sample(fit, min(len(fit), round(share * count)))
    rng.shuffle(found)
    return list(dict.fromkeys(_as_talk(text, rng) for text in found))
