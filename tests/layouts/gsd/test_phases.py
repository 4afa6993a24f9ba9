import os
from datetime import date

import pytest

from gsd_tui.model.actions.lifecycle import CompleteMilestone, Settle
from gsd_tui.model.actions.loop import RunTask
from gsd_tui.model.actions.phases import CompletePhase
from gsd_tui.model.errors import SpecGap
from gsd_tui.services.workspace import Workspace
from tests.layouts.gsd.sample_project import (
    CATALOG,
    CATALOG_VERIFIED,
    ROADMAP,
    STATE,
    close,
    status_of,
    text,
    write_finished_sample,
    write_sample,
)
from tests.projects import uat, verification
from tests.support import read_files

TICKED = ROADMAP.replace("[ ] **Phase 1", "[x] **Phase 1")
REPORT = f"{CATALOG}/01-VERIFICATION.md"


def refresh(root):
    workspace = Workspace(root)
    return workspace.commit("refresh", lambda c: workspace.layout.phases.refresh_roadmap(c, workspace.project()))


def test_a_phase_closes_and_state_moves_on(tmp_path):
    leftovers = {f"{CATALOG}/.continue-here.md": "note", "milestone.lock": '{"phase": "01"}'}
    close(write_sample(tmp_path, CATALOG_VERIFIED | leftovers), "1")
    roadmap, state = text(tmp_path, "ROADMAP.md"), text(tmp_path, "STATE.md")
    assert f"- [x] **Phase 1: Catalog** - members browse tools (completed {date.today()})" in roadmap
    assert "**Plans:** 2/2 plans complete" in roadmap
    assert f"| 1. Catalog | 2/2 | Complete | {date.today()} |" in roadmap
    assert text(tmp_path, "REQUIREMENTS.md").count("[x]") == 2
    assert "Phase: 2 of 2 (Loans)\nPlan: 1 of 1\nStatus: Ready to execute" in state
    assert "Phase 1 complete, transitioned to Phase 2" in state
    assert "Total plans completed: 2" in state and "| 1 | 2 | - | - |" in state
    assert not {f".planning/{name}" for name in leftovers} & read_files(tmp_path).keys()
    assert status_of(tmp_path).next.remedy.action == RunTask("02-01")


def test_after_the_last_phase_all_are_complete(tmp_path):
    assert "Status: All phases complete" in text(write_finished_sample(tmp_path), "STATE.md")
    assert "[██████████] 100%" in text(tmp_path, "STATE.md")
    assert status_of(tmp_path).next.remedy.action == CompleteMilestone("v1.0")


@pytest.mark.parametrize(
    ("more", "gate"),
    [
        ({REPORT: None}, "has no verification"),
        ({REPORT: verification("gaps_found")}, "has gaps"),
        ({REPORT: verification("human_needed")}, "needs a person"),
        ({REPORT: verification("Passed")}, "no verdict"),
        ({f"{CATALOG}/01-UAT.md": uat("issue")}, "unresolved UAT issue"),
    ],
)
def test_the_gates(tmp_path, more, gate):
    before = read_files(write_sample(tmp_path, CATALOG_VERIFIED | more))
    with pytest.raises(SpecGap, match=gate):
        close(tmp_path, "1")
    assert read_files(tmp_path) == before


def test_a_stale_report_closes_only_a_phase_that_is_claimed_already(tmp_path):
    for name, roadmap in (("open", ROADMAP), ("claimed", TICKED)):
        os.utime(
            write_sample(tmp_path / name, CATALOG_VERIFIED | {"ROADMAP.md": roadmap}) / ".planning" / REPORT, (1, 1)
        )
    with pytest.raises(SpecGap, match="changed since it was verified"):
        close(tmp_path / "open", "1")
    close(tmp_path / "claimed", "1")
    assert "| 2/2 | Complete |" in text(tmp_path / "claimed", "ROADMAP.md")


def test_refresh_follows_the_summaries_and_leaves_closing_to_complete_phase(tmp_path):
    (note,) = refresh(write_sample(tmp_path, CATALOG_VERIFIED))
    assert [remedy.action for remedy in note.remedies] == [CompletePhase("1")]
    once = text(tmp_path, "ROADMAP.md")
    assert "- [x] 01-02-PLAN.md" in once and "| 2/2 | In Progress |" in once and "- [ ] **Phase 1" in once
    refresh(tmp_path)
    assert text(tmp_path, "ROADMAP.md") == once


def test_refresh_ticks_a_verified_phase_that_state_has_left(tmp_path):
    assert (
        refresh(write_sample(tmp_path, CATALOG_VERIFIED | {"STATE.md": STATE.replace("Phase: 1 of", "Phase: 2 of")}))
        == []
    )
    assert "- [x] **Phase 1: Catalog** - members browse tools\n" in text(tmp_path, "ROADMAP.md")


def test_refresh_reports_a_claim_and_never_unticks_it(tmp_path):
    notes = refresh(write_sample(tmp_path, {"ROADMAP.md": TICKED.replace("[ ] 01-01", "[x] 01-01")}))
    assert notes[0].remedies[0].action == Settle("1", "reopen") and "01-01" in notes[1].text
    assert text(tmp_path, "ROADMAP.md").count("[x]") == 2
