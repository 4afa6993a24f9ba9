import os
import time

import pytest

from gsd_tui.model.work import Evidence
from gsd_tui.services.activity.finishing import finish_times, task_outcome
from gsd_tui.services.activity.git_watch import git_paths
from gsd_tui.services.activity.last_look import note_look
from gsd_tui.services.status import read_status
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.stamps import stamp_of
from tests.projects import gsd_project, summary, uat, verification
from tests.runners.repositories import git
from tests.services.record.finished_tasks import APP, CATALOG, commit_done, finish, project
from tests.services.running import run
from tests.support import run_cli, write_files

HOUR = 3600


def committed(root, subject, files, hours_ago):
    git(write_files(root, files), "add", "-A")
    git(root, "commit", "-m", subject, when=int(time.time() - hours_ago * HOUR))


@pytest.fixture
def root(tmp_path):
    project(tmp_path)
    committed(tmp_path, "feat(01-01): list", {"app.py": "1"}, 30)
    committed(tmp_path, "docs(01-01): complete", {f"{CATALOG}/01-01-SUMMARY.md": summary()}, 29)
    git(tmp_path, "tag", "listed")
    committed(tmp_path, "chore: tidy", {"README": "1"}, 5)
    committed(tmp_path, "test(01-02): red", {"test.py": "1"}, 3)
    committed(tmp_path, "feat(01-02): half", {"search.py": "1"}, 1)
    return tmp_path


def events(root, *words):
    found = run(root, "activity", "--json", *words).data["events"]
    return [(event["kind"], event["task"], len(event["commits"])) for event in found]


def test_commits_stand_under_their_plans(root):
    assert events(root) == [("commits", "01-02", 2), ("commits", None, 1), ("finished", "01-01", 2)]
    result = run_cli(write_files(root, {"new.txt": ""}), "activity")
    assert result.returncode == 0 and "On main, 1 uncommitted file\n  ?? new.txt\n" in result.stdout
    assert "01-01 finished: Built\n" in result.stdout and "01-02 Search the tools: 2 commits\n" in result.stdout


@pytest.mark.parametrize(("since", "count"), [("2h", 1), ("240 minutes ago", 1), ("listed", 2), ("2024-01-01", 3)])
def test_since(root, since, count):
    assert len(events(root, "--since", since)) == count


@pytest.mark.parametrize("since", ["soon", "--all", "app.py"])
def test_a_time_that_is_none_is_refused(root, since):
    assert run(root, "activity", f"--since={since}").code == 2


def test_what_is_new_since_the_last_look(root):
    write_files(root, {f"{CATALOG}/01-02-SUMMARY.md": summary()})
    os.utime(root / CATALOG / "01-02-SUMMARY.md", (time.time() - 60,) * 2)
    note_look(Workspace(root), read_status(Workspace(root)).inbox)
    assert events(root) == []
    reviews = {
        f"{CATALOG}/01-VERIFICATION.md": verification("human_needed"),
        f"{CATALOG}/01-UAT.md": uat("pass", "issue"),
    }
    texts = {
        event["kind"]: event["text"] for event in run(write_files(root, reviews), "activity", "--json").data["events"]
    }
    assert texts.keys() == {"verification", "uat", "inbox"}
    assert texts["uat"] == "UAT of phase 1: 1 passed, 1 issue (Check 2)"


def test_commits_that_were_pulled_since_the_last_look_are_news_whatever_their_date(root):
    note_look(Workspace(root), read_status(Workspace(root)).inbox)
    committed(root, "docs(01-02): complete", {f"{CATALOG}/01-02-SUMMARY.md": summary()}, 0.5)
    assert [event for event in events(root) if event[0] != "inbox"] == [("finished", "01-02", 1)]


def test_a_quick_tasks_commits_stand_together(root):
    committed(root, "fix(quick-260301-a1b): mend it", {"README": "2"}, 0.2)
    committed(root, "docs(quick-260301-a1b): record it", {"README": "3"}, 0.1)
    assert events(root, "--since", "30m") == [("finished", "260301-a1b", 2)]


def test_a_project_without_git_has_its_files_times(tmp_path):
    gsd_project(tmp_path, {"phases/01-catalog/01-01-PLAN.md": "# One", "phases/01-catalog/01-01-SUMMARY.md": summary()})
    assert ("finished", "01-01", 0) in events(tmp_path) and git_paths(Workspace(tmp_path)) == []


def test_a_summarys_own_date_counts_where_git_saw_it_later(root):
    committed(root, "import", {f"{CATALOG}/01-02-SUMMARY.md": "---\ncompleted: 2024-05-06\n---\n"}, 0)
    workspace = Workspace(root)
    first, second = finish_times(workspace, workspace.project().phases).values()
    assert round((time.time() - first) / HOUR) == 29 and time.localtime(second)[:3] == (2024, 5, 6)


def test_a_done_task_has_its_diff_before_and_after_its_commit(tmp_path):
    finish(project(tmp_path), "01-01", {"app.py": APP + "listed\n"}, Evidence("you", note="Tools show"))
    workspace = Workspace(tmp_path)
    task = workspace.project().find_task("01-01")[1]
    before = task_outcome(workspace, task)
    commit_done(tmp_path)
    after = task_outcome(workspace, task)
    assert (before.is_uncommitted, after.is_uncommitted, after.result.one_liner) == (True, False, "Tools show")
    assert "+listed\n" in before.diff and "+listed\n" in after.diff and "STATE" not in after.diff
    assert [commit.subject for commit in after.commits] == ["feat(01-01): list the tools"]


@pytest.mark.parametrize("linked", [False, True])
def test_a_commit_changes_a_watched_file(root, tmp_path_factory, linked):
    if linked:
        git(root, "worktree", "add", "-b", "side", root := tmp_path_factory.mktemp("linked"))
    git(root, "pack-refs", "--all")
    paths = git_paths(Workspace(root))[1:]
    before = [path.exists() and stamp_of(path.stat()) for path in paths]
    git(root, "commit", "--allow-empty", "-m", "more")
    assert [path.exists() and stamp_of(path.stat()) for path in paths] != before
