"""Items that later work may have settled: they stay in sight, and are not counted."""

import json

import pytest

from gsd_tui.services.status import read_status
from gsd_tui.services.workspace import Workspace
from tests.history import History
from tests.projects import gsd_project, plan, roadmap, state, summary, uat, verification
from tests.support import run_cli, status, write_files

ONE = "phases/01-catalog"
BUILT = {f"{ONE}/01-01-PLAN.md": plan(), f"{ONE}/01-01-SUMMARY.md": summary()}
TITLES = ("Catalog", "Loans", "Fines", "Reports")
CLOSED = {"ROADMAP.md": roadmap(*TITLES, ticked=[1])}
TESTS = {f"{ONE}/01-UAT.md": uat("[pending]")}
CHECKS = {f"{ONE}/01-VERIFICATION.md": verification("human_needed")}
GAPS = {f"{ONE}/01-VERIFICATION.md": verification("gaps_found")}
DEFERRED = {f"{ONE}/deferred-items.md": "- The import is slow\n"}
DEBUG = {"debug/slow.md": "---\nstatus: awaiting_human_verify\n---\n"}
REVIEW = {f"{ONE}/01-REVIEW.md": "## Critical Issues\n\n### CR-01: The key is logged\n\n**File:** `app.py:12`\n"}
PAUSE = {"HANDOFF.json": '{"next_action": "Sort the list"}'}
SETUP = {f"{ONE}/01-02-PLAN.md": plan(keys="user_setup:\n  - service: mail\n")}
STOPPED = {"STATE.md": state(more="Stopped at: 01-01 Task 3 (checkpoint)\n")}
CHECKPOINT = '<task type="checkpoint:human-verify">\n<name>Try it</name>\n<done>Approved</done>\n</task>\n'
TWO = "phases/02-loans"


def blocked(entry):
    return {"STATE.md": state(more=f"### Blockers\n\n- {entry}\n")}


def with_checkpoint(plan_id, said="", kind="human-verify"):
    tasks = CHECKPOINT.replace("human-verify", kind)
    return {f"{plan_id}-PLAN.md": plan(tasks=tasks), f"{plan_id}-SUMMARY.md": summary() + said}


def committed(root, planning, source=None):
    history = History(root)
    history.commit("feat(01-01): list the tools", source or {"README.md": ""})
    gsd_project(root, BUILT | {"ROADMAP.md": roadmap(*TITLES)} | planning)
    history.commit("docs(01): write it down")
    return history


def counts(root):
    """The second reading takes git's answers from the state folder."""
    first, second = (read_status(Workspace(root)) for _ in range(2))
    assert (first.inbox, first.older) == (second.inbox, second.older)
    return len(first.inbox), len(first.older)


@pytest.mark.parametrize(
    ("planning", "lifetime"),
    [
        (GAPS | CLOSED, 1),
        (GAPS, 3),
        (DEFERRED, 1),
        (DEBUG, 1),
        (SETUP, 3),
        (CHECKS, 20),
        (TESTS | with_checkpoint(f"{ONE}/01-01"), 20),
        (STOPPED, 10),
        (blocked("The scale is missing"), 3),
        ({f"{ONE}/01-UAT.md": uat("fine, apart from the font")}, 3),
    ],
)
def test_an_item_counts_until_so_many_commits_outside_the_plan_have_followed(tmp_path, planning, lifetime):
    history = committed(tmp_path, planning)
    history.commit("Tidy the list", times=lifetime - 1)
    assert counts(tmp_path) == (1, 0)
    history.commit("Tidy the list")
    assert counts(tmp_path) == (0, 1)


@pytest.mark.parametrize("subject", ["feat(02-01): lend", "fix(quick-260301-abc): round up", "docs: add a guide"])
def test_work_that_has_its_own_record_ages_no_gap_or_checkpoint(tmp_path, subject):
    committed(tmp_path, GAPS | STOPPED | {f"{ONE}/01-02-PLAN.md": plan()}).commit(subject, times=10)
    assert counts(tmp_path) == (2, 0)


@pytest.mark.parametrize("planning", [DEFERRED, DEBUG])
def test_any_work_ages_a_note(tmp_path, planning):
    history = committed(tmp_path, planning)
    for subject in ("docs: add a guide", "chore: ignore the logs", "test(01): complete UAT - 1 passed", "wip: pause"):
        history.commit(subject)
    assert counts(tmp_path) == (1, 0)
    history.commit("feat(02-01): lend")
    assert counts(tmp_path) == (0, 1)


@pytest.mark.parametrize("planning", [{f"{ONE}/01-01-SUMMARY.md": ""}, {"HANDOFF.json": "{"}, TESTS])
def test_commits_neither_mend_a_file_nor_try_the_work(tmp_path, planning):
    committed(tmp_path, planning).commit("Tidy the list", times=21)
    assert counts(tmp_path) == (1, 0)


@pytest.mark.parametrize(
    ("since", "is_tried"),
    [
        (with_checkpoint(f"{ONE}/01-01"), True),
        (with_checkpoint(f"{ONE}/01-01", "The checkpoint was auto-approved.\n"), False),
        (with_checkpoint(f"{TWO}/02-01"), True),
        (with_checkpoint(f"{TWO}/02-01", "Auto-approved: the list shows.\n"), False),
        ({f"{TWO}/02-01-PLAN.md": plan(tasks=CHECKPOINT)}, False),
        (with_checkpoint(f"{ONE}/01-01", kind="decision"), False),
        ({f"{TWO}/02-01-PLAN.md": plan(), f"{TWO}/02-01-SUMMARY.md": summary()}, False),
        ({f"{TWO}/02-01-PLAN.md": plan(), f"{TWO}/02-01-SUMMARY.md": summary(), f"{TWO}/02-UAT.md": uat("pass")}, True),
    ],
)
def test_checks_by_hand_count_until_a_person_has_tried_the_work(tmp_path, since, is_tried):
    assert counts(gsd_project(tmp_path, BUILT | CLOSED | CHECKS | since)) == (not is_tried, is_tried)


def test_a_person_who_tried_an_earlier_phase_has_not_seen_this_one(tmp_path):
    later = {f"{TWO}/02-01-PLAN.md": plan(), f"{TWO}/02-01-SUMMARY.md": summary()}
    later[f"{TWO}/02-VERIFICATION.md"] = verification("human_needed")
    assert counts(gsd_project(tmp_path, with_checkpoint(f"{ONE}/01-01") | CLOSED | later)) == (1, 0)


@pytest.mark.parametrize("result", ["[pending]", "pass on Chrome, FAIL on Safari"])
def test_a_checkpoint_answers_no_open_test(tmp_path, result):
    files = with_checkpoint(f"{ONE}/01-01") | CLOSED | {f"{ONE}/01-UAT.md": uat(result)}
    assert counts(gsd_project(tmp_path, files)) == (1, 0)


@pytest.mark.parametrize(("phases", "expected"), [(2, (1, 0)), (3, (0, 1))])
def test_a_tick_without_summaries_is_older_where_that_is_its_owners_habit(tmp_path, phases, expected):
    numbers = range(1, phases + 1)
    plans = {f"phases/0{number}-{TITLES[number - 1].lower()}/0{number}-01-PLAN.md": plan() for number in numbers}
    assert counts(gsd_project(tmp_path, plans | {"ROADMAP.md": roadmap(*TITLES, ticked=numbers)})) == expected


@pytest.mark.parametrize("planning", [STOPPED, GAPS])
@pytest.mark.parametrize(
    ("subject", "expected"),
    [
        ("docs(phase-01): complete phase execution", (0, 1)),
        ("docs(01): mark phase 1 complete", (0, 1)),
        ("docs(phase-02): complete phase execution", (1, 0)),
        ("docs(01): complete phase research", (1, 0)),
        ("docs(01): do not mark phase complete, gaps remain", (1, 0)),
        ("docs(01-01): complete the catalog plan", (1, 0)),
    ],
)
def test_closing_a_phase_answers_what_had_stopped_it(tmp_path, planning, subject, expected):
    committed(tmp_path, planning).commit(subject)
    assert counts(tmp_path) == expected


def test_a_closing_commit_does_not_answer_the_gaps_that_it_records(tmp_path):
    history = committed(tmp_path, {})
    history.commit("docs(phase-01): complete phase execution", {f".planning/{k}": v for k, v in GAPS.items()})
    assert counts(tmp_path) == (1, 0)


@pytest.mark.parametrize(
    ("tag", "at", "expected"),
    [("v1.0", "HEAD", (0, 1)), ("1.0.0", "HEAD", (0, 1)), ("v1.0", "HEAD^", (1, 0)), ("v0.9", "HEAD", (1, 0))],
)
def test_what_was_open_when_its_milestone_was_tagged_is_older(tmp_path, tag, at, expected):
    only = (
        "# Roadmap: Shed\n\n## Milestones\n\n- 🚧 **v1.0 Trial** - Phase 1\n\n## Phases\n\n- [x] **Phase 1: Catalog**\n"
    )
    history = committed(tmp_path, TESTS | {"ROADMAP.md": only})
    assert counts(tmp_path) == (1, 0)
    history.git("tag", "-a", "-m", "Release", tag, at)
    assert counts(tmp_path) == expected


@pytest.mark.parametrize(("entry", "count"), [("The mail key is pending from the club", 1), ("The scale is lost", 0)])
def test_an_old_wait_for_other_people_counts_again_when_it_is_time_to_ship(tmp_path, entry, count):
    history = committed(tmp_path, blocked(entry))
    history.commit("docs: add a guide", times=3)
    assert counts(tmp_path) == (0, 1)
    done = {"ROADMAP.md": roadmap("Catalog", ticked=[1]), f"{ONE}/01-VERIFICATION.md": verification()}
    write_files(tmp_path / ".planning", done)
    assert counts(tmp_path) == (count, 1 - count)


def test_a_rebase_does_not_make_records_new(tmp_path):
    history = committed(tmp_path, GAPS)
    history.commit("Tidy the list", times=3)
    history.git("rebase", "-q", "--force-rebase", "--root")
    assert counts(tmp_path) == (0, 1)


@pytest.mark.parametrize("stamp", ["", ', "timestamp": "2023-11-15T00:00:00Z"'])
def test_a_pause_ends_with_work_on_its_phase_on_the_same_day(tmp_path, stamp):
    history = committed(tmp_path, {f"{ONE}/01-02-PLAN.md": plan(), "HANDOFF.json": f'{{"phase": "1"{stamp}}}'})
    history.commit("docs: add a guide")
    assert status(tmp_path)["next"]["action"] == "resume"
    history.commit("feat(01-02): sort the list")
    assert status(tmp_path)["next"]["action"] == "run"


def test_a_pause_outlives_its_first_hour_and_work_in_other_folders(tmp_path):
    history, root = History(tmp_path), tmp_path / "shed"
    gsd_project(root, BUILT | PAUSE)
    history.commit("wip: pause")
    write_files(root, {"app.py": "unsaved"})
    history.git("add", "-A", hours=0)
    history.git("commit", "-qm", "feat: save what was left")
    history.commit("fix: mend the barn", {"barn/app.py": "mended"})
    assert (status(root)["next"]["action"], counts(root)) == ("resume", (1, 0))


def test_a_rebase_ends_no_pause(tmp_path):
    history = committed(tmp_path, {})
    write_files(tmp_path, {".planning/HANDOFF.json": '{"timestamp": "2023-11-16T12:00:00Z"}'})
    history.git("rebase", "-q", "--force-rebase", "--root", hours=100)
    assert status(tmp_path)["next"]["action"] == "resume"


def test_a_pause_that_other_work_has_followed_is_still_offered(tmp_path):
    committed(tmp_path, PAUSE).commit("Tidy the list")
    assert (status(tmp_path)["next"]["action"], counts(tmp_path)) == ("resume", (0, 1))


@pytest.mark.parametrize(("scope", "expected"), [("01", (0, 1)), ("1-1", (0, 1)), ("01-02", (1, 0))])
def test_a_plans_approval_answers_only_its_own_checkpoint(tmp_path, scope, expected):
    committed(tmp_path, STOPPED).commit(f"docs({scope}): checkpoint approved")
    assert counts(tmp_path) == expected


@pytest.mark.parametrize("stopped_at", ["Phase 2 checkpoint", "02-01 Task 3 (checkpoint)"])
def test_a_checkpoint_that_still_waits_is_one_item_and_answers_nothing(tmp_path, stopped_at):
    waits = with_checkpoint(f"{TWO}/02-01", "Awaiting human verification.\n")
    files = BUILT | CLOSED | CHECKS | waits | {"STATE.md": state(2, more=f"Stopped at: {stopped_at}\n")}
    assert [item["kind"] for item in status(gsd_project(tmp_path, files))["inbox"]] == ["checkpoint", "verification"]


def test_the_answers_of_a_uat_age_no_blocker(tmp_path):
    committed(tmp_path, blocked("The scale is missing")).commit("docs(01): pass for UAT test 1 of phase 1", times=3)
    assert counts(tmp_path) == (1, 0)


def test_an_answer_in_other_words_does_not_age_the_pending_tests_beside_it(tmp_path):
    committed(tmp_path, {f"{ONE}/01-UAT.md": uat("partial", "[pending]")}).commit("Tidy the list", times=3)
    assert counts(tmp_path) == (1, 0)


def test_an_old_plans_setup_counts_while_state_is_kept_up(tmp_path):
    history = committed(tmp_path, SETUP)
    history.commit("Tidy the list", times=3)
    history.commit("docs(01): go on", {".planning/STATE.md": state(1, "Executing")})
    assert counts(tmp_path) == (1, 0)


def test_a_new_plans_setup_counts_though_state_is_old(tmp_path):
    history = committed(tmp_path, {})
    history.commit("Tidy the list", times=3)
    history.commit("docs(01): plan", {f".planning/{name}": text for name, text in SETUP.items()})
    assert counts(tmp_path) == (1, 0)


@pytest.mark.parametrize(("folder", "expected"), [("barn", (1, 0)), ("shed", (0, 1))])
def test_only_the_commits_of_a_projects_own_folder_age_its_items(tmp_path, folder, expected):
    history = History(tmp_path)
    gsd_project(tmp_path / "shed", BUILT | GAPS)
    history.commit("docs(01): verify")
    for number in range(3):
        history.commit("Tidy", {f"{folder}/app.py": str(number)})
    assert counts(tmp_path / "shed") == expected


def test_an_edit_makes_an_item_count_again_before_it_is_committed(tmp_path):
    history = committed(tmp_path, DEFERRED)
    history.commit("Tidy the list", times=3)
    write_files(tmp_path, {f".planning/{ONE}/deferred-items.md": "- The import is slow\n- So is the export\n"})
    assert counts(tmp_path) == (1, 0)


def test_a_new_blocker_counts_beside_an_old_one(tmp_path):
    old = "### Blockers\n\n- The scale is missing\n"
    history = committed(tmp_path, {"STATE.md": state(more=old)})
    history.commit("Tidy the list", times=10)
    history.commit("docs: note a blocker", {".planning/STATE.md": state(more=old + "- The key is lost\n")})
    found = read_status(Workspace(tmp_path))
    assert [item.message for item in found.inbox + found.older] == ["The key is lost", "The scale is missing"]
    assert counts(tmp_path) == (1, 1)


def test_a_merge_does_not_make_the_records_of_its_branch_new(tmp_path):
    history = committed(tmp_path, {})
    history.git("checkout", "-qb", "catalog")
    history.commit("docs(01): defer", {f".planning/{name}": text for name, text in DEFERRED.items()})
    history.commit("Speed up the import", times=3)
    history.git("checkout", "-q", "main")
    history.git("merge", "-q", "--no-ff", "-m", "Merge", "catalog")
    assert counts(tmp_path) == (0, 1)


@pytest.mark.parametrize(("changed", "expected"), [("other.py", (1, 0)), ("app.py", (0, 1))])
@pytest.mark.parametrize("spelling", ["app.py", "./app.py"])
def test_a_critical_finding_counts_for_as_long_as_its_file_is_unchanged(tmp_path, spelling, changed, expected):
    review = {path: text.replace("app.py", spelling) for path, text in REVIEW.items()}
    history = committed(tmp_path, review, {"app.py": "log(key)"})
    history.commit("Tidy the list", {changed: "tidy"}, times=20)
    assert counts(tmp_path) == expected


@pytest.mark.parametrize(("planning", "lifetime"), [(DEFERRED, 1), (CHECKS, None), (TESTS, None), (REVIEW, None)])
def test_later_phases_age_an_item_without_git_too(tmp_path, planning, lifetime):
    gsd_project(tmp_path, BUILT | CLOSED | planning)
    for built, folder in enumerate(("02-loans/02", "03-fines/03"), 1):
        later = {f"{folder}-01-PLAN.md": plan(), f"{folder}-01-SUMMARY.md": summary()}
        write_files(tmp_path / ".planning/phases", later)
        older = [item.phase for item in read_status(Workspace(tmp_path)).older]
        assert older == (["1"] if lifetime and built >= lifetime else [])


def test_a_broken_window_is_as_old_as_its_phase(tmp_path):
    table = "| id | phase | description | status |\n|-|-|-|-|\n| 1 | {} | A skipped test | open |\n"
    later = {"phases/02-loans/02-01-PLAN.md": plan(), "phases/02-loans/02-01-SUMMARY.md": summary()}
    for phase, older in (("1", ["windows"]), ("2", [])):
        found = status(gsd_project(tmp_path, BUILT | CLOSED | later | {"WINDOWS.md": table.format(phase)}))
        assert [item["kind"] for item in found["older"]] == older


@pytest.mark.parametrize(
    ("said", "result", "is_older"),
    [("passed", "blocked", True), ("complete", "fine by me", True), ("complete", "blocked", False)],
)
def test_the_open_tests_of_a_closed_phase_whose_file_says_that_it_is_done(tmp_path, said, result, is_older):
    files = {f"{ONE}/01-UAT.md": uat(result).replace("status: testing", f"status: {said}")}
    assert status(gsd_project(tmp_path, BUILT | files))["older"] == []
    assert len(status(gsd_project(tmp_path, BUILT | CLOSED | files))["older"]) == is_older


def test_an_older_item_closes_nothing_and_stays_in_sight(tmp_path):
    committed(tmp_path, GAPS).commit("Tidy the list", times=3)
    found = status(tmp_path)
    assert (found["phases"][0]["state"], found["next"]["action"], found["inbox"]) == ("gaps", "fix-gaps", [])
    assert [item["kind"] for item in found["older"]] == ["gaps"]
    assert status(tmp_path, "--all")["inbox"] == found["older"]
    said = run_cli(tmp_path, "status").stdout
    assert "Inbox: nothing new\n\nOlder, and perhaps settled: 1\n  gaps " in said


def test_the_list_of_projects_counts_as_status_does(tmp_path):
    (root := tmp_path / "shed").mkdir()
    committed(root, GAPS | TESTS).commit("Tidy the list", times=3)
    listed = json.loads(run_cli(root, "projects", str(tmp_path), "--json").stdout)["projects"]
    assert [row["inbox"] for row in listed] == [len(status(root)["inbox"])] == [1]


def test_a_ticked_plan_with_commits_that_others_wait_for_is_the_next_step_and_no_item(tmp_path):
    files = {
        "ROADMAP.md": roadmap(*TITLES).replace("### Phase 2", "- [x] 01-01-PLAN.md\n\n### Phase 2"),
        f"{ONE}/01-01-PLAN.md": plan(),
        f"{ONE}/01-02-PLAN.md": plan(keys="depends_on: [01-01]\n"),
    }
    history = History(gsd_project(tmp_path, files))
    history.commit("docs(01): plan")
    history.commit("feat(01-01): list the tools", {"app.py": "done"})
    found = status(tmp_path)
    assert found["next"]["command"] == "gsd-tui do-next-task 01-01 --prior-work"
    assert (found["inbox"], found["older"]) == ([], [])


def test_a_dalton_task_that_was_set_to_blocked_counts_in_a_later_phase_too(tmp_path):
    table = "## Active Tasks\n\n| ID | Task | Status | Notes / Acceptance Criteria |\n|---|---|---|---|\n"
    files = {
        "roadmap.md": "### Phase 1 — One\n\n### Phase 2 — Two\n",
        "phases/phase_1.md": f"# Phase 1 – One\n\n{table}| p1-1 | Build | blocked | Works |\n",
        "phases/phase_2.md": f"# Phase 2 – Two\n\n{table}| p2-1 | Lend | completed | Works |\n",
    }
    write_files(tmp_path / "planning", files)
    assert [item["kind"] for item in status(tmp_path)["inbox"]] == ["blocker"]
