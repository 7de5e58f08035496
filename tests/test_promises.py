"""Which hypotheses become candidates, and how they rank. They are offered by hand."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from otherwords.bundle import Bundle
from otherwords.data.encoding import PairEncoder, PairFormat
from otherwords.data.examples import Example
from otherwords.rewriting.constraints import Constraints
from otherwords.rewriting.options import Options
from otherwords.rewriting.pool import CandidatePool
from otherwords.rewriting.promises import broken_promise
from otherwords.rewriting.source import Passage, Source
from otherwords.runtime.critic import Verdict
from otherwords.search.hypothesis import Hypothesis
from otherwords.text.lexicon import Lexicon
from otherwords.text.masking import mask_spans
from otherwords.text.spans import find_spans

LEXICON = Lexicon(Bundle.find("built-in-small").tokenizer(), {}, english=True)
SPAN, ORDER = "protected span", "order of placeholders"
PLURAL = "{count, plural, one {# new message} other {# new messages}}"
QUOTATION = '"go to the shop and get some milk for me"'


def prepared(text, **values):
    options = Options(**values)
    constraints = Constraints(options, LEXICON)
    return Source(Passage(text), LEXICON, constraints, 96, options.protect), options, constraints


def objection(text, rewrite, **values):
    source, options, constraints = prepared(text, **values)
    return broken_promise(source, rewrite, constraints, options.protect)


@pytest.mark.parametrize(
    ("text", "rewrite", "reason"),
    [
        ("Pay $5 by 10:30.", "By 10:30, pay $5.", None),
        ("Pay $5 by 10:30.", "Pay $5 by then.", SPAN),
        ("pls pay Ngozi 1,250", "Please pay Ngozi 1.250.", SPAN),
        ("Book 2 rooms for 2 nights.", "Book rooms for 2 nights.", SPAN),
        ("Tell IT about it.", "Do tell it about it.", SPAN),
        ("I like C++ a lot.", "I do like C++s a lot.", SPAN),
        ("I need 5 chairs.", "I need 5.5 chairs.", SPAN),
        ("I need chairs.", "I need 3 chairs.", "made up a number"),
        ("I need chairs.", 'I need "chairs.', "quotation mark"),
        ("If %s is late, we refund %d dollars.", "We refund %d dollars if %s is late.", ORDER),
        ("If {} is late, we refund {:d} dollars.", "We refund {:d} dollars if {} is late.", ORDER),
        ("If %1$s is late, we refund %2$d.", "We refund %2$d if %1$s is late.", None),
        (f"You have {PLURAL} now.", f"There are {PLURAL} now.", None),
        (f"You have {PLURAL} now.", f"You have {PLURAL.replace('new', 'fresh')} now.", SPAN),
        ("You must <i>pay now</i> to stay.", "To stay, you must <i>pay now</i>.", None),
        ("You must <i>pay now</i> to stay.", "To stay <i>you must</i> pay now.", SPAN),
        ("We go (if it is dry) at noon.", "We go at noon (if it is) dry.", SPAN),
        ("It is *so **very** good* today.", "Today it is *so very good*.", SPAN),
        (f"I said {QUOTATION} today.", f"Today I said {QUOTATION.replace('get', 'buy')}.", SPAN),
        ("Take the red\u00a0car to town.", "Drive the red car to town.", SPAN),
        ("We met at the cafe\u0301 today.", "Today we met at the café.", SPAN),
        ("It is approx. ten miles.", "It is approx ten miles away.", SPAN),
    ],
)
def test_what_must_come_through(text, rewrite, reason):
    found = objection(text, rewrite)
    assert found is None if reason is None else reason in found
    assert objection(text, rewrite, protect=False) is None


def test_steering_is_checked_on_the_final_text():
    text, rewrite = "I want a big car.", "I want a large car."
    assert SPAN in objection(text, rewrite, keep="big car")
    assert SPAN in objection(text, rewrite, keep_regex=r"b\w+")
    assert "required phrase" in objection(text, rewrite, require="vehicle")
    assert "avoided word" in objection(text, rewrite, avoid="LARGE")
    assert objection(text, rewrite, avoid=["arge", "big"], require="large car") is None


def ranked(text, offers, **values):
    """`offers` maps a rewrite to its log-probability and the critic's verdict."""
    source, options, constraints = prepared(text, **values)
    pool = CandidatePool(source, options, constraints, paraphrase=True)
    for rewrite, (log_prob, verdict) in offers.items():
        tokens = tuple(source._masked.encode_target(rewrite)[:-1])
        for draft in pool.check([Hypothesis(tokens, log_prob, log_prob, True)]):
            pool.add(draft, verdict)
    return [candidate.text for candidate in pool.best(extra=9)]


def test_the_critic_ranks_and_drops_and_a_slight_edit_comes_last():
    text = "I want to buy a big red car for my mother."
    sure, unsure = "I would like to get my mother a big red car.", "I need a large red car for mom."
    slight, wrong = text.replace("big", "large"), "My mother wants to sell a car."
    offers = {slight: 0.99, unsure: 0.5, wrong: 0.01, sure: 0.9, text.upper(): 1.0}
    offers = {rewrite: (-1.0, Verdict(p, {"casual": 1 - p})) for rewrite, p in offers.items()}
    assert ranked(text, offers) == [sure, unsure, slight]
    assert ranked(text, offers, min_confidence=0.8) == [sure, slight]
    assert ranked(text, offers, style="casual")[0] == unsure
    assert ranked(text, offers, strength=0)[0] == slight


def test_the_length_power_reaches_the_final_ranking():
    offers = {"Get a car.": (-3.0, None), "I would really like to get a car.": (-4.0, None)}
    assert ranked("I want to buy a car.", offers, length_power=0)[0] == "Get a car."
    assert ranked("I want to buy a car.", offers, length_power=1)[0] != "Get a car."


@pytest.mark.parametrize(
    ("text", "written", "expected"),
    [
        ("<i>You have to pay.</i>", "Paying is a must.", "<i>Paying is a must.</i>"),
        ("I can’t come today.", "Today won't work.", "Today won’t work."),
        ("At 9 p.m., we eat.", "We eat at 9 p.m..", "We eat at 9 p.m."),
        ("PLEASE HELP ME FIND MY CARD", "Help me look for the card.", "HELP ME LOOK FOR THE CARD."),
    ],
)
def test_a_candidate_takes_its_sources_wrapping_and_typography(text, written, expected):
    assert ranked(text, {written: (math.log(0.5), None)}) == [expected]


WORDS = [
    "Ngozi Adeyemi",
    "(an aside)",
    "`a  b`",
    "<b>x</b>y",
    "1,250",
    "it's",
    "🍰",
    "Łódź's",
    "go",
    ",",
]


@given(st.lists(st.sampled_from(WORDS), min_size=1, max_size=8))
def test_hiding_spans_loses_nothing(words):
    text = " ".join(words)
    masked = mask_spans(text, find_spans(text, LEXICON.is_common), LEXICON.tokenizer)
    assert masked.decode(masked.encoded.ids) == text


def test_training_hides_the_same_spans_as_rewriting():
    text = "Send Ngozi Adeyemi $1,250.50 (by cheque) today."
    encoder = PairEncoder(LEXICON.tokenizer, {}, PairFormat(placeholder_rate=1.0))
    (pair,) = encoder.encode(Example(text, ("Pay Ngozi Adeyemi $1,250.50 (by cheque) now.",)))
    assert pair.source == prepared(text)[0].encoded.ids
    assert len(set(pair.target) & set(LEXICON.tokenizer.placeholders)) == 3
