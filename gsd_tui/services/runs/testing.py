"""`test_surface`: the experiments on the work, and what follows from a failure."""

import hashlib
import io
import json
import re
from collections.abc import Mapping
from typing import Any, BinaryIO, NoReturn, cast

from gsd_tui.model.actions import ASK, Remedy, Retry
from gsd_tui.model.actions.loop import ReviewRuns, TakeRun
from gsd_tui.model.command import ProjectCommand
from gsd_tui.model.errors import CheckFailed, SpecGap
from gsd_tui.model.proof import Cause, Proof, ProofVerdict, Reason
from gsd_tui.model.run import RunState
from gsd_tui.model.run_events import TEST_LOG, Tested
from gsd_tui.model.work import Step
from gsd_tui.runners.trees.start import version_in
from gsd_tui.runners.trees.tested import Testbed
from gsd_tui.runners.trees.work import Work
from gsd_tui.services.dialog import Hint, Option, Question
from gsd_tui.services.own_files import log_place, opened_log
from gsd_tui.services.proof.commands import TaskCommands, task_commands
from gsd_tui.services.proof.experiments import prove
from gsd_tui.services.proof.trial import Trial
from gsd_tui.services.record.brief import with_failure, with_left_out
from gsd_tui.services.record.commits import commit_offers
from gsd_tui.services.runs import record
from gsd_tui.services.runs.approving import approved
from gsd_tui.services.runs.assignment import step_files
from gsd_tui.services.runs.beginning import reasons_from_terms, terms
from gsd_tui.services.runs.catching_up import catch_up, voiding
from gsd_tui.services.runs.deciding import concerns_of, decide
from gsd_tui.services.runs.file_rules import digest, is_listed, task_work
from gsd_tui.services.runs.folder import TEST_LOG_FILE
from gsd_tui.services.runs.implementing import ask_if_implementer_waits
from gsd_tui.services.runs.run import Parked, Run, StartOver
from gsd_tui.services.runs.unlisted import left_out, left_out_concerns
from gsd_tui.store.files import ProjectFiles


class TestsFailed(CheckFailed):
    title = "Tests failed"


def test(run: Run, work: Work) -> tuple[Work, str]:
    """Returns only if the task may be completed: the work as it is to land, and the owner's word if any was given."""
    is_retest = False
    is_current = _has_current_result(run, work)
    if is_current:
        run.dialog.emit(Hint("The tests have already run on exactly these contents."))
    while True:
        if not is_current:
            work = _run_experiments(run, work)
        assert run.record.tested is not None
        if (proof := run.record.tested.proof).verdict is ProofVerdict.FAILED:
            _fail(run, work, proof)
        attestation = decide(run, work, proof)
        if run.take_replies() and (run.record.turns.follow_ups or task_work(run).digest != work.digest):
            raise StartOver
        # A busy project would never stand still, so after one retest only the task's own files count.
        changed = voiding(run, work)
        if not any(not is_retest or work.get(path) for path in changed):
            return work, attestation
        run.dialog.emit(Hint("The project has moved on, so the work is tested again."))
        is_retest, is_current = True, False


def _fingerprint(run: Run, work: Work) -> str:
    policy, judged_by = run.record.policy, [term.text for term in terms(run)]
    return hashlib.sha256(json.dumps([work.digest, policy.test, policy.suite, judged_by]).encode()).hexdigest()


def _has_current_result(run: Run, work: Work) -> bool:
    """A failure may have had a cause outside the files, so it is always tried again."""
    tested = run.record.tested
    if tested is None or tested.proof.verdict is ProofVerdict.FAILED or tested.proof.has(Cause.NO_COMMAND):
        return False
    picks_more = not set(run.given.confirm).issubset(tested.digests)
    return tested.fingerprint == _fingerprint(run, work) and not picks_more and not voiding(run, work)


def _run_experiments(run: Run, work: Work) -> Work:
    commands = _commands(run, work)
    for note in commands.notes:
        run.dialog.emit(Hint(note))
    hooks = commit_offers(run.workspace) if run.record.policy.commit else []
    may_run = approved(run, f"Test {run.task.id}", [*commands.offers, *hooks])
    run.record.tested = None
    run.enter(RunState.TESTING)
    run.take_test_lock()
    work = catch_up(run, work)
    try:
        proof = _prove(run, work, commands, may_run)
    finally:
        rewritten = [] if run.trees.copy else _settle_leftovers(run, work)
    rewritten = rewritten or list(proof.rewritten)
    if rewritten and proof.verdict is not ProofVerdict.FAILED:
        proof = proof.held_for(_rewriting(run, rewritten))
        work = work if run.trees.copy else task_work(run)
    proof = proof.held_for(*_reasons_from_turn(run), *reasons_from_terms(run))
    digests = [offered for offered, command in may_run.items() if command]
    run.record.tested = record.Tested(fingerprint=_fingerprint(run, work), proof=proof, digests=digests)
    run.save()
    return work


def _named_tests(run: Run) -> list[str]:
    report = run.record.turns.report
    return [name for coverage in report.coverage for name in coverage.tests] if report else []


def _commands(run: Run, work: Work) -> TaskCommands:
    policy, copy = run.record.policy, run.trees.copy
    return task_commands(
        run.workspace,
        run.task,
        run.spec,
        changed=sorted({*work.paths, *run.scope.prior_work}) or run.context.files,
        files=ProjectFiles(copy.path) if copy else run.workspace.files,
        given=policy.test,
        suite=policy.suite,
        named_tests=_named_tests(run),
    )


def _prove(run: Run, work: Work, commands: TaskCommands, may_run: Mapping[str, ProjectCommand | None]) -> Proof:
    workspace, copy = run.workspace, run.trees.copy
    files = step_files(workspace, Step.TEST, run.phase)
    with (
        opened_log(files, TEST_LOG) as projects_log,
        open(run.folder / TEST_LOG_FILE, "wb") as own_log,
        Testbed(workspace.root, run.folder, copy=copy) as testbed,
    ):
        trial = Trial(
            task=run.task,
            spec=run.spec,
            commands=commands,
            approved=may_run,
            start=run.trees.start,
            work=work,
            testbed=testbed,
            in_place=copy is None,
            named_tests=_named_tests(run),
            # The workspace's roots, which stand in for a missing manifest, promise no file.
            listed=() if run.context.source == "fallback" else run.context.files,
        )
        return prove(workspace, run.dialog, trial, cast(BinaryIO, _Logs(projects_log, own_log)))


class _Logs(io.RawIOBase):
    """The project's log is the next task's in a moment, so the run keeps its own."""

    def __init__(self, *logs: BinaryIO) -> None:
        self._logs = logs

    def write(self, data: Any) -> int:
        for log in self._logs:
            log.write(data)
            log.flush()
        return len(data)


def _settle_leftovers(run: Run, work: Work) -> list[str]:
    """What the tests left in the project becomes part of the start. Gives the task's own files that they changed."""
    start, root = run.trees.start, run.workspace.root
    after = run.trees.changes()
    own = [path for path in after.paths if is_listed(run.context, path) and path in start.files]
    rewritten = [path for path in {*work.paths, *own} if _after(after, path) != _after(work, path)]
    if left := after.without([*work.paths, *rewritten]).paths:
        run.scope.wrote |= {path: digest(version_in(root, path)) for path in left}
        run.trees.reset(start.caught_up(keeping=[*work.paths, *rewritten]), work)
    return sorted(rewritten)


def _after(work: Work, path: str) -> str | None:
    change = work.get(path)
    return digest(change.after) if change else None


def _rewriting(run: Run, paths: list[str]) -> Reason:
    text = f"{', '.join(paths)} changed while the tests ran, so the result is not about these contents"
    if not (run.attestation or run.record.policy.unattended):
        vouch = Remedy("vouch for it, if the tests always write there", Retry(attest=ASK), "a")
        raise SpecGap(f"verify not ok for {run.task.id}", f"{text}.", Remedy("test it again", Retry(), "r"), vouch)
    return Reason(Cause.REVIEW, text, paths[0])


def _reasons_from_turn(run: Run) -> list[Reason]:
    report, last = run.record.turns.report, run.record.turns.last
    if not (run.trees.copy and last and last.outcome):
        return []
    blocked = report.blocked if report else ""
    return [
        *([Reason(Cause.BLOCKED, f"The implementer says that it is blocked: {blocked}")] if blocked else []),
        *([] if last.outcome.finished else [Reason(Cause.TURN_ERROR, f"The turn ended badly: {last.outcome.problem}")]),
    ]


def _fail(run: Run, work: Work, proof: Proof) -> NoReturn:
    run.tell(Tested(passed=False))
    run.release_test_lock()
    ask_if_implementer_waits(run)
    turns, policy = run.record.turns, run.record.policy
    # Times and ports differ from run to run, and say nothing about what failed.
    signature = proof.signature + hashlib.sha256(re.sub(r"\d+", "", proof.tail).encode(errors="replace")).hexdigest()
    is_hopeless = policy.unattended and signature in turns.failures
    may_retry = len(turns.failures) < policy.retries and not is_hopeless
    turns.failures.append(signature)
    concerns = concerns_of([*proof.reasons, *_reasons_from_turn(run)], work) + left_out_concerns(run, work)
    if not (run.has_implementer and may_retry):
        run.enter(RunState.FAILED, concerns)
        if not (run.has_implementer and _wants_repair(run, proof)):
            raise Parked(_failure(run, [concern.text for concern in concerns]))
    turns.follow_ups.append(with_left_out(with_failure("", proof.tail), left_out(run, work)).strip())
    run.enter(RunState.WORKING)
    raise StartOver


def _wants_repair(run: Run, proof: Proof) -> bool:
    options = (Option("r", "Hand the log back to the agent"), Option("n", "Stop here"))
    return (
        run.dialog.choose(Question(f"The tests of {run.task.id} failed", proof.tail or proof.headline, options)) == "r"
    )


def _failure(run: Run, reasons: list[str]) -> TestsFailed:
    task = run.task.id
    if not run.trees.copy:
        where, remedies = "with its changes in place", [Remedy("test it again", Retry(), "r")]
    else:
        where = "and none of the work has reached the project"
        remedies = [Remedy("review it", ReviewRuns(task), "v"), Remedy("finish it by hand", TakeRun(task), "o")]
        remedies[:0] = [Remedy("hand the log back", Retry(), "r")] * run.has_implementer
    hint = "\n".join(
        [*reasons[1:], f"{task} stays open, {where}. The output is in {log_place(run.workspace.files, TEST_LOG)}."]
    )
    return TestsFailed(reasons[0], hint, *remedies)
