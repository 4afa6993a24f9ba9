"""An edit may remove bookkeeping. Whatever else it removes is still in the file afterwards."""

from datetime import date

import pytest

from gsd_tui.layouts.gsd.edits.rewriting import rewrite
from gsd_tui.model.errors import SpecGap
from gsd_tui.store.change import Change
from gsd_tui.store.files import ProjectFiles
from tests.layouts.gsd.sample_project import (
    CATALOG_VERIFIED,
    ROADMAP,
    STATE,
    ailments,
    close,
    complete,
    do,
    status_of,
    text,
    write_sample,
)
from tests.support import gsd

PATH = ".planning/STATE.md"


def replaced(root, old, new="Status: Ready to plan", line_end="\n"):
    write_sample(root, {"STATE.md": f"# State\n\n{old}\n".replace("\n", line_end)})
    change = Change(ProjectFiles(root))
    rewrite(change, PATH, lambda _: f"# State\n\n{new}\n".replace("\n", line_end))
    return change.read(PATH)


@pytest.mark.parametrize(
    "old",
    [
        "Status: Phase complete — ready for verification",
        "Phase: 01 (catalog) — EXECUTING",
        "**Current focus:** Phase 2 — Loans",
        "Last activity: 2026-03-02 -- Phase 03 execution started",
        "Stopped at: Completed 01-02-PLAN.md",
        "Resume file: .planning/phases/01-catalog/01-CONTEXT.md",
        'last_updated: "2026-03-02T09:00:00.000Z"',
    ],
)
def test_bookkeeping_goes_without_a_trace(tmp_path, old):
    assert replaced(tmp_path, old) == "# State\n\nStatus: Ready to plan\n"


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "old",
    [
        "Status: Blocked",
        "Phase: 1 (Catalog) — do not deploy",
        "Status: ждём ответа клуба",
        "Status: 等待审核",
        "Resume file: .planning/phases/01-catalog/my-notes.md",
        "Status: the club must agree before it is\nready to plan",
    ],
)
def test_any_other_words_are_quoted_whole(tmp_path, old, line_end):
    quotation = "".join(f"> {line}\n" for line in old.split("\n"))
    kept = f"# State\n\nStatus: Ready to plan\n\n## Earlier Notes\n\nUntil {date.today()}:\n\n{quotation}"
    assert replaced(tmp_path, old, line_end=line_end) == kept.replace("\n", line_end)


def test_words_that_their_line_keeps_are_not_repeated(tmp_path):
    new = "- [x] Ask Ann (completed 2026-01-02)"
    assert replaced(tmp_path, "- [ ] Ask Ann", new) == f"# State\n\n{new}\n"


def test_a_quotation_opens_no_comment_or_fold(tmp_path):
    assert "<" not in replaced(tmp_path, "Status: see <!-- and <details> here")


def test_a_file_in_conflict_is_refused(tmp_path):
    with pytest.raises(SpecGap, match="merge-conflict markers at line 3"):
        replaced(tmp_path, "<<<<<<< HEAD\nStatus: a\n=======\nStatus: b\n>>>>>>> theirs")


def test_a_status_stays_while_its_phase_runs_and_is_kept_afterwards(tmp_path):
    warning = "Status: Do not deploy before Friday\n"
    write_sample(tmp_path, {"STATE.md": STATE.replace("Status: Ready to execute\n", warning)})
    complete(tmp_path, "01-01")
    assert f"Plan: 2 of 2\n{warning}" in text(tmp_path, "STATE.md")
    write_sample(tmp_path, CATALOG_VERIFIED | {"STATE.md": text(tmp_path, "STATE.md")})
    close(tmp_path, "1")
    assert "\nStatus: Ready to execute\n" in text(tmp_path, "STATE.md")
    assert text(tmp_path, "STATE.md").endswith(f"> {warning}")


def test_a_wrapped_status_in_the_roadmap_is_not_cut_in_half(tmp_path):
    status = "**Status**: On hold until the\nclub has met in March\n"
    write_sample(
        tmp_path, {"ROADMAP.md": ROADMAP.replace("**Goal:** Members borrow", f"{status}**Goal:** Members borrow")}
    )
    do(tmp_path, "settle", "2", "skip")
    assert f"**Status**: Deferred ({date.today()})\n**Goal:**" in text(tmp_path, "ROADMAP.md")
    assert text(tmp_path, "ROADMAP.md").endswith("> **Status**: On hold until the\n> club has met in March\n")
    assert status_of(tmp_path).project.phase("2").dropped


@pytest.mark.external
@pytest.mark.parametrize("label", ["Status:", "**Status:**"])
def test_gsd_reads_no_quotation_as_the_present(tmp_path, label):
    state = STATE.replace("Status: Ready to execute", f"{label} Paused until Ann is back")
    roadmap = ROADMAP.replace("| 0/2 | Not started |", "| 0/2 | Blocked by the club |")
    close(write_sample(tmp_path, CATALOG_VERIFIED | {"STATE.md": state, "ROADMAP.md": roadmap}), "1")
    assert "> | 1. Catalog" in text(tmp_path, "ROADMAP.md") and "Ann" in text(tmp_path, "STATE.md")
    assert gsd(tmp_path, "state", "json")["status"] == "executing"
    assert [phase["number"] for phase in gsd(tmp_path, "roadmap", "analyze")["phases"]] == ["1", "2"]
    assert ailments(tmp_path) == set()
