"""What the app shows of a project's recent past. It starts git, so it is read after the plan and never before."""

import time
from typing import NamedTuple

from gsd_tui.runners import git_log
from gsd_tui.services.activity.finishing import finish_times
from gsd_tui.services.activity.git_watch import git_paths
from gsd_tui.services.activity.happenings import Activity, Happening, HappeningKind, read_activity
from gsd_tui.services.activity.last_look import FIRST_LOOK_SECONDS, LastLook
from gsd_tui.services.status import Status
from gsd_tui.services.workspace import Workspace

_FEWEST_COMMITS = 8


class Recent(NamedTuple):
    """`new` happened since `look`, and `earlier` before it. `finished` has the done tasks' times."""

    activity: Activity
    look: LastLook
    new: list[Happening]
    earlier: list[Happening]
    finished: list[float]
    has_repository: bool


def read_recent(workspace: Workspace, status: Status, look: LastLook) -> Recent:
    activity = read_activity(workspace, status, look)
    new = list(activity.happenings)
    # A week, or as far back as the last few commits where the project has been quiet.
    last_commits = git_log.recent(workspace.root, limit=_FEWEST_COMMITS)
    since = min([time.time() - FIRST_LOOK_SECONDS, *(commit.at for commit in last_commits)])
    before = read_activity(workspace, status, LastLook(since)).happenings if since < look.at else ()
    # git dates a commit to the second. One that was pulled since the look is new, whatever its date.
    earlier = [
        happening
        for happening in before
        if happening.at < int(look.at) and happening.kind is not HappeningKind.INBOX and happening not in new
    ]
    finished = sorted(finish_times(workspace, status.project.current_phases).values())
    return Recent(activity, look, new, earlier, finished, bool(git_paths(workspace)))
