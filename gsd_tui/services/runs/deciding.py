"""What a person has to decide before tested work may land."""

from collections.abc import Iterable
from itertools import takewhile

from gsd_tui.model.agent import TurnEnding
from gsd_tui.model.proof import Cause, Proof, ProofVerdict, Reason, Setup, Showing
from gsd_tui.model.run import Concern, QuestionKind, RunQuestion
from gsd_tui.model.run_events import TEST_LOG, Judged, Tested
from gsd_tui.model.text import one_line, shortened
from gsd_tui.model.work import Step
from gsd_tui.runners.trees.merging import UNRECOVERABLE, unrecoverable
from gsd_tui.runners.trees.work import Work
from gsd_tui.services.dialog import Hint
from gsd_tui.services.own_files import opened_log
from gsd_tui.services.runs.assignment import step_files
from gsd_tui.services.runs.checkpoints import put_checkpoint
from gsd_tui.services.runs.file_rules import without_leave
from gsd_tui.services.runs.record import ACCEPTED_BY_OWNER
from gsd_tui.services.runs.run import Run
from gsd_tui.services.runs.unlisted import waiting_changes
from gsd_tui.store.files import encode

_MOST_LINES_QUOTED, _LONGEST_LINE_QUOTED = 8, 200
_REVIEWED = "The owner read the reasons and accepted the work"


def concerns_of(reasons: Iterable[Reason], work: Work) -> list[Concern]:
    return [Concern(each.text, each.path, each.lines, each.at_start, _excerpt(each, work)) for each in reasons]


def _excerpt(reason: Reason, work: Work) -> tuple[str, ...]:
    change = work.get(reason.path)
    version = change and (change.before if reason.at_start else change.after)
    lines = version.text.split("\n") if version and reason.lines else []
    shown = takewhile(lambda number: number <= len(lines), reason.lines[:_MOST_LINES_QUOTED])
    return tuple(lines[number - 1].rstrip()[:_LONGEST_LINE_QUOTED] for number in shown)


def decide(run: Run, work: Work, proof: Proof) -> str:
    """Returns once nothing holds the work, with the owner's word on it."""
    has_no_test = proof.has(Cause.NO_COMMAND)
    own = [each for each in proof.experiments if each.setup is Setup.WORK and not each.is_suite]
    has_passed = not has_no_test and all(each.showing is Showing.PASSED for each in own)
    if has_passed:
        run.tell(Tested(passed=True))
    if not has_no_test:
        run.tell(Judged(proof.verdict))
    for text in [proof.headline] * proof.completes + [remark.text for remark in proof.remarks]:
        run.dialog.emit(Hint(text))
    question = _question(run, work, proof)
    word = _accepted(run, question) if question and not has_no_test else ""
    for part in run.remaining:
        if part.checkpoint:
            put_checkpoint(run, part)
    if question and has_no_test:
        word = _accepted(run, question)
    if question:
        outside = {change.path for change in without_leave(run, work)}
        run.scope.accepted |= dict.fromkeys(outside.intersection(question.paths), ACCEPTED_BY_OWNER)
    if word := word or run.answer or "":
        with opened_log(step_files(run.workspace, Step.TEST, run.phase), TEST_LOG, append=True) as log:
            log.write(encode(f"Attested by the owner: {word}\n"))
    if not has_passed:
        run.tell(Tested(passed=True))
    return word or (_REVIEWED if proof.verdict is ProofVerdict.HELD else "")


def _question(run: Run, work: Work, proof: Proof) -> RunQuestion | None:
    """One question holds all the reasons, so that one answer settles them."""
    task, in_copy = run.task.id, run.trees.copy is not None
    lost = unrecoverable(run.workspace.root, work) if in_copy else []
    by_kind = {
        QuestionKind.PROOF: concerns_of(proof.reasons, work) if proof.verdict is ProofVerdict.HELD else [],
        QuestionKind.DELETION: [Concern(f"{path} {UNRECOVERABLE}", path) for path in lost],
        QuestionKind.UNLISTED: waiting_changes(run, work),
        QuestionKind.REVIEW: [Concern("Its diff is yours to review")] * (run.record.policy.review and in_copy),
    }
    concerns = [concern for each in by_kind.values() for concern in each]
    about = run.revision if in_copy else work.digest
    if proof.has(Cause.NO_COMMAND):
        criteria = [f"- {criterion}" for criterion in run.spec.acceptance]
        body = "\n".join(["If each of these holds, say what you saw.", *criteria])
        return run.question(QuestionKind.NO_TEST, f"Check {task} by hand", body, *concerns, about=about)
    if kind := next((kind for kind, each in by_kind.items() if each), None):
        return run.question(kind, f"{task} is held", _last_question(run, proof), *concerns, about=about)
    return None


def _last_question(run: Run, proof: Proof) -> str:
    """Agents end good work with a question too, so it matters only if the work is in doubt."""
    outcome = run.record.turns.last.outcome if run.record.turns.last else None
    if outcome and outcome.ending is TurnEnding.QUESTION and not proof.completes:
        return f"The implementer asks: {shortened(one_line(outcome.last_message), 600)}"
    return ""


def _accepted(run: Run, question: RunQuestion) -> str:
    """An attestation that was given beforehand answers it, but is no yes to a deletion that nobody has seen."""
    seen = run.parked_on.concerns if run.parked_on else ()
    unseen = [concern.text for concern in question.concerns if concern.text not in {each.text for each in seen}]
    is_only_untested = question.kind is QuestionKind.NO_TEST and len(question.concerns) <= 1
    word = run.attestation if is_only_untested else run.answer
    if word and not any(text.endswith(UNRECOVERABLE) for text in unseen):
        run.record.answers.accepted[question.id] = word
        # It was the answer to this question, and so is none to a checkpoint that has not been shown.
        if seen and not unseen:
            run.answer = None
    return run.ask(question)
