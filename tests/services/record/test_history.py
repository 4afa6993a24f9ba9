import json
import os
import time

import pytest

from gsd_tui.layouts.plan_history import commits_of
from gsd_tui.model.errors import Waiting
from gsd_tui.services.consent import Consent
from gsd_tui.services.record.commits import commit_reverted
from gsd_tui.services.record.history import ask_about_commits, start_commit, work_in_commits
from gsd_tui.services.workspace import Workspace
from tests.projects import plan, summary
from tests.runners.repositories import commit, git, repository
from tests.services.dialogs import ScriptedDialog
from tests.services.record.finished_tasks import APP, CATALOG, commit_done, finish, project, subjects, unattended
from tests.support import write_files

PLAN = f"{CATALOG}/01-01-PLAN.md"


def work(root, subject, files=None, when=1_700_000_000):
    git(write_files(root, files or {"app.py": subject}), "add", "-A")
    git(root, "commit", "-m", subject, when=when)
    return root


def first_task(root):
    return Workspace(root).project().find_task("01-01")[1]


def seen(root):
    task = first_task(root)
    return task.state, [commit.subject for commit in task.commits]


@pytest.mark.parametrize("subject", ["feat(01-01): half", "test(1-1): red", "fix(01-01-list)!: x", "docs(01-01): help"])
def test_a_plan_with_commits_and_no_summary_is_in_progress(tmp_path, subject):
    assert seen(project(tmp_path)) == ("pending", [])
    assert seen(work(tmp_path, subject)) == ("in_progress", [subject])


@pytest.mark.parametrize(
    ("subject", "files"),
    [
        ("feat(01-010): another plan", None),
        ("feat(01.1-01): an inserted phase", None),
        ("chore: prepare for feat(01-01): x", None),
        ("chore: tidy\n\nfeat(01-01): in the body", None),
        ("docs(01-01): revise the plan", {PLAN: plan("Revised")}),
    ],
)
def test_other_commits_are_no_evidence(tmp_path, subject, files):
    assert seen(work(project(tmp_path), subject, files)) == ("pending", [])


@pytest.mark.parametrize("old_folder", [CATALOG, ".planning/phases/01-prototype"])
def test_an_earlier_milestones_commits_do_not_count(tmp_path, old_folder):
    commit(repository(tmp_path), {f"{old_folder}/01-01-PLAN.md": plan("Old")})
    work(tmp_path, "feat(01-01): old", {"app.py": "old", f"{old_folder}/01-01-SUMMARY.md": summary()})
    git(tmp_path, "mv", ".planning/phases", ".planning/v0-phases")
    assert seen(project(commit(tmp_path, {}))) == ("pending", [])
    assert seen(work(tmp_path, "feat(01-01): new")) == ("in_progress", ["feat(01-01): new"])


def test_another_workstreams_plan_of_the_same_number_does_not_count(tmp_path):
    other = {".planning/workstreams/web/phases/01-pages/01-01-SUMMARY.md": summary()}
    work(work(project(tmp_path), "feat(01-01): pages"), "docs(01-01): done", other)
    (tmp_path / ".planning/workstreams").rename(tmp_path / "elsewhere")
    assert seen(tmp_path) == ("pending", [])


def test_a_plan_that_git_does_not_hold_is_dated_by_its_folder(tmp_path):
    work(repository(tmp_path, {".gitignore": ".planning/\n"}), "feat(01-01): old")
    for path in (project(tmp_path) / CATALOG).iterdir():
        os.utime(path, (1_700_000_500, 1_700_000_500))
    work(tmp_path, "feat(01-01): new", when=1_700_001_000)
    assert seen(write_files(tmp_path, {PLAN: plan("Edited since")})) == ("in_progress", ["feat(01-01): new"])


@pytest.mark.parametrize("undo", ["revert(01-01): undo", "revert(01): undo the phase", 'Revert "feat(01-01): half"'])
def test_work_that_was_taken_back_does_not_count(tmp_path, undo):
    assert seen(work(work(project(tmp_path), "feat(01-01): half"), undo)) == ("pending", [])


def test_commits_in_a_sub_repository_count(tmp_path):
    project(tmp_path, {"config.json": json.dumps({"sub_repos": ["api"]})}, {".gitignore": "api/\n"})
    work(repository(tmp_path / "api"), "feat(01-01): half", when=int(time.time()) + 1)
    assert work_in_commits(Workspace(tmp_path), first_task(tmp_path)) == ["api/app.py"]
    assert seen(tmp_path)[0] == "in_progress"


def test_the_owner_chooses_what_becomes_of_half_committed_work(tmp_path):
    start = git(project(tmp_path), "rev-parse", "HEAD").strip()
    workspace = Workspace(work(work(tmp_path, "test(01-01): red", {"test_app.py": ""}), "feat(01-01): green"))
    task = first_task(tmp_path)
    assert (start_commit(workspace, task), work_in_commits(workspace, task)) == (start, ["app.py", "test_app.py"])
    assert [ask_about_commits(workspace, ScriptedDialog(key), task) for key in "ot"] == ["go_on", "test"]
    with pytest.raises(Waiting, match="01-01 has 2 commits and no summary") as caught:
        ask_about_commits(workspace, unattended(), task)
    assert "feat(01-01): green" in caught.value.hint
    finish(tmp_path, "01-01", {})
    assert "test(01-01): red\n" in (tmp_path / CATALOG / "01-01-SUMMARY.md").read_text()


def test_a_reverted_task_is_ready_again(tmp_path):
    finish(project(tmp_path), "01-01", {"app.py": "new\n"})
    commit_done(tmp_path)
    workspace = Workspace(tmp_path)
    phase, task = workspace.project().find_task("01-01")

    def build(change):
        change.write("app.py", APP)
        workspace.layout.tasks.reopen(change, phase, task)
        return change.edits

    commit_reverted(workspace, unattended(), task, workspace.commit("revert", build), Consent())
    assert (subjects(tmp_path)[-1], seen(tmp_path)) == ("revert(01-01): list the tools", ("pending", []))
    assert "[x]" not in git(tmp_path, "show", "HEAD:.planning/ROADMAP.md")


@pytest.mark.parametrize("reach", ["HEAD~1", "HEAD~4"])
def test_commits_are_found_however_old_the_plan_is(tmp_path, monkeypatch, reach):
    monkeypatch.setattr("gsd_tui.runners.git.LONG_AGO", reach)
    work(project(work(repository(tmp_path), "chore: start")), "feat(01-01): half")
    assert seen(work(work(tmp_path, "chore: a"), "chore: b")) == ("in_progress", ["feat(01-01): half"])


@pytest.mark.parametrize("reach", ["HEAD~1", "HEAD~9"])
def test_a_verification_goes_stale_with_an_edit_though_git_has_dated_it_before(tmp_path, monkeypatch, reach):
    monkeypatch.setattr("gsd_tui.runners.git.LONG_AGO", reach)
    result = f"{CATALOG}/01-01-SUMMARY.md"
    work(project(tmp_path), "docs: record it", {result: summary()})
    work(tmp_path, "docs: verify", {f"{CATALOG}/01-VERIFICATION.md": "---\nstatus: passed\n---\n"}, when=1_700_000_100)
    # As after a checkout.
    os.utime(tmp_path / result, (time.time() + 100,) * 2)

    def verdict():
        return Workspace(tmp_path).project().phase("1").verification.verdict

    assert [verdict(), verdict()] == ["passed", "passed"]
    write_files(tmp_path, {result: summary() + "More.\n"})
    assert verdict() == "stale"


def test_a_commit_for_one_dalton_task_is_not_the_work_of_the_others(tmp_path):
    tasks = "# Phase 1\n\n" + "".join(f"- [ ] p1-{n}: Task {n}\n  - Acceptance: It works\n" for n in (1, 2))
    active = "# Roadmap\n\n## Active Phase\n\n- [Phase 1](phases/phase_1.md)\n"
    commit(repository(tmp_path), {"planning/roadmap.md": active, "planning/phases/phase_1.md": tasks})
    workspace = Workspace(work(tmp_path, "feat(1-1): half"))
    first, second = workspace.project().phase("1").tasks
    assert list(commits_of(workspace.files, [first, second])) == [first.key]
