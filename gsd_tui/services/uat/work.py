"""The work that a phase's UAT tries out."""

from gsd_tui.layouts.uat_format import Work
from gsd_tui.model.phase import Phase
from gsd_tui.services.work_paths import work_paths
from gsd_tui.services.workspace import Workspace


def work_under_test(workspace: Workspace, phase: Phase) -> Work:
    return workspace.layout.uat.work(work_paths(workspace, phase))
