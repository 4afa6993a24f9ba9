"""Which requirements a finished plan or phase ticks, and which a shipped milestone leaves."""

import pytest

from gsd_tui.layouts.gsd.edits.requirements import COMPLETE, with_status
from gsd_tui.layouts.gsd.requirements import Requirements
from tests.layouts.gsd.sample_project import (
    CATALOG_VERIFIED,
    LOANS_VERIFIED,
    REQUIREMENTS,
    ROADMAP,
    close,
    do,
    text,
    write_finished_sample,
    write_sample,
)


def ticked(root):
    return [found.id for found in Requirements(text(root, "REQUIREMENTS.md")).all if found.ticked]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Not started", "Complete"),
        ("⬜ Pending", "Complete"),
        ("✅ Done (01-01)", "✅ Done (01-01)"),
        ("Partial", None),
    ],
)
def test_a_row_in_other_words(before, after):
    file = "- [{}] **A-1**: x\n\n| Requirement | Phase | Status |\n|---|---|---|\n| A-1 | 1 | {} |\n"
    assert with_status(file.format(" ", before), ["A-1"], COMPLETE) == file.format(
        "x" if after else " ", after or before
    )


def test_a_requirement_of_two_phases_waits_for_the_second(tmp_path):
    shared = REQUIREMENTS.replace("| CAT-02 | Phase 1 |", "| CAT-02 | Phase 1, Phase 2 |")
    roadmap = ROADMAP.replace("**Requirements**: LOAN-01", "**Requirements**: LOAN-01, CAT-02")
    write_sample(tmp_path, CATALOG_VERIFIED | LOANS_VERIFIED | {"REQUIREMENTS.md": shared, "ROADMAP.md": roadmap})
    (tmp_path / ".planning/phases/02-loans/02-VERIFICATION.md").rename(tmp_path / "later")
    close(tmp_path, "1")
    assert ticked(tmp_path) == ["CAT-01"]
    (tmp_path / "later").rename(tmp_path / ".planning/phases/02-loans/02-VERIFICATION.md")
    close(tmp_path, "2")
    assert ticked(tmp_path) == ["CAT-01", "CAT-02", "LOAN-01"]


def test_the_next_milestones_requirements_are_no_finding_and_outlive_shipping_and_opening(tmp_path):
    planned = "### 📋 v1.1 Fees (Planned)\n\n### Phase 3: Fines\n\n**Requirements**: FEE-01\n\n## Progress"
    later = "## v1.1 Requirements\n\n- [ ] **FEE-01**: A fine is due\n- [ ] **FEE-02**: No phase yet\n\n## v2 Req"
    files = {
        "ROADMAP.md": ROADMAP.replace("## Progress", planned),
        "REQUIREMENTS.md": REQUIREMENTS.replace("## v2 Req", later),
    }
    do(write_finished_sample(tmp_path, files), "complete-milestone", "v1.0", "--yes")
    do(tmp_path, "new-milestone", "v1.1", "--requirement", "Waive it")
    kept = text(tmp_path, "REQUIREMENTS.md")
    assert {found.id for found in Requirements(kept).all} == {"FEE-01", "FEE-02", "PIC-01", "REQ-01"}
    assert "## v1 Requirements" not in kept and kept.count("## v1.1 Requirements") == 1
    assert "- [x] **CAT-01**" in text(tmp_path, "milestones/v1.0-REQUIREMENTS.md")


def test_ids_with_two_numbers_are_ticked_with_their_phase(tmp_path):
    files = {"REQUIREMENTS.md": REQUIREMENTS, "ROADMAP.md": ROADMAP}
    write_sample(tmp_path, CATALOG_VERIFIED | {name: old.replace("CAT-", "CAT-1-") for name, old in files.items()})
    close(tmp_path, "1")
    assert ticked(tmp_path) == ["CAT-1-01", "CAT-1-02"]
