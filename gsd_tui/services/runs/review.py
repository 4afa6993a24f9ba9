"""What the owner does with a run that waits, has failed or has landed."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from gsd_tui.model.actions import ASK, Remedy, Retry
from gsd_tui.model.actions.loop import AcceptRun, QuickTask, RejectRun, RevertRun, RunTask, TakeRun
from gsd_tui.model.errors import Cancelled, GsdError, SpecGap, UsageError, Waiting
from gsd_tui.model.run import Accept, Concern, Drop, QuestionKind, Refuse, RunState, RunSummary
from gsd_tui.model.text import counted
from gsd_tui.model.work import Step
from gsd_tui.runners.trees.merging import merge_into_project, stage
from gsd_tui.runners.trees.tested import Testbed
from gsd_tui.runners.trees.work import Work
from gsd_tui.services.consent import Consent
from gsd_tui.services.dialog import Confirmation, Dialog, Hint, Line
from gsd_tui.services.record.commits import commit_reverted
from gsd_tui.services.run_index import is_owned, read_run_index, read_summary, run_folder
from gsd_tui.services.runs import engine
from gsd_tui.services.runs.assignment import step_guard
from gsd_tui.services.runs.audience import Audience, Given
from gsd_tui.services.runs.file_rules import named_among, task_work
from gsd_tui.services.runs.finding import find_run
from gsd_tui.services.runs.folder import LANDED_WORK, free_reserve, owning
from gsd_tui.services.runs.preparing import stored_assignment
from gsd_tui.services.runs.questions import owners_turn
from gsd_tui.services.runs.receipts import stored_record, viewed_run, work_of
from gsd_tui.services.runs.replies import post, posted
from gsd_tui.services.runs.run import Parked, Run
from gsd_tui.services.runs.taking import take_into_project
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.change import Change, FileEdit
from gsd_tui.store.disk import remove_file

_NO_CONSENT = Consent()


def accept(
    workspace: Workspace,
    dialog: Dialog,
    task: str,
    note: str = "",
    *,
    seen: str | None = None,
    always: bool = False,
    consent: Consent = _NO_CONSENT,
) -> None:
    """Says yes to what the run waits for, and lands it. A background run that needs a turn first is queued.

    `seen` is the id of the question that the owner has before them.
    """
    summary = find_run(workspace, task)
    if summary.state is RunState.LANDED:
        _mark_reviewed(workspace, dialog, summary)
        return
    question = stored_record(workspace, summary).question if summary.question else None
    if question is None and summary.question:
        # It was killed just after its answer had been taken.
        _go_on(workspace, dialog, summary, Given(confirm=consent.digests, yes=consent.yes))
        return
    if question is None:
        raise _nothing_to_accept(summary)
    if seen not in (None, question.id):
        raise Waiting(f"{summary.task} now waits for something else", question.title)
    if question.needs_words and not note.strip():
        raise Waiting(f"{summary.task} needs an answer in words", question.title, Remedy("answer", Retry(note=ASK)))
    reply = Accept(question.id, note.strip(), always)
    if question.kind is QuestionKind.PERMISSION:
        post(workspace.root, summary.key, reply)
        dialog.emit(Line(f"Allowed. {summary.task} goes on.", tone="good"))
        return
    given = Given(replies=[reply], confirm=consent.digests, yes=consent.yes)
    _go_on(workspace, dialog, summary, given)


def _go_on(workspace: Workspace, dialog: Dialog, summary: RunSummary, given: Given) -> None:
    """A run goes on as it was started: a background run's next turn is left to its batch."""
    defers_turns = stored_record(workspace, summary).policy.unattended
    try:
        engine.go_on(workspace, summary.key, Audience(dialog.cancel, dialog, given=given, defers_turns=defers_turns))
    except GsdError as error:
        error.remedies = tuple(_with_attestation_as_note(summary, error.remedies))
        raise
    if read_summary(run_folder(workspace.root, summary.key)).state is RunState.QUEUED:
        dialog.emit(Line(f"{summary.task} is queued for its implementer's next turn."))


def _with_attestation_as_note(summary: RunSummary, remedies: Sequence[Remedy]) -> Iterator[Remedy]:
    for remedy in remedies:
        is_attestation = isinstance(remedy.action, Retry) and remedy.action.attest is not None
        yield remedy._replace(action=AcceptRun(summary.task, note=ASK)) if is_attestation else remedy


def _nothing_to_accept(summary: RunSummary) -> SpecGap:
    task = summary.task
    if summary.state is RunState.FAILED:
        ways = (Remedy("finish it by hand", TakeRun(task), "o"), Remedy("reject it", RejectRun(task), "d"))
        return SpecGap(f"{task} failed, and cannot be accepted", "\n".join(summary.reasons), *ways)
    go_on = [Remedy("go on with it", RunTask(task), "r")] * (summary.state is RunState.STOPPED and bool(summary.phase))
    return SpecGap(f"{task} is {summary.state}, and waits for no answer", "", *go_on)


def _mark_reviewed(workspace: Workspace, dialog: Dialog, summary: RunSummary) -> None:
    with _owned(workspace, dialog, summary) as run:
        if ending := run.record.ending:
            run.record.notes += [f"Reviewed: {concern.text}" for concern in ending.concerns]
            ending.concerns = []
        run.save()
    dialog.emit(Line(f"{summary.task} has landed, and is marked as reviewed.", tone="good"))


def refuse(workspace: Workspace, task: str) -> None:
    """Says no to an agent's request for permission."""
    summary = find_run(workspace, task)
    question = stored_record(workspace, summary).question
    if question is None or summary.question is not QuestionKind.PERMISSION:
        raise SpecGap(f"{summary.task} asks for no permission")
    post(workspace.root, summary.key, Refuse(question.id))


@contextmanager
def _owned(workspace: Workspace, dialog: Dialog, summary: RunSummary) -> Iterator[Run]:
    with owning(run_folder(workspace.root, summary.key), summary.task):
        if (record := engine.owned_record(workspace, summary.key)) is None:
            raise SpecGap(f"{summary.task} has no run")
        run = Run(workspace, stored_assignment(workspace, record), record, Audience(dialog.cancel, dialog))
        run.trees.recover()
        try:
            yield run
        except Parked as parked:
            raise parked.error from None


def _require_under_way(run: Run) -> None:
    task = run.task.id
    if run.record.state is RunState.LANDED:
        raise SpecGap(f"{task} has landed", "", Remedy("take it back", RevertRun(task), "u"))
    if run.record.discarded:
        raise SpecGap(f"the work on {task} was discarded")


def _require_copy(run: Run) -> None:
    _require_under_way(run)
    if run.trees.copy is None:
        raise SpecGap(f"{run.task.id} has no work outside the project", "What has been done is in your files.")


def reject(workspace: Workspace, dialog: Dialog, task: str) -> None:
    """Ends the run without landing it. To an agent that asks for permission, it says no."""
    summary = find_run(workspace, task)
    if summary.question is QuestionKind.PERMISSION:
        refuse(workspace, task)
        dialog.emit(Line(f"Refused. {summary.task} goes on without it."))
        return
    with _owned(workspace, dialog, summary) as run:
        _require_under_way(run)
        work, in_copy = work_of(run), run.trees.copy is not None
        body = "The implementer's work does not land." if in_copy else "Your files stay as they are."
        if not dialog.confirm(Confirmation(f"Reject the work on {summary.task}", "Reject it", body)):
            raise Cancelled("the run stays as it is")
        where = (
            f" Its work is {run.trees.set_aside(work, summary.task)}" if in_copy and (work or work.left_behind) else ""
        )
        work.save(run.folder / LANDED_WORK)
        _discard(run, f"It was rejected.{where}")
    dialog.emit(Line(f"Rejected {summary.task}.{where}"))


def _discard(run: Run, why: str) -> None:
    run.record.discarded, run.record.ending = True, None
    run.enter(RunState.STOPPED, [Concern(why)])
    run.trees.remove()
    free_reserve(run.folder)
    for path in posted(run.folder):
        remove_file(path)


def take(workspace: Workspace, dialog: Dialog, task: str) -> None:
    """Brings the implementer's work into the project, untested. From there it goes on as work by hand."""
    with _owned(workspace, dialog, find_run(workspace, task)) as run:
        _require_copy(run)
        body = "Its changes are written to your files, for you to finish."
        if not dialog.confirm(Confirmation(f"Take over {run.task.id}", "Take it", body, task_work(run).diff)):
            raise Cancelled("the run stays as it is")
        take_into_project(run)
        run.record.turns.handed_stage = run.stage
        run.park(owners_turn(run.task.id), RunState.WORKING)
        again = RunTask(run.task.id) if run.phase else QuickTask(run.task.title)
    dialog.emit(Line(f"{run.task.id} is yours to finish.", remedies=[Remedy("test it", again, "r")]))


def drop(workspace: Workspace, dialog: Dialog, task: str, paths: Sequence[str], consent: Consent = _NO_CONSENT) -> None:
    """Leaves files out of the implementer's work. What is left is tested again, and lands if nothing else holds it."""
    summary = find_run(workspace, task)
    run = viewed_run(workspace, stored_record(workspace, summary))
    _require_copy(run)
    changed = task_work(run).paths
    if unknown := [path for path in paths if not named_among(changed, [path])]:
        raise UsageError(f"the work on {summary.task} does not change {', '.join(unknown)}")
    reply = Drop(tuple(named_among(changed, paths)))
    _go_on(workspace, dialog, summary, Given(replies=[reply], confirm=consent.digests, yes=consent.yes))


def revert(workspace: Workspace, dialog: Dialog, task: str, consent: Consent = _NO_CONSENT) -> None:
    """Takes landed work and its record out of the project, and keeps what has been done since."""
    with _owned(workspace, dialog, find_run(workspace, task)) as run:
        if run.record.state is not RunState.LANDED:
            raise SpecGap(f"{run.task.id} has not landed")
        landed = work_of(run)
        undoing, conflicts = merge_into_project(workspace.root, landed.reversed())
        if conflicts:
            later = ", ".join(_landed_later(run, conflicts))
            hint = f"{later or 'Later work'} changed the same lines. Nothing was written; revert that work first."
            raise SpecGap(f"{run.task.id} cannot be reverted in {', '.join(conflicts)}", hint)
        edits = _write_revert(run, dialog, undoing)
        _discard(run, f"It was reverted. Its work is {run.trees.set_aside(Work(landed.changes), run.task.id)}")
    dialog.emit(Line(f"Reverted {run.task.id}: {counted(len(undoing), 'file')}. The task is open again.", tone="good"))
    for warning in _dependents(run):
        dialog.emit(Line(warning, tone="warn"))
    commit_reverted(workspace, dialog, run.task, edits, _with_approved(run, consent))


def _landed_later(run: Run, paths: Sequence[str]) -> list[str]:
    """The tasks that have changed one of these files since, the latest first."""
    runs = read_run_index(run.workspace.root).runs
    later = [each for each in runs.values() if each.state is RunState.LANDED and each.key != run.task.key]
    files = {each.task: run_folder(run.workspace.root, each.key) / LANDED_WORK for each in later}
    times = {task: file.stat().st_mtime for task, file in files.items() if file.exists()}
    own = (run.folder / LANDED_WORK).stat().st_mtime
    newer = sorted((task for task in times if times[task] > own), key=lambda task: -times[task])
    return [task for task in newer if (Work.load(files[task]) or Work()).only(paths)]


def _write_revert(run: Run, dialog: Dialog, undoing: Work) -> list[FileEdit]:
    workspace, task = run.workspace, run.task

    def build(change: Change) -> list[FileEdit]:
        stage(change, undoing)
        closed = [other for other in (run.phase.tasks if run.phase else ()) if other.key == task.key]
        workspace.layout.tasks.reopen(change, run.phase, next(iter(closed), task))
        return change.edits

    def diff() -> str:
        build(preview := Change(workspace.files))
        return preview.diff()

    body = " ".join(["The task will be open again.", *_dependents(run)])
    if not dialog.confirm(Confirmation(f"Revert {task.id}", "Revert it", body, diff)):
        raise Cancelled("nothing was written")
    guard = step_guard(workspace, Step.COMPLETE, run.phase)
    guard = replace(guard, writes=(*guard.writes, *undoing.paths))
    return workspace.commit(f"revert {task.id}", build, guard=guard)


def _dependents(run: Run) -> list[str]:
    tasks = run.phase.tasks if run.phase else ()
    done = [task.id for task in tasks if run.task.id in task.depends_on and not task.is_open]
    return [f"{task} depends on it, and stays as it is." for task in done]


def _with_approved(run: Run, consent: Consent) -> Consent:
    return Consent(consent.yes, [*consent.digests, *run.record.policy.approved_digests])


def try_in_shell(workspace: Workspace, dialog: Dialog, task: str) -> None:
    summary = find_run(workspace, task)
    run = viewed_run(workspace, stored_record(workspace, summary))
    _require_copy(run)
    if summary.state.is_active and is_owned(run.folder):
        raise SpecGap(f"{summary.task} is {summary.state}", "Try it once it waits.")
    landable = [change for change in task_work(run) if not change.refusal]
    with Testbed(workspace.root, run.folder, copy=run.trees.copy) as testbed:
        command, folder, environment = testbed.compose(run.trees.start, landable).shell()
        dialog.emit(Hint(f"This shell is in a tree with the work on {task}. What you change here is not kept."))
        dialog.hand_over(command, folder, environment)


def comment_message(comments: Sequence[Concern]) -> str:
    """The owner's comments on lines of the work, as one message for the implementer."""

    def place(comment: Concern) -> str:
        lines = ", ".join(map(str, comment.lines))
        where = f"{comment.path}:{lines}" if lines else comment.path
        return f"{where}{' (as it was before your change)' * comment.at_start}: " if where else ""

    return "\n".join(
        ["I have reviewed your work. Please address each comment.", *(f"- {place(c)}{c.text}" for c in comments)]
    )
