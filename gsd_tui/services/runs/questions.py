"""A run's question in the foreground: putting it to the person who is there, and stopping if nobody answers."""

from collections.abc import Callable, Sequence

from gsd_tui.model.actions import ASK, Remedy, Retry
from gsd_tui.model.actions.loop import RejectRun, ReviewRuns, TakeRun, TryRun
from gsd_tui.model.errors import GsdError, IoViolation, SpecGap, Waiting
from gsd_tui.model.run import Accept, Allow, Drop, QuestionKind, Reply, RunQuestion, Say
from gsd_tui.services.dialog import Dialog, Option, Prompt, Question

Differ = Callable[[Sequence[str]], str]

_YES = {
    QuestionKind.PRECONDITION: "It holds",
    QuestionKind.CHECKPOINT: "Approved",
    QuestionKind.UNFINISHED: "Take it over",
    QuestionKind.NO_CHANGES: "It needs no change",
    QuestionKind.STRAY_WRITES: "They are mine, or I have checked them",
    QuestionKind.CONFLICT: "Keep mine, and go on with the rest",
    QuestionKind.BRANCH: "Land it here",
    QuestionKind.DISK: "Try again",
}
_VERDICTS = (QuestionKind.PROOF, QuestionKind.REVIEW, QuestionKind.DELETION, QuestionKind.UNLISTED)
_LATER = Option("n", "Not now")


def owners_turn(task: str) -> RunQuestion:
    return RunQuestion(task, QuestionKind.BY_HAND, f"{task} is yours to implement")


def heading(question: RunQuestion) -> str:
    """A checkpoint's title is the plan's own words, which do not say that it is one."""
    is_checkpoint = question.kind in (QuestionKind.CHECKPOINT, QuestionKind.DECISION)
    return f"{question.task} waits at a checkpoint: {question.title}" if is_checkpoint else question.title


def described(question: RunQuestion) -> str:
    lines = (line for each in question.concerns for line in (each.text, *(f"  {text}" for text in each.quoted)))
    return "\n".join(filter(None, [*dict.fromkeys(lines), question.body]))


def put(dialog: Dialog, question: RunQuestion, diff: Differ, *, has_implementer: bool) -> list[Reply]:
    """Nothing, if the person leaves it for later."""
    kind, text = question.kind, described(question)
    if kind is QuestionKind.BY_HAND or (kind is QuestionKind.IMPLEMENTER and not has_implementer):
        return []
    if question.needs_words:
        words = dialog.ask(Prompt(heading(question), text, multiline=kind is not QuestionKind.NO_TEST))
        return [Accept(question.id, words)] if words else []
    options = [Option("y", _YES[kind]) if kind in _YES else Option("a", "Accept it")]
    if kind is QuestionKind.CHECKPOINT:
        options.append(Option("w", "Approve with a note"))
    if has_implementer and kind in (*_VERDICTS, QuestionKind.CHECKPOINT):
        options.append(Option("s", "Send it back with a message"))
    shown = diff(question.paths) if kind in (*_VERDICTS, QuestionKind.CONFLICT, QuestionKind.UNFINISHED) else ""
    choice = dialog.choose(Question(heading(question), text, [*options, _LATER], shown, question.is_markdown))
    if choice in ("w", "s"):
        words = dialog.ask(Prompt(heading(question), text, multiline=True))
        return [] if not words else [Accept(question.id, words) if choice == "w" else Say(words)]
    return [Accept(question.id)] if choice in ("y", "a") else []


def put_unlisted(
    dialog: Dialog, question: RunQuestion, diff: Differ, *, refused: Sequence[str], can_drop: bool
) -> list[Reply]:
    """A `refused` path can only be dropped."""
    paths = tuple(question.paths)
    options = [] if set(refused) & set(paths) else [Option("a", "Accept")]
    options += [Option("d", "Drop")] * can_drop + [Option("o", "One by one")] * (can_drop and len(paths) > 1)
    choice = dialog.choose(Question(question.title, described(question), [*options, _LATER], diff(paths)))
    if choice != "o":
        return [Allow(paths)] if choice == "a" else [Drop(paths)] if choice == "d" else []
    replies: list[Reply] = []
    for concern in question.concerns:
        single = RunQuestion(question.task, question.kind, question.title, concerns=(concern,))
        if not (answer := put_unlisted(dialog, single, diff, refused=refused, can_drop=True)):
            break
        replies += answer
    return replies


def waiting_for(question: RunQuestion, *remedies: Remedy) -> Waiting:
    return Waiting(heading(question), described(question), *remedies)


def error_for(question: RunQuestion, *, in_copy: bool) -> GsdError:
    """How a command in the foreground ends when its run is parked on the question."""
    task, text = question.task, described(question)
    review = Remedy("review it", ReviewRuns(task), "v")
    in_copy_only = [Remedy("finish it by hand", TakeRun(task), "o"), Remedy("reject it", RejectRun(task), "d")]
    others = in_copy_only * in_copy
    match question.kind:
        case QuestionKind.STRAY_WRITES:
            return IoViolation(question.paths, question.body, Remedy("accept one", Retry(allow=[ASK]), "a"))
        case QuestionKind.NO_CHANGES:
            prior = Remedy("count work that was done before", Retry(prior_work=True), "b")
            none = Remedy("say that it needs no change", Retry(notes_only=True), "o")
            return SpecGap("no changes produced", question.body, prior, none)
        case QuestionKind.NO_TEST:
            name = Remedy("name a test", Retry(test=[ASK]), "s")
            vouch = Remedy("say that you checked each criterion by hand", Retry(attest=ASK), "a")
            return SpecGap(f"no test for {task}", text, name, vouch)
        case QuestionKind.CONFLICT:
            keep = Remedy("keep your version", Retry(drop=question.paths), "m")
            message = f"changed in the project during the run: {', '.join(question.paths)}"
            return SpecGap(message, question.body, keep, *others)
        case QuestionKind.UNFINISHED:
            return waiting_for(question, Remedy("let an agent go on", Retry(agent=ASK), "a"), *others)
        case QuestionKind.BY_HAND | QuestionKind.DISK | QuestionKind.BRANCH:
            return waiting_for(question, Remedy("go on", Retry(), "r"))
        case kind if kind in _VERDICTS:
            return waiting_for(question, review, Remedy("accept it", Retry(attest=ASK), "a"), *others)
    try_it = [Remedy("try the work", TryRun(task), "s")] * (in_copy and question.kind is QuestionKind.CHECKPOINT)
    return waiting_for(question, Remedy("answer it", Retry(attest=ASK), "a"), *try_it)
