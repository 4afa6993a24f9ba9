import shutil

from gsd_tui.services.watching import LiveProject
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.files import ProjectFiles
from tests.projects import gsd_project, plan, roadmap, summary
from tests.support import write_files

PLANS = {"phases/01-catalog/01-01-PLAN.md": plan(), "phases/02-loans/02-01-PLAN.md": plan()}


def test_archived_tasks_come_with_the_second_look(tmp_path):
    live = LiveProject(Workspace(gsd_project(tmp_path, {"milestones/v0.9-phases/07-old/07-01-PLAN.md": plan()})))
    assert [len(view.status.project.phase("7").tasks) for view in (live.glance(), live.load())] == [0, 1]


def test_a_load_reads_only_what_has_changed(tmp_path, monkeypatch):
    live = LiveProject(Workspace(gsd_project(tmp_path, PLANS)))
    live.load()
    changed = ".planning/phases/01-catalog/01-01-SUMMARY.md"
    write_files(tmp_path, {changed: summary()})
    read, read_bytes = [], ProjectFiles.read_bytes
    monkeypatch.setattr(ProjectFiles, "read_bytes", lambda files, path: read.append(path) or read_bytes(files, path))
    live.note({changed})
    assert live.load().status.project.phase("1").completed_tasks
    assert [path for path in read if (tmp_path / path).exists()] == [changed]


def test_a_workstream_that_is_away_for_a_checkout_is_still_the_chosen_one(tmp_path):
    streams = {f".planning/workstreams/{name}/ROADMAP.md": roadmap(name) for name in ("door", "roof")}
    live = LiveProject(Workspace(write_files(tmp_path, streams), workstream="door"))
    live.switch("roof")
    live.load()
    shutil.rmtree(tmp_path / ".planning")
    live.note(None)
    assert live.load().status is None
    write_files(tmp_path, streams)
    live.note(None)
    assert live.load().status.project.workstream == "roof"


def test_a_project_further_up_does_not_stand_in_for_one_that_is_away(tmp_path):
    inner = gsd_project(gsd_project(tmp_path) / "inner")
    live = LiveProject(Workspace(inner))
    shutil.rmtree(inner / ".planning")
    live.note(None)
    assert live.load().status is None
