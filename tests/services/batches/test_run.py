"""`run` and `runs wait|stop|say`, through the real command."""

import json
import re

import pytest

from gsd_tui.model.actions.unattended import RunPhase
from gsd_tui.services.batches.sheet import draw_up
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.settings import settings_file
from tests.projects import summary
from tests.runners.repositories import git
from tests.scripted import acp_agent
from tests.services.batches.phases import DO_IT, FOLDER, MARK, step
from tests.services.dialogs import ScriptedDialog
from tests.support import wait_until, write_files

CHECKPOINT = '<task type="checkpoint:{}">\n<name>{}</name>\n<what-built>It</what-built>\n</task>\n'
LINES = "".join(f"line {number}\n" for number in range(1, 10))


def with_checkpoint(text, kind, name, *, first=False):
    checkpoint = CHECKPOINT.format(kind, name)
    return (
        text.replace("<tasks>\n", f"<tasks>\n{checkpoint}")
        if first
        else text.replace("</tasks>", f"{checkpoint}</tasks>")
    )


def test_a_phase_goes_from_planned_to_verified_with_each_plan_committed_by_itself(phase):
    phase.plan(step(1), step(2, 1))
    phase.does("01-02", f"test -e 01-01.txt && {DO_IT}")
    printed = phase.run().stdout
    assert phase.commits == ["feat(01-01)", "docs(01-01)", "feat(01-02)", "docs(01-02)", "docs(01)"]
    assert re.findall(r"^(?:COMPLETE|PROOF) \S+|^VERIFICATION", printed, re.MULTILINE) == [
        *("PROOF checked", "COMPLETE 01-01", "PROOF checked", "COMPLETE 01-02", "VERIFICATION")
    ]
    assert (phase.root / FOLDER / "01-VERIFICATION.md").exists()
    assert phase.processes() == []
    phase.run("1")
    assert phase.turns == ["01-01", "01-02"]


def test_a_task_starts_when_its_own_dependencies_have_landed_and_overlap_takes_turns(phase):
    phase.plan(
        step(1, files=["shared.txt"]), step(2), step(3, 2), step(4, files=["shared.txt"]), source={"shared.txt": ""}
    )
    phase.hold("01-01")
    phase.run("--detach")
    wait_until(lambda: phase.states["01-03"] == "landed", 120)
    assert (phase.states["01-01"], phase.states["01-04"]) == ("working", "queued")
    phase.release("01-01")
    phase.command("runs", "wait")
    assert set(phase.states.values()) == {"landed"}


def test_without_parallelization_one_task_runs_at_a_time(phase):
    alone = 'mkdir "$GSD_TUI_TEST_PHASE/busy" && sleep 0.3 && rmdir "$GSD_TUI_TEST_PHASE/busy"'
    phase.plan(step(1), step(2), config={"parallelization": False})
    for task in ("01-01", "01-02"):
        phase.does(task, f"{alone} && {DO_IT}")
    phase.run("--retries", "0")


def test_tests_run_one_task_at_a_time(phase):
    alone = 'mkdir "$GSD_TUI_TEST_PHASE/busy" && sleep 0.3 && rmdir "$GSD_TUI_TEST_PHASE/busy"'
    phase.plan(*(step(n, test=f"{alone} && grep -q done 01-0{n}.txt") for n in (1, 2, 3)))
    phase.run("--retries", "0")


def test_what_does_not_depend_on_a_parked_task_goes_on_and_an_answer_frees_the_rest(phase):
    phase.plan(with_checkpoint(step(1), "human-verify", "Look at it"), step(2, 1), step(3))
    assert "Look at it" in phase.run(expect=5).stderr
    assert phase.states == {"01-01": "held", "01-02": "queued", "01-03": "landed"}
    assert not (phase.root / "01-01.txt").exists()
    phase.command("runs", "wait", expect=5)
    phase.command("runs", "accept", "01-01")
    assert "VERIFICATION" in phase.command("runs", "wait").stdout
    assert sorted(phase.turns) == ["01-01", "01-02", "01-03"]


@pytest.mark.parametrize(
    "finish", [["do-next-task", "01-01", "--yes"], ["record-done", "01-01", "--attest", "I saw it"]]
)
def test_a_task_that_the_owner_finishes_frees_the_rest(phase, finish):
    phase.plan(step(1), step(2, 1)).does("01-01", "echo wrong > 01-01.txt")
    phase.run("--retries", "0", expect=1)
    phase.command("runs", "take", "01-01")
    write_files(phase.root, {"01-01.txt": "done\n"})
    assert "waited for 01-01, and now goes on" in phase.command(*finish).stderr
    phase.command("runs", "wait")
    assert phase.commits == ["feat(01-01)", "docs(01-01)", "feat(01-02)", "docs(01-02)", "docs(01)"]


def test_a_task_that_another_tool_finishes_frees_the_rest_for_whoever_waits(phase):
    phase.plan(step(1), step(2, 1)).does("01-01", "echo wrong > 01-01.txt")
    phase.run("--retries", "0", expect=1)
    write_files(phase.root, {f"{FOLDER}/01-01-SUMMARY.md": summary()})
    assert "gsd-tui do-next-task" in phase.command("status").stdout
    assert "so it goes on" in phase.command("runs", "wait").stderr
    assert (phase.states["01-02"], phase.turns) == ("landed", ["01-01", "01-02"])


def test_a_failure_is_retried_until_it_repeats_and_words_start_a_new_turn(phase):
    phase.plan(step(1), step(2, 1))
    phase.does(
        "01-01", f'if grep -q "say done" "$GSD_TUI_TEST_PHASE/01-01.brief"; then {DO_IT}; else echo x >> 01-01.txt; fi'
    )
    phase.run(expect=1)
    assert (phase.turns, phase.states) == (["01-01"] * 2, {"01-01": "failed", "01-02": "queued"})
    phase.command("runs", "say", "01-01", "it", "must", "say", "done")
    phase.command("runs", "wait")
    assert phase.turns == [*["01-01"] * 3, "01-02"]
    phase.command("runs", "say", "01-01", "more", expect=3)


def test_two_tasks_that_share_an_unlisted_file_both_land_while_the_owner_edits(phase):
    phase.plan(step(1), step(2), source={"notes.txt": LINES, "mine.txt": "mine\n"})
    phase.does("01-01", f"sed -i.bak 's/line 1/one/' notes.txt; rm notes.txt.bak; {DO_IT}")
    phase.does("01-02", f"sed -i.bak 's/line 9/nine/' notes.txt; rm notes.txt.bak; {DO_IT}")
    phase.hold("01-01", "01-02")
    phase.run("--detach")
    phase.wait_for_turns("01-01", "01-02")
    write_files(phase.root, {"mine.txt": "edited\n"})
    phase.release("01-01", "01-02")
    phase.command("runs", "wait")
    assert git(phase.root, "show", "HEAD:notes.txt") == LINES.replace("line 1", "one").replace("line 9", "nine")
    assert (git(phase.root, "show", "HEAD:mine.txt"), (phase.root / "mine.txt").read_text()) == ("mine\n", "edited\n")


def test_in_a_script_nothing_starts_until_the_plans_own_commands_are_approved(phase):
    phase.plan(step(1), config={"workflow": {"test_command": "true"}})
    printed = phase.command("run", *phase.implementer, expect=5).stdout
    digests = {
        json.loads(text): digest for digest, text in re.findall(r"^CONFIRM (\S+) \S+ (.*)", printed, re.MULTILINE)
    }
    assert (phase.turns, phase.states) == ([], {})
    phase.command("run", *phase.implementer, "--confirm", digests["grep -q done 01-01.txt"], expect=5)
    assert phase.states == {"01-01": "held"}
    phase.command("run", *phase.implementer, *(word for each in digests.values() for word in ("--confirm", each)))
    assert phase.turns == ["01-01"]


def test_the_sheet_asks_for_a_decision_first_and_the_implementer_gets_it(phase, monkeypatch):
    monkeypatch.setenv("GSD_TUI_TEST_PHASE", str(phase.control))
    phase.plan(with_checkpoint(step(1), "decision", "Which store?", first=True), source={"mine.txt": ""})
    write_files(phase.root, {"mine.txt": "edited"})
    dialog = ScriptedDialog("Use SQLite", True).run(phase.root, "run", *phase.implementer)
    assert "uncommitted edits in 1 file: mine.txt" in dialog.events[0].text
    assert "Use SQLite" in phase.brief("01-01")


def test_review_holds_every_task_and_no_commit_commits_none(phase):
    phase.plan(step(1))
    phase.run("--review", "--no-commit", expect=5)
    assert not (phase.root / "01-01.txt").exists()
    phase.command("runs", "accept", "01-01")
    phase.command("runs", "wait")
    assert ((phase.root / "01-01.txt").exists(), phase.commits) == (True, [])


def test_stop_ends_one_task_or_all_and_the_next_run_goes_on(phase):
    phase.plan(step(1), step(2), step(3, 2))
    phase.hold("01-01", "01-02")
    phase.run("--detach")
    phase.wait_for_turns("01-01", "01-02")
    phase.command("runs", "stop", "01-01")
    assert phase.states == {"01-01": "stopped", "01-02": "working", "01-03": "queued"}
    phase.run("01-01", "--detach")
    wait_until(lambda: phase.turns.count("01-01") == 2, 120)
    phase.command("runs", "stop")
    assert set(phase.states.values()) == {"stopped"}
    phase.command("runs", "wait", expect=5)
    phase.release("01-01", "01-02")
    phase.run()


def test_a_limit_of_time_stops_everything(phase):
    phase.plan(step(1), step(2, 1))
    phase.hold("01-01")
    phase.run("--max-minutes", "0.02", expect=5)
    assert [(run["state"], "limit of time" in run["reasons"][0]) for run in phase.runs.values()] == [
        ("stopped", True)
    ] * 2


WORK = ["shell", DO_IT]


def test_a_limit_of_cost_stops_an_agent_in_its_turn(phase):
    spent = {"sessionUpdate": "usage_update", "used": 1, "size": 9, "cost": {"amount": 1.5, "currency": "USD"}}
    phase.plan(step(1), step(2, 1)).use_agent(acp_agent.command(["update", spent], ["hang"]))
    assert "limit of cost" in phase.run("--max-cost", "1", expect=5).stderr
    assert [(run["state"], run["cost"]) for run in phase.runs.values()] == [("stopped", 1.5), ("stopped", None)]


def costing(dollars):
    return [
        "update",
        {"sessionUpdate": "usage_update", "used": 1, "size": 9, "cost": {"amount": dollars, "currency": "USD"}},
    ]


def test_no_turn_starts_that_would_pass_the_limit_of_cost(phase):
    phase.plan(*map(step, range(1, 6))).use_agent(acp_agent.command(WORK, costing(0.4)))
    assert "another turn, at about $0.40" in phase.run("--max-cost", "1", expect=5).stderr
    runs = sorted((run["state"], run["cost"] or 0) for run in phase.runs.values())
    assert runs == [("landed", 0.4)] * 2 + [("stopped", 0)] * 3
    phase.run("--max-cost", "1.3")


def test_a_repair_waits_for_money_too_and_is_not_forgotten(phase):
    phase.plan(step(1)).use_agent(acp_agent.command(["shell", "echo wrong > 01-01.txt"], costing(0.7)))
    assert "limit of cost" in phase.run("--max-cost", "1", expect=5).stderr
    assert [(run["state"], run["attempts"], run["cost"]) for run in phase.runs.values()] == [("stopped", 1, 0.7)]
    phase.use_agent(acp_agent.command(WORK, costing(0.2)))
    phase.run("--max-cost", "0.5")
    assert [(run["state"], run["attempts"], run["cost"]) for run in phase.runs.values()] == [("landed", 2, 0.9)]


def test_a_turn_that_passes_the_limit_of_cost_as_it_ends_is_tested_and_lands(phase):
    phase.plan(step(1), step(2, 1)).hold("01-01")
    phase.use_agent(acp_agent.command(costing(1.5), ["shell", f"sh {phase.control}/implement.sh </dev/null"]))
    phase.run("--max-cost", "1", "--detach")
    wait_until(lambda: phase.runs["01-01"]["cost"] == 1.5, 90)
    phase.release("01-01")
    phase.command("runs", "wait", expect=5)
    assert phase.states == {"01-01": "landed", "01-02": "stopped"}


def test_a_limit_of_cost_does_not_hold_back_an_implementer_that_reports_none(phase):
    phase.plan(step(1), step(2), step(3)).hold("01-02", "01-03")
    phase.run("--max-cost", "1", "--detach")
    phase.wait_for_turns("01-02", "01-03")
    phase.release("01-02", "01-03")
    phase.command("runs", "wait")


def test_a_login_error_stops_every_task(phase):
    phase.plan(step(1), step(2)).use_agent(acp_agent.command(["fail", -32000, "Authentication required"]))
    assert "not logged in" in phase.run("--jobs", "1", expect=5).stderr
    assert [(run["state"], run["attempts"] > 0) for run in phase.runs.values()] == [
        ("stopped", True),
        ("stopped", False),
    ]


def test_a_request_that_was_not_granted_waits_and_holds_up_only_its_task(phase):
    fetch = {"title": "Fetch the docs", "kind": "fetch"}
    phase.plan(step(1), step(2)).use_agent(acp_agent.command(["in_task", "01-01", [["ask", fetch]]], WORK))
    assert "Fetch the docs" in phase.run("--jobs", "1", expect=5).stderr
    assert phase.states == {"01-01": "held", "01-02": "landed"}
    phase.command("runs", "accept", "01-01")
    phase.command("runs", "wait")
    assert phase.runs["01-01"]["attempts"] == 1


def test_an_agent_that_ends_on_a_question_shows_it_and_goes_on_with_the_answer(phase):
    phase.plan(step(1)).use_agent(acp_agent.command(["if_told", "Blue", [WORK], [["say", "Which colour?"]]]))
    assert "Which colour?" in phase.run(expect=5).stderr
    phase.command("runs", "say", "01-01", "Blue")
    phase.command("runs", "wait")


def test_words_reach_an_agent_that_is_at_work_within_its_turn(phase):
    busy = ["shell", f"sh {phase.control / 'implement.sh'}"]
    phase.plan(step(1)).use_agent(acp_agent.command(["if_told", "Use blue", [WORK], [busy]]))
    phase.does("01-01", "true")
    phase.hold("01-01")
    phase.run("--detach")
    phase.wait_for_turns("01-01")
    phase.command("runs", "say", "01-01", "Use blue")
    phase.release("01-01")
    phase.command("runs", "wait")
    assert phase.runs["01-01"]["attempts"] == 1
    assert "> Use blue" in phase.command("runs", "show", "01-01").stdout


def test_the_owner_is_told_when_a_task_waits_and_when_the_run_ends(phase):
    told = phase.control / "told"
    command = f'echo "$GSD_EVENT $GSD_TASK_ID $(cat)" >> {told}'
    write_files(settings_file().parent, {"config.toml": f"notify_command = {json.dumps(command)}"})
    phase.plan(with_checkpoint(step(1), "human-verify", "Look $(touch pwned)"), step(2))
    phase.run(expect=5)
    waiting, ended = told.read_text().splitlines()
    assert waiting.startswith("waiting 01-01 project: 01-01 waits for you") and "$(touch pwned)" in waiting
    assert ended == "parked  project: Phase 1: 1 landed, 1 held."


def test_a_plan_that_someone_has_begun_is_left_out_with_its_dependents_unless_it_is_named(phase):
    phase.plan(step(1), step(2, 1), step(3))
    git(write_files(phase.root, {"01-01.txt": "half\n"}), "add", "-A")
    git(phase.root, "commit", "-m", "feat(01-01): begin")
    said = phase.run(expect=5).stderr
    assert all(text in said for text in ("someone has begun it", "--go-on", "--prior-work"))
    assert phase.turns == ["01-03"]
    phase.run("01-01", "1-2")


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        (["9"], 3, "neither a phase nor a task"),
        (["2"], 3, "no tasks to run"),
        (["01-02"], 3, "waits for 01-01"),
        (["1", "01-01"], 2, "one phase"),
        (["--jobs", "0"], 2, "at least one"),
        (["--max-cost", "lots"], 2, "a number above 0"),
        (["--model", "big"], 2, "only for an agent"),
    ],
)
def test_a_bad_request_starts_nothing(phase, arguments, status, said):
    result = phase.plan(step(1), step(2, 1)).run(*arguments, expect=status)
    assert said in result.stdout + result.stderr
    assert phase.turns == []


def test_a_model_that_the_agent_lacks_is_refused_before_anything_starts(phase):
    models = {"currentModelId": "small", "availableModels": [{"modelId": "small", "name": "Small"}]}
    phase.plan(step(1)).use_agent(acp_agent.command(["reply", {"sessionId": "s", "models": models}], on="session/new"))
    assert "It offers: small" in phase.run("--model", "large", "--detach", expect=2).stderr
    assert phase.states == {}


def test_words_for_a_task_of_do_next_task_start_a_turn_in_the_background(phase):
    phase.plan(step(1)).does("01-01", "echo wrong > 01-01.txt")
    phase.command("do-next-task", *phase.implementer, "--yes", expect=1)
    phase.does("01-01", DO_IT)
    phase.command("runs", "say", "01-01", "Try again")
    phase.command("runs", "wait")
    assert "Try again" in phase.brief("01-01")


def test_with_no_implementer_a_script_is_told_so(phase):
    assert "--agent" in phase.plan(step(1)).command("run", "--yes", expect=2).stderr


def test_a_closing_checkpoint_is_put_again_after_a_later_turn(phase):
    review = '<task type="checkpoint:human-verify"><how-to-verify>Read it</how-to-verify></task>\n</tasks>'
    # The test that follows the owner's yes changes the real project, as the owner might just then.
    test = f"grep -qf wanted 01-01.txt && if [ -e ready ]; then . ${MARK}/edit.sh; fi"
    phase.plan(step(1, test=test).replace("</tasks>", review), source={"wanted": "done\n"})
    write_files(phase.control, {"edit.sh": f"echo other > {phase.root}/wanted"})
    phase.does("01-01", "cat wanted >> 01-01.txt")
    phase.run(expect=5)
    write_files(phase.root, {"ready": ""})
    phase.command("runs", "accept", "01-01")
    phase.command("runs", "wait", expect=5)
    assert (phase.turns, phase.states) == (["01-01"] * 2, {"01-01": "held"})
    phase.command("runs", "accept", "01-01")
    assert (phase.root / "01-01.txt").read_text() == "done\nother\n"


def test_a_revert_that_later_work_stands_in_the_way_of_names_that_work(phase):
    phase.plan(step(1), step(2, 1, files=["01-01.txt"])).does("01-02", f"{DO_IT}; echo changed > 01-01.txt")
    phase.run()
    assert "01-02 changed the same lines" in phase.command("runs", "revert", "01-01", expect=3).stderr


def test_tasks_that_are_all_left_out_get_one_way_to_run_them_all(phase):
    phase.plan(step(1), step(2), step(3))
    for number in (1, 2, 3):
        write_files(phase.root, {f"01-0{number}.txt": "begun\n"})
        git(phase.root, "add", "-A")
        git(phase.root, "commit", "-m", f"feat(01-0{number}): begin")
    said = phase.run(expect=3).stderr
    assert "gsd-tui run 01-01 01-02 01-03" in said and "commits of 01-02" not in said


def test_a_task_that_is_run_again_goes_back_to_its_implementer(phase):
    phase.plan(step(1)).does("01-01", "echo wrong > 01-01.txt")
    phase.run("--retries", "0", expect=1)
    sheet = draw_up(Workspace(phase.root), RunPhase())
    assert (sheet.agent, sheet.command) == (None, phase.implementer[1])
