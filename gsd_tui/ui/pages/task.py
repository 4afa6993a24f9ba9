"""The page of a task."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from gsd_tui.model.jobs import Job
from gsd_tui.model.phase import Phase
from gsd_tui.model.selection import doubt_about
from gsd_tui.model.task import Task, TaskState
from gsd_tui.model.text import revealed
from gsd_tui.model.words import task_look
from gsd_tui.ui.draw.blocks import Block, Place, bullets, gap, key_row, paragraph, plain_lines, prose, section
from gsd_tui.ui.draw.code import SHELL, code_blocks
from gsd_tui.ui.pages.parts import Page, badge, facts, link

if TYPE_CHECKING:
    from gsd_tui.services.loop.preview import TaskPreview

_CACHE_TONES = {"fresh": "good", "stale": "warn"}


def task_page(phase: Phase, task: Task, jobs: Sequence[Job], preview: "TaskPreview | None") -> Page:
    words = (
        f"phase {phase.id}",
        f"wave {task.wave}" if any(other.wave > 1 for other in phase.tasks) else "",
        task.priority and f"{task.priority} priority",
        f"after {', '.join(task.depends_on)}" if task.depends_on else "",
        ", ".join(task.requirements),
    )
    blocks = [paragraph((task.title, "title")), facts(badge(task_look(task)), words), *_state_note(phase, task)]
    for job in jobs:
        blocks += section("Job", _job(job), [(job.status or "unusable", "warn" if not job.fault else "bad")])
    if preview:
        documents = [Place(task.path, task.line)]
        documents += [Place(task.summary_path)] if task.summary_path and task.summary_path != task.path else []
        blocks += _work(task, preview)
        blocks += section("Documents", (link(place, place.path.rpartition("/")[2]) for place in documents))
    return Page(f"Task {task.id}", blocks)


def _state_note(phase: Phase, task: Task) -> list[Block]:
    if task.reason and task.is_open:
        tone = "bad" if task.state is TaskState.BLOCKED and not task.awaits else "warn"
        return [gap(), paragraph(("It cannot start: ", f"bold {tone}"), (task.reason, tone))]
    if doubt := doubt_about(phase, task):
        return [gap(), paragraph((f"It has no summary, but {doubt}. Run it, or record it as done.", "warn"))]
    if task.state is TaskState.IN_PROGRESS:
        return [
            gap(),
            key_row([("o", "edit its files"), ("y", "copy its brief"), ("r", "go on and test it")]),
        ]
    return []


def _job(job: Job) -> Iterator[Block]:
    fields = {
        "Fault": job.fault,
        "Id": " on ".join(filter(None, (job.job_id, job.backend))),
        "Submitted": job.submitted_at,
        "Expects": ", ".join(job.expected_artifacts),
        "Checked by": revealed(job.verification_command),
        "Details": job.terminal_details,
    }
    for name, value in fields.items():
        yield from [paragraph((value, ""), first=[(f"{name:<11}", "muted")])] if value else []
    yield link(Place(job.path))


def _work(task: Task, preview: "TaskPreview") -> list[Block]:
    spec, error = preview.spec, preview.error
    objective = " ".join(spec.objective.split("\n\n")[0].split())
    missing = [paragraph(("None, so the task cannot be run.", "bad"))] if task.is_open and not error else []
    checkpoints = [part.name or part.checkpoint for part in spec.parts if part.checkpoint]
    return [
        *([gap(), paragraph((f"{error.title}: {error.message}", "bad")), *plain_lines(error.hint)] if error else []),
        *([gap(), prose(objective)] if objective.rstrip(".") not in ("", task.title) else []),
        *section("Acceptance", list(bullets(spec.acceptance)) or missing),
        *([] if error else _files(task, preview)),
        *section("Commands", _commands(preview)),
        *section("Checkpoints", bullets(checkpoints, ("◆ ", "warn"))),
    ]


def _files(task: Task, preview: "TaskPreview") -> list[Block]:
    context = preview.context
    files = [paragraph((path, ""), first=[("• ", "muted")]).at(Place(path)) for path in context.files]
    files += [paragraph((glob, ""), first=[("• ", "muted")]) for glob in context.admits]
    files += [paragraph((f"and {context.cut} more that were cut", "warn"))] if context.cut else []
    files += bullets((problem.message for problem in context.problems), ("! ", "warn"))
    tone = _CACHE_TONES.get(preview.cache) if task.is_open else None
    cache = [(f"cache {preview.cache}", tone)] if tone else []
    return section("Files", files or [paragraph(("It names none.", "muted"))], cache)


def _commands(preview: "TaskPreview") -> Iterator[Block]:
    for offer in preview.commands:
        yield from code_blocks(revealed(offer.command.text), "" if offer.optional else SHELL, [("$ ", "muted")])
