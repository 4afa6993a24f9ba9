"""Phase and task ids and versions, which look like numbers and are not: 2 < 2.1 < 2.9 < 2.10 < 2A < 3."""

import re
from collections.abc import Iterable
from functools import lru_cache

from gsd_tui.model.patterns import deferred

PHASE_ID = r"\d{1,9}[A-Za-z]?(?:\.\d{1,9}){0,8}"
# An id that carries its milestone, such as v1.0-01.
VERSIONED_ID = r"v\d{1,4}(?:\.\d{1,4}){0,3}-\d{1,9}(?:\.\d{1,9})?"
# A milestone's, such as v1.0, v2-beta1 or hive-v1.1.
VERSION = deferred(
    r"(?<![\w./-])(?:(?!(?:pre|post|non|mid)-)[a-z]{1,20}-)?v\d+(?:\.\d+)*(?:-[a-z]+\d*)?(?![\w])", re.IGNORECASE
)
_PROJECT_CODE = re.compile(r"^[A-Z][A-Z0-9_]*-(?=\d)")
_NUMBER = re.compile(r"\d{1,18}")

OrderKey = tuple[tuple[int, int, str], ...]


def is_version(label: str) -> bool:
    """One that is fit for the name of a file."""
    return len(label) <= 40 and label.isascii() and bool(VERSION.fullmatch(label))


def without_project_code(name: str) -> str:
    return _PROJECT_CODE.sub("", name)


@lru_cache(maxsize=4096)
def phase_id(spelling: str) -> str:
    """The id with no padding or project code: `TS-02.1` is `2.1`, and `12a` is `12A`."""
    spelling = without_project_code(spelling.strip())
    if not spelling[:1].isdigit():
        return spelling
    return _NUMBER.sub(lambda number: str(int(number[0])), spelling).upper()


def padded(phase: str) -> str:
    """The id as file names spell it."""
    return re.sub(r"^\d(?!\d)", r"0\g<0>", phase)


@lru_cache(maxsize=8192)
def order(identifier: str) -> OrderKey:
    parts = re.findall(r"(\d{1,18})|([^\W\d_]+)", identifier.upper())
    return tuple((0, int(number), "") if number else (1, 0, letters) for number, letters in parts)


def known_id(typed: str, known: Iterable[str]) -> str:
    """The known id that a person means: as spelled, else whatever the padding and letter case. With none, as typed."""
    alike = [identifier for identifier in known if order(identifier) == order(typed)]
    return typed if typed in alike or not alike else alike[0]


def is_backlog(phase: str) -> bool:
    return phase.partition(".")[0] == "999"
