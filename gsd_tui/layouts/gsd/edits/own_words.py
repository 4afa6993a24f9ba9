"""Telling a person's words from those that GSD's templates, its tool and we put into the planning files."""

import re
from collections.abc import Iterable
from functools import lru_cache

# All that bookkeeping says. A word that warns or explains, such as "blocked" or "waiting", must never be added.
_STOCK = frozenset(
    """
    a accepted activity added after all and approved archived at awaiting backlog begun between by closed complete
    completed completion context created current date deferred defining desc description discuss discussed done execute
    executed executing execution file focus for found from gaps gathered gsd halted in inserted is item items key last
    marked md milestone milestones min n name new next no none not nothing null of operator or outstanding pause paused
    pending percent phase phases plan planned planning plans progress ready reopened requirements response resume
    resumed roadmap run session shipped spec start started state status steps stopped summary task tasks tbd test
    testing the to total transitioned tui uat ui unknown unmapped updated user verification verified verify verifying
    with work ws x yet
    """.split()  # noqa: SIM905
)
# What is no word: a moment, a version, a number, the path of a phase's artifact, and a tag alone on its line.
_NOT_A_WORD = re.compile(
    r"\d{4}-\d\d-\d\d(?:T[\d:.]+Z?)?|\bv\d+\b|\b\d+[A-Za-z]?\b"
    r"|(?<![\w./-])(?:[\w./-]*phases/[^\s/]+/[\dA-Za-z.-]*[A-Z]{3}\.md|[\w./-]*\.continue-here\.md)|^ *</?\w+>\s*$",
    re.MULTILINE,
)
_WORD = re.compile(r"[^\W\d_]+")


@lru_cache(maxsize=8192)
def own_words(text: str) -> str:
    """The words that bookkeeping does not use, in lower case, each with a space before and after it."""
    words = _WORD.findall(_NOT_A_WORD.sub(" ", text.replace("&lt;", "<")).lower())
    return "".join(f" {word} " for word in words if word not in _STOCK)


def is_stock(text: str, names: Iterable[str] = ()) -> bool:
    """Whether it says nothing but a state. `names` are the titles that it may quote, in whole or as a folder does."""
    own = own_words(text)
    titles = sorted(filter(None, map(own_words, names)), key=len, reverse=True) if own else []
    if own in titles or (len(own.split()) > 1 and any(own in title for title in titles)):
        return True
    for title in titles:
        own = own.replace(title, "")
    return not own
