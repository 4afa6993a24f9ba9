"""Going on after a pause. The handoff is read and removed under one lock, so only one process ever gets it."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from gsd_tui.layouts.gsd.continue_here import note_paths
from gsd_tui.layouts.gsd.edits.pausing import resumed
from gsd_tui.layouts.gsd.edits.pending import project_after
from gsd_tui.layouts.gsd.edits.rewriting import rewrite
from gsd_tui.layouts.gsd.pause import Pause, read_pause, worded
from gsd_tui.markdown.document import Document
from gsd_tui.model.errors import SpecGap, UnreadableFile
from gsd_tui.model.next_step import handoff_is_live, route
from gsd_tui.model.project import Project
from gsd_tui.model.selection import open_jobs
from gsd_tui.services.consent import write_as_told
from gsd_tui.services.dialog import Dialog, Line, Report
from gsd_tui.services.hints import shell_line
from gsd_tui.services.lifecycle.outcome import show_next
from gsd_tui.services.lifecycle.pausing import MAX_UNCOMMITTED, is_written_by_pause, uncommitted
from gsd_tui.services.remedies import job_remedies
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.change import Change


def resume(workspace: Workspace, dialog: Dialog, *, discard: bool) -> None:
    if discard:
        _discard(workspace, dialog)
        return
    root, changed = workspace.layout.root, uncommitted(workspace)

    def build(change: Change) -> list[Line]:
        project = project_after(change, root)
        path = _handoff_path(change, root, project)
        try:
            pause = read_pause(change.read(path) or "", path)
        except UnreadableFile as error:
            raise UnreadableFile(
                path, error.reason, "Repair it, or drop it with `gsd-tui resume --discard`."
            ) from error
        lines = [
            *_handoff_lines(project, pause),
            *_job_lines(workspace, project),
            *_file_lines(worded(pause.uncommitted_files), changed),
            *_note_lines(change, root, project),
        ]
        stopped_at = f"Resumed phase {pause.phase}" if handoff_is_live(project) else "Resumed"
        rewrite(change, f"{root}/STATE.md", lambda text: resumed(text, project, stopped_at, datetime.now(UTC)))
        change.delete(path)
        return lines

    # Whoever is asked first should read the handoff in words, and not only as the diff that removes it.
    preview = "\n".join(line.text for line in build(Change(workspace.files))) if dialog.previews_writes else ""
    dialog.emit(Report("Resumed", write_as_told(workspace, dialog, "resume", build, body=preview)))
    show_next(workspace, dialog)


def _discard(workspace: Workspace, dialog: Dialog) -> None:
    root = workspace.layout.root

    def build(change: Change) -> str:
        path = _handoff_path(change, root, project_after(change, root))
        change.delete(path)
        return path

    dialog.emit(Line(f"Discarded {write_as_told(workspace, dialog, 'discard the handoff', build)}", tone="good"))


def _handoff_path(change: Change, root: str, project: Project) -> str:
    if project.handoff is None:
        notes = _notes(change, root, project, project.position.phase)
        hint = "Work is not paused, or has been resumed already." + "".join(f" A note is in {path}." for path in notes)
        raise SpecGap("there is no handoff", hint)
    return project.handoff.path


def _handoff_lines(project: Project, pause: Pause) -> Iterator[Line]:
    where = f" in phase {pause.phase}" + (f" ({pause.phase_name})" if pause.phase_name else "") if pause.phase else ""
    yield Line(f"Paused{where}" + (f" at {pause.timestamp}" if pause.timestamp else ""), tone="title")
    step = route(project).step
    if pause.phase and not (handoff_is_live(project) or (step and step.phase == pause.phase)):
        yield Line("This handoff is old: the roadmap has closed its phase or moved past it.", tone="warn")
    yield from _part("Next action then", pause.action.splitlines())
    yield from _part("Note", pause.notes.splitlines())
    yield from _part("Done", pause.completed)
    yield from _part("Still to do", pause.remaining)
    yield from _part("Blockers", worded(pause.blockers, "description", "workaround"), "warn")
    yield from _part("Waiting for you", worded(pause.human_actions_pending, "action", "context"), "warn")
    yield from _part("Decisions", worded(pause.decisions, "decision", "rationale"))


def _job_lines(workspace: Workspace, project: Project) -> Iterator[Line]:
    """From the manifests as they are now. No command of a job is run here."""
    jobs = open_jobs(project)
    if jobs:
        yield Line("Jobs", tone="title")
    for job in jobs:
        command = shell_line(workspace, job_remedies(job)[0].words)
        way = "check again later with" if job.is_under_way else "reconcile it with"
        yield Line(f"  {job.plan_id or job.path}: {job.fault or job.status}; {way} `{command}`", job.path, 1, "warn")


def _file_lines(saved: Sequence[str], changed: Sequence[str]) -> Iterator[Line]:
    before = {_path_in(line) for line in saved if not is_written_by_pause(line)}
    now = {_path_in(line) for line in changed}
    # Git lists an untracked folder as one line, where we list its files.
    folders = tuple(path for path in before if path.endswith("/"))
    settled = [path for path in before - now if not (path in folders and any(new.startswith(path) for new in now))]
    fresh = [path for path in now - before if not path.startswith(folders)] if len(saved) < MAX_UNCOMMITTED else []
    yield from _part("Still uncommitted", sorted(before - {*settled}))
    yield from _part("Uncommitted at the pause, but not now", sorted(settled), "warn")
    yield from _part("Changed since the pause", sorted(fresh)[:MAX_UNCOMMITTED], "warn")


def _path_in(line: str) -> str:
    """Of a line from `git status --porcelain`, whose leading space may be gone. A bare path is taken as it is."""
    status, _, path = line.strip().partition(" ")
    is_status = path and len(status) <= 2 and not status.strip("MTADRCU?!")
    return (path if is_status else line).rpartition(" -> ")[2].strip().strip('"')


def _notes(change: Change, root: str, project: Project, phase_id: str | None) -> list[str]:
    phase = project.find_phase(phase_id)
    return note_paths(change.files, root, phase.path if phase else None)


def _note_lines(change: Change, root: str, project: Project) -> Iterator[Line]:
    for path in _notes(change, root, project, project.handoff.phase if project.handoff else None):
        document = Document(change.read(path) or "")
        yield Line(path, path, tone="title")
        for at in range(document.body_start, len(document.lines)):
            if document.lines[at].strip():
                yield Line(f"  {document.lines[at]}", path, at + 1)


def _part(title: str, texts: Sequence[str], tone: str = "") -> Iterator[Line]:
    if texts:
        yield Line(title, tone="title")
        yield from (Line(f"  {text}", tone=tone) for text in texts)
