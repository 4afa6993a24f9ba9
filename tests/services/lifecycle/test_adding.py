from datetime import date

import pytest

from gsd_tui.layouts.gsd.roadmap import Roadmap
from gsd_tui.markdown.document import Document
from gsd_tui.model.actions.drafts import DiscussPhase
from gsd_tui.model.errors import SpecGap, UsageError
from tests.layouts.gsd.sample_project import ROADMAP, do, status_of, text, write_finished_sample, write_sample
from tests.support import read_files


def test_a_phase_is_added_everywhere_and_undone(tmp_path):
    before = read_files(write_sample(tmp_path, {"config.json": '{"project_code": "TS"}'}))
    do(tmp_path, "add-phase", "Late fees", "--goal", "Earn", "--requirements", "pic-01", "--criteria", "Fees show")
    phase = status_of(tmp_path).project.phase("3")
    assert (phase.path, phase.goal) == (".planning/phases/TS-03-late-fees", "Earn")
    assert (phase.requirements, phase.criteria) == (("PIC-01",), ("Fees show",))
    roadmap = text(tmp_path, "ROADMAP.md")
    assert "borrow them\n- [ ] **Phase 3: Late fees**\n" in roadmap
    assert "| 2. Loans | 0/1 | Not started | - |\n| 3. Late fees | 0/0 | Not started | - |\n" in roadmap
    assert roadmap.index("### Phase 3") < roadmap.index("## Progress")
    assert "| PIC-01 | Phase 3 | Pending |" in text(tmp_path, "REQUIREMENTS.md")
    assert "- Phase 3 added: Late fees" in text(tmp_path, "STATE.md")
    assert status_of(tmp_path).project.position.phase == "1"
    do(tmp_path, "undo")
    assert read_files(tmp_path) == before


def test_inserts_stand_in_the_order_of_their_numbers(tmp_path):
    write_sample(tmp_path)
    for after in ("1", "01", "1.1"):
        do(tmp_path, "add-phase", "Fix", "--after", after)
    phases = Roadmap(text(tmp_path, "ROADMAP.md")).phases[:-1]
    assert [phase.id for phase in phases] == ["1", "1.1", "1.1.1", "1.2", "2"]
    for kind in range(3):
        lines = [phase.mentions[kind].line for phase in phases]
        assert lines == sorted(lines)


def test_a_phase_added_to_a_finished_milestone_is_the_next_step(tmp_path):
    do(write_finished_sample(tmp_path), "add-phase", "Polish")
    assert "Status: Ready to plan" in text(tmp_path, "STATE.md")
    assert status_of(tmp_path).next.remedy.action == DiscussPhase("3")


@pytest.mark.parametrize(
    "title",
    ["a | b", "--- x", "# Top", 'Say "hi": it\'s', "one\n## Phase 9: two", "<!-- open", "日本語", "2 fast", "../up"],
)
def test_a_title_stays_text(tmp_path, title):
    do(write_sample(tmp_path, {"ROADMAP.md": ROADMAP.replace("\n", "\r\n")}), "add-phase", "--", title)
    found = status_of(tmp_path)
    assert [phase.title for phase in found.project.phases] == ["Catalog", "Loans", " ".join(title.split()), "Photos"]
    assert found.project.phase("3").path.startswith(".planning/phases/03-") and not found.problems
    assert len(Roadmap(text(tmp_path, "ROADMAP.md")).phase("3").mentions) == 3
    assert "\n" not in text(tmp_path, "ROADMAP.md").replace("\r\n", "")


@pytest.mark.parametrize(
    ("arguments", "error", "fault"),
    [
        ([" "], UsageError, "needs a title"),
        (["Cleanup (done)"], UsageError, "would read as a status"),
        (["x", "--requirements", "NOPE-1"], UsageError, "no requirement NOPE-1"),
        (["x", "--after", "7"], SpecGap, "phase 7 not found"),
        (["x", "--after", "999.1"], SpecGap, "in the backlog"),
    ],
)
def test_bad_input(tmp_path, arguments, error, fault):
    before = read_files(write_sample(tmp_path))
    with pytest.raises(error, match=fault):
        do(tmp_path, "add-phase", *arguments)
    assert read_files(tmp_path) == before


def test_a_project_code_cannot_lead_elsewhere(tmp_path):
    with pytest.raises(SpecGap, match="project code"):
        do(write_sample(tmp_path, {"config.json": '{"project_code": "../../x"}'}), "add-phase", "Fees")


def test_no_phase_joins_a_shipped_milestone(tmp_path):
    do(write_finished_sample(tmp_path), "complete-milestone", "v1.0", "--yes")
    with pytest.raises(SpecGap, match="no milestone is open"):
        do(tmp_path, "add-phase", "Fees")


def test_ideas_gather_under_their_own_heading(tmp_path):
    do(write_sample(tmp_path, {"BACKLOG.md": "# Backlog\n\n## Bugs\n- one"}), "capture", "Photos\n## of tools\n```")
    do(tmp_path, "capture", "A map")
    backlog = text(tmp_path, "BACKLOG.md")
    assert backlog.endswith(f"- [ ] {date.today()}: Photos\n  \\## of tools\n  \\```\n- [ ] {date.today()}: A map")
    assert [heading.title for heading in Document(backlog).headings] == ["Backlog", "Bugs", "Captured"]
    with pytest.raises(UsageError, match="nothing to capture"):
        do(tmp_path, "capture", "\n")


@pytest.mark.parametrize(
    ("title", "folder"),
    [("Учёт роёв", "uchet-roev"), ("蜂群 记录", "蜂群-记录"), ("Größe à café", "grosse-a-cafe"), ("हिन्दी", "हिन्दी")],
)
def test_a_title_in_any_script_is_readable_in_its_folder(tmp_path, title, folder):
    do(write_sample(tmp_path), "add-phase", title)
    phase = status_of(tmp_path).project.phase("3")
    assert (phase.title, phase.path) == (title, f".planning/phases/03-{folder}")


@pytest.mark.parametrize(
    ("roadmap", "added"),
    [
        (
            "| # | Nome | Status | Goal |\n|---|---|---|---|\n| 1 | A | - | x |\n| 2 | B | - | y |\n",
            "| 3 | Fines | Not started | Pay |\n",
        ),
        ("### Vaihe 1: A\n\n### Vaihe 2: B\n", "\n### Vaihe 3: Fines\n\n**Goal:** Pay\n"),
    ],
)
def test_a_phase_is_added_in_the_roadmaps_own_form(tmp_path, roadmap, added):
    do(write_sample(tmp_path, {"ROADMAP.md": roadmap}), "add-phase", "Fines", "--goal", "Pay")
    assert text(tmp_path, "ROADMAP.md").startswith(roadmap + added)
    listed = [(phase.id, phase.title) for phase in status_of(tmp_path).project.phases if phase.roadmap_line]
    assert listed == [("1", "A"), ("2", "B"), ("3", "Fines")]


def test_a_phase_joins_the_milestone_and_not_a_later_phase_outside_it(tmp_path):
    roadmap = (
        "## 🚧 v1.0 Lending\n\n- [ ] **Phase 1: Catalog**\n\n## Outside any milestone\n\n- [ ] **Phase 2: Loans**\n"
    )
    do(write_sample(tmp_path, {"ROADMAP.md": roadmap}), "add-phase", "Fines")
    assert [phase.milestone for phase in status_of(tmp_path).project.phases] == ["v1.0", None, "v1.0"]
