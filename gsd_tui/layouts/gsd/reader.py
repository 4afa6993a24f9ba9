"""A planning root as a Project."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from gsd_tui.layouts.gsd.artifacts import project_artifacts
from gsd_tui.layouts.gsd.blockers import blockers, with_outlived
from gsd_tui.layouts.gsd.config import read_config
from gsd_tui.layouts.gsd.later_commits import with_later_commits
from gsd_tui.layouts.gsd.milestone_records import MilestoneRecords
from gsd_tui.layouts.gsd.names import FOLDER
from gsd_tui.layouts.gsd.pause_finder import with_handoff
from gsd_tui.layouts.gsd.phase_folder import Depth, PhaseFolder
from gsd_tui.layouts.gsd.phase_index import PhaseIndex, Slot
from gsd_tui.layouts.gsd.phase_joining import Known, Sources, joined, listed_phase
from gsd_tui.layouts.gsd.plan_commits import plan_commits
from gsd_tui.layouts.gsd.plan_head import text_fault
from gsd_tui.layouts.gsd.review_fixes import without_committed
from gsd_tui.layouts.gsd.roadmap import Roadmap
from gsd_tui.layouts.gsd.state import State
from gsd_tui.layouts.gsd.unrecorded_work import with_unrecorded_work, without_early_ticks
from gsd_tui.layouts.reading import Reading
from gsd_tui.markdown import lists
from gsd_tui.markdown.document import Document
from gsd_tui.markdown.tables import tables
from gsd_tui.model.errors import UnreadableFile
from gsd_tui.model.jobs import Job
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Problem, Project
from gsd_tui.store.files import ProjectFiles

_CORE_FILES = ("ROADMAP.md", "STATE.md", "REQUIREMENTS.md", "PROJECT.md", "MILESTONES.md", "config.json")
_RECENT_PHASES = 20


def read_project(
    reading: Reading, root: str, known: dict[str, Known], *, archived: bool, skim: bool = False
) -> Project:
    """`known` holds the phase folders that need no second look, and gains those that are read."""
    roadmap_path, state_path = f"{root}/ROADMAP.md", f"{root}/STATE.md"
    roadmap = reading.parsed(roadmap_path, Roadmap) or Roadmap("")
    state = reading.parsed(state_path, State) or State("")
    unreadable = tuple(_unreadable(reading, root))
    _report_core_files(reading, roadmap, roadmap_path, state, state_path)
    records = MilestoneRecords(reading, root, roadmap, state)
    index = PhaseIndex(reading, roadmap, records, state.position)
    phases, pause_notes = [], []
    # A folder that has changed since a skim is read whole, so that the change shows.
    depths = _skimmed(index.slots) if skim and not known else {}
    for slot in index.slots:
        if slot.path is None or (slot.archived and not archived):
            phases.append(listed_phase(slot))
            continue
        found = known.get(slot.path)
        depth = found.folder.depth if found else depths.get(slot.path, Depth.ALL)
        # What has shipped needs nobody, so its documents wait until somebody asks for everything.
        with_documents = depth > Depth.VERDICT and (archived or not slot.shipped)
        sources = Sources(slot, roadmap if slot.entry else None, with_documents, _is_at_work(state, slot))
        # The verification of an unclaimed phase goes stale with files that lie outside its folder.
        if found is None or found.sources != sources or not found.phase.claimed:
            folder = found.folder if found else PhaseFolder(reading.files, slot.path, slot.id, depth=depth)
            found = known[slot.path] = joined(Reading(reading.files), sources, folder, found)
        reading.problems += found.problems
        phases.append(found.phase)
        pause_notes += [] if slot.shipped else found.folder.pause_notes
    jobs = _jobs(reading, root, phases)
    project = Project(
        layout="gsd",
        name=_name(reading, root, roadmap),
        roadmap_path=roadmap_path,
        is_read_only=_is_read_only(reading, root),
        phases=without_committed(reading, phases),
        milestone=records.current,
        milestones=index.milestones,
        shipped_at=records.shipped_at,
        position=state.position._replace(path=state_path),
        jobs=jobs,
        blockers=tuple(blockers(state.document, state_path)),
        artifacts=tuple(project_artifacts(reading, root)),
        unreadable=unreadable,
    )
    project = with_handoff(reading, root, project, pause_notes)
    return replace(project, problems=tuple(dict.fromkeys(reading.problems)))


def _skimmed(slots: Sequence[Slot]) -> dict[str, Depth]:
    """The folders of finished phases. Where there are many, the older ones are read for their verdict alone."""
    live = (slot for slot in reversed(slots) if not slot.archived)
    past = [slot.path for slot in live if slot.path and (slot.shipped or (slot.entry and slot.entry.ticked))]
    return {path: Depth.RESULTS if age < _RECENT_PHASES else Depth.VERDICT for age, path in enumerate(past)}


def with_commits(files: ProjectFiles, root: str, project: Project) -> Project:
    """What git adds: which open plans are under way or were built, and how old the open records are."""
    for amend in (with_outlived, with_later_commits, with_unrecorded_work, without_early_ticks):
        project = amend(files, project)
    found = plan_commits(files, root, [task for phase in project.current_phases for task in phase.open_tasks])

    def committed(phase: Phase) -> Phase:
        if not any(task.key in found for task in phase.open_tasks):
            return phase
        return replace(phase, tasks=tuple(replace(t, commits=tuple(found.get(t.key, ()))) for t in phase.tasks))

    return replace(project, phases=tuple(map(committed, project.phases))) if found else project


def _unreadable(reading: Reading, root: str) -> Iterator[Problem]:
    """Reports what is wrong with the text of the core files, and yields what leaves the project's state in doubt."""
    for path in (f"{folder}/{name}" for folder in dict.fromkeys((root, FOLDER)) for name in _CORE_FILES):
        is_ours = path in (f"{root}/ROADMAP.md", f"{root}/STATE.md", f"{root}/REQUIREMENTS.md")
        try:
            fault = reading.files.parsed(path, text_fault)
        except UnreadableFile:
            continue
        if fault:
            reading.report(path, fault.line, fault.message)
        if fault and fault.fatal and is_ours:
            yield reading.problems[-1]


def _report_core_files(reading: Reading, roadmap: Roadmap, roadmap_path: str, state: State, state_path: str) -> None:
    for line, message in roadmap.problems:
        reading.report(roadmap_path, line + 1, message)
    names_nothing = not (roadmap.phases or roadmap.scopes.milestones)
    if names_nothing and (lists.items(roadmap.document) or any(table.rows for table in tables(roadmap.document))):
        reading.report(roadmap_path, 1, 'has no phase that can be read; name each as in "### Phase 1: Title"')
    for path, document in ((roadmap_path, roadmap.document), (state_path, state.document)):
        if not document.text.strip() and reading.files.exists(path) and all(p.path != path for p in reading.problems):
            reading.report(path, 1, "is empty")
    if state.frontmatter.error:
        reading.report(state_path, state.frontmatter.error_line, state.frontmatter.error)


def _is_read_only(reading: Reading, root: str) -> bool:
    """Nothing is written through a link, and nearly every step writes one of these two files."""
    files = reading.files
    if any((files.root / root / name).is_symlink() for name in ("ROADMAP.md", "STATE.md")):
        return True
    try:
        return read_config(files, root).has_own_id_scheme
    except UnreadableFile as error:
        # It may set an id scheme, so every write is refused until it is repaired.
        if all(problem.path != error.path for problem in reading.problems):
            reading.report(error.path, 1, f"cannot be read, so nothing is written: {error.reason}")
        return True


def _is_at_work(state: State, slot: Slot) -> bool:
    position = state.position
    return position.stopped_phase == slot.id and not (position.phase_complete or position.milestone_complete)


def _name(reading: Reading, root: str, roadmap: Roadmap) -> str:
    titles = (reading.parsed(f"{folder}/PROJECT.md", _title) for folder in dict.fromkeys((root, FOLDER)))
    return next(filter(None, titles), None) or _title_of(roadmap.document) or reading.files.root.name


def _title(text: str) -> str:
    return _title_of(Document(text))


def _title_of(document: Document) -> str:
    return re.sub(r"^(?:project|roadmap)(?:\.md)?(?: ?[:—–-] *|$)", "", document.title, flags=re.IGNORECASE)


def _jobs(reading: Reading, root: str, phases: Collection[Phase]) -> tuple[Job, ...]:
    folders = [folder for base in dict.fromkeys((root, FOLDER)) if reading.files.exists(folder := f"{base}/async-jobs")]
    if not folders:
        return ()
    from gsd_tui.layouts.gsd.jobs import read_jobs

    return read_jobs(reading, folders, phases)
