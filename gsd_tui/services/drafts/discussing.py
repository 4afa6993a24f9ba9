"""`discuss-phase`: what was decided before, and then what is decided now."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from gsd_tui.layouts.discussion import Discussion, EarlierDecision
from gsd_tui.layouts.draft_format import require_live
from gsd_tui.model.actions import ASK, Remedy
from gsd_tui.model.actions.drafts import DiscussPhase, PlanPhase
from gsd_tui.model.errors import Cancelled, Waiting
from gsd_tui.model.phase import Phase
from gsd_tui.model.text import counted, printable, shortened, without_escapes
from gsd_tui.services.consent import write_as_told
from gsd_tui.services.dialog import Dialog, Hint, Line, Prompt
from gsd_tui.services.drafts.request import named_file, read_named, within_limit
from gsd_tui.services.drafts.source_document import read_source
from gsd_tui.services.gates import require_acknowledged
from gsd_tui.services.workspace import Workspace

SHOWN_DECISIONS = 40
_SHOWN_IN_A_PROMPT = 6


def discuss_phase(workspace: Workspace, dialog: Dialog, action: DiscussPhase) -> None:
    drafts, project = workspace.layout.drafts, workspace.project()
    chosen = project.phase(action.phase)
    require_live(chosen)
    require_acknowledged(workspace, dialog, chosen, action.acknowledge)
    listed = (action.decisions, action.references, action.insights, action.ideas, action.deferred)
    said = Discussion(printable(action.boundary or "").strip(), *([t for t in texts if t.strip()] for texts in listed))
    if action.source:
        said = _from_document(workspace, action.source).joined(said)
    earlier = drafts.earlier_decisions(workspace.files, project, chosen)
    for line in _decision_lines(earlier):
        dialog.emit(line)
    discussion = said if any(said) else _asked(dialog, chosen, earlier)
    recorded = write_as_told(
        workspace,
        dialog,
        f"discuss phase {chosen.id}",
        lambda change: drafts.record_discussion(change, project, chosen, discussion),
    )
    if not recorded.additions:
        dialog.emit(Hint(f"{recorded.path} holds all of that already."))
        return
    dialog.emit(Line(f"Recorded in {recorded.path}", recorded.path, tone="good"))
    for text in filter(None, recorded.additions):
        dialog.emit(Line(f"  {text}", recorded.path))
    if chosen.open_tasks:
        revise = Remedy("revise them", PlanPhase(chosen.id), "p")
        dialog.emit(Hint("Its open plans were written before this.", [revise]))


def _from_document(workspace: Workspace, name: str) -> Discussion:
    path = named_file(workspace, name, "document")
    text, whole = without_escapes(within_limit(read_named(path), name)), path.resolve()
    # A path outside the project means nothing on another machine.
    known_as = whole.relative_to(workspace.root).as_posix() if whole.is_relative_to(workspace.root) else path.name
    return read_source(text, known_as)


def _decision_lines(earlier: Sequence[EarlierDecision]) -> Iterator[Line]:
    if len(earlier) > SHOWN_DECISIONS:
        yield Line(f"{counted(len(earlier) - SHOWN_DECISIONS, 'older decision')} left out. A search finds them.")
    for (source, path), decisions in groupby(earlier[-SHOWN_DECISIONS:], lambda found: (found.source, found.path)):
        yield Line(source, path, tone="title")
        yield from (Line(f"  {shortened(found.text, 200)}", path, found.line) for found in decisions)


def _asked(dialog: Dialog, phase: Phase, earlier: Sequence[EarlierDecision]) -> Discussion:
    if not dialog.attended:
        decide = Remedy("record a decision", DiscussPhase(phase.id, decisions=[ASK]))
        start = Remedy("start from a PRD or an ADR", DiscussPhase(phase.id, source=ASK))
        raise Waiting("nothing to record", "In a terminal, you are asked.", decide, start)

    def lines(title: str) -> list[str]:
        answer = dialog.ask(Prompt(title, "One on each line, or nothing.", multiline=True)) or ""
        return [text for line in answer.splitlines() if (text := line.strip().removeprefix("- "))]

    latest = [f"  {shortened(found.text, 66)}" for found in earlier[-_SHOWN_IN_A_PROMPT:]]
    recalled = ["The latest decisions:", *latest] if latest else []
    goal = [f"Goal: {shortened(phase.goal, 200)}"] if phase.goal else []
    boundary = dialog.ask(Prompt(f"What is in phase {phase.id}, and what is not?", "\n".join([*goal, *recalled])))
    decisions = lines("What is decided, so that plans must keep to it?")
    references = lines("Which documents must the planner read?")
    deferred = lines("Which ideas are put off to a later phase?")
    said = Discussion(printable(boundary or "").strip(), decisions, references, (), (), deferred)
    if not any(said):
        raise Cancelled("nothing was recorded")
    return said
