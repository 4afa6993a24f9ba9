"""An agent's turn in a scratch copy, and the review that decides what comes back from it."""

import os
from collections.abc import Sequence

from gsd_tui.model.errors import Cancelled, GsdError, IoViolation, Waiting
from gsd_tui.model.text import counted
from gsd_tui.model.work import Step
from gsd_tui.runners import contents
from gsd_tui.runners.scratch import Scratch
from gsd_tui.services.dialog import Hint, Marker, Option, Progress, Question
from gsd_tui.services.gates import require_still_open
from gsd_tui.services.implementers import Implementer, StrayWrites
from gsd_tui.services.loop.brief import brief, repair_brief
from gsd_tui.services.loop.changes import (
    baseline,
    digest_of,
    is_allowed,
    is_listed,
    measure,
    named_among,
    unallowed,
)
from gsd_tui.services.loop.run import SCRATCH, Run, step_guard
from gsd_tui.services.own_files import is_cache, is_log

_ACCEPT, _DROP, _EACH = Option("a", "Accept"), Option("d", "Drop"), Option("o", "One by one")
_DISCARD, _LATER = Option("x", "Discard the run"), Option("n", "Not now")


def new_scratch(run: Run) -> Scratch:
    run.dialog.emit(Progress("Copying the project"))
    named = [*run.context.files, run.workspace.layout.folder]
    return Scratch.create(run.workspace.root, run.folder / SCRATCH, also=named)


def is_due(run: Run, implementer: Implementer) -> bool:
    """The same command never repeats a turn. Another implementer, or a task that was rewritten, gets a new one."""
    return run.record.agent_stage != run.stage or run.record.turn_key != _turn_key(run, implementer)


def _turn_key(run: Run, implementer: Implementer) -> str:
    return digest_of(implementer.identity, run.spec.acceptance, [part.instructions for part in run.spec.parts])


def take_turn(run: Run, implementer: Implementer, fresh: Scratch | None = None) -> None:
    """`fresh` is a copy that was made just now."""
    record = run.record
    require_still_open(run.workspace, run.task)
    prompt = brief(run.task, run.spec, run.context, record.answers)
    if record.tested and record.tested.failed:
        prompt = repair_brief(prompt, record.tested.tail)
    kept = None if fresh else _to_work_on(run, implementer)
    record.implementer, record.turn_key = implementer.name, _turn_key(run, implementer)
    record.agent_stage, record.turn_finished, record.waits_at, record.running = None, False, "", "turn"
    run.save()
    scratch = fresh or kept or new_scratch(run)
    try:
        implementer.work(run.workspace, run.dialog, scratch, prompt)
        record.turn_finished = True
    except StrayWrites as strays:
        record.strays, record.turn_finished = list(strays.paths), strays.turn_finished
    except GsdError:
        run.dialog.emit(Hint(f"The project is untouched. The work so far is kept in {scratch.work}."))
        raise
    finally:
        record.running = ""
        run.save()
    if not record.turn_finished:
        raise StrayWrites(record.strays)
    _settle_strays(run)
    _bring_back(run, scratch)


def _to_work_on(run: Run, implementer: Implementer) -> Scratch | None:
    """The copy that an unfinished turn left work in. The same shell command would do that work twice."""
    kept = _kept(run)
    if kept is None or not kept.changes():
        return None
    if implementer.agent or run.record.turn_key != _turn_key(run, implementer):
        return kept
    _set_aside(run, kept)
    return None


def _set_aside(run: Run, scratch: Scratch) -> None:
    run.dialog.emit(Hint(f"The earlier work is set aside in {scratch.set_aside()}."))


def settle_earlier_turn(run: Run) -> None:
    """Work that is waiting for its review is never done a second time."""
    record, implementer = run.record, run.invocation.implementer
    _recall_strays(run)
    _settle_strays(run)
    scratch = _kept(run)
    if scratch is None or (implementer and not record.turn_finished):
        return
    if not record.turn_finished and not _wants_unfinished_work(run, scratch):
        scratch.remove()
        return
    try:
        _bring_back(run, scratch)
    except IoViolation:
        if run.dialog.attended or implementer is None or record.turn_key == _turn_key(run, implementer):
            raise
        _set_aside(run, scratch)


def _recall_strays(run: Run) -> None:
    """Those that were taken back are settled. A turn that was killed had no chance to report its own."""
    record = run.record
    if record.strays or record.running == "turn":
        changes = measure(run)
        differing = contents.changed(changes.before, changes.after)
        unmeasured = (
            path for path in record.strays if path not in changes.after and os.path.lexists(run.workspace.root / path)
        )
        missed = unallowed(run, changes) if record.running == "turn" and not record.by_hand else []
        record.strays = sorted({*missed, *unmeasured, *set(record.strays).intersection(differing)})
        record.running = ""


def _wants_unfinished_work(run: Run, scratch: Scratch) -> bool:
    paths = scratch.changes()
    options = (Option("a", "Review and apply it"), _DISCARD, _LATER)
    question = Question("An agent left unfinished work", "\n".join(paths), options, _diff(scratch, paths))
    choice = run.dialog.choose(question) if paths else _DISCARD.key
    if choice not in ("a", _DISCARD.key):
        run.dialog.emit(Marker(f"WAITING {run.task.id}"))
        hint = f"Go on with --agent or --exec, or discard it with `gsd-tui abandon-run {run.task.id}`."
        raise Waiting(f"an agent left unfinished work on {run.task.id} in {scratch.work}", hint)
    return choice == "a"


def _kept(run: Run) -> Scratch | None:
    return Scratch.open(run.workspace.root, run.folder / SCRATCH)


def _bring_back(run: Run, scratch: Scratch) -> None:
    """It can be repeated at any point until the copy is gone."""
    record, workspace = run.record, run.workspace
    paths = _reviewed(run, scratch)
    if conflicts := scratch.conflicts(paths):
        _resolve_conflicts(run, scratch, conflicts)
        paths = [path for path in paths if path in scratch.changes()]
    guard = step_guard(workspace, Step.IMPLEMENT, run.phase, tuple(paths))
    workspace.commit(f"apply the work on {run.task.id}", lambda change: scratch.stage(change, paths), guard=guard)
    record.running = "apply"
    record.handed_stage = record.agent_stage = run.stage
    record.tested = None
    run.save()
    scratch.remove()


def _settle_strays(run: Run) -> None:
    record, request = run.record, run.request
    strays = [path for path in record.strays if path not in named_among(record.strays, request.allow)]
    # --allow-all is given before the turn, for a file that the task forgot. It must not wave through a breach.
    if strays:
        hint = StrayWrites(strays).hint
        options = (Option("a", "They are mine, or I have checked them"), _LATER)
        question = Question("IO_VIOLATION: the real project changed", "\n".join([hint, "", *strays]), options)
        if run.dialog.choose(question) != "a":
            run.save()
            raise IoViolation(strays, f"{hint} Take each back, or check it and name it with --allow PATH.")
    record.accepted += record.strays
    record.strays = []


def _reviewed(run: Run, scratch: Scratch) -> list[str]:
    """The changed paths, once each is allowed or dropped."""
    request = run.request
    paths = [path for path in scratch.changes() if is_listed(run, path) or not is_log(path)]
    dropped = named_among(paths, request.drop)
    refused = {path: reason for path in paths if (reason := _refusal(run, scratch, path))}
    unlisted = [path for path in paths if path not in refused and not is_listed(run, path)]
    # A test file that an earlier turn created is still new.
    before = baseline(run) if unlisted else {}
    outside = [path for path in unlisted if not is_allowed(run, path, is_new=path not in before)]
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
        accepting = "" if refused.keys() >= set(held) else "--allow PATH, --allow-all or "
        hint = (
            f"{listed}\nNothing was applied, and the work is kept in {scratch.work}.\n"
            f"Go on with {accepting}--drop PATH, "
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
    scratch.remove()
    raise Cancelled("the agent's work was discarded")


def _diff(scratch: Scratch, paths: Sequence[str]) -> str:
    return "".join(map(scratch.diff, paths))
