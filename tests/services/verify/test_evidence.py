"""What a summary's named tests, a run's controls, a stub and an old UAT pass mean for a verification."""

import json
import shlex
import sys

import pytest

from gsd_tui.model.assessment import truths_meant
from gsd_tui.runners.trees.handed_on import HandedOn
from gsd_tui.services.verify.stubs import unsettled_stubs
from gsd_tui.services.workspace import Workspace
from tests.services.running import run
from tests.services.verify.verifying import APP, FOLDER, LISTED, REPORT, SORTED, project, task, verify
from tests.support import write_files

SUMMARY = f"{FOLDER}/01-01-SUMMARY.md"
SPEC = (
    "import unittest\n\nimport app\n\n\nclass Tools(unittest.TestCase):\n"
    "    def test_listed(self):\n        self.assertEqual(len(app.listing()), 2)\n\n"
    "    def test_sorted(self):\n        self.assertEqual(app.listing(), ['drill', 'saw'])\n\n"
    "    def test_red(self):\n        self.fail()\n\n"
    "    def test_later(self):\n        self.skipTest('')\n"
)
RUN_LISTED = f"{shlex.quote(sys.executable)} -m unittest test_app.Tools.test_listed"


def covered(root, ref, keys="", body="", **entry):
    coverage = [
        {"description": LISTED, "verification": [{"ref": "test_app.py#test_listed", "status": "pass"}]},
        {"description": SORTED, "verification": [{"ref": ref, "status": "pass"}], **entry},
    ]
    text = f"---\ncoverage: {json.dumps(coverage)}\n{keys}---\n\n# Summary\n\n{body}"
    return project(root, [LISTED, SORTED], task(RUN_LISTED), {SUMMARY: text}, {"test_app.py": SPEC})


@pytest.mark.parametrize(
    "ref",
    [
        "test_app.py#test_sorted",
        "test_app.py::Tools::test_sorted (new)",
        "test_app.Tools.test_sorted",
        RUN_LISTED,
        "test_app.py::test_listed, test_sorted -- both pass",
    ],
)
def test_a_named_test_that_passes_here_verifies_its_truth(tmp_path, ref):
    code, report = verify(covered(tmp_path, ref))
    assert (code, report["score"]) == (0, "2/2 must-haves verified")
    assert "ran and passed here, named by the author of 01-01-SUMMARY.md" in (tmp_path / REPORT).read_text("utf-8")


def test_the_report_says_which_implementer_named_the_test(tmp_path):
    verify(covered(tmp_path, "test_app.py#test_sorted", "proof: proven\n", "Implemented by: opencode. More.\n"))
    assert "named by the implementer (opencode)" in (tmp_path / REPORT).read_text("utf-8")


@pytest.mark.parametrize(
    ("ref", "entry", "code"),
    [
        ("test_app.py#test_invented", {}, 5),
        ("test_app.py#test_later", {}, 5),
        ("test_gone.py#test_sorted", {}, 5),
        ("grep -q sorted app.py", {}, 5),
        ("test_app.py#test_sorted", {"human_judgment": True}, 5),
        ("grep -c sorted test_app.py", {}, 5),
        ("test_app.py#test_sorted, test_later", {}, 5),
        ("test_app.py#test_red", {}, 1),
        ("test_app.py", {}, 1),
    ],
)
def test_the_summarys_word_that_a_test_passed_is_not_taken(tmp_path, ref, entry, code):
    ran, report = verify(covered(tmp_path, ref, **entry))
    assert (ran, report["score"]) == (code, "1/2 must-haves verified")


@pytest.mark.parametrize(
    ("words", "code"),
    [
        ("asserted for two tools by test_app.py::test_sorted.", 0),
        ("proven by `test_app.py#test_sorted`, not by reading", 0),
        ("proven by test_app.py::test_later", 5),
        ("not covered by test_app.py::test_sorted", 5),
        ("and test_app.py::test_sorted has a comment", 5),
        ("proven by test_app.py::test_red", 1),
    ],
)
def test_a_truth_may_name_its_own_test(tmp_path, words, code):
    root = project(tmp_path, [LISTED, f"{SORTED}, {words}"], task(RUN_LISTED, LISTED), source={"test_app.py": SPEC})
    assert verify(root)[0] == code


@pytest.mark.parametrize(
    ("name", "status", "doubts"), [("sorted", "VERIFIED", 1), ("later", "NO EVIDENCE", 1), ("red", "NEEDS HUMAN", 2)]
)
def test_the_test_of_another_deliverable_is_reported_and_verifies_no_truth(tmp_path, name, status, doubts):
    code, report = verify(covered(tmp_path, f"test_app.py#test_{name}", description="A helper for the shelf"))
    assert (code, report["score"], len(report["human_verification"])) == (5, "1/2 must-haves verified", doubts)
    rows = (tmp_path / REPORT).read_text("utf-8").partition("### Other Named Tests")[2].split("\n")
    assert status in next(row for row in rows if "A helper for the shelf" in row)


@pytest.mark.parametrize(("remark", "code"), [("(3 passed)", 0), ("-- 3 tests pass", 0), ("-- sorting", 5)])
def test_a_named_command_may_have_a_remark_but_no_other_arguments(tmp_path, remark, code):
    coverage = [{"description": SORTED, "verification": [{"ref": f"bash try.sh {remark}"}]}]
    planning = {SUMMARY: f"---\ncoverage: {json.dumps(coverage)}\n---\n"}
    assert verify(project(tmp_path, [LISTED, SORTED], task(done=LISTED), planning))[0] == code


def test_a_description_covers_only_the_truth_that_it_fits_best():
    csv, as_json = (
        f"The monthly report is exported as {kind} with a total for each member" for kind in ("CSV", "JSON")
    )
    assert truths_meant("CSV export of the monthly report, with each member's total", [csv, as_json]) == [csv]
    assert truths_meant("The monthly report has a total for each member", [csv, as_json]) == []
    assert truths_meant("The monthly report is never exported as CSV with a total", [csv]) == []
    assert truths_meant("Tools are listed by name", ["Tools are sorted by name"]) == []


@pytest.mark.parametrize(("proven", "unverified"), [("[2]", [LISTED]), ("[]", [LISTED, SORTED])])
def test_only_a_failing_control_verifies_a_tasks_truths(tmp_path, proven, unverified):
    tasks = task(done=LISTED) + task("bash ./try.sh", SORTED)
    planning = {SUMMARY: f"---\nproof: checked\nproven_tasks: {proven}\n---\n"}
    report = verify(project(tmp_path, [LISTED, SORTED], tasks, planning))[1]
    assert [item["truth"] for item in report["behavior_unverified_items"]] == unverified


def test_a_stub_beside_real_code_waits_for_a_person(tmp_path):
    root = project(tmp_path, source={"app.py": APP + "\n\ndef search():\n    raise NotImplementedError\n"})

    def unsettled():
        workspace = Workspace(root)
        return unsettled_stubs(workspace, workspace.project().phases[0])

    code, report = verify(root)
    assert (code, [item["why_human"] for item in report["human_verification"]]) == (5, unsettled())
    assert unsettled() == ["app.py:9 is a stub, `raise NotImplementedError`"]
    assert verify(root, "--attest", "Search comes in phase 2")[0] == 0
    assert unsettled() == []


def test_answering_one_test_does_not_renew_an_older_pass(tmp_path):
    root = project(tmp_path, [LISTED, SORTED])
    assert verify(root)[0] == 5
    assert run(root, "uat", "start", "1").code == 0
    assert run(root, "uat", "answer", "1", "1", "pass").code == 0
    write_files(root, {"app.py": APP.replace("all_tools())", "[])")})
    assert run(root, "uat", "answer", "1", "2", "pass").code == 0
    code, report = verify(root)
    assert (code, [item["truth"] for item in report["behavior_unverified_items"]]) == (5, [LISTED])


def test_the_tests_see_packages_that_a_task_installed_and_the_project_still_lacks(tmp_path):
    source = {
        ".gitignore": "node_modules\n",
        "node_modules/old/index.js": "",
        "try.sh": "test -f node_modules/new/index.js\n",
    }
    root = project(tmp_path / "project", source=source)
    assert verify(root)[0] == 1
    copy = write_files(tmp_path / "copy", {"node_modules/new/index.js": ""})
    HandedOn(root).take({"node_modules": [copy / "node_modules"]}, copy)
    assert verify(root)[0] == 0
    assert not (root / "node_modules/new").exists()
