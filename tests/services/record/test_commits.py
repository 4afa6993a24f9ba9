import json
import subprocess
from types import SimpleNamespace

import pytest

from gsd_tui.model.errors import Cancelled, GsdError, SpecGap
from gsd_tui.model.work import Evidence
from gsd_tui.runners import git_commit
from gsd_tui.services.consent import Consent
from gsd_tui.services.dialog import Diff
from gsd_tui.services.record.commits import CommitFailed, commit_completed
from gsd_tui.services.record.completing import record_on_word
from gsd_tui.services.record.completions import pending_completions
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.state import state_folder
from tests.dalton_projects import dalton_project
from tests.projects import gsd_project, plan, summary
from tests.runners.repositories import commit, git, repository
from tests.services.dialogs import ScriptedDialog
from tests.services.record.finished_tasks import (
    APP,
    CATALOG,
    changed_in,
    commit_done,
    finish,
    project,
    subjects,
    unattended,
    uncommitted,
)
from tests.services.running import run
from tests.support import run_cli, write_files

LISTED = APP + "listed\n"
FIRST = ["feat(01-01): list the tools", "docs(01-01): record the result"]
SECOND = ["feat(01-02): search the tools", "docs(01-02): record the result"]


def config(**keys):
    return {"config.json": json.dumps(keys)}


def uncommitted_tasks(workspace):
    return [task.id for task, _ in pending_completions(workspace)]


def test_each_plan_has_a_commit_for_its_work_and_one_for_its_record(tmp_path):
    finish(project(tmp_path), "01-01", {"app.py": LISTED})
    finish(tmp_path, "01-02", {"search.py": "found\n", "app.py": LISTED + "searched\n"})
    commit_done(tmp_path)
    assert (subjects(tmp_path), uncommitted(tmp_path)) == (FIRST + SECOND, [])
    assert git(tmp_path, "show", "HEAD~3:app.py") == LISTED
    assert changed_in(tmp_path, "HEAD~2") == [
        ".planning/ROADMAP.md",
        ".planning/STATE.md",
        f"{CATALOG}/01-01-SUMMARY.md",
    ]
    assert "01-02-PLAN.md\n" not in git(tmp_path, "show", "HEAD~2:.planning/STATE.md")
    short = git(tmp_path, "rev-parse", "--short=7", "HEAD~3").strip()
    assert f"- `{short}` {FIRST[0]}\n" in git(tmp_path, "show", f"HEAD~2:{CATALOG}/01-01-SUMMARY.md")


def test_a_task_is_committed_after_what_it_builds_on_and_without_the_others(tmp_path):
    project(tmp_path, {"phases/01-catalog/01-03-PLAN.md": plan("Sort", files=["sort.py"])})
    for task, path in {"01-01": "app.py", "01-03": "sort.py", "01-02": "search.py"}.items():
        finish(tmp_path, task, {path: "new\n"})
    commit_done(tmp_path, "01-02")
    assert (subjects(tmp_path), uncommitted_tasks(Workspace(tmp_path))) == (FIRST + SECOND, ["01-03"])
    commit_done(tmp_path)
    assert uncommitted(tmp_path) == []


@pytest.mark.parametrize("staged", [False, True])
@pytest.mark.parametrize("mine", ["mine\n" + APP, APP + "mine\n"])
def test_the_owners_earlier_edit_stays_out(tmp_path, mine, staged):
    write_files(project(tmp_path), {"app.py": mine, "other.txt": "mine"})
    if staged:
        git(tmp_path, "add", "-A")
    finish(tmp_path, "01-01", {"app.py": mine + "listed\n"})
    commit_done(tmp_path)
    assert git(tmp_path, "show", "HEAD:app.py") == LISTED
    assert (tmp_path / "app.py").read_text() == mine + "listed\n"
    assert uncommitted(tmp_path)[-1] == ("A  other.txt" if staged else "?? other.txt")
    assert "+mine" in git(tmp_path, "diff", "HEAD", "app.py")


def test_an_edit_that_the_task_built_on_goes_in_only_when_the_owner_says(tmp_path):
    write_files(project(tmp_path), {"app.py": APP + "mine\n"})
    finish(tmp_path, "01-01", {"app.py": APP + "mine, listed\n"})
    with pytest.raises(CommitFailed, match=r"app\.py cannot be told apart") as caught:
        commit_done(tmp_path)
    assert subjects(tmp_path) == [] and caught.value.remedies[0].action.with_my_edits
    commit_done(tmp_path, "01-01", with_my_edits=True)
    assert uncommitted(tmp_path) == []


@pytest.mark.parametrize(("later", "committed"), [("later\n" + LISTED, LISTED), (APP + "better\n", APP + "better\n")])
def test_a_later_edit_stays_out_unless_it_replaces_the_work(tmp_path, later, committed):
    finish(project(tmp_path), "01-01", {"app.py": LISTED})
    commit_done(write_files(tmp_path, {"app.py": later}))
    assert git(tmp_path, "show", "HEAD:app.py") == committed


def test_odd_names_deletions_and_a_project_below_the_top(tmp_path):
    root = project(tmp_path / "shed", source={"gone": "1", ".gitignore": "*.log\n"})
    (root / ".git").rename(tmp_path / ".git")
    commit(tmp_path, {})
    finish(root, "01-01", {"gone": None, **dict.fromkeys(["[n]*", ":x", "-y", "ä b", "x.log", ".env"], "2")})
    commit_done(root)
    shown = git(tmp_path, "show", "--format=", "--name-status", "--no-renames", "HEAD~").splitlines()
    assert shown == ["A\tshed/-y", "A\tshed/:x", "A\tshed/[n]*", "D\tshed/gone", "A\tshed/ä b"]


@pytest.mark.parametrize("stored", ["\n", "\r\n"])
def test_line_ends_are_stored_as_git_would(tmp_path, stored):
    project(tmp_path, source={"app.py": APP.replace("\n", stored)})
    git(tmp_path, "config", "core.autocrlf", "true")
    finish(
        write_files(tmp_path, {"app.py": APP.replace("\n", "\r\n")}), "01-01", {"app.py": LISTED.replace("\n", "\r\n")}
    )
    commit_done(tmp_path)
    assert git(tmp_path, "show", "--format=", "--numstat", "HEAD~").split() == ["1", "0", "app.py"]


def test_the_user_sees_what_goes_in_and_edits_the_message(tmp_path):
    finish(project(tmp_path), "01-01", {"app.py": LISTED})
    with pytest.raises(Cancelled):
        commit_done(tmp_path, dialog=ScriptedDialog("n"))
    previewed = commit_done(tmp_path, dry_run=True)
    assert subjects(tmp_path) == [] and "+listed" in next(e.text for e in previewed.events if isinstance(e, Diff))
    question = commit_done(tmp_path, dialog=ScriptedDialog("m", "show every tool", "y")).asked[0]
    assert question.body.startswith(f"{FIRST[0]}\n  app.py\n\n{FIRST[1]}\n") and "+listed" in question.diff
    assert subjects(tmp_path) == ["feat(01-01): show every tool", FIRST[1]]


def test_a_task_recorded_on_the_owners_word_is_committed_with_its_code(tmp_path):
    workspace = Workspace(write_files(project(tmp_path), {"app.py": LISTED, "other.txt": "mine"}))
    record_on_word(workspace, unattended(), *workspace.project().find_task("01-01"), "I saw it")
    commit_done(tmp_path)
    assert (changed_in(tmp_path, "HEAD~"), uncommitted(tmp_path)) == (["app.py"], ["?? other.txt"])
    assert "- Modified: app.py" in (tmp_path / CATALOG / "01-01-SUMMARY.md").read_text()


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_an_edit_after_the_owners_word_stays_out(tmp_path, ending):
    git(project(tmp_path), "config", "core.autocrlf", "input")
    (tmp_path / "app.py").write_bytes(LISTED.replace("\n", ending).encode())
    workspace = Workspace(tmp_path)
    record_on_word(workspace, unattended(), *workspace.project().find_task("01-01"), "I saw it")
    (tmp_path / "app.py").write_bytes(f"mine\n{LISTED}".replace("\n", ending).encode())
    commit_done(tmp_path)
    assert (git(tmp_path, "show", "HEAD:app.py"), uncommitted(tmp_path)) == (LISTED, [" M app.py"])


def test_a_task_on_the_owners_word_takes_nothing_from_an_earlier_one_in_the_same_file(tmp_path):
    finish(
        project(tmp_path, {"phases/01-catalog/01-02-PLAN.md": plan("Search the tools")}), "01-01", {"app.py": LISTED}
    )
    workspace = Workspace(write_files(tmp_path, {"app.py": LISTED + "searched\n"}))
    record_on_word(workspace, unattended(), *workspace.project().find_task("01-02"), "I saw it")
    commit_done(tmp_path)
    assert (subjects(tmp_path), uncommitted(tmp_path)) == (FIRST + SECOND, [])
    assert git(tmp_path, "show", "HEAD~3:app.py") == LISTED


def test_a_task_that_another_tool_completed_can_be_committed(tmp_path):
    write_files(project(tmp_path), {"app.py": LISTED, f"{CATALOG}/01-01-SUMMARY.md": summary()})
    commit_done(tmp_path, "01-01")
    assert (subjects(tmp_path), uncommitted(tmp_path)) == (FIRST, [])
    for task, words in {"01-01": "committed already", "01-02": "is not done", "09-01": "not found"}.items():
        with pytest.raises(SpecGap, match=words):
            commit_done(tmp_path, task)


@pytest.mark.parametrize("keys", [{}, {"commit_docs": False}])
def test_committing_a_task_again_takes_a_later_edit_only_when_the_owner_says(tmp_path, keys):
    finish(
        project(tmp_path, config(**keys), {".gitignore": "*-SUMMARY.md\n" * bool(keys)}), "01-01", {"app.py": LISTED}
    )
    commit_done(tmp_path)
    with pytest.raises(SpecGap, match="committed already"):
        commit_done(write_files(tmp_path, {"app.py": "mine\n" + LISTED}), "01-01")
    assert git(tmp_path, "show", "HEAD:app.py") == LISTED
    commit_done(tmp_path, "01-01", with_my_edits=True)
    assert git(tmp_path, "show", "HEAD:app.py") == "mine\n" + LISTED


def test_a_task_waits_no_longer_once_it_is_undone_or_committed_with_git(tmp_path):
    finish(project(tmp_path), "01-01", {"app.py": LISTED})
    assert run(tmp_path, "undo").code == 0 and uncommitted_tasks(Workspace(tmp_path)) == []
    finish(tmp_path, "01-01", {"app.py": LISTED})
    assert uncommitted_tasks(Workspace(tmp_path)) == ["01-01"]
    assert uncommitted_tasks(Workspace(commit(tmp_path, {}))) == []


def test_a_private_record_keeps_no_task_waiting(tmp_path):
    finish(project(tmp_path, config(commit_docs=False)), "01-01", {"app.py": LISTED})
    git(tmp_path, "commit", "-qm", "mine", "app.py")
    assert uncommitted_tasks(Workspace(tmp_path)) == []


def test_a_run_can_commit_while_the_owner_looks_at_a_commit(tmp_path):
    task = finish(project(tmp_path), "01-01", {"app.py": LISTED})

    def meanwhile(_question):
        return commit_completed(Workspace(tmp_path), unattended(), task, Consent()) and "y"

    assert "nothing left" in commit_done(tmp_path, dialog=ScriptedDialog(meanwhile)).events[0].text
    assert (subjects(tmp_path), uncommitted(tmp_path)) == (FIRST, [])


def test_a_repository_above_that_ignores_the_project_is_not_its_own(tmp_path):
    repository(tmp_path, {".gitignore": "shed/\n"})
    with pytest.raises(GsdError, match="not in a git repository"):
        commit_done(gsd_project(tmp_path / "shed"))


def test_the_last_task_of_the_released_version_can_be_committed(tmp_path):
    write_files(project(tmp_path), {"app.py": LISTED, f"{CATALOG}/01-01-SUMMARY.md": summary()})
    stored = {"format": 1, "task_id": "01-01", "task_key": f"{CATALOG}/01-01-PLAN.md#01-01", "title": "List"}
    stored["paths"] = ["app.py", f"{CATALOG}/01-01-SUMMARY.md"]
    write_files(state_folder(tmp_path), {"completed.json": json.dumps(stored)})
    commit_done(tmp_path)
    assert (subjects(tmp_path), uncommitted(tmp_path)) == (FIRST, [])


@pytest.mark.parametrize(
    "keys",
    [
        {"commit_docs": False},
        {"commit_docs": "false"},
        {"planning": {"commit_docs": False}},
        {"commit_docs": True, "planning": {"commit_docs": False}},
        {"phase_commit_docs": {"01": False}},
        {"multiRepo": True},
    ],
)
def test_private_planning_files_stay_out(tmp_path, keys):
    finish(project(tmp_path, config(**keys)), "01-01", {"app.py": LISTED, ".planning/notes.md": "private"})
    commit_done(tmp_path)
    assert (subjects(tmp_path), changed_in(tmp_path, "HEAD")) == (FIRST[:1], ["app.py"])
    run(tmp_path, "commit-planning")
    assert not any(path.startswith(CATALOG) for path in changed_in(tmp_path, "HEAD"))


def test_an_ignored_planning_folder_stays_out_although_it_is_tracked(tmp_path):
    finish(commit(project(tmp_path), {".gitignore": ".planning/\n"}), "01-01", {"app.py": LISTED})
    commit_done(tmp_path)
    assert changed_in(tmp_path, "HEAD") == ["app.py"]
    assert run(tmp_path, "commit-planning").code == 3


@pytest.mark.parametrize(
    ("keys", "branch"),
    [
        ({"git": {"branching_strategy": "phase"}}, "gsd/phase-01-catalog"),
        ({"branching_strategy": "milestone"}, "gsd/v1.0-milestone"),
        ({"git": {"branching_strategy": "phase", "phase_branch_template": "{project}/p{phase}"}}, "p01"),
        ({"git": {"branching_strategy": None}}, "main"),
    ],
)
def test_the_work_goes_on_the_branch_that_the_project_wants(tmp_path, keys, branch):
    finish(project(tmp_path, config(**keys)), "01-01", {"app.py": LISTED})
    commit_done(tmp_path)
    assert (git(tmp_path, "branch", "--show-current").strip(), subjects(tmp_path)) == (branch, FIRST)
    assert git(tmp_path, "rev-list", "--count", "main").strip() == ("3" if branch == "main" else "1")


def test_a_protected_branch_gets_a_warning(tmp_path):
    finish(project(tmp_path, config(git={"protected_branches": ["main"]})), "01-01", {"app.py": LISTED})
    assert "protected" in commit_done(tmp_path).events[0].text and subjects(tmp_path) == FIRST


def test_a_branch_with_commits_of_its_own_is_left_to_the_owner(tmp_path):
    git(project(tmp_path, config(branching_strategy="phase")), "switch", "-c", "gsd/phase-01-catalog")
    git(commit(tmp_path, {"theirs": "1"}), "switch", "main")
    finish(tmp_path, "01-01", {"app.py": LISTED})
    with pytest.raises(CommitFailed, match="has commits that are not checked out"):
        commit_done(tmp_path)
    assert subjects(tmp_path) == []


@pytest.mark.parametrize("listed", [True, False])
def test_work_in_a_sub_repository_is_committed_there(tmp_path, listed):
    project(tmp_path, config(planning={"sub_repos": ["api"] * listed}), {".gitignore": "api/\n"})
    repository(tmp_path / "api", {"main.py": "old\n"})
    finish(tmp_path, "01-01", {"api/main.py": "new\n", "app.py": LISTED})
    if not listed:
        with pytest.raises(CommitFailed, match="nested repository"):
            commit_done(tmp_path)
        return
    commit_done(tmp_path)
    assert (subjects(tmp_path / "api"), uncommitted(tmp_path / "api"), subjects(tmp_path)) == (FIRST[:1], [], FIRST)
    assert "(in api)" in (tmp_path / CATALOG / "01-01-SUMMARY.md").read_text()


def test_a_planning_write_is_committed_under_its_own_name(tmp_path):
    write_files(project(tmp_path), {"other.txt": "mine"})
    assert run(tmp_path, "add-phase", "Fines").code == 0
    result = run_cli(tmp_path, "commit-planning")
    assert result.returncode == 0 and ".planning/ROADMAP.md" in result.stdout
    assert subjects(tmp_path)[0].startswith("docs(03): add the phase") and uncommitted(tmp_path) == ["?? other.txt"]


def test_no_record_reaches_git_while_its_work_is_stashed(tmp_path):
    finish(project(tmp_path), "01-01", {"app.py": LISTED})
    git(tmp_path, "stash")
    with pytest.raises(CommitFailed, match="no longer in your files"):
        commit_done(tmp_path)
    git(tmp_path, "stash", "pop")
    commit_done(tmp_path)
    assert (subjects(tmp_path), uncommitted(tmp_path)) == (FIRST, [])


def test_no_record_reaches_git_before_its_work(tmp_path):
    finish(project(tmp_path), "01-01", {"app.py": LISTED})
    assert (run(tmp_path, "commit-planning").code, subjects(tmp_path)) == (3, [])


def test_a_quick_task_has_its_folder_its_row_and_its_commits(tmp_path):
    task = finish(project(tmp_path), None, {"app.py": LISTED}, quick="Fix the | in names")
    commit_done(tmp_path)
    assert subjects(tmp_path)[0] == f"fix(quick-{task.id}): fix the | in names" and uncommitted(tmp_path) == []
    short, folder = git(tmp_path, "rev-parse", "--short=7", "HEAD~").strip(), f"{task.id}-fix-the-in-names"
    row = (tmp_path / ".planning/STATE.md").read_text().splitlines()[-1]
    assert row.startswith(f"| {task.id} | Fix the \\| in names | 20")
    assert row.endswith(f"| {short} | [{folder}](./quick/{folder}/) |")
    assert f".planning/quick/{folder}/{task.id}-SUMMARY.md" in changed_in(tmp_path, "HEAD")


def test_a_dalton_task_is_committed_alike(tmp_path):
    commit(dalton_project(repository(tmp_path)), {})
    finish(tmp_path, "p1-1", {"src/lib/tools.js": "new\n"}, Evidence("you", attestation="Seen"))
    commit_done(tmp_path)
    assert subjects(tmp_path) == ["feat(p1-1): list tools", "docs(p1-1): record the result"]
    assert uncommitted(tmp_path) == []


@pytest.mark.parametrize("moment", ["before", "after"])
def test_the_owner_may_commit_just_as_the_index_is_written(tmp_path, monkeypatch, moment):
    finish(project(tmp_path), "01-01", {"app.py": "new\n"})
    write_files(tmp_path, {"mine.txt": "mine\n"})
    git(tmp_path, "add", "mine.txt")
    write_entries, moments = git_commit.write_entries, [moment]

    def owner_commits(now):
        if now in moments:
            moments.clear()
            subprocess.run(["git", "commit", "-qm", "mine"], cwd=tmp_path, capture_output=True)

    def racing(top, entries, disarmed, env=None):
        owner_commits(None if env else "before")
        write_entries(top, entries, disarmed, env)
        owner_commits(None if env else "after")

    monkeypatch.setattr(git_commit, "write_entries", racing)
    commit_done(tmp_path)
    assert (subjects(tmp_path)[-2], changed_in(tmp_path, "HEAD~")) == ("feat(01-01): list the tools", ["app.py"])
    # Git told the owner that the branch was locked, and what they had staged still is.
    assert (moments, uncommitted(tmp_path)) == ([], ["A  mine.txt"])


def test_a_commit_that_waited_for_the_index_goes_on_top_of_the_owners(tmp_path, monkeypatch):
    finish(project(tmp_path), "01-01", {"app.py": "new\n"})
    write_files(tmp_path, {"mine.txt": "mine\n"})
    git(tmp_path, "add", "mine.txt")
    (lock := tmp_path / ".git/index.lock").touch()

    def owner_finishes(_seconds):
        lock.unlink()
        git(tmp_path, "commit", "-qm", "mine")

    monkeypatch.setattr(git_commit, "time", SimpleNamespace(monotonic=lambda: 0, sleep=owner_finishes))
    commit_done(tmp_path)
    assert subjects(tmp_path) == ["mine", "feat(01-01): list the tools", "docs(01-01): record the result"]
    assert (changed_in(tmp_path, "HEAD~2"), uncommitted(tmp_path)) == (["mine.txt"], [])


def test_a_task_is_committed_by_its_id_however_padded(tmp_path):
    finish(project(tmp_path), "01-01", {"app.py": "new\n"})
    commit_done(tmp_path, "1-1")
    assert subjects(tmp_path)[0] == "feat(01-01): list the tools"
    with pytest.raises(SpecGap, match="01-02 is not done"):
        commit_done(tmp_path, "1-2")


@pytest.mark.parametrize("first_to_hold_a_ref", [(2, 34), (99, 0)])
def test_the_first_commits_of_a_repository_are_made_whether_or_not_git_can_hold_a_branch(
    tmp_path, monkeypatch, first_to_hold_a_ref
):
    monkeypatch.setattr("gsd_tui.runners.git._FIRST_TO_HOLD_A_REF", first_to_hold_a_ref)
    gsd_project(repository(tmp_path), {"phases/01-catalog/01-01-PLAN.md": plan("List the tools")})
    finish(tmp_path, "01-01", {"app.py": "new\n"})
    commit_done(tmp_path)
    assert (git(tmp_path, "show", "HEAD~:app.py"), subjects(tmp_path)) == ("new\n", ["docs(01-01): record the result"])
