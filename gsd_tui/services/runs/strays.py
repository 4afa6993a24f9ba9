"""Changes to the real project during a turn. Without bubblewrap, the implementer's cannot be told from the owner's."""

import os
from collections.abc import Iterable

from gsd_tui.model.paths import is_under, matches
from gsd_tui.model.run import Concern, QuestionKind
from gsd_tui.model.work import Step
from gsd_tui.runners.trees.work import Work
from gsd_tui.services.own_files import is_cache, is_log
from gsd_tui.services.runs.assignment import step_guard
from gsd_tui.services.runs.file_rules import is_listed, named_among, not_of_other_runs, task_work
from gsd_tui.services.runs.run import Run

_EXPLANATION = (
    "These changed in the real project while the implementer worked, by its hand or by yours. Nothing was reverted, "
    "and none of its work has landed. Take each back, or check it and accept it."
)
_MOST_NAMED = 20


def note_strays(run: Run, paths: Iterable[str]) -> None:
    """An owner who is away from the run may go on working, so then only the task's own files count."""
    turns = run.record.turns
    strays = not_of_other_runs(run, (path for path in paths if not _is_output(run, path)))
    if strays and run.record.policy.unattended:
        work = task_work(run)
        others = [path for path in strays if not _is_own(run, work, path)]
        strays = [path for path in strays if _is_own(run, work, path)]
        _mention(run, "Changed in the real project during a turn", others)
    turns.strays = sorted({*turns.strays, *strays})
    if turns.last:
        turns.last.unchecked = False


def _is_output(run: Run, path: str) -> bool:
    """What any run writes besides its work: its cache, its log, a backup, and a manifest that was missing."""
    if not is_under(path, run.workspace.layout.folder):
        return is_cache(path) or is_log(path)
    prepared = step_guard(run.workspace, Step.PREPARER, run.phase).writes
    is_prepared = path not in run.trees.start.files and any(matches(path, pattern) for pattern in prepared)
    return path.endswith(".bak") or (is_prepared and f"/{run.task.id}." not in path)


def _is_own(run: Run, work: Work, path: str) -> bool:
    return path == run.task.path or bool(work.get(path)) or is_listed(run.context, path)


def _mention(run: Run, lead: str, paths: list[str]) -> None:
    if paths:
        more = f", and {len(paths) - _MOST_NAMED} more" * (len(paths) > _MOST_NAMED)
        run.note(f"{lead}: {', '.join(paths[:_MOST_NAMED])}{more}")


def recall_strays(run: Run) -> None:
    """Those that were taken back are settled. A turn that was killed had no chance to report its own."""
    turns, trees = run.record.turns, run.trees
    was_killed = bool(turns.last and turns.last.unchecked)
    if not (turns.strays or was_killed):
        return
    differing = trees.start.work_in_project().without(trees.already_in_project().paths).paths
    unmeasured = (path for path in turns.strays if path not in trees.start.files)
    there = [path for path in unmeasured if os.path.lexists(run.workspace.root / path)]
    turns.strays = sorted({*there, *set(turns.strays).intersection(differing)})
    if was_killed:
        note_strays(run, differing)


def settle_strays(run: Run) -> None:
    """To allow all unlisted files is said before the turn, for one that the task forgot. It waves no breach through."""
    turns = run.record.turns
    allowed = named_among(turns.strays, run.given.allow)
    if rest := [path for path in turns.strays if path not in allowed]:
        concerns = [Concern(f"{path} changed in the real project during the turn", path) for path in rest]
        title = f"The real project changed while {run.task.id} was worked on"
        run.ask(run.question(QuestionKind.STRAY_WRITES, title, _EXPLANATION, *concerns, about=run.revision))
    if turns.strays:
        _mention(run, "Changed in the real project during a turn, and accepted by the owner", turns.strays)
        turns.strays = []
        run.save()
