"""`impl_surface`: handing the work out, stage by stage, and taking stock of what came back."""

from typing import NoReturn

from gsd_tui.model.actions import Remedy, Retry
from gsd_tui.model.actions.loop import ShowBrief
from gsd_tui.model.agent import TurnEnding
from gsd_tui.model.errors import GsdError, Waiting
from gsd_tui.model.proof import ProofVerdict
from gsd_tui.model.run import Accept, Concern, QuestionKind, Reply, RunQuestion, RunState, Say
from gsd_tui.model.run_events import Waits
from gsd_tui.model.text import one_line, shortened
from gsd_tui.runners.trees.work import Work
from gsd_tui.services.dialog import Hint, Option, Question
from gsd_tui.services.record.brief import with_failure
from gsd_tui.services.runs import strays, turns
from gsd_tui.services.runs.beginning import begin, count_prior_work, uncommitted_work
from gsd_tui.services.runs.checkpoints import is_review, keep_matching_answers, put_checkpoint, put_preconditions
from gsd_tui.services.runs.file_rules import counted_paths, task_work
from gsd_tui.services.runs.questions import owners_turn
from gsd_tui.services.runs.run import Parked, Run, StartOver
from gsd_tui.services.runs.taking import hand_to_owner, take_into_project
from gsd_tui.services.runs.unlisted import allowed_work


def implement(run: Run) -> Work:
    """The reviews that end a plan are left for after the tests."""
    if run.record.beginning is None:
        run.record.turns.asked_again = False
        begin(run)
    else:
        _resume(run)
    if run.given.prior_work:
        count_prior_work(run)
    if not run.spec.parts:
        _hand_out(run)
    while not all(map(is_review, parts := run.remaining)):
        upcoming = next((at for at, part in enumerate(parts) if part.checkpoint), len(parts))
        if all(map(is_review, parts[upcoming:])):
            _hand_out(run)
            break
        if upcoming:
            _hand_out(run)
            _require_sound_turn(run, allowed_work(run), is_last=False)
        put_checkpoint(run, parts[upcoming])
    run.take_replies()
    while run.has_implementer and (run.record.turns.follow_ups or _was_cut_short(run)):
        turns.take_turn(run)
        run.take_replies()
    work = allowed_work(run)
    _require_sound_turn(run, work, is_last=True)
    return _with_some_change(run, work)


def _was_cut_short(run: Run) -> bool:
    last = run.record.turns.last
    return last is not None and last.outcome is None


def _resume(run: Run) -> None:
    keep_matching_answers(run)
    strays.recall_strays(run)
    strays.settle_strays(run)
    record = run.record.turns
    if record.asked_again and run.has_implementer:
        if _replaces_refused_work(run):
            turns.start_afresh(run, task_work(run), run.trees.already_in_project())
        else:
            _try_again(run)
    record.asked_again = False
    if run.trees.copy and not run.has_implementer and _was_cut_short(run):
        _take_over(run, "An implementer left unfinished work")


def _try_again(run: Run) -> None:
    """The owner has asked for the run anew. A turn that failed or came to nothing is followed by another."""
    last, tested = run.record.turns.last, run.record.tested
    failure = tested.proof if tested and tested.proof.verdict is ProofVerdict.FAILED else None
    if last and last.outcome and not last.outcome.finished and (failure or not run.has_answer):
        last.outcome = None
    elif _was_cut_short(run) or run.waited_for(QuestionKind.IMPLEMENTER):
        return
    elif failure:
        run.record.turns.follow_ups.append(with_failure("", failure.tail).strip())
    elif last and _needs_change(run) and not run.has_answer and not counted_paths(run, task_work(run)):
        last.outcome = None


def _replaces_refused_work(run: Run) -> bool:
    """A script names another implementer for work that broke the file rule, and says nothing about those files."""
    last, given = run.record.turns.last, run.given
    is_another = last is not None and last.key != turns.turn_key(run)
    is_script = not (run.dialog.attended or run.record.policy.unattended)
    is_unsettled = run.waited_for(QuestionKind.UNLISTED) and not (given.allow or given.allow_all or given.drop)
    return run.trees.copy is not None and is_another and is_script and is_unsettled


def _hand_out(run: Run) -> None:
    record = run.record.turns
    is_handed = record.handed_stage == run.stage
    if run.has_implementer and (record.last or not run.scope.prior_work):
        # Work by hand that has reached its checkpoint is not done again.
        is_done = is_handed and record.last is None and run.waited_for(QuestionKind.CHECKPOINT, QuestionKind.DECISION)
        if turns.is_due(run) and not is_done:
            put_preconditions(run)
            turns.take_turn(run)
    elif not (is_handed or run.given.prior_work or run.scope.prior_work):
        put_preconditions(run)
        if run.trees.copy:
            _take_over(run, "The work so far is in an implementer's copy")
        hand_to_owner(run)
        record.handed_stage = run.stage
        wait_for_owner(run)


def _take_over(run: Run, title: str) -> None:
    """No implementer is named, so the owner goes on. It is theirs to say whether from the copy's work."""
    if work := task_work(run):
        body = "\n".join([*work.paths, f"It is kept in {run.trees.copy.path if run.trees.copy else ''}."])
        run.ask(run.question(QuestionKind.UNFINISHED, f"{title} on {run.task.id}", body, about=run.revision))
    elif _was_cut_short(run):
        run.record.turns.handed_stage = None
    take_into_project(run)


def wait_for_owner(run: Run) -> NoReturn:
    context, question = run.context, owners_turn(run.task.id)
    run.park(question, RunState.WORKING)
    run.dialog.emit(Hint("\n".join(["Done when:", *(f"- {criterion}" for criterion in run.spec.acceptance)])))
    if files := [*context.files, *context.admits]:
        run.dialog.emit(Hint("\n".join(["Files:", *(f"- {path}" for path in files)])))
    run.tell(Waits())
    show = [Remedy("get the brief for any other tool", ShowBrief(run.task.id), "b")] * bool(run.phase)
    raise Parked(Waiting(question.title, "Make the change.", Remedy("test it", Retry(), "r"), *show))


def _require_sound_turn(run: Run, work: Work, *, is_last: bool) -> None:
    """A last turn that left work is judged with that work, however it ended."""
    last = run.record.turns.last
    if not (run.trees.copy and last and last.outcome):
        return
    has_work = bool(counted_paths(run, work))
    if not last.outcome.finished and not (has_work and is_last):
        is_passing = last.outcome.ending is TurnEnding.UNAVAILABLE
        run.enter(
            RunState.STOPPED if is_passing else RunState.FAILED,
            [Concern(text) for text in (last.outcome.problem, last.outcome.advice) if text],
        )
        raise Parked(GsdError(last.outcome.problem, f"{last.outcome.advice} The project is untouched.".strip()))
    is_blocked = bool(run.record.turns.report and run.record.turns.report.blocked)
    if (is_blocked and not is_last) or (not has_work and not run.given.notes_only):
        ask_if_implementer_waits(run)


def ask_if_implementer_waits(run: Run) -> None:
    """Returns only if it neither said that it is blocked nor ended on a question."""
    report, last = run.record.turns.report, run.record.turns.last
    if not (run.trees.copy and last and last.outcome):
        return
    if report and report.blocked:
        title, words = "The implementer says that it is blocked", report.blocked
    elif last.outcome.ending is TurnEnding.QUESTION:
        title, words = "The implementer asks", last.outcome.last_message
    else:
        return
    if run.answer and run.has_implementer and run.waited_for(QuestionKind.IMPLEMENTER):
        run.take(Say(run.answer))
        run.answer = run.attestation = None
        raise StartOver
    gist = shortened(one_line(words.strip().rpartition("\n\n")[2]), 200)
    body = "" if gist == words.strip() else words
    run.ask(run.question(QuestionKind.IMPLEMENTER, f"{title}: {gist}", body, about=run.revision))


def _needs_change(run: Run) -> bool:
    return (bool(run.context.manifest) or run.phase is None) and not run.given.notes_only


def _with_some_change(run: Run, work: Work) -> Work:
    if counted_paths(run, work) or not _needs_change(run):
        return work
    by_hand = run.trees.copy is None
    # Whoever attests the task says that its work is done, and git shows which work that is.
    if run.answer and by_hand and uncommitted_work(run):
        count_prior_work(run)
        return allowed_work(run)
    body = f"No file has changed since {run.task.id} was started."
    question = run.question(QuestionKind.NO_CHANGES, "No changes produced", body, about=run.revision)
    state = RunState.WORKING if by_hand else RunState.FAILED
    run.ask(question, state, put=lambda: _put_no_changes(run, question) if by_hand else [])
    return work


def _put_no_changes(run: Run, question: RunQuestion) -> list[Reply]:
    options = (Option("b", "The work was done before"), Option("o", "It needs no change"), Option("n", "Not yet"))
    choice = run.dialog.choose(Question(question.title, question.body, options))
    if choice == "b" and not run.given.prior_work:
        run.given.prior_work = True
        run.enter(RunState.WORKING)
        raise StartOver
    return [Accept(question.id)] if choice == "o" else []
