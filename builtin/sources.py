"""The openly licensed corpora behind the built-in model, and how each is read."""

import gzip
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Source:
    name: str
    credit: str
    licence: str
    pairs_per_group: int
    most_pairs: int
    least_change: float = 0.22
    loose: bool = False  # its sentences share a purpose or a picture, not always a meaning
    tokenised: bool = False
    unpunctuated: bool = False
    file: str = ""

    def path(self, corpora: Path) -> Path:
        return corpora / (self.file or f"open/{self.name}.jsonl.gz")


@dataclass(frozen=True)
class Group:
    """Sentences that should mean the same. If `one_way`, only the first may be a source."""

    sentences: list[str]
    family: str | None
    one_way: bool


_BY, _BY_SA = "CC BY 4.0", "CC BY-SA 4.0"
_MSCOCO = "mscoco/train.jsonl.gz"

# The caps keep dialogue turns and captions from drowning the scarce long sentences. Those may
# change less, since one reworded clause is a small share of their words.
SOURCES = (
    Source("tatoeba", "Tatoeba contributors", "CC BY 2.0", 2, 17000),
    Source("sgd-user", "Rastogi et al. 2020", _BY_SA, 1, 8000, loose=True),
    Source("sgd-system", "Rastogi et al. 2020", _BY_SA, 1, 5000, loose=True),
    Source("sgd-x", "Lee et al. 2022", _BY_SA, 3, 600, unpunctuated=True),
    Source("spider", "Yu et al. 2018", _BY_SA, 2, 2000),
    Source("advising", "Finegan-Dollak et al. 2018", _BY, 14, 2000, tokenised=True),
    Source("home-assistant", "Home Assistant contributors", _BY, 3, 300, unpunctuated=True),
    Source("onestop", "Vajjala and Lucic 2018", _BY_SA, 3, 1600, 0.13),
    Source("munch", "Tong et al. 2024", _BY, 1, 600, 0.08),
    Source("condaqa", "Ravichander et al. 2022", "Apache-2.0", 2, 800, 0.13),
    Source("wikisplit", "Botha et al. 2018", _BY_SA, 1, 1200, 0.17, tokenised=True),
    Source("sugarcrepe-pp", "Dumpala et al. 2024", _BY, 2, 2500),
    Source("e2e", "Novikova et al. 2017", _BY_SA, 1, 300, loose=True),
    Source("viggo", "Juraska et al. 2019", _BY_SA, 1, 400, loose=True),
    Source("mqr", "Chu et al. 2020", _BY_SA, 1, 1500, loose=True),
    Source("paws", "Zhang, Baldridge and He 2019", "any purpose", 1, 1600, 0.17, tokenised=True),
    Source("mscoco", "Lin et al. 2014", _BY, 1, 1000, loose=True, unpunctuated=True, file=_MSCOCO),
)

_QUESTION = re.compile(r"(What|Which|Who|Where|When|Why|How|Is|Are|Do|Does|Can|Could|Will)\b")
_DETOKENISE = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(?:``|'') ?(.*?) ?''", r'"\1"'),
        (r" (n't|'(?:s|re|ve|ll|d|m))\b", r"\1"),
        (r"(?<=s) '(?= )", "'"),
        (r" ([,.;:?!%)\]])", r"\1"),
        (r"([(\[$£]) ", r"\1"),
        (r"(?<=\w) --? (?=\w)", "-"),
        (r"\bcan not\b", "cannot"),
    )
]


def detokenise(text: str) -> str:
    for pattern, replacement in _DETOKENISE:
        text = pattern.sub(replacement, text)
    return text


def punctuate(text: str) -> str:
    text = text[:1].upper() + text[1:]
    if text.endswith((".", "?", "!")):
        return text
    return text + ("?" if _QUESTION.match(text) else ".")


def read_groups(source: Source, corpora: Path) -> Iterator[Group]:
    with gzip.open(source.path(corpora), "rt", encoding="utf-8") as lines:
        for line in lines:
            row = json.loads(line)
            texts = row.get("sentences") or [row["source"], *row["references"]]
            texts = [" ".join(text.split()) for text in texts]
            if source.tokenised:
                texts = [detokenise(text) for text in texts]
            if source.unpunctuated:
                texts = [punctuate(text) for text in texts]
            yield Group(texts, row.get("family"), one_way="source" in row)
