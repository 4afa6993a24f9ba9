"""How the main screens look. After a change that is meant: `pytest tests/ui/test_snapshots.py --snapshot-update`."""

import os

import pytest

from gsd_tui.services.workspace import Workspace
from gsd_tui.ui.app import GsdApp
from tests.projects import roadmap, uat
from tests.ui.driver import User
from tests.ui.projects import PHASE, three_tasks

FILES = {
    "ROADMAP.md": roadmap("工具目录与借用记录", "Ausleihgebührenübersicht"),
    f"{PHASE}/01-UAT.md": uat("[pending]"),
}
VIEWS = {
    "phase": ((100, 30), "gsd-dark", ["h"]),
    "plan-light": ((100, 30), "gsd-light", ["enter"]),
    "narrow": ((60, 20), "gsd-dark", []),
    "no-colour": ((60, 20), "gsd-dark", ["3"]),
}


@pytest.mark.parametrize("name", VIEWS)
def test_look(snap_compare, tmp_path, monkeypatch, name):
    size, theme, keys = VIEWS[name]
    if name == "no-colour":
        monkeypatch.setenv("NO_COLOR", "1")
    # New files would be news, in an order that varies.
    for path in three_tasks(tmp_path, FILES).rglob("*"):
        os.utime(path, (1e9, 1e9))
    app = GsdApp(Workspace(tmp_path), watch=False)
    app.theme = theme

    async def use(pilot):
        user = User(pilot)
        await user.settle()
        await user.press(*keys)

    assert snap_compare(app, terminal_size=size, run_before=use)
