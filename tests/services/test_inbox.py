"""What reaches the inbox, and what stays out of it."""

import hashlib
import json
import subprocess

import pytest

from gsd_tui.model.actions.loop import QuickTask
from gsd_tui.model.remedies import remedies
from gsd_tui.services.status import read_status
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.state import state_folder
from tests.projects import gsd_project, plan, roadmap, state, summary, uat, verification
from tests.support import CORPUS, copy_corpus, gsd, status, write_files

ONE = "phases/01-catalog"
BUILT = {f"{ONE}/01-01-PLAN.md": plan(), f"{ONE}/01-01-SUMMARY.md": summary()}
REVIEW = (
    "---\nstatus: issues_found\nfindings:\n  critical: 2\n  warning: 1\n---\n\n## Critical Issues\n\n"
    "### CR-01: Names are not escaped\n\nText.\n\n### CR-02: The key is logged\n\nText.\n\n"
    "## Warnings\n\n### WR-01: A long function\n"
)
REVIEWED = BUILT | {f"{ONE}/01-REVIEW.md": REVIEW}


def read(root, planning, **options):
    return read_status(Workspace(gsd_project(root, planning)), **options)


def items(found):
    return [(item.name, item.message) for item in found.inbox]


@pytest.mark.parametrize(
    ("entry", "where"),
    [
        ("The supplier has not sent the scale", "inbox"),
        ("[Phase 1]: Which store to use is not yet decided, and the two candidates each need a trial first", "inbox"),
        ("Mail needs access to the club's DNS", "inbox"),
        ("The leak is NOT FIXED", "inbox"),
        ("The key for the payment service is pending from the club, and until then a mock stands in for it", "inbox"),
        ("The scanner must be tested on real phones, since the emulator has no camera to point at a label", "inbox"),
        ("The club's logo must replace the stand-in, in the header and on each label, before launch", "inbox"),
        ("Do not add new screens in this milestone", "leftovers"),
        ("The barcode library may be dropped by its author", "leftovers"),
        ("Slow imports are a known limitation, and are blocked on nobody", "leftovers"),
        ("[Phase 3]: The fine per day is undecided", "leftovers"),
        ("✓ **Supplier**: the village shop", None),
        ("Store: resolved as SQLite", None),
        ("Tables 4 to 6: run ✓ — now live", None),
        ("Test key ✓, the real key is still missing", "inbox"),
        ("[Phase 2]: The loan period is undecided", "leftovers"),
        ("Import speed — fixed on Monday", None),
    ],
)
def test_where_an_entry_under_blockers_goes(tmp_path, entry, where):
    files = {"ROADMAP.md": roadmap("Catalog", "Loans", "Fines"), "STATE.md": state(more=f"### Blockers\n\n- {entry}\n")}
    found = read(tmp_path, files)
    assert [name for name in ("inbox", "leftovers") if getattr(found, name)] == ([where] if where else [])


@pytest.mark.parametrize(
    ("entry", "count"),
    [
        ("The scale is missing", 1),
        ("The import crashes on start", 1),
        ("LoanSheet.swift is dead code", 0),
    ],
)
def test_among_concerns_a_remark_on_the_code_is_no_blocker(tmp_path, entry, count):
    assert len(read(tmp_path, {"STATE.md": state(more=f"### Blockers/Concerns\n\n- {entry}\n")}).inbox) == count


def test_of_a_long_list_of_blockers_the_last_count(tmp_path):
    entries = "".join(f"- Part {number} is missing\n" for number in range(8))
    found = read(tmp_path, {"STATE.md": state(more=f"### Blockers\n\n{entries}")})
    assert ([item.message[5] for item in found.inbox], len(found.older)) == (list("34567"), 3)


def commit_all(root, subject="work"):
    author = ["-c", "user.name=T", "-c", "user.email=t@example.invalid"]
    for arguments in (["init", "-q"], ["add", "-A"], [*author, "commit", "-qm", subject]):
        subprocess.run(["git", *arguments], cwd=root, check=True)


def test_a_blocker_that_a_whole_phase_was_built_in_spite_of_is_a_leftover(tmp_path):
    old = "### Blockers\n\n- The scale is missing\n"
    commit_all(gsd_project(tmp_path, {"STATE.md": state(more=old)}))
    assert items(read_status(Workspace(tmp_path))) == [("blocker", "The scale is missing")]
    commit_all(gsd_project(tmp_path, BUILT | {"STATE.md": state(more=old + "- The key is lost\n")}))
    for _ in ("asks git", "remembers"):
        found = read_status(Workspace(tmp_path))
        assert items(found) == [("blocker", "The key is lost")] and len(found.leftovers) == 1


@pytest.mark.parametrize(("updated", "count"), [("2026-03-01", 0), ("2026-04-01T09:00:00Z", 1), ("2026-05-01", 1)])
def test_a_debug_note_from_before_the_last_shipping_is_a_leftover(tmp_path, updated, count):
    note = f"---\nstatus: awaiting_human_verify\nupdated: {updated}\n---\n"
    found = read(tmp_path, {"debug/slow.md": note, "MILESTONES.md": "## v0.9 Trial (Shipped: 2026-04-01)\n"})
    assert (len(found.inbox), len(found.leftovers)) == (count, 1 - count)


@pytest.mark.parametrize(("titles", "count"), [(("Catalog", "Loans", "Fines"), 0), (("Catalog", "Loans"), 1)])
def test_a_phase_that_was_never_planned_is_listed_only_before_shipping(tmp_path, titles, count):
    later = {"02-01-PLAN.md": plan(), "02-01-SUMMARY.md": summary(), "02-VERIFICATION.md": verification()}
    files = {f"phases/02-loans/{name}": text for name, text in later.items()}
    found = read(tmp_path, files | {"ROADMAP.md": roadmap(*titles, ticked=[2]), "STATE.md": state(2)})
    assert (len(found.older), len(found.leftovers)) == (count, 1 - count)


@pytest.mark.parametrize(("ticked", "count"), [([1], 1), ([1, 2], 0)])
def test_a_ticked_phase_that_only_lacks_a_summary_is_a_leftover_once_the_next_is_ticked(tmp_path, ticked, count):
    found = read(tmp_path, {f"{ONE}/01-01-PLAN.md": plan(), "ROADMAP.md": roadmap("Catalog", "Loans", ticked=ticked)})
    assert (len(found.inbox), len(found.leftovers)) == (count, 1 - count)


@pytest.mark.parametrize(
    ("result", "count"),
    [("pass, the dialog was drawn broken; fixed in 4f2a1c9", 0), ("pass; fixed in 4f2a1c9, but broken in Safari", 1)],
)
def test_a_pass_may_tell_of_its_fix(tmp_path, result, count):
    assert len(read(tmp_path, BUILT | {f"{ONE}/01-UAT.md": uat(result)}).inbox) == count


def test_an_audit_whose_keys_stand_below_its_title_is_read(tmp_path):
    audit = "# Audit\n\n---\nstatus: gaps_found\ngaps:\n  flows:\n    - No export\n---\n"
    assert items(read(tmp_path, {"v1.0-MILESTONE-AUDIT.md": audit})) == [
        ("audit", "Milestone audit: 1 gap open. No export")
    ]


@pytest.mark.parametrize(("completed", "count"), [("2026-03-01", 1), ("2026-03-05", 0)])
def test_an_audit_is_a_leftover_once_work_has_answered_it(tmp_path, completed, count):
    files = {
        "v1.0-MILESTONE-AUDIT.md": "---\nstatus: gaps_found\naudited: 2026-03-02\n---\n",
        f"{ONE}/01-01-SUMMARY.md": f"---\ncompleted: {completed}\n---\n",
    }
    assert len(read(tmp_path, BUILT | files).inbox) == count


@pytest.mark.parametrize(("keys", "count"), [("", 0), ("re_verification:\n  previous_status: gaps_found\n", 1)])
def test_the_gaps_of_a_closed_phase_are_leftovers_once_their_fixes_are_done(tmp_path, keys, count):
    files = {
        f"{ONE}/01-01-PLAN.md": plan(keys="gap_closure: true\n"),
        f"{ONE}/01-VERIFICATION.md": verification("gaps_found", keys),
        "ROADMAP.md": roadmap("Catalog", "Loans", ticked=[1, 2]),
    }
    assert len(read(tmp_path, BUILT | files).inbox) == count


def test_a_folder_from_before_the_roadmaps_first_phase_needs_nobody(tmp_path):
    later = {"phases/02-loans/02-01-PLAN.md": plan(), "phases/02-loans/02-01-SUMMARY.md": summary()}
    files = {"ROADMAP.md": "### Phase 2: Loans\n", "STATE.md": state(2), f"{ONE}/01-UAT.md": uat("issue")}
    found = read(tmp_path, BUILT | later | files)
    assert (found.inbox, [item.kind for item in found.leftovers]) == ([], ["gaps"])


def test_the_setup_of_a_later_phase_waits_its_turn(tmp_path):
    keys = "user_setup:\n  - service: post\n    why: Reminders\n"
    found = read(tmp_path, {f"{ONE}/01-01-PLAN.md": plan(), "phases/02-loans/02-01-PLAN.md": plan(keys=keys)})
    assert (found.inbox, [item.kind for item in found.leftovers]) == ([], ["setup"])


def test_a_checkpoint_may_name_its_plan_in_words(tmp_path):
    stopped = state(more="Stopped at: Phase 1 Plan 01, paused at the checkpoint of task 4\n")
    assert [item.task for item in read(tmp_path, {f"{ONE}/01-01-PLAN.md": plan(), "STATE.md": stopped}).inbox] == [
        "01-01"
    ]


def test_a_status_above_the_deferred_items_speaks_for_all(tmp_path):
    text = "# Deferred\n\n**Status: resolved.** All were mended.\n\n## The build is slow\n\nText.\n"
    assert read(tmp_path, {f"{ONE}/deferred-items.md": text}).inbox == []


def test_the_parts_of_a_deferred_item_are_no_items(tmp_path):
    text = "## The build is slow\n\n**Status:** Open\n\n### Issue Description\n\nText.\n\n### Root Cause\n\nText.\n"
    assert (
        read(tmp_path, {f"{ONE}/deferred-items.md": text}).inbox[0].message.endswith("1 item open. The build is slow")
    )


def test_a_deferred_item_under_a_heading_that_only_dates_it_says_what_it_is(tmp_path):
    found = read(tmp_path, {f"{ONE}/deferred-items.md": "## From plan 01-02\n\n- The import is slow\n"})
    assert found.inbox[0].message.endswith("From plan 01-02: The import is slow")


def test_a_checkpoint_that_state_stopped_at_is_an_item_until_the_phase_is_verified(tmp_path):
    files = BUILT | {"STATE.md": state(more="Stopped at: 01-01 Task 3 (checkpoint)\n")}
    assert items(read(tmp_path, files)) == [("checkpoint", "Work stopped at a checkpoint: 01-01 Task 3 (checkpoint)")]
    assert items(read(tmp_path, files | {f"{ONE}/01-VERIFICATION.md": verification()})) == []


def test_a_phases_uat_files_and_its_verification_are_one_item(tmp_path):
    files = {
        f"{ONE}/01-VERIFICATION.md": verification("human_needed"),
        f"{ONE}/01-UAT.md": uat("[pending]"),
        f"{ONE}/01-HUMAN-UAT.md": uat("[pending]", "pass"),
    }
    assert items(read(tmp_path, BUILT | files)) == [("uat", "2 UAT tests open")]


def test_a_gap_does_not_read_as_good_news(tmp_path):
    report = verification("gaps_found", "gaps:\n  - truth: Every tool is listed\n")
    assert items(read(tmp_path, BUILT | {f"{ONE}/01-VERIFICATION.md": report})) == [
        ("gaps", "Verification found 1 gap. Not true yet: Every tool is listed")
    ]


def test_an_item_that_the_released_version_dismissed_stays_dismissed_in_its_new_words(tmp_path):
    path, report = f".planning/{ONE}/01-VERIFICATION.md", verification("human_needed")
    gsd_project(tmp_path, BUILT, {path: report})
    name = hashlib.sha256(f"verification\x001\0{path}\0Verification needs a person".encode()).hexdigest()[:24]
    record = {"format": 1, "sources": {name: hashlib.sha256(report.encode()).hexdigest()}}
    write_files(state_folder(tmp_path), {"dismissed.json": json.dumps(record)})
    found = read_status(Workspace(tmp_path))
    assert (found.inbox, [item.path for item in found.dismissed]) == ([], [path])


def test_problems_of_shipped_work_are_not_counted(tmp_path):
    files = {"milestones/v0.9-phases/01-old/01-01-PLAN.md": "", f"{ONE}/01-01-PLAN.md": ""}
    found = read(tmp_path, files, archived=True)
    assert [problem.path for problem in found.problems] == [f".planning/{ONE}/01-01-PLAN.md"]
    assert len(status(tmp_path, "--all")["problems"]) == 2


def test_json_holds_whole_titles(tmp_path):
    title = "List every tool " + "and its owner " * 20 + "by name"
    assert (
        status(gsd_project(tmp_path, {f"{ONE}/01-01-PLAN.md": plan(title)}))["phases"][0]["tasks"][0]["title"] == title
    )


def test_setup_is_asked_for_once_and_only_while_its_plan_is_open(tmp_path):
    needs = plan(keys="user_setup:\n  - service: mail\n    env_vars:\n      - name: MAIL_KEY\n")
    files = {f"{ONE}/01-0{number}-PLAN.md": needs for number in (1, 2, 3)} | {f"{ONE}/01-01-SUMMARY.md": summary()}
    assert items(read(tmp_path, files)) == [("setup", "01-02 needs you to set up mail: set MAIL_KEY")]


def test_a_review_whose_findings_are_hidden_by_colour_codes_is_a_problem(tmp_path):
    found = read(tmp_path, BUILT | {f"{ONE}/01-REVIEW.md": REVIEW.replace("### CR-01", "\x1b[31m### CR-01")})
    assert [(problem.line, problem.message) for problem in found.problems] == [(10, "has terminal colour codes")]


def test_the_setup_of_a_phase_is_one_item(tmp_path):
    needs = "user_setup:\n  - service: {}\n    why: Reminders\n    env_vars:\n      - name: {}\n"
    files = {
        f"{ONE}/01-01-PLAN.md": plan(keys=needs.format("mail", "MAIL_KEY")),
        f"{ONE}/01-02-PLAN.md": plan(keys=needs.format("post", "None (set in its console)")),
    }
    assert items(read(tmp_path, files)) == [("setup", "2 plans need you to set up mail: set MAIL_KEY; post: Reminders")]


@pytest.mark.parametrize(("files", "count"), [({f"{ONE}/01-02-PLAN.md": plan()}, 0), ({}, 1)])
def test_deferred_items_wait_for_the_end_of_their_phase(tmp_path, files, count):
    found = read(tmp_path, BUILT | files | {f"{ONE}/deferred-items.md": "- The import is slow\n"})
    assert (len(found.inbox), len(found.leftovers)) == (count, 1 - count)


WITH_CHECKPOINT = {f"{ONE}/01-01-PLAN.md": plan().replace("</tasks>", '<task type="checkpoint:human-verify"/></tasks>')}


@pytest.mark.parametrize(
    ("said", "files", "count"),
    [
        ("Task 2 (human-verify checkpoint) is pending.", {}, 1),
        ("| 2 | Try it | awaiting user verification |", {}, 1),
        ("Task 2 was awaiting human verification.\nThe user approved the checkpoint.", {}, 0),
        ("The pending users are listed first.", {}, 0),
        ("Task 2 (human-verify checkpoint) is pending.", {f"{ONE}/01-VERIFICATION.md": verification()}, 0),
    ],
)
def test_a_last_summary_that_leaves_its_checkpoint_open_is_an_item(tmp_path, said, files, count):
    found = read(tmp_path, WITH_CHECKPOINT | files | {f"{ONE}/01-01-SUMMARY.md": f"{summary()}\n{said}\n"})
    line = summary().count("\n") + 2
    assert [(item.name, item.task, item.line) for item in found.inbox] == [("checkpoint", "01-01", line)] * count


def test_a_summary_that_is_partial_and_paused_closes_nothing(tmp_path):
    found = read(tmp_path, BUILT | {f"{ONE}/01-01-SUMMARY.md": summary("partial — paused at task 3")})
    assert (found.project.phase("1").tasks[0].state, found.inbox[0].kind) == ("blocked", "checkpoint")


def test_a_critical_finding_is_an_item_that_becomes_a_quick_task(tmp_path):
    found = read(tmp_path, REVIEWED)
    assert items(found) == [("review", "Code review: 2 critical findings open. CR-01: Names are not escaped")]
    assert [remedy.action for remedy in remedies(found.project, found.inbox[0])] == [
        QuickTask(f"CR-01: Names are not escaped (see .planning/{ONE}/01-REVIEW.md:10)")
    ]


@pytest.mark.parametrize(
    "files",
    [
        {f"{ONE}/01-REVIEW.md": REVIEW.replace("not escaped", "not escaped (FIXED)")},
        {f"{ONE}/01-REVIEW.md": REVIEW.replace("escaped\n\nText.", "escaped\n\nText.\n\n**Status:** resolved")},
        {f"{ONE}/01-REVIEW-FIX.md": "## Fixed Issues\n\n### CR-01: Names\n\n## Skipped Issues\n\n### CR-02: Key\n"},
        {f"{ONE}/01-VERIFICATION.md": verification() + "CR-01 was fixed in ab12cd3.\nCR-02 is not fixed.\n"},
        {f"{ONE}/01-02-PLAN.md": plan(keys="gap_closure: true\n"), f"{ONE}/01-02-SUMMARY.md": summary() + "For CR-01."},
    ],
)
def test_a_finding_that_another_record_calls_fixed_is_not_open(tmp_path, files):
    assert items(read(tmp_path, REVIEWED | files)) == [
        ("review", "Code review: 1 critical finding open. CR-02: The key is logged")
    ]


@pytest.mark.parametrize(
    ("subject", "left"),
    [
        ("fix(01): CR-01/02 escape", 0),
        ("fix(01): address review findings", 0),
        ("fix(01): review page layout", 2),
        ("fix(02): CR-01 of another phase", 2),
    ],
)
def test_a_commit_that_names_a_finding_closes_it(tmp_path, subject, left):
    gsd_project(tmp_path, REVIEWED)
    author = ["-c", "user.name=T", "-c", "user.email=t@example.invalid"]
    for arguments in (["init", "-q"], [*author, "commit", "-q", "--allow-empty", "-m", subject]):
        subprocess.run(["git", *arguments], cwd=tmp_path, check=True)
    assert len(status(tmp_path)["phases"][0]["artifacts"][0]["open"]) == left


def test_each_kind_of_artifact_has_its_place_and_the_quiet_ones_come_last(tmp_path):
    threats = "| Threat ID | Category | Component | Status |\n|-|-|-|-|\n| T-1 | Spoofing | Login | open |\n"
    windows = "| id | description | status |\n|-|-|-|\n| 1 | A skipped test | open |\n| 2 | A stub | fixed |\n"
    files = {
        f"{ONE}/deferred-items.md": "# Deferred\n\n## A flaky test\n\n- Seen twice\n\n## RESOLVED: lint\n\n- Gone\n",
        f"{ONE}/01-SECURITY.md": f"---\nstatus: draft\nthreats_open: 1\n---\n\n{threats}",
        f"{ONE}/01-UI-REVIEW.md": "# UI review\n\n**Overall: 18/24**\n",
        f"{ONE}/01-UAT.md": uat("[pending]"),
        "WINDOWS.md": windows,
        "debug/slow-start.md": "---\nstatus: awaiting_human_verify\n---\n",
        "debug/lost-photo.md": "---\nstatus: investigating\n---\n",
        "todos/pending/2026-01-01-photos.md": "---\ntitle: Add photos\n---\n",
        "v1.0-MILESTONE-AUDIT.md": "---\nstatus: passed\n---\n",
    }
    found = status(gsd_project(tmp_path, BUILT | files))
    assert [(item["kind"], item["message"]) for item in found["inbox"]] == [
        ("debug", "Debug note is awaiting human verify: slow start"),
        ("security", "Security audit: 1 threat open. T-1 Spoofing Login"),
        ("uat", "1 UAT test open"),
        ("windows", "Broken windows: 1 defect open. A skipped test"),
        ("deferred", "Deferred items: 1 item open. A flaky test"),
    ]
    statuses = {artifact["kind"]: artifact["status"] for artifact in found["phases"][0]["artifacts"]}
    assert statuses == {"security": "draft", "ui-review": "18/24", "deferred": None}
    assert [artifact["kind"] for artifact in found["artifacts"]] == ["audit", "windows", "debug", "debug", "todo"]


@pytest.mark.external
@pytest.mark.parametrize("name", CORPUS)
def test_counts_agree_with_gsds_audit(tmp_path, name):
    """docs/states.md explains each difference that is allowed for here."""
    root = copy_corpus(name, tmp_path)
    found = status(root, "--all")
    theirs = gsd(root, "audit-open", "--json", *(["--ws", found["workstream"]] if found["workstream"] else []))
    own = f".planning/workstreams/{found['workstream']}/" if found["workstream"] else ".planning/"
    ours = [each["kind"] for each in found["artifacts"] if each["kind"] == "todo" or each["path"].startswith(own)]
    assert [ours.count(kind) for kind in ("todo", "thread", "seed")] == [
        theirs["counts"][kind] for kind in ("todos", "threads", "seeds")
    ]
    open_debug = [note for note in theirs["items"]["debug_sessions"] if note["slug"] != "knowledge-base"]
    assert ours.count("debug") == sum(note["status"] not in ("fixed", "closed", "done") for note in open_debug)
    assert ours.count("quick") <= sum(task["status"] != "unknown" for task in theirs["items"]["quick_tasks"])


@pytest.mark.parametrize(("name", "count"), [("REVIEW.md", 1), ("01_review.md", 1), ("01-PREVIEW.md", 0)])
def test_an_artifact_is_known_by_a_whole_word(tmp_path, name, count):
    assert len(read(tmp_path, BUILT | {f"{ONE}/{name}": REVIEW}).inbox) == count


@pytest.mark.parametrize(
    ("said", "is_open"),
    [("failed", True), ("resolved_in_part", True), ("passive", True), ("Resolved", False), ("won't fix", False)],
)
def test_the_same_words_close_a_gap_in_a_uat_file_and_in_a_report(tmp_path, said, is_open):
    gap = f"- truth: Drills are listed\n  status: {said}\n"
    files = {
        f"{ONE}/01-UAT.md": uat("issue") + f"## Gaps\n\n{gap}  test: 1\n",
        f"{ONE}/01-VERIFICATION.md": verification("gaps_found", f"gaps:\n{gap}"),
    }
    phase = read(tmp_path, BUILT | files).project.phase("1")
    assert (phase.has_uat_gaps, bool(phase.verification.gaps)) == (is_open, is_open)


def test_in_a_project_that_is_only_read_an_item_goes_to_the_users_agent(tmp_path):
    files = {"config.json": '{"phase_naming": "custom"}', f"{ONE}/01-UAT.md": uat("[pending]", "issue")}
    found = read(tmp_path, BUILT | files)
    assert [[remedy.action.slash_command for remedy in remedies(found.project, item)] for item in found.inbox] == [
        ["/gsd-plan-phase 1 --gaps"],
        ["/gsd-verify-work 1"],
    ]


@pytest.mark.parametrize(
    ("files", "command"),
    [
        (REVIEWED, "/gsd-code-review 1 --fix"),
        ({"debug/slow-start.md": "---\nstatus: awaiting_human_verify\n---\n"}, "/gsd-debug"),
        ({f"{ONE}/01-01-PLAN.md": plan(keys="user_setup:\n  - service: mail\n")}, "/gsd-execute-phase 1"),
        (BUILT | {f"{ONE}/01-01-SUMMARY.md": summary("blocked")}, "/gsd-execute-phase 1"),
        ({"STATE.md": state(more="### Blockers\n\n- The scale is missing\n")}, "/gsd-progress"),
    ],
)
def test_there_an_item_that_no_step_deals_with_has_a_command_too(tmp_path, files, command):
    found = read(tmp_path, files | {"config.json": '{"phase_naming": "custom"}'})
    assert [remedy.action.slash_command for item in found.inbox for remedy in remedies(found.project, item)] == [
        command
    ]


TWO = {"phases/02-loans/02-01-PLAN.md": plan(), "phases/02-loans/02-01-SUMMARY.md": summary()}
GONE_ON = TWO | {"phases/02-loans/02-VERIFICATION.md": verification(), "STATE.md": state(2)}


@pytest.mark.parametrize(
    ("before", "after", "is_built"),
    [
        ({"list.py": ""}, {"list.py": "all", "page.py": ""}, True),
        ({"list.py": ""}, {"list.py": "all"}, False),
        # Later phases change shared files too.
        ({"list.py": "", "page.py": ""}, {"list.py": "all", "page.py": "all"}, False),
    ],
)
def test_a_plan_that_work_went_past_is_a_leftover_if_git_shows_that_it_was_built(tmp_path, before, after, is_built):
    commit_all(gsd_project(tmp_path, source=before))
    commit_all(gsd_project(tmp_path, {f"{ONE}/01-01-PLAN.md": plan(files=("list.py", "page.py"))}))
    commit_all(gsd_project(tmp_path, GONE_ON | {"ROADMAP.md": roadmap("Catalog", "Loans", "Fines", ticked=[2])}, after))
    for _ in ("asks git", "remembers"):
        found = read_status(Workspace(tmp_path))
        assert (len(found.older), len(found.leftovers)) == (not is_built, is_built)


def test_a_repositorys_first_commit_shows_nothing_of_what_was_built(tmp_path):
    files = GONE_ON | {f"{ONE}/01-01-PLAN.md": plan(), "ROADMAP.md": roadmap("Catalog", "Loans", "Fines", ticked=[2])}
    commit_all(gsd_project(tmp_path, files, {"app.py": ""}))
    assert [item.message for item in read_status(Workspace(tmp_path)).older] == ["Work moved past it with 1 task open"]


@pytest.mark.parametrize(
    ("files", "count"),
    [
        ({}, 0),
        ({f"{ONE}/01-VERIFICATION.md": verification("human_needed")}, 1),
        ({f"{ONE}/01-VERIFICATION.md": verification("human_needed"), f"{ONE}/01-UAT.md": uat("pass")}, 0),
        ({f"{ONE}/01-VERIFICATION.md": verification("gaps_found")}, 1),
    ],
)
def test_a_phase_that_work_went_past_is_an_item_only_for_what_a_record_leaves_open(tmp_path, files, count):
    assert len(read(tmp_path, BUILT | GONE_ON | files).inbox) == count


@pytest.mark.parametrize(
    ("results", "message"),
    [(["issue"], "1 UAT test to retest"), (["issue", "blocked"], "2 UAT tests open, 1 to retest")],
)
def test_issues_whose_fixes_have_landed_are_one_item_with_the_open_tests(tmp_path, results, message):
    fix = {f"{ONE}/01-01-PLAN.md": plan(keys="gap_closure: true\n")}
    session = {f"{ONE}/01-UAT.md": uat(*results).replace("testing", "diagnosed")}
    commit_all(gsd_project(tmp_path, BUILT | fix | session))
    assert items(read_status(Workspace(tmp_path))) == [("uat", message)]


@pytest.mark.parametrize(
    ("review", "count"),
    [
        (REVIEW.replace("issues_found", "pass"), 0),
        (REVIEW.replace("Text.", "**Resolution:** Pass the name as a bound parameter."), 1),
    ],
)
def test_pass_closes_a_finding_as_a_verdict_and_not_as_a_verb(tmp_path, review, count):
    assert len(read(tmp_path, BUILT | {f"{ONE}/01-REVIEW.md": review}).inbox) == count


@pytest.mark.parametrize(("second", "count"), [("Fixed", 0), ("Skipped", 1)])
def test_a_review_that_only_counts_its_findings_is_closed_by_as_many_fixes(tmp_path, second, count):
    files = {
        f"{ONE}/01-REVIEW.md": "---\nfindings:\n  critical: 2\n---\n",
        f"{ONE}/01-REVIEW-FIX.md": f"## Fixed Issues\n\n### CR-01: Names\n\n## {second} Issues\n\n### CR-02: Key\n",
    }
    assert len(read(tmp_path, BUILT | files).inbox) == count


def test_issues_that_were_fixed_before_work_went_on_are_leftovers(tmp_path):
    fixed = {
        f"{ONE}/01-01-PLAN.md": plan(keys="gap_closure: true\n"),
        f"{ONE}/01-UAT.md": uat("issue").replace("testing", "diagnosed"),
    }
    root = gsd_project(tmp_path, BUILT | GONE_ON | fixed)
    commit_all(root)
    found = read_status(Workspace(root))
    assert (found.inbox, [item.kind for item in found.leftovers]) == ([], ["uat"])


@pytest.mark.parametrize(
    ("entry", "when_planned"),
    [
        ("[Phase 1]: The store must be decided before the schema is drawn", 0),
        ("[Phase 1]: The import needs the club's list, which is pending", 1),
        ("[Phase 1]: The scale is missing", 1),
    ],
)
def test_what_a_phase_must_settle_is_a_leftover_once_it_is_planned(tmp_path, entry, when_planned):
    files = {"STATE.md": state(more=f"### Blockers\n\n- {entry}\n")}
    assert len(read(tmp_path, files).inbox) == 1
    assert len(read(tmp_path, files | {f"{ONE}/01-01-PLAN.md": plan()}).inbox) == when_planned


def test_a_summary_that_waits_for_a_person_and_the_uat_that_asks_them_are_one_item(tmp_path):
    files = BUILT | {f"{ONE}/01-01-SUMMARY.md": summary("awaiting_human")}
    assert [kind for kind, _ in items(read(tmp_path, files))] == ["checkpoint"]
    assert items(read(tmp_path, files | {f"{ONE}/01-UAT.md": uat("[pending]")})) == [("uat", "1 UAT test open")]


@pytest.mark.parametrize(
    ("said", "count"),
    [
        ("The user approved the checkpoint of plan 01-01.", 0),
        ("The checkpoint was auto-approved.", 1),
        ("The checkpoint has not been approved.", 1),
        ("The checkpoint was approved, but without a real key.", 1),
        ("Human verification required; all tests passed.", 1),
        ("A loan is approved by its lender. No checkpoint ran.", 1),
    ],
)
def test_checks_by_hand_are_not_counted_in_a_closed_phase_whose_report_tells_of_their_approval(tmp_path, said, count):
    files = BUILT | {f"{ONE}/01-VERIFICATION.md": verification("human_needed") + said}
    assert len(read(tmp_path, files).inbox) == 1
    assert len(read(tmp_path, files | {"ROADMAP.md": roadmap("Catalog", "Loans", ticked=[1])}).inbox) == count


@pytest.mark.parametrize(("updated", "count"), [("2026-03-01", 0), ("2026-05-01", 1)])
def test_where_shipping_has_no_date_states_stands_for_it(tmp_path, updated, count):
    files = {
        "debug/slow.md": f"---\nstatus: awaiting_human_verify\nupdated: {updated}\n---\n",
        "MILESTONES.md": "## ✅ v1.0 Lending\n",
        "ROADMAP.md": "# Roadmap\n",
        "STATE.md": state(more="Last activity: 2026-04-01\n"),
    }
    assert len(read(tmp_path, files).inbox) == count


@pytest.mark.parametrize(("said", "step"), [("Phase complete", "complete-milestone"), ("Ready to execute", "run")])
def test_an_owner_who_keeps_no_summaries_is_not_sent_back_to_what_they_built(tmp_path, said, step):
    plans = {f"{ONE}/01-01-PLAN.md": plan(), "phases/02-loans/02-01-PLAN.md": plan(files=["loans.py"])}
    commit_all(gsd_project(tmp_path))
    commit_all(
        gsd_project(tmp_path, plans | {"STATE.md": state(2, said)}, {"app.py": "", "loans.py": ""}), "feat(02-01): lend"
    )
    found = read_status(Workspace(tmp_path))
    assert (found.next.step.kind, found.inbox) == (step, [])


def commit_on(day, monkeypatch, root, subject, files):
    monkeypatch.setenv("GIT_COMMITTER_DATE", f"2026-03-1{day}T10:00:00Z")
    commit_all(write_files(root, files), subject)


@pytest.mark.parametrize(
    ("subject", "ticked", "count"),
    [
        ("docs(01): close UAT, all checks by hand passed", [1], 0),
        ("docs(phase-01): signed off", [1], 0),
        ("docs(01): signed off", [], 1),
        ("docs(01): verification passed", [1], 1),
        ("test(01): UAT 3 passed, 1 blocked", [1], 1),
        ("docs(01): human checks not approved", [1], 1),
        ("docs(01-01): human checkpoint approved", [1], 1),
        ("docs(02): signed off", [1], 1),
    ],
)
def test_open_tests_are_not_counted_once_a_commit_says_that_a_person_passed_them(
    tmp_path, monkeypatch, subject, ticked, count
):
    gsd_project(tmp_path, BUILT | {"ROADMAP.md": roadmap("Catalog", "Loans", ticked=ticked)})
    commit_on(1, monkeypatch, tmp_path, "test(01): list", {f".planning/{ONE}/01-UAT.md": uat("[pending]")})
    commit_on(2, monkeypatch, tmp_path, subject, {"app.py": ""})
    found = read_status(Workspace(tmp_path))
    assert (len(found.inbox), found.project.phase("1").has_open_uat) == (count, True)


def test_an_approval_does_not_hide_an_issue(tmp_path, monkeypatch):
    gsd_project(tmp_path, BUILT | {"ROADMAP.md": roadmap("Catalog", "Loans", ticked=[1])})
    commit_on(1, monkeypatch, tmp_path, "docs(01): signed off", {f".planning/{ONE}/01-UAT.md": uat("issue")})
    assert items(read_status(Workspace(tmp_path))) == [
        ("conflict", "The roadmap calls it done, but a UAT issue is unresolved")
    ]


@pytest.mark.parametrize(("gap", "count"), [("LOAN-01", 0), ("CAT-01", 1)])
def test_an_audit_that_finds_the_phases_to_come_is_a_leftover(tmp_path, gap, count):
    files = {
        "ROADMAP.md": roadmap("Catalog", "Loans") + "**Requirements**: LOAN-01\n",
        "v1.0-MILESTONE-AUDIT.md": f"---\nstatus: gaps_found\ngaps:\n  requirements:\n    - id: {gap}\n---\n",
    }
    assert len(read(tmp_path, BUILT | files).inbox) == count


@pytest.mark.parametrize(("ticked", "count"), [([1], 0), ([], 1)])
def test_the_open_tests_of_a_superseded_uat_file_count_until_the_phase_is_closed(tmp_path, ticked, count):
    files = {
        "ROADMAP.md": roadmap("Catalog", "Loans", ticked=ticked),
        f"{ONE}/01-UAT.md": uat("[pending]").replace("testing", "superseded"),
        f"{ONE}/01-HUMAN-UAT.md": uat("pass"),
    }
    assert len(read(tmp_path, BUILT | files).inbox) == count


@pytest.mark.parametrize(("subject", "is_paused"), [("feat: sort the list", False), ("docs: add a guide", True)])
def test_a_pause_in_no_phase_ends_with_work_on_a_later_day(tmp_path, monkeypatch, subject, is_paused):
    gsd_project(tmp_path, {"HANDOFF.json": '{"timestamp": "2026-03-10T09:00:00Z", "next_action": "Sort"}'})
    commit_on(5, monkeypatch, tmp_path, subject, {"app.py": ""})
    assert (read_status(Workspace(tmp_path)).next.step.kind == "resume") == is_paused


TICKED_PLAN = {
    "ROADMAP.md": roadmap("Catalog", "Loans").replace("### Phase 2", "- [x] 01-01-PLAN.md\n\n### Phase 2"),
    f"{ONE}/01-01-PLAN.md": plan(),
}


@pytest.mark.parametrize(
    ("said", "in_git", "before", "after", "is_offered"),
    [
        ("Ready to execute", True, {}, {}, True),
        ("Ready to execute", True, {"app.py": ""}, {}, True),
        ("Ready to execute", False, {}, {}, True),
        ("Busy", True, {}, {}, True),
        # One sign is too few.
        ("Busy", False, {}, {}, False),
        ("Busy", True, {"app.py": ""}, {}, False),
        ("Ready to execute", False, {"app.py": ""}, {}, False),
        # STATE may be stale.
        ("Ready to execute", True, {}, {"app.py": "done"}, False),
    ],
)
def test_a_plan_that_was_ticked_when_it_was_written_is_still_to_run(tmp_path, said, in_git, before, after, is_offered):
    for planning, source in (({}, before), (TICKED_PLAN | {"STATE.md": state(1, said)}, {})):
        gsd_project(tmp_path, planning, source)
        if in_git:
            commit_all(tmp_path)
    if after:
        commit_all(write_files(tmp_path, after))
    found = read_status(Workspace(tmp_path))
    assert (found.next.step.task == "01-01", found.inbox == []) == (is_offered, is_offered)


@pytest.mark.parametrize(
    ("said", "written", "task"),
    [
        (None, ["app.py", "loans.py"], "03-01"),
        (None, ["app.py"], "01-01"),
        (state(3, "Milestone complete"), ["loans.py"], None),
        (state(3, "Milestone complete"), [], "03-01"),
    ],
)
def test_without_any_summary_git_and_state_say_how_far_the_work_is(tmp_path, said, written, task):
    plans = {
        f"{ONE}/01-01-PLAN.md": plan(),
        "phases/02-loans/02-01-PLAN.md": plan(files=["loans.py"]),
        "phases/03-fines/03-01-PLAN.md": plan(files=["fines.py"]),
    }
    commit_all(write_files(tmp_path, {"README.md": ""}))
    commit_all(gsd_project(tmp_path, plans | {"ROADMAP.md": roadmap("Catalog", "Loans", "Fines"), "STATE.md": said}))
    commit_all(write_files(tmp_path, dict.fromkeys([*written, "notes.txt"], "")))
    assert read_status(Workspace(tmp_path)).next.step.task == task


CLOSED = BUILT | {"ROADMAP.md": roadmap("Catalog", "Loans", ticked=[1])}
PAUSED = {f"{ONE}/01-01-SUMMARY.md": summary("checkpoint")}


@pytest.mark.parametrize(
    ("files", "count"),
    [
        (CLOSED | {f"{ONE}/01-UAT.md": uat("approved")}, 0),
        (CLOSED | {f"{ONE}/01-UAT.md": uat("approved on Chrome, FAIL on Safari")}, 1),
        (BUILT | {f"{ONE}/01-UAT.md": uat("approved")}, 1),
        (CLOSED | PAUSED | {f"{ONE}/01-UAT.md": uat("pass")}, 0),
        (CLOSED | PAUSED, 1),
        ({"STATE.md": state(more="### Blockers\n\nDeferred to research:\n\n- Scales\n\nOpen:\n\n- No scale\n")}, 1),
        ({".continue-here.md": "---\nstatus: shipped\nlast_updated: 2026-03-01\n---\n"}, 0),
    ],
)
def test_what_its_owner_has_answered_in_other_words_is_no_item(tmp_path, files, count):
    assert sum(item.kind != "conflict" for item in read(tmp_path, files).inbox) == count
