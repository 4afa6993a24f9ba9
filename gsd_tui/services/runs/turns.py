"""An implementer's turn in the run's copy."""

import hashlib
import json
import threading
import time
from dataclasses import replace
from functools import partial

from gsd_tui.model.agent import PermissionRequest, SessionState, TurnEnding, TurnOutcome, Usage
from gsd_tui.model.errors import GsdError
from gsd_tui.model.receipt import Attempt
from gsd_tui.model.run import Accept, QuestionKind, Refuse, RunState, Say
from gsd_tui.model.run_events import Said, TurnEnded, TurnStarted
from gsd_tui.runners.agents.session import Session
from gsd_tui.runners.fence import Fence
from gsd_tui.runners.isolation.copying import remove_tree
from gsd_tui.runners.trees.copy import WorkingCopy
from gsd_tui.runners.trees.merging import merge
from gsd_tui.runners.trees.work import Work
from gsd_tui.services.dialog import Hint, Progress
from gsd_tui.services.gates import require_still_open
from gsd_tui.services.implementers import TOOL_KINDS, Implementer, choose_implementer
from gsd_tui.services.proof.commands import task_commands
from gsd_tui.services.record.brief import brief, with_messages
from gsd_tui.services.record.report import merged_reports, read_report
from gsd_tui.services.runs import strays
from gsd_tui.services.runs.catching_up import catch_up_if_clean
from gsd_tui.services.runs.checkpoints import reopen_closing_reviews
from gsd_tui.services.runs.file_rules import by_hand, task_work
from gsd_tui.services.runs.folder import WORK_BEFORE_TURN
from gsd_tui.services.runs.policy import Policy
from gsd_tui.services.runs.record import Turn
from gsd_tui.services.runs.replies import posted
from gsd_tui.services.runs.run import POLL_SECONDS, Run
from gsd_tui.store.disk import remove_file
from gsd_tui.store.state import writing


class TurnDeferred(Exception):
    """A turn is due, and this process is not to give it."""


class LoginNeeded(GsdError):
    """No other task would get further."""

    title = "Not logged in"


def implementer_of(policy: Policy) -> Implementer | None:
    return choose_implementer(
        policy.agent,
        policy.command,
        policy.permit,
        model=policy.model,
        effort=policy.effort,
        profile=policy.profile,
        patience=policy.patience,
    )


def turn_key(run: Run) -> str:
    policy = run.record.policy
    said = [policy.command or policy.agent, run.spec.acceptance, [part.instructions for part in run.spec.parts]]
    return hashlib.sha256(json.dumps(said).encode()).hexdigest()


def is_due(run: Run) -> bool:
    """No finished turn is repeated. Another implementer, or a task that was rewritten, gets a new one."""
    last = run.record.turns.last
    return last is None or last.outcome is None or (last.stage, last.key) != (run.stage, turn_key(run))


def take_turn(run: Run) -> None:
    if run.audience.defers_turns or not run.audience.allowance():
        raise TurnDeferred
    implementer = implementer_of(run.record.policy)
    assert implementer is not None
    require_still_open(run.workspace, run.task)
    run.release_test_lock()
    turns = run.record.turns
    turns.implementer = implementer.name
    reopen_closing_reviews(run)
    run.enter(RunState.WORKING)
    copy = _ready_copy(run)
    # A session that had the brief of an earlier stage, or another implementer's, cannot be told only what is new.
    if turns.last and (turns.last.stage, turns.last.key) != (run.stage, turn_key(run)) and _has_work_left(run):
        run.end_session()
        turns.session = SessionState(usage=turns.session.usage)
    fence, session = run.session or _open_session(run, implementer, copy)
    prompt = _brief(run, fence)
    unheard = [turns.last.words] if turns.last and not (turns.last.outcome and turns.last.outcome.finished) else []
    words = "\n\n".join(dict.fromkeys(filter(None, [*unheard, *turns.follow_ups])))
    turn = turns.last = Turn(stage=run.stage, key=turn_key(run), words=words, unchecked=not fence.prevents_writes)
    turns.follow_ups, turns.handed_stage, run.record.tested = [], run.stage, None
    turns.attempts.append(Attempt(implementer.name))
    run.save()
    run.tell(TurnStarted(len(turns.attempts), implementer.name, words))
    run.dialog.emit(Progress(f"{implementer.title} is working"))
    _clear_report(copy)
    began, spent = time.monotonic(), turns.session.usage
    try:
        with fence.watching():
            outcome = session.turn(prompt, follow_up=words)
        _note_outcome(run, turn, outcome, copy)
    finally:
        _count_attempt(run, turn, time.monotonic() - began, spent)
        strays.note_strays(run, fence.stray_writes)
        run.save()
    if outcome.ending is TurnEnding.LOGIN:
        raise LoginNeeded(outcome.problem, outcome.advice)
    if not outcome.finished and not run.audience.allowance():
        # The limit of cost cut it short, which is no fault of the work.
        turn.outcome = None
        raise TurnDeferred
    strays.settle_strays(run)


def _has_work_left(run: Run) -> bool:
    """With none, only checkpoints have been answered since the last turn, and its session knows all that it needs."""
    return not run.spec.parts or not all(part.checkpoint for part in run.remaining)


def _ready_copy(run: Run) -> WorkingCopy:
    trees, last = run.trees, run.record.turns.last
    if (copy := trees.copy) is None:
        run.dialog.emit(Progress("Copying the project"))
        work = Work() if trees.start_is_new else task_work(run)
        run.record.turns.by_hand, run.record.turns.handed_to_owner = by_hand(run, work), False
        is_behind = not trees.start_is_new and set(trees.start.moved()).difference(work.paths)
        copy = trees.make_copy(work, trees.start.caught_up(keeping=work.paths) if is_behind else trees.start)
    else:
        work = task_work(run)
        # The same shell command would do twice what its unfinished turn did. An agent looks before it writes.
        if run.record.policy.command and last and last.outcome is None and last.key == turn_key(run):
            work = _undo_turn(run, work)
        work = catch_up_if_clean(run, work)
    work.save(run.folder / WORK_BEFORE_TURN)
    return copy


def _clear_report(copy: WorkingCopy) -> None:
    """The last turn may have done anything to the report's folder."""
    with writing(copy.report):
        remove_tree(copy.report.parent)
        copy.report.parent.mkdir()


def _undo_turn(run: Run, work: Work) -> Work:
    before = merge(Work.load(run.folder / WORK_BEFORE_TURN) or Work(), run.trees.start).work
    if before.digest != work.digest:
        start_afresh(run, work, before)
    return before


def start_afresh(run: Run, work: Work, kept: Work) -> None:
    run.note(f"The earlier work is {run.trees.set_aside(work, run.task.id)}")
    run.trees.reset(run.trees.start, kept)


def _brief(run: Run, fence: Fence) -> str:
    workspace, policy = run.workspace, run.record.policy
    commands = task_commands(
        workspace,
        run.task,
        run.spec,
        changed=run.context.files,
        given=policy.test,
        suite=policy.suite,
        project_paths=run.trees.start.files,
    )
    return brief(
        workspace,
        run.phase,
        run.task,
        run.spec,
        run.context,
        commands=commands.texts,
        answers=run.record.answers.checkpoints,
        report_path=str(fence.report),
        strict=not (policy.unattended and run.settings.lists_loosely),
    )


def _open_session(run: Run, implementer: Implementer, copy: WorkingCopy) -> tuple[Fence, Session]:
    def keep(state: SessionState) -> None:
        run.record.turns.session = state
        run.save()

    fence = run.resources.enter_context(Fence(run.workspace.root, copy))
    for text in filter(None, (fence.description, fence.advice)):
        run.dialog.emit(Hint(text))
    session = implementer.session(
        fence,
        run.dialog,
        log=run.folder / "agent.log",
        task_id=run.task.id,
        report=fence.report,
        state=run.record.turns.session,
        on_state=keep,
        words=partial(_new_words, run),
        allowance=run.audience.allowance,
        on_permission=None if run.audience.dialog else _PermissionRequests(run, implementer).ask,
    )
    run.session = fence, run.resources.enter_context(session)
    return run.session


def _new_words(run: Run) -> list[str]:
    said = {path: reply.text for path, reply in posted(run.folder).items() if isinstance(reply, Say)}
    if said and (turn := run.record.turns.last):
        # Should the turn not finish, the next one is told them.
        turn.words = with_messages(turn.words, list(said.values())).strip()
        run.save()
    for path, text in said.items():
        run.tell(Said(text))
        remove_file(path)
    return list(said.values())


def _note_outcome(run: Run, turn: Turn, outcome: TurnOutcome, copy: WorkingCopy) -> None:
    turns = run.record.turns
    if outcome.ending is not TurnEnding.LOGIN:
        turn.outcome = outcome
    turns.report = merged_reports(turns.report, read_report(copy.report, outcome.last_message))


def _count_attempt(run: Run, turn: Turn, seconds: float, before: Usage) -> None:
    turns = run.record.turns
    usage, outcome = turns.session.usage, turn.outcome
    tokens = None if usage.tokens is None else usage.tokens - (before.tokens or 0)
    cost = None if usage.cost is None else round(usage.cost - (before.cost or 0), 6)
    message, error = (outcome.last_message, outcome.problem) if outcome else ("", "it did not end")
    model = turns.session.model if run.record.policy.agent else ""
    turns.attempts[-1] = Attempt(turns.implementer, seconds, model, tokens, cost, message, error)
    run.tell(TurnEnded(len(turns.attempts), error, tokens, cost))


class _PermissionRequests:
    """With nobody at the run, a request waits for a reply, and holds up only its own task."""

    def __init__(self, run: Run, implementer: Implementer) -> None:
        self._run = run
        self._implementer = implementer
        self._one_at_a_time = threading.Lock()

    def ask(self, request: PermissionRequest) -> bool:
        with self._one_at_a_time:
            if request.kind in self._implementer.permitted:
                return True
            reply = self._wait(request)
            if isinstance(reply, Accept) and reply.always and request.kind in TOOL_KINDS:
                self._implementer.permitted.add(request.kind)
                policy = self._run.record.policy
                self._run.record.policy = replace(policy, permit=(*policy.permit, request.kind))
            return isinstance(reply, Accept)

    def _wait(self, request: PermissionRequest) -> Accept | Refuse | None:
        run, turn = self._run, self._run.record.turns.last
        title = f"The agent asks to {request.kind}: {request.title}"
        body = "\n".join([*request.paths, request.detail]).strip()
        question = run.question(QuestionKind.PERMISSION, title, body, about=str(time.time_ns()))
        run.park(question)
        try:
            while turn and turn.outcome is None and not run.dialog.cancel.wait(POLL_SECONDS):
                for path, reply in posted(run.folder).items():
                    if isinstance(reply, Accept | Refuse) and reply.question == question.id:
                        remove_file(path)
                        return reply
            return None
        finally:
            run.withdraw(question)
