"""What a plan says will be in the code when it is done."""

import re
from typing import NamedTuple

_LEADING_PATH = re.compile(r"`?((?:[A-Za-z]:)?[^\s`:#,;]{1,400})")
_FILE_NAME = re.compile(r".*(?:\.[a-z][a-z0-9]{0,7}|\.R|/)|(?:.*/)?[A-Z][a-z]+file")


class Artifact(NamedTuple):
    """`path` is empty where `wording` is prose that starts with none."""

    wording: str
    path: str
    min_lines: int = 0
    contains: tuple[str, ...] = ()
    lacks: tuple[str, ...] = ()
    exports: tuple[str, ...] = ()
    may_be_gone: bool = False
    provides: str = ""


class Link(NamedTuple):
    """`source` and `target` are as written: a path, a path with a remark, or the name of something."""

    wording: str
    source: str = ""
    target: str = ""
    pattern: str = ""


class MustHaves(NamedTuple):
    artifacts: tuple[Artifact, ...] = ()
    links: tuple[Link, ...] = ()


def leading_path(text: str) -> str:
    """The path in `src/app.py (the handler)`, `src/app.py:main` or `src/app.py exports main`, or nothing."""
    match = _LEADING_PATH.match(text.strip())
    path = match[1].rstrip(".") if match else ""
    return path if _FILE_NAME.fullmatch(path) else ""
