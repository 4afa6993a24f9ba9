"""The page of a folder that has no project."""

from pathlib import Path

from gsd_tui.ui.actions import WELCOME
from gsd_tui.ui.draw.blocks import Block, gap, keycap, paragraph

_ABOUT = {
    "new_project": "A short form, and then .planning/ with a roadmap.",
    "new_roadmap": "List the phases, and review the draft in planning/.",
    "demo": "A temporary project with a task to finish in a minute.",
}


def welcome_blocks(root: Path) -> list[Block]:
    blocks = [
        paragraph(("No plan here yet", "title")),
        paragraph(("Neither .planning/ (GSD Core) nor planning/ (Dalton) is in this folder or above it:", "")),
        paragraph((str(root), "muted")),
    ]
    for action in WELCOME:
        title = paragraph(*keycap(action.keys[0], f" {action.title}", "bold"))
        blocks += [gap(), title, paragraph((_ABOUT[action.name], "muted"), first=[("   ", "")])]
    return [*blocks, gap(), paragraph(("This turns into the project as soon as one appears.", "muted"))]
