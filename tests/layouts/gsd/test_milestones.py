"""Which milestone is under way, which phases are in it, and where finished ones are kept."""

import os

import pytest

from gsd_tui.layouts.gsd.requirement_ids import requirement_ids
from gsd_tui.services.workspace import Workspace
from tests.projects import gsd_project, plan, roadmap, state, summary, verification

SHIPPED = {"MILESTONES.md": "## v1.0 Lending (Shipped: 2026-01-02)\n"}
MARKED = "- ✅ **v1.0 Lending** - Phases 1-2 (shipped 2026-01-02)\n\n" + roadmap("Catalog", "Loans", ticked=[1, 2])
FOLDER = {"phases/01-catalog/01-01-PLAN.md": plan(), "phases/01-catalog/01-01-SUMMARY.md": summary()}


def read(root, planning):
    return Workspace(gsd_project(root, planning)).project(archived=True)


def members(project):
    return project.open_milestone, [phase.id for phase in project.phases_of(project.milestone) if not phase.shipped]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"ROADMAP.md": "# Shed — Lending (v0.3)\n\n### Phase 1: Catalog\n", "STATE.md": None}, ("v0.3", ["1"])),
        (SHIPPED | {"ROADMAP.md": "# Roadmap: v1.1 Fines\n\n### Phase 3: Fines\n"}, ("v1.1", ["3"])),
        (SHIPPED | {"ROADMAP.md": "## 📋 v1.1 Fines\n- [x] Phase 3: Fines\n"}, ("v1.1", ["3"])),
        ({"ROADMAP.md": "## v1.0 A\n- [ ] Phase 1: A\n## v1.1 B\n- [ ] Phase 2: B\n"}, ("v1.0", ["1"])),
        ({"ROADMAP.md": "## v1.0 A\n- [ ] Phase 1: A\n## Side work\n- [ ] Phase 2: B\n"}, ("v1.0", ["1"])),
        ({"ROADMAP.md": "## v1.0 A\n- [ ] Phase 1: A\n## Phase Details\n### Phase 2: B\n"}, ("v1.0", ["1", "2"])),
        ({"ROADMAP.md": MARKED, "REQUIREMENTS.md": "# Requirements\n", **FOLDER}, ("v1.0", ["1", "2"])),
        ({"ROADMAP.md": MARKED, **FOLDER}, (None, [])),
        ({"ROADMAP.md": MARKED, "REQUIREMENTS.md": "# Requirements\n", **FOLDER, **SHIPPED}, (None, [])),
    ],
)
def test_the_open_milestone_and_its_phases(tmp_path, files, expected):
    assert members(read(tmp_path, files)) == expected


@pytest.mark.parametrize(
    ("below", "records", "milestones"),
    [
        ("### Phase 1: Catalog\n", {}, [("v1.0", False)]),
        ("- ✅ **v1.0 Lending** - Phases 1-2 (shipped 2026-01-02)\n", SHIPPED, [("v1.0", True)]),
        ("### Phase 3: Fines\n", SHIPPED, [("v1.0", True), ("v2", False)]),
    ],
)
def test_a_bare_version_in_the_title_may_be_the_products(tmp_path, below, records, milestones):
    project = read(tmp_path, {"ROADMAP.md": f"# Roadmap: Shed v2\n\n{below}", **records})
    assert [(known.version, known.shipped) for known in project.milestones] == milestones
    assert project.milestone == milestones[-1][0]


@pytest.mark.parametrize(
    ("link", "has_shipped"), [("Archive: `.planning/milestones/v1.0-ROADMAP.md`\n", True), ("", False)]
)
def test_an_archive_at_the_top_is_a_workstreams_if_its_roadmap_says_so(tmp_path, link, has_shipped):
    own = {"ROADMAP.md": MARKED + link, "STATE.md": state(), "REQUIREMENTS.md": "# Requirements\n", **FOLDER}
    files = {f"workstreams/a/{name}": text for name, text in own.items()} | {"milestones/v1.0-ROADMAP.md": MARKED}
    assert Workspace(gsd_project(tmp_path, files), workstream="a").project().has_shipped is has_shipped


@pytest.mark.parametrize(("stated", "has_shipped"), [("tool-loans", True), ("tool", False)])
def test_a_milestone_may_have_shipped_under_a_name(tmp_path, stated, has_shipped):
    listed = "## Milestones\n\n- ✅ **tool-loans Lending** - Phases 1-2 (shipped 2026-01-02)\n"
    project = read(tmp_path, {"ROADMAP.md": listed, "STATE.md": state().replace("v1.0", stated)})
    assert (project.milestone, project.has_shipped) == (stated, has_shipped)


@pytest.mark.parametrize("name", ["M2", "2"])
def test_state_and_a_heading_may_spell_one_milestone_differently(tmp_path, name):
    headed = f"## Milestone {name}: Lending ✅\n\n- [x] Phase 1: Catalog\n"
    project = read(tmp_path, {"ROADMAP.md": headed, "STATE.md": state().replace("v1.0", name)})
    assert [(known.version, known.shipped) for known in project.milestones] == [(name.lower(), True)]
    assert project.has_shipped


def test_a_phase_added_after_its_milestone_shipped_does_not_reopen_it(tmp_path):
    files = {"ROADMAP.md": roadmap("Catalog", "Loans"), "milestones/v1.0-ROADMAP.md": roadmap("Catalog")}
    project = read(tmp_path, files)
    assert [(phase.id, phase.milestone) for phase in project.current_phases] == [("2", None)]
    assert (project.is_between_milestones, project.milestones[0].shipped) == (True, True)


@pytest.mark.parametrize(("box", "expected"), [("x", (None, [])), (" ", ("v1.0", ["1"]))])
def test_a_ticked_milestone_with_a_copy_has_shipped_despite_a_stale_heading(tmp_path, box, expected):
    text = f"## Milestones\n\n- [{box}] **v1.0 Lending**\n\n## v1.0 Lending (In Progress)\n\n- [x] Phase 1: Catalog\n"
    files = {"ROADMAP.md": text, "milestones/v1.0-ROADMAP.md": text, "REQUIREMENTS.md": "# Requirements\n", **FOLDER}
    assert members(read(tmp_path, files)) == expected


def test_a_heading_that_was_appended_to_a_shipped_section_goes_by_its_range(tmp_path):
    text = (
        "## Milestones\n\n- ✅ **v1.0 Lending** - Phases 1-2 (shipped 2026-01-02)\n- 🚧 **v1.1 Fines** - Phases 3-4\n\n"
        "## Phases\n\n- [x] **Phase 3: Fines**\n- [ ] **Phase 4: Reminders**\n\n"
        "## v1.0 Lending - SHIPPED\n\n### Phase 2: Loans\n\n### Phase 3: Fines\n\n### Phase 4: Reminders\n"
    )
    assert members(read(tmp_path, SHIPPED | {"ROADMAP.md": text})) == ("v1.1", ["3", "4"])


def test_roadmaps_set_below_each_other_keep_their_own_phases(tmp_path):
    text = (
        "## Active Milestone: v1.0 Lending\n## Phases\n- [ ] Phase 5: Loans\n"
        "## Previous Milestone: v0.9 Draft\n## Phases\n- [ ] Phase 4: Import\n"
    )
    assert [phase.id for phase in read(tmp_path, {"ROADMAP.md": text}).current_phases] == ["5"]


@pytest.mark.parametrize(
    ("home", "version"),
    [
        ("archive/v0.9", "v0.9"),
        ("archive/v0.9/phases", "v0.9"),
        ("archived-phases", None),
        ("phases/_archive", None),
        ("phases/archive/v0.9-phases", "v0.9"),
        ("phases/v0.9", "v0.9"),
        ("milestones/v0.9/phases", "v0.9"),
    ],
)
def test_an_archive_may_have_any_usual_name(tmp_path, home, version):
    project = read(tmp_path, {f"{home}/07-import/07-01-PLAN.md": plan()})
    assert [phase.id for phase in project.live_phases] == ["1", "2"]
    assert [(p.id, p.milestone, len(p.tasks)) for p in project.phases if p.archived] == [("7", version, 1)]


def test_old_folders_under_a_restarted_roadmap_are_known_without_a_copy_of_the_old_one(tmp_path):
    old = {"phases/01-import/01-01-PLAN.md": plan(), "phases/03-export/03-01-PLAN.md": plan()}
    project = read(tmp_path, {"MILESTONES.md": "## v0.9 Draft (Shipped: 2026-01-02)\n", **old})
    assert [(phase.title, phase.path) for phase in project.current_phases] == [("Catalog", None), ("Loans", None)]


@pytest.mark.parametrize(
    ("text", "states"),
    [
        ("| Étape | Titre | État |\n|-|-|-|\n| 1 | Outils | Terminé |\n| 2 | Prêts | À faire |", ["done", "open"]),
        ("| Nr. | Name |\n|-|-|\n| 1 | Outils |\n| 2 | Prêts |", ["open", "open"]),
        ("| 序号 | 内容 | 进度 |\n|-|-|-|\n| 1 | Outils | ✅ |\n| 2 | Prêts | 进行中 |", ["done", "open"]),
        ("## Etapa 1: Outils ✅\n## Etapa 2: Prêts", ["done", "open"]),
        ("## 第1阶段：Outils\n## 第2阶段：Prêts", ["open", "open"]),
    ],
)
def test_a_roadmap_in_another_language(tmp_path, text, states):
    phases = read(tmp_path, {"ROADMAP.md": f"# Roadmap\n\n{text}\n"}).phases
    assert [(phase.id, phase.title) for phase in phases] == [("1", "Outils"), ("2", "Prêts")]
    assert ["done" if phase.ticked else "open" for phase in phases] == states


def test_a_roadmap_in_which_no_phase_is_found_is_a_problem(tmp_path):
    text = "# Roadmap\n\n" + "".join(f"- First we build part {letter}\n" for letter in "abcdefgh")
    assert ["no phase" in problem.message for problem in read(tmp_path, {"ROADMAP.md": text}).problems] == [True]


def test_what_is_a_plan(tmp_path):
    names = {
        "01-01-PLAN.md": plan(),
        "02-labels/PLAN.md": plan(),
        "02-labels/SUMMARY.md": summary(),
        "01-03/01-03-PLAN.md": plan(),
        "01-GAPS-PLAN.md": plan(),
        "ROLLOUT_PLAN.md": "# Rollout\n",
        "TEST-PLAN.md": "# What to try\n",
        "drafts/01-09-PLAN.md": plan(),
    }
    project = read(tmp_path, {f"phases/01-catalog/{name}": text for name, text in names.items()})
    assert {task.id: task.state for task in project.phases[0].tasks} == {
        "01-01": "pending",
        "01-02": "completed",
        "01-03": "pending",
        "01-GAPS": "pending",
    }


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("awaiting_human_verify", "blocked"),
        ("checkpoint", "blocked"),
        ("checkpoint-approved", "completed"),
        ("complete, one note pending", "completed"),
    ],
)
def test_a_summary_that_waits_for_a_person_until_the_phase_is_verified(tmp_path, said, expected):
    files = FOLDER | {"phases/01-catalog/01-01-SUMMARY.md": summary(said)}
    assert read(tmp_path, files).phases[0].tasks[0].state == expected
    assert not read(tmp_path, files | {"phases/01-catalog/01-VERIFICATION.md": verification()}).phases[0].open_tasks


def test_of_two_folders_with_one_number_the_roadmaps_own_is_the_phase(tmp_path):
    project = read(tmp_path, {"phases/01-billing/01-VERIFICATION.md": verification(), **FOLDER})
    assert project.phase("1").path == ".planning/phases/01-catalog"
    assert [phase.path for phase in project.current_phases] == [".planning/phases/01-catalog", None]


def test_the_pointer_to_a_workstream_holds_until_newer_work_lies_at_the_top(tmp_path):
    def updated(day):
        return state().replace("status: executing", f"last_updated: 2026-01-0{day}")

    files = {"active-workstream": "a\n", "workstreams/a/STATE.md": updated(1), "STATE.md": updated(5)}
    for path in gsd_project(tmp_path, files).rglob("*"):
        os.utime(path, (1, 1))
    assert Workspace(tmp_path).layout.workstream is None
    os.utime(tmp_path / ".planning/active-workstream", (99, 99))
    assert Workspace(tmp_path).layout.workstream == "a"


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("[LOG-01, LOG-03]", [1, 3]),
        ("LOG-01 … LOG-03", [1, 2, 3]),
        ("LOG-01..03, LOG-07", [1, 2, 3, 7]),
        ("LOG-01 through LOG-03", [1, 2, 3]),
        ("LOG-01–03", [1, 2, 3]),
        ("LOG-01-LOG-03", [1, 2, 3]),
        ("LOG-01-related work", [1]),
        ("LOG-01/02/04", [1, 2, 4]),
        ("LOG-01 (YLD-01 is for phase 2), LOG-02", [1, 2]),
        ("LOG-01 — builds on YLD-01", [1]),
        ("None (it prepares LOG-01)", []),
    ],
)
def test_the_requirements_that_a_line_names(text, numbers):
    assert requirement_ids(text) == tuple(f"LOG-0{number}" for number in numbers)


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("LOG-28-01, LOG-28-02", "LOG-28-01 LOG-28-02"),
        ("LOG-28-01..LOG-28-03", "LOG-28-01 LOG-28-02 LOG-28-03"),
        ("LOG-01-A, PHASE-3-HIVE-MAP", "LOG-01-A PHASE-3-HIVE-MAP"),
        ("LOG-01, DOC-TIDY", "LOG-01 DOC-TIDY"),
        ("[MAP-PINS, MAP-ZOOM] (from D-01..03)", "MAP-PINS MAP-ZOOM"),
        ("LOG-01 for the READ-ONLY view", "LOG-01"),
    ],
)
def test_an_id_is_read_whole(text, ids):
    assert requirement_ids(text) == tuple(ids.split())
