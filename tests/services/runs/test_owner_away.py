"""A run with nobody at it: what lands, what parks, and how it goes on."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from gsd_tui.model.run import QuestionKind, Say, Stop
from gsd_tui.model.run_events import StateChanged, TurnStarted
from gsd_tui.services.run_index import read_run_index
from gsd_tui.services.runs import engine
from gsd_tui.services.runs.events import events_since
from gsd_tui.services.runs.folder import aside_folder
from gsd_tui.services.runs.receipts import receipt
from gsd_tui.services.runs.replies import post
from gsd_tui.services.runs.review import accept
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.settings import settings_file
from tests.dalton_projects import dalton_project, item
from tests.runners.copies import offer_bubblewrap
from tests.runners.repositories import git
from tests.scripted import acp_agent
from tests.services.dialogs import ScriptedDialog
from tests.services.runs.money import (
    FAKE,
    FIXED,
    HONEST,
    MONEY,
    SUMMARY,
    TESTS,
    UNITTEST,
    advance,
    away,
    cli,
    enqueue,
    money_plan,
    money_project,
    writing,
)
from tests.support import wait_until, write_files

WORK = writing(HONEST)


def nobody():
    dialog = ScriptedDialog()
    dialog.attended = False
    return dialog


def test_a_task_lands_is_committed_and_leaves_its_events(tmp_path):
    root = money_project(tmp_path)
    run = away(root, WORK, commit=True)
    assert (run.state, run.proof, run.needs_owner, git(root, "status", "--porcelain")) == (
        "landed",
        "proven",
        False,
        "",
    )
    events, cursor = events_since(root, run.key)
    states = [event.what.state for event in events if isinstance(event.what, StateChanged)]
    assert (states, {event.task for event in events}) == (["queued", "working", "testing", "landed"], {"01-01"})
    assert events_since(root, run.key, cursor)[0] == []


def test_an_ordinary_unlisted_file_lands_marked_for_review(tmp_path):
    root = money_project(tmp_path)
    run = away(root, writing({**HONEST, "util.py": "x = 1\n"}))
    assert (run.state, run.wants_review, "util.py" in (root / SUMMARY).read_text()) == ("landed", True, True)
    cli(root, "runs", "accept", "01-01")
    assert not read_run_index(root).runs[run.key].needs_owner


@pytest.mark.parametrize(
    "change",
    [
        {"README": None},
        {".github/workflows/ci.yml": "x"},
        {".husky/pre-commit": "x"},
        {"CLAUDE.md": "x"},
        {"conftest.py": "x = 1"},
        {SUMMARY: "forged"},
        {".env": "x"},
        {".planning/config.json": "{}"},
    ],
    ids=lambda change: next(iter(change)),
)
def test_some_unlisted_changes_wait(tmp_path, change):
    root = money_project(tmp_path, source={"README": "x"})
    run = away(root, writing(HONEST | change))
    assert (run.state, run.proof, git(root, "status", "--porcelain")) == ("held", "proven", "")
    assert next(iter(change)) in run.reasons[0]
    accept(Workspace(root), nobody(), "01-01")
    assert ("forged" in (root / SUMMARY).read_text(), (root / ".env").exists()) == (False, False)


def test_on_daltons_layout_every_unlisted_file_waits_but_a_log(tmp_path):
    root = dalton_project(tmp_path, item("p1-1", "src/lib/tools.js"))
    work = writing({"src/lib/tools.js": "listed", "src/lib/more.js": "x", "logs/notes.txt": "x"})
    run = away(root, work, "p1-1", test=("grep -q listed src/lib/tools.js",))
    assert (run.state, run.reasons) == ("held", ("src/lib/more.js is not listed by the task",))


def test_review_holds_proven_work_and_it_stays_held(tmp_path):
    root = money_project(tmp_path)
    runs = [away(root, WORK, review=True) for _ in range(2)]
    assert [(run.state, run.proof, run.attempts) for run in runs] == [("held", "proven", 1)] * 2
    engine.stop(Workspace(root), enqueue(root, command=WORK), "it ran out of time")
    assert read_run_index(root).runs[runs[0].key].question == "review"


@pytest.mark.parametrize(("command", "attempts"), [("echo '#' >> money.py", 2), ("echo x >> notes.txt", 3)])
def test_two_retries_and_none_after_the_same_failure_twice(tmp_path, command, attempts):
    text = money_plan(files=["money.py", "notes.txt"], test="cat notes.txt; false")
    run = away(money_project(tmp_path, text, source={"notes.txt": ""}), command)
    assert (run.state, run.attempts) == ("failed", attempts)


def test_words_for_a_parked_run_make_a_new_turn(tmp_path):
    root = money_project(tmp_path)
    mended = writing({**HONEST, "test_money.py": TESTS})
    key = away(root, f"if grep -q 'Leave the test'; then {mended}; else {writing(FAKE)}; fi").key
    assert not engine.is_due(root, key)
    post(root, key, Say("Leave the test alone"))
    assert engine.is_due(root, key)
    assert advance(root, key).state == "landed"
    shown = cli(root, "runs", "show", "01-01").stdout
    assert shown.index("Turn 1") < shown.index("> Leave the test alone") < shown.index("Turn 2")


def test_a_turn_that_ends_on_a_question_shows_it_and_takes_the_answer(tmp_path):
    root = money_project(tmp_path)
    run = away(root, f"if grep -q 'In cents'; then {WORK}; else echo 'Cents or euros?'; fi")
    assert (run.state, run.question, run.reasons) == ("held", "implementer", ("The implementer asks: Cents or euros?",))
    accept(Workspace(root), nobody(), "01-01", "In cents")
    assert engine.is_due(root, run.key)
    assert advance(root, run.key).state == "landed"


def use_agent(*steps):
    write_files(settings_file().parent, {"config.toml": f"[agents]\npeer = {json.dumps(acp_agent.command(*steps))}\n"})


def test_a_repair_goes_to_the_same_session_with_only_the_log(tmp_path):
    root = money_project(tmp_path)
    use_agent(["write", "money.py", FIXED], ["first_time", [["write", "money.py", "broken"]]], ["tell_received"])
    run = advance(root, enqueue(root, agent="peer"))
    received = json.loads(receipt(Workspace(root), "01-01").attempts[1].last_message)
    prompts = [json.dumps(message["params"]) for message in received if message["method"] == "session/prompt"]
    assert (run.state, [("# Task" in text, "tests failed" in text) for text in prompts]) == (
        "landed",
        [(True, False), (False, True)],
    )


@pytest.mark.parametrize(("answer", "state"), [("accept", "landed"), ("reject", "failed")])
def test_a_request_for_permission_waits_for_a_reply(tmp_path, answer, state):
    root = money_project(tmp_path)
    use_agent(["ask", {"title": "Edit it", "kind": "edit"}, [["write", "money.py", FIXED]]])
    key = enqueue(root, agent="peer")
    with ThreadPoolExecutor() as pool:
        running = pool.submit(advance, root, key)
        wait_until(lambda: read_run_index(root).runs[key].question is QuestionKind.PERMISSION)
        cli(root, "runs", answer, "01-01")
        assert running.result().state == state


def test_a_stop_ends_the_turn_and_keeps_the_run(tmp_path):
    root = money_project(tmp_path)
    key = enqueue(root, command="sleep 600")
    run = advance(root, key, lambda event: isinstance(event.what, TurnStarted) and post(root, key, Stop()))
    assert (run.state, engine.is_due(root, key)) == ("stopped", False)


def test_a_command_that_was_not_approved_parks_the_task(tmp_path):
    root = money_project(tmp_path)
    run = away(root, WORK, yes=False)
    assert (run.state, run.question, UNITTEST[:20] in run.reasons[0]) == ("held", "commands", True)
    accept(Workspace(root), nobody(), "01-01")
    assert (root / SUMMARY).exists()


def test_a_precondition_and_a_decision_wait_unless_they_were_answered_beforehand(tmp_path):
    tasks = (
        '<task type="checkpoint:decision"><name>Which unit?</name></task>\n'
        "<task><name>Do it</name><precondition>The data is backed up</precondition><done>Works</done>"
        f"<automated>{UNITTEST} test_money</automated></task>\n"
    )
    root = money_project(tmp_path, money_plan(tasks=tasks))
    assert away(root, WORK).question == "decision"
    run = away(root, WORK, answers={"Which unit?": "Cents"})
    assert (run.question, run.attempts) == ("precondition", 0)
    assert away(root, WORK, answers={"The data is backed up": "Yes, today"}).state == "landed"
    assert all(word in (root / SUMMARY).read_text() for word in ("Cents", "Yes, today"))


def owner_edits(root, files):
    """Calls back so that the files change once the turn is over."""
    pending = [files]

    def on_event(event):
        if event.marker == "DONE impl_surface" and pending:
            write_files(root, pending.pop())

    return on_event


def test_the_owners_edit_of_other_lines_is_merged(tmp_path):
    root = money_project(tmp_path)
    mine = MONEY.replace("cents * 2", "2 * cents")
    run = advance(root, enqueue(root, command=WORK), owner_edits(root, {"money.py": mine}))
    assert (run.state, (root / "money.py").read_text()) == ("landed", FIXED.replace("cents * 2", "2 * cents"))


@pytest.mark.parametrize(("resolving", "state"), [(WORK, "landed"), ("true", "held")])
def test_a_conflict_goes_back_once(tmp_path, resolving, state):
    root, mine = money_project(tmp_path), {"money.py": MONEY.replace("return 0", "return -1")}
    key = enqueue(root, command=f"if grep -q '<<<<<<<' money.py; then {resolving}; else {WORK}; fi")
    run = advance(root, key, owner_edits(root, mine))
    assert (run.state, run.attempts) == (state, 2)
    assert (root / "money.py").read_text() == (FIXED if state == "landed" else mine["money.py"])


def test_a_busy_project_is_tested_again_once(tmp_path):
    root, verdicts = money_project(tmp_path), []

    def on_event(event):
        if (event.marker or "").startswith("PROOF"):
            verdicts.append(event.marker)
            write_files(root, {"notes.txt": str(len(verdicts))})

    assert (advance(root, enqueue(root, command=WORK), on_event).state, len(verdicts)) == ("landed", 2)


@pytest.mark.parametrize(("path", "state"), [("notes.txt", "landed"), ("money.py", "held")])
def test_without_bubblewrap_only_a_change_to_the_tasks_own_files_holds_it(tmp_path, monkeypatch, path, state):
    offer_bubblewrap(monkeypatch, False)
    root = money_project(tmp_path / "project")

    def on_event(event):
        if getattr(event.what, "text", "").strip() == "now":
            write_files(root, {path: MONEY + "# Mine.\n"})
            (tmp_path / "go").touch()

    key = enqueue(root, command=f"echo now; until test -e {tmp_path}/go; do sleep 0.02; done; {WORK}")
    assert advance(root, key, on_event).state == state
    found = receipt(Workspace(root), "01-01")
    assert path in " ".join([*found.notes, *found.summary.reasons])


def test_nothing_lands_on_another_branch(tmp_path):
    root = money_project(tmp_path)
    key = enqueue(root, command=WORK, commit=True)
    run = advance(root, key, lambda event: event.marker == "DONE test_surface" and git(root, "switch", "-c", "other"))
    assert (run.state, run.question, git(root, "status", "--porcelain")) == ("held", "branch", "")
    git(root, "switch", "main")
    run = away(root, WORK, commit=True)
    assert (run.state, run.attempts) == ("landed", 1)
    assert git(root, "rev-list", "--count", "other..main") == "2\n"


def test_a_failing_hook_leaves_the_task_done_and_uncommitted(tmp_path):
    root = write_files(money_project(tmp_path), {".git/hooks/pre-commit": "#!/bin/sh\necho Found a secret; exit 1\n"})
    (root / ".git/hooks/pre-commit").chmod(0o755)
    run = away(root, WORK, commit=True)
    assert (run.state, run.wants_review, "not committed" in run.reasons[0]) == ("landed", True, True)
    assert git(root, "rev-list", "--count", "HEAD") == "1\n"


@pytest.mark.parametrize("is_steered", [True, False])
def test_words_that_a_failed_turn_took_are_said_in_the_next(tmp_path, is_steered):
    root = money_project(tmp_path / "project")
    steering = {"protocolVersion": 1, "_meta": {"steering": {"supported": is_steered}}}
    dying = [["receive"], ["crash", 1]] if is_steered else [["if_told", "Use tabs", [["crash", 1]]]]
    working = [["write", "money.py", FIXED], ["if_told", "Use tabs", [["say", "Tabs it is"]]]]
    script = {"initialize": [["reply", steering]], "session/prompt": [["if_told", "Try again", working, dying]]}
    write_files(settings_file().parent, {"config.toml": f"agents.peer = {json.dumps(acp_agent.scripted(script))}\n"})
    key = enqueue(root, agent="peer", retries=0)
    advance(root, key, lambda event: isinstance(event.what, TurnStarted) and post(root, key, Say("Use tabs")))
    post(root, key, Say("Try again"))
    assert advance(root, key).state == "landed"
    assert receipt(Workspace(root), "01-01").attempts[-1].last_message == "Tabs it is"


NAMES = ("cash.py", "model.bin")
LINK_AND_MODEL = "ln -sf money.py cash.py; head -c 9000000 /dev/zero > model.bin"


def test_a_link_and_a_large_file_are_kept_aside_and_named_in_the_record(tmp_path):
    root = money_project(tmp_path)
    assert away(root, f"{WORK}; {LINK_AND_MODEL}").state == "held"
    (kept,) = aside_folder(root, "").parent.iterdir()
    assert ((kept / "cash.py").readlink().name, (kept / "model.bin").stat().st_size) == ("money.py", 9000000)
    assert str(kept) in "".join(receipt(Workspace(root), "01-01").notes)
    accept(Workspace(root), nobody(), "01-01")
    assert all(f"{name}: the implementer's change is left out" in (root / SUMMARY).read_text() for name in NAMES)


def test_work_that_needs_a_link_says_why_it_fails_and_can_be_finished_by_hand(tmp_path):
    needs_them = "test -L cash.py && test -s model.bin"
    root = money_project(tmp_path / "project", money_plan(files=["money.py", *NAMES], test=needs_them))
    run = away(root, f"cat > {tmp_path}/brief; {WORK}; {LINK_AND_MODEL}")
    assert (run.state, "cash.py is left out: it is a symbolic link" in "".join(run.reasons)) == ("failed", True)
    assert "- cash.py is a symbolic link" in (tmp_path / "brief").read_text()
    cli(root, "runs", "take", "01-01")
    for name in NAMES:
        shutil.copy(max(aside_folder(root, "").parent.iterdir()) / name, root, follow_symlinks=False)
    cli(root, "do-next-task", "01-01", "--yes", "--commit")
    assert git(root, "ls-files", "--stage", "cash.py").startswith("120000")
    assert (git(root, "status", "--porcelain"), "left out" in (root / SUMMARY).read_text()) == ("", False)


def test_the_answers_for_a_background_run_hold_when_it_is_continued_in_the_foreground(tmp_path):
    root = money_project(tmp_path)
    assert away(root, WORK, review=True, commit=True).state == "held"
    for _ in range(2):
        assert "Its diff is yours to review" in cli(root, "do-next-task", "01-01", expect=5).stderr
    assert "commit-task" not in cli(root, "do-next-task", "01-01", "--attest", "I read it").stderr
    assert git(root, "status", "--porcelain") == ""
