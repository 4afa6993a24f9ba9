"""Putting a plan's checkpoint to the user."""

from itertools import takewhile

from gsd_tui.model.errors import Waiting
from gsd_tui.model.work import Part
from gsd_tui.services.dialog import Hint, Marker, Option, Prompt, Question
from gsd_tui.services.loop.run import Run, remaining_parts


def is_review(part: Part) -> bool:
    """It looks at the work. A decision or a person's action is part of the work, and the tests may depend on it."""
    return part.checkpoint == "human-verify"


def keep_matching_answers(run: Run) -> None:
    """The plan may have been rewritten, and an answer holds only for the question that it was given to."""
    record, names = run.record, [part.name for part in run.spec.parts if part.checkpoint]
    matching = takewhile(lambda pair: pair[0][0] == pair[1], zip(record.answers, names, strict=False))
    record.answers = [answer for answer, _ in matching]
    if record.waits_at not in names[run.stage : run.stage + 1]:
        record.waits_at = ""


def put_checkpoint(run: Run, part: Part) -> None:
    """Returns once it is answered. `--yes` never answers it."""
    run.record.waits_at = part.name
    run.save()
    work_follows = not all(later.checkpoint for later in remaining_parts(run.spec, run.stage + 1))
    if run.answer and (part.checkpoint == "decision" or work_follows):
        run.attestation = None
    answer, run.answer = run.answer or _ask(run, part), None
    if not answer:
        if not run.dialog.attended:
            run.dialog.emit(Hint(f"Checkpoint: {part.name}\n{part.instructions}"))
        run.dialog.emit(Marker(f"WAITING {run.task.id}"))
        hint = "" if run.dialog.attended else 'Answer it with --attest "TEXT".'
        raise Waiting(f"{run.task.id} waits at a checkpoint", hint)
    run.record.answers.append((part.name, answer))
    run.record.waits_at = ""
    run.save()


def _ask(run: Run, part: Part) -> str | None:
    title = f"Checkpoint in {run.task.id}: {part.name}"
    # Any answer lets the run go on, so a review must not invite a complaint.
    options = [Option("y", "Approved"), Option("a", "Approve with a note"), Option("n", "Not yet")]
    if part.checkpoint == "decision":
        options[:2] = [Option("a", "Answer in words")]
    choice = run.dialog.choose(Question(title, part.instructions, options))
    if choice == "a":
        return run.dialog.ask(Prompt(title, part.instructions, multiline=True))
    return "approved" if choice == "y" else None
