"""A place where the planning files do not agree."""

from typing import NamedTuple


class Disagreement(NamedTuple):
    """`line` counts from 1. A `note` is worth knowing and not wrong. `advice` is for the owner, if no repair fits."""

    path: str
    line: int
    message: str
    advice: str = ""
    note: bool = False
