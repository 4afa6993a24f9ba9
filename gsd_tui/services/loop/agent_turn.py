"""An agent's turn in a scratch copy, and the review that decides what comes back from it."""

from collections.abc import Sequence

from gsd_tui.model.errors import Cancelled, GsdError, IoViolation, Waiting
from gsd_tui.model.text import counted
from gsd_tui.model.work import Step
from gsd_tui.runners.scratch import Scratch
from gsd_tui.services.dialog import Hint, Option, Progress, Question
from gsd_tui.services.implementers import Implementer, StrayWrites
from gsd_tui.services.loop.changes import is_allowed, is_listed, measure, named_among
from gsd_tui.services.loop.run import Run, step_guard
from gsd_tui.services.own_files import is_cache, is_log

_ACCEPT, _DROP, _EACH = Option("a", "Accept"), Option("d", "Drop"), Option("o", "One by one")
_DISCARD, _LATER = Option("x", "Discard the run"), Option("n", "Not now")


def new_scratch(run: Run) -> Scratch:
    run.dialog.emit(Progress("Copying the project"))
    named = [*run.context.files, run.workspace.layout.folder]
    return Scratch.create(run.workspace.root, run.folder / "scratch", also=named)


def take_turn(run: Run, implementer: Implementer, prompt: str) -> None:
    """A copy that an unfinished turn left behind is worked on further."""
    scratch = _kept(run) or new_scratch(run)
    run.record.implementer = implementer.name
    run.save()
    try:
        implementer.work(run.workspace, run.dialog, scratch, prompt)
    except StrayWrites as strays:
        run.record.strays = list(strays.paths)
    except GsdError:
        run.dialog.emit(Hint(f"The project is untouched. The work so far is kept in {scratch.work}."))
        raise
    run.record.turn_finished = True
    run.save()
    _bring_back(run, scratch)


def settle_earlier_turn(run: Run) -> None:
    """Work that is waiting for its review is never done a second time."""
    scratch = _kept(run)
    if scratch is None or not (run.record.turn_finished or run.invocation.implementer is None):
        return
    if not run.record.turn_finished:
        paths = scratch.changes()
        options = (Option("a", "Review and apply it"), _DISCARD, _LATER)
        question = Question("An agent left unfinished work", "\n".join(paths), options, _diff(scratch, paths))
        choice = run.dialog.choose(question) if paths else _DISCARD.key
        if choice == _DISCARD.key:
            scratch.remove()
            return
        if choice != "a":
            hint = f"Go on with --agent or --exec, or discard it with `gsd-tui abandon-run {run.task.id}`."
            raise Waiting(f"an agent left unfinished work on {run.task.id} in {scratch.work}", hint)
    _bring_back(run, scratch)


def _kept(run: Run) -> Scratch | None:
    return Scratch.open(run.workspace.root, run.folder / "scratch")


def _bring_back(run: Run, scratch: Scratch) -> None:
    record, workspace = run.record, run.workspace
    _settle_strays(run)
    paths = _reviewed(run, scratch)
    if conflicts := scratch.conflicts(paths):
        _resolve_conflicts(run, scratch, conflicts)
        paths = [path for path in paths if path in scratch.changes()]
    guard = step_guard(workspace, Step.IMPLEMENT, run.phase, tuple(paths))
    workspace.commit(f"apply the work on {run.task.id}", lambda change: scratch.stage(change, paths), guard=guard)
    if not record.by_hand:
        # What the user did elsewhere in the project meanwhile is not this task's.
        changes = measure(run)
        theirs = [path for path in changes.paths if not is_allowed(run, path, is_new=path in paths)]
        record.left_by_others |= {path: changes.digest(path) for path in theirs}
    record.handed_stage = record.agent_stage = run.stage
    record.turn_finished = False
    run.save()
    scratch.remove()


def _settle_strays(run: Run) -> None:
    record, request = run.record, run.request
    strays = [path for path in record.strays if path not in named_among(record.strays, request.allow)]
    # --allow-all is given before the turn, for a file that the task forgot. It must not wave through a breach.
    if strays:
        error = StrayWrites(strays)
        options = (Option("a", "They are mine, or I have checked them"), _LATER)
        if (
            run.dialog.choose(
                Question("IO_VIOLATION: the real project changed", "\n".join([error.hint, "", *strays]), options)
            )
            != "a"
        ):
            raise IoViolation(strays, f"{error.hint} Check each, then name it with --allow PATH.")
    record.accepted += record.strays
    record.strays = []


def _reviewed(run: Run, scratch: Scratch) -> list[str]:
    """The changed paths, once each is allowed or dropped."""
    request = run.request
    paths = [path for path in scratch.changes() if is_listed(run, path) or not is_log(path)]
    dropped = named_among(paths, request.drop)
    refused = {path: reason for path in paths if (reason := _refusal(run, scratch, path))}
    outside = [
        path
        for path in paths
        if path not in refused and not is_allowed(run, path, is_new=not run.workspace.files.exists(path))
    ]
    run.record.accepted += outside if request.allow_all else named_among(outside, request.allow)
    held = [
        path
        for path in paths
        if path not in dropped and (path in refused or (path in outside and path not in run.record.accepted))
    ]
    if held:
        dropped += _ask_about(run, scratch, held, refused)
    for path in dropped:
        scratch.drop(path)
    run.save()
    return [path for path in paths if path not in dropped]


def _refusal(run: Run, scratch: Scratch, path: str) -> str | None:
    if is_cache(path):
        return "is the task cache"
    return "is a planning record" if run.workspace.layout.tasks.is_record(path) else scratch.refusal(path)


def _ask_about(run: Run, scratch: Scratch, held: Sequence[str], refused: dict[str, str]) -> list[str]:
    """Accepts what the user accepts, and gives what they drop."""
    listed = "\n".join(f"{path} {refused[path]}, and can only be dropped" if path in refused else path for path in held)
    accept = [] if refused.keys() & held else [_ACCEPT]
    options = [*accept, _DROP, *([_EACH] if len(held) > 1 else []), _DISCARD, _LATER]
    title = f"IO_VIOLATION: {counted(len(held), 'change')} outside the files of {run.task.id}"
    choice = run.dialog.choose(Question(title, listed, options, _diff(scratch, held)))
    if choice == _EACH.key:
        return [dropped for path in held for dropped in _ask_about(run, scratch, [path], refused)]
    if choice == _DISCARD.key:
        _discard(run, scratch)
    if choice == _ACCEPT.key:
        run.record.accepted += held
    elif choice != _DROP.key:
        run.save()
        hint = (
            f"{listed}\nNothing was applied, and the work is kept in {scratch.work}.\n"
            "Go on with --allow PATH, --allow-all or --drop PATH, "
            f"or discard it with `gsd-tui abandon-run {run.task.id}`."
        )
        raise IoViolation(held, hint)
    return list(held) if choice == _DROP.key else []


def _resolve_conflicts(run: Run, scratch: Scratch, conflicts: Sequence[str]) -> None:
    """Left unresolved, they make the apply refuse."""
    options = (Option("d", "Keep mine, and apply the rest"), _DISCARD, _LATER)
    body = "\n".join(["You changed these while the agent did:", *conflicts])
    choice = run.dialog.choose(Question("Both sides changed", body, options, _diff(scratch, conflicts)))
    if choice == _DISCARD.key:
        _discard(run, scratch)
    for path in conflicts if choice == "d" else ():
        scratch.drop(path)


def _discard(run: Run, scratch: Scratch) -> None:
    run.record.turn_finished = False
    run.save()
    scratch.remove()
    raise Cancelled("the agent's work was discarded")


def _diff(scratch: Scratch, paths: Sequence[str]) -> str:
    return "".join(map(scratch.diff, paths))
