"""What a layout has to tell its owner: advice, and the places where the planning files do not agree."""

from collections.abc import Sequence
from typing import NamedTuple

from gsd_tui.model.actions import Remedy


class Advice(NamedTuple):
    text: str
    remedies: Sequence[Remedy] = ()


class Likeness(NamedTuple):
    """Disagreements of one `sort`, such as "plans have no file", are told as one, which lists each `name`."""

    sort: str
    name: str


class Disagreement(NamedTuple):
    """`line` counts from 1. A `note` is worth knowing and not wrong. `advice` is for the owner, if no repair fits."""

    path: str
    line: int
    message: str
    advice: str = ""
    note: bool = False
    like: Likeness | None = None
    remedies: Sequence[Remedy] = ()
