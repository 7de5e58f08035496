"""The rules that choose and make the built-in model's training pairs."""

import pytest

from builtin.filters import is_good_target, is_rewording
from builtin.reordering import move_opening
from builtin.sources import detokenise, punctuate

SOURCE = "I want to book a table for 4 in Lisbon tonight."


@pytest.mark.parametrize(
    ("other", "kept"),
    [
        ("I'd like to reserve a table for 4 tonight in Lisbon.", True),
        ("I'd like to reserve a table for 5 tonight in Lisbon.", False),
        ("I'd like to reserve a table for 4 tonight in Porto.", False),
        ("A table for 4 in Lisbon.", False),
        ("I want to book a table for 4 in Lisbon today.", False),
    ],
)
def test_a_pair_must_reword_and_keep_its_content(other, kept):
    assert is_rewording(SOURCE, other, 0.22) == kept


def test_a_question_stays_one():
    assert is_good_target("Is it far?", "Is it a long way?")
    assert not is_good_target("Is it far?", "It is far.")


def test_tokenised_text_is_put_together_again():
    assert detokenise("It 's $ 5 ( or so ) , is n't it ?") == "It's $5 (or so), isn't it?"
    assert punctuate("is the door shut") == "Is the door shut?"


def test_an_opening_phrase_moves_to_the_end():
    moved = move_opening("If it rains tomorrow, we will stay at home all day.")
    assert moved == "We will stay at home all day if it rains tomorrow."
    assert move_opening("If it rains tomorrow, we will stay at home but you will not.") is None
