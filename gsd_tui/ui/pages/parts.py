"""The pieces that several pages share."""

from collections.abc import Iterable
from typing import NamedTuple

from gsd_tui.model.words import Look
from gsd_tui.services.status import Next
from gsd_tui.services.workspace import Workspace
from gsd_tui.ui.draw.blocks import Block, Place, keycap, paragraph
from gsd_tui.ui.draw.lines import Span
from gsd_tui.ui.remedy_keys import command_line


class Page(NamedTuple):
    """It opens at the block `start`. The `file` of a page that is a document is what the editor opens."""

    title: str
    blocks: list[Block]
    start: int = 0
    file: str | None = None


def next_blocks(workspace: Workspace, upcoming: Next, key: str) -> list[Block]:
    label, action, _ = upcoming.remedy
    blocks = [paragraph((upcoming.step.reason, "")), paragraph(*keycap(key, label, "bold"))]
    if upcoming.slash_command:
        blocks.append(paragraph((upcoming.slash_command, "code"), first=keycap("i", "in your agent  ", "muted")))
    if upcoming.needs_own_agent:
        return blocks
    return [*blocks, paragraph((command_line(workspace, action), "code"), first=[("  in a shell     ", "muted")])]


def badge(look: Look) -> Span:
    return f" {look.glyph} {look.word} ", f"chip bold {look.tone}"


def facts(lead: Span, words: Iterable[str]) -> Block:
    return paragraph(lead, ("  " + " · ".join(filter(None, words)), "muted"))


def progress_bar(done: int, total: int, width: int) -> list[Span]:
    filled = max(0, min(done, total)) * width // total if total else 0
    return [("━" * filled, "good"), ("─" * (width - filled), "faint")]


def link(place: Place, label: str = "") -> Block:
    where = place.path if place.line <= 1 else f"{place.path}:{place.line}"
    return paragraph((label or where, "link")).at(place)
