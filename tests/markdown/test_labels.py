import re

import pytest

from gsd_tui.markdown.labels import label_pattern


def value(line, **options):
    found = re.match(label_pattern("goal", **options), line, re.IGNORECASE)
    return found and line[found.end() :].strip()


@pytest.mark.parametrize("label", ["Goal:", "GOAL :", "Goal：", "**Goal:**", "**Goal**:", "__Goal__ (why):", "`goal`:"])
def test_a_label_may_have_any_emphasis(label):
    assert value(f"{label} Ship it") == value(f"{label} Ship it", closed=True) == "Ship it"


def test_the_emphasis_of_the_value_stays_with_the_value():
    assert value("Goal:**Ship it**") == "**Ship it**"
    assert (value("**Goal: Ship it**"), value("**Goal: Ship it**", closed=True)) == ("Ship it**", None)
    assert value("Goals are good") is None
