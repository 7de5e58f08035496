"""The parsers on text that is put together at random from their own syntax."""

import pytest
from fuzzing import TARGETS
from hypothesis import given, settings
from hypothesis import strategies as st

PIECES = [
    *("\n", "\r\n", "\n\n", "\t", " ", "  ", ",", ";", '"', "'", ":", ": ", "#", "\\", "\ufeff"),
    *(" |\n", "    - ", "  - text: ", "&a ", "*a", "[", "]", "{", "}", "(", ")", "[a](b)"),
    *("text", "source", "reference", "label", '{"text": ', '{"source": ', "O", "B-x", "I-x"),
    *("We like it here. ", "Ask Dr. Lee about it", "- ", "> ", "`", "*", "<b>", "2", "é", "🍰"),
]


@pytest.mark.parametrize("target", TARGETS)
@settings(max_examples=150)
@given(st.lists(st.sampled_from(PIECES), max_size=25))
def test_any_text_is_read_or_refused(target, pieces):
    TARGETS[target]("".join(pieces).encode())
