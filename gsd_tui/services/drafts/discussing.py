"""`discuss-phase`: what was decided before, and then what is decided now."""

from gsd_tui.layouts.gsd.drafts.decisions_index import decided, newest, total
from gsd_tui.layouts.gsd.drafts.discussion import Discussion, record_discussion
from gsd_tui.model.errors import Cancelled, Waiting
from gsd_tui.model.ids import order
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Project
from gsd_tui.model.text import counted, printable, shortened
from gsd_tui.services.consent import write_as_told
from gsd_tui.services.dialog import Dialog, Hint, Line, Prompt
from gsd_tui.services.drafts.planning import require_live
from gsd_tui.services.gates import require_acknowledged
from gsd_tui.services.workspace import Workspace

SHOWN_DECISIONS = 40
_SHOWN_IN_A_PROMPT = 6


def discuss_phase(
    workspace: Workspace, dialog: Dialog, phase: str, acknowledge: bool, boundary: str | None, **listed: list[str]
) -> None:
    project = workspace.project()
    chosen = project.phase(phase)
    require_live(chosen)
    require_acknowledged(workspace, dialog, chosen, acknowledge)
    earlier = _earlier_decisions(workspace, project, chosen)
    for line in earlier:
        dialog.emit(line)
    given = {name: [text for text in texts if text.strip()] for name, texts in listed.items()}
    said = Discussion(printable(boundary or "").strip(), **given)
    if not any(said):
        said = _asked(dialog, chosen, earlier)
    root = workspace.layout.root
    recorded = write_as_told(
        workspace,
        dialog,
        f"discuss phase {chosen.id}",
        lambda change: record_discussion(change, root, project, chosen, said),
    )
    if not recorded.additions:
        dialog.emit(Hint(f"{recorded.path} holds all of that already."))
        return
    dialog.emit(Line(f"Recorded in {recorded.path}", recorded.path, tone="good"))
    for text in filter(None, recorded.additions):
        dialog.emit(Line(f"  {text}", recorded.path))
    if chosen.open_tasks:
        dialog.emit(Hint(f"Its open plans were written before this. `gsd-tui plan-phase {chosen.id}` revises them."))


def _earlier_decisions(workspace: Workspace, project: Project, phase: Phase) -> list[Line]:
    """Of the phases up to this one, the latest last."""
    phases = [other for other in project.phases if other.shipped or order(other.id) <= order(phase.id)]
    entries = decided(workspace.files, sorted(phases, key=lambda other: not other.shipped))
    shown = newest(entries, SHOWN_DECISIONS)
    older = total(entries) - total(shown)
    lines = [Line(f"{counted(older, 'older decision')} left out; `gsd-tui search` finds them.")] if older else []
    for entry in shown:
        lines.append(Line(f"Decided in phase {entry.phase.id}: {entry.phase.title}", entry.path, tone="title"))
        lines += [Line(f"  {shortened(found.text, 200)}", entry.path, found.line + 1) for found in entry.decisions]
    return lines


def _asked(dialog: Dialog, phase: Phase, earlier: list[Line]) -> Discussion:
    if not dialog.attended:
        raise Waiting("nothing to record", "Give --boundary, --decision, --reference or --defer, or use a terminal.")

    def lines(title: str) -> list[str]:
        answer = dialog.ask(Prompt(title, "One on each line, or nothing.", multiline=True)) or ""
        return [text for line in answer.splitlines() if (text := line.strip().removeprefix("- "))]

    # The app's prompt covers its log, where the shell's follows what was printed.
    latest = [shortened(line.text, 68) for line in earlier if not line.tone][-_SHOWN_IN_A_PROMPT:]
    recalled = ["The latest decisions (the log has more):", *latest] if latest and dialog.previews_writes else []
    goal = [f"Goal: {shortened(phase.goal, 200)}"] if phase.goal else []
    boundary = dialog.ask(Prompt(f"What is in phase {phase.id}, and what is not?", "\n".join([*goal, *recalled])))
    decisions = lines("What is decided, so that plans must keep to it?")
    references = lines("Which documents must the planner read?")
    deferred = lines("Which ideas are put off to a later phase?")
    said = Discussion(printable(boundary or "").strip(), decisions, references, (), (), deferred)
    if not any(said):
        raise Cancelled("nothing was recorded")
    return said
