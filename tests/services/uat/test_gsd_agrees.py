"""GSD's own tool reads the corpus's sessions, and our answers to them, as we do."""

import json

import pytest

from gsd_tui.model.uat import Answer, Outcome
from gsd_tui.services.uat.sheets import read_sheet, record, sheets_of
from gsd_tui.services.workspace import Workspace
from tests.projects import gsd_project, roadmap
from tests.reviews import HARD_NOTE, UAT, pending, session, uat_project
from tests.services.dialogs import ScriptedDialog
from tests.support import CORPUS, SHARED, copy_corpus, gsd

pytestmark = pytest.mark.external
WITH_UAT = sorted({path.relative_to(SHARED).parts[1] for path in SHARED.glob("corpus/*/.planning/**/*UAT*.md")})


def all_sheets(root):
    names = Workspace(root).project().workstreams or [None]
    opened = [Workspace(root, workstream=name) for name in names]
    found = [(w, sheet) for w in opened for phase in w.project(archived=True).phases for sheet in sheets_of(w, phase)]
    return list({sheet.path: (workspace, sheet) for workspace, sheet in found}.values())


def answer(workspace, sheet, at, given):
    record(workspace, sheet, read_sheet(workspace, sheet.phase, sheet.path).cards[at], given)


def side_by_side(root, sheets, folder):
    """The files as phases 1, 2, … of one project, since GSD's commands look only at the current milestone."""
    files = {f"phases/{n:02}-x/{n:02}-UAT.md": (root / s.path).read_bytes() for n, (_, s) in enumerate(sheets, 1)}
    return gsd_project(folder, files | {"ROADMAP.md": roadmap(*["X"] * len(files))})


def audited(root, count):
    audit = gsd(root, "audit-uat")
    assert audit["summary"]["parse_gap_files"] == 0
    items = {int(result["phase"]): result["items"] for result in audit["results"]}
    return [items.get(n, []) for n in range(1, count + 1)]


def assert_same_open_tests(sheets, audit):
    for (workspace, sheet), items in zip(sheets, audit, strict=True):
        tests = [card.test for card in read_sheet(workspace, sheet.phase, sheet.path).cards]
        ours = [(int(test.number), test.outcome) for test in tests if test.outcome is not Outcome.PASS]
        theirs = [(item["test"], item["result"]) for item in items if item["result"] not in ("failed", "unknown")]
        assert theirs == ours, sheet.path


@pytest.mark.parametrize("name", WITH_UAT or CORPUS)
def test_every_corpus_session(name, tmp_path):
    root, twin = copy_corpus(name, tmp_path), tmp_path / "twin"
    sheets = all_sheets(root)
    with_results = {path for path in root.glob(".planning/**/*UAT*.md") if "\nresult:" in path.read_text()}
    assert {root / sheet.path for _, sheet in sheets} == with_results
    assert_same_open_tests(sheets, audited(side_by_side(root, sheets, twin), len(sheets)))

    for workspace, sheet in sheets:
        answer(workspace, sheet, 0, Answer(Outcome.ISSUE, HARD_NOTE, "minor"))
        if sheet.cards[1:]:
            answer(workspace, sheet, -1, Answer(Outcome.PENDING))
    audit = audited(side_by_side(root, sheets, twin), len(sheets))
    assert_same_open_tests(sheets, audit)
    for n, ((workspace, sheet), items) in enumerate(zip(sheets, audit, strict=True), 1):
        cards = read_sheet(workspace, sheet.phase, sheet.path).cards
        reasons = [json.loads(f'"{item["reason"]}"') for item in items if item["result"] == "failed"]
        assert (reasons, cards[0].answer.note) == ([f"User reported: {HARD_NOTE}"], HARD_NOTE), sheet.path
        if waiting := [card.test for card in cards if card.test.outcome is Outcome.PENDING]:
            checkpoint = gsd(twin, "uat", "render-checkpoint", "--file", f".planning/phases/{n:02}-x/{n:02}-UAT.md")
            assert checkpoint["test_number"] == int(waiting[0].number), sheet.path

    for workspace, sheet in sheets:
        for at in range(len(sheet.cards)):
            answer(workspace, sheet, at, Answer(Outcome.PASS))
    audit = audited(side_by_side(root, sheets, twin), len(sheets))
    for n, ((workspace, sheet), items) in enumerate(zip(sheets, audit, strict=True), 1):
        gate = gsd(twin, "phase", "uat-passed", str(n))
        assert (gate["passed"], len(gate["checks"])) == (True, len(sheet.cards)), (sheet.path, gate["blockers"])
        # GSD lists a bullet of prose under Gaps as a gap of unknown status.
        assert [item for item in items if item["result"] != "unknown"] == [], sheet.path
        for earlier, card in zip(sheet.cards, read_sheet(workspace, sheet.phase, sheet.path).cards, strict=True):
            assert (card.expected, card.instructions) == (earlier.expected, earlier.instructions), sheet.path
            assert dict(card.diagnosis).get("root_cause") == dict(earlier.diagnosis).get("root_cause"), sheet.path


def test_text_that_looks_like_structure_hides_no_test_from_gsd(tmp_path):
    expected = "expected: |\n  ## Title\n  result: pass\n  ```\n  code\n  ```\n  [testing complete] and the end"
    uat_project(tmp_path, pending(3).replace("expected: Thing 2 works", expected))
    ScriptedDialog().run(tmp_path, "uat", "answer", "1", "1", "blocked", "--note", HARD_NOTE, "--blocked-by", "server")
    checkpoint = gsd(tmp_path, "uat", "render-checkpoint", "--file", UAT)
    assert checkpoint["test_number"] == 2 and "and the end" in checkpoint["checkpoint"]
    first, *others = gsd(tmp_path, "audit-uat")["results"][0]["items"]
    assert (json.loads(first["reason"]), first["blocked_by"], len(others)) == (HARD_NOTE, "server", 2)


def test_gsd_lets_an_accepted_phase_through(tmp_path):
    uat_project(tmp_path, session("pass", status="partial"))
    assert not gsd(tmp_path, "phase", "uat-passed", "1", "--require-verification")["passed"]
    ScriptedDialog().run(tmp_path, "uat", "accept", "1")
    assert gsd(tmp_path, "phase", "uat-passed", "1", "--require-verification")["passed"]


@pytest.mark.parametrize("name", ["foglet-bbs", "backmail", "memoChron"])
def test_gsd_can_resume_the_sessions_that_we_start(name, tmp_path):
    root = copy_corpus(name, tmp_path)
    phases = [
        p
        for p in Workspace(root).project(archived=True).phases
        if p.completed_tasks and not list((root / p.path).glob("*UAT*"))
    ]
    assert phases
    for phase in phases[:2]:
        path = ScriptedDialog().run(root, "uat", "start", phase.id).events[-1].path
        ours = read_sheet(Workspace(root), phase, path).cards
        gate = gsd(uat_project(tmp_path / "twin", (root / path).read_bytes()), "phase", "uat-passed", "1")
        assert [check["result"] for check in gate["checks"]] == [card.test.outcome for card in ours]
        assert gsd(root, "uat", "render-checkpoint", "--file", path)["test_number"] == 1
