"""Pausing work: where it stands, written down for whoever goes on with it."""

from dataclasses import replace

from gsd_tui.layouts.lifecycle_format import Pausing
from gsd_tui.model.actions import Remedy
from gsd_tui.model.actions.lifecycle import Pause, Resume
from gsd_tui.model.next_step import route
from gsd_tui.runners import git
from gsd_tui.services.consent import write_as_told
from gsd_tui.services.dialog import Dialog, Hint, Line
from gsd_tui.services.lifecycle import typed_input
from gsd_tui.services.workspace import Workspace

MAX_UNCOMMITTED = 50


def pause(workspace: Workspace, dialog: Dialog, action: Pause) -> None:
    note, project = typed_input.free_text(action.note, "the note"), workspace.project()
    step = route(replace(project, handoff=None)).step
    waiting = next((phase for phase in project.current_phases if phase.open_tasks and not phase.claimed), None)
    phase = project.find_phase(step.phase) if step else waiting
    command = workspace.layout.slash_command(step) if step else None
    where = Pausing(phase, step.task if step else None, command or "", note, uncommitted(workspace)[:MAX_UNCOMMITTED])
    paths = write_as_told(workspace, dialog, "pause", lambda change: workspace.layout.lifecycle.pause(change, where))
    text = f"Paused{f' in phase {phase.id}' if phase else ''}. Wrote {' and '.join(paths)}"
    dialog.emit(Line(text, paths[-1], tone="good"))
    dialog.emit(Hint("It stays so until you go on.", [Remedy("go on", Resume())]))


def uncommitted(workspace: Workspace) -> list[str]:
    """As `git status --porcelain` spells them, without the files that pausing itself writes."""
    is_ours = workspace.layout.lifecycle.is_written_by_pause
    return [line for line in git.uncommitted(workspace.root) if not is_ours(line)]
