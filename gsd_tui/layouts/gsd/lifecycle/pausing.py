"""Pausing: HANDOFF.json, the pause note beside it, and STATE's session lines."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from gsd_tui.layouts.gsd.edits import dates, state
from gsd_tui.layouts.gsd.edits.folders import free_path, phase_folder
from gsd_tui.layouts.gsd.edits.own_words import is_stock, own_words
from gsd_tui.layouts.gsd.edits.pending import project_after
from gsd_tui.layouts.gsd.edits.rewriting import rewrite, with_history
from gsd_tui.layouts.gsd.handoff_file import HandoffFile, read_handoff
from gsd_tui.layouts.gsd.names import FOLDER, PAUSE_NOTE, is_pause_note
from gsd_tui.layouts.gsd.workstreams import root_of_pause
from gsd_tui.layouts.lifecycle_format import Pausing
from gsd_tui.layouts.reading import Reading
from gsd_tui.markdown.blocks import text_lines, with_block
from gsd_tui.markdown.document import Document, split_lines
from gsd_tui.markdown.frontmatter import quoted, scalar, with_key
from gsd_tui.markdown.inline import as_text
from gsd_tui.markdown.tags import tag_text, tags
from gsd_tui.model.errors import SpecGap
from gsd_tui.model.ids import padded
from gsd_tui.model.jobs import Job
from gsd_tui.model.pauses import handoff_is_live
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Project
from gsd_tui.model.selection import open_jobs
from gsd_tui.model.task import Task, TaskState
from gsd_tui.store.change import Change

# The keys of a handoff, and of its entries, that hold nobody's wording.
_MECHANICAL = ("version", "timestamp", "status", "phase", "phase_dir", "async_jobs", "uncommitted_files", "id", "type")
_TASK_STATUS = {TaskState.COMPLETED: "done", TaskState.IN_PROGRESS: "in_progress", TaskState.WAITING: "in_progress"}


def pause(change: Change, root: str, where: Pausing) -> list[str]:
    now, project = datetime.now(UTC), project_after(change, root)
    # A note at the top of `.planning/` stops GSD's own next step, so a phase gets its folder now.
    phase = where.phase and replace(where.phase, path=phase_folder(change.files, root, where.phase))
    note_path, path = f"{phase.path if phase else root}/{PAUSE_NOTE}", handoff_path(project) or f"{root}/HANDOFF.json"
    earlier = _earlier_handoff(change, root, path)
    fresh = HandoffFile(_snapshot(project, phase, where, now))
    goes_on = (handoff_path(project) is not None and handoff_is_live(project)) or earlier.phase == fresh.phase
    notes = "\n\n".join(dict.fromkeys(filter(None, (earlier.notes * goes_on, where.note))))
    handoff = (earlier if goes_on else HandoffFile()).updated(**fresh.keys, context_notes=notes)
    titles = quoted_titles(project)
    state_path = f"{root}/STATE.md"
    # An agent would take two states in one note for one. So the earlier goes to STATE, which keeps earlier positions.
    superseded = _plain_state(change.read(note_path) or "") if change.read(state_path) is not None else ""
    keep_sentences(change, state_path, [("state at the last pause", superseded)], titles)
    ours = [*titles, *split_lines(superseded)]
    rewrite(change, note_path, lambda text: _with_pause(text, handoff, ours), start="", ours=ours)
    keep_sentences(change, note_path, [said for said in sentences(earlier) if said not in sentences(handoff)], titles)
    stopped_at = f"Paused in phase {phase.id}" if phase else "Paused"
    rewrite(change, state_path, lambda old: state.with_session(Document(old), stopped_at, now, note_path).text)
    change.write(path, handoff.as_json())
    return [path, note_path]


def _earlier_handoff(change: Change, root: str, path: str) -> HandoffFile:
    """What the pause would replace. It need not be the project's handoff: a newer note may stand in for that."""
    text = change.read(path)
    if text is None:
        return HandoffFile()
    earlier = read_handoff(text or "{}", path)
    its_root = root_of_pause(Reading(change.files), earlier)
    if path == f"{FOLDER}/HANDOFF.json" and its_root not in (root, None):
        raise SpecGap(f"{path} holds the pause of {its_root}", "Resume that work first, or move the file there.")
    return earlier


def retire_notes(change: Change, project: Project, phase: Phase) -> None:
    """A closed phase has no pause note. One with people's words in it stays, under a name that resumes nothing."""
    titles = quoted_titles(project)
    for entry in change.files.entries(phase.path) if phase.path else ():
        if is_pause_note(entry.name):
            if all(is_stock(line, titles) for line in split_lines(change.read(entry.path) or "")):
                change.delete(entry.path)
            else:
                change.move(entry.path, free_path(change, f"{phase.path}/{padded(phase.id)}-PAUSE-NOTE.md"))


def is_written_by_pause(path: str) -> bool:
    return f"{FOLDER}/" in path and path.endswith(("/HANDOFF.json", f"/{PAUSE_NOTE}", "/STATE.md"))


def handoff_path(project: Project) -> str | None:
    """A pause note may stand in for the handoff, but is not one."""
    return project.handoff.path if project.handoff and not project.handoff.is_note else None


def quoted_titles(project: Project) -> list[str]:
    """All that a pause of ours says, besides bookkeeping and the user's note."""
    tasks = [task for phase in project.live_phases for task in phase.tasks]
    return [*(phase.title for phase in project.phases), *(f"{task.id} {task.short_title}" for task in tasks)]


def sentences(handoff: HandoffFile) -> list[tuple[str, str]]:
    """Each text that someone may have written into it, with its key. Keys that GSD does not know count too."""
    return [(key, text) for key, value in handoff.keys.items() if key not in _MECHANICAL for text in _texts(value)]


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        yield from (text for key, inner in value.items() if key not in _MECHANICAL for text in _texts(inner))
    elif isinstance(value, list | tuple):
        yield from (text for inner in value for text in _texts(inner))
    elif isinstance(value, str):
        yield value


def keep_sentences(change: Change, path: str, leaving: Sequence[tuple[str, str]], titles: Collection[str]) -> None:
    """JSON keeps no history, so what people wrote into a handoff that goes is quoted in a file that stays."""

    def kept(text: str) -> str:
        there = own_words(text)
        lost = [(key, said) for key, said in leaving if own_words(said) not in there and not is_stock(said, titles)]
        lines = (f"{key.replace('_', ' ').capitalize()}: {said}" for key, said in lost)
        return with_history(text, [line for whole in lines for line in split_lines(whole)])

    rewrite(change, path, kept, start="" if kept("") else None)


def _snapshot(project: Project, phase: Phase | None, where: Pausing, now: datetime) -> dict[str, object]:
    """A handoff's tasks are the phase's plans here."""
    tasks = [task for task in phase.tasks if task.state is not TaskState.SKIPPED] if phase else []
    number = next((at for at, task in enumerate(tasks, 1) if task.id == where.task), None)
    plan = tasks[number - 1].id.rpartition("-")[2] if number else None
    action = f"Run {where.command}" + (f", from plan {where.task}" if where.task else "")
    return {
        "timestamp": dates.timestamp(now),
        "status": "paused",
        "phase": phase.id if phase else None,
        "phase_name": phase.title if phase else None,
        "phase_dir": phase.path if phase else None,
        "plan": int(plan) if plan and plan.isdecimal() else plan,
        "task": number,
        "total_tasks": len(tasks),
        "completed_tasks": [_task_entry(at, task) for at, task in enumerate(tasks, 1) if not task.is_open],
        "remaining_tasks": [_task_entry(at, task) for at, task in enumerate(tasks, 1) if task.is_open],
        "async_jobs": [_job_entry(job) for job in open_jobs(project)],
        "uncommitted_files": [*where.uncommitted],
        "next_action": action if where.command else "Nothing is ready to run",
    }


def _task_entry(number: int, task: Task) -> dict[str, object]:
    return {
        "id": number,
        "name": f"{task.id} {task.short_title}",
        "status": _TASK_STATUS.get(task.state, "not_started"),
    }


def _job_entry(job: Job) -> dict[str, object]:
    return {
        "manifest": job.path,
        "job_id": job.job_id,
        "backend": job.backend,
        "status": job.status,
        "submitted_at": job.submitted_at,
        "expected_artifacts": [*job.expected_artifacts],
        "submit_command": job.submit_command,
        "verification_command": job.verification_command,
        "resume_command": job.resume_command,
    }


def _plain_state(note: str) -> str:
    """Nothing for one with a table or a heading, which may hold an anti-pattern and must stay."""
    text = tag_text(note, "current_state")
    return "" if re.search(r"^ *[#|]", text, re.MULTILINE) else text


def _with_pause(text: str, handoff: HandoffFile, titles: Collection[str]) -> str:
    """Sets what a pause knows. All else in an earlier note stays, its anti-patterns above all."""
    document = Document(text or "---\n---\n")
    keys = {"phase": handoff.phase_dir.rpartition("/")[2] or handoff.phase, "status": "paused"}
    for key, value in keys.items():
        document = with_key(document, key, scalar(value)) if value else document
    document = with_key(document, "last_updated", quoted(handoff.timestamp))
    where = f"Paused in phase {handoff.phase}: {handoff.phase_name}" if handoff.phase else "Paused between phases"
    blocks: Mapping[str, list[str]] = {
        "current_state": [as_text(where)],
        "completed_work": [f"- {as_text(task)}" for task in handoff.completed],
        "remaining_work": [f"- {as_text(task)}" for task in handoff.remaining],
        "next_action": text_lines(handoff.action),
        **({"pause_note": [f"At {handoff.timestamp}:", *text_lines(handoff.notes)]} if handoff.notes else {}),
    }
    for name, lines in blocks.items():
        document = _with_tag(document, name, lines, titles)
    return document.text


def _with_tag(document: Document, name: str, lines: list[str], titles: Collection[str]) -> Document:
    """Our lines come first. What people wrote into the block may still be open, and stays below them."""
    text = document.text
    old = next((tag for tag in tags(text, name) if tag.closed), None)
    if old is None:
        return with_block(document, len(document.lines), [f"<{name}>", *(lines or ["None."]), f"</{name}>"])
    earlier = [line for line in split_lines(old.body.strip("\r\n")) if not line or line not in lines]
    is_ours = [is_stock(line, titles) for line in earlier]
    # Below a person's first line, a line of plain words may be a row of their table or the end of their sentence.
    first = [*is_ours, False].index(False)
    # An earlier note keeps the line that dates it.
    theirs = "\n".join(earlier[0 if name == "pause_note" and first < len(earlier) else first :]).strip("\n")
    body = "\n\n".join(filter(None, ("\n".join(lines), theirs))) or "None."
    body = f"\n{body}\n".replace("\n", "\r\n" if "\r\n" in text else "\n")
    return Document(text[: old.inner] + body + text[old.inner + len(old.body) :])
