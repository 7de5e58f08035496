"""Taking one edit of a rewrite back."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from otherwords import Rewriter
from otherwords.rewriting import pipeline
from otherwords.rewriting.batch_search import Generated
from otherwords.rewriting.reversions import reversions
from otherwords.search.hypothesis import Hypothesis


@pytest.mark.parametrize(
    ("source", "rewrite", "expected"),
    [
        (
            "We must buy the big house.",
            "We have to buy the small house.",
            ["We must buy the small house.", "We have to buy the big house."],
        ),
        ("We must buy it.", "We have to buy it.", []),  # that would leave a copy
        (
            "Please send the signed form today, thanks.",
            "Please mail the form today, thanks.",
            ["Please send the form today, thanks.", "Please mail the signed form today, thanks."],
        ),
        (  # a phrase that moved goes back whole, and is never doubled or lost
            "On Monday, the council will discuss the plan.",
            "The council will debate the plan on Monday.",
            [
                "The council will discuss the plan on Monday.",
                "On Monday, the council will debate the plan.",
            ],
        ),
    ],
)
def test_each_reversion_takes_back_one_edit(source, rewrite, expected):
    assert sorted(reversions(source, rewrite)) == sorted(expected)


SENTENCES = st.lists(st.sampled_from(["red", "boat", "the", "sail,", "(it's)", "é"]), min_size=1)


@given(SENTENCES, SENTENCES)
def test_a_reversion_has_only_characters_of_its_two_sentences(source, rewrite):
    source, rewrite = " ".join(source), " ".join(rewrite)
    for text in reversions(source, rewrite):
        assert set(text) <= set(source + rewrite)
        assert text == " ".join(text.split())


def test_a_faulty_edit_is_taken_back_unless_that_breaks_a_promise(monkeypatch):
    source = "We need to buy a larger house because the children are growing."
    faulty = "We have to purchase a smaller house since the kids are growing."
    rewriter = Rewriter.load("built-in-small", threads=1)
    tokens = rewriter._generator.get().lexicon.tokenizer.encode(faulty).ids[:-1]
    only = Generated([Hypothesis(tuple(tokens), -5.0, -0.4, True)], None)
    monkeypatch.setattr(pipeline, "generate", lambda _, prompts, *__: [only] * len(prompts))
    assert rewriter.rewrite(source).text == faulty.replace("smaller", "larger")
    avoiding = rewriter.rewrite(source, 4, avoid="larger", min_confidence=0)
    assert all("smaller" in candidate.text for candidate in avoiding.candidates)
