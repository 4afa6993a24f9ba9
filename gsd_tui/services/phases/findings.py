"""The static review. It reads the tasks' resolved files and the tests near them, and nothing else."""

from collections.abc import Iterator

from gsd_tui.model import code_smells
from gsd_tui.model.errors import GsdError, UnreadableFile
from gsd_tui.model.paths import is_under
from gsd_tui.model.phase import Phase
from gsd_tui.model.task import Task, TaskState
from gsd_tui.model.work import Step
from gsd_tui.services.dialog import Line
from gsd_tui.services.phases.nearby_tests import NearbyTests
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.files import ProjectFiles

MAX_SHOWN_IN_A_FILE = 10


def static_review(workspace: Workspace, phase: Phase) -> tuple[list[Line], int]:
    """The findings, and how many files they are about."""
    layout = workspace.layout.tasks
    preparing = workspace.files.guarded(layout.guard(Step.PREPARER, phase))
    findings: list[Line] = []
    owners: dict[str, Task] = {}
    removed: set[str] = set()
    for task in phase.tasks:
        if task.state is TaskState.SKIPPED:
            continue
        findings += _task_findings(task)
        try:
            spec = layout.spec(workspace.files, phase, task)
            context = layout.context(preparing, task, spec, "none", save=False)
        except GsdError as error:
            findings.append(_finding(task.path, task.line, f"the files of {task.id} are unknown: {error.message}"))
            continue
        removed.update(spec.deletes)
        # A file counts as missing only if a completed task names it.
        owners |= {path: task for path in context.files if path not in owners or not task.is_open}
    tests = NearbyTests(workspace.files)
    paths = sorted(path for path in owners if not is_under(path, workspace.layout.folder))
    for path in paths:
        if workspace.files.exists(path):
            findings += _file_findings(workspace.files, tests, path)
        elif not (owners[path].is_open or path in removed):
            task = owners[path]
            findings.append(_finding(task.path, task.line, f"missing file: {path}, which {task.id} names", "bad"))
    return findings, len(paths)


def _task_findings(task: Task) -> Iterator[Line]:
    if task.is_open:
        yield _finding(task.path, task.line, f"{task.id} is still open ({task.state})")
    elif not task.summary_path:
        yield _finding(task.path, task.line, f"{task.id} was closed without evidence")


def _file_findings(files: ProjectFiles, tests: NearbyTests, path: str) -> Iterator[Line]:
    try:
        text = files.read_text(path) or ""
    except UnreadableFile as error:
        yield _finding(path, 1, f"not reviewed: it {error.reason}")
        return
    if not text.removeprefix("\ufeff").strip():
        if not code_smells.may_be_empty(path):
            yield _finding(path, 1, "empty file", "bad")
        return
    smells = code_smells.findings(path, text)
    for smell, line, quoted in smells[:MAX_SHOWN_IN_A_FILE]:
        yield _finding(path, line, f"{smell}: {quoted}", "warn" if smell is code_smells.Smell.TODO else "bad")
    if rest := smells[MAX_SHOWN_IN_A_FILE:]:
        kinds = ", ".join(dict.fromkeys(found.smell for found in rest))
        yield _finding(path, rest[0].line, f"and {len(rest)} more from here on ({kinds})")
    if not any(found.smell is code_smells.Smell.STUB for found in smells) and code_smells.is_stub(path, text):
        yield _finding(path, 1, "stub: the file does nothing yet", "bad")
    if tests.lacks_test(path, text):
        yield _finding(path, 1, "no test: none nearby is named after it or imports it")


def _finding(path: str, line: int, text: str, tone: str = "warn") -> Line:
    return Line(f"FINDING {path}:{line} {text}", path, line, tone)
