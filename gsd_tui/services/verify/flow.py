"""`verify-phase`: run the plans' tests, look at their code, and record what that shows."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import chain

from gsd_tui.layouts.verification_format import Promises, Testimony, VerificationFormat
from gsd_tui.model.actions import ASK, Remedy, Retry
from gsd_tui.model.actions.drafts import PlanPhase
from gsd_tui.model.actions.loop import RecordDone, RunTask
from gsd_tui.model.actions.phases import CompletePhase
from gsd_tui.model.actions.reviews import StartUat
from gsd_tui.model.assessment import Assessment, Check, Result, Subject
from gsd_tui.model.errors import Cancelled, CheckFailed, SpecGap, UsageError, Waiting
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

_LOOKS = {
    Result.HOLDS: ("✓ verified  ", "good"),
    Result.OVERRIDDEN: ("✓ overridden", "good"),
    Result.OPEN: ("? unverified", "warn"),
    Result.FAILED: ("✗ failed    ", "bad"),
}
_TALLIED = {
    Subject.ARTIFACT: "Artifacts",
    Subject.LINK: "Key links",
    Subject.COMMAND: "Commands",
    Subject.DELIVERABLE: "Other deliverables with named tests",
}


def verify_phase(
    workspace: Workspace, dialog: Dialog, phase: str, yes: bool, confirm: Sequence[str], attest: str | None
) -> None:
    if attest and not attest.strip():
        raise UsageError("an attestation needs your words", "Say what you checked and what you saw.")
    chosen = workspace.project().phase(phase)
    _require_finished(chosen, attested=bool(attest))
    report = workspace.layout.verification_of(chosen)
    found, outdated = _assess(workspace, dialog, chosen, report, Consent(yes, confirm), (attest or "").strip())
    now = datetime.now(UTC)
    dialog.emit(Report(f"Verification of phase {chosen.id}", list(_lines(chosen, found))))
    write_as_told(
        workspace, dialog, f"verify phase {chosen.id}", lambda change: report.write(change, found, outdated, now)
    )
    if outdated:
        dialog.emit(Hint(f"{counted(len(outdated), 'UAT test')} passed before later work, and went back to pending."))
    if report.earlier.is_kept:
        dialog.emit(Hint("The earlier report is kept at the end of the new one."))
    dialog.emit(Marker(f"VERIFICATION {found.verdict} phase={chosen.id} score={found.score} path={report.path}"))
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
    report: VerificationFormat,
    consent: Consent,
    attestation: str,
) -> tuple[Assessment, list[Testimony]]:
    plans, earlier = report.promises(), report.earlier
    before = _digests(workspace, report, Code(workspace, plans))
    truths = stated_truths(phase, plans)
    named = NamedEvidence(plans, truths)
    runs, checks = run_commands(workspace, dialog, f"Verify phase {phase.id}", plans, named.references, consent)
    # The code is looked at after the commands, since an artifact may be something that they build.
    code = Code(workspace, plans)
    after = _digests(workspace, report, code)
    digest = report.digest(after) or ""
    checks += [*named.deliverables(runs.values()), *_code_checks(dialog, code, plans), *_doubts(plans, before, after)]
    is_gap = {check.path for check in checks if check.result is Result.FAILED}
    checks += stub_questions(workspace.files, after.keys() - is_gap)
    said = report.testimonies(work_under_test(workspace, phase), digest)
    checks = [with_word(check, said, earlier, attestation) for check in checks]
    broken = {check.source for check in checks if check.result is Result.FAILED}
    truths = named.judged(list(map(CommandEvidence(workspace.root, plans, runs, broken).judged, truths)), runs.values())
    stated = {truth.claim for truth in truths}
    asked = [*truths, *(question for question in earlier.questions if question.claim not in stated)]
    checks = [*(with_word(check, said, earlier, attestation) for check in asked), *checks]
    found = Assessment((*checks, *other_issues(said, checks)), attestation, tuple(after), digest)
    return found, outdated_passes(said, checks)


def _digests(workspace: Workspace, report: VerificationFormat, code: Code) -> dict[str, str]:
    """Of the files to cover. Closing the phase rewrites planning files, which must not outdate its report."""
    sources = (
        path for path in code.paths() if not (is_under(path, workspace.layout.folder) or is_cache(path) or is_log(path))
    )
    paths = sorted({*report.own_files, *sources})
    return {path: digest for path in paths if (digest := report.digest([path]))}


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
    for subject, noun in _TALLIED.items():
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
