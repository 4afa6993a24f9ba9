"""Where work was paused: HANDOFF.json, or else a pause note that nothing has outdated."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta

from gsd_tui.layouts.gsd.handoff_file import HandoffFile, read_handoff
from gsd_tui.layouts.gsd.names import FOLDER, PAUSE_NOTE, folder_name, is_pause_note
from gsd_tui.layouts.gsd.plan_head import head_of
from gsd_tui.layouts.gsd.recent_work import recent_work
from gsd_tui.layouts.gsd.verification import changed_at
from gsd_tui.layouts.gsd.workstreams import root_of_pause
from gsd_tui.layouts.reading import Reading
from gsd_tui.markdown.tags import tag_text
from gsd_tui.model.errors import UnreadableFile
from gsd_tui.model.ids import PHASE_ID, phase_id
from gsd_tui.model.moments import CHECKOUT_SECONDS, ONE_SITTING, is_newer, moment_in
from gsd_tui.model.patterns import deferred
from gsd_tui.model.pauses import why_old
from gsd_tui.model.project import Handoff, Project

_BUILDS = deferred(rf"^(?:(?!verif|UAT).){{0,80}}?(?:discuss|plan|execute)-phase ({PHASE_ID})\b(?! --gaps)", re.I)
# Where GSD leaves the note of work that belongs to no phase.
_SIDE_WORK = ("spikes", "sketches", "deliberations")


def with_handoff(reading: Reading, root: str, project: Project, phase_notes: list[str]) -> Project:
    """An old HANDOFF.json is kept, since GSD would act on it. An old note is only a document."""
    shared, its_root = _handoff_file(reading, FOLDER, project)
    own = _handoff_file(reading, root, project)[0] if root != FOLDER else None
    notes = [note for path in (*phase_notes, *_other_notes(reading, root)) if (note := _note(reading, project, path))]
    if shared and its_root not in (root, None):
        in_json, notes = own, [note for note in notes if not _goes_with(note, shared)]
    elif own and shared:
        in_json = shared if its_root and is_newer(shared.written_at, own.written_at) else own
    else:
        in_json = own or shared
    notes = [note for note in notes if not _was_resumed(reading, root, project, note)]
    notes.sort(key=lambda note: note.written_at.timestamp() if note.written_at else 0, reverse=True)
    for found in (in_json, *notes):
        if found and not why_old(project, found):
            found = _with_commits(reading, found)
            if not why_old(project, found):
                return replace(project, handoff=found)
            in_json = in_json if found.is_note else found
    return replace(project, handoff=in_json)


def _handoff_file(reading: Reading, folder: str, project: Project) -> tuple[Handoff | None, str | None]:
    """With the planning root that it says it is from."""
    path = f"{folder}/HANDOFF.json"
    if not reading.files.exists(path):
        return None, None
    try:
        found = read_handoff(reading.files.read_text(path) or "", path)
    except UnreadableFile as error:
        reading.report(path, 1, error.reason)
        return Handoff(path, None, unreadable=True), None
    return _handoff(found, path, project), root_of_pause(reading, found)


def _handoff(found: HandoffFile, path: str, project: Project) -> Handoff:
    phase = _phase_named(project, found.phase or "")
    building = _BUILDS.search(found.action)
    before_building = building is not None and phase_id(building[1]) == phase
    return Handoff(path, phase, found.action, moment_in(found.timestamp), before_building=before_building)


def _goes_with(note: Handoff, shared: Handoff) -> bool:
    """A pause in no phase leaves its note beside its HANDOFF.json."""
    return note.path == f"{FOLDER}/{PAUSE_NOTE}" and not is_newer(note.written_at, shared.written_at)


def _other_notes(reading: Reading, root: str) -> Iterator[str]:
    # A step that may read only the planning folder has no use for a pause.
    if reading.files.guard is None and reading.files.exists(PAUSE_NOTE):
        yield PAUSE_NOTE
    for base in dict.fromkeys((root, FOLDER)):
        entries = reading.entries(base)
        for side in (entry for entry in list(entries) if entry.is_folder and entry.name in _SIDE_WORK):
            below = reading.entries(side.path)
            entries += below + [inner for entry in below if entry.is_folder for inner in reading.entries(entry.path)]
        yield from (entry.path for entry in entries if is_pause_note(entry.name))


def _note(reading: Reading, project: Project, path: str) -> Handoff | None:
    found = reading.parsed(path, _note_head)
    if found is None:
        return None
    home = next((phase for phase in project.phases if phase.path == path.rpartition("/")[0]), None)
    return found._replace(path=path, phase=home.id if home else _phase_named(project, found.phase or ""))


def _note_head(text: str) -> Handoff | None:
    keys, _ = head_of(text)
    if re.match("complete|done|resumed|resolved|superseded|shipped|closed", keys.text("status"), re.IGNORECASE):
        return None
    written_at = moment_in(keys.text("last_updated") or keys.text("paused_at") or keys.text("timestamp"))
    return Handoff("", keys.text("phase"), " ".join(tag_text(text, "next_action").split()), written_at)


def _phase_named(project: Project, spelling: str) -> str | None:
    """`3`, `03-login` and `Phase 3` all name phase 3."""
    if spelling.lower() in ("", "none", "null", "n/a"):
        return None
    return folder_name(spelling, {phase.id for phase in project.phases}).id


def _was_resumed(reading: Reading, root: str, project: Project, note: Handoff) -> bool:
    """Resuming leaves the note and rewrites STATE, so a STATE that was written later and does not name it ends it."""
    position = project.position
    if position.resume_file == note.path:
        return False
    saved_at = reading.files.modified_at(note.path) or 0
    # A checkout gives files their times in any order. A note that has the time of its writing has seen none.
    is_as_written = note.written_at is not None and abs(saved_at - note.written_at.timestamp()) < CHECKOUT_SECONDS
    is_order_known = is_as_written or re.match(r"(?:session )?resumed", position.stopped_at, re.IGNORECASE)
    return (reading.files.modified_at(f"{root}/STATE.md") or 0) > saved_at + (0 if is_order_known else CHECKOUT_SECONDS)


def _with_commits(reading: Reading, handoff: Handoff) -> Handoff:
    recent = recent_work(reading.files)
    if recent is None:
        return handoff
    # What was left unsaved is often committed just after the pause.
    since = changed_at(reading.files, [handoff.path])[handoff.path] + ONE_SITTING.total_seconds()
    if handoff.written_at:
        # A copy is newer than the pause. A model's timestamp may be in local time, or give only the day.
        since = min(since, (handoff.written_at + timedelta(days=1)).timestamp())
    built = (commit for commit in recent.last_of_phases if commit.at > since and (commit.phase or not handoff.phase))
    return handoff._replace(committed_since=frozenset(commit.phase or "" for commit in built))
