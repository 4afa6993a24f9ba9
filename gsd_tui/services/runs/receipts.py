"""A run's receipt. Nothing here changes the run, so it may be read while another process advances it."""

import threading
from contextlib import suppress

from gsd_tui.model.actions import Action
from gsd_tui.model.actions.loop import QuickTask, RunTask
from gsd_tui.model.actions.unattended import OpenRunSheet
from gsd_tui.model.errors import GsdError, SpecGap
from gsd_tui.model.proof import Experiment, ProofVerdict
from gsd_tui.model.receipt import FileChange, Receipt
from gsd_tui.model.run import OWNER, Concern, RunState, RunSummary
from gsd_tui.model.work import CheckResult
from gsd_tui.runners.specs import is_test_file
from gsd_tui.runners.trees.work import Work
from gsd_tui.services.run_index import run_folder
from gsd_tui.services.runs.audience import Audience
from gsd_tui.services.runs.engine import owned_record
from gsd_tui.services.runs.file_rules import task_work, unlisted
from gsd_tui.services.runs.finding import find_run
from gsd_tui.services.runs.folder import LANDED_WORK, is_format_1, load_record, owning
from gsd_tui.services.runs.policy import Policy
from gsd_tui.services.runs.preparing import find_task, stored_assignment
from gsd_tui.services.runs.record import RunRecord
from gsd_tui.services.runs.run import Run
from gsd_tui.services.workspace import Workspace


def stored_record(workspace: Workspace, summary: RunSummary) -> RunRecord:
    folder = run_folder(workspace.root, summary.key)
    if is_format_1(folder):
        with owning(folder, summary.task):
            owned_record(workspace, summary.key)
    if record := load_record(folder):
        return record
    raise SpecGap(f"{summary.task} has no run")


def viewed_run(workspace: Workspace, record: RunRecord) -> Run:
    return Run(workspace, stored_assignment(workspace, record), record, Audience(threading.Event()))


def receipt(workspace: Workspace, task: str, *, files: bool = True) -> Receipt:
    """Without `files` it is quick: no tree is compared."""
    summary = find_run(workspace, task)
    record = stored_record(workspace, summary)
    proof, report = record.tested.proof if record.tested else None, record.turns.report
    # A run that was killed says so only in its summary.
    is_as_saved = summary.state is record.state
    concerns = record.open_concerns if is_as_saved else [Concern(reason) for reason in summary.reasons]
    said = {concern.text for concern in concerns}
    remarks = [remark.text for remark in proof.remarks if remark.text not in said] if proof else []
    word = record.ending.attestation if record.ending and record.state is RunState.LANDED else ""
    planned = find_task(workspace, summary.key) if summary.state is RunState.QUEUED else None
    return Receipt(
        summary=summary,
        question=record.question if is_as_saved and summary.question else None,
        concerns=tuple(concerns),
        verdict=proof.headline if proof else "",
        experiments=tuple(map(_result, proof.experiments)) if proof else (),
        report=report.text if report else "",
        attempts=tuple(record.turns.attempts),
        files=_files(viewed_run(workspace, record), concerns) if files else (),
        notes=(*([f"The owner's word: {word}"] if word else []), *remarks, *record.notes),
        commits=tuple(record.ending.commits) if record.ending else (),
        log=proof.tail if proof and proof.verdict is ProofVerdict.FAILED else "",
        awaits=planned[1].awaits if planned else (),
        again=_again(summary, record.policy),
    )


def _again(run: RunSummary, policy: Policy) -> Action:
    if run.phase or not run.title:
        return RunTask(run.task) if run.implementer == OWNER else OpenRunSheet([run.task])
    # A run that is over is found by its id no more.
    text = run.title if run.is_over else run.task
    return QuickTask(text, agent=policy.agent, command=policy.command, model=policy.model, permit=policy.permit)


def _result(experiment: Experiment) -> CheckResult:
    return CheckResult(experiment.command, f"on {experiment.setup}: {experiment.result}", experiment.private)


def work_of(run: Run) -> Work:
    """What landed or was discarded, and else the work as it is now."""
    record = run.record
    if record.beginning and not record.is_over:
        # Its owner may be landing it at this moment.
        with suppress(GsdError, OSError):
            return task_work(run)
    return Work.load(run.folder / LANDED_WORK) or Work()


def _files(run: Run, concerns: list[Concern]) -> tuple[FileChange, ...]:
    work = work_of(run)
    outside, in_question = {change.path for change in unlisted(run, work)}, {concern.path for concern in concerns}
    files = [
        FileChange(
            change.path,
            "created" if change.before is None else "deleted" if change.after is None else "modified",
            change.diff(),
            is_test=is_test_file(change.path),
            unlisted=change.path in outside or bool(change.refusal),
        )
        for change in work
    ]
    return tuple(sorted(files, key=lambda file: (file.path not in in_question, not file.is_test, not file.unlisted)))
