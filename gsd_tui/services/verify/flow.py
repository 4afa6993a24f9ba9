"""`verify-phase`: run the plans' tests, look at their code, and record what that shows."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import chain

from gsd_tui.layouts.gsd.edits.folders import phase_folder
from gsd_tui.layouts.gsd.phase_folder import PhaseFolder
from gsd_tui.layouts.gsd.plan import Plan
from gsd_tui.layouts.gsd.plan_head import head_of
from gsd_tui.layouts.gsd.verification import covered_digest
from gsd_tui.layouts.gsd.verifying.answers import Testimony, ask_again, testimonies
from gsd_tui.layouts.gsd.verifying.earlier import EarlierReport
from gsd_tui.layouts.gsd.verifying.promises import Promises, promises
from gsd_tui.layouts.gsd.verifying.report import write_report
from gsd_tui.layouts.gsd.verifying.summary_claims import summary_claims
from gsd_tui.model.actions import ASK, Remedy, Retry
from gsd_tui.model.actions.drafts import PlanPhase
from gsd_tui.model.actions.insight import Doctor
from gsd_tui.model.actions.loop import RecordDone, RunTask
from gsd_tui.model.actions.phases import CompletePhase
from gsd_tui.model.actions.reviews import StartUat
from gsd_tui.model.assessment import Assessment, Check, Result, Subject
from gsd_tui.model.errors import Cancelled, CheckFailed, SpecGap, UnreadableFile, UsageError, Waiting
from gsd_tui.model.paths import is_under
from gsd_tui.model.phase import Phase, Verdict
from gsd_tui.model.text import counted, shortened
from gsd_tui.services.consent import Consent, write_as_told
from gsd_tui.services.dialog import Dialog, Hint, Line, Marker, Progress, Report
from gsd_tui.services.own_files import is_cache, is_log
from gsd_tui.services.uat.work import work_under_test
from gsd_tui.services.verify.code import Code
from gsd_tui.services.verify.commands import run_commands
from gsd_tui.services.verify.coverage import NamedEvidence
from gsd_tui.services.verify.stubs import stub_questions
from gsd_tui.services.verify.truths import (
    UNTIED,
    CommandEvidence,
    other_issues,
    outdated_passes,
    stated_truths,
    with_word,
)
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.change import Change

_LOOKS = {
    Result.HOLDS: ("✓ verified  ", "good"),
    Result.OVERRIDDEN: ("✓ overridden", "good"),
    Result.OPEN: ("? unverified", "warn"),
    Result.FAILED: ("✗ failed    ", "bad"),
}


def verify_phase(
    workspace: Workspace, dialog: Dialog, phase: str, yes: bool, confirm: Sequence[str], attest: str | None
) -> None:
    if attest and not attest.strip():
        raise UsageError("an attestation needs your words", "Say what you checked and what you saw.")
    chosen = workspace.project().phase(phase)
    _require_finished(chosen, attested=bool(attest))
    root = workspace.layout.root_to_lock() or workspace.layout.root
    folder = PhaseFolder(workspace.files, phase_folder(workspace.files, root, chosen), chosen.id)
    path = chosen.verification.path or f"{folder.path}/{folder.prefix}-VERIFICATION.md"
    earlier = EarlierReport(Change(workspace.files), path)
    if "\0" in earlier.text:
        raise SpecGap(f"{path} is not UTF-8 text", "It may hold overrides. Save it as UTF-8 and try again.")
    found, outdated = _assess(workspace, dialog, chosen, folder, earlier, Consent(yes, confirm), (attest or "").strip())
    now = datetime.now(UTC)

    def build(change: Change) -> None:
        if (change.read(path) or "") != earlier.text or covered_digest(change.files, found.covered) != found.digest:
            raise SpecGap(
                f"phase {chosen.id} changed while it was being verified", "Nothing was written. Run it again."
            )
        for testimony in outdated:
            ask_again(change, chosen, testimony)
        write_report(change, root, chosen, path, found, now)

    dialog.emit(Report(f"Verification of phase {chosen.id}", list(_lines(chosen, found))))
    write_as_told(workspace, dialog, f"verify phase {chosen.id}", build)
    if outdated:
        dialog.emit(Hint(f"{counted(len(outdated), 'UAT test')} passed before later work, and went back to pending."))
    if earlier.is_kept:
        dialog.emit(Hint("The earlier report is kept at the end of the new one."))
    dialog.emit(Marker(f"VERIFICATION {found.verdict} phase={chosen.id} score={found.score} path={path}"))
    _say_what_follows(dialog, chosen, found)


def _require_finished(phase: Phase, *, attested: bool) -> None:
    if phase.archived:
        raise SpecGap(f"phase {phase.id} is archived", "Its milestone has shipped, and its record stays as it is.")
    if left := [task.id for task in phase.open_tasks]:
        run = Remedy(f"run {left[0]}", RunTask(left[0]), "r")
        record = Remedy("record it, if it was done elsewhere", RecordDone(left[0]), "d")
        raise SpecGap(f"phase {phase.id} has open plans: {', '.join(left)}", "", run, record)
    if not (phase.tasks or phase.claimed or phase.is_built or phase.summary_path or attested):
        plan = Remedy("plan it", PlanPhase(phase.id), "p")
        attest = Remedy("say that the work was done without a plan", Retry(attest=ASK), "a")
        raise SpecGap(f"phase {phase.id} has no plans to verify", "", plan, attest)


def _assess(
    workspace: Workspace,
    dialog: Dialog,
    phase: Phase,
    folder: PhaseFolder,
    earlier: EarlierReport,
    consent: Consent,
    attestation: str,
) -> tuple[Assessment, list[Testimony]]:
    before = _digests(workspace, folder, Code(workspace, plans := _plans(workspace, phase)))
    truths = stated_truths(phase, plans)
    named = NamedEvidence(plans, truths)
    runs, checks = run_commands(workspace, dialog, f"Verify phase {phase.id}", plans, named.references, consent)
    # The code is looked at after the commands, since an artifact may be something that they build.
    code = Code(workspace, plans)
    after = _digests(workspace, folder, code)
    digest = covered_digest(workspace.files, after) or ""
    checks += [*_code_checks(dialog, code, plans), *_doubts(plans, before, after)]
    is_gap = {check.path for check in checks if check.result is Result.FAILED}
    checks += stub_questions(workspace.files, after.keys() - is_gap)
    work = work_under_test(workspace, phase)
    said = testimonies(workspace.files, phase, work, is_as_last_verified=earlier.digest == digest)
    checks = [with_word(check, said, earlier, attestation) for check in checks]
    broken = {check.source for check in checks if check.result is Result.FAILED}
    truths = named.judged(list(map(CommandEvidence(workspace.root, plans, runs, broken).judged, truths)), runs.values())
    stated = {truth.claim for truth in truths}
    asked = [*truths, *(question for question in earlier.questions if question.claim not in stated)]
    checks = [*(with_word(check, said, earlier, attestation) for check in asked), *checks]
    found = Assessment((*checks, *other_issues(said, checks)), attestation, tuple(after), digest)
    return found, outdated_passes(said, checks)


def _plans(workspace: Workspace, phase: Phase) -> list[Promises]:
    found = []
    for task in phase.completed_tasks:
        plan = workspace.files.parsed(task.path, Plan)
        if plan is None or ((fault := head_of(plan.document.text)[1]) and fault.fatal) or "\0" in plan.document.text:
            raise UnreadableFile(
                task.path, "cannot be read, so its must_haves are unknown", "", Remedy("see why", Doctor(), "d")
            )
        summary = task.summary_path and workspace.files.read_text(task.summary_path)
        found.append(promises(task, plan, summary_claims(task.summary_path or "", summary or "")))
    return found


def _digests(workspace: Workspace, folder: PhaseFolder, code: Code) -> dict[str, str]:
    """Of the files to cover. Closing the phase rewrites planning files, which must not outdate its report."""
    sources = (
        path for path in code.paths() if not (is_under(path, workspace.layout.folder) or is_cache(path) or is_log(path))
    )
    paths = sorted({*folder.plans, *folder.summaries, *sources})
    return {path: digest for path in paths if (digest := covered_digest(workspace.files, [path]))}


def _code_checks(dialog: Dialog, code: Code, plans: Sequence[Promises]) -> Iterator[Check]:
    for plan in plans:
        dialog.emit(Progress(f"Looking for the artifacts and links of {plan.task.id}"))
        artifacts = (code.artifact(plan, artifact) for artifact in plan.artifacts)
        for check in chain(artifacts, (code.link(plan, link) for link in plan.links)):
            if dialog.cancel.is_set():
                raise Cancelled("nothing was written")
            yield check


def _doubts(plans: Sequence[Promises], before: dict[str, str], after: dict[str, str]) -> Iterator[Check]:
    for plan in plans:
        if plan.fault:
            yield Check(Subject.QUESTION, f"The must_haves of {plan.task.id} hold", plan.task.id, evidence=plan.fault)
    if moved := [path for path, digest in before.items() if after.get(path) != digest]:
        claim = f"The test results still hold for {', '.join(moved)}"
        yield Check(Subject.QUESTION, claim, "", evidence="the contents changed while the tests ran")


def _lines(phase: Phase, found: Assessment) -> Iterator[Line]:
    plans = {task.id: task.path for task in phase.tasks}
    for check in found.checks:
        if check.subject is Subject.TRUTH or check.result in (Result.FAILED, Result.OPEN, Result.OVERRIDDEN):
            (word, tone), path = _LOOKS[check.result], plans.get(check.source)
            yield Line(f"{word}  {shortened(check.claim, 200)}", path, tone=tone)
            yield Line(f"{'':14}{shortened(check.evidence, 200)}", path)
    for subject, noun in ((Subject.ARTIFACT, "Artifacts"), (Subject.LINK, "Key links"), (Subject.COMMAND, "Commands")):
        if results := [check.result for check in found.about(subject)]:
            idle = results.count(Result.UNCHECKED)
            yield Line(
                f"{noun}: {results.count(Result.HOLDS)} of {len(results)} hold"
                + f", {idle} gave no evidence" * bool(idle)
            )


def _say_what_follows(dialog: Dialog, phase: Phase, found: Assessment) -> None:
    if found.verdict is Verdict.GAPS_FOUND:
        fixes = Remedy("plan the fixes", PlanPhase(phase.id, gaps=True), "p")
        again = Remedy("verify again once you have mended them", Retry(), "v")
        raise CheckFailed(f"phase {phase.id} has {counted(len(found.gaps), 'gap')}", "", fixes, again)
    if found.verdict is Verdict.HUMAN_NEEDED:
        is_untied = any(check.evidence == UNTIED for check in found.checks)
        raise Waiting(
            f"phase {phase.id} needs a person for {counted(len(found.ending(Result.OPEN)), 'check')}",
            "If a test does show a truth, name it under `coverage` in the plan's SUMMARY and verify again." * is_untied,
            Remedy("go through them in UAT", StartUat(phase.id, extend=bool(phase.uat)), "u"),
            Remedy("say that you checked them by hand", Retry(attest=ASK), "a"),
        )
    closing = [] if phase.claimed else [Remedy("close it", CompletePhase(phase.id), "c")]
    dialog.emit(Hint(f"Phase {phase.id} passed.", closing))
