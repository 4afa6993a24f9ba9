"""Closing a milestone: its archive, its entry in MILESTONES.md, the folded roadmap and STATE."""

from collections.abc import Collection, Iterator, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from gsd_tui.layouts.gsd.edits import dates, requirements, state
from gsd_tui.layouts.gsd.edits.folders import free_path
from gsd_tui.layouts.gsd.edits.rewriting import rewrite
from gsd_tui.layouts.gsd.lifecycle.audit import archive_path, audited
from gsd_tui.layouts.gsd.lifecycle.folding import folded
from gsd_tui.layouts.gsd.lifecycle.opening import NEXT_STEPS, without_milestone_steps
from gsd_tui.layouts.gsd.names import FOLDER
from gsd_tui.layouts.gsd.requirements import Requirements
from gsd_tui.layouts.gsd.roadmap import Roadmap
from gsd_tui.layouts.gsd.summary_facts import task_result
from gsd_tui.markdown.blocks import file_text, with_block, with_section
from gsd_tui.markdown.document import BOM, Document
from gsd_tui.markdown.frontmatter import frontmatter, scalar, with_key
from gsd_tui.markdown.inline import as_text, plain
from gsd_tui.markdown.tags import tags
from gsd_tui.model.errors import SpecGap
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Problem, Project
from gsd_tui.model.task import Task
from gsd_tui.store.change import Change
from gsd_tui.store.files import MAX_FOLDER_DEPTH

_TO_REVIEW = {
    "what this is": "does it still describe the product?",
    "core value": "is it still the one thing that matters?",
    "business context": "are the customer, the revenue model and the success metric still right?",
    "requirements": "move what has shipped to Validated, and check what is Active and Out of Scope",
    "constraints": "has any changed?",
    "key decisions": "how did each turn out?",
}


class Shipment(NamedTuple):
    """`known_gaps` are the audit's findings that the owner has accepted."""

    version: str
    name: str
    phases: Sequence[Phase]
    known_gaps: Sequence[str]

    @property
    def title(self) -> str:
        return as_text(f"{self.version} {self.name}")


def _milestone_name(change: Change, root: str, project: Project, version: str) -> str:
    """The roadmap's name for it, else STATE's, where GSD writes the word "milestone" for want of one."""
    keys = frontmatter(Document(change.read(f"{root}/STATE.md") or ""))
    in_state = keys.text("milestone_name") if project.milestone == version else ""
    in_roadmap = project.milestone_name(version)
    return in_roadmap or ("" if in_state.lower().startswith(("milestone", version)) else in_state)


def ship(change: Change, root: str, version: str, name: str, known_gaps: Collection[str]) -> str:
    project, phases, staying, findings = audited(change, root, version)
    if unseen := [finding.message for finding in findings if finding.message not in known_gaps]:
        raise SpecGap(f"the audit of {version} has a new finding: {unseen[0]}", "Nothing was written. Run it again.")
    shipment = Shipment(version, name or _milestone_name(change, root, project, version), phases, [*known_gaps])
    now, history = datetime.now(UTC), f"{root}/MILESTONES.md"
    date = dates.day(now)
    entry = _entry(change, shipment, date)
    _archive_requirements(change, root, shipment, staying, date)
    _archive(change, root, shipment)
    rewrite(change, history, lambda text: _with_entry(Document(text), entry).text, start="")
    if project.milestone in (version, None):
        rewrite(change, f"{root}/STATE.md", lambda text: _awaiting(Document(text), project, version, now).text)
    rewrite(change, f"{root}/ROADMAP.md", lambda text: folded(text, version, shipment.name, phases, date))
    others = {phase.id for phase in project.current_phases if phase.roadmap_line} - {phase.id for phase in phases}
    if hidden := others - {phase.id for phase in Roadmap(change.read(f"{root}/ROADMAP.md") or "").phases}:
        hint = "Give each of them a heading such as `### Phase 3: Title` first. Nothing was written."
        raise SpecGap(f"the roadmap would no longer list phase {', '.join(sorted(hidden))}", hint)
    return history


def to_review(change: Change, root: str) -> list[Problem]:
    """The sections that PROJECT.md has. A workstream may have its own."""
    path = f"{root}/PROJECT.md" if change.read(f"{root}/PROJECT.md") is not None else f"{FOLDER}/PROJECT.md"
    document = Document(change.read(path) or "")
    found = ((document.section(title), question) for title, question in _TO_REVIEW.items())
    return [Problem(path, part.line + 1, f"{plain(part.title)}: {question}") for part, question in found if part]


def _archive_requirements(change: Change, root: str, shipment: Shipment, staying: set[str], date: str) -> None:
    """The archive gets the whole file. The file goes, unless another milestone has requirements in it."""
    path = f"{root}/REQUIREMENTS.md"
    if (text := change.read(path)) is None:
        return
    head = [f"# Requirements Archive: {shipment.title}", "", f"**Archived:** {date}", "**Status:** SHIPPED"]
    archived = Document(text.removeprefix(BOM)).inserted(0, [*head, "", "---", ""])
    _store(change, archive_path(root, shipment.version, "REQUIREMENTS.md"), archived.text)
    if staying:
        shipped = {found.id for found in Requirements(text).current} - staying
        rewrite(change, path, lambda old: requirements.without(old, shipped))
    else:
        change.delete(path)


def _archive(change: Change, root: str, shipment: Shipment) -> None:
    version = shipment.version
    _store(change, archive_path(root, version, "ROADMAP.md"), change.read(f"{root}/ROADMAP.md") or "")
    if change.read(audit := f"{root}/{version}-MILESTONE-AUDIT.md") is not None:
        change.move(audit, free_path(change, archive_path(root, version, "MILESTONE-AUDIT.md")))
    for folder in (phase.path for phase in shipment.phases if phase.path):
        for path in _files_below(change, folder, MAX_FOLDER_DEPTH):
            change.move(path, archive_path(root, version, path.removeprefix(f"{root}/")))


def _store(change: Change, path: str, text: str) -> None:
    """An open milestone may have a working copy under its archive's name. That stays, above the text."""
    earlier = change.read(path) or ""
    change.write(path, text if earlier.strip() in text else f"{earlier.rstrip()}\n\n---\n\n{text.removeprefix(BOM)}")


def _files_below(change: Change, folder: str, depth: int) -> Iterator[str]:
    """Every file, unlike `files.walk`: one that stayed behind would keep its phase alive."""
    change.files.writable(folder)
    if depth == 0:
        raise SpecGap(f"{folder} lies over {MAX_FOLDER_DEPTH} folders deep", "Move it out, then try again.")
    entries = change.files.entries(folder)
    if not entries:
        # Only files move, and a folder goes with its last one.
        change.write(f"{folder}/.gitkeep", "")
        yield f"{folder}/.gitkeep"
    for entry in entries:
        yield from _files_below(change, entry.path, depth - 1) if entry.is_folder else [entry.path]


def _entry(change: Change, shipment: Shipment, date: str) -> list[str]:
    phases = [phase for phase in shipment.phases if phase.counts]
    done = [task for phase in phases for task in phase.completed_tasks]
    steps = sum(len(tags(change.read(task.path) or "", "task")) for task in done)
    finished = sum(map(state.is_finished, phases))
    accomplishments = dict.fromkeys(f"- {as_text(_one_liner(change, task))}" for task in done)
    gaps = [f"- {as_text(gap)}" for gap in shipment.known_gaps]
    return [
        f"## {shipment.title} (Shipped: {date})",
        "",
        f"**Phases completed:** {finished} phases, {len(done)} plans, {steps} tasks",
        "",
        "**Key accomplishments:**",
        "",
        *(accomplishments or ["- (none recorded)"]),
        *(["", "### Known Gaps", "", "The owner shipped with these findings open:", "", *gaps] if gaps else []),
        "",
        "---",
    ]


def _one_liner(change: Change, task: Task) -> str:
    said = task_result(change.read(task.summary_path) or "").one_liner if task.summary_path else ""
    return plain(said) or task.short_title


def _with_entry(document: Document, entry: list[str]) -> Document:
    """The newest comes first."""
    if not document.text.removeprefix(BOM).strip():
        return Document(file_text(["# Milestones", "", *entry]))
    first = document.first_section_line
    return with_block(document, first, entry)


def _awaiting(document: Document, project: Project, version: str, now: datetime) -> Document:
    activity = f"Milestone {version} completed and archived"
    document = state.between_phases(document, f"Milestone {version} complete", "—")
    document = state.with_existing_value(document, "current focus", "Planning the next milestone")
    document = state.with_progress(state.with_status(document, state.AWAITING_MILESTONE), state.counts(project))
    if project.milestone is None:
        document = with_key(document, "milestone", scalar(version))
    document = state.with_session(state.with_activity(document, activity, now), activity, now)
    step = ["- Start the next milestone: `/gsd-new-milestone`"]
    document = without_milestone_steps(document)
    if steps := document.section(NEXT_STEPS):
        rest = next((at for at in range(steps.line + 1, steps.end) if document.lines[at].strip()), None)
        if rest is not None and document.lines[rest].startswith("- "):
            return document.inserted(rest, step)
        return with_block(document, min(steps.line + 2, rest or steps.end), step)
    return with_section(document, NEXT_STEPS, step)
