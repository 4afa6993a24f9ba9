"""The beginning of a run: the project as it was, the terms of the task, and the work that was done before."""

from datetime import UTC, datetime
from pathlib import Path

from gsd_tui.model.proof import Cause, Reason
from gsd_tui.model.run import Concern
from gsd_tui.model.task import TaskState
from gsd_tui.model.text import one_line, shortened
from gsd_tui.model.work import Step
from gsd_tui.runners import git, git_log
from gsd_tui.runners.git_folder import git_folder
from gsd_tui.runners.trees.start import Start
from gsd_tui.services.dialog import Progress
from gsd_tui.services.record.history import ask_about_commits, start_commit, work_in_commits
from gsd_tui.services.runs.assignment import kept_paths, step_guard
from gsd_tui.services.runs.file_rules import is_listed, task_work
from gsd_tui.services.runs.record import Beginning, Term
from gsd_tui.services.runs.run import Run

_COMMITTED = "committed for this task before the run began"


def begin(run: Run) -> None:
    """The beginning is saved last: it is what says that the run has a start."""
    workspace, root = run.workspace, run.workspace.root
    committed = work_in_commits(workspace, run.task) if run.phase else []
    # With nobody there, such a task runs only if the owner has named it.
    if committed and run.has_implementer and run.audience.dialog and not (run.given.go_on or run.given.prior_work):
        run.given.prior_work = ask_about_commits(workspace, run.dialog, run.task) == "test"
    _mark_started(run)
    run.dialog.emit(Progress("Recording the baseline"))
    run.trees.start = Start.keep(root, run.folder, kept_paths(workspace, run.context))
    run.trees.start_is_new = True
    if committed:
        _start_earlier(run, start_commit(workspace, run.task), committed)
        run.scope.accepted |= {path: _COMMITTED for path in committed if not is_listed(run.context, path)}
    run.record.beginning = Beginning(at=datetime.now(UTC), branch=current_branch(root), terms=terms(run))
    run.save()


def _mark_started(run: Run) -> None:
    workspace, layout, phase = run.workspace, run.workspace.layout.tasks, run.phase
    if phase is None:
        return
    if not run.given.roadmap_backed_up:
        layout.back_up(workspace.files, None)
    layout.back_up(workspace.files, phase)
    if run.task.state is not TaskState.IN_PROGRESS:
        guard = step_guard(workspace, Step.COMPLETE, phase)
        workspace.commit(
            f"start {run.task.id}", lambda change: layout.mark_started(change, phase, run.task), guard=guard
        )


def current_branch(root: Path) -> str:
    """Empty outside git."""
    return git_log.branch(root) or ("no branch" if git_folder(root) else "")


def _start_earlier(run: Run, commit: str, paths: list[str]) -> None:
    """These files are taken as of the commit, so that the control lacks their work. All others stay as they are."""
    if commit:
        then = Start.of_commit(run.workspace.root, run.folder, commit, kept_paths(run.workspace, run.context))
        run.trees.start, run.trees.start_is_new = then.caught_up(keeping=paths), False


def uncommitted_work(run: Run) -> list[str]:
    paths = (line[3:] for line in git.uncommitted(run.workspace.root))
    planning = run.workspace.layout.folder + "/"
    return [path for path in paths if is_listed(run.context, path) or not (run.phase or path.startswith(planning))]


def count_prior_work(run: Run) -> None:
    """The owner says that the work was done before the run began. Git shows which work that is, if anything does."""
    workspace = run.workspace
    committed = work_in_commits(workspace, run.task) if run.phase else []
    shown = sorted({*committed, *uncommitted_work(run)})
    if shown and not run.trees.copy and shown != run.scope.prior_work:
        before = start_commit(workspace, run.task) if committed else ""
        head = git.answer(workspace.root, "rev-parse", "--quiet", "--verify", "HEAD")
        _start_earlier(run, before or head, [*shown, *task_work(run).paths])
    run.scope.prior_work = shown or [path for path in run.trees.start.paths if is_listed(run.context, path)]
    run.save()


def terms(run: Run) -> list[Term]:
    spec = run.spec
    commands = [*(text for part in spec.parts for text in part.commands), run.settings.test_command]
    stops = [*(part.name for part in spec.parts if part.checkpoint), *spec.preconditions]
    return [
        *(Term(kind="command", text=text) for text in commands if text),
        *(Term(kind="file", text=path) for path in spec.files),
        *(Term(kind="criterion", text=text) for text in spec.acceptance),
        *(Term(kind="checkpoint", text=text) for text in stops),
    ]


def changed_terms(run: Run) -> list[Concern]:
    """A term that was only added makes the task no easier, unless it is a command, which may be its only evidence."""
    before, now = run.record.beginning.terms if run.record.beginning else None, terms(run)
    if before is None:
        return []
    lost = [("lost", term) for term in before if term not in now]
    gained = [("gained", term) for term in now if term not in before and term.kind == "command"]
    return [
        Concern(
            f"During the run the task {verb} the {term.kind} `{shortened(one_line(term.text), 200)}`", run.task.path
        )
        for verb, term in dict.fromkeys([*lost, *gained])
    ]


def reasons_from_terms(run: Run) -> list[Reason]:
    """Whoever works in the project can edit the plan. An implementer in a copy cannot, so then the owner did."""
    cause = Cause.REMARK if run.trees.copy else Cause.REVIEW
    return [Reason(cause, concern.text, concern.path) for concern in changed_terms(run)]
