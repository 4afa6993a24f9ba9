"""`impl_surface`: handing the work out, stage by stage, and taking stock of what came back."""

from typing import NoReturn

from gsd_tui.model.errors import IoViolation, SpecGap, Waiting
from gsd_tui.model.task import TaskState
from gsd_tui.model.work import Step
from gsd_tui.runners import git
from gsd_tui.services.dialog import Hint, Marker, Option, Progress, Question
from gsd_tui.services.hints import shell_line
from gsd_tui.services.loop import agent_turn
from gsd_tui.services.loop.brief import brief, repair_brief
from gsd_tui.services.loop.changes import Changes, is_allowed, is_listed, measure, named_among, save_baseline
from gsd_tui.services.loop.checkpoints import put_checkpoint
from gsd_tui.services.loop.run import Run, step_guard
from gsd_tui.services.loop.testing import fingerprint
from gsd_tui.services.marks import RUN_FILE


def _start(run: Run) -> None:
    """The record is saved last: it is what says that a run exists."""
    workspace, layout = run.workspace, run.workspace.layout.tasks
    if not run.invocation.roadmap_backed_up:
        layout.back_up(workspace.files, None)
    layout.back_up(workspace.files, run.phase)
    if run.task.state is not TaskState.IN_PROGRESS:
        guard = step_guard(workspace, Step.COMPLETE, run.phase)
        workspace.commit(
            f"start {run.task.id}", lambda change: layout.mark_started(change, run.phase, run.task), guard=guard
        )
    # Making the copy reads every file, which the baseline then need not do again.
    starts_at_once = run.invocation.implementer and not any(part.checkpoint for part in run.spec.parts[:1])
    known = agent_turn.new_scratch(run).originals if starts_at_once else None
    run.dialog.emit(Progress("Recording the baseline"))
    save_baseline(run, known)
    run.save()


def implement(run: Run) -> Changes:
    """Checkpoints that follow the last piece of work are left for after the tests."""
    if not (run.folder / RUN_FILE).exists():
        _start(run)
    if run.request.prior_work:
        _count_prior_work(run)
    agent_turn.settle_earlier_turn(run)
    while any(not part.checkpoint for part in run.remaining) or not run.spec.parts:
        if run.remaining and run.remaining[0].checkpoint:
            put_checkpoint(run, run.remaining[0])
            continue
        _hand_out(run)
        upcoming = next((at for at, part in enumerate(run.remaining) if part.checkpoint), None)
        if upcoming is None or all(part.checkpoint for part in run.remaining[upcoming:]):
            break
        _stock(run)
        put_checkpoint(run, run.remaining[upcoming])
    changes = _stock(run)
    tested, implementer = run.record.tested, run.invocation.implementer
    if implementer and tested and tested.failed and tested.fingerprint == fingerprint(run, changes):
        run.record.tested = None
        agent_turn.take_turn(run, implementer, repair_brief(brief(run.task, run.spec, run.context), tested.tail))
        changes = _stock(run)
    return _with_some_change(run, changes)


def _hand_out(run: Run) -> None:
    record, implementer = run.record, run.invocation.implementer
    if implementer and record.agent_stage != run.stage:
        agent_turn.take_turn(run, implementer, brief(run.task, run.spec, run.context, record.answers))
    elif record.handed_stage != run.stage and not run.request.prior_work:
        record.handed_stage, record.by_hand = run.stage, True
        run.save()
        _wait(run)


def _wait(run: Run) -> NoReturn:
    task, context = run.task, run.context
    run.dialog.emit(Hint("\n".join(["Done when:", *(f"- {criterion}" for criterion in run.spec.acceptance)])))
    if files := [*context.files, *context.admits]:
        run.dialog.emit(Hint("\n".join(["Files:", *(f"- {path}" for path in files)])))
    run.dialog.emit(Marker(f"WAITING {task.id}"))
    hint = "Make the change, then run the task again."
    if not run.dialog.previews_writes:
        hint += f" `{shell_line(run.workspace, ['brief', task.id])}` prints the brief for any other tool."
    raise Waiting(f"{task.id} is yours to implement", hint)


def _stock(run: Run) -> Changes:
    """The changes so far, once every one of them is allowed."""
    changes = measure(run)
    outside = [path for path in changes.paths if not is_allowed(run, path, is_new=path not in changes.before)]
    run.record.accepted += outside if run.request.allow_all else named_among(outside, run.request.allow)
    if unaccepted := [path for path in outside if path not in run.record.accepted]:
        options = (Option("a", "Accept them as deviations"), Option("n", "Not now"))
        title = f"IO_VIOLATION: changed, but not listed by {run.task.id}"
        if run.dialog.choose(Question(title, "\n".join(unaccepted), options)) != "a":
            run.save()
            hint = (
                "The task does not list them. Nothing was reverted: take them back, or add --allow PATH or --allow-all."
            )
            raise IoViolation(unaccepted, hint)
        run.record.accepted += unaccepted
    if outside:
        run.save()
    return changes


def _with_some_change(run: Run, changes: Changes) -> Changes:
    if changes.paths or not run.context.manifest or run.request.notes_only:
        return changes
    # So that the same command gives the agent another turn.
    run.record.agent_stage = None
    run.save()
    options = (Option("b", "The work was done before"), Option("o", "It needs no change"), Option("n", "Not yet"))
    body = f"No file has changed since {run.task.id} was started."
    choice = run.dialog.choose(Question("No changes produced", body, options)) if run.record.by_hand else None
    if choice == "b":
        _count_prior_work(run)
        changes = measure(run)
    if changes.paths or choice == "o":
        return changes
    hint = f"{body} Add --prior-work if the work was done before, or --notes-only if it needs no change."
    raise SpecGap("no changes produced", hint)


def _count_prior_work(run: Run) -> None:
    """The task's files that git has not got as they are; failing that, all of them that exist."""
    existing = [path for path in measure(run).before if is_listed(run, path)]
    uncommitted = [line[3:] for line in git.uncommitted(run.workspace.root) if is_listed(run, line[3:])]
    run.record.prior_work = sorted(uncommitted or existing)
    run.save()
