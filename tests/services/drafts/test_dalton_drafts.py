import pytest

from gsd_tui.model.actions.phases import RefreshRoadmap
from tests.services.drafts.drafting import done, edit, phases, refused, spec, task, tasks
from tests.support import write_files

ROADMAP = """\
# Shed

My own words.

## Phase 1: Base

## Phase 2: Catalog

Active Phase: [Catalog](planning/phases/phase_02.md)

## Completed Phases

- [Phase 1 — Base](planning/archive/phase_1.md)
"""
CHECKLIST = """\
# Phase 2 – Catalog

## Active Tasks

- [ ] p2-2 "Search"

Acceptance:
- Finds drills

## Completed ✓

- [x] p2-7 "List" (2026-01-02)

## Risks & Mitigations

Mine.
"""
PHASE = "planning/phases/phase_02.md"


@pytest.fixture
def root(tmp_path):
    files = {"planning/roadmap.md": ROADMAP, PHASE: CHECKLIST, "planning/archive/phase_1.md": "# Phase 1 – Base\n"}
    return write_files(tmp_path, {path: text.replace("\n", "\r\n") for path, text in files.items()})


def test_replanning_keeps_every_line_and_numbers_on(root):
    before = (root / PHASE).read_bytes()
    guidance = task("Sort", "Files: src/lib/a.ts", "Priority: high", "Notes: by name") + "- search\n  - Ignores case"
    assert f"APPLIED {PHASE}" in done(root, "plan-phase", "--apply", "--guidance", guidance).markers
    assert tasks(root, "2") == [
        ("p2-2", "Search", "pending"),
        ("p2-7", "List", "completed"),
        ("p2-8", "Sort", "pending"),
    ]
    assert spec(root, "p2-2").acceptance == ("Finds drills", "Ignores case")
    assert (spec(root, "p2-8").files, spec(root, "p2-8").objective) == (("src/lib/a.ts",), "by name")
    after = iter((root / PHASE).read_bytes().split(b"\r\n"))
    assert all(line in after for line in before.split(b"\r\n"))
    assert (root / f"{PHASE}.bak").read_bytes() == before


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [
        ('- [x] p2-7 "List" (2026-01-02)', "", "the draft drops the completed task p2-7"),
        ('p2-7 "List"', 'p2-7 "Other"', "the draft changes the completed task p2-7"),
        ("- [ ] p2-2", "- [x] p2-2", "the draft calls p2-2 completed, which it is not"),
        ("p2-8", "p2-2", "duplicate task id p2-2"),
    ],
)
def test_a_draft_cannot_rewrite_history(root, old, new, error):
    done(root, "plan-phase", "--guidance", task("Sort"))
    edit(root / "planning/.drafts/phase_2.md", old, new)
    assert refused(root, "plan-phase", "--apply").error.startswith(error)


def test_a_roadmap_update_keeps_the_words_and_a_backup(root):
    before = (root / "planning/roadmap.md").read_bytes()
    done(root, "synthesize-roadmap", "--apply", "--guidance", "Loans")
    assert phases(root) == [("1", "Base"), ("2", "Catalog"), ("3", "Loans")]
    assert "My own words." in (root / "planning/roadmap.md").read_text()
    assert (root / "planning/roadmap.md.bak").read_bytes() == before


def test_a_completed_phase_is_never_dropped(root):
    done(root, "synthesize-roadmap", "--guidance", "Loans")
    edit(root / "planning/.drafts/roadmap_preview.md", "## Phase 1: Base", "")
    assert refused(root, "synthesize-roadmap", "--apply").error == "the draft drops phase 1, which is complete"


def test_links_follow_the_sections_as_they_were_edited(tmp_path):
    done(tmp_path, "synthesize-roadmap", "--guidance", "Catalog\nLoans", layout="dalton")
    preview = tmp_path / "planning/.drafts/roadmap_preview.md"
    edit(preview, "### Phase 1 — Catalog", "### Phase 1 — Tools")
    edit(preview, "### Phase 2 — Loans", "")
    done(tmp_path, "synthesize-roadmap", "--apply")
    assert phases(tmp_path) == [("1", "Tools")]
    assert "Catalog" not in (tmp_path / "planning/roadmap.md").read_text()


def test_which_phases_can_be_planned(root):
    assert refused(root, "plan-phase", "1", "--force").error == "phase 1 is closed and archived"
    refused(root, "plan-phase", "../2", status=2)
    refused(root, "plan-phase", "2", "--gaps", status=2)
    assert RefreshRoadmap() in done(root, "plan-phase", "5", "--apply", "--guidance", task("Later")).offers
    assert tasks(root, "5") == [("p5-1", "Later", "pending")]
