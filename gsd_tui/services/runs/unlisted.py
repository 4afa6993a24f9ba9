"""Changes outside the task's files."""

from gsd_tui.model.actions import ASK, Remedy, Retry
from gsd_tui.model.actions.loop import AbandonRun, RejectRun
from gsd_tui.model.errors import IoViolation
from gsd_tui.model.run import Concern, QuestionKind
from gsd_tui.model.text import counted
from gsd_tui.runners.trees.work import FileChange, Work
from gsd_tui.services.runs import questions
from gsd_tui.services.runs.file_rules import named_among, sensitive_kind, task_work, why_it_waits, without_leave
from gsd_tui.services.runs.record import ACCEPTED_BY_OWNER
from gsd_tui.services.runs.run import Run, StartOver


def allowed_work(run: Run) -> Work:
    """The work so far, once each of its files may be tested. While the owner is away, that is all that can land."""
    work, given = task_work(run), run.given
    if dropped := named_among(work.paths, given.drop) if run.trees.copy else []:
        run.drop(dropped)
        work = task_work(run)
    outside = [change.path for change in without_leave(run, work)]
    if allowed := outside if given.allow_all else named_among(outside, given.allow):
        run.scope.accepted |= dict.fromkeys(allowed, ACCEPTED_BY_OWNER)
        run.save()
    refused = [change for change in work if change.refusal]
    if run.record.policy.unattended and run.trees.copy:
        return _without_refused(run, work, refused)
    if held := sorted([*refused, *without_leave(run, work)], key=lambda change: change.path):
        _ask(run, held)
    return work


def _without_refused(run: Run, work: Work, refused: list[FileChange]) -> Work:
    if refused:
        run.scope.left_out |= {change.path: change.refusal for change in refused}
        run.save()
        run.drop([change.path for change in refused])
    return work.without(change.path for change in refused)


def _ask(run: Run, held: list[FileChange]) -> None:
    task, copy = run.task.id, run.trees.copy
    refused = [change.path for change in held if change.refusal]
    concerns = [Concern(f"{change.path} {_fault(change)}", change.path) for change in held]
    if copy:
        body = f"Nothing was applied, and the work is kept in {copy.path}."
        ways_out = [Remedy("leave one out", Retry(drop=[ASK]), "o"), Remedy("reject the work", RejectRun(task), "d")]
    else:
        body = "Nothing was reverted: take them back, or accept them as deviations."
        ways_out = [Remedy("start afresh after a pull or a change of branch", AbandonRun(task), "s")]
    if len(refused) < len(held):
        ways_out[:0] = [Remedy("accept them all", Retry(allow_all=True), "a"), Remedy("accept one", Retry(allow=[ASK]))]
    title = f"{counted(len(held), 'change')} outside the files of {task}"
    question = run.question(QuestionKind.UNLISTED, title, body, *concerns, about=run.revision)
    run.ask(
        question,
        put=lambda: questions.put_unlisted(run.dialog, question, run.trees.diff, refused=refused, can_drop=bool(copy)),
        error=IoViolation(question.paths, questions.described(question), *ways_out),
    )
    run.scope.accepted |= {change.path: ACCEPTED_BY_OWNER for change in held if not change.refusal}
    run.drop(refused)
    raise StartOver


def _fault(change: FileChange) -> str:
    if change.refusal:
        return f"{change.refusal}, and can only be left out"
    return "is deleted, and the task does not list it" if change.after is None else "is not listed by the task"


def left_out(run: Run, work: Work) -> dict[str, str]:
    """Why each path was taken out of the work, unless it has come back in a form that can land."""
    return {path: why for path, why in run.scope.left_out.items() if not work.get(path)}


def left_out_concerns(run: Run, work: Work) -> list[Concern]:
    return [Concern(f"The change to {path} is left out: it {why}", path) for path, why in left_out(run, work).items()]


def waiting_changes(run: Run, work: Work) -> list[Concern]:
    """What was tested with the rest, and may land only on a person's word."""
    concerns = left_out_concerns(run, work)
    concerns += [Concern(why, c.path) for c in without_leave(run, work) if (why := why_it_waits(run, c))]
    if run.phase is None and run.trees.copy:
        allowed = work.paths if run.given.allow_all else named_among(work.paths, run.given.allow)
        kinds = {change.path: sensitive_kind(run, change) for change in work.without(allowed)}
        concerns += [Concern(f"{path} is {kind}", path) for path, kind in kinds.items() if kind]
    return concerns
