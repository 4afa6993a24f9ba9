"""What a plan itself puts to a person: its checkpoints and its preconditions."""

from itertools import takewhile

from gsd_tui.model.run import QuestionKind, RunQuestion
from gsd_tui.model.work import Part
from gsd_tui.services.runs.record import RunRecord
from gsd_tui.services.runs.run import Run


def is_review(part: Part) -> bool:
    """It looks at the work. A decision or a person's action is part of the work, and the tests may depend on it."""
    return part.checkpoint == "human-verify"


def keep_matching_answers(run: Run) -> None:
    """The plan may have been rewritten, and an answer holds only for the question that it was given to."""
    answers, names = run.record.answers, [part.name for part in run.spec.parts if part.checkpoint]
    matching = takewhile(lambda pair: pair[0][0] == pair[1], zip(answers.checkpoints, names, strict=False))
    answers.checkpoints = [answer for answer, _ in matching]


def reopen_closing_reviews(run: Run) -> None:
    """For a new turn. The owner approved the work as it was, so the reviews that end the plan are put again."""
    closing = len(list(takewhile(is_review, reversed(run.spec.parts))))
    earlier = sum(bool(part.checkpoint) for part in run.spec.parts) - closing
    del run.record.answers.checkpoints[earlier:]


def checkpoint_question(record: RunRecord, part: Part) -> RunQuestion:
    kind = QuestionKind.DECISION if part.checkpoint == "decision" else QuestionKind.CHECKPOINT
    about = f"{len(record.answers.checkpoints)} {record.revision}"
    return RunQuestion(record.task.id, kind, part.name, part.instructions, about=about)


def put_checkpoint(run: Run, part: Part) -> None:
    """Returns once it is answered. Only a decision can be answered before there is any work to look at."""
    is_decision = part.checkpoint == "decision"
    work_follows = not all(later.checkpoint for later in run.spec.remaining_parts(run.stage + 1))
    answer = run.record.policy.answers.get(part.name) if is_decision else None
    if not answer and run.answer:
        answer, run.answer = run.answer, None
        run.attestation = None if is_decision or work_follows else run.attestation
    if not answer:
        answer = run.ask(checkpoint_question(run.record, part))
    run.record.answers.checkpoints.append((part.name, answer or "approved"))
    run.save()


def put_preconditions(run: Run) -> None:
    """Those of the work up to the next checkpoint."""
    confirmed = run.record.answers.preconditions
    for part in takewhile(lambda part: not part.checkpoint, run.remaining):
        if (text := part.precondition) and text not in confirmed:
            answer = run.record.policy.answers.get(text)
            if not answer and run.answer:
                answer, run.answer, run.attestation = run.answer, None, None
            title = f"Before {run.task.id} starts, this must hold: {text}"
            confirmed[text] = answer or run.ask(run.question(QuestionKind.PRECONDITION, title)) or "It holds"
            run.save()
