"""The page of a folder that has no project."""

from pathlib import Path
from typing import NamedTuple

from gsd_tui.ui.draw.blocks import Block, gap, keycap, paragraph


class Start(NamedTuple):
    name: str
    key: str
    title: str
    about: str


STARTS = (
    Start("new_project", "n", "Start a GSD project", "A short form, and then .planning/ with a roadmap."),
    Start("new_roadmap", "r", "Start a Dalton roadmap", "List the phases, and review the draft in planning/."),
    Start("projects", "P", "Open another project", "Those below this folder, and the recent ones."),
    Start("demo", "d", "Try the demo", "A temporary project with a task to finish in a minute."),
)


def welcome_blocks(root: Path) -> list[Block]:
    blocks = [
        paragraph(("No plan here yet", "title")),
        paragraph(("Neither .planning/ (GSD Core) nor planning/ (Dalton) is in this folder or above it:", "")),
        paragraph((str(root), "muted")),
    ]
    for start in STARTS:
        title = paragraph(*keycap(start.key, f" {start.title}", "bold"))
        blocks += [gap(), title, paragraph((start.about, "muted"), first=[("   ", "")])]
    return [*blocks, gap(), paragraph(("This turns into the project as soon as one appears.", "muted"))]
