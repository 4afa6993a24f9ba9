from datetime import date

import pytest

from gsd_tui.model.actions.lifecycle import NewMilestone
from gsd_tui.model.errors import IoViolation, SpecGap, UsageError
from tests.layouts.gsd.sample_project import (
    CATALOG,
    CATALOG_VERIFIED,
    LOANS,
    REQUIREMENTS,
    ROADMAP,
    STATE,
    do,
    status_of,
    text,
    write_finished_sample,
    write_sample,
)
from tests.projects import summary, uat, verification
from tests.services.dialogs import ScriptedDialog
from tests.support import read_files, run_cli, write_files

UNFINISHED = CATALOG_VERIFIED | {
    f"{CATALOG}/01-UAT.md": uat("pass", "[pending]", "issue"),
    "REQUIREMENTS.md": REQUIREMENTS.replace("[ ] **CAT", "[x] **CAT").replace(
        "\n## v2", "- [ ] **FEE-01**: Fees\n\n## v2"
    ),
}
FINDINGS = [
    "Phase 1 has 1 open UAT test",
    "Phase 1 has an unresolved UAT issue: Check 3",
    "Phase 2 has 1 open plan: 02-01",
    "Phase 2 has no verification",
    "LOAN-01 is not ticked: A member borrows one",
    "FEE-01 is covered by no phase: Fees",
]


def test_a_milestone_ships_in_one_write_that_can_be_undone(tmp_path):
    extras = {f"{CATALOG}/shots/a.png": b"\0\xff", f"{CATALOG}/.env.example": "A=1", "phases/999.1-photos/.gitkeep": ""}
    before = read_files(
        write_finished_sample(
            tmp_path, extras | {"MILESTONES.md": "# Milestones\n\n## v0.9 Old (Shipped: 2025-01-01)\n"}
        )
    )
    do(tmp_path, "complete-milestone", "1.0", "--yes")
    after = read_files(tmp_path)
    for path, data in before.items():
        if path.startswith((".planning/phases/01", ".planning/phases/02")):
            assert path not in after and after[path.replace("phases/", "milestones/v1.0-phases/")] == data
    assert [path.name for path in (tmp_path / ".planning/phases").iterdir()] == ["999.1-photos"]
    assert after[".planning/milestones/v1.0-ROADMAP.md"] == before[".planning/ROADMAP.md"]
    assert after[".planning/milestones/v1.0-REQUIREMENTS.md"].endswith(before[".planning/REQUIREMENTS.md"])
    assert ".planning/REQUIREMENTS.md" not in after
    entry = f"# Milestones\n\n## v1.0 Lending (Shipped: {date.today()})\n\n"
    entry += "**Phases completed:** 2 phases, 3 plans, 3 tasks\n"
    assert text(tmp_path, "MILESTONES.md").startswith(entry) and "- Built\n\n---\n\n## v0.9" in text(
        tmp_path, "MILESTONES.md"
    )
    roadmap = text(tmp_path, "ROADMAP.md")
    assert (
        f"<summary>✅ v1.0 Lending (Phases 1-2) — SHIPPED {date.today()}</summary>\n\n- [x] Phase 1: Catalog" in roadmap
    )
    assert "### Phase 1" not in roadmap and "### Phase 999.1" in roadmap and "\n\n\n" not in roadmap
    found = status_of(tmp_path)
    assert [(p.id, p.archived, p.state) for p in found.project.phases[:2]] == [(n, True, "complete") for n in "12"]
    assert (found.next.remedy.action, found.inbox, found.problems) == (NewMilestone(), [], [])
    do(tmp_path, "undo")
    assert read_files(tmp_path) == before


def test_the_audit_names_each_finding_and_stops(tmp_path):
    before = read_files(write_sample(tmp_path, UNFINISHED))
    result = run_cli(tmp_path, "complete-milestone", "v1.0", "--yes")
    *found, marker = result.stdout.splitlines()
    assert [line.rpartition(" (")[0] for line in found] == FINDINGS
    assert (result.returncode, marker) == (3, "SPEC_GAP the audit of v1.0 has 6 findings")
    assert read_files(tmp_path) == before


def test_without_a_yes_the_findings_are_a_question(tmp_path):
    before = read_files(write_sample(tmp_path, UNFINISHED))
    result = run_cli(tmp_path, "complete-milestone", "v1.0")
    assert result.returncode == 5 and FINDINGS[0] in result.stdout and read_files(tmp_path) == before
    assert result.stderr.endswith("To ship it anyway, add: --force --yes\n")


def test_force_puts_the_findings_on_the_record_and_ticks_nothing(tmp_path):
    do(write_sample(tmp_path, UNFINISHED), "complete-milestone", "v1.0", "--force", "--yes")
    assert "".join(f"- {finding}\n" for finding in FINDINGS) in text(tmp_path, "MILESTONES.md")
    assert "- [ ] Phase 2: Loans (0/1 plans)" in text(tmp_path, "ROADMAP.md")


def test_an_empty_folder_is_archived_too(tmp_path):
    (write_sample(tmp_path, {f"{LOANS}/02-01-PLAN.md": None}) / ".planning" / LOANS).mkdir()
    do(tmp_path, "complete-milestone", "v1.0", "--force", "--yes")
    assert status_of(tmp_path).project.phase("2").path == ".planning/milestones/v1.0-phases/02-loans"


def test_without_a_terminal_it_waits_for_yes(tmp_path):
    before = read_files(write_finished_sample(tmp_path))
    result = run_cli(tmp_path, "complete-milestone", "v1.0")
    assert result.returncode == 5 and "+<details>" in result.stderr
    assert read_files(tmp_path) == before


def test_the_project_comes_up_for_review(tmp_path):
    dialog = ScriptedDialog("y", "e", None).run(write_finished_sample(tmp_path), "complete-milestone", "v1.0")
    assert "Business Context" in dialog.asked[1].body
    assert dialog.asked[2] == tmp_path / ".planning/PROJECT.md"


def test_a_finding_that_appears_during_the_preview_stops_it(tmp_path):
    def spoil(_):
        write_files(tmp_path / ".planning", {f"{LOANS}/02-UAT.md": uat("issue")})
        return "y"

    with pytest.raises(SpecGap, match="new finding"):
        ScriptedDialog(spoil).run(write_finished_sample(tmp_path), "complete-milestone", "v1.0")
    assert not (tmp_path / ".planning/milestones").exists()


@pytest.mark.parametrize("version", ["../../x", "v1.0/..", "v1..0", "", "v1.0\nx: y", "v١"])
def test_a_version_is_no_path(tmp_path, version):
    with pytest.raises(UsageError, match="is not a version"):
        do(write_sample(tmp_path), "complete-milestone", version, "--force", "--yes")


def test_the_other_gates(tmp_path):
    with pytest.raises(SpecGap, match=r"v2\.0 has no phases"):
        do(write_finished_sample(tmp_path), "complete-milestone", "v2.0", "--yes")
    do(tmp_path, "complete-milestone", "v1.0", "--yes")
    with pytest.raises(SpecGap, match="already shipped"):
        do(tmp_path, "complete-milestone", "v1.0", "--yes")


def test_nothing_is_moved_through_a_link(tmp_path):
    root = write_finished_sample(tmp_path / "shed")
    outside = write_files(tmp_path / "outside", {"a.md": summary(), "b.md": verification()})
    (root / ".planning" / CATALOG / "link").symlink_to(outside)
    with pytest.raises(IoViolation):
        do(root, "complete-milestone", "v1.0", "--yes")
    assert len(read_files(outside)) == 2 and not (root / ".planning/milestones").exists()


def test_the_owners_own_next_steps_outlive_a_milestone(tmp_path):
    steps = "\n## Operator Next Steps\n\n- Run /gsd-complete-milestone\n- Call Ann about the lease\n"
    do(write_finished_sample(tmp_path, {"STATE.md": STATE + steps}), "complete-milestone", "v1.0", "--yes")
    assert text(tmp_path, "STATE.md").endswith("`/gsd-new-milestone`\n- Call Ann about the lease\n")
    do(tmp_path, "new-milestone", "v1.1")
    assert text(tmp_path, "STATE.md").endswith("## Operator Next Steps\n\n- Call Ann about the lease\n")


def test_a_planned_milestone_with_no_name_yet_starts_without_one(tmp_path):
    roadmap = ROADMAP.replace("## Progress", "### 📋 v1.1 To be planned\n\n## Progress")
    do(write_finished_sample(tmp_path, {"ROADMAP.md": roadmap}), "complete-milestone", "v1.0", "--yes")
    do(tmp_path, "new-milestone", "v1.1")
    assert "### 🚧 v1.1\n" in text(tmp_path, "ROADMAP.md")
