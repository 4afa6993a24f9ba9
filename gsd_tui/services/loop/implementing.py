"""`impl_surface`: handing the work out, stage by stage, and taking stock of what came back."""

from typing import NoReturn

from gsd_tui.model.errors import IoViolation, SpecGap, Waiting
from gsd_tui.model.task import TaskState
from gsd_tui.model.work import Step
from gsd_tui.runners import git
from gsd_tui.runners.scratch import Scratch
from gsd_tui.services.dialog import Hint, Marker, Option, Progress, Question
from gsd_tui.services.hints import shell_line
from gsd_tui.services.loop import agent_turn
from gsd_tui.services.loop.changes import (
    Changes,
    baseline,
    excuse_the_rest,
    fingerprint,
    is_listed,
    measure,
    named_among,
    save_baseline,
    snapshot,
    unallowed,
)
from gsd_tui.services.loop.checkpoints import is_review, keep_matching_answers, put_checkpoint
from gsd_tui.services.loop.run import Run, step_guard
from gsd_tui.services.run_index import RUN_FILE


def _start(run: Run) -> Scratch | None:
    """The record is saved last: it is what says that a run exists. Gives the copy, if it made one."""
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
    fresh = agent_turn.new_scratch(run) if starts_at_once else None
    run.dialog.emit(Progress("Recording the baseline"))
    save_baseline(run, fresh.originals if fresh else snapshot(run, None))
    run.save()
    return fresh


def implement(run: Run) -> Changes:
    """The reviews that end a plan are left for after the tests."""
    fresh = None
    if (run.folder / RUN_FILE).exists():
        _resume(run)
    else:
        fresh = _start(run)
    if run.request.prior_work:
        _count_prior_work(run, _uncommitted(run) or _existing(run))
    if not run.spec.parts:
        _hand_out(run, fresh)
    while not all(map(is_review, parts := run.remaining)):
        upcoming = next((at for at, part in enumerate(parts) if part.checkpoint), len(parts))
        if all(map(is_review, parts[upcoming:])):
            _hand_out(run, fresh)
            break
        if upcoming:
            if not run.record.waits_at:
                _hand_out(run, fresh)
            _stock(run)
        fresh = None
        put_checkpoint(run, parts[upcoming])
    changes = _stock(run)
    tested, implementer = run.record.tested, run.invocation.implementer
    if implementer and tested and tested.failed and tested.fingerprint == fingerprint(run, changes):
        agent_turn.take_turn(run, implementer)
        changes = _stock(run)
    return _with_some_change(run, changes)


def _resume(run: Run) -> None:
    record = run.record
    keep_matching_answers(run)
    if record.running in ("apply", "tests"):
        excuse_the_rest(run, measure(run))
    # The agent's last turn changed nothing, or was undone.
    if record.agent_stage is not None and _needs_change(run) and not measure(run).paths:
        record.agent_stage = None
    agent_turn.settle_earlier_turn(run)


def _hand_out(run: Run, fresh: Scratch | None) -> None:
    record, implementer = run.record, run.invocation.implementer
    if implementer and agent_turn.is_due(run, implementer):
        agent_turn.take_turn(run, implementer, fresh)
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
    if run.record.running == "apply":
        changes = excuse_the_rest(run, changes)
    outside = unallowed(run, changes)
    run.record.accepted += outside if run.request.allow_all else named_among(outside, run.request.allow)
    if unaccepted := [path for path in outside if path not in run.record.accepted]:
        options = (Option("a", "Accept them as deviations"), Option("n", "Not now"))
        title = f"IO_VIOLATION: changed, but not listed by {run.task.id}"
        if run.dialog.choose(Question(title, "\n".join(unaccepted), options)) != "a":
            run.save()
            hint = (
                "The task does not list them. Nothing was reverted: take them back, or add --allow PATH or --allow-all."
                f"\nAfter a pull or a change of branch, `gsd-tui abandon-run {run.task.id}` gives a new baseline."
            )
            raise IoViolation(unaccepted, hint)
        run.record.accepted += unaccepted
    if outside:
        run.save()
    return changes


def _needs_change(run: Run) -> bool:
    return bool(run.context.manifest) and not run.request.notes_only


def _with_some_change(run: Run, changes: Changes) -> Changes:
    if changes.paths or not _needs_change(run):
        return changes
    # Whoever attests the task says that its work is done, and git shows which work that is.
    if run.answer and run.record.by_hand and (uncommitted := _uncommitted(run)):
        return _count_prior_work(run, uncommitted)
    options = (Option("b", "The work was done before"), Option("o", "It needs no change"), Option("n", "Not yet"))
    body = f"No file has changed since {run.task.id} was started."
    choice = run.dialog.choose(Question("No changes produced", body, options)) if run.record.by_hand else None
    if choice == "b":
        changes = _count_prior_work(run, _uncommitted(run) or _existing(run))
    if changes.paths or choice == "o":
        return changes
    hint = f"{body} Add --prior-work if the work was done before, or --notes-only if it needs no change."
    raise SpecGap("no changes produced", hint)


def _uncommitted(run: Run) -> list[str]:
    return [line[3:] for line in git.uncommitted(run.workspace.root) if is_listed(run, line[3:])]


def _existing(run: Run) -> list[str]:
    return [path for path in baseline(run) if is_listed(run, path)]


def _count_prior_work(run: Run, paths: list[str]) -> Changes:
    run.record.prior_work = sorted(paths)
    run.save()
    return measure(run)
