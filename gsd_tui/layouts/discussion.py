"""What is said about a phase before it is planned."""

from collections.abc import Sequence
from typing import NamedTuple


class Discussion(NamedTuple):
    boundary: str = ""
    decisions: Sequence[str] = ()
    references: Sequence[str] = ()
    insights: Sequence[str] = ()
    ideas: Sequence[str] = ()
    deferred: Sequence[str] = ()

    def joined(self, other: "Discussion") -> "Discussion":
        lists = ([*ours, *theirs] for ours, theirs in zip(self[1:], other[1:], strict=True))
        return Discussion("\n".join(filter(None, (self.boundary, other.boundary))), *lists)


class Recorded(NamedTuple):
    path: str
    additions: list[str]


class EarlierDecision(NamedTuple):
    """`source` says where it was decided. `line` counts from 1."""

    source: str
    text: str
    path: str
    line: int
