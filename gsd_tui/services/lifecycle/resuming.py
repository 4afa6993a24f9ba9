"""Going on after a pause: what was written down then, beside the jobs and the files as they are now."""

from collections.abc import Iterator, Sequence

from gsd_tui.layouts.lifecycle_format import Resumed
from gsd_tui.markdown.document import Document
from gsd_tui.model.actions.lifecycle import Resume
from gsd_tui.model.project import Project
from gsd_tui.model.remedies import job_remedies
from gsd_tui.model.selection import open_jobs
from gsd_tui.services.consent import write_as_told
from gsd_tui.services.dialog import Dialog, Line, Report
from gsd_tui.services.lifecycle.next_hint import show_next
from gsd_tui.services.lifecycle.pausing import MAX_UNCOMMITTED, uncommitted
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.change import Change
from gsd_tui.store.files import ProjectFiles


def resume(workspace: Workspace, dialog: Dialog, action: Resume) -> None:
    lifecycle = workspace.layout.lifecycle
    if action.discard:
        path = write_as_told(workspace, dialog, "discard the handoff", lifecycle.discard_handoff)
        dialog.emit(Line(f"Discarded {path}", tone="good"))
        return
    project, changed = workspace.project(), uncommitted(workspace)

    def build(change: Change) -> list[Line]:
        resumed = lifecycle.resume(change)
        saved = [line for line in resumed.uncommitted or () if not lifecycle.is_written_by_pause(line)]
        return [
            *_handoff_lines(resumed),
            *_job_lines(project),
            *(() if resumed.uncommitted is None else _file_lines(saved, changed)),
            *_note_lines(change.files, resumed.notes),
        ]

    # Whoever is asked first should read the handoff in words, and not only as the diff that removes it.
    preview = "\n".join(line.text for line in build(Change(workspace.files)))
    dialog.emit(Report("Resumed", write_as_told(workspace, dialog, "resume", build, body=preview)))
    show_next(workspace, dialog)


def _handoff_lines(resumed: Resumed) -> Iterator[Line]:
    where = f" in phase {resumed.phase}" if resumed.phase else ""
    where += f" ({resumed.phase_name})" if resumed.phase and resumed.phase_name else ""
    yield Line(f"Paused{where}" + (f" at {resumed.timestamp}" if resumed.timestamp else ""), tone="title")
    if resumed.why_old:
        yield Line(f"This handoff is old: {resumed.why_old}.", tone="warn")
    yield from _part("Next action then", resumed.action.splitlines())
    yield from _part("Note", resumed.remarks.splitlines())
    yield from _part("Done", resumed.completed)
    yield from _part("Still to do", resumed.remaining)
    yield from _part("Blockers", resumed.blockers, "warn")
    yield from _part("Waiting for you", resumed.human_actions, "warn")
    yield from _part("Decisions", resumed.decisions)


def _job_lines(project: Project) -> Iterator[Line]:
    """From the manifests as they are now. No command of a job is run here."""
    jobs = open_jobs(project)
    if jobs:
        yield Line("Jobs", tone="title")
    for job in jobs:
        yield Line(
            f"  {job.plan_id or job.path}: {job.fault or job.status}", job.path, 1, "warn", job_remedies(job)[:1]
        )


def _file_lines(saved: Sequence[str], changed: Sequence[str]) -> Iterator[Line]:
    before = {_path_in(line) for line in saved}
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


def _note_lines(files: ProjectFiles, paths: Sequence[str]) -> Iterator[Line]:
    for path in paths:
        document = Document(files.read_text(path) or "")
        yield Line(path, path, tone="title")
        for at in range(document.body_start, len(document.lines)):
            if document.lines[at].strip():
                yield Line(f"  {document.lines[at]}", path, at + 1)


def _part(title: str, texts: Sequence[str], tone: str = "") -> Iterator[Line]:
    if texts:
        yield Line(title, tone="title")
        yield from (Line(f"  {text}", tone=tone) for text in texts)
