"""Bringing a run up to date with a project that has moved on."""

from collections.abc import Sequence

from gsd_tui.model.paths import is_under
from gsd_tui.model.run import Concern, QuestionKind
from gsd_tui.runners.trees.merging import Merge, has_conflict_markers, merge
from gsd_tui.runners.trees.start import Start
from gsd_tui.runners.trees.work import Work
from gsd_tui.services.own_files import is_cache, is_log
from gsd_tui.services.runs.beginning import current_branch
from gsd_tui.services.runs.run import Run, StartOver

_RESOLVE = (
    "## The project has moved on\n\nOthers have changed the same lines as you. Their changes are now in your files, "
    "with conflict markers. Resolve each conflict so that both changes hold, and leave no marker, in: {}"
)


def _ours(run: Run, work: Work) -> list[str]:
    return (run.trees.already_in_project() if run.trees.copy else work).paths


def moved(run: Run, work: Work) -> list[str]:
    """What others have changed in the project since the run's present start."""
    paths = set(run.trees.start.moved()).difference(_ours(run, work))
    return sorted(path for path in paths if work.get(path) or not (is_cache(path) or is_log(path)))


def voiding(run: Run, work: Work) -> list[str]:
    """Those of them that a test result may depend on. Each landing and each UAT answer changes the planning folder."""
    return [path for path in moved(run, work) if work.get(path) or not is_under(path, run.workspace.layout.folder)]


def merged(run: Run, work: Work) -> tuple[Start, Merge]:
    now = run.trees.start.caught_up(keeping=_ours(run, work))
    return now, merge(work, now) if run.trees.copy else Merge(work, ())


def _adopt(run: Run, start: Start, work: Work) -> None:
    run.record.tested = None
    run.save()
    run.trees.reset(start, work)


def catch_up_if_clean(run: Run, work: Work) -> Work:
    """Before a turn. A conflict is left until the work is whole."""
    if is_on_its_branch(run) and not any(change.refusal for change in work) and moved(run, work):
        now, result = merged(run, work)
        if not result.conflicts:
            _adopt(run, now, result.work)
            return result.work
    return work


def catch_up(run: Run, work: Work) -> Work:
    """Before the tests, so that they run on what would land."""
    require_branch(run)
    if run.trees.copy and (unresolved := [change.path for change in work if has_conflict_markers(change)]):
        _ask_about_conflicts(run, unresolved)
    if not moved(run, work):
        return work
    now, result = merged(run, work)
    if not result.conflicts:
        _adopt(run, now, result.work)
        return result.work
    turns = run.record.turns
    # Without markers, as in a binary or a deleted file, the implementer's side would win unseen.
    is_marked = sum(map(has_conflict_markers, result.work)) == len(result.conflicts)
    if run.record.policy.unattended and run.has_implementer and is_marked and not turns.conflict_handed_back:
        turns.conflict_handed_back = True
        turns.follow_ups.append(_RESOLVE.format(", ".join(result.conflicts)))
        _adopt(run, now, result.work)
        raise StartOver
    return _ask_about_conflicts(run, result.conflicts)


def _ask_about_conflicts(run: Run, paths: Sequence[str]) -> Work:
    concerns = [Concern(f"{path} was changed in the project too, and the two do not merge", path) for path in paths]
    title = f"The work on {run.task.id} conflicts with the project"
    body = "Nothing was applied, and the implementer's work is kept."
    run.ask(run.question(QuestionKind.CONFLICT, title, body, *concerns, about=run.revision))
    run.drop(paths)
    raise StartOver


def is_on_its_branch(run: Run) -> bool:
    beginning = run.record.beginning
    return not (beginning and beginning.branch) or beginning.branch == current_branch(run.workspace.root)


def require_branch(run: Run) -> None:
    """Work by hand is wherever its owner took it."""
    beginning = run.record.beginning
    if run.trees.copy and beginning and not is_on_its_branch(run):
        now = current_branch(run.workspace.root)
        title = f"{run.task.id} began on {beginning.branch}, and the project is now on {now}"
        run.ask(run.question(QuestionKind.BRANCH, title, f"Nothing has landed. Switch back to {beginning.branch}."))
        beginning.branch = now
