"""Which candidates are turned down. They are offered by hand, so no model has a say."""

import numpy as np
import pytest

from otherwords.rewriting.draft import Brief, Draft
from otherwords.rewriting.lexicon import Lexicon
from otherwords.rewriting.mending import mended, with_articles_mended
from otherwords.rewriting.options import Options
from otherwords.rewriting.steering import Steering
from otherwords.search.engine import Plan
from otherwords.search.hypothesis import Hypothesis
from otherwords.text.vocabulary import word_tokenizer

SPAN, CONTENT, ROLES = "protected span", "dropped or invented", "swapped roles"
GRAMMAR, ASKED = "broke the grammar", "asked something else"
CASES = [
    ("Pay $5 by 10:30.", "By 10:30, pay $5.", None),
    ("Pay $5 by 10:30.", "Pay $5 by then.", SPAN),
    ("Book 2 rooms for 2 nights.", "Book rooms for 2 nights.", SPAN),
    ("Tell IT about it.", "Do tell it about it.", SPAN),
    ("I like C++ a lot.", "I do like C++s a lot.", SPAN),
    ("I need 5 chairs.", "I need 5.5 chairs.", SPAN),
    ("I need chairs.", "I need 3 chairs.", "made up a number"),
    ("I can come today.", "I can't come today.", "flipped a negation"),
    ("i dont like it", "I like it.", "flipped a negation"),
    ("I haven't got any money.", "I have no money.", None),
    ("Very few firms won this.", "Many firms won this.", "said the opposite"),
    ("Very few firms won this.", "A number of firms won this.", "said the opposite"),
    ("Hardly anyone came.", "No one came.", "said the opposite"),
    ("A few firms won this.", "Some firms won this.", None),
    ("What is it, and why?", "What is it, and how come?", ASKED),
    ("Please turn the lights on.", "Turn the lights off.", "said the opposite"),
    ("Tell him the news.", "Tell her the news.", "said the opposite"),
    ("Pay my grandma today.", "Pay my grandfather today.", "said the opposite"),
    ("Fly from Oslo to Rome.", "Fly from Rome to Oslo.", ROLES),
    ("Fly from Oslo to Rome.", "Fly to Rome from Oslo.", None),
    ("Move cash from savings.", "Move the cash to savings.", ROLES),
    ("The dog bit the man.", "The man bit the dog.", ROLES),
    ("Cats and dogs sleep.", "Dogs and cats sleep.", None),
    ("Update to v3 and pay $9 now.", "Update to $9 and pay v3 now.", ROLES),
    ("I want the red car.", "I want the the red car.", "stuttered"),
    ("I want the red car.", "I want the red car and the red car.", "stuttered"),
    ("It is very very cold.", "It's very very cold.", None),
    ("is there any traffic right now", "There is traffic right now.", "into a statement"),
    ("is there any traffic right now", "Is there traffic right now?", None),
    ("The shop is open.", "Is the shop open?", "into a question"),
    ("You should stop it.", "Should you stop it?", "into a question"),
    ("Tell me the time.", "Can you tell me the time?", None),
    ("The dog ate my hat in the garden.", "The dog ate.", CONTENT),
    ("She called. I want a phone.", "I need a phone.", CONTENT),
    ("How do I reset my code?", "How can I reset your code?", "who is meant"),
    ('I said "go to the shop for me" today.', 'Today I said "go to the shop for me.', "quotation"),
    ("Which book is best and why?", "Which is the best book?", CONTENT),
    ("I have three cats.", "I've got cats.", CONTENT),
    ("The old bridge fell in the winter storm.", "The bridge fell.", CONTENT),
    ("The bridge fell.", "The old bridge fell in the winter storm.", CONTENT),
    ("The inn is in Peru.", "In Peru, the inn is.", GRAMMAR),
    ("He sells it but hates it.", "But hates it, he sells it.", GRAMMAR),
    ("And he won for his work.", "For his work, and he won.", GRAMMAR),
    ("But I ran, and I won.", "Although I ran, I won.", GRAMMAR),
    ("I ran, but I lost.", "Although I ran, I lost.", None),
    ("So I ran and I won.", "Because I ran, I won.", GRAMMAR),
    ("I ran, so I won.", "Because I ran, I won.", None),
    ("How do I improve my writing?", "How do you improve your writing?", "who is meant"),
    ("is jogging on my list", "I am jogging on my list.", "into a statement"),
    ("Is a cheque enough for this?", "A cheque is enough for this?", "into a statement"),
    ("How do you spend it?", "What do you have to spend it?", ASKED),
    ("How do I fix it?", "What should I do to fix it?", None),
    ("How do I fix it?", "What is the way to fix it?", None),
    ("What is the gain of it?", "How much is the gain of it?", ASKED),
    ("What is it like to sail?", "How do I sail?", ASKED),
    ("What is the plot?", "How come the plot is so?", ASKED),
    ("Why is it red?", "How come it is red?", None),
    ("What are some good bands?", "Are there some good bands?", ASKED),
    ("What is the time?", "Can you tell me the time?", None),
    ("What is the best film?", "Which film is the best?", None),
    ("How did you feel?", "How did you feel then?", None),
    ("How did you do?", "How was you doing?", GRAMMAR),
    ("Is there a fee?", "Does it have a fee?", GRAMMAR),
    ("What are ways to swim?", "Which ways to swim?", GRAMMAR),
    ("What are the best bands?", "Which is the best bands?", GRAMMAR),
    ("Your order is ready.", "Your order are set.", GRAMMAR),
    ("Is there any rain?", "Will there any rain?", GRAMMAR),
    ("The talk is about bees.", "The talk is around bees.", GRAMMAR),
    ("It costs about ten euros.", "It costs around ten euros.", None),
    ("I forgot my code.", "I forget my code.", "changed the tense"),
    ("Who sent the code?", "Who did send the code?", None),
    ("I want a refund for it.", "A refund for it.", GRAMMAR),
    ("The hat that is red fell.", "The red hat fell.", None),
    ("The bell rang and I left.", "I left, the bell rang.", GRAMMAR),
    ("He said that we won.", "We won, he said that.", GRAMMAR),
]
NEIGHBOURS = {"buy": "purchase", "big": "large", "car": "vehicle"}
TEXTS = [" ".join(f"{a} {b}" for a, b, _ in CASES)]
TEXTS += [TEXTS[-1].lower(), "buy a big car purchase large vehicle eat warm soup"]
TOKENIZER = word_tokenizer([*TEXTS, "I want to."], 10_000, 1, lowercase=False)


def verdict(source, text, paraphrase=True, **options):
    """None if the text becomes a candidate, and otherwise the note."""
    lexicon, checked = Lexicon(TOKENIZER, {}, english=True), Options(**options)
    draft = Draft(source, Brief(lexicon, 64, paraphrase, checked, Steering(checked, lexicon)))
    near = [NEIGHBOURS.get(lexicon.word(token), "the") for token in draft.tokens]
    near = np.array([TOKENIZER.encode(word).ids[:1] for word in near])
    draft.job(Plan(near[0], near[0], near, np.ones(near.shape)))
    draft.offer([Hypothesis(tuple(TOKENIZER.encode(text).ids[:-1]), -1.0, -1.0, True)])
    result = draft.result(1)
    return None if [c.text for c in result.candidates] == [text] else result.notes[0]


@pytest.mark.parametrize(("source", "text", "reason"), CASES)
def test_verdicts(source, text, reason):
    note = verdict(source, text)
    assert note is None if reason is None else reason in note


@pytest.mark.parametrize(("source", "text", "reason"), CASES)
def test_they_can_be_switched_off_and_follow_the_task(source, text, reason):
    assert verdict(source, text, guards=False, protect=False) is None
    assert (verdict(source, text, paraphrase=False) is None) == (reason != "stuttered")


def test_a_neighbour_stands_for_its_word_and_a_stranger_does_not():
    source, stranger = "I want to buy a big car.", "I want to eat a warm soup."
    assert verdict(source, "I want to purchase a large vehicle.") is None
    assert CONTENT in verdict(source, stranger)
    assert verdict(source, stranger, prefer=["eat"], require=["warm soup"]) is None


def test_steering_holds_without_the_guards():
    source, text, off = "I want a big car.", "I want a large car.", {"guards": False}
    assert SPAN in verdict(source, text, keep=["big car"], **off)
    assert "required phrase" in verdict(source, text, require=["vehicle"], **off)
    assert "avoided word" in verdict(source, text, avoid=["LARGE"], **off)
    assert verdict(source, text, avoid=["arge", "big"], require=["large car"], **off) is None


def test_style_transfer_may_say_a_word_again():
    source, text = "I want the red car.", "I want the car and the red car."
    assert "stuttered" in verdict(source, text)
    assert verdict(source, text, paraphrase=False) is None


def test_an_article_follows_its_new_word_and_a_given_one_stays():
    text = "A error, a hour, an unit, an big plan A early, a umbrella, an Swiss, an historic day"
    right = "An error, an hour, a unit, a big plan A early, an umbrella, a Swiss, an historic day"
    assert with_articles_mended(text, "An historic day.") == right


@pytest.mark.parametrize(
    ("source", "text", "kept", "right"),
    [
        ("Unless it rains, we go.", "We go Unless it rains.", [], "We go unless it rains."),
        ("Oslo is cold now.", "Now Oslo is cold.", ["Oslo"], "Now Oslo is cold."),
        ("Mark left at noon.", "At noon Mark left.", [], "At noon Mark left."),
        ("Will left at noon.", "At noon Will left.", [], "At noon Will left."),
        ("how far is it now", "Now, How far is it?", [], "Now, how far is it?"),
        ("am i late", "Am I too late.", [], "Am I too late?"),
        ("am i late", "I am late.", [], "I am late."),
        ("I left at noon.", "At noon I left.", [], "At noon I left."),
        ("In June, bees swarm.", "bees swarm in June.", [], "Bees swarm in June."),
        ("Then npm fails.", "npm fails then.", ["npm"], "npm fails then."),
        ("At 9 p.m., we eat.", "We eat at 9 p.m..", ["9 p.m."], "We eat at 9 p.m."),
    ],
)
def test_case_and_the_closing_mark_follow_a_moved_phrase(source, text, kept, right):
    assert mended(text, source, "", kept) == right
