"""The page of a task."""

import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

from gsd_tui.model.jobs import Job, JobStatus
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Project
from gsd_tui.model.run_summary import RunSummary
from gsd_tui.model.task import Task, TaskState
from gsd_tui.model.text import revealed, shortened
from gsd_tui.model.words import run_look, task_look
from gsd_tui.services.details import jobs_of, run_receipt, task_details, task_result
from gsd_tui.services.watching import View
from gsd_tui.services.workspace import Workspace
from gsd_tui.ui.draw.blocks import Block, Place, bullets, gap, key_row, paragraph, plain_lines, prose, section
from gsd_tui.ui.draw.code import SHELL, code_blocks
from gsd_tui.ui.pages.activity import commit_row
from gsd_tui.ui.pages.parts import Page, badge, facts, link
from gsd_tui.ui.pages.runs import run_section, shown_run

if TYPE_CHECKING:
    from gsd_tui.services.loop.preview import TaskPreview

_JOB_WORDS: dict[str | None, str] = {JobStatus.FINISHED: "finished, not verified"}
_LONGEST_TITLE = 240
_MAY_BE_AT_WORK_SECONDS = 6 * 3600
_CACHE_TONES = {"fresh": "good", "stale": "warn"}


def task_outline(phase: Phase, task: Task, run: RunSummary | None) -> Page:
    """The top of the page, which needs neither a file nor the Markdown parser."""
    words = (
        f"phase {phase.id}",
        f"wave {task.wave}" if any(other.wave > 1 for other in phase.tasks) else "",
        task.priority and f"{task.priority} priority",
        f"after {', '.join(task.depends_on)}" if task.depends_on else "",
        ", ".join(task.requirements),
    )
    look = run_look(run) if run else task_look(task)
    blocks = [
        paragraph((shortened(task.title, _LONGEST_TITLE), "title")),
        facts(badge(look), words),
        *([] if run else _state_note(phase, task)),
    ]
    return Page(f"Task {task.id}", blocks)


def task_page(view: View, project: Project, phase: Phase, task: Task) -> Page:
    workspace, run = view.workspace, shown_run(view.board, task)
    page = task_outline(phase, task, run)
    blocks = page.blocks
    if run:
        blocks += run_section(view.board, run, run_receipt(workspace, run))
    if task.state is TaskState.COMPLETED:
        from gsd_tui.ui.pages.result import result_section

        landed = None if run else view.board.run_of(task.key)
        blocks += result_section(task_result(workspace, task), landed)
    blocks += section("Commits so far", map(commit_row, task.commits))
    for job in jobs_of(project, phase, task):
        blocks += section("Job", _job(job), [(_JOB_WORDS.get(job.status, job.status or "unusable"), "warn")])
    documents = [Place(task.path, task.line)]
    documents += [Place(task.summary_path)] if task.summary_path and task.summary_path != task.path else []
    blocks += _work(task, task_details(workspace, phase, task))
    blocks += section("Documents", (link(place, place.path.rpartition("/")[2]) for place in documents))
    return page


def diff_page(workspace: Workspace, task: Task) -> Page:
    from gsd_tui.ui.pages.result import diff_page_blocks

    return Page(f"Diff of {task.id}", diff_page_blocks(task_result(workspace, task)))


def _state_note(phase: Phase, task: Task) -> list[Block]:
    if task.reason and task.is_open:
        tone = "bad" if task.state is TaskState.BLOCKED and not task.awaits else "warn"
        return [gap(), paragraph(("It cannot start: ", f"bold {tone}"), (task.reason, tone))]
    if task.commits and not task.run:
        is_fresh = time.time() - task.commits[-1].at < _MAY_BE_AT_WORK_SECONDS
        note = paragraph(
            ("It has commits and no summary." + " An agent may still be at work on it." * is_fresh, "warn")
        )
        return [
            gap(),
            note,
            key_row([("r", "go on from them"), ("b", "test and record them"), ("D", "see their diff")]),
        ]
    if doubt := phase.doubt_about(task):
        return [gap(), paragraph((f"It has no summary, but {doubt}. Run it, or record it as done.", "warn"))]
    if task.state is TaskState.IN_PROGRESS:
        keys = [("o", "edit its files"), ("y", "copy its brief"), ("D", "see your diff"), ("r", "go on and test it")]
        return [gap(), key_row(keys)]
    return []


def _job(job: Job) -> Iterator[Block]:
    fields = {
        "Fault": job.fault,
        "Id": " on ".join(filter(None, (job.job_id, job.backend))),
        "Submitted": job.submitted_at,
        "Expects": ", ".join(job.expected_artifacts),
        "Verified by": revealed(job.verification_command),
        "Details": job.terminal_details,
    }
    for name, value in fields.items():
        yield from [paragraph((value, ""), first=[(f"{name:<13}", "muted")])] if value else []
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
