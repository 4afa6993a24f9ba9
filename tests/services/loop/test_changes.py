"""Which changes count as the implementer's, and which of them the task allows."""

import pytest

from tests.projects import plan
from tests.runners.repositories import commit, repository
from tests.services.loop.driving import SUMMARY, git, project, run, worked
from tests.services.shell import run_command
from tests.support import read_files, write_files


def test_no_change_is_no_work(tmp_path):
    worked(tmp_path, plan(test="true"), {"app.py": "todo\n", ".planning/NOTES.md": "x", "__pycache__/a.pyc": "x"})
    assert run(tmp_path, "--yes", expect=3)[-1] == "SPEC_GAP no changes produced"
    assert "CHANGED 0" in run(tmp_path, "--yes", "--notes-only", "--attest", "Read it", expect=0)


def test_work_before_the_baseline_counts_on_the_users_word(tmp_path):
    commit(project(repository(tmp_path)), {})
    printed = run(write_files(tmp_path, {"app.py": "done\n"}), "--yes", "--prior-work", expect=0)
    assert {"CHANGED 1", "PROOF checked 01-01"} <= set(printed)
    assert "before the run began" in (tmp_path / SUMMARY).read_text()


def test_without_git_nothing_tells_earlier_work_from_the_start(tmp_path):
    printed = run(project(tmp_path, source={"app.py": "done\n"}), "--yes", "--prior-work", expect=5)
    assert {"CHANGED 1", "PROOF held 01-01"} <= set(printed)


@pytest.mark.parametrize(("option", "result"), [("--go-on", "done\nmore\n"), ("--prior-work", "done\n")])
def test_no_agent_starts_unasked_on_a_plan_that_has_commits(tmp_path, option, result):
    commit(project(repository(tmp_path)), {})
    git(write_files(tmp_path, {"app.py": "done\n"}), "commit", "-qam", "feat(01-01): begin the app")
    arguments = ("do-next-task", "--exec", "echo more >> app.py", "--yes")
    assert "begin the app" in run_command(tmp_path, *arguments).stderr
    assert "PROOF checked 01-01" in run_command(tmp_path, *arguments, option).stdout
    assert (tmp_path / "app.py").read_text() == result


def test_unlisted_changes_stop_the_run_until_they_are_accepted(tmp_path):
    files = {
        "app.py": "almost\n",
        "lib/a.py": "x",
        "b.py": "x",
        "tests/test_new.py": "x = 1",
        "package-lock.json": "{}",
    }
    worked(tmp_path, plan(files=["app.py", "package.json"]), files, source={"package.json": "{}"})
    assert run(tmp_path, "--yes", expect=4)[-2:] == ["IO_VIOLATION b.py", "IO_VIOLATION lib/a.py"]
    assert run(tmp_path, "--yes", "--allow", "./lib", expect=4)[-1] == "IO_VIOLATION b.py"
    run(tmp_path, "--yes", "--allow-all", expect=1)
    assert "CHANGED 5" in run(write_files(tmp_path, {"app.py": "done\n"}), "--yes", expect=0)
    deviations = (tmp_path / SUMMARY).read_text().partition("## Deviations")[2]
    assert all(path in deviations for path in files if path != "app.py")


def test_a_folder_or_glob_admits_new_files_and_denied_paths_are_dropped(tmp_path):
    named = ["assets/", "db/*.sql", ".env", ".env.example", "../out.py", '"**"', "'app/[id]/page.ts'"]
    files = {"assets/a/b.png": "x", "db/1.sql": "x", ".env.example": "x", "app/[id]/page.ts": "x", "assets/.env": "x"}
    worked(tmp_path, plan(files=named, test="true"), files)
    assert [line for line in run(tmp_path, "--yes", expect=4) if line.startswith(("IO_", "FILES"))] == [
        "FILES 2",
        "IO_VIOLATION assets/.env",
    ]


def test_what_our_test_left_behind_is_not_the_implementers(tmp_path):
    worked(tmp_path, plan(test="date +%N > report.txt && grep -q done app.py"), {"app.py": "almost\n"})
    run(tmp_path, "--yes", expect=1)
    assert "CHANGED 1" in run(write_files(tmp_path, {"app.py": "done\n"}), "--yes", expect=0)


def test_commits_count_ignored_files_do_not_and_commit_takes_only_the_task(tmp_path):
    project(tmp_path, plan(files=["app.py", "new.py"]), source={".gitignore": "*.tmp\n", "mine.txt": "a"})
    git(tmp_path, "init", "-q")
    git(tmp_path, "config", "user.name", "Test")
    git(tmp_path, "config", "user.email", "test@example.com")
    git(tmp_path, "add", "-A")
    git(tmp_path, "commit", "-qm", "Start")
    run(write_files(tmp_path, {"mine.txt": "earlier work"}), expect=5)
    git(write_files(tmp_path, {"app.py": "done\n", "new.py": "x", "a.tmp": "x"}), "commit", "-qm", "Work", "app.py")
    assert "CHANGED 2" in run(tmp_path, "--yes", "--commit", expect=0)
    committed = git(tmp_path, "log", "-2", "--name-only", "--format=").split()
    assert {"new.py", SUMMARY} <= set(committed)
    assert git(tmp_path, "status", "--porcelain") == " M mine.txt\n"


def test_two_tasks_can_be_under_way(tmp_path):
    worked(tmp_path, planning={"phases/01-catalog/01-02-PLAN.md": plan(files=["b.py"], test="test -e b.py")})
    run(tmp_path, "01-02", expect=5)
    run(write_files(tmp_path, {"b.py": "x"}), "01-02", "--yes", expect=0)
    assert "CHANGED 1" in run(tmp_path, "--yes", expect=0)


def test_an_attestation_counts_earlier_work_only_if_git_shows_some(tmp_path):
    git(project(tmp_path, plan(test="true")), "init", "-q")
    git(tmp_path, "add", "-A")
    git(tmp_path, "commit", "-qm", "Start")
    run(tmp_path, expect=5)
    assert run(tmp_path, "--yes", "--attest", "Done", expect=3)[-1] == "SPEC_GAP no changes produced"
    run_command(write_files(tmp_path, {"app.py": "done\n"}), "abandon-run", "01-01")
    run(tmp_path, expect=5)
    run(tmp_path, "--yes", expect=3)
    assert "CHANGED 1" in run(tmp_path, "--yes", "--attest", "Done last week", expect=0)


def test_a_commit_that_cannot_be_made_is_refused_before_the_work(tmp_path):
    before = read_files(project(tmp_path))
    run(tmp_path, "--exec", "echo done > app.py", "--yes", "--commit", expect=1)
    assert read_files(tmp_path) == before
