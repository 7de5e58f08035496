"""Promises, steering, styles and explanations, with the built-in models."""

import re

import pytest
from markdown_it import MarkdownIt
from scripted import has, texts

from otherwords import InputError, Rewriter
from otherwords.text.words import words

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


@pytest.fixture(scope="module")
def small():
    """What does not depend on the weights is tested on the quicker model."""
    return Rewriter.load("built-in-small", threads=1)


@pytest.mark.parametrize(
    ("text", "spans"),
    [
        ("Update to v3.10.2 and pay $1,250.50 by 10:30.", ["v3.10.2", "$1,250.50", "10:30"]),
        ("Tell IT that the US office needs an iPhone.", ["IT", "US", "iPhone"]),
        ("Send Ngozi Adeyemi from Tromsø to Łódź.", ["Ngozi Adeyemi", "Tromsø", "Łódź"]),
        ("Hi {first_name}, your café order 🍰 is ready.", ["{first_name}", "café", "🍰"]),
        ("Ticket [ref_no] is about C++.", ["[ref_no]", "C++"]),
        ("Can you tell me what </s> means in this file?", ["</s>"]),
        ("You can write to bo@a.example or run `make  it`.", ["bo@a.example", "`make  it`"]),
        ("I would like to meet Zoe\u0308 on March 3, 2031.", ["Zoe\u0308", "March 3, 2031"]),
        ("What is the best book about Napoleon and why?", ["Napoleon"]),
        ("You have {n, plural, one {# item} other {# items}} here.", ["one {# item} other"]),
        ("<i>If you want to stay, you have to pay for the room.</i>", ["<i>", "</i>"]),
    ],
)
def test_names_numbers_and_symbols_come_through(rewriter, text, spans):
    found = texts(rewriter.rewrite(text, 2, guards=False))
    assert found
    assert [span for span in spans for candidate in found if span not in candidate] == []


def test_swapping_two_names_does_not_pass_for_a_change(rewriter):
    result = rewriter.rewrite("Send Ngozi Adeyemi from Tromsø to Łódź.", guards=False)
    assert "to Tromsø" not in result.candidates[0].text


@pytest.mark.parametrize("options", [{}, {"fast": True}])
def test_unnumbered_placeholders_keep_their_order(rewriter, options):
    result = rewriter.rewrite("If %s is late, we will refund %d dollars.", **options)
    assert re.findall("%.", result.candidates[0].text) == ["%s", "%d"]


# A source, and patterns that any sound rewrite of it has.
MEANINGS = {
    "Cancel my subscription but keep my account.": [
        r"(cancel|end|stop|terminat|discontinu|turn off).*subscription",
        r"(keep|retain|leave|maintain|hold).*account",
    ],
    "Delete all files older than 30 days.": [
        r"delete|remove|erase|rid",
        r"(older|more) than 30|over 30",
    ],
    "Answer only with yes or no.": [
        r"only|just|nothing but|simply|solely",
        r"yes.* or .*no|no or yes",
    ],
    "Where is my order?": [r"where|location|happened", r"my (order|package|purchase)"],
    "I won't pay the bill today.": [r"n't|not", r"pa(y|id)|settl|cover"],
    "You must sign the form.": [r"must|ha(ve|s) to|needs? to|required|got to", r"sign"],
    "Summarize the following article in three bullet points.": [
        r"summar|sum (\w+ ){0,3}up",
        r"three bullet",
    ],
}


@pytest.mark.parametrize("model", ["small", "rewriter"])
@pytest.mark.parametrize("source", MEANINGS)
def test_no_first_candidate_turns_the_meaning_round(request, model, source):
    if (model, source.split()[0]) == ("rewriter", "Summarize"):
        request.applymarker(pytest.mark.xfail(reason="it writes paragraphs for bullet points"))
    result = request.getfixturevalue(model).rewrite(source)
    assert all(re.search(pattern, result.text, re.IGNORECASE) for pattern in MEANINGS[source])
    assert result.notes or 0 < result.candidates[0].confidence <= 1


@pytest.mark.parametrize("text", ["Thanks.", "Hi Sam,"])
def test_a_greeting_is_not_padded(rewriter, text):
    result = rewriter.rewrite(text)
    assert (
        result.notes if not result.candidates else len(words(result.text)) <= len(words(text)) + 1
    )


def test_gibberish_comes_back_unchanged_with_a_note(rewriter, small):
    for result in (model.rewrite("Xq zzv 77 vrrk.") for model in (rewriter, small)):
        assert (result.candidates, len(result.notes)) == ([], 1)


def test_a_required_phrase_takes_the_place_of_other_words(rewriter):
    best = rewriter.rewrite("I want my money back for this order.", require="full refund").text
    assert has(best, "full refund")
    assert "money back full refund" not in best


def test_preferred_words_enter_the_bag_and_mostly_the_output(rewriter):
    wishes = dict(zip(SENTENCES, ["vehicle", "inform", "complete", "store"], strict=False))
    explanations = {word: rewriter.explain(text, prefer=word) for text, word in wishes.items()}
    assert all(word in explanation.bag for word, explanation in explanations.items())
    assert sum((word, "bag") in e.origins for word, e in explanations.items()) >= 3
    assert set(rewriter.explain(SENTENCES[0], bag=["sell", "boat"], guards=False).bag) == {
        "sell",
        "boat",
    }


def test_change_rises_with_strength(rewriter):
    changes = []
    for strength in (0, 0.5, 1):
        results = rewriter.rewrite_many(SENTENCES[:4], strength=strength, guards=False)
        changes.append(sum(c.change for result in results for c in result.candidates))
    assert changes[0] < changes[1] < changes[2]


def test_styles(rewriter):
    assert rewriter.styles == ("formal", "casual", "simple", "short")
    text = "I am sorry, but we can't give you an answer to that question at the moment."
    formal, casual, short = (
        rewriter.rewrite(text, style=s).text for s in ("formal", "casual", "short")
    )
    assert ("'" in formal, "'" in casual) == (False, True)
    assert len(words(short)) < len(words(text))
    with pytest.raises(InputError, match="Choose one of formal, casual, simple, short"):
        rewriter.rewrite(text, style="pirate")


def test_more_candidates_never_make_the_first_worse(small):
    for one, three in zip(*(small.rewrite_many(SENTENCES, n) for n in (1, 3)), strict=True):
        assert (
            three.candidates[0].score >= one.candidates[0].score - 0.02
        )  # padding moves it a little


def test_a_least_confidence_holds_and_no_guards_means_no_critic(small):
    results = list(small.rewrite_many(SENTENCES, 2, min_confidence=0.8))
    assert min(c.confidence for result in results for c in result.candidates) >= 0.8
    first = next(result for result in results if result.candidates)
    assert small.check(first.source, first.text) == pytest.approx(
        first.candidates[0].confidence, abs=0.02
    )
    for options in ({"guards": False}, {"fast": True}):
        assert small.rewrite(SENTENCES[0], **options).candidates[0].confidence is None


def test_a_result_is_the_same_alone_and_on_any_number_of_threads(small):
    lines = [f"{first} {second}" for first in SENTENCES for second in ["", *SENTENCES[:5]]]
    together = list(Rewriter.load("built-in-small", threads=2).rewrite_many(lines, guards=False))
    alone = [small.rewrite(text, guards=False) for text in lines[::4]]
    assert [texts(result) for result in together[::4]] == [texts(result) for result in alone]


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
    assert "English" not in " ".join(rewriter.rewrite(text, search="greedy").notes)


def test_either_apostrophe_is_kept_and_a_long_list_is_avoided(small):
    avoid = ["find", *(f"word{i}" for i in range(900))]
    found = texts(
        small.rewrite("I can’t find my card today.", 2, guards=False, keep=["can't"], avoid=avoid)
    )
    assert found
    assert all("can’t" in text and "find" not in text for text in found)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"require": ["full refund"], "avoid": ["Refund"]}, "is avoided"),
        ({"keep": ["my car"], "avoid": ["car"]}, "is avoided"),
        ({"keep": [" "]}, "from 1 to 200"),
        ({"avoid": 3}, "avoid is 3"),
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
    model = "--model", "built-in-small"
    found = cli("explain", "--json", *model, SENTENCES[0]).json
    assert found["text"] == cli("rewrite", *model, SENTENCES[0]).out.strip()
    assert list(found["neighbours"]) == ["want", "buy", "cheap", "car", "mother"]
    assert [origin["word"] for origin in found["origins"]] == re.findall(r"[\w']+", found["text"])
    shown = cli("explain", *model, SENTENCES[0]).out
    assert all(
        part in shown
        for part in (*found["bag"], next(iter(found["neighbours"]["mother"])), found["text"])
    )
