"""Guarantees, steering, documents and explanations, with the built-in model."""

import re

import pytest
from markdown_it import MarkdownIt

from otherwords import InputError, Rewriter
from otherwords.rewriting.draft import Marked

SENTENCES = [
    "I want to buy a cheap car for my mother.",
    "Can you tell me when the next train leaves?",
    "We need to finish the report before the meeting starts.",
    "She didn't know that the shop was closed today.",
    "Please send me the address of a good hotel.",
    "It is very difficult to learn a new language.",
]


@pytest.fixture(scope="module")
def rewriter():
    return Rewriter.load(threads=1)


def texts(result):
    return [candidate.text for candidate in result.candidates]


def has(text, phrase, flags=0):
    return bool(re.search(rf"(?<!\w){re.escape(phrase)}(?!\w)", text, flags))


@pytest.mark.parametrize(
    ("text", "spans"),
    [
        ("Update to v3.10.2 and pay $1,250.50 by 10:30.", ["v3.10.2", "$1,250.50", "10:30"]),
        ("Tell IT that the US office needs an iPhone.", ["IT", "US", "iPhone"]),
        ("Send Ngozi Adeyemi from Tromsø to Łódź.", ["Ngozi Adeyemi", "from Tromsø", "Łódź"]),
        ("Hi {first_name}, your café order 🍰 is ready.", ["{first_name}", "café", "🍰"]),
        ("Ticket [ref_no] is about C++.", ["[ref_no]", "C++"]),
        ("Can you tell me what </s> means in this file?", ["</s>"]),
        ("You can write to bo@a.example or run `make  it`.", ["bo@a.example", "`make  it`"]),
        ("I would like to meet Zoe\u0308 on March 3, 2031.", ["Zoe\u0308", "March 3, 2031"]),
        ("What is the best book about Napoleon and why?", ["Napoleon", "?"]),
    ],
)
def test_names_numbers_and_symbols_come_through(rewriter, text, spans):
    found = texts(rewriter.rewrite(text, 3))
    assert found
    assert [span for span in spans for candidate in found if span not in candidate] == []


@pytest.mark.parametrize(
    ("text", "wanted", "unwanted"),
    [
        ("Very few companies have received this award.", r"\bfew\b", r"\bmany\b"),
        ("We rarely buy big cars.", r"\b(rarely|seldom|hardly)\b", r"\b(often|never)\b"),
        ("What is the best book about Napoleon and why?", r"\bwhy\b.*\?$", r"\bwhen\b"),
        ("is there any traffic right now", r"^(is|are|do|does|can|could)\b|\?$", r"^there\b"),
        ("Send Ngozi Adeyemi from Tromsø to Łódź.", "to Łódź", "from Łódź|to Tromsø"),
    ],
)
def test_the_meaning_comes_through(rewriter, text, wanted, unwanted):
    found = texts(rewriter.rewrite(text, 3))
    assert found
    assert [own for own in found if not re.search(wanted, own, re.IGNORECASE)] == []
    assert [own for own in found if re.search(unwanted, own, re.IGNORECASE)] == []


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("I want my money back for this order.", "full refund"),
        ("I need to buy a car for my mother.", "would like"),
    ],
)
def test_a_required_phrase_stands_inside_the_sentence(rewriter, text, phrase):
    best = rewriter.rewrite(text, require=[phrase]).candidates[0].text
    assert re.search(rf"\w {phrase} \w", best)


def test_a_preferred_word_enters_the_bag_and_the_output(rewriter):
    text = "I want to buy a car."
    assert "automobile" not in rewriter.rewrite(text).candidates[0].text
    explanation = rewriter.explain(text, prefer=["automobile"])
    assert ("automobile", "bag") in explanation.origins
    assert set(rewriter.explain(text, bag=["sell", "boat"]).bag) == {"sell", "boat"}


def test_each_input_of_a_batch_can_have_a_hint_of_its_own(rewriter):
    inputs = [Marked("I want to buy a car.", (), word) for word in ("get", "", "automobile")]
    together = rewriter._rewrite_marked(inputs, 1, {})
    alone = [next(rewriter._rewrite_marked([own], 1, {})) for own in inputs]
    assert [*map(texts, together)] == [*map(texts, alone)]
    assert len({result.candidates[0].text for result in alone}) == 3


def test_change_rises_with_strength(rewriter):
    changes = []
    for strength in (0, 0.5, 1):
        results = rewriter.rewrite_many(SENTENCES, strength=strength)
        changes.append(sum(c.change for result in results for c in result.candidates))
    assert changes[0] < changes[1] < changes[2]


def test_a_result_is_the_same_alone_and_on_any_number_of_threads(rewriter):
    lines = [f"{first} {second}" for first in SENTENCES for second in ["", *SENTENCES[:5]]]
    together = list(Rewriter.load(threads=2).rewrite_many(lines))
    assert [texts(r) for r in together[::4]] == [texts(rewriter.rewrite(t)) for t in lines[::4]]


@pytest.mark.parametrize(
    "text",
    [
        "Ich habe meine Karte gestern verloren.",
        "Je voudrais réserver une chambre pour demain.",
        "Necesito cambiar mi vuelo para mañana.",
        "No tengo dinero para comer.",
        "Das Wetter ist heute gut.",
        "Haluaisin varata huoneen huomiseksi, kiitos paljon.",
        "Я забыл свой пароль.",
        "パスワードを忘れました。",
    ],
)
def test_another_language_comes_back_with_a_note(rewriter, text):
    result = rewriter.rewrite(text)
    assert (result.candidates, result.notes[0][:13]) == ([], "Not rewritten")


@pytest.mark.parametrize(
    "text",
    [
        "Refactor async middleware.",
        "Kubernetes autoscaler evicts idle pods.",
        "I want a café crème.",
    ],
)
def test_jargon_and_loans_are_english(rewriter, text):
    assert "English" not in " ".join(rewriter.rewrite(text).notes)


def test_either_apostrophe_is_kept_and_a_long_list_is_avoided(rewriter):
    avoid = ["find", *(f"word{i}" for i in range(900))]
    found = texts(rewriter.rewrite("I can’t find my card today.", 2, keep=["can't"], avoid=avoid))
    assert found
    assert all("can’t" in text and "find" not in text for text in found)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"require": ["full refund"], "avoid": ["Refund"]}, "is avoided"),
        ({"keep": ["my car"], "avoid": ["car"]}, "is avoided"),
        ({"keep": [" "]}, "from 1 to 200"),
        ({"avoid": "car"}, "avoid is 'car'"),
        ({"require": ["now"], "search": "sample"}, "only with search set to beam"),
        ({"bag": ["zxqv"]}, "cannot hold"),
        ({"prefer": ["🍰"]}, "Require it instead"),
        ({"strength": 2}, "strength is 2"),
    ],
)
def test_options_that_cannot_hold_are_refused(rewriter, options, message):
    with pytest.raises(InputError, match=message):
        rewriter.rewrite(SENTENCES[0], **options)


def test_a_document_keeps_its_layout(cli, tmp_path):
    lines = [
        "# How do I start?",
        "",
        "- Ask Dr. Lee about it first.",
        "- You have to run `make all` before you can",
        "  open [the app](https://a.example).",
        "",
        "Wir haben keine weiteren Fragen. I want to buy a car.",
        "",
    ]
    source = "\r\n".join(lines)
    (tmp_path / "in.md").write_bytes(source.encode())
    ran = cli("rewrite", "--document", "-i", tmp_path / "in.md", "-o", tmp_path / "out.md")
    text = (tmp_path / "out.md").read_bytes().decode()
    assert ran.status == 0
    assert 'Line 7: kept "Wir haben' in ran.err
    assert "I want to buy a car." not in text
    for part in (lines[0], "Dr. Lee", "`make all`", "[the app](https://a.example)", lines[6][:32]):
        assert part in text
    shapes = [[(t.type, t.map) for t in MarkdownIt().parse(own)] for own in (source, text)]
    assert (shapes[0], text.count("\r\n")) == (shapes[1], 7)


def test_explain_shows_the_three_stages(cli):
    found = cli("explain", "--json", SENTENCES[0]).json
    assert found["text"] == cli("rewrite", SENTENCES[0]).out.strip()
    assert "mom" in found["neighbours"]["mother"]
    assert [origin["word"] for origin in found["origins"]] == re.findall(r"[\w']+", found["text"])
    assert all(part in cli("explain", SENTENCES[0]).out for part in ("mom", "bag", found["text"]))
