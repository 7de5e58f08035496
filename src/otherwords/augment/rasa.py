"""Rasa 3's NLU files. New examples are spliced into the text, so all else stays byte for byte."""

import json
import logging
import re
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from otherwords.augment.examples import LabelledExample, Parts, inserted, line_ending
from otherwords.augment.markup import marked_up, parse_markup
from otherwords.errors import InputError

logger = logging.getLogger(__name__)

DEEPEST = 40

_LINE = re.compile(r"(?<=[\r\n])( *- *+)([^\r\n]*[^\s])[^\S\r\n]*")


class _Slot(NamedTuple):
    """Where the paraphrases of one example go, and how one is written there."""

    place: int
    write: Callable[[str], str]
    extras: int = 0  # a digest of its metadata


def _compose(text: str, name: str) -> Node | None:
    try:
        depth = 0
        for event in YAML(typ="safe", pure=True).parse(text):
            kind = type(event).__name__
            depth += kind.endswith("StartEvent") - kind.endswith("EndEvent")
            if depth > DEEPEST:
                raise InputError(f"{name} is nested over {DEEPEST} deep. Give a Rasa NLU file.")
        with warnings.catch_warnings(action="ignore"):  # YAML lets an anchor's name come again
            root: Node | None = YAML(typ="safe", pure=True).compose(text)
    except InputError:
        raise
    except (YAMLError, ValueError, OverflowError, AssertionError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{name}, line {mark.line + 1}" if mark else name
        problem = getattr(error, "problem", None) or str(error).partition("\n")[0]
        if "another document" in problem:
            raise InputError(f"{place}: a second YAML document. Give one a file.") from None
        raise InputError(f"{place}: not valid YAML ({problem}). Mend it.") from None
    return root


def _value(node: Node | None, key: str) -> Node | None:
    """Returns a mapping's value for a key: its own, or one that a merge key brings in."""
    waiting, seen = [node], set()
    while waiting:
        if id(node := waiting.pop(0)) in seen:
            continue
        seen.add(id(node))
        for name, value in node.value if isinstance(node, MappingNode) else ():
            if name.value == key:
                child: Node = value
                return child
            if name.value == "<<":
                waiting += value.value if isinstance(value, SequenceNode) else [value]
    return None


def _end(node: Node, text: str) -> int:
    """Where its own text ends. The parser's mark can lie after blank lines and comments."""
    if isinstance(node, ScalarNode) or node.flow_style:  # type: ignore[attr-defined]
        end: int = node.end_mark.index
        return len(text[:end].rstrip()) if getattr(node, "style", "") in ("|", ">") else end
    last = node.value[-1]
    key, value = last if isinstance(node, MappingNode) else (last, last)
    if value.end_mark.index < key.start_mark.index:  # an alias, marked where its anchor is
        alias = re.compile(r"\*[^\s,\[\]{}]+").search(text, key.end_mark.index)
        return alias.end() if alias else key.end_mark.index
    if isinstance(value, ScalarNode) and not (value.value or value.style) and key is not value:
        return text.index(":", key.end_mark.index) + 1  # an empty value is marked at the next one
    return _end(value, text)


def _digest(node: Node | None, known: dict[int, int]) -> int:
    """Equal for nodes that hold the same. `known` spares aliases a second visit."""
    if node is None or isinstance(node, ScalarNode):
        return hash(node and node.value)
    if id(node) not in known:
        known[id(node)] = 0  # a node can hold itself
        parts = chain(*node.value) if isinstance(node, MappingNode) else node.value
        known[id(node)] = hash(tuple(_digest(part, known) for part in parts))
    return known[id(node)]


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


class RasaFile:
    """The examples of one file's `nlu` list."""

    is_spreadsheet = False

    def __init__(self, text: str, name: str) -> None:
        self._text, self._name, self._newline = text, name, line_ending(text)
        self.examples: list[LabelledExample] = []
        self.shared_intents: list[str] = []  # those whose examples are another intent's
        self._slots: list[_Slot] = []
        self._digests: dict[int, int] = {}
        nlu, seen = _value(_compose(text, name), "nlu"), set()
        if not isinstance(nlu, SequenceNode):
            raise InputError(f"{name} has no nlu list. Give a Rasa 3 NLU file, such as nlu.yml.")
        for item in nlu.value:
            intent, examples = _value(item, "intent"), _value(item, "examples")
            if not isinstance(intent, ScalarNode) or examples is None:
                continue
            if id(examples) in seen:
                self.shared_intents.append(intent.value)
            else:
                seen.add(id(examples))
                for example_text, slot in self._examples(examples):
                    self.examples.append(LabelledExample(parse_markup(example_text), intent.value))
                    self._slots.append(slot)

    def _examples(self, node: Node) -> Iterator[tuple[str, _Slot]]:
        if isinstance(node, SequenceNode):
            for item in node.value:
                text_node = item if isinstance(item, ScalarNode) else _value(item, "text")
                if (
                    isinstance(text_node, ScalarNode)
                    and item.start_mark.index >= node.start_mark.index
                ):
                    pairs = item.value if isinstance(item, MappingNode) else ()
                    extras = (
                        _digest(extra, self._digests)
                        for extra in chain(*pairs)
                        if extra is not text_node
                    )
                    slot = self._after_item(node, item, text_node)
                    yield text_node.value.strip(), slot._replace(extras=hash(tuple(extras)))
        elif isinstance(node, ScalarNode) and node.style == "|":
            start, end = node.start_mark.index, _end(node, self._text)
            for line in _LINE.finditer(self._text, start, self._line_end(end)):
                yield line[2], _Slot(line.end(), f"{self._newline}{line[1]}".__add__)
        elif isinstance(node, ScalarNode) and node.style == '"':
            slot = _Slot(node.end_mark.index - 1, lambda new: _quoted(f"\n- {new}")[1:-1])
            if node.value.endswith("\n"):
                slot = slot._replace(write=lambda new: _quoted(f"- {new}\n")[1:-1])
            yield from ((line[2], slot) for line in _LINE.finditer("\n" + node.value))
        elif node.value:
            raise InputError(
                f"{self._name}, line {node.start_mark.line + 1}: these examples are neither a "
                'block nor a list. Write "examples: |", and then one "- example" a line.'
            )

    def _line_end(self, place: int) -> int:
        match = re.compile(r"[\r\n]|\Z").search(self._text, place)
        assert match
        return match.start()

    def _after_item(self, items: SequenceNode, item: Node, text_node: ScalarNode) -> _Slot:
        """A new item is a copy of this one, metadata and all, but for its text."""
        text, start, end = self._text, item.start_mark.index, _end(item, self._text)
        before, after = text[start : text_node.start_mark.index], text[_end(text_node, text) : end]
        for anchor in _anchors(item):  # an anchor may be defined only once
            before, after = (
                re.sub(rf"&{re.escape(anchor)}\b", "", side) for side in (before, after)
            )
        if items.flow_style:
            return _Slot(end, lambda new: f", {before}{_quoted(new)}{after}")
        dash = re.compile(r"(?<![^\r\n]) *-").search(
            text, items.start_mark.index - items.start_mark.column
        )
        opening = (dash[0] + " " if dash else "- ").ljust(item.start_mark.column)
        lead = f"{self._newline}{opening}{before}"
        return _Slot(self._line_end(end), lambda new: f"{lead}{_quoted(new)}{after}")

    def _held(self) -> list[tuple[str | None, int, str]]:
        both = zip(self.examples, self._slots, strict=True)
        return [(example.label, slot.extras, marked_up(example.parts)) for example, slot in both]

    def grown(self, added: Mapping[int, Sequence[Parts]]) -> dict[str, str]:
        """Returns the file's text with the new examples, once it is seen to parse as it should."""
        for intent in self.shared_intents:
            message = (
                "%s: intent %s shares another's examples by an alias, and so its new ones too."
            )
            logger.warning(message, self._name, intent)
        insertions: dict[int, str] = {}
        for index, new in added.items():
            place, write, _ = self._slots[index]
            insertions[place] = insertions.get(place, "") + "".join(map(write, map(marked_up, new)))
        text = inserted(self._text, insertions)
        wanted = self._held()
        wanted += [(*wanted[i][:2], marked_up(p)) for i, new in added.items() for p in new]
        try:
            reread = RasaFile(text, self._name)._held()
        except InputError:
            reread = []
        if sorted(reread) != sorted(wanted):
            raise InputError(
                f"{self._name} lays out its examples in a way that cannot be added to safely. "
                'Write them under "examples: |", one "- example" a line.'
            )
        return {"": text}


class RasaFolder:
    """A project's `data` folder. Only its files with an `nlu` list change."""

    is_spreadsheet = False

    def __init__(self, texts: Mapping[str, str], name: str) -> None:
        self._files = {
            file: RasaFile(text, f"{name}/{file}")
            for file, text in texts.items()
            if isinstance(_value(_compose(text, f"{name}/{file}"), "nlu"), SequenceNode)
        }
        self.examples = [example for file in self._files.values() for example in file.examples]

    def grown(self, added: Mapping[int, Sequence[Parts]]) -> dict[str, str]:
        """Returns the text of each file that has examples."""
        texts, first = {}, 0
        for name, file in self._files.items():
            count = len(file.examples)
            its_own = {i - first: new for i, new in added.items() if first <= i < first + count}
            texts[name], first = file.grown(its_own)[""], first + count
        return texts


def rasa_files(folder: Path) -> list[Path]:
    """Returns the YAML files in a folder and below it."""
    return sorted(
        path for path in folder.rglob("*") if path.suffix in (".yml", ".yaml") and path.is_file()
    )


def _anchors(root: Node) -> set[str]:
    anchors, seen, waiting = set(), set(), [root]
    while waiting:
        if id(node := waiting.pop()) in seen:
            continue
        seen.add(id(node))
        anchors.add(node.anchor)
        if isinstance(node, MappingNode):
            waiting += [part for pair in node.value for part in pair]
        elif isinstance(node, SequenceNode):
            waiting += node.value
    return anchors - {None}
