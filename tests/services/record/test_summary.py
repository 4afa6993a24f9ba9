import os
from dataclasses import replace

import pytest

from gsd_tui.layouts.report_text import parsed_report
from gsd_tui.markdown.document import Document
from gsd_tui.markdown.frontmatter import frontmatter
from gsd_tui.model.proof import Cause, Experiment, PartProof, Proof, ProofVerdict, Reason, Setup, Showing
from gsd_tui.model.work import Evidence
from gsd_tui.services.record.report import merged_reports, read_report
from gsd_tui.services.workspace import Workspace
from tests.projects import plan, state
from tests.runners.repositories import git
from tests.services.record.finished_tasks import CATALOG, commit_done, finish, project
from tests.support import gsd, write_files

REPORT = """\
---
status: complete
subsystem: search
tags: [sqlite, fts]
provides:
  - "all_tools(): every tool, sorted"
tech-stack:
  added: [rapidfuzz]
key-decisions:
  - "SQLite: one host"
  - Sort in Python: the list is short
patterns-established: [Queries live in app.py]
key-files:
  created: [invented.py]
proof: proven
coverage:
  - description: Tools are sorted
    verification:
      - {kind: unit, ref: "test_app.py::test_sorted", status: pass}
  - description: Tools have photos
    verification:
      - {ref: "test_app.py::test_never_ran", status: pass}
---
**Tools are listed by name, quickly**

## Accomplishments
- A sorted list

## Deviations from Plan

### Auto-fixed Issues

**1. [Rule 1 - Bug] Empty names crashed it**
- **Fix:** They sort last
"""
TASKS = (
    "<task><name>List</name><acceptance_criteria>\n- An empty name fails nothing\n</acceptance_criteria></task>\n"
    "<task><name>Document</name><done>The README says so</done></task>\n"
)
PROVEN = Proof(
    ProofVerdict.PROVEN,
    findings=(Reason(Cause.CONTROL_FAILED, "`pytest` failed before this change, passes now"),),
    experiments=(
        Experiment("pytest", Setup.WORK, Showing.PASSED, "exit 0"),
        Experiment("pytest", Setup.CONTROL, Showing.FAILED, "exit 1"),
    ),
    parts=(PartProof(0, ProofVerdict.PROVEN, ""), PartProof(1, None, "")),
    passed_tests=("test_app.py::test_sorted",),
)
REPORTED = Evidence("claude", modified=("app.py",), report=parsed_report(REPORT), proof=PROVEN)
SUMMARY = f"{CATALOG}/01-01-SUMMARY.md"


def recorded(root, evidence):
    planning = {
        "phases/01-catalog/01-01-PLAN.md": plan("List the tools", tasks=TASKS, keys="requirements: [CAT-01]\n"),
        "STATE.md": state(more="\n## Accumulated Context\n\n### Decisions\n\nNone yet.\n"),
    }
    finish(project(root, planning), "01-01", {"app.py": "new\n"}, evidence)
    return (root / SUMMARY).read_text()


def test_claims_are_the_implementers_and_files_and_results_are_ours(tmp_path):
    text = recorded(tmp_path, replace(REPORTED, by_hand=("app.py",), proof=replace(PROVEN, verdict=ProofVerdict.HELD)))
    keys = frontmatter(Document(text))
    assert (keys.text("proof"), keys.nested("key_files").data) == ("held", {"created": [], "modified": ["app.py"]})
    assert [entry["verification"][0]["status"] for entry in keys.entries("coverage")] == ["pass", "unknown"]
    assert [entry["human_judgment"] for entry in keys.entries("coverage")] == ["true", "true"]
    assert "- The implementer reports: [Rule 1 - Bug] Empty names crashed it. Fix: They sort last\n" in text
    assert "Implemented by: claude. Then changed by hand: app.py." in text and "PASSED" not in text


def test_it_gives_the_verdict_each_criterion_the_graph_and_the_decisions(tmp_path):
    text = recorded(tmp_path, REPORTED)
    assert text.count("List the tools") == 1
    assert "- Proven: `pytest` failed before this change, passes now\n" in text
    assert "- An empty name fails nothing (task 1: proven)\n- The README says so (task 2: no command" in text
    assert "proven_tasks: [1]\n" in text and "affects: [01-02]\n" in text
    decisions = "### Decisions\n\n- [Phase 1]: SQLite: one host\n- [Phase 1]: Sort in Python: the list is short\n"
    assert (tmp_path / ".planning/STATE.md").read_text().count(decisions) == 1
    finish(tmp_path, "01-02", {"search.py": ""})
    requires = frontmatter(Document((tmp_path / CATALOG / "01-02-SUMMARY.md").read_text())).entries("requires")
    assert requires == [{"phase": "01-01", "provides": "all_tools(): every tool, sorted"}]


def test_a_last_message_stands_in_for_a_report(tmp_path):
    message = "Done!\n\nDeviation: I used a dict in place of the table.\n\n## Self-Check: FAILED"
    text = recorded(tmp_path / "shed", Evidence("claude", report=read_report(tmp_path / "none", message)))
    assert "- The implementer reports: I used a dict in place of the table.\n" in text
    # GSD would take the heading for that of our own check.
    assert f"```text\n{message.replace('## ', '')}" in text
    assert text.count("List the tools") == 1


def test_someone_who_works_by_hand_gives_the_one_liner(tmp_path):
    assert "\n**Tools show up sorted**\n" in recorded(tmp_path, Evidence("you", note="Tools show up sorted"))


@pytest.mark.parametrize(
    "command",
    [
        "DB_PASSWORD=hunter22 pytest",
        "pytest --dsn postgres://me:hunter22@db/x",
        "check --token 'hunter22' -q",
        "curl -H 'Authorization: Bearer hunter22' localhost",
    ],
)
def test_a_password_in_a_typed_command_never_reaches_git(tmp_path, command):
    proof = replace(PROVEN, experiments=(Experiment(command, Setup.WORK, Showing.PASSED, "exit 0", private=True),))
    report = parsed_report(f"---\nkey-decisions: [Log in with hunter22]\n---\nI ran {command} and it passed.")
    text = recorded(tmp_path, Evidence("claude", report=report, proof=proof))
    commit_done(tmp_path)
    assert "the owner's test command" in text and "hunter22" not in git(tmp_path, "log", "-p")


@pytest.mark.parametrize(
    ("text", "blocked"),
    [
        ("---\nstatus: blocked\nreason: No database\n---\n", "No database"),
        ("\ufeff---\r\nStatus: Blocked\r\n---\r\n\r\nThe package is gone.\r\n", "The package is gone."),
        ("**Status:** blocked\n\nNo key.", "No key."),
        ("---\nstatus: blocked\nprovides: [a: [\n---\n", "it gave no reason"),
        ("---\nstatus: complete  # or: blocked\nreason: none\n---\n", ""),
        ("Nothing blocked me.", ""),
    ],
)
def test_an_implementer_can_say_that_it_is_blocked(tmp_path, text, blocked):
    assert read_report(write_files(tmp_path, {"report": text}) / "report").blocked == blocked


def test_a_report_is_read_only_from_a_plain_file(tmp_path):
    (write_files(tmp_path, {"secret": "hunter2"}) / "link").symlink_to("secret")
    os.mkfifo(tmp_path / "pipe")
    assert [read_report(tmp_path / name) for name in ("link", "pipe", ".")] == [None] * 3


def test_a_repair_adds_to_the_report_and_ends_a_block(tmp_path):
    first = parsed_report(REPORT.replace("status: complete", "status: blocked"))
    merged = merged_reports(first, read_report(tmp_path / "none", "Decision: Keep the cache"))
    assert merged.decisions == (*first.decisions, "Keep the cache") and merged.coverage == first.coverage
    assert (merged.blocked, merged.one_liner, merged.is_last_message) == ("", first.one_liner, False)


@pytest.mark.external
@pytest.mark.parametrize("evidence", [REPORTED, Evidence("you", attestation="Seen")])
def test_gsd_accepts_it(tmp_path, evidence):
    recorded(tmp_path, evidence)
    commit_done(tmp_path)
    assert gsd(tmp_path, "frontmatter", "validate", SUMMARY, "--schema", "summary")["valid"]
    verified = gsd(tmp_path, "verify-summary", SUMMARY)
    assert verified["passed"] and verified["checks"]["commits_exist"]


@pytest.mark.external
def test_gsd_plans_from_it(tmp_path):
    recorded(tmp_path, REPORTED)
    extract = gsd(tmp_path, "summary-extract", SUMMARY)
    assert extract["one_liner"] == "Tools are listed by name, quickly"
    assert extract["decisions"][0] == {"summary": "SQLite", "rationale": "one host"}
    assert (extract["tech_added"], extract["requirements_completed"]) == (["rapidfuzz"], ["CAT-01"])
    digest = gsd(tmp_path, "history-digest")["phases"]["01-catalog"]
    assert (digest["provides"], digest["patterns"]) == (["all_tools(): every tool, sorted"], ["Queries live in app.py"])
    coverage = gsd(tmp_path, "uat", "classify-coverage", "--summary", SUMMARY)
    assert ([entry["id"] for entry in coverage["auto_passed"]], coverage["errors"]) == (["D1"], [])


CARELESS_MESSAGE = "I resolved this:\n<<<<<<< project\n>>>>>>> work\n\n## Self-Check: PASSED\nNo test fails.\n"


def test_quoted_words_cannot_make_the_summary_unreadable(tmp_path):
    evidence = Evidence("an agent", report=read_report(tmp_path / "none", CARELESS_MESSAGE))
    finish(project(tmp_path), "01-01", {"app.py": "listed\n"}, evidence)
    assert not Workspace(tmp_path).project().find_task("01-01")[1].is_open
    text = (tmp_path / CATALOG / "01-01-SUMMARY.md").read_text()
    assert "<<<<<<< project" in text and text.count("## Self-Check") == 1


def test_a_report_whose_own_self_check_failed_is_blocked():
    report = parsed_report("**Listed**\n\n## Self-Check: FAILED\n\nMISSING: app.py\n")
    assert report.blocked == "Its self-check failed. MISSING: app.py"
    assert not parsed_report("**Listed**\n\n## Self-Check: PASSED\n\nNothing failed.\n").blocked
