"""Taking up a run of format 1, which had a record of flags, a baseline of digests and perhaps a scratch copy.

Such a run applied an agent's work before it was tested. That work is in the project, and goes on as work done in place.
No test result is kept, since none came with a control.
"""

from dataclasses import replace
from pathlib import Path

from gsd_tui.model.agent import TurnEnding, TurnOutcome
from gsd_tui.model.receipt import Attempt
from gsd_tui.model.run import OWNER, Concern, RunState
from gsd_tui.runners.trees.copy import WorkingCopy
from gsd_tui.runners.trees.merging import merge
from gsd_tui.runners.trees.start import Start, version_in
from gsd_tui.runners.trees.work import Work
from gsd_tui.services.record.brief import with_failure
from gsd_tui.services.runs.assignment import Assignment, kept_paths
from gsd_tui.services.runs.checkpoints import checkpoint_question
from gsd_tui.services.runs.folder import WORK_IN_PROJECT
from gsd_tui.services.runs.policy import Policy
from gsd_tui.services.runs.questions import owners_turn
from gsd_tui.services.runs.record import ACCEPTED_BY_OWNER, Answers, Beginning, RunRecord, Scope, Turn, Turns
from gsd_tui.services.runs.released import ReleasedBaseline, ReleasedRecord, released_record
from gsd_tui.services.workspace import Workspace
from gsd_tui.store import records


def migrated(workspace: Workspace, folder: Path, assignment: Assignment) -> RunRecord | None:
    """Call it as the owner. The old files stay as they are, so it can be done again until the new record is saved."""
    old, baseline = released_record(folder), records.load(folder / "baseline.json", ReleasedBaseline)
    if old is None or baseline is None:
        return None
    root = workspace.root
    start = Start.rebuilt(root, folder, baseline.files, kept_paths(workspace, assignment.context))
    applied = start.work_in_project().without(_left_by_others(root, old))
    start = start.caught_up(keeping=applied.paths)
    copy = WorkingCopy.adopt(root, folder, folder / "scratch")
    if copy and (earlier := applied.only([*old.files, *old.accepted])):
        _count_earlier_work(copy, earlier, start)
    record = RunRecord(
        task=assignment.task,
        phase=assignment.phase.id if assignment.phase else None,
        policy=Policy(only=old.only),
        state=RunState.STOPPED,
        beginning=Beginning(at=old.started_at),
        scope=Scope(
            context=assignment.context,
            only=old.only,
            accepted=dict.fromkeys(old.accepted, ACCEPTED_BY_OWNER),
            prior_work=old.prior_work,
        ),
        answers=Answers(acknowledged=old.acknowledged, checkpoints=old.answers),
        turns=_turns(old, has_copy=copy is not None),
    )
    if waiting := [part for part in assignment.spec.parts if part.checkpoint and part.name == old.waits_at]:
        record.state, record.concerns = RunState.HELD, [Concern(old.waits_at)]
        record.question = checkpoint_question(record, waiting[0])
    elif old.implementer == OWNER:
        record.state, record.question = RunState.WORKING, owners_turn(record.task.id)
    return record


def _left_by_others(root: Path, old: ReleasedRecord) -> list[str]:
    def is_as_left(path: str, digest: str) -> bool:
        version = version_in(root, path)
        return digest.removesuffix("+x") == (version.digest if version else "")

    others = {path: digest for path, digest in old.left_by_others.items() if path not in (*old.files, *old.accepted)}
    return [path for path, digest in (others | old.left_by_tests).items() if is_as_left(path, digest)]


def _count_earlier_work(copy: WorkingCopy, earlier: Work, start: Start) -> None:
    """The copy was made after an earlier turn had been applied, and the control must do without that turn too."""
    later = copy.work()
    changes = {change.path: change for change in (*earlier, *merge(later.without(earlier.paths), start).work)}
    changes |= {c.path: replace(c, before=changes[c.path].before) for c in later.only(earlier.paths)}
    earlier.save(start.folder / WORK_IN_PROJECT)
    copy.reset(start, replace(later, changes=tuple(changes.values())))


def _turns(old: ReleasedRecord, *, has_copy: bool) -> Turns:
    stage = len(old.answers)
    turns = Turns(implementer=old.implementer, handed_stage=old.handed_stage, strays=old.strays)
    if old.turn_key:
        is_finished = old.turn_finished if has_copy else old.agent_stage is not None
        turns.attempts = [Attempt(old.implementer)]
        turns.last = Turn(
            stage=stage if old.agent_stage is None else old.agent_stage,
            key=old.turn_key,
            outcome=TurnOutcome(TurnEnding.FINISHED) if is_finished else None,
            unchecked=old.running == "turn",
        )
        if has_copy and is_finished:
            turns.handed_stage = stage
        if old.tested and old.tested.failed and not (has_copy and is_finished):
            turns.follow_ups = [with_failure("", old.tested.tail).strip()]
    return turns
