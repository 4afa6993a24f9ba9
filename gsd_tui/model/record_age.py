"""When a record is too old to be taken at its word.

Nobody goes back to a report. A gap gets a commit and no plan, a person tries the work and says nothing, and the next
phase mends a broken test in passing. The files seldom tell which of these happened, but they do tell how much has
happened.
"""

from typing import NamedTuple

from gsd_tui.model.ids import order
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Feature, Project


class Lifetime(NamedTuple):
    """A record is old after so many commits, or once so many later phases have results.

    Commits for a plan or a quick task leave a record of their own, so they count only where `by_any_work` is set.
    """

    commits: int | None
    phases: int | None = None
    by_any_work: bool = False


# Whoever notes down a small fault, or where they paused, is likely to go on from there with the next commit.
NOTE = Lifetime(1, 1, by_any_work=True)
# Gaps and critical findings, which no later phase is planned to mend.
FAULT = Lifetime(3)
# Whoever ticks a phase over its gaps has mostly just mended them.
CLOSED_GAP = Lifetime(1, 2)
# Work that may have been done without a summary.
LOOSE_END = Lifetime(3, 2)
# What only a person can do is put off for longer.
REQUEST = Lifetime(10, 2)
# A list of checks or threats waits for its answers, however many phases follow.
CHECKLIST = Lifetime(20)
# What is known to be open still ends only with its milestone.
STANDING = Lifetime(None)
LONGEST = CHECKLIST.commits
# What is in the way stops planning too, so for an entry under Blockers its commits count as well.
BLOCKER_COMMITS = 3


def is_old(project: Project, phase: Phase | None, path: str, lifetime: Lifetime) -> bool:
    later = project.work_since(path)
    commits = later.commits if lifetime.by_any_work else later.unplanned
    if later.is_released or (lifetime.commits is not None and commits >= lifetime.commits):
        return True
    # A status that its owner sets is no report: it holds until they change it.
    if phase is None or lifetime.phases is None or project.has(Feature.TASK_STATUS):
        return False
    built = project.phases_with_results
    return len(built) >= lifetime.phases and order(built[-lifetime.phases].id) > order(phase.id)


def has_been_tried(project: Project, phase: Phase) -> bool:
    """Whoever tries a phase's work, or what was built on it, sees most of what its checks ask about."""
    latest = project.last_tried
    is_overtaken = latest is not None and order(latest.id) > order(phase.id)
    return is_overtaken or phase.was_attended or any(session.has_passed for session in phase.uat)
