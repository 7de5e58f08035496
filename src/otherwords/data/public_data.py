"""The public data sets of the two papers: where they come from, and how they are split."""

import os
import shutil
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from otherwords.data.download import download
from otherwords.data.examples import Example
from otherwords.data.reading import read_examples
from otherwords.data.splits import refuse_taken, split, split_off, write_splits
from otherwords.errors import InputError


@dataclass(frozen=True)
class Published:
    """A public data set: its terms, its file, and how its splits are made."""

    terms: str
    url: str
    size: int
    sha256: str
    prepare: Callable[[Path, Path, int], dict[str, int]]


def _prepare_quora(file: Path, out: Path, seed: int) -> dict[str, int]:
    return split(file, out, merge=4, seed=seed)


def _prepare_mscoco(file: Path, out: Path, seed: int) -> dict[str, int]:
    """The publisher's validation images are the test part: one caption, and four references."""
    parts = {}
    with zipfile.ZipFile(file) as archive, TemporaryDirectory() as temporary:
        for name in ("train", "val"):
            path = Path(temporary, f"captions_{name}2017.json")
            with archive.open(f"annotations/{path.name}") as packed, path.open("wb") as unpacked:
                shutil.copyfileobj(packed, unpacked)
            parts[name] = read_examples([path])
    size = min(500, max(1, len(parts["train"]) // 10))
    # By image: stock phrases such as "A giraffe in a field." would link thousands of them.
    train, valid = split_off(parts["train"], size, seed, by_pair=True)
    held = {"valid": valid, "test": parts["val"]}
    scored = {k: [Example(e.source, e.references[:4]) for e in rows] for k, rows in held.items()}
    return write_splits(out, scored | {"train": train})


PUBLISHED = {
    "quora": Published(
        "Quora Question Pairs (Iyer, Dandekar and Csernai 2017) is for non-commercial use, under "
        "Quora's terms of service.",
        "https://qim.fs.quoracdn.net/quora_duplicate_questions.tsv",
        58_176_133,
        "b3350dbb1d98db1f5abca85d736ba514bf4da253fae53939303d79fe921ec7c8",
        _prepare_quora,
    ),
    "mscoco": Published(
        "The MSCOCO captions (Lin et al. 2014) are under CC BY 4.0: credit the COCO Consortium.",
        "http://images.cocodataset.org/annotations/annotations_trainval2017.zip",
        252_907_541,
        "113a836d90195ee1f884e704da6304dfaaecff1f023f49b6ca93c4aaae470268",
        _prepare_mscoco,
    ),
}
_ON_REQUEST = {
    "twitter": "The Twitter URL corpus (Lan et al. 2017, CC BY-NC-SA 3.0) comes from its authors "
    "on request: see https://languagenet.github.io. Then give its file to otherwords data split.",
    "gyafc": "GYAFC (Rao and Tetreault 2018) comes from its authors on request, once Yahoo has "
    "granted you its L6 Answers corpus: see https://github.com/raosudha89/GYAFC-corpus. Then give "
    "its folder as --data, with --reverse for formal to informal.",
}


def find_published(name: str) -> Published:
    """Returns a data set by name, or raises an error that says how to get it."""
    if name.lower() in PUBLISHED:
        return PUBLISHED[name.lower()]
    choices = ", ".join([*PUBLISHED, *_ON_REQUEST])
    raise InputError(_ON_REQUEST.get(name.lower(), f"There is no data set {name}. Try: {choices}."))


def fetch(
    name: str,
    out: str | os.PathLike[str],
    *,
    url: str | None = None,
    seed: int = 0,
    watch: Callable[[int, int], None] | None = None,
) -> dict[str, int]:
    """Downloads `quora` or `mscoco` to `out`/download, and writes its splits to `out`.

    `url` is a mirror of the publisher's file. `watch` gets the bytes done and the total.
    """
    published, folder = find_published(name), Path(out)
    refuse_taken(folder)
    file = folder / "download" / published.url.rpartition("/")[2]
    file.parent.mkdir(parents=True, exist_ok=True)
    size, sha256 = published.size, published.sha256
    download(url or published.url, file, size, sha256, watch or (lambda done, total: None))
    return published.prepare(file, folder, seed)
