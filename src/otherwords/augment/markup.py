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
    for match in _ENTITY.finditer(text):
        parts += [Part(text[end : match.start()]), Part(match[1], match[2])]
        end = match.end()
    return [part for part in (*parts, Part(text[end:])) if part.text]


def marked_up(parts: Parts) -> str:
    """Returns an example's text with its entities annotated as they were."""
    return "".join(text if tag is None else f"[{text}]{tag}" for text, tag in parts)
