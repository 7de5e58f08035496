"""Finding the prose of each format, and putting rewrites back. No model has a say."""

import io
import json
import sys
from html.parser import HTMLParser

import docx
import polib
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from scripted import ScriptedPipeline, reworded

from otherwords import InputError
from otherwords.documents.document import Edit
from otherwords.documents.formats import open_document
from otherwords.rewriting.document import rewrite_document
from otherwords.text.spans import find_spans

A, B = "You can do it now.", "I want a new phone."

MARKDOWN = """---
title: Do not touch this.
---
# A heading stays. Really.

import Tabs from '@theme/Tabs';

One sentence is here. Another
runs over two lines. Ask Dr. Lee first.

- [ ] Run `make. Then stop` now.
  1. See [the guide. Part
     two](https://example.com/a_(b)) for more.

> Quoted text goes
> on here.\\
> After a hard break.

    indented code stays here.

$$
the sum of x is y.

it goes on here too.
$$

```
fenced code stays here.
```

| A table. | Stays |
| --- | --- |
| It does stay here. | Too |

[guide]: https://example.com
"""


def found(text, format=None):
    return [sentence.text for sentence in open_document(text, format).sentences()]


def rewritten(content, format=None, reword=reworded, n=1):
    return rewrite_document(open_document(content, format), ScriptedPipeline(reword, n))


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_only_the_prose_of_markdown_is_found(ending):
    document = MARKDOWN.replace("\n", ending)
    assert found(document) == [
        "One sentence is here.",
        "Another runs over two lines.",
        "Ask Dr. Lee first.",
        "Run `make. Then stop` now.",
        "See [the guide. Part two](https://example.com/a_(b)) for more.",
        "Quoted text goes on here.",
        "After a hard break.",
    ]
    result = rewritten(document)
    assert result.text.count("Truly") == 7
    assert f"[the guide. Part{ending}     two](https://example.com/a_(b))" in result.text
    assert [document[s.start : s.end].split()[0] for s in result.sentences[:2]] == [
        "One",
        "Another",
    ]


@pytest.mark.parametrize("middle", ["Ms. Lee", "Prof. Lee", "e.g. Lee", "U.S. Bank", "Vol. 2"])
def test_a_title_or_an_abbreviation_ends_no_sentence(middle):
    first = f"Please go and call {middle} before noon."
    assert found(f"{first} Then take a rest.") == [first, "Then take a rest."]


def test_a_short_word_before_a_full_stop_is_no_abbreviation():
    both = ["They looked kinda off to me.", "Due to the weather, the flight was cancelled."]
    assert found(" ".join(both)) == both


@pytest.mark.parametrize(
    "document",
    [
        f"> [!TIP]\n> {A} {B}",
        f"{A}[^1] {B}",
        f"{A}<br>\n{B}",
        "{{< note >}}\n" + f"{A} <!-- a > b. Not\nthis one here. --> {B}",
        f"[^1]: {A}\n[^2]: {B}",
        f"Dear John,\n{A} {B}\nBest regards,\nAnna",
        f"Note: {A}\nStatus: {B}",
        f"!!! note\n    {A}\n\n:::tip\n{B}\n:::",
        f"• {A}\na) {B}",
        f"- Linux\n- {A}\n- ripe apples\n- {B}",
        f"\ufeff---\ntitle: How do I do it\n---\n{A} Edit ./a.txt now. Call me. {B}",
        "".join(f"{'  ' * depth}- x\n" for depth in range(10)) + f"{'  ' * 10}- {A}\n\n{B}",
    ],
)
def test_labels_asides_and_fragments_are_no_part_of_a_sentence(document):
    assert found(document, "markdown") == [A, B]


def test_prose_that_is_nested_beyond_reach_is_noted():
    assert "nested over" in rewritten(">" * 120 + f" {A}\n", "markdown").notes[0]


@pytest.mark.parametrize(
    ("document", "rewrite", "expected"),
    [
        ("> It goes\n> on here.", "It just continues here.", "> It just\n> continues here."),
        ("We got\nonly 3 here.", "We got 3. No more.", "We got 3.\nNo more."),
        ("To run the stub generator directly:", "To start it at once.", "To start it at once:"),
        ("- it has no mark", "There is no mark.", "- there is no mark"),
        (
            "We like R&amp;D and \\*stars.",
            "R&D and *stars please us.",
            "R&amp;D and \\*stars please us.",
        ),
        (
            "Use *a **bold** word* here now.",
            "Now use *a **bold** word*.",
            "Now use *a **bold** word*.",
        ),
        ("Say <b>this one</b> to {user.name} now.", "To {user.name}, say <b>it</b>.", None),
        ("They were just 3.", "3. They were.", None),
        ("Use **this one** now.", "Now use**this one**s or _that_.", None),
        ("Go there\nright now.", "Go!", None),
    ],
)
def test_a_rewrite_keeps_the_layout_or_is_refused_with_the_reason(document, rewrite, expected):
    result = rewritten(document, "markdown", lambda _: [rewrite])
    assert result.text == (expected or document)
    assert bool(expected) != ("No candidate fitted" in "".join(result.notes))


def test_the_next_candidate_is_taken_when_the_best_does_not_fit():
    result = rewritten("They were just 3.", "markdown", lambda _: ["3. They were.", "Just 3 were."])
    assert (result.text, len(result.sentences[0].candidates)) == ("Just 3 were.", 1)


def test_the_whole_document_is_checked_and_only_the_harmful_edit_is_dropped():
    document = open_document(f"{A}\n\n{B}\n\n{A}\n", "markdown")
    texts = ["We may.", "# A heading", "We will."]
    edits = [Edit(s, text, [text]) for s, text in zip(document.sentences(), texts, strict=True)]
    assert document.rewritten(document.safe_edits(edits)) == f"We may.\n\n{B}\n\nWe will.\n"


EMAIL = """From: Ann <ann@a.example>
Subject: A question about the new plan

Good morning to you all,

I have read the plan that you sent to me on Monday, and I think that
Bo should see it too. Please send it to him today.
buy milk and eggs for the party on saturday evening
call the bank about the card

Thanks again for all your help,
Ann Lee
Head of research at the institute

On 3 May, Bo Chen wrote:
> This is what I wrote to you earlier.

This paragraph stands above the dashes.
--\x20
This signature is a whole sentence.
"""


@pytest.mark.parametrize("format", [None, "text", "email"])
def test_of_an_email_only_the_message_is_prose(format):
    assert found(EMAIL, format) == [
        "I have read the plan that you sent to me on Monday, and I think that "
        "Bo should see it too.",
        "Please send it to him today.",
        "buy milk and eggs for the party on saturday evening",
        "call the bank about the card",
        "This paragraph stands above the dashes.",
    ]


def test_a_long_sentence_is_divided_at_its_semicolons():
    clause = "we walked " + "on and " * 20 + "on"
    result = rewritten(
        f"Then {clause}; later {clause}.", "text", lambda text: [f"Truly {text[:-1]}."]
    )
    assert result.text == f"Truly Then {clause}; truly later {clause}."
    assert len(result.sentences) == 2


def test_html_keeps_its_tags_entities_and_code():
    page = (
        "<title>The title stays as it is.</title><script>a = 'This is no prose here.'</script>"
        '<p class="a">We don&rsquo;t like <a href="x">the\n plan</a> &amp; its cost.'
        "<!-- No. --></p>"
        f"<pre>{A}</pre><p translate=no>{A}</p><li><span>{B}</span></li>"
    )
    first = 'We don’t like <a href="x">the plan</a> & its cost.'
    assert found(page, "html") == [first, B]
    new = {first: ['<a href="x">the plan</a> & its cost aren’t < ours.'], B: ["A phone, please."]}
    text = rewritten(page, "html", new.get).text
    assert '"a"><a href="x">the\n plan</a> &amp; its cost aren&rsquo;t &lt; ours.<!-- No' in text
    assert "<span>A phone, please.</span>" in text


SRT = (
    "1\n00:00:06,000 --> 00:00:08,000\nWe will go out for a walk\n\n"
    "2\n00:00:08,000 --> 00:00:09,000\nwhen the rain has finally stopped.\n\n"
    f"3\n00:00:10,000 --> 00:00:12,000\n- {A}\n- <i>{B}</i>\n"
)


def test_subtitles_keep_numbers_timings_and_sentences_that_span_cues():
    result = rewritten(SRT, "srt")
    assert result.text == SRT.replace(A, f"Truly {A}").replace("<i>", "Truly <i>")
    assert all("runs over several cues" in note for note in result.notes[:2])
    vtt = f"WEBVTT\n\nNOTE {B}\n\nintro\n00:01.000 --> 00:02.000 line:0\n<v Bo>{A}</v>\n"
    assert rewritten(vtt, "vtt").text == vtt.replace(A, f"Truly {A}")


def test_only_translations_and_values_change():
    po = (
        'msgid ""\nmsgstr ""\n"Language-Team: we are a team here\\n"\n\n'
        f'# {A}\nmsgid "{A}"\nmsgstr ""\n"Press the \\"Go\\" button "\n"to start.\\n{B}"\n'
    )
    entry = polib.pofile(rewritten(po, "po").text)[0]
    assert (entry.msgid, entry.tcomment) == (A, A)
    assert entry.msgstr == f'Truly Press the "Go" button to start.\nTruly {B}'
    data = {A: [B, 1.50], "id": A, "@a": {"description": A}, "é": "The café is open now."}
    text = rewritten(json.dumps(data), "json").text
    assert json.loads(text) == data | {A: [f"Truly {B}", 1.5], "é": "Truly The café is open now."}
    assert text.isascii()


@pytest.mark.parametrize(
    ("content", "format", "message"),
    [
        ('{"a": ', "json", "not valid JSON"),
        ("just some words\n", "po", "not a valid .po file"),
        ("just some words\n", "srt", "no cue"),
        (b"PK\x03\x04", "docx", "not a whole Word file"),
        ("Content-Transfer-Encoding: base64\n\nSGk=", "email", "encoded"),
        ("a", "rst", "There is no format"),
    ],
)
def test_a_broken_document_is_refused(content, format, message):
    with pytest.raises(InputError, match=message):
        rewritten(content, format)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_a_file_keeps_its_encoding(encoding):
    text = "We met at the café today.\r\n"
    assert rewritten(text.encode(encoding), "text").content == f"Truly {text}".encode(encoding)


def word_file(sentences):
    file = docx.Document()
    file.add_heading("A heading stays as it is")
    paragraph = file.add_paragraph("Please read ", style="List Bullet")
    paragraph.add_run("the whole ").bold = True
    paragraph.add_run("report").bold = True
    paragraph.add_run(" on ")
    link = (
        f'<w:hyperlink {nsdecls("w")} w:anchor="top"><w:r><w:t>our site</w:t></w:r></w:hyperlink>'
    )
    paragraph._p.append(parse_xml(link))
    paragraph._p.append(parse_xml(f'<w:bookmarkStart {nsdecls("w")} w:id="1" w:name="_GoBack"/>'))
    paragraph.add_run(f" today. {A}\tx")
    for sentence in sentences:
        file.add_table(1, 1).cell(0, 0).paragraphs[0].add_run(sentence).italic = True
    return saved(file)


def test_word_keeps_its_formatting_links_lists_and_tables():
    new = {
        "Please read the whole report on our site today.": ["On our site, see the whole report."]
    }
    result = rewritten(word_file([B]), "docx", lambda text: new.get(text) or reworded(text))
    file = docx.Document(io.BytesIO(result.content))
    heading, item = file.paragraphs
    assert (heading.text, item.style.name) == ("A heading stays as it is", "List Bullet")
    assert item.text == f"On our site, see the whole report. Truly {A}\tx"
    assert "".join(run.text for run in item.runs if run.bold) == "the whole report"
    assert ([link.text for link in item.hyperlinks], len(item._p.xpath("w:bookmarkStart"))) == (
        ["our site"],
        1,
    )
    assert [(r.text, r.italic) for r in file.tables[0].cell(0, 0).paragraphs[0].runs] == [
        (f"Truly {B}", True)
    ]


SENTENCES = st.lists(
    st.sampled_from(
        [A, B, 'She said "no" to the café.', "Is 3 < 4 & so on true?", "Pay %s by {day} at noon."]
    ),
    min_size=1,
    max_size=4,
)


def markdown_shape(content):
    return [(token.type, token.map) for token in MarkdownIt().parse(content.decode())]


def html_shape(content):
    parser, tags = HTMLParser(), []
    parser.handle_starttag = lambda *tag: tags.append(tag)
    parser.handle_endtag = tags.append
    parser.feed(content.decode())
    return tags


def cue_shape(content):
    return [(block.split("\n")[:2], block.count("\n")) for block in content.decode().split("\n\n")]


def po_file(sentences):
    catalogue = polib.POFile(wrapwidth=24)
    catalogue.extend(
        polib.POEntry(msgid=f"id {i}", msgstr=text) for i, text in enumerate(sentences)
    )
    return str(catalogue)


def cues(sentences):
    return "".join(
        f"{i}\n00:00:0{i}.000 --> 00:00:0{i}.900\n{s}\n\n" for i, s in enumerate(sentences)
    )


def lines_shape(content):
    return [bool(line) for line in content.split(b"\n")]


def wrapped(sentence):
    return sentence.replace(" ", "\n", 1)


# For each format: how to make a file of sentences, and its structure by an independent reader.
FORMATS = {
    "markdown": (
        lambda ss: "# Title\n\n" + "".join(f"- {s}\n\n> {s}\n\n" for s in ss),
        markdown_shape,
    ),
    "mdx": (
        lambda ss: "import A from 'a';\n\n<A>\n\n" + " ".join(ss) + "\n\n</A>\n",
        markdown_shape,
    ),
    "text": (lambda ss: "Hi Bo,\n\n" + "\n\n".join(ss) + "\n", lines_shape),
    "email": (lambda ss: "Subject: Hi\n\n" + "\n".join(ss) + "\n-- \nBo\n", lines_shape),
    "html": (
        lambda ss: "".join(f"<p>{wrapped(s).replace('<', '&lt;')} <b>x</b></p>" for s in ss),
        html_shape,
    ),
    "srt": (cues, cue_shape),
    "vtt": (lambda ss: "WEBVTT\nKind: captions\n\n" + cues(ss), cue_shape),
    "po": (po_file, lambda content: [entry.msgid for entry in polib.pofile(content.decode())]),
    "json": (
        lambda ss: json.dumps(dict(enumerate(ss)), indent=1),
        lambda content: list(json.loads(content)),
    ),
    "docx": (word_file, lambda content: len(docx.Document(io.BytesIO(content)).tables)),
}


@pytest.mark.parametrize("format", FORMATS)
def test_no_change_gives_the_same_file_and_every_change_the_same_structure(format):
    make, shape = FORMATS[format]

    @settings(max_examples=4 if format == "docx" else 15)
    @given(SENTENCES)
    def holds(sentences):
        content = make(sentences)
        content = content if isinstance(content, bytes) else content.encode()
        assert rewritten(content, format, lambda text: [text]).content == content
        result = rewritten(content, format)
        assert result.text.count("Truly") == len(result.sentences) >= len(sentences)
        assert shape(result.content) == shape(content)

    holds()


def calls_made(work):
    count = 0

    def counting(*_):
        nonlocal count
        count += 1

    sys.setprofile(counting)
    try:
        work()
    finally:
        sys.setprofile(None)
    return count


def test_work_grows_in_proportion_to_the_paragraphs():
    small, large = (
        calls_made(lambda n=n: rewritten(f"{A} {B}\n\n" * n, "markdown")) for n in (20, 200)
    )
    assert large < 11 * small


@pytest.mark.parametrize("mark", '{`.([<*"')
def test_a_long_run_of_one_mark_is_left_as_it_is(mark):
    """benchmarks.documents times these."""
    text = "We saw " + mark * 8000
    assert all(span.start >= len("We saw ") for span in find_spans(text, None))
    assert rewritten(text, "markdown", lambda _: []).text == text


@pytest.mark.parametrize(
    "middle", ["{{ n if n > 1 else 1 }}", "<%= n %>", "&copy", "<button>Save</button>", "<br>"]
)
def test_what_stands_within_an_html_sentence_is_carried_across_as_it_was_spelt(middle):
    page = f"<p>You can always see {middle} and then close the window.</p>"
    assert rewritten(page, "html").text == page.replace("You", "Truly You")


@pytest.mark.parametrize("format", ["text", "markdown"])
def test_a_short_line_that_breaks_off_goes_on(format):
    assert found("I would like a table for\nSam and two of his friends.", format) == [
        "I would like a table for Sam and two of his friends."
    ]


def test_a_divider_or_a_label_does_not_hide_the_prose_after_it():
    assert found(f"{A}\n\n--\n\n" + f"{B}\n\n" * 8, "text") == [A, *[B] * 8]
    assert B in found(f"Follow-up: {A}\n{B}", "text")


def test_the_last_clause_of_a_divided_sentence_stays_in_lower_case():
    text = "We " + "go and " * 30 + "stop; we will come back."
    result = rewritten(text, "text", lambda s: ["Then we return."] if s[0] == "w" else [])
    assert result.text.endswith("stop; then we return.")


def saved(file):
    content = io.BytesIO()
    file.save(content)
    return content.getvalue()


def test_formatting_stays_on_a_whole_word():
    file = docx.Document()
    paragraph = file.add_paragraph("This ")
    paragraph.add_run("is").italic = True
    paragraph.add_run(" the one we need.")
    result = rewritten(saved(file), "docx", lambda _: ["It is this one that we need."])
    runs = docx.Document(io.BytesIO(result.content)).paragraphs[0].runs
    assert [run.text for run in runs] == ["It ", "is", " this one that we need."]


def test_a_comment_keeps_the_words_that_it_is_about():
    file = docx.Document()
    paragraph = file.add_paragraph("We will pay ")
    word = paragraph.add_run("twice")
    paragraph.add_run(f" for it. {B}")
    file.add_comment(word, "Really?")
    result = rewritten(saved(file), "docx")
    assert result.text == f"We will pay twice for it. Truly {B}\n"
    assert "comment" in result.notes[0]
