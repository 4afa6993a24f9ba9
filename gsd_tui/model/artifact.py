"""A document beside the plans that may have something open in it: a review, a debug note, a todo."""

from datetime import datetime
from enum import Enum, auto
from typing import NamedTuple


class Attention(Enum):
    """Where an artifact goes while it is open."""

    INBOX = auto()
    # Into the inbox, below all else.
    QUIET = auto()
    # Only into lists.
    NONE = auto()


class Finding(NamedTuple):
    text: str
    line: int = 1
    # The source file and the phase that it is about, where its record says.
    file: str = ""
    phase: str | None = None


class Artifact(NamedTuple):
    """`kind` is its name in JSON, and `noun` its name for people. `status` is in its own words, and may be empty."""

    kind: str
    noun: str
    path: str
    title: str
    status: str = ""
    # What is open in it. An artifact that is one thing, such as a todo, has itself here until it is done.
    findings: tuple[Finding, ...] = ()
    # Those in a sentence: "2 critical findings open".
    message: str = ""
    attention: Attention = Attention.NONE
    # Whether a quick task can deal with a finding.
    fixable: bool = False
    phase: str | None = None
    written_at: datetime | None = None
    # Whether the files of all its findings have changed since it was written. None where that is not known.
    files_changed: bool | None = None
