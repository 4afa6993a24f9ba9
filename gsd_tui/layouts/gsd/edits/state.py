"""What STATE.md says of the position and the progress. GSD derives its frontmatter from its body, so both are set."""

import re
from datetime import datetime
from typing import NamedTuple

from gsd_tui.layouts.gsd.edits.dates import day, timestamp
from gsd_tui.layouts.gsd.edits.own_words import is_stock
from gsd_tui.layouts.gsd.edits.state_fields import POSITION, SESSION, value_of, with_existing_field, with_field
from gsd_tui.layouts.gsd.state import State
from gsd_tui.markdown.document import Document
from gsd_tui.markdown.frontmatter import frontmatter, quoted, scalar, with_key
from gsd_tui.markdown.inline import as_text
from gsd_tui.model.ids import order, phase_id
from gsd_tui.model.phase import Phase, PhaseState
from gsd_tui.model.project import Project
from gsd_tui.model.text import one_line


class StatusText(NamedTuple):
    """The words of the body's Status, and the frontmatter status that GSD makes of them."""

    words: str
    key: str


READY_TO_PLAN = StatusText("Ready to plan", "planning")
READY_TO_EXECUTE = StatusText("Ready to execute", "executing")
READY_TO_VERIFY = StatusText("Phase complete — ready for verification", "verifying")
ALL_COMPLETE = StatusText("All phases complete", "completed")
AWAITING_MILESTONE = StatusText("Awaiting next milestone", "Awaiting next milestone")
_STALE_TAG = re.compile(
    r"\) [—–-] (?!executing|in progress)|[—–-] (?:completed?|done|ready to \w+|planned)$", re.IGNORECASE
)


COUNT_KEYS = ("total_phases", "completed_phases", "total_plans", "completed_plans", "percent")


class Counts(NamedTuple):
    """With `lacks_plans`, a finished phase has no plan files here, so there may be more plans than these."""

    total_phases: int
    completed_phases: int
    total_plans: int
    completed_plans: int
    lacks_plans: bool = False

    @property
    def by_key(self) -> dict[str, int]:
        return dict(zip(COUNT_KEYS, (*self[:4], self.percent), strict=True))

    @property
    def percent(self) -> int:
        pairs = ((self.completed_phases, self.total_phases), (self.completed_plans, self.total_plans))
        return min((int(100 * done / total + 0.5) for done, total in pairs if total), default=0)


def is_finished(phase: Phase) -> bool:
    return phase.claimed or phase.state is PhaseState.COMPLETE


def plan_total(phases: list[Phase]) -> int:
    return sum(len(phase.completed_tasks) + len(phase.open_tasks) for phase in phases)


def plan_position(phase: Phase) -> str:
    """The value of STATE's Plan line."""
    total = plan_total([phase])
    return f"{min(len(phase.completed_tasks) + 1, total)} of {total}" if total else "Not started"


def counts(project: Project) -> Counts:
    phases = [phase for phase in project.milestone_phases if phase.id != "0"]
    done = sum(len(phase.completed_tasks) for phase in phases)
    lacks_plans = any(phase.claimed and not phase.tasks for phase in phases)
    return Counts(len(phases), sum(map(is_finished, phases)), plan_total(phases), done, lacks_plans)


def with_progress(document: Document, found: Counts) -> Document:
    if found.lacks_plans:
        written = frontmatter(document).nested("progress")
        said = int(written.text("completed_plans")[:9]) if written.text("completed_plans").isdecimal() else 0
        unseen = max(0, said - found.completed_plans)
        found = found._replace(total_plans=found.total_plans + unseen, completed_plans=found.completed_plans + unseen)
    filled = int(found.percent / 10 + 0.5)

    def redrawn(old: str) -> str:
        new = re.sub(r"[█▓░▒]{5,}", "█" * filled + "░" * (10 - filled), old, count=1)
        new = re.sub(r"(?<![\d.])[\d.]{1,6} ?%", f"{found.percent}%", new, count=1)
        new = re.sub(r"(?<!\d)\d{1,9}/\d{1,9}(?= phases)", f"{found.completed_phases}/{found.total_phases}", new)
        return re.sub(r"(?<!\d)\d{1,9}/\d{1,9}(?= plans)", f"{found.completed_plans}/{found.total_plans}", new)

    document = with_existing_field(document, POSITION, "progress", redrawn)
    for key, value in found.by_key.items():
        document = with_key(document, f"progress.{key}", str(value))
    return document


def with_status(document: Document, status: StatusText) -> Document:
    return with_key(with_field(document, POSITION, "Status", status.words), "status", scalar(status.key))


def at_phase(document: Document, phase: Phase) -> Document:
    """Names the phase as current, with the plan and the status that its files show."""
    status = READY_TO_EXECUTE if phase.open_tasks else READY_TO_VERIFY if phase.is_built else READY_TO_PLAN
    found, title = State(document.text), as_text(phase.title)
    line, is_there = found.field("phase"), found.position.phase == phase.id
    is_stale = found.position.phase_complete if not is_stock(line, [phase.title]) else _STALE_TAG.search(line)
    document = with_position(document, None if is_there and not is_stale else _named(phase, line), plan_position(phase))
    document = with_existing_value(document, "total plans in phase", str(plan_total([phase])))
    if not is_there:
        document = with_existing_value(document, "current focus", f"Phase {phase.id} — {title}")
        document = with_existing_value(document, "current phase", phase.id)
        document = with_existing_value(document, "current phase name", title)
    if not is_there or phase_id(found.frontmatter.text("current_phase") or phase.id) != phase.id:
        document = with_key(document, "current_phase", quoted(phase.id))
        document = with_key(document, "current_phase_name", scalar(one_line(phase.title)))
    is_called_done = found.position.phase_complete or found.position.milestone_complete
    if is_there and phase.open_tasks and not is_called_done and not is_stock(found.field("status"), [phase.title]):
        # Its author wrote it about this phase, which is still under way.
        return with_key(document, "status", scalar(status.key))
    return with_status(document, status)


def _named(phase: Phase, earlier: str) -> str:
    """In the form that the Phase line has."""
    last = re.match(r"\S+ of (\d{1,9})", earlier)
    if last is None or not phase.id[:1].isdigit():
        return f"{phase.id} — {as_text(phase.title)}"
    return f"{phase.id} of {max(int(last[1]), order(phase.id)[0][1])} ({as_text(phase.title)})"


def with_position(document: Document, phase: str | None, plan: str) -> Document:
    """With no `phase`, that line stays."""
    if phase is not None:
        document = with_field(document, POSITION, "Phase", phase)
    number = plan.partition(" of ")[0]
    document = with_existing_value(with_field(document, POSITION, "Plan", plan), "current plan", number)
    return _with_existing_key(document, "current_plan", scalar(number))


def between_phases(document: Document, words: str, plan: str) -> Document:
    for key in ("current_phase", "current_phase_name"):
        document = with_key(with_existing_value(document, key.replace("_", " "), words), key, None)
    return with_position(document, words, plan)


def with_existing_value(document: Document, label: str, value: str) -> Document:
    return with_existing_field(document, POSITION, label, lambda _: value, whole=True)


def with_activity(document: Document, activity: str, now: datetime) -> Document:
    document = with_field(document, POSITION, "Last activity", f"{day(now)} — {as_text(activity)}")
    document = with_existing_value(document, "last activity description", as_text(activity))
    document = with_key(document, "last_updated", quoted(timestamp(now)))
    document = _with_existing_key(document, "last_activity", day(now))
    return _with_existing_key(document, "last_activity_desc", scalar(one_line(activity)))


def with_session(document: Document, stopped_at: str, now: datetime, resume_file: str = "") -> Document:
    """Without a `resume_file`, one that a person has named stays."""
    document = with_field(document, SESSION, "Last session", timestamp(now))
    document = with_field(document, SESSION, "Stopped at", as_text(stopped_at))
    if resume_file or is_stock(value_of(document, SESSION, "resume file")):
        document = with_field(document, SESSION, "Resume file", as_text(resume_file or "None"))
    return _with_existing_key(document, "stopped_at", scalar(one_line(stopped_at)))


def _with_existing_key(document: Document, key: str, value: str) -> Document:
    """A key that the file lacks is left for GSD to derive."""
    return with_key(document, key, value) if key in frontmatter(document).data else document


def follows_work_on(project: Project, phase: Phase) -> bool:
    """Whether work on `phase` makes it STATE's current one. It does not while STATE names another unfinished phase."""
    named = project.find_phase(project.position.phase)
    busy_elsewhere = named is not None and named.id != phase.id and named.counts and not is_finished(named)
    return phase.counts and not phase.claimed and not busy_elsewhere


def moved_on(document: Document, project: Project) -> tuple[Document, Phase | None]:
    """STATE at an unfinished phase, its own if it names one, and that phase."""
    named = project.find_phase(project.position.phase)
    if named and named.counts and not is_finished(named):
        return document, named
    if following := next((phase for phase in project.milestone_phases if not is_finished(phase)), None):
        return at_phase(document, following), following
    if not project.milestone_phases:
        return with_status(between_phases(document, "None yet", "Not started"), READY_TO_PLAN), None
    return with_status(at_phase(document, project.milestone_phases[-1]), ALL_COMPLETE), None
