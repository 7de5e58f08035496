"""What must hold for any text at all. The property tests call these, and so can a fuzzer:

pip install atheris && python tests/fuzzing.py rasa -max_total_time=60
"""

import sys
from contextlib import nullcontext, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

if __name__ == "__main__":
    import atheris

with atheris.instrument_imports(["otherwords"]) if __name__ == "__main__" else nullcontext():
    from otherwords import InputError
    from otherwords.augment import formats
    from otherwords.augment.examples import ChosenColumns, Part
    from otherwords.augment.rasa import RasaFile
    from otherwords.data.reading import read_examples
    from otherwords.documents.formats import open_document
    from otherwords.text.spans import find_spans
    from otherwords.text_files import TextFile

_FOLDER = TemporaryDirectory()


def _grows(data_set):
    """Whatever is read can be added to, and the original's characters all stay, in order."""
    added = {i: [[Part("new "), *e.parts]] for i, e in enumerate(data_set.examples) if e.parts}
    return data_set.grown(added)[""]


def _holds(text, grown):
    rest = iter(grown)
    assert all(letter in rest for letter in text)


def rasa(content):
    with suppress(InputError):
        text = "nlu:\n- intent: a\n  examples:" + _text(content)
        _holds(text, _grows(RasaFile(text, "a")))


def data_sets(content):
    for suffix in ("csv", "tsv", "jsonl", "conll"):
        (path := Path(_FOLDER.name, f"a.{suffix}")).write_bytes(content)
        with suppress(InputError):
            _holds(TextFile(path).text(newline=""), _grows(formats.read(path, ChosenColumns())))


def readers(content):
    for suffix in ("csv", "tsv", "jsonl", "txt"):
        (path := Path(_FOLDER.name, f"b.{suffix}")).write_bytes(content)
        with suppress(InputError):
            for example in read_examples([path]):
                assert all(text.strip() for text in (example.source, *example.references))


def spans(content):
    text = _text(content)
    for is_common in (None, str.isascii, str.isdigit):
        edges = [0, *(edge for span in find_spans(text, is_common) for edge in span), len(text)]
        assert edges == sorted(edges)
        outside = "".join(text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True))
        assert not any(letter.isdecimal() for letter in outside)


def splitting(content):
    for format in ("markdown", "text", "html", "srt", "po", "json"):
        with suppress(InputError):
            document, end = open_document(text := _text(content), format), 0
            for sentence in (sentences := document.sentences()):
                assert end <= sentence.place.start < sentence.place.end <= len(text)
                end = sentence.place.end
            edits = [edit for s in sentences if (edit := document.fit(s, f"Truly {s.text}"))]
            new = document.rewritten(document.safe_edits(edits))
            assert document.structure(new) == document.structure(text)


def _text(content):
    return content.decode(errors="replace")


TARGETS = {target.__name__: target for target in (rasa, data_sets, readers, spans, splitting)}

if __name__ == "__main__":
    atheris.Setup([sys.argv[0], *sys.argv[2:]], TARGETS[sys.argv[1]])
    atheris.Fuzz()
