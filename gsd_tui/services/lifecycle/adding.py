"""Adding to the plan: a phase for the roadmap, or an idea for the backlog."""

from gsd_tui.layouts.lifecycle_format import NewPhase
from gsd_tui.model.actions.lifecycle import AddPhase, Capture
from gsd_tui.model.errors import GsdError, UsageError
from gsd_tui.model.phase import Phase
from gsd_tui.runners.git_worktrees import other_checkouts
from gsd_tui.services.consent import write_as_told
from gsd_tui.services.dialog import Dialog, Hint, Line
from gsd_tui.services.lifecycle import typed_input
from gsd_tui.services.lifecycle.next_hint import show_next
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.change import Change


def add_phase(workspace: Workspace, dialog: Dialog, action: AddPhase) -> None:
    lifecycle = workspace.layout.lifecycle
    new = NewPhase(
        typed_input.title(action.title),
        typed_input.free_text(action.goal, "the goal"),
        criteria=tuple(typed_input.entries(action.criteria, "criteria")),
        references=tuple(typed_input.entries(action.references, "references")),
    )
    typed_ids, taken = typed_input.free_text(action.requirements, "the requirements"), _added_elsewhere(workspace)

    def build(change: Change) -> Phase:
        ids = typed_input.requirement_ids(typed_ids, lifecycle.requirement_ids(change).defined)
        return lifecycle.add_phase(change, new._replace(requirements=ids), action.after, taken)

    phase = write_as_told(workspace, dialog, f"add the phase {new.title}", build)
    roadmap = workspace.project().roadmap_path
    dialog.emit(Line(f"Added phase {phase.id}: {phase.title}", roadmap, phase.roadmap_line or 1, "good"))
    if taken:
        dialog.emit(Hint(f"Another git worktree has added phase {', '.join(taken)}, so that number was left to it."))
    show_next(workspace, dialog)


def capture(workspace: Workspace, dialog: Dialog, action: Capture) -> None:
    idea, lifecycle = typed_input.free_text(action.text, "the idea"), workspace.layout.lifecycle
    if not idea:
        raise UsageError("there is nothing to capture", "Give the idea in a few words.")
    path = write_as_told(workspace, dialog, "capture an idea", lambda change: lifecycle.capture(change, idea))
    dialog.emit(Line(f"Captured in {path}", path, tone="good"))


def _added_elsewhere(workspace: Workspace) -> list[str]:
    """The numbers of open phases that only other worktrees have. Their branches will be merged with this one."""
    ours = workspace.project().phases
    live, past = {phase.id for phase in ours if not phase.shipped}, {(phase.id, phase.title) for phase in ours}
    taken: list[str] = []
    for root in other_checkouts(workspace.root):
        try:
            other = Workspace(root, workspace.layout.name, workspace.layout.workstream)
            phases = other.project().current_phases if other.root == root else []
        except GsdError:
            continue
        taken += [phase.id for phase in phases if phase.id not in live and (phase.id, phase.title) not in past]
    return list(dict.fromkeys(taken))
