"""A whole task through the real command, as far as git and the record are concerned."""

import pytest

from tests.runners.repositories import git
from tests.services.record.finished_tasks import APP, hook, project, subjects, uncommitted
from tests.services.runs.money import (
    FIXED,
    HALF_FIXED,
    HONEST,
    MONEY,
    SUMMARY,
    UNITTEST,
    cli,
    do,
    money_project,
    writing,
)
from tests.support import run_cli, status, write_files

COMMITS = ["feat(01-01): show and parse money", "docs(01-01): record the result"]


def test_neither_an_earlier_edit_nor_a_password_reaches_git(tmp_path):
    mine = "# my unfinished thought\n"
    write_files(money_project(tmp_path), {"money.py": mine + MONEY})
    report = "cat > /dev/null; printf '%s\\n' '**Money is shown**' '## Deviations' '- Rounded to cents' > $GSD_REPORT"
    implementer = f"{writing({'money.py': mine + FIXED})}; {report}"
    test = f"DB_PASSWORD=hunter22 {UNITTEST} test_money"
    cli(tmp_path, "do-next-task", "--exec", implementer, "--test", test, "--yes", "--commit", "--audit")
    history = git(tmp_path, "log", "-p")
    assert "hunter22" not in history and "unfinished thought" not in history
    assert "+- The implementer reports: Rounded to cents" in history and "+- Proven: " in history
    assert (subjects(tmp_path), uncommitted(tmp_path)) == (COMMITS, [" M money.py"])


def test_a_password_stays_out_when_the_task_is_finished_without_the_command_that_held_it(tmp_path):
    report = "{ echo '## Deviations'; grep -o 'DB_PASSWORD=[a-z0-9]*' | sed 's/^/- I set /'; } > $GSD_REPORT"
    implementer, test = f"{writing({'money.py': HALF_FIXED})}; {report}", f"DB_PASSWORD=hunter22 {UNITTEST} test_money"
    cli(money_project(tmp_path), "do-next-task", "--exec", implementer, "--test", test, "--yes", expect=1)
    cli(tmp_path, "runs", "take", "01-01")
    cli(write_files(tmp_path, HONEST), "do-next-task", "--yes", "--commit")
    history = git(tmp_path, "log", "-p")
    assert "I set DB_PASSWORD=" in history and "hunter22" not in history


@pytest.mark.parametrize(
    "formatter", ["true", "grep -q tidy money.py || { echo '# tidy' >> money.py; git add money.py; }"]
)
def test_one_undo_takes_a_committed_task_back_and_no_more(tmp_path, formatter):
    hook(money_project(tmp_path), "pre-commit", formatter)
    do(tmp_path, HONEST, "--commit", expect=0)
    undone = [line for line in cli(tmp_path, "undo").stdout.splitlines() if line.startswith("Undone")]
    assert (undone[-1], (tmp_path / SUMMARY).exists()) == ("Undone: complete 01-01", False)
    assert ((tmp_path / "money.py").read_text(), subjects(tmp_path)) == (MONEY, COMMITS)


def test_a_new_script_is_committed_as_executable(tmp_path):
    implementer = f"{writing(HONEST)}; echo true > go.sh; chmod +x go.sh"
    cli(money_project(tmp_path), "do-next-task", "--exec", implementer, "--yes", "--allow-all", "--commit")
    assert git(tmp_path, "ls-tree", "HEAD", "go.sh").startswith("100755") and uncommitted(tmp_path) == []


def test_a_failing_hook_leaves_the_task_done_with_its_output_and_status_1(tmp_path):
    hook(money_project(tmp_path), "pre-commit", "echo the scanner says no; exit 3")
    result = cli(tmp_path, "do-next-task", "--exec", writing(HONEST), "--yes", "--commit", expect=1)
    assert "the scanner says no" in result.stdout + result.stderr and "commit-task 01-01" in result.stderr
    assert (status(tmp_path)["phases"][0]["tasks"][0]["state"], subjects(tmp_path)) == ("completed", [])
    hook(tmp_path, "pre-commit", "true")
    assert "CONFIRM " in cli(tmp_path, "commit-task", expect=5).stdout
    cli(tmp_path, "commit-task", "--yes")
    assert (subjects(tmp_path), uncommitted(tmp_path)) == (COMMITS, [])


def test_no_agent_starts_on_half_committed_work_until_the_owner_says_to_go_on(tmp_path):
    git(write_files(money_project(tmp_path), {"money.py": HALF_FIXED}), "commit", "-qam", "feat(01-01): show money")
    result = cli(tmp_path, "do-next-task", "--exec", writing(HONEST), "--yes", expect=5)
    assert all(words in result.stderr for words in ("feat(01-01): show money", "--go-on", "--prior-work"))
    assert (tmp_path / "money.py").read_text() == HALF_FIXED
    do(tmp_path, HONEST, "--go-on", "--commit", expect=0)
    assert subjects(tmp_path)[1:] == COMMITS and (tmp_path / SUMMARY).read_text().count("` feat(01-01): ") == 2


def test_work_that_is_all_committed_is_tested_and_recorded(tmp_path):
    git(write_files(money_project(tmp_path), HONEST), "commit", "-qam", "feat(01-01): do it all")
    assert "PROOF proven 01-01" in cli(tmp_path, "do-next-task", "--prior-work", "--yes", "--commit").stdout
    assert (subjects(tmp_path), uncommitted(tmp_path)) == (["feat(01-01): do it all", COMMITS[1]], [])


def test_record_done_leaves_out_what_the_owner_had_in_the_file_when_the_task_was_started(tmp_path):
    root = write_files(project(tmp_path), {"app.py": "mine\n" + APP})
    assert run_cli(root, "do-next-task", "01-01").returncode == 5
    write_files(root, {"app.py": f"mine\n{APP}listed\n", "helper.py": ""})
    assert "left out of its commit: helper.py" in run_cli(root, "record-done", "01-01", "--attest", "Seen").stderr
    assert run_cli(root, "commit-task").returncode == 0
    assert git(root, "show", "HEAD:app.py").split() == [*APP.split(), "listed"]
    assert (root / "app.py").read_text() == f"mine\n{APP}listed\n"


@pytest.mark.parametrize("is_started", [False, True])
def test_record_done_shows_what_goes_in_where_nothing_tells_an_edit_from_the_work(tmp_path, is_started):
    root = write_files(project(tmp_path), {"app.py": f"mine\n{APP}listed\n"})
    if is_started:
        run_cli(root, "do-next-task", "01-01")
    shown = run_cli(root, "record-done", "01-01", "--attest", "Seen").stderr
    assert "+mine" in shown and "+listed" in shown
    write_files(root, {"app.py": f"{APP}listed\n"})
    assert run_cli(root, "commit-task").returncode == 0
    assert git(root, "show", "HEAD:app.py").split() == [*APP.split(), "listed"]
