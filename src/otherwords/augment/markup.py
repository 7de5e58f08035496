"""Rasa's entity annotations: [t](e), [t](e:value), [t]{json} and [t][{json}, ...]."""

import re

from otherwords.augment.examples import Part, Parts

_OBJECT = r"""\{(?:"(?:[^"\\]|\\.)*+"|[^{}"])*+\}"""
_ENTITY = re.compile(
    rf"\[([^\[\]]+)\](\((?:[^()]|\([^()]*\))++\)|{_OBJECT}|\[\s*(?:{_OBJECT}[\s,]*+)+\])"
)


def parse_markup(text: str) -> Parts:
    """An entity's tag is its annotation, as it was written."""
    parts, end = [], 0
    for found in _ENTITY.finditer(text):
        parts += [Part(text[end : found.start()]), Part(found[1], found[2])]
        end = found.end()
    return [part for part in (*parts, Part(text[end:])) if part.text]


def marked_up(parts: Parts) -> str:
    return "".join(text if tag is None else f"[{text}]{tag}" for text, tag in parts)
