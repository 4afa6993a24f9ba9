"""The page of the whole project."""

from gsd_tui.model.task import TaskState
from gsd_tui.model.words import PHASE_LOOKS, task_progress
from gsd_tui.services.status import Status
from gsd_tui.services.workspace import Workspace
from gsd_tui.ui.draw.blocks import Block, Place, gap, paragraph, row, section
from gsd_tui.ui.pages.inbox import item_label
from gsd_tui.ui.pages.parts import Page, next_blocks, progress_bar

_MOST_ITEMS = 8
_LAYOUTS = {"gsd": "A GSD project", "dalton": "A Dalton project"}


def overview_page(workspace: Workspace, status: Status) -> Page:
    project = status.project
    name = next((milestone.name for milestone in project.milestones if milestone.version == project.milestone), "")
    needs = [row(item_label(item)).at(Place(item.path, item.line)) for item in status.inbox[:_MOST_ITEMS]]
    if more := len(status.inbox[_MOST_ITEMS:]):
        needs.append(paragraph((f"and {more} more in the inbox", "muted")))
    upcoming = next_blocks(workspace, status.next, "n") if status.next else [paragraph((status.idle_reason, ""))]
    blocks = [
        paragraph((project.name, "title")),
        paragraph((" ".join(filter(None, (project.milestone, name))) or _LAYOUTS.get(project.layout, ""), "muted")),
        *_progress(status),
        *section("Next", upcoming),
        *section("Needs you", needs or [paragraph(("Nothing.", "muted"))]),
        *section("Phases", _phases(status)),
        *section("Folder", [paragraph((str(workspace.root), "muted"))]),
    ]
    return Page("Overview", blocks)


def _progress(status: Status) -> list[Block]:
    phases = status.project.current_phases
    tasks = [task for phase in phases for task in phase.tasks if task.state is not TaskState.SKIPPED]
    tests = [test for phase in phases for test in phase.uat_tests]
    counts = {
        "phases done": (sum(phase.is_done for phase in phases), len(phases)),
        "tasks done": (sum(not task.is_open for task in tasks), len(tasks)),
        "UAT tests answered": (sum(not test.is_open for test in tests), len(tests)),
    }
    rows = [
        row([*progress_bar(done, total, 20), (f" {done}/{total}", "bold"), (f" {noun}", "muted")])
        for noun, (done, total) in counts.items()
        if total
    ]
    return [gap(), *rows] if rows else []


def _phases(status: Status) -> list[Block]:
    blocks = []
    for phase in status.project.current_phases:
        look = PHASE_LOOKS[phase.state]
        left = [(f"{look.glyph} ", look.tone or "muted"), (phase.id, "bold"), (f" {phase.title}", "")]
        right = [(f"{task_progress(phase)} ", "muted"), (f"{look.word:>12}", look.tone or "muted")]
        blocks.append(row(left, right).at(Place(status.project.roadmap_path, phase.roadmap_line or 1)))
    return blocks
