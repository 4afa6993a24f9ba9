"""Going on after a pause. The handoff is read and removed under one lock, so only one process ever gets it."""

from datetime import UTC, datetime

from gsd_tui.layouts.gsd.edits import state
from gsd_tui.layouts.gsd.edits.pending import project_after
from gsd_tui.layouts.gsd.edits.rewriting import rewrite
from gsd_tui.layouts.gsd.edits.state_fields import POSITION, SESSION, with_existing_field
from gsd_tui.layouts.gsd.handoff_file import HandoffFile, read_handoff
from gsd_tui.layouts.gsd.lifecycle.pausing import handoff_path, keep_sentences, quoted_titles, sentences
from gsd_tui.layouts.gsd.pause_note import note_paths
from gsd_tui.layouts.lifecycle_format import Resumed
from gsd_tui.markdown.document import Document, split_lines
from gsd_tui.markdown.frontmatter import frontmatter, with_key
from gsd_tui.model.actions import Remedy
from gsd_tui.model.actions.lifecycle import Resume
from gsd_tui.model.errors import SpecGap, UnreadableFile
from gsd_tui.model.pauses import why_old
from gsd_tui.model.project import Handoff, Project
from gsd_tui.store.change import Change


def resume(change: Change, root: str) -> Resumed:
    project = project_after(change, root)
    found, path = _paused(change, root, project), handoff_path(project)
    handoff = _read(change, path) if path else HandoffFile({"phase": found.phase})
    notes = list(dict.fromkeys([*([] if path else [found.path]), *_notes(change, root, project, found.phase)]))
    outdated = why_old(project, found)
    stopped_at = f"Resumed phase {handoff.phase}" if handoff.phase and not outdated else "Resumed"
    state_path = f"{root}/STATE.md"
    if path:
        # A note at the top may be another workstream's.
        beside = (note for note in notes if note.startswith((f"{root}/", path.removesuffix("HANDOFF.json"))))
        keep_sentences(change, next(beside, state_path), sentences(handoff), quoted_titles(project))
    for note in (edit.path for edit in change.edits if edit.path in notes):
        # A note that is newer than STATE would pass for a new pause.
        rewrite(change, note, lambda text: with_key(Document(text), "status", "resumed").text)
    rewrite(change, state_path, lambda text: _resumed(Document(text), project, stopped_at).text)
    if path:
        change.delete(path)
    return Resumed(
        phase=handoff.phase,
        phase_name=handoff.phase_name,
        timestamp=handoff.timestamp,
        why_old=outdated,
        action=handoff.action,
        remarks=handoff.notes,
        completed=handoff.completed,
        remaining=handoff.remaining,
        blockers=handoff.blockers,
        human_actions=handoff.human_actions,
        decisions=handoff.decisions,
        uncommitted=handoff.uncommitted_files if path else None,
        notes=notes,
    )


def discard(change: Change, root: str) -> str:
    """The pause goes, and what people wrote in it stays in STATE."""
    project = project_after(change, root)
    found, state_path = _paused(change, root, project), f"{root}/STATE.md"
    text = ""
    try:
        text = change.read(found.path) or ""
        said = sentences(read_handoff(text, found.path))
    except UnreadableFile:
        said = [("discarded pause", line) for line in split_lines(text)]
    keep_sentences(change, state_path, said, quoted_titles(project))
    change.delete(found.path)
    return found.path


def _paused(change: Change, root: str, project: Project) -> Handoff:
    if project.handoff is None:
        notes = _notes(change, root, project, project.position.phase)
        hint = "Work is not paused, or has been resumed already." + "".join(f" A note is in {path}." for path in notes)
        raise SpecGap("there is no handoff", hint)
    return project.handoff


def _read(change: Change, path: str) -> HandoffFile:
    try:
        return read_handoff(change.read(path) or "", path)
    except UnreadableFile as error:
        remedy = Remedy("discard it", Resume(discard=True), "d")
        raise UnreadableFile(path, error.reason, "Repair the file, or do without it.", remedy) from error


def _notes(change: Change, root: str, project: Project, phase_id: str | None) -> list[str]:
    phase = project.find_phase(phase_id)
    return note_paths(change.files, root, phase.path if phase else None)


def _resumed(document: Document, project: Project, stopped_at: str) -> Document:
    document = with_key(document, "paused_at", None)
    for section in (SESSION, POSITION):
        document = with_existing_field(document, section, "paused at", lambda _: None)
    if frontmatter(document).text("status").lower() == "paused" and project.current_phases:
        document, phase = state.moved_on(document, project)
        document = state.at_phase(document, phase) if phase else document
    return state.with_session(document, stopped_at, datetime.now(UTC))
