"""When a record is too old to be taken at its word.

Nobody goes back to a report. A gap gets a commit and no plan, a person tries the work and says nothing, and the next
phase mends a broken test in passing. The files seldom tell which of these happened, but they do tell how much has
happened. Commits for a plan or a quick task do not count, since such work leaves a record of its own. For
a record that lies in no phase they do, as there is no later phase to tell of them.
"""

from typing import NamedTuple

from gsd_tui.model.ids import order
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Feature, Project


class Lifetime(NamedTuple):
    """A record is old after so many commits outside the plan, or once so many later phases have results."""

    commits: int
    phases: int | None = None


# Whoever reads of a fault is likely to mend it at once.
FAULT = Lifetime(3, 1)
# Gaps and critical findings, which no later phase is planned to mend.
GRAVE_FAULT = Lifetime(3)
# Whoever ticks a phase over its gaps has mostly just mended them.
CLOSED_GAP = Lifetime(1, 2)
# Work that was passed over, or done without a summary.
LOOSE_END = Lifetime(3, 2)
# What only a person can check or do is put off for longer.
REQUEST = Lifetime(10, 2)
# A list of tests or threats has a place for each answer, and is mostly kept up.
CHECKLIST = Lifetime(20)
LONGEST = CHECKLIST.commits


def is_old(project: Project, phase: Phase | None, path: str, lifetime: Lifetime) -> bool:
    if project.commits_since.get(path, 0) >= lifetime.commits:
        return True
    # A status that its owner sets is no report: it holds until they change it.
    if phase is None or lifetime.phases is None or project.has(Feature.TASK_STATUS):
        return False
    built = project.phases_with_results
    return len(built) >= lifetime.phases and order(built[-lifetime.phases].id) > order(phase.id)
