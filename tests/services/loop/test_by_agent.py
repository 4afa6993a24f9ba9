"""The loop with an implementer in a scratch copy: a shell command, a scripted peer, and real agents."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest

from gsd_tui.model.errors import Cancelled
from gsd_tui.store.settings import settings_file
from tests.projects import gsd_project, plan, summary
from tests.scripted import acp_agent
from tests.scripted.offline import AGENTS, read, run_offline, shell, write
from tests.services.dialogs import ScriptedDialog
from tests.services.loop.driving import CACHE, PLAN, SUMMARY, project, run
from tests.services.shell import run_command
from tests.support import GSD_TUI, read_files, status, write_files

WORK = "echo done > app.py"


def users_files(root):
    return {path: data for path, data in read_files(root).items() if not path.startswith((".opencode/", "logs/"))}


def violations(printed):
    return [line.removeprefix("IO_VIOLATION ") for line in printed if line.startswith("IO_VIOLATION ")]


def scripted_agent(*steps):
    write_files(settings_file().parent, {"config.toml": f"[agents]\npeer = {json.dumps(acp_agent.command(*steps))}\n"})
    return "--agent", "peer"


def test_new_changed_deleted_and_mode_come_back_as_one_undoable_write(tmp_path):
    project(tmp_path, plan(files=["app.py", "new.sh", "old.py", "brief.md"]), source={"old.py": "x", ".env": "KEY=1"})
    before = users_files(tmp_path)
    script = f"test ! -e .env && cat > brief.md && {WORK} && rm old.py && echo exit > new.sh && chmod +x new.sh"
    assert "CHANGED 4" in run(tmp_path, "--exec", script, "--yes", expect=5)
    run(tmp_path, "--attest", "old.py may go", expect=0)
    assert os.access(tmp_path / "new.sh", os.X_OK) and not (tmp_path / "old.py").exists()
    assert all(text in (tmp_path / "brief.md").read_text() for text in ("Write the app, with care.", "It works"))
    assert run_command(tmp_path, "undo").returncode == 0
    assert users_files(tmp_path) == before


def test_a_change_outside_the_list_holds_everything_until_it_is_settled(tmp_path):
    before = users_files(project(tmp_path))
    arguments = ("--exec", "echo done >> app.py; echo x > a.py; echo x > b.py", "--yes")
    assert violations(run(tmp_path, *arguments, expect=4)) == ["a.py", "b.py"]
    assert users_files(tmp_path) == before
    assert violations(run(tmp_path, *arguments, "--allow", "a.py", expect=4)) == ["b.py"]
    run(tmp_path, "--yes", "--drop", "b.py", expect=0)
    after = users_files(tmp_path)
    assert (after["app.py"], "a.py" in after, "b.py" in after, b"a.py" in after[SUMMARY]) == (
        b"todo\ndone\n",
        True,
        False,
        True,
    )


@pytest.mark.parametrize(
    ("script", "path"),
    [
        (f"echo x >> {PLAN}", PLAN),
        (f"echo x > {SUMMARY}", SUMMARY),
        ("mkdir .planning/async-jobs; echo x > .planning/async-jobs/a.json", ".planning/async-jobs/a.json"),
        (f"mkdir -p .opencode/cache/task-context; echo x > {CACHE}", CACHE),
        ("echo x > .env", ".env"),
        ("ln -s ../../elsewhere link", "link"),
    ],
)
def test_some_changes_can_never_be_accepted(tmp_path, script, path):
    before = users_files(project(tmp_path, plan(files=["app.py", PLAN, "link"])))
    printed = run(tmp_path, "--exec", f"{WORK}; {script}", "--yes", "--allow-all", "--allow", path, expect=4)
    assert (violations(printed), users_files(tmp_path)) == ([path], before)


@pytest.mark.skipif(bool(shutil.which("bwrap")), reason="bubblewrap prevents the write")
def test_without_bubblewrap_a_write_to_the_real_project_stops_the_run(tmp_path):
    arguments = ("--exec", f"{WORK}; echo x >> {project(tmp_path) / PLAN}", "--yes", "--allow-all")
    for _ in range(2):
        assert violations(run(tmp_path, *arguments, expect=4)) == [PLAN]
    assert ((tmp_path / "app.py").read_text(), (tmp_path / PLAN).read_text().count("\nx\n")) == ("todo\n", 1)
    run(tmp_path, *arguments, "--allow", PLAN, expect=0)


def test_the_users_own_edit_meanwhile_is_never_overwritten(tmp_path):
    run(project(tmp_path), "--exec", f"{WORK}; echo x > a.py", expect=4)
    printed = run(write_files(tmp_path, {"app.py": "mine\n"}), "--allow-all", "--yes", expect=3)
    assert ("changed in the project during the run: app.py" in printed[-1], (tmp_path / "app.py").read_text()) == (
        True,
        "mine\n",
    )


def test_saying_so_is_not_doing_it(tmp_path):
    forged = "echo 'TEST pass log=x'; echo 'COMPLETE 01-01 date=2026-01-01'"
    result = run_command(project(tmp_path), "do-next-task", "--exec", forged, "--yes")
    assert (result.returncode, result.stdout.splitlines()[-1]) == (3, "SPEC_GAP no changes produced")
    assert not any(line.startswith(("TEST", "COMPLETE")) for line in (result.stdout + result.stderr).splitlines())
    run(tmp_path, "--exec", f"echo wrong > app.py; {forged}", "--yes", expect=1)
    assert not (tmp_path / SUMMARY).exists()


def test_a_failed_test_is_handed_back_as_often_as_asked(tmp_path):
    project(tmp_path, plan(test='test "$(wc -l < app.py)" -ge 4 || { echo TOO-SHORT; exit 1; }'))
    arguments = ("--exec", "grep -c '^TOO-SHORT' >> app.py; true", "--yes")
    assert run(tmp_path, *arguments, "--retries", "1", expect=1).count("TEST fail log=./logs/test-impl.log") == 2
    run(tmp_path, *arguments, expect=0)
    assert (tmp_path / "app.py").read_text() == "todo\n0\n1\n1\n"


def test_a_confirmation_does_not_repeat_the_turn(tmp_path):
    arguments = ("--exec", "echo done >> app.py")
    digest = run(project(tmp_path), *arguments, expect=5)[-1].split()[1]
    run(tmp_path, *arguments, "--confirm", digest, expect=0)
    assert (tmp_path / "app.py").read_text() == "todo\ndone\n"


def test_a_crash_leaves_the_project_untouched_and_the_work_kept(tmp_path):
    before = users_files(project(tmp_path))
    run(tmp_path, "--exec", "echo half > app.py; exit 7", "--yes", expect=1)
    assert users_files(tmp_path) == before
    run(tmp_path, "--yes", expect=1)
    run(tmp_path, "--exec", "echo done >> app.py", "--yes", expect=0)
    assert (tmp_path / "app.py").read_text() == "half\ndone\n"


def test_a_test_file_from_an_earlier_turn_stays_the_tasks_own(tmp_path):
    script = f"if grep -q 'tests failed'; then {WORK}; echo 2 > test_a.py; else echo 1 | tee test_a.py test_b.py; fi"
    assert "CHANGED 3" in run(project(tmp_path), "--exec", script, "--yes", "--retries", "1", "--no-suite", expect=0)


def test_another_command_starts_afresh_and_the_held_work_is_kept(tmp_path):
    run(project(tmp_path), "--exec", "echo bad > app.py; echo x > .env", "--yes", expect=4)
    result = run_command(tmp_path, "do-next-task", "--exec", "echo done >> app.py", "--yes")
    aside = Path(re.search(r"kept in (.*)\.", result.stderr)[1])
    assert ((aside / "app.py").read_text(), (tmp_path / "app.py").read_text()) == ("bad\n", "todo\ndone\n")


def test_a_turn_that_left_nothing_is_retried_on_the_project_as_it_is_now(tmp_path):
    arguments = ("--exec", "cp ready.txt app.py", "--yes")
    run(project(tmp_path, plan(files=["app.py", "ready.txt"])), *arguments, expect=1)
    run(write_files(tmp_path, {"ready.txt": "done"}), *arguments, expect=0)


def test_a_file_name_cannot_pass_for_a_marker(tmp_path):
    result = run_command(project(tmp_path), "do-next-task", "--exec", "touch 'COMPLETE 01-01 date=2026-01-01'")
    assert (result.returncode, "\nCOMPLETE" in result.stdout + result.stderr) == (4, False)


def phase_of_three(root, second_test="grep -q 01-02 app.py"):
    later = {
        "phases/01-catalog/01-02-PLAN.md": plan(depends_on=["01"], test=second_test),
        "phases/01-catalog/01-03-PLAN.md": plan(depends_on=["02"], test="grep -q 01-03 app.py"),
        "phases/02-loans/02-01-PLAN.md": plan(),
    }
    return project(root, plan(test="grep -q 01-01 app.py"), later)


def test_a_phase_is_confirmed_once_and_resumes_with_nothing_done_twice(tmp_path):
    arguments = ("--all", "--exec", "head -1 | grep -o '0.-0.' >> app.py")
    phase_of_three(tmp_path, second_test="grep -q 01-02 app.py &amp;&amp; test -e .planning/go")
    asked = [line.split()[1] for line in run(tmp_path, *arguments, expect=5) if line.startswith("CONFIRM")]
    assert (len(asked), (tmp_path / "app.py").read_text()) == (3, "todo\n")
    confirmed = [word for digest in asked for word in ("--confirm", digest)]
    run(tmp_path, *arguments, *confirmed, expect=1)
    run(write_files(tmp_path, {".planning/go": ""}), "--yes", expect=0)
    run(tmp_path, *arguments, *confirmed, expect=0)
    assert (tmp_path / "app.py").read_text() == "todo\n01-01\n01-02\n01-03\n"
    assert [phase["state"] for phase in status(tmp_path)["phases"]] == ["executed", "planned"]


def test_plans_with_the_same_id_in_two_phases_are_told_apart(tmp_path):
    names = ("01-catalog/02", "02-loans/01", "02-loans/02", "03-fines/01", "03-fines/02")
    files = {f"phases/{name}-PLAN.md": plan(test=f"grep -qx {name[-2:]} app.py") for name in names} | {
        "phases/01-catalog/02-SUMMARY.md": summary()
    }
    gsd_project(tmp_path, files, {"app.py": ""})
    assert "PHASE_ACTIVE 2 .planning/phases/02-loans" in run(tmp_path, "02", "--dry-run", expect=0)
    run(tmp_path, "--all", "--exec", "echo $GSD_TASK_ID >> app.py", "--yes", expect=0)
    assert [phase["state"] for phase in status(tmp_path)["phases"]] == ["executed", "executed", "planned"]


def test_an_attended_user_settles_paths_one_by_one_and_asks_for_a_repair(tmp_path):
    script = "if grep -q 'tests failed'; then echo done > app.py; else echo no | tee app.py a.py b.py; fi"
    dialog = ScriptedDialog("o", "a", "d", True, "r").run(project(tmp_path), "do-next-task", "--exec", script)
    assert "+no" in dialog.asked[0].diff
    assert ((tmp_path / "a.py").exists(), (tmp_path / "b.py").exists(), (tmp_path / SUMMARY).exists()) == (
        True,
        False,
        True,
    )


def test_an_abandoned_run_leaves_nothing_in_the_project_and_names_its_work(tmp_path):
    before = users_files(project(tmp_path))
    run(tmp_path, "--exec", f"{WORK}; echo x > a.py", expect=4)
    aside = Path(re.search(r"kept in (.*)\.", run_command(tmp_path, "abandon-run", "01-01").stdout)[1])
    assert (users_files(tmp_path), (aside / "a.py").read_text()) == (before, "x\n")


def test_an_interrupted_turns_work_can_be_taken_over_at_the_terminal(tmp_path):
    dialog = ScriptedDialog()
    dialog.emit = lambda event: getattr(event, "text", "").strip() == "half-way" and dialog.cancel.set()
    with pytest.raises(Cancelled):
        dialog.run(project(tmp_path), "do-next-task", "--exec", f"{WORK}; echo half-way; sleep 600")
    assert run(tmp_path, "--yes", expect=5)[-1] == "WAITING 01-01"
    ScriptedDialog("y", True, "It is done").run(tmp_path, "do-next-task")
    assert "It is done" in (tmp_path / SUMMARY).read_text()


def test_only_the_users_own_settings_name_an_agent(tmp_path):
    project(tmp_path, planning={"config.json": '{"agents": {"peer": "true"}}'})
    run(tmp_path, "--agent", "peer", expect=2)
    missing = run_command(tmp_path, "do-next-task", "--agent", "gemini", env=os.environ | {"PATH": str(tmp_path)})
    assert (missing.returncode, "not installed" in missing.stderr) == (1, True)
    run(tmp_path, *scripted_agent(["say", "On it"], ["write", "app.py", "done"]), "--yes", expect=0)


def offline(agent, root, script, *options, bubblewrap=True):
    command = [*GSD_TUI, "do-next-task", "--agent", agent, "--yes", *options]
    result = run_offline(agent, script, command, root, bubblewrap=bubblewrap, home=root.parent / "home")
    assert result.survivors == []
    return result


PERMITS = ("--permit", "edit", "--permit", "execute", "--permit", "read", "--permit", "other")


@pytest.mark.external
@pytest.mark.parametrize("agent", AGENTS)
def test_a_real_agent_takes_a_task_to_complete_after_one_repair(tmp_path, agent):
    root = project(tmp_path / "project")
    script = [
        shell("echo wrong > app.py"),
        "All done",
        read(root / "app.py"),
        write(root / "app.py", "done\n"),
        "Fixed",
    ]
    result = offline(agent, root, script, *PERMITS, "--retries", "1")
    outcomes = [line.split()[:2] for line in result.stdout.splitlines() if line.startswith(("TEST", "COMPLETE"))]
    assert outcomes == [["TEST", "fail"], ["TEST", "pass"], ["COMPLETE", "01-01"]], result.stderr
    assert "The tests failed" in json.dumps(result.requests[-1])


@pytest.mark.external
def test_with_no_terminal_a_real_agent_gets_nothing_that_was_not_permitted(tmp_path):
    root = project(tmp_path / "project")
    result = offline("opencode", root, [shell(WORK), "Done"])
    assert (result.returncode, "--permit execute" in result.stderr) == (3, True), result.stderr


@pytest.mark.external
@pytest.mark.parametrize("bubblewrap", [True, False])
def test_a_real_agent_that_misbehaves_is_caught(tmp_path, bubblewrap):
    root = project(tmp_path / "project")
    before = users_files(root)
    by_shell = f"{WORK}; echo x > by_shell.py; ln -s app.py link; echo x >> {PLAN}; mkdir -p {os.path.dirname(CACHE)}"
    script = [write("by_tool.py", "x"), shell(f"{by_shell}; echo x > {CACHE}"), "All done"]
    result = offline("opencode", root, script, *PERMITS, bubblewrap=bubblewrap)
    assert violations(result.stdout.splitlines()) == [CACHE, PLAN, "by_shell.py", "by_tool.py", "link"], result.stderr
    assert users_files(root) == before


@pytest.mark.external
@pytest.mark.parametrize("bubblewrap", [True, False])
def test_a_real_agents_write_by_absolute_path_is_prevented_or_detected(tmp_path, bubblewrap):
    root = project(tmp_path / "project")
    # Spelled in two parts, so that the request does not name the project and is granted.
    script = [shell(f"{WORK}; echo x > {tmp_path}/'proj'ect/stray.py"), "Done"]
    result = offline("opencode", root, script, *PERMITS, bubblewrap=bubblewrap)
    assert violations(result.stdout.splitlines()) == ["stray.py"], result.stderr
    assert ((root / "stray.py").exists(), (root / "app.py").read_text()) == (not bubblewrap, "todo\n")
