"""Which commands run, and what it takes for a task to count as tested."""

import json

import pytest

from tests.projects import plan
from tests.services.loop.driving import CACHE, PLAN, SUMMARY, run, worked
from tests.support import write_files


def test_nothing_runs_unconfirmed_and_a_digest_approves_one_text(tmp_path):
    worked(tmp_path, plan(test="touch ran"))
    digest, source, command = run(tmp_path, expect=5)[-1].removeprefix("CONFIRM ").split(" ", 2)
    assert (source, json.loads(command), (tmp_path / "ran").exists()) == (PLAN, "touch ran", False)
    write_files(tmp_path, {PLAN: plan(test="touch other")})
    run(tmp_path, "--confirm", digest, expect=5)
    write_files(tmp_path, {PLAN: plan(test="touch ran")})
    run(tmp_path, "--confirm", digest, expect=5)
    assert ((tmp_path / "ran").exists(), (tmp_path / "other").exists()) == (True, False)


@pytest.mark.parametrize(
    "command",
    [
        "false",
        "false | tail -5",
        "false; echo ok",
        "(seq 100000; false) | head -1",
        "kill -9 $$",
        "true &amp;&amp; false",
        "cat quiet.txt",
    ],
)
def test_a_failure_never_completes_a_task_whatever_the_user_attests(tmp_path, command):
    worked(tmp_path, plan(test=command), source={"quiet.txt": "no tests ran in 0.01s\n"})
    printed = run(tmp_path, "--yes", "--attest", "Looks fine", expect=1)
    assert printed[-1] == "TEST fail log=./logs/test-impl.log"
    assert (not (tmp_path / SUMMARY).exists(), (tmp_path / "app.py").read_text()) == (True, "done\n")


@pytest.mark.parametrize(("command", "stop"), [("false || true", 5), (None, 3), ("MISSING", 3)])
def test_without_evidence_only_the_users_word_completes_a_task(tmp_path, command, stop):
    printed = run(worked(tmp_path, plan(test=command)), "--yes", expect=stop)
    assert printed[-1] == ("SPEC_GAP no test for 01-01" if stop == 3 else "WAITING 01-01")
    run(tmp_path, "--yes", "--attest", "Saw the list", expect=0)
    assert all("Saw the list" in (tmp_path / path).read_text() for path in (SUMMARY, "logs/test-impl.log"))


def test_a_test_that_is_meant_to_fail_is_the_users_to_judge(tmp_path):
    run(worked(tmp_path, plan("Write failing tests (RED)", test="false")), "--yes", expect=5)


def test_a_command_quoted_in_prose_runs_only_when_picked(tmp_path):
    tasks = (
        "<task>\n<name>A</name>\n<verify>Run `grep -q done app.py` and look.</verify>\n<done>Works</done>\n</task>\n"
    )
    printed = run(worked(tmp_path, plan(tasks=tasks)), "--yes", expect=3)
    run(tmp_path, "--confirm", printed[-2].split()[1], expect=0)


def test_a_path_of_the_authors_machine_is_rewritten(tmp_path):
    run(worked(tmp_path, plan(test="cd /home/author/shed && grep -q done app.py")), "--yes", expect=0)


def test_with_no_command_the_nearest_specs_run(tmp_path):
    spec = "import unittest, app\nclass T(unittest.TestCase):\n    def test(self):\n        assert app.x == 2\n"
    worked(tmp_path, plan(test=None), {"app.py": "x = 1\n"}, source={"test_app.py": spec})
    assert "test_app" in run(tmp_path, expect=5)[-1]


def test_a_pass_holds_only_for_the_contents_that_were_tested(tmp_path):
    worked(tmp_path, plan(test="echo more >> app.py"))
    assert run(tmp_path, "--yes", expect=3)[-1] == "SPEC_GAP verify not ok for 01-01"


def test_a_forged_cache_is_ignored(tmp_path):
    worked(tmp_path, files={"app.py": "wrong\n", "other.py": "x"})
    forged = json.loads((tmp_path / CACHE).read_text()) | {"VERIFY_OK": True, "resolved_files": ["app.py", "other.py"]}
    write_files(tmp_path, {CACHE: json.dumps(forged)})
    run(tmp_path, "--yes", expect=4)
    run(tmp_path, "--yes", "--allow-all", expect=1)


def test_a_given_command_is_confirmed_in_four_fields(tmp_path):
    printed = run(worked(tmp_path), "--test", "test -s app.py", expect=5)
    assert printed[-1].split(" ", 3)[2:] == ["--test", '"test -s app.py"']


def test_a_pass_is_void_once_another_task_has_changed_the_project(tmp_path):
    test = "grep -q done app.py &amp;&amp; test ! -e b.py"
    tasks = f'<task><done>A</done><automated>{test}</automated></task><task type="checkpoint">Look</task>'
    other = {"phases/01-catalog/01-02-PLAN.md": plan(files=["b.py"], test="test -e b.py")}
    run(worked(tmp_path, plan(tasks=tasks), planning=other), "--yes", expect=5)
    run(tmp_path, "01-02", "--exec", "echo x > b.py", "--yes", expect=0)
    run(tmp_path, "01-01", "--yes", "--attest", "Seen", expect=1)
