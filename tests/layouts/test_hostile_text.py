"""Every parser on text that no author meant: none may raise. benchmarks/scaling.py shows that none is superlinear."""

from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.parsers import FRAGMENTS, PARSERS

TEXTS = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=3), max_size=40).map("".join)


@settings(max_examples=400)
@given(TEXTS)
def test_no_parser_raises_and_each_gives_an_answer(text):
    for name, parse in PARSERS.items():
        assert parse(text) is not None, name
