"""Putting a plan's checkpoint to the user."""

from gsd_tui.model.errors import Waiting
from gsd_tui.model.work import Part
from gsd_tui.services.dialog import Hint, Marker, Option, Prompt, Question
from gsd_tui.services.loop.run import Run


def put_checkpoint(run: Run, part: Part) -> None:
    """Returns once it is answered. `--yes` never answers it."""
    run.record.waits_at = part.name
    run.save()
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
    approve = [] if part.checkpoint == "decision" else [Option("y", "Approved")]
    choice = run.dialog.choose(
        Question(title, part.instructions, [*approve, Option("a", "Answer in words"), Option("n", "Not yet")])
    )
    if choice == "a":
        return run.dialog.ask(Prompt(title, part.instructions, multiline=True))
    return "approved" if choice == "y" else None
