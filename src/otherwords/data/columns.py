"""Which of a table's columns, or a record's keys, hold what."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from otherwords.data.examples import Layout
from otherwords.errors import InputError


def _names(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


_SOURCES = _names("source src input original orig before prompt from complex")
_REFERENCES = _names(
    "reference references ref refs target targets tgt trg output paraphrase paraphrases "
    "paraphrased rewrite rewrites rewritten after to completion simple simplified corrected"
)
_TEXTS = _names("text sentence sent question string utterance caption q s")
_STYLES = _names("informal formal")
_STYLE_NAMES = _names("style")
_REJECTED = _names("rejected")
_LISTS = _names("sentences captions texts")
_GROUPS = _names("group groupid cluster clusterid imageid paraphrasesetid")
_LABELS = _names("isduplicate isparaphrase label quality")
# The columns of labelled examples, the likeliest name first.
_UTTERANCES = (
    *("text", "utterance", "sentence", "query", "question", "example", "message", "phrase"),
    *("input", "utt", "prompt", "content"),
)
_INTENTS = ("intent", "label", "category", "class", "intentname", "labeltext", "labels", "tag")
_NUMBERED = re.compile(r"(.*?)(\d*)")
_SUFFIX = re.compile(r"(?<=..)(text|sentence|question|version)$")

CHOOSE = "Choose with --source-column and --reference-column, by name or by number from 1."


class Columns(NamedTuple):
    """The places of the columns that make a pair."""

    source: int
    references: tuple[int, ...] = ()
    label: int | None = None  # says whether the row is a paraphrase at all
    group: int | None = None  # rows that agree in it mean the same
    mutual: bool = False  # the source is a list of sentences that mean the same
    style: int | None = None  # names the style of the references
    rejected: int | None = None  # a rewrite that is worse than the references

    @property
    def paired(self) -> bool:
        """Whether these columns give each source a reference."""
        return bool(self.references) or self.mutual or self.group is not None


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def _parts(name: str) -> tuple[str, str]:
    """A name's stem and number: `Reference_Text 2` gives `reference` and `2`."""
    match = _NUMBERED.fullmatch(_key(name))
    assert match
    stem, number = match.groups()
    if stem[:-1] in _TEXTS and stem[-1] in "ab":
        return stem[:-1], "12"["ab".index(stem[-1])]
    return _SUFFIX.sub("", stem), number


def is_column_name(cell: str) -> bool:
    """Returns whether a cell holds one of the usual names of a column."""
    known = _SOURCES | _REFERENCES | _TEXTS | _STYLES | _LISTS | _GROUPS | _LABELS
    return _parts(cell)[0] in known or _key(cell) in (*_UTTERANCES, *_INTENTS)


def find_columns(names: Sequence[str], layout: Layout, place: str) -> Columns | None:
    """The columns, if `names` is a header. It may have no references."""
    parts = [_parts(name) for name in names]

    def among(stems: frozenset[str]) -> list[int]:
        return [i for i, (stem, _) in enumerate(parts) if stem in stems]

    chosen = [layout.source_column, *layout.reference_columns]
    places = [None if name is None else find_column(name, names) for name in chosen]
    if any(find_column(name, names) is None for name in layout.chosen):
        return None
    if all(map(str.isdecimal, layout.chosen)) and not any(map(is_column_name, names)):
        return None
    # Names decide, not their order: sentence1 and informal are sources wherever they stand.
    texts = among(_TEXTS) + among(_STYLES)
    texts.sort(key=lambda i: (parts[i][0] == "formal", parts[i][1].zfill(4)))
    later = [i for i in texts[1:] if parts[i][1] or parts[i][0] in _STYLES]
    sources = among(_SOURCES) + [i for i in texts if i not in later]
    references = among(_REFERENCES) + later
    if places[0] is not None:
        sources, references = [places[0]], references + (sources if not later else texts[:1])
    if places[1:]:
        references = [i for i in places[1:] if i is not None]
        sources = [i for i in sources if i not in references] or later[:1]
    references = [i for i in references if i not in sources]
    label = next((i for i in among(_LABELS) if i not in sources + references), None)
    if layout.label_column:
        label = None if layout.label_column == "none" else find_column(layout.label_column, names)
    if not sources:
        return Columns(among(_LISTS)[0], mutual=True) if among(_LISTS) else None
    kinds = {parts[i][0].removesuffix("s") for i in references}
    if len(sources) > 1 or (len(kinds) > 1 and not places[1:]):
        role, rivals = ("source", sources) if len(sources) > 1 else ("reference", references)
        listed = " or ".join(names[i].strip() for i in rivals)
        raise InputError(f"{place}: the {role} could be {listed}. {CHOOSE}")
    group = None if references else next(iter(among(_GROUPS)), None)
    style, rejected = (
        next((i for i in among(stems) if i not in sources + references), None)
        for stems in (_STYLE_NAMES, _REJECTED)
    )
    label = label if references else None
    return Columns(sources[0], tuple(references), label, group, style=style, rejected=rejected)


def labelled_columns(names: Sequence[str]) -> tuple[int | None, int | None]:
    """Returns the places of the text and of the intent in a header of labelled examples."""

    def first(usual: Sequence[str]) -> int | None:
        places = (find_column(name, names) for name in usual)
        return next((place for place in places if place is not None), None)

    return first(_UTTERANCES), first(_INTENTS)


def find_column(wanted: str, names: Sequence[str]) -> int | None:
    """Returns the place of a column that is given by its name, or by its number from 1."""
    if wanted in names and not wanted.isdecimal():
        return names.index(wanted)
    keys = [_key(name) for name in names]
    if wanted.isdecimal():
        return int(wanted) - 1 if len(wanted) < 9 and 0 < int(wanted) <= len(names) else None
    return keys.index(_key(wanted)) if _key(wanted) in keys else None
