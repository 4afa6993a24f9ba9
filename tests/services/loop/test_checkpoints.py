"""A plan's questions to the user."""

import pytest

from gsd_tui.model.errors import SpecGap
from tests.projects import plan
from tests.services.dialogs import ScriptedDialog
from tests.services.loop.driving import PLAN, SUMMARY, project, run, worked
from tests.services.shell import run_command
from tests.support import status, write_files


def test_checkpoints_are_put_in_order_and_yes_answers_none(tmp_path):
    tasks = (
        '<task type="auto"><name>First</name><action>Alpha</action><done>Works</done></task>\n'
        '<task type="checkpoint:decision"><decision>Which store?</decision></task>\n'
        '<task type="auto"><name>Second</name><action>Omega</action>'
        "<automated>echo run >> runs.log; grep -q done app.py</automated></task>\n"
        '<task type="checkpoint:human-verify"><name>Look</name><how-to-verify>Open it</how-to-verify></task>\n'
    )
    worked(tmp_path, plan(tasks=tasks))
    brief = run_command(tmp_path, "brief").stdout
    assert ("Alpha" in brief, "Omega" in brief) == (True, False)
    run(tmp_path, "--yes", expect=5)
    assert [(item["kind"], "Which store?" in item["message"]) for item in status(tmp_path)["inbox"]] == [
        ("checkpoint", True)
    ]
    assert run(tmp_path, "--yes", "--attest", "SQLite", expect=5)[-1] == "WAITING 01-01"
    assert all(word in run_command(tmp_path, "brief").stdout for word in ("SQLite", "Omega"))
    run(tmp_path, "--yes", expect=5)
    run(tmp_path, "--attest", "It shows", expect=0)
    assert (tmp_path / "runs.log").read_text() == "run\n"
    assert all(word in (tmp_path / SUMMARY).read_text() for word in ("SQLite", "It shows"))


def test_a_change_during_a_checkpoint_voids_the_pass(tmp_path):
    tasks = (
        WORK.format("<automated>grep -q done app.py</automated>") + '<task type="checkpoint:human-verify">Look</task>\n'
    )
    worked(tmp_path, plan(tasks=tasks))
    with pytest.raises(SpecGap, match="verify not ok for 01-01"):
        ScriptedDialog(True, lambda _: write_files(tmp_path, {"app.py": "broken"}) and "y", None).run(
            tmp_path, "do-next-task"
        )


WORK = "<task><action>Write</action><done>Works</done>{}</task>\n"
DECISION = '<task type="checkpoint:decision"><decision>Which store?</decision></task>\n'


@pytest.mark.parametrize(("test", "stop"), [("", 3), ("<automated>false || true</automated>", 5)])
def test_an_answer_to_a_decision_is_no_word_on_the_result(tmp_path, test, stop):
    project(tmp_path, plan(tasks=DECISION + WORK.format(test)))
    run(tmp_path, "--exec", "echo done > app.py", "--yes", "--attest", "SQLite", expect=stop)
    assert not (tmp_path / SUMMARY).exists()


def test_one_attestation_answers_the_last_review_and_stands_in_for_a_test(tmp_path):
    run(worked(tmp_path, plan(tasks=WORK.format("") + '<task type="checkpoint:human-verify">Look</task>')), expect=5)
    run(tmp_path, "--attest", "Saw each", expect=0)


def test_a_last_action_is_asked_for_before_the_test_that_needs_it(tmp_path):
    action = '<task type="checkpoint:human-action"><name>Photo</name><automated>test -e a.png</automated></task>'
    worked(tmp_path, plan(files=["app.py", "a.png"], tasks=WORK.format("") + action))
    assert run(tmp_path, "--yes", expect=5)[-1] == "WAITING 01-01"
    run(write_files(tmp_path, {"a.png": "x"}), "--yes", "--attest", "Taken", expect=0)


def test_an_agent_that_takes_over_at_a_checkpoint_gets_only_what_follows(tmp_path):
    worked(tmp_path, plan(tasks=WORK.format("") + DECISION + WORK.format("<automated>grep -q done app.py</automated>")))
    run(tmp_path, expect=5)
    run(tmp_path, "--exec", "echo more >> app.py", "--yes", "--attest", "SQLite", expect=0)
    assert (tmp_path / "app.py").read_text() == "done\nmore\n"
    assert "by hand" in (tmp_path / SUMMARY).read_text()


def test_an_answer_does_not_pass_to_another_question(tmp_path):
    run(project(tmp_path, plan(tasks=DECISION + WORK.format(""))), "--attest", "SQLite", expect=5)
    write_files(tmp_path, {PLAN: plan(tasks=DECISION.replace("Which store", "Drop the table") + WORK.format(""))})
    assert "Drop the table?" in run_command(tmp_path, "do-next-task").stderr


def test_a_repair_is_told_the_answers(tmp_path):
    project(tmp_path, plan(tasks=DECISION + WORK.format("<automated>grep -q 'tests failed' app.py</automated>")))
    run(tmp_path, "--exec", "cat > app.py", "--yes", "--attest", "SQLite", "--retries", "1", expect=0)
    assert "SQLite" in (tmp_path / "app.py").read_text()
