"""A key of a screen that has its own, and the help that lists such keys."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from gsd_tui.ui.draw.blocks import Block, paragraph, section
from gsd_tui.ui.panes.bar import key_label


class ScreenKey(NamedTuple):
    """`label` is its word in the footer. The help shows the first two of `keys`."""

    keys: tuple[str, ...]
    action: str
    label: str
    help: str


def key_help(groups: Mapping[str, Sequence[ScreenKey]]) -> list[Block]:
    return [block for name, keys in groups.items() for block in section(name, map(_help_row, keys))][1:]


def _help_row(key: ScreenKey) -> Block:
    return paragraph((key.help, ""), first=[(f"{' '.join(map(key_label, key.keys[:2])):<13}", "key")])
