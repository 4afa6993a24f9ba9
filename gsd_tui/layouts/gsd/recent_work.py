"""The latest commits of a project, sorted by what they tell of its open records."""

from pathlib import Path
from typing import NamedTuple

from gsd_tui.layouts.gsd.checkpoint_words import closes_a_phase, tells_of_approval
from gsd_tui.layouts.gsd.history_answers import from_history
from gsd_tui.model.commits import Commit
from gsd_tui.model.record_age import BLOCKER_COMMITS, LONGEST
from gsd_tui.store.files import ProjectFiles

_COMMITS_READ = 1000


class RecentWork(NamedTuple):
    """Newest first, by their author's date, and no more than a record can outlive."""

    # Work and planning alike.
    steps: list[Commit]
    work: list[Commit]
    # What no plan or quick task stands for.
    unplanned: list[Commit]
    # The last work in each phase, and the last feature or fix in none.
    last_of_phases: list[Commit]
    # Each closes a phase, or says that a person has passed its work.
    answers: list[Commit]


def recent_work(files: ProjectFiles) -> RecentWork | None:
    """None outside a repository."""
    found = from_history(files, "sorted commits", "", lambda: _sorted_commits(files.root))
    return found and RecentWork(*([Commit(*fields) for fields in commits] for commits in found))


def _sorted_commits(root: Path) -> RecentWork:
    from gsd_tui.runners.git_log import AS_AUTHORED, log

    # Below the top of a repository, the commits of other folders are no work on this project.
    own_folder = () if (root / ".git").exists() else ("--", ".")
    commits = log(root, AS_AUTHORED, "--no-merges", f"--max-count={_COMMITS_READ}", *own_folder)
    work = [commit for commit in commits if commit.is_work]
    built = (commit for commit in reversed(work) if commit.phase or commit.subject.lower().startswith(("feat", "fix")))
    return RecentWork(
        steps=[commit for commit in commits if not commit.is_bookkeeping][:BLOCKER_COMMITS],
        work=work[:LONGEST],
        unplanned=[commit for commit in work if not (commit.names_a_plan or commit.names_a_quick_task)][:LONGEST],
        last_of_phases=list({commit.phase: commit for commit in built}.values()),
        answers=[
            one for one in commits if one.phase and (tells_of_approval(one.subject) or closes_a_phase(one.subject))
        ],
    )
