"""What a SUMMARY, ours or GSD's, says about the work that it records."""

import re
from contextlib import suppress
from datetime import date

from gsd_tui.layouts.report_text import one_liner, parsed_report
from gsd_tui.markdown import lists
from gsd_tui.markdown.document import Document
from gsd_tui.markdown.frontmatter import frontmatter
from gsd_tui.model.phase import Phase
from gsd_tui.model.task import Task
from gsd_tui.model.work import TaskResult
from gsd_tui.store.files import ProjectFiles

_COMPLETED = re.compile(r"""\n {0,4}completed(?:[_-](?:date|at))?: *["']?(\d{4}-\d\d-\d\d)""")


def provided_to(files: ProjectFiles, phase: Phase, task: Task) -> tuple[tuple[str, tuple[str, ...]], ...]:
    """By id, what each finished plan that the task depends on has given it."""
    return tuple(
        (other.id, files.parsed(other.summary_path, _provided) or (other.title,))
        for other in phase.tasks
        if other.id in task.depends_on and other.summary_path
    )


def _provided(text: str) -> tuple[str, ...]:
    report = parsed_report(text)
    return report.provides or tuple(filter(None, [report.one_liner]))


def task_result(text: str) -> TaskResult:
    document = Document(text)
    keys = frontmatter(document)
    verdict = document.section("verdict$") if keys.text("proof") else None
    reasons = lists.items(document, verdict.line, verdict.end) if verdict else []
    named = "\n".join(document.body(section) for section in document.sections("(?:task )?commits?$"))
    return TaskResult(
        one_liner=keys.text("one_liner") or one_liner(document).replace("&#42;", "*").replace("&lt;", "<"),
        verdict=keys.text("proof"),
        reasons=tuple(item.text for item in reasons),
        completed=completion_date(text),
        commits=tuple(dict.fromkeys(re.findall(r"\b[0-9a-f]{7,40}\b", named))),
    )


def completion_date(text: str) -> date | None:
    """The key stands at the top level or under `metrics`, and parsing all the YAML for it would be slow."""
    with suppress(ValueError):
        if match := _COMPLETED.search(text):
            return date.fromisoformat(match[1])
    return None
