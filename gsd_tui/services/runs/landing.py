"""`complete_task`: writing the work and its record in one change, and what follows that."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import date

import filelock

from gsd_tui.model.errors import GsdError, SpecGap
from gsd_tui.model.paths import is_under
from gsd_tui.model.proof import Cause, Proof
from gsd_tui.model.run import OWNER, Concern, RunState
from gsd_tui.model.run_events import Completed
from gsd_tui.model.work import Evidence, Step
from gsd_tui.runners.specs import is_spec
from gsd_tui.runners.trees.merging import ProjectMoved, stage
from gsd_tui.runners.trees.work import Work
from gsd_tui.services.consent import Consent
from gsd_tui.services.dialog import Progress
from gsd_tui.services.record.commits import commit_completed, commit_offers
from gsd_tui.services.record.completing import ask_for_note, note_completion, write_record
from gsd_tui.services.run_index import runs_folder
from gsd_tui.services.runs.approving import approved
from gsd_tui.services.runs.assignment import step_guard
from gsd_tui.services.runs.beginning import changed_terms
from gsd_tui.services.runs.catching_up import require_branch
from gsd_tui.services.runs.deciding import concerns_of
from gsd_tui.services.runs.file_rules import (
    by_hand,
    companion,
    digest,
    is_log_output,
    task_work,
    unlisted,
    without_leave,
)
from gsd_tui.services.runs.folder import LANDED_WORK, WORK_BEFORE_TURN, WORK_IN_PROJECT, free_reserve
from gsd_tui.services.runs.record import Ending
from gsd_tui.services.runs.run import Parked, Run, StartOver
from gsd_tui.services.runs.unlisted import left_out
from gsd_tui.services.todos import offer_to_finish
from gsd_tui.store.change import Change
from gsd_tui.store.disk import remove_file

_UNREVIEWED = "it landed while the owner was away"


def land(run: Run, work: Work, attestation: str) -> None:
    if run.record.policy.commit:
        approved(run, f"Commit {run.task.id}", commit_offers(run.workspace))
    note = ""
    if run.record.turns.implementer == OWNER and run.dialog.attended and not attestation:
        run.release_test_lock()
        note = ask_for_note(run.dialog)
    # The owner may have been at a question for an hour since the tests ran.
    if not run.trees.copy and task_work(run).digest != work.digest:
        raise SpecGap(f"verify not ok for {run.task.id}", "The task's files changed after the tests ran.")
    require_branch(run)
    with one_landing_at_a_time(run):
        with run.step(Step.COMPLETE):
            _write(run, work, _evidence(run, work, attestation, note))
            run.release_test_lock()
            run.tell(Completed(date.today().isoformat()))
        finish(run)
    if run.phase is None:
        offer_to_finish(run.workspace, run.dialog, run.task.title)


@contextmanager
def one_landing_at_a_time(run: Run) -> Iterator[None]:
    """A task is committed before the next one changes the planning files that they share."""
    with filelock.FileLock(runs_folder(run.workspace.root) / ".landing.lock"):
        yield


def _write(run: Run, work: Work, evidence: Evidence) -> None:
    workspace, phase, task = run.workspace, run.phase, run.task
    writing = run.trees.from_project(work) if run.trees.copy else Work()
    work.save(run.folder / LANDED_WORK)
    _name_what_stays_behind(run, work)
    run.scope.wrote |= {change.path: digest(change.after) for change in work}
    run.record.ending = Ending(attestation=evidence.attestation, concerns=_for_review(run, work, evidence.proof))
    run.save()

    def build(change: Change) -> None:
        stage(change, writing)
        note_completion(workspace, phase, task, work, write_record(workspace, change, phase, task, evidence))

    guard = step_guard(workspace, Step.COMPLETE, phase)
    guard = replace(guard, writes=(*guard.writes, *writing.paths))
    try:
        workspace.commit(f"complete {task.id}", build, guard=guard, group=run.record.id)
    except GsdError as error:
        run.record.ending = None
        if isinstance(error, ProjectMoved) and set(error.paths).intersection(run.trees.start.moved()):
            raise StartOver from error
        raise


def finish(run: Run) -> None:
    """All that follows the write. A run that was killed in between is finished by the next command."""
    record = run.record
    assert record.ending is not None
    run.end_session()
    with suppress(OSError, GsdError):
        run.trees.hand_on_packages()
    refusal = None
    if record.policy.commit:
        run.dialog.emit(Progress("Committing"))
        consent = Consent(record.policy.yes, record.policy.approved_digests)
        try:
            commits = commit_completed(run.workspace, run.dialog, run.task, consent)
            record.ending.commits += [f"{commit.short} {commit.subject}" for commit in commits]
        except GsdError as error:
            refusal = error
            record.ending.concerns.append(Concern(f"It is done, and not committed: {error.message}"))
            record.notes += filter(None, [error.hint])
    with suppress(OSError, GsdError):
        run.trees.remove()
        free_reserve(run.folder)
        for name in (WORK_BEFORE_TURN, WORK_IN_PROJECT):
            remove_file(run.folder / name)
    run.enter(RunState.LANDED)
    if refusal:
        raise Parked(refusal)


def _ignored(run: Run, work: Work) -> list[str]:
    """The new files that a fresh clone will lack, those that the work itself tells git to ignore included."""
    rules, planning = run.trees.start.survey.rules.after(work), run.workspace.layout.folder
    new = (c.path for c in work if not (c.before or is_under(c.path, planning) or is_log_output(run, c.path)))
    return [path for path in new if rules.cover(path, is_folder=False)]


def _name_what_stays_behind(run: Run, work: Work) -> None:
    named = {
        "Landed, but ignored by git, so no commit will hold them": _ignored(run, work),
        "Made by the implementer, and left behind as build output": work.left_behind,
        "Installed in the implementer's copy only, so install them in the project too": work.installed,
    }
    for lead, paths in named.items():
        if paths:
            run.note(f"{lead}: {', '.join(paths)}")


def _for_review(run: Run, work: Work, proof: Proof | None) -> list[Concern]:
    if not run.record.policy.unattended:
        return []
    planned = (reason for reason in (proof.findings if proof else ()) if reason.cause is Cause.PLANNED_CHANGE)
    return [
        *concerns_of(planned, work),
        *(Concern(f"{c.path} is not listed by the task", c.path) for c in without_leave(run, work)),
        *(Concern(f"{path} is ignored by git, so no commit holds it", path) for path in _ignored(run, work)),
        *(Concern(f"{path} was installed for the task, and is not in the project") for path in work.installed),
    ]


def _deviations(run: Run, work: Work) -> list[str]:
    scope = run.scope
    whys = {c.path: companion(run.context, c) or scope.accepted.get(c.path, _UNREVIEWED) for c in unlisted(run, work)}
    prior = f"Done before the run began, by the owner's word: {', '.join(scope.prior_work)}"
    return [
        *(f"{path}: not listed by the task; {why}" for path, why in whys.items()),
        *(f"{path}: ignored by git, so no commit holds it" for path in _ignored(run, work)),
        *(f"{path}: the implementer's change is left out, since it {why}" for path, why in left_out(run, work).items()),
        *([prior] if scope.prior_work else []),
        *(concern.text for concern in changed_terms(run)),
    ]


def _evidence(run: Run, work: Work, attestation: str, note: str) -> Evidence:
    record, turns = run.record, run.record.turns
    assert record.tested is not None and record.beginning is not None
    has_agents_work = bool(turns.attempts) and (turns.implementer != OWNER or bool(turns.taken))
    paths = sorted({*work.paths, *run.scope.prior_work})
    created = [change.path for change in work if change.before is None]
    deleted = [change.path for change in work if change.after is None]
    return Evidence(
        implementer=turns.attempts[-1].implementer if has_agents_work else OWNER,
        started_at=record.beginning.at,
        created=tuple(created),
        modified=tuple(sorted(set(paths).difference(created, deleted))),
        deleted=tuple(deleted),
        attestation=attestation,
        checkpoints=(*record.answers.preconditions.items(), *record.answers.checkpoints),
        deviations=tuple(_deviations(run, work)),
        changed_tests=tuple(filter(is_spec, paths)),
        report=turns.report,
        proof=record.tested.proof,
        private_commands=(*record.typed_tests, *record.policy.test),
        by_hand=tuple(by_hand(run, work)) if has_agents_work else (),
        note=note,
    )
