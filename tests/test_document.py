"""Finding a document's sentences, and putting rewrites back."""

import pytest
from markdown_it import MarkdownIt

from otherwords.rewriting.document import laid_out, sentences

DOCUMENT = """---
title: Do not touch this.
---
# A heading stays. Really.

One sentence is here. Another
runs over two lines. Ask Dr. Lee first.

- [ ] Run `make. Then stop` now.
  1. See [the guide. Part two](https://example.com/a_(b)) for more.

> Quoted text goes
> on here.\\
> After a hard break.

    indented code stays.

```
fenced code stays.
```

| A table. | Stays |
| --- | --- |
| It does. | Too |

[guide]: https://example.com
"""


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_only_prose_is_found_and_it_goes_back_as_it_was(ending):
    document = DOCUMENT.replace("\n", ending)
    found = list(sentences(document))
    assert [(sentence.line, sentence.text) for sentence in found] == [
        (6, "One sentence is here."),
        (6, "Another runs over two lines."),
        (7, "Ask Dr. Lee first."),
        (9, "Run `make. Then stop` now."),
        (10, "See [the guide. Part two](https://example.com/a_(b)) for more."),
        (12, "Quoted text goes on here."),
        (14, "After a hard break."),
    ]
    for sentence in found:
        assert laid_out(sentence, sentence.text) == document[slice(*sentence.place)]


@pytest.mark.parametrize("middle", ["Ms. Lee", "Prof. Lee", "e.g. Lee", "U.S. Bank", "Vol. 2"])
def test_a_title_or_an_abbreviation_ends_no_sentence(middle):
    first = f"Please go and call {middle} before noon."
    assert [s.text for s in sentences(f"{first} Then take a rest.")] == [first, "Then take a rest."]


A, B = "You can do it now.", "I want a new phone."


@pytest.mark.parametrize(
    "document",
    [
        f"> [!TIP]\n> {A} {B}",
        f"{A}[^1] {B}",
        f"{A}<br>\n{B}",
        "{{< note >}}\n" + f"{A} <!-- a > b. Not this one here. --> {B}",
        f"[^1]: {A}\n[^2]: {B}",
        f"Dear John,\n{A} {B}\nBest regards,\nAnna",
        f"Note: {A}\nStatus: {B}",
        f"!!! note\n    {A}\n\n:::tip\n{B}\n:::",
        f"• {A}\na) {B}",
        f"- Linux\n- {A}\n- ripe apples\n- {B}",
        f"\ufeff---\ntitle: How do I do it\n---\n{A} Edit ./a.txt now. Call me. {B}",
    ],
)
def test_labels_asides_and_fragments_are_no_part_of_a_sentence(document):
    assert [document[slice(*sentence.place)] for sentence in sentences(document)] == [A, B]


@pytest.mark.parametrize(
    ("document", "text", "expected"),
    [
        ("> It goes\n> on here.", "It just continues here.", "It just\n> continues here."),
        ("We got\nonly 3 here.", "We got 3. No more.", "We got 3.\nNo more."),
        ("To start, run this:", "Run this to start.", "Run this to start:"),
        ("- it has no mark", "There is no mark.", "There is no mark"),
        ("They were just 3.", "3. They were.", None),
        ("Use **this one** now.", "Now use** this one**.", None),
        ("Go there\nright now.", "Go!", None),
    ],
)
def test_a_rewrite_keeps_the_layout_or_is_refused(document, text, expected):
    assert laid_out(next(sentences(document)), text) == expected
    if expected:
        prefix = document[: next(sentences(document)).place.start]
        kinds = [[t.type for t in MarkdownIt().parse(d)] for d in (document, prefix + expected)]
        assert kinds[0] == kinds[1]
