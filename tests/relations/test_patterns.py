import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.relations.patterns import Pattern

PIECES = ["a", "b ", "ab", "(a|b)", "(?:a(b))", "[a(|]", r"\(", r"\x61", r"\d", "."]
REPEATS = ["", "", "?", "*", "+", "{0,2}", "+?", "|"]


@pytest.mark.parametrize(
    ("pattern", "needed"),
    [
        (r"will (?P<name>\w+) wins? the race", " the race"),
        ("yes|no", ""),
        (r"up [|)]\d{1,2} down", " down"),
    ],
)
def test_the_words_that_a_pattern_needs(pattern, needed):
    assert Pattern(pattern).needed == needed


@settings(max_examples=40)
@given(st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from(REPEATS)), max_size=4), st.data())
def test_no_match_is_ever_skipped(parts, data):
    source = "".join(piece + repeat for piece, repeat in parts)
    assert Pattern(source).needed in data.draw(st.from_regex(re.compile(source), fullmatch=True))
