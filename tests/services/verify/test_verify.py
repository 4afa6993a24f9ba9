import json
import os
import re

import pytest

from gsd_tui.model.errors import Cancelled, SpecGap
from tests.projects import plan, roadmap, verification
from tests.services.dialogs import ScriptedDialog
from tests.services.running import run
from tests.services.verify.verifying import (
    APP,
    FOLDER,
    LISTED,
    REPORT,
    REQUIREMENTS,
    SORTED,
    answered,
    project,
    task,
    verify,
)
from tests.support import gsd, read_files, run_cli, status, write_files


def test_a_phase_whose_promises_hold_passes_and_the_write_can_be_undone(tmp_path):
    artifact = {"path": "app.py", "min_lines": 5, "contains": "def .*ing", "exports": ["listing/0", "listing()"]}
    link = {"from": "app.py (the view)", "to": "db.py", "pattern": r"all_tools\(\)"}
    root = project(
        tmp_path,
        artifacts=[artifact, "db.py has the query", {"path": "No new files"}],
        key_links=[link, "prose -> more prose"],
    )
    before = read_files(root)
    result = run_cli(root, "verify-phase", "1", "--yes")
    assert result.returncode == 0
    assert f"VERIFICATION passed phase=1 score=1/1 path={REPORT}" in result.stdout
    assert "gsd-tui complete-phase 1" in result.stderr
    assert status(root)["phases"][0]["state"] == "complete"
    assert run_cli(root, "undo").returncode == 0
    assert read_files(root) == before


def test_no_command_runs_unconfirmed(tmp_path):
    root = project(tmp_path, tasks=task("touch ran; bash try.sh"))
    result = run_cli(root, "verify-phase", "1")
    assert result.returncode == 5
    assert not (root / "ran").exists()
    assert not (root / REPORT).exists()
    assert run_cli(root, "verify-phase", "1", "--confirm", result.stdout.split()[1]).returncode == 0


@pytest.mark.parametrize(
    ("truths", "tasks", "unverified"),
    [
        ([LISTED, SORTED], task(), [LISTED, SORTED]),
        ([LISTED, SORTED], task(done="The tools are now sorted by their name."), [LISTED]),
        ([LISTED, SORTED], task(done="Tools are not sorted by name"), [LISTED, SORTED]),
        (
            [LISTED, "A page has 20 tools in it"],
            task(done="A page has 50 tools in it"),
            [LISTED, "A page has 20 tools in it"],
        ),
        ([LISTED, SORTED], task(done=LISTED) + task("test -f db.py", SORTED), [SORTED]),
        ([LISTED, "`test -f db.py` exits 0"], task("test -f db.py"), [LISTED]),
        (["`test -f db.py` passes and is fast"], task("test -f db.py"), ["`test -f db.py` passes and is fast"]),
        ([LISTED], task("grep -q sorted app.py", LISTED), [LISTED]),
        ([LISTED], task("bash try.sh || true", LISTED), [LISTED]),
        ([LISTED], task("MISSING", LISTED), [LISTED]),
        ([LISTED], task(done=LISTED, more="<manual>Look at the page</manual>"), [LISTED]),
        ([LISTED], task() + '<task type="checkpoint:human-verify">\n<name>Look</name>\n</task>\n', [LISTED]),
        ([LISTED], task(name="Write failing tests (RED)"), [LISTED]),
        (["make lint passes"], task(done="make lint passes"), ["make lint passes"]),
        ([], task(), ["Catalog works"]),
    ],
)
def test_a_truth_that_no_test_vouches_for_goes_to_a_person(tmp_path, truths, tasks, unverified):
    code, report = verify(project(tmp_path, truths, tasks))
    total = len(truths) or 1
    assert (code, report["status"]) == (5, "human_needed")
    assert report["score"] == f"{total - len(unverified)}/{total} must-haves verified"
    assert report["behavior_unverified"] == str(len(unverified))
    assert [item["truth"] for item in report["behavior_unverified_items"]] == unverified
    assert [item["test"] for item in report["human_verification"]] == unverified
    assert (tmp_path / REPORT).read_text("utf-8").count("PRESENT_BEHAVIOR_UNVERIFIED") == len(unverified)


@pytest.mark.parametrize(
    ("promised", "reason"),
    [
        ({"artifacts": [{"path": "gone.py"}]}, "it is missing"),
        ({"artifacts": ["gone.py"]}, "it is missing"),
        ({"artifacts": ["src/gone.py exports a view"]}, "it is missing"),
        ({"artifacts": [{"path": "src/*_view.py"}]}, "it is missing"),
        ({"artifacts": [{"path": "stub.py"}]}, "only a stub"),
        ({"key_links": [{"from": "stub.py", "to": "db.py", "pattern": r"db\.find"}]}, "which is unfinished"),
        ({"key_links": [{"from": "web/page.js", "to": "db.py", "pattern": "all_tools"}]}, "web/page.js is missing"),
        ({"tasks": task("bash -c 'exit 3' | tail -1")}, "exit 3"),
    ],
)
def test_a_broken_promise_is_a_gap_that_no_attestation_closes(tmp_path, promised, reason):
    root = project(tmp_path, source={"stub.py": "def search():\n    raise NotImplementedError\n"}, **promised)
    code, report = verify(root, "--attest", "Looks fine")
    assert (code, report["status"], report["score"]) == (1, "gaps_found", "0/1 must-haves verified")
    (gap,) = report["gaps"]
    assert reason in gap["reason"]


@pytest.mark.parametrize(
    ("promised", "why"),
    [
        ({"key_links": [{"from": "slow.txt", "to": "db.py", "pattern": "(a+)+$"}]}, "takes over 2 s"),
        ({"key_links": [{"from": "app.py", "to": "db.py", "pattern": "find(("}]}, "not a regular expression"),
        ({"key_links": [{"from": "try.sh", "to": "db.py", "pattern": "all_tools"}]}, "only in the target"),
        ({"artifacts": [{"path": "app.py", "min_lines": 6}]}, "5 lines, not 6"),
        ({"artifacts": [{"path": "app.py", "contains": "def search"}]}, "does not contain `def search`"),
        ({"artifacts": [{"path": "noted.py", "contains": "def search"}]}, "`def search` outside comments"),
        ({"artifacts": [{"path": "app.py", "must_not_contain": "sorted"}]}, "still contains"),
        ({"artifacts": [{"path": "app.py", "exports": "listing, list"}]}, "does not export `list`"),
        ({"key_links": [{"from": "app.py", "to": "db.py", "pattern": r"db\.find"}]}, "matches nothing in app.py"),
        ({"artifacts": [{"path": "../outside.py"}]}, "outside the project"),
        ({"artifacts": [{"path": ".env", "contains": "KEY"}]}, "denied path"),
        ({"tasks": task("echo '# more' >> app.py; bash try.sh")}, "changed while the tests ran"),
    ],
)
def test_a_check_that_cannot_be_decided_does_not_pass(tmp_path, promised, why):
    code, report = verify(
        project(
            tmp_path,
            source={"slow.txt": "a" * 60 + "!", ".env": "KEY=1", "noted.py": APP + "# def search\n"},
            **promised,
        )
    )
    assert code == 5
    assert why in report["human_verification"][0]["why_human"]
    assert ".env" not in report["covered_files"]


def test_must_haves_that_cannot_be_read_do_not_pass_unseen(tmp_path):
    keys = f"must_haves:\n  truths: [{LISTED}]\nartifacts:\n  - path: lost.py\n"
    root = project(tmp_path, planning={f"{FOLDER}/01-01-PLAN.md": plan(keys=keys, tasks=task())})
    code, report = verify(root)
    assert (code, report["human_verification"][0]["why_human"]) == (
        5,
        "its artifacts cannot be read from the frontmatter",
    )
    write_files(root, {f".planning/{FOLDER}/01-01-PLAN.md": ""})
    assert run(root, "verify-phase", "1", "--attest", "Fine").code == 3


def test_a_persons_word_settles_a_truth(tmp_path):
    root = project(tmp_path, [LISTED, SORTED], task(done=LISTED))
    answered(root, SORTED, "pass", "source: automated\n")
    assert verify(root)[0] == 5
    answered(root, SORTED, "pass")
    assert verify(root)[1]["score"] == "2/2 must-haves verified"
    answered(root, LISTED, "issue")
    code, report = verify(root, "--attest", "Fine by me")
    assert (code, [gap["truth"] for gap in report["gaps"]]) == (1, [LISTED])
    answered(root, "The page is blue", "issue")
    assert verify(root, "--attest", "Fine by me")[0] == 5
    answered(root, "The page is blue", "pass")
    assert verify(root)[0] == 5
    assert verify(root, "--attest", "Saw it: sorted")[0] == 0


def test_long_truths_go_through_uat_and_come_back_verified(tmp_path):
    start = 'A "member" <b>who</b> opens: the | list of all the tools that the shed has ever held sees <!-- them '
    root = project(tmp_path, [f"{start}sorted", f"{start}in colour"])
    assert verify(root)[0] == 5
    assert run_cli(root, "uat", "start", "1").returncode == 0
    assert run_cli(root, "uat", "answer", "1", "2", "pass").returncode == 0
    assert [item["truth"] for item in verify(root)[1]["behavior_unverified_items"]] == [f"{start}sorted"]


def test_open_plans_and_empty_phases_are_refused(tmp_path):
    root = project(tmp_path, planning={f"{FOLDER}/01-02-PLAN.md": plan()})
    before = read_files(root)
    assert "SPEC_GAP phase 1 has open plans: 01-02" in run_cli(root, "verify-phase", "1", "--attest", "Yes").stdout
    assert "SPEC_GAP phase 2 has no plans to verify" in run_cli(root, "verify-phase", "2", "--yes").stdout
    assert read_files(root) == before
    assert run_cli(root, "verify-phase", "2", "--attest", "Done by hand").returncode == 0
    assert status(root)["phases"][1]["verification"] == "passed"


def test_only_later_work_outdates_the_report(tmp_path):
    planning = {"REQUIREMENTS.md": REQUIREMENTS}
    root = project(tmp_path, planning=planning, artifacts=[{"path": ".planning/STATE.md"}, {"path": "db.py"}])
    plans = [f".planning/{FOLDER}/01-01-{kind}.md" for kind in ("PLAN", "SUMMARY")]
    assert verify(root)[1]["covered_files"] == [*plans, "app.py", "db.py"]
    write_files(root, {"db.py": "TOOLS = []\n"})
    assert status(root)["phases"][0]["verification"] == "stale"


@pytest.mark.parametrize("name", ["{YYYYMMDD}", "<generated>", "YYYY-MM-DD"])
@pytest.mark.parametrize("shape", [str, lambda path: {"path": path}])
def test_a_placeholder_in_an_artifacts_name_stands_for_any_text(tmp_path, name, shape):
    root = project(tmp_path, source={"out/run-2026.py": APP}, artifacts=[shape(f"out/run-{name}.py")])
    assert verify(root)[0] == 0


def test_a_gap_says_what_would_close_it(tmp_path):
    (gap,) = verify(project(tmp_path, artifacts=[{"path": "view.py", "contains": "def find"}]))[1]["gaps"]
    assert gap["missing"] == ["view.py is more than a stub and contains `def find`"]
    assert gap["artifacts"] == [{"path": "view.py", "issue": "it is missing"}]


def test_a_gap_unticks_its_requirement_until_it_is_closed(tmp_path):
    root = project(tmp_path, planning={"REQUIREMENTS.md": REQUIREMENTS}, artifacts=[{"path": "view.py"}])
    verify(root)
    unmet = REQUIREMENTS.replace("[x]", "[ ]").replace("Complete", "Gaps Found")
    assert (root / ".planning/REQUIREMENTS.md").read_text() == unmet
    write_files(root, {"view.py": APP})
    assert verify(root)[0] == 0
    assert (root / ".planning/REQUIREMENTS.md").read_text() == REQUIREMENTS


def test_a_mended_gap_ticks_no_requirement_that_another_phase_still_owes(tmp_path):
    shared = REQUIREMENTS.replace("[x]", "[ ]").replace("Phase 1 | Complete", "Phase 1, Phase 2 | Gaps Found")
    root = project(tmp_path, planning={"REQUIREMENTS.md": shared, "ROADMAP.md": roadmap("Catalog", "Loans")})
    verify(root)
    assert (root / ".planning/REQUIREMENTS.md").read_text() == shared.replace("Gaps Found", "Pending")


def test_overrides_and_a_persons_text_outlive_the_report(tmp_path):
    override = {"must_have": "view.py", "reason": "Folded into app.py: simpler", "accepted_by": "owner"}
    old = verification("passed", f"overrides: [{json.dumps(override)}]\n") + "\nMy note\n```\ncode\n```\n"
    root = project(tmp_path, planning={f"{FOLDER}/01-VERIFICATION.md": old}, artifacts=[{"path": "view.py"}])
    verify(root)
    first = (root / REPORT).read_text("utf-8")
    code, report = verify(root)
    assert (code, report["overrides"], report["overrides_applied"]) == (0, [override], "1")
    assert old in first
    assert len((root / REPORT).read_text("utf-8")) == len(first)
    write_files(root, {REPORT: first.replace("## Goal Achievement", "A second note\n\n## Goal Achievement")})
    verify(root, "--attest", "A third note")
    verify(root)
    assert len(re.findall('My note|A second note|"A third note"', (root / REPORT).read_text("utf-8"))) == 3


def test_another_verifiers_gap_stays_open_until_a_person_closes_it(tmp_path):
    old = verification("gaps_found", "gaps:\n  - truth: Search survives a restart\n    status: failed\n")
    root = project(tmp_path, planning={f"{FOLDER}/01-VERIFICATION.md": old})
    for _ in range(2):
        code, report = verify(root)
        assert (code, [item["test"] for item in report["human_verification"]]) == (5, ["Search survives a restart"])
    answered(root, "Search survives a restart", "pass")
    assert verify(root)[0] == 0


def test_the_app_previews_the_report_and_writes_none_that_is_out_of_date(tmp_path):
    root = project(tmp_path)

    def edit_meanwhile(question):
        assert "+status: passed" in question.diff
        write_files(root, {"app.py": "broken"})
        return "y"

    for answer, error in (("n", Cancelled), (edit_meanwhile, SpecGap)):
        dialog = ScriptedDialog(True, answer)
        dialog.by_key = True
        with pytest.raises(error):
            dialog.run(root, "verify-phase", "1")
        assert not (root / REPORT).exists()


@pytest.mark.external
@pytest.mark.parametrize(
    ("promised", "verdict"),
    [({}, "passed"), ({"truths": ['It says "a: b"', "二"]}, "human_needed"), ({"artifacts": ["a/b.py"]}, "gaps_found")],
)
def test_gsd_reads_the_report_as_we_do(tmp_path, promised, verdict):
    old = verification("gaps_found") if verdict == "gaps_found" else verification() + "\nstatus: gaps_found\n"
    root = project(tmp_path, planning={f"{FOLDER}/01-VERIFICATION.md": old}, **promised)
    report, folder = verify(root)[1], f".planning/{FOLDER}"
    assert gsd(root, "verification", "status", folder)["status"] == verdict
    fingerprint = gsd(root, "verification", "fingerprint", folder, *report["covered_files"])
    assert fingerprint["covered_digest"] == report["covered_digest"]
    if verdict == "human_needed":
        items = gsd(root, "audit-uat")["results"][0]["items"]
        assert all(truth in item["name"] for truth, item in zip(promised["truths"], items, strict=True))
    write_files(root, {"app.py": "changed"})
    assert gsd(root, "verification", "status", folder)["status"] == status(root)["phases"][0]["verification"]


@pytest.mark.parametrize(
    "tasks",
    [
        task(done=f"{LISTED}; the page answers 200. {SORTED}"),
        task().replace("<action>", f"<behavior>\n- Test 1: {LISTED}\n- Test 2: {SORTED}\n</behavior>\n<action>"),
    ],
)
def test_a_task_may_state_its_truths_among_other_sentences_or_as_test_cases(tmp_path, tasks):
    code, report = verify(project(tmp_path, [LISTED, SORTED], tasks))
    assert (code, report["score"]) == (0, "2/2 must-haves verified")


def test_passing_tests_that_are_tied_to_no_truth_come_with_the_way_to_tie_them(tmp_path):
    result = run_cli(project(tmp_path, [LISTED, SORTED]), "verify-phase", "1", "--yes")
    assert result.returncode == 5
    assert "name it under `coverage`" in result.stderr


@pytest.mark.parametrize(("wanted", "code"), [("def listing", 0), ("def lending", 5)])
def test_no_break_spaces_in_the_must_haves_read_as_spaces(tmp_path, wanted, code):
    keys = f"must_haves:\n  truths:\n    - {LISTED}\n  artifacts:\n    - path: app.py\n      contains: {wanted}\n"
    files = {f"{FOLDER}/01-01-PLAN.md": plan(keys=keys.replace(" ", "\u00a0"), tasks=task())}
    assert verify(project(tmp_path, planning=files))[0] == code


def dated(root, path, seconds_from_now):
    when = (root / "db.py").stat().st_mtime + seconds_from_now
    os.utime(root / path, (when, when))


@pytest.mark.parametrize("work", ["app.py", f".planning/{FOLDER}/01-01-SUMMARY.md"])
def test_a_uat_pass_from_before_later_work_is_asked_again(tmp_path, work):
    root, session = (
        project(tmp_path, tasks=task("test -f db.py"), artifacts=["app.py"]),
        f".planning/{FOLDER}/01-UAT.md",
    )
    answered(root, LISTED, "pass", 'reported: "on my phone"\n')
    dated(root, session, 10)
    assert verify(root)[0] == 0
    dated(root, work, 20)
    assert verify(root)[0] == 0, "a file that was only touched is no later work"
    write_files(root, {work: (root / work).read_text("utf-8") + "\n# more\n"})
    dated(root, work, 20)
    before = read_files(root)
    assert verify(root)[0] == 5
    assert status(root)["phases"][0]["uat"]["pending"] == 1
    assert "on my phone" in (root / session).read_text("utf-8")
    assert run(root, "uat", "accept", "1", "--force").code == 3
    assert run(root, "undo").code == 0
    assert read_files(root) == before
    assert verify(root)[0] == 5
    assert run(root, "uat", "answer", "1", "1", "pass").code == 0
    assert verify(root)[0] == 0


def test_a_first_verification_takes_no_pass_from_before_a_summary(tmp_path):
    root = project(tmp_path, tasks=task("test -f db.py"))
    answered(root, LISTED, "pass")
    dated(root, f".planning/{FOLDER}/01-UAT.md", -60)
    code, report = verify(root)
    assert code == 5
    assert "passed before the work last changed" in report["human_verification"][0]["why_human"]
