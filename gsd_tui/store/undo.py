"""Taking writes back, newest first."""

from datetime import UTC, datetime

from gsd_tui.model.errors import SpecGap
from gsd_tui.store.disk import mode_of
from gsd_tui.store.files import ProjectFiles
from gsd_tui.store.journal import Journal, Step, Write
from gsd_tui.store.landing import holds, sorted_folders_of
from gsd_tui.store.locks import own_lock
from gsd_tui.store.session import Session

__all__ = ["Write", "last_write", "undo"]


def last_write(files: ProjectFiles) -> Write | None:
    """The write that `undo` would take back."""
    last = Journal(files.root).last()
    return last[1] if last else None


def undo(files: ProjectFiles, expected: Write | None = None) -> Write:
    """Takes the last write back and gives it. If one of its files has changed since, nothing is touched.

    `expected` is the write that the user was asked about. A run may have landed another meanwhile.
    """
    session = Session(files)
    with own_lock(files.root):
        session.recover(before_write=True)
        last = session.journal.last()
        if last is None:
            raise SpecGap("nothing to undo", "Only what gsd-tui wrote to this project can be taken back.")
        number, write = last
        if expected and write.at != expected.at:
            raise SpecGap(f'"{write.label}" was written meanwhile', "Nothing was undone. It is the last write now.")
        with session.locked(f"undo {write.label}", write.gsd_root, write.new_folders) as writer:
            if changed := [step.path for step in write.steps if not holds(session.files, write, step.path, step.after)]:
                raise SpecGap(
                    f'cannot undo "{write.label}": {", ".join(changed)} changed since',
                    "Nothing was touched, because undoing would lose that change.",
                )
            session.land(_inverse(session.files, write, writer.label, number))
    return write


def _inverse(files: ProjectFiles, write: Write, label: str, number: int) -> Write:
    return Write(
        label=label,
        at=datetime.now(UTC),
        gsd_root=write.gsd_root,
        steps=[_step_back(files, step) for step in reversed(write.steps)],
        new_folders=[folder for folder in sorted_folders_of(write.paths) if not files.exists(folder)],
        old_folders=write.new_folders,
        undoes=number,
    )


def _step_back(files: ProjectFiles, step: Step) -> Step:
    """A mode that the write did not change is not ours to put back: the user may have set it since."""
    if step.before and step.after and step.before.mode == step.after.mode:
        kept = {"mode": mode_of(files.root / step.path)}
        return Step(
            path=step.path, before=step.after.model_copy(update=kept), after=step.before.model_copy(update=kept)
        )
    return step.inverse()
