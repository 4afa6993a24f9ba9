"""The pages of the whole project and of a milestone."""

from collections.abc import Sequence

from gsd_tui.model.phase import Phase
from gsd_tui.model.task import TaskState
from gsd_tui.model.text import counted
from gsd_tui.model.words import PHASE_LOOKS, task_progress
from gsd_tui.services.status import Status
from gsd_tui.services.watching import View
from gsd_tui.ui.draw.blocks import Block, Place, gap, keycap, paragraph, row, section
from gsd_tui.ui.pages.activity import earlier_section, position_section, since_section, tree_section
from gsd_tui.ui.pages.artifacts import review_blocks
from gsd_tui.ui.pages.chart import progress_chart
from gsd_tui.ui.pages.inbox import item_label
from gsd_tui.ui.pages.parts import Page, next_blocks, progress_bar
from gsd_tui.ui.pages.runs import run_row

_MOST_ITEMS, _MOST_HAPPENINGS, _MOST_IN_THEIR_OWN_PANE = 8, 6, 200
_LATEST = 3
_LAYOUTS = {"gsd": "A GSD project", "dalton": "A Dalton project"}


def overview_page(view: View, status: Status, *, with_activity: bool) -> Page:
    """Without its activity where that has a pane of its own."""
    project, recent = status.project, view.recent
    name = next((milestone.name for milestone in project.milestones if milestone.version == project.milestone), "")
    needs = [row(item_label(item)).at(Place(item.path, item.line)) for item in status.inbox[:_MOST_ITEMS]]
    if more := len(status.inbox[_MOST_ITEMS:]):
        needs.append(paragraph((f"and {more} more in the inbox", "muted")))
    if status.older:
        needs.append(paragraph((f"{counted(len(status.older), 'older item')} in the inbox, perhaps settled", "muted")))
    here = recent if with_activity else None
    # What the top of the page has no room for is at its end.
    rest = [*here.new[_MOST_HAPPENINGS:], *here.earlier] if here else []
    latest, rest = (rest[:_LATEST], rest[_LATEST:]) if here and not here.new else ([], rest)
    blocks = [
        paragraph((project.name, "title")),
        paragraph((" ".join(filter(None, (project.milestone, name))) or _LAYOUTS.get(project.layout, ""), "muted")),
        *(since_section(here, _MOST_HAPPENINGS) if here else []),
        *earlier_section(latest, _LATEST, "Before that"),
        *section("Running", (run_row(view.board, run) for run in view.board.runs.at_work)),
        *section("Next", _next(view, status)),
        *section("Needs you", needs),
        *(tree_section(here) if here else []),
        *(position_section(project.position) if here else []),
        *section("Progress", _progress(project.current_phases, recent.finished if recent else [])),
        *section("Phases", _phases(status, project.current_phases)),
        *earlier_section(rest, _MOST_IN_THEIR_OWN_PANE),
        *section("Folder", [paragraph((str(view.workspace.root), "muted"))]),
    ]
    return Page("Overview", blocks)


def activity_blocks(view: View) -> list[Block]:
    if view.status is None or view.recent is None:
        return []
    return [
        *tree_section(view.recent),
        *position_section(view.status.project.position),
        *since_section(view.recent, _MOST_IN_THEIR_OWN_PANE),
        *earlier_section(view.recent.earlier, _MOST_IN_THEIR_OWN_PANE),
    ][1:]


def milestone_page(status: Status, title: str, phases: Sequence[Phase], finished: Sequence[float]) -> Page:
    is_current = any(phase.milestone == status.project.milestone for phase in phases)
    audits = [artifact for artifact in status.project.artifacts if artifact.kind == "audit" and is_current]
    blocks = [
        paragraph((title, "title")),
        *section("Progress", _progress([phase for phase in phases if phase.adds_to_progress], finished)),
        *section("Phases", _phases(status, phases)),
        *section("Audit", review_blocks(audits)),
    ]
    return Page(title, blocks)


def _next(view: View, status: Status) -> list[Block]:
    if status.next is None:
        return [paragraph((status.idle_reason, ""))]
    blocks = next_blocks(view.workspace, status.next, "n")
    if second := status.second:
        blocks += [gap(), paragraph((f"Or: {second.step.reason}", "")), paragraph(*keycap("O", second.remedy.label))]
    return blocks


def _progress(phases: Sequence[Phase], finished: Sequence[float]) -> list[Block]:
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
    chart = progress_chart(finished, len(tasks))
    return [*rows, *([gap(), paragraph(("Tasks done, over time", "muted")), *chart] if chart else [])]


def _phases(status: Status, phases: Sequence[Phase]) -> list[Block]:
    blocks = []
    for phase in phases:
        look = PHASE_LOOKS[phase.state]
        left = [(f"{look.glyph} ", look.tone or "muted"), (phase.id, "bold"), (f" {phase.title}", "")]
        right = [(f"{task_progress(phase)} ", "muted"), (f"{look.word:>12}", look.tone or "muted")]
        blocks.append(row(left, right).at(Place(status.project.roadmap_path, phase.roadmap_line or 1)))
    return blocks
