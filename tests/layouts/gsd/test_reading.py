"""Roadmaps and folders as people and models really write them."""

import os

import pytest

from gsd_tui.services.status import read_status
from gsd_tui.services.workspace import Workspace
from tests.projects import gsd_project, plan, roadmap, state, summary, uat, verification
from tests.support import status, write_files

ONE = "phases/01-catalog"


def read(root, planning, **options):
    return read_status(Workspace(gsd_project(root, planning)), **options)


def phases(found):
    return [(phase.id, phase.title, str(phase.state)) for phase in found.project.live_phases]


def tasks(found):
    return {task.id: str(task.state) for phase in found.project.phases for task in phase.tasks}


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("## Phase 02: Loans (INSERTED)", ("2", "Loans", "not_started")),
        ("#### phase 2a — Loans", ("2A", "Loans", "not_started")),
        ("### **Phase 2.10: Deferred loading**", ("2.10", "Deferred loading", "not_started")),
        ("### Phase 2：借出", ("2", "借出", "not_started")),
        ("### ✅ Phase 2: Loans", ("2", "Loans", "done_unverified")),
        ("### Phase 2: Loans (COMPLETE)", ("2", "Loans", "done_unverified")),
        ("### Phase 2: Complete the loans", ("2", "Complete the loans", "not_started")),
        ("### Phase 2: ✅ Loans", ("2", "Loans", "done_unverified")),
        ("### Phase 2: Loans — Complete (2026-01-02)", ("2", "Loans", "done_unverified")),
        ("### Phase 2: Loans ✅ PLANNED", ("2", "Loans", "not_started")),
        ("### Phase 2: Buttons (complete, delete)", ("2", "Buttons (complete, delete)", "not_started")),
        ("### Phase 2: Loans - Done-state badge", ("2", "Loans - Done-state badge", "not_started")),
        ("### Phase 2: Abandoned-cart mail", ("2", "Abandoned-cart mail", "not_started")),
        ("- [ ] **Phase 2: Loans** - filters (cancelled, late)", ("2", "Loans", "not_started")),
        ("- [ ] **Phase 2: Loans** - fines (deferred in v0.9)", ("2", "Loans", "not_started")),
        ("- [x] **Phase 2: Loans** - Removed 40 old forms", ("2", "Loans", "done_unverified")),
        ("- [ ] Phase 2: Loans (0/? plans) (deferred, no time)", ("2", "Loans", "skipped")),
        (
            "| Fase | Nombre | Estado |\n|-|-|-|\n| 2 | Préstamos | ✅ Completada |",
            ("2", "Préstamos", "done_unverified"),
        ),
        ("| Fase | Status |\n|-|-|\n| 2 - 3D | Concluída |", ("2", "3D", "done_unverified")),
        ("| 阶段 | 状态 |\n|-|-|\n| 阶段2：借出 | 完成度 40% |", ("2", "借出", "not_started")),
        ("### Phase 2: Loans\n## Coverage\n| Phase | Status |\n|-|-|\n| 2 | ✓ |", ("2", "Loans", "not_started")),
        ("### Phase 2: Loans\n#### Phase A: Copy the table", ("2", "Loans", "not_started")),
        ("### v0.9 Draft (SHIPPED)\n## Phase 2: Loans", ("2", "Loans", "not_started")),
        ("### ~~Phase 2: Loans~~", ("2", "Loans", "skipped")),
        ("### Phase 2: Loans (Deferred to v2)", ("2", "Loans", "skipped")),
        ("### Phase 2: Loans\n**Status:** Cancelled", ("2", "Loans", "skipped")),
        ("* [X] Phase 2: Loans (2/2 plans) — completed", ("2", "Loans", "done_unverified")),
        ("- [ ] ~~**Phase 2: Loans**~~ - merged into 3", ("2", "Loans", "skipped")),
        ("- [ ] **Phase 2: Loans** — SUPERSEDED by phase 3", ("2", "Loans", "skipped")),
        ("- [x] **Phase 2: Loans** - lend - fines (deferred to v2)", ("2", "Loans", "done_unverified")),
        (
            "| Phase | Plans Complete | Status |\n|-|-|-|\n| 2. Loans | Complete | Planned |",
            ("2", "Loans", "not_started"),
        ),
        (
            "| status | x |\n|-|-|\n\n| PHASE | Name | STATUS |\n|-|-|-|\n\n| 02 | Loans | ✅ done |",
            ("2", "Loans", "done_unverified"),
        ),
    ],
)
def test_ways_to_name_a_phase(tmp_path, line, expected):
    assert phases(read(tmp_path, {"ROADMAP.md": f"# Roadmap\n\n{line}\n"})) == [expected]


def test_prose_about_a_phase_is_not_a_phase(tmp_path):
    text = "## Phase 17 scoping\n- Phase 3: later\n| Requirement | Phase | Status |\n|-|-|-|\n| A-1 | 4 | Complete |\n"
    assert phases(read(tmp_path, {"ROADMAP.md": text})) == []


def test_numbering_that_restarts_with_a_milestone(tmp_path):
    text = (
        "<details>\n<summary>✅ v0.9 Draft - SHIPPED</summary>\n\n"
        "- [x] Phase 1: Catalog\n- [x] Phase 2: Import\n</details>\n\n"
        "### 🚧 v1.0 Lending\n- [ ] **Phase 1: Catalog**\n- [ ] **Phase 2: Loans**\n\n"
        "## Phase Details\n### Phase 2: Loans\n"
    )
    old = {"milestones/v0.9-phases/01-catalog/01-01-PLAN.md": plan(), "milestones/v0.9-phases/02-import/x.md": ""}
    found = read(tmp_path, {"ROADMAP.md": text, **old})
    assert phases(found) == [("1", "Catalog", "not_started"), ("2", "Loans", "not_started")]
    assert len(found.project.phases) == 4
    assert (found.next.step.kind, found.next.step.phase) == ("discuss", "1")


def test_a_milestone_closed_by_gsds_tool_leaves_the_roadmap_as_it_was(tmp_path):
    archive = {
        "milestones/v1.0-ROADMAP.md": roadmap("Catalog", "Loans"),
        "milestones/v1.0-phases/01-catalog/01-01-PLAN.md": plan(),
    }
    assert read(tmp_path, archive).next.step.kind == "new-milestone"
    added = read(tmp_path, {"ROADMAP.md": roadmap("Catalog", "Loans", "Fines")})
    assert phases(added) == [("3", "Fines", "not_started")]


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("v1.1 Lending — Complete", "done_unverified"),
        ("v1.1 Planned loans (shipped May 2026)", "done_unverified"),
        ("v1.1 Lending (closed on 2026-05-01; one fix in progress)", "done_unverified"),
        ("v1.1 — Complete UI for loans", "not_started"),
        ("v1.1 - Closed-loop returns", "not_started"),
        ("v1.1 Lending — PARTIALLY SHIPPED", "not_started"),
        ("v1.1 Lending — in progress (phase 1 ✅)", "not_started"),
        ("v1.1 Lending (deferred from v1.0)", "not_started"),
        ("v1.1 Lending - DEFERRED", "skipped"),
        ("v1.1 Lending (superseded by v2.0)", "skipped"),
        ("v1.1 Lending — ABANDONED 2026-05-01", "skipped"),
    ],
)
@pytest.mark.parametrize("form", ["## {}\n{}", "<details>\n<summary>{}</summary>\n\n{}</details>\n"])
def test_what_a_milestones_title_says_of_its_phases(tmp_path, form, title, expected):
    found = read(tmp_path, {"ROADMAP.md": form.format(title, "- [ ] Phase 2: Loans\n")})
    assert [phase.state for phase in found.project.phases] == [expected]


def folded(*titles):
    ticks = "".join(f"- [x] Phase {n}: {title}\n" for n, title in enumerate(titles, 1))
    return f"<details>\n<summary>✅ v0.9 Draft</summary>\n\n{ticks}</details>\n\n"


def executed(folder):
    return {
        f"phases/{folder}/{folder[:2]}-01-{kind}.md": text for kind, text in (("PLAN", plan()), ("SUMMARY", summary()))
    }


OLD_ROADMAP = {"milestones/v0.9-ROADMAP.md": roadmap("Import")}


@pytest.mark.parametrize(
    ("text", "title", "files"),
    [
        (folded("Catalog") + "- [ ] Phase 1: Catalog search page\n", "Catalog search page", {}),
        (folded("导入") + "### Phase 1: 借出\n", "借出", {}),
        (folded("Import") + roadmap("Loans") + "| Phase | Status |\n|-|-|\n| 1. Import | Complete |\n", "Loans", {}),
        (folded("Import") + roadmap("Loans"), "Loans", executed("01-import") | {"phases/01-loans/.gitkeep": ""}),
        (roadmap("Loans"), "Loans", OLD_ROADMAP | executed("01-import")),
        (roadmap("Loans"), "Loans", OLD_ROADMAP | executed("01-import") | {"phases/01-loans/.gitkeep": ""}),
        ("- ✅ **v0.9 Draft** - Phases 1-2\n" + roadmap("Loans"), "Loans", OLD_ROADMAP),
    ],
)
def test_a_new_phase_is_not_taken_for_the_shipped_one_of_its_number(tmp_path, text, title, files):
    found = read(tmp_path, {"ROADMAP.md": text, **files})
    assert [(phase.title, phase.state) for phase in found.project.current_phases] == [(title, "not_started")]
    assert (found.next.step.kind, list(found.problems)) == ("discuss", [])


@pytest.mark.parametrize(
    ("head", "files"),
    [
        ("- ✅ **v0.9 Draft** - Phases 1, 3-4 (shipped)\n", {}),
        ("", {"MILESTONES.md": "## v0.9 Draft (Shipped: 2026-01-02)\n"}),
    ],
)
def test_the_folders_of_a_shipped_milestone_are_not_work(tmp_path, head, files):
    found = read(tmp_path, {"ROADMAP.md": f"{head}### Phase 5: Fines\n", **executed("04-import"), **files})
    assert (found.next.step.kind, found.next.step.phase) == ("discuss", "5")


@pytest.mark.parametrize(
    "text",
    [
        "## Completed Milestones\n\n- [v1.0](notes.md) — Lending (phases 1-5)\n",
        "## ✅ v0.9 Trial — SHIPPED\n- [x] Phase 1: Start\n## ✅ v1.0 Lending — SHIPPED\n- [x] Phase 5: Fines\n",
    ],
)
def test_a_folder_below_the_last_shipped_phase_is_not_work(tmp_path, text):
    files = {"ROADMAP.md": text, "MILESTONES.md": "## v1.0 Lending (Shipped: 2026-03-01)\n", **executed("04-import")}
    assert read(tmp_path, files).next.step.kind == "new-milestone"


def test_an_inserted_phase_below_the_backlog_heading_is_work_whatever_follows_it(tmp_path):
    text = "### Phase 1: Catalog\n### Phase 2: Loans\n## Backlog\n### Phase 1.1: Photos (INSERTED)\n"
    assert [phase.id for phase in read(tmp_path, {"ROADMAP.md": text}).project.current_phases] == ["1", "1.1", "2"]


@pytest.mark.parametrize("name", ["ROADMAP.md", "STATE.md", f"{ONE}/01-UAT.md"])
def test_an_empty_file_is_a_problem(tmp_path, name):
    problems = read(tmp_path, {name: "\n"}).problems
    assert [(problem.path, problem.message) for problem in problems] == [(f".planning/{name}", "is empty")]


def test_a_project_code_in_lower_case_is_no_part_of_the_id(tmp_path):
    found = read(tmp_path, {"phases/shed-02-loans/02-01-PLAN.md": plan(), "phases/fix-404-page/notes.md": "x"})
    assert [(phase.id, len(phase.tasks)) for phase in found.project.phases] == [("1", 0), ("2", 1), ("fix-404-page", 0)]


def test_a_paused_milestone_is_passed_over_once_a_later_one_has_shipped(tmp_path):
    text = "## v0.8 Photos (paused)\n- [ ] Phase 3: Upload\n## ✅ v1.0 Lending\n- [x] Phase 4: Loans\n"
    found = read(tmp_path, {"ROADMAP.md": text})
    assert (found.next.step.kind, [item.phase for item in found.leftovers]) == ("new-milestone", ["3"])
    assert read(tmp_path, {"STATE.md": state(3), "ROADMAP.md": text}).next.step.phase == "3"


def test_the_milestone_under_way_outranks_a_stale_state_and_a_working_copy_of_its_roadmap(tmp_path):
    text = "- ✅ **v1.0 Lending**\n- 🚧 **v1.1 Fines**\n" + roadmap("Fines")
    found = read(tmp_path, {"ROADMAP.md": text, "milestones/v1.1-ROADMAP.md": text})
    assert (found.project.milestone, found.next.step.phase) == ("v1.1", "1")


@pytest.mark.parametrize("said", ["between", "Between milestones", "none (v1.0 is out)", "TBD", "—"])
def test_words_for_having_no_milestone_are_not_a_version(tmp_path, said):
    planning = {
        "ROADMAP.md": "## ✅ v1.0 Lending (SHIPPED)\n- [x] Phase 1: Catalog\n",
        "STATE.md": f"---\nmilestone: {said}\n---\n",
    }
    found = read_status(Workspace(gsd_project(tmp_path, planning)))
    assert (found.project.milestone, found.next.step.reason) == ("v1.0", "v1.0 has shipped.")


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("v1.2: Honey - 1/1 phases complete", "Honey"),
        ("v1.2 Honey — 3 phases, 9 plans", "Honey"),
        ("v1.2 Honey, 2 of 3 phases", "Honey"),
        ("v1.2 Honey -- Phases 1-3", "Honey"),
        ("v1.2 Honey - 24/7 sales", "Honey - 24/7 sales"),
        ("v1.2 The 3 plans page", "The 3 plans page"),
    ],
)
def test_a_milestones_name_ends_before_its_counts(tmp_path, title, name):
    root = gsd_project(tmp_path, {"ROADMAP.md": f"## {title}\n- [ ] Phase 1: Catalog\n"})
    assert [known.name for known in Workspace(root).project().milestones if known.version == "v1.2"] == [name]


def test_phases_named_by_letters(tmp_path):
    files = {
        "ROADMAP.md": "- [x] **Phase A: Catalog**\n### Phase M2: Loans\n",
        "phases/M2-loans/M2-01-lend-PLAN.md": plan(),
        "phases/M2-loans/M2-02-PLAN.md": plan(depends_on=["M2-01"]),
    }
    found = read(tmp_path, files)
    assert phases(found) == [("A", "Catalog", "done_unverified"), ("M2", "Loans", "planned")]
    assert tasks(found) == {"M2-01": "pending", "M2-02": "blocked"}


def test_archived_quick_tasks_are_not_phases(tmp_path):
    names = ["v0.9-quick/001-typo/PLAN.md", "v0.9-phases/spike/PLAN.md"]
    found = read(tmp_path, {f"milestones/{name}": plan() for name in names})
    assert [phase.id for phase in found.project.phases if phase.archived] == ["spike"]
    assert [milestone.version for milestone in found.project.milestones] == ["v0.9", "v1.0"]


def test_a_folder_with_no_number_is_not_later_work(tmp_path):
    files = {"phases/hotfix/PLAN.md": plan(), "phases/hotfix/SUMMARY.md": summary(), "phases/attic/notes.md": "x"}
    found = read(tmp_path, files | {"ROADMAP.md": roadmap("Catalog", "Loans", ticked=[1])})
    assert found.next.step.phase == "2"
    assert read(tmp_path, {"ROADMAP.md": roadmap("Catalog", ticked=[1])}).next.step.phase == "hotfix"


def test_a_plan_does_not_wait_for_its_dependencys_namesake_in_another_phase(tmp_path):
    files = {
        "phases/03-fines/01-PLAN.md": plan(),
        "phases/03-fines/01-SUMMARY.md": summary(),
        "phases/03-fines/02-PLAN.md": plan(depends_on=["01"]),
        "phases/04-mail/01-PLAN.md": plan(),
        "STATE.md": state(3),
    }
    assert read(tmp_path, files).next.step[2:4] == ("3", "02")


@pytest.mark.parametrize("said", ["blocked_on_hardware", "Halted, see below"])
def test_the_first_word_of_a_summarys_status_decides(tmp_path, said):
    files = {f"{ONE}/01-01-PLAN.md": plan(), f"{ONE}/01-01-SUMMARY.md": summary(said)}
    assert tasks(read(tmp_path, files)) == {"01-01": "blocked"}


def test_a_blocker_that_only_sounds_settled_is_kept(tmp_path):
    kept = ["None of the mails arrive", "Nothing checks the dates", "The leak is NOT FIXED", "无法登录"]
    lines = "".join(f"- {line}\n" for line in [*kept, "None yet.", "Nothing", "暂无", "The leak is FIXED"])
    found = read(tmp_path, {"STATE.md": state(more=f"### Blockers\n{lines}")})
    assert [blocker.text for blocker in found.project.blockers] == kept


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("**Current focus:** Phase 02 — loans\n", ("2", False, False)),
        ("Phase: 2 of 2 COMPLETE (Loans)\n", ("2", True, False)),
        ("Phase: 2\nStatus: v0.9 milestone complete — ready to plan Phase 2\n", ("2", False, False)),
    ],
)
def test_ways_to_state_the_position(tmp_path, text, expected):
    assert read(tmp_path, {"STATE.md": text}).project.position[:3] == expected


def test_a_phase_that_gsd_appended_below_the_backlog_is_work(tmp_path):
    text = roadmap("Catalog", ticked=[1]) + "## Backlog\n### Phase 999.1: Idea\n### Phase 2: Loans\n"
    assert [entry[2] for entry in phases(read(tmp_path, {"ROADMAP.md": text}))] == [
        "done_unverified",
        "not_started",
        "backlog",
    ]


SHIPPED = "## ✅ v1.0 Start — SHIPPED 2026-01-02"
SHIPPED_RANGE = "## ✅ v1.0 Start (Phase 1) — SHIPPED 2026-01-02"
KEPT = {"milestones/v1.0-ROADMAP.md": roadmap("Catalog", ticked=[1])}


@pytest.mark.parametrize(
    ("heading", "files", "action"),
    [
        (SHIPPED, KEPT, "run"),
        ("## Completed Milestones", KEPT, "run"),
        (SHIPPED_RANGE, {"STATE.md": state(2)}, "run"),
        (SHIPPED_RANGE, {"STATE.md": state(2, "Milestone complete")}, "new-milestone"),
        (
            SHIPPED_RANGE,
            {"STATE.md": state(2), "milestones/v1.0-ROADMAP.md": roadmap("Catalog", "Loans")},
            "new-milestone",
        ),
        (SHIPPED, {"milestones/v1.0-ROADMAP.md": "# v1.0\n\nIt went well.\n"}, "new-milestone"),
    ],
)
def test_a_phase_that_gsd_appended_after_its_milestone_shipped_is_work(tmp_path, heading, files, action):
    text = f"# Roadmap\n\n{heading}\n\n- [x] Phase 1: Catalog\n\n### Phase 2: Loans\n"
    found = read(tmp_path, {"ROADMAP.md": text, "phases/02-loans/02-01-PLAN.md": plan()} | files)
    assert found.next.step.kind == action


def test_an_archived_phase_that_the_kept_roadmap_omits_has_shipped(tmp_path):
    text = f"# Roadmap\n\n{SHIPPED}\n\n- [x] Phase 1: Catalog\n\n### Phase 2: Loans\n"
    found = read(tmp_path, {"ROADMAP.md": text, "milestones/v1.0-phases/02-loans/02-01-PLAN.md": plan()} | KEPT)
    assert (phases(found), found.next.step.kind) == ([], "new-milestone")


def test_two_open_milestones_that_share_a_number_are_a_problem(tmp_path):
    text = "## 🚧 v1.0\n\n### Phase 1: Catalog\n\n## 📋 v2.0\n\n### Phase 1: Billing\n"
    (problem,) = read(tmp_path, {"ROADMAP.md": text}).project.problems
    assert problem.line == 7 and "v1.0 and v2.0 both have a phase 1" in problem.message


def test_no_folder_is_lost_or_doubled(tmp_path):
    names = ["01-catalog", "1-again", "TS-02A-side", "03", "experiments"]
    found = read(tmp_path, {f"phases/{name}/.gitkeep": "" for name in names})
    assert [(phase.id, phase.path) for phase in found.project.phases] == [
        ("1", ".planning/phases/01-catalog"),
        ("1", ".planning/phases/1-again"),
        ("2", None),
        ("2A", ".planning/phases/TS-02A-side"),
        ("3", ".planning/phases/03"),
        ("experiments", ".planning/phases/experiments"),
    ]
    assert ["second folder" in problem.message for problem in found.problems] == [True]


def test_milestone_prefixed_ids_are_read(tmp_path):
    files = {"ROADMAP.md": "### Phase 2-01: Loans\n", "phases/02-01-loans/02-01-03-PLAN.md": plan()}
    found = read(tmp_path, files)
    assert (phases(found), tasks(found)) == ([("2-1", "Loans", "planned")], {"02-01-03": "pending"})


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("01-01-slug-PLAN 01-01-SUMMARY 01-02-PLAN 1-2-other-SUMMARY", {"01-01": "completed", "01-02": "completed"}),
        ("01-PLAN 01-01-SUMMARY", {"01": "completed"}),
        ("PLAN 1-SUMMARY", {"01": "completed"}),
        ("01-01-PLAN SUMMARY", {"01-01": "completed"}),
        ("01-01-PLAN 01-02-PLAN 01-SUMMARY", {"01-01": "pending", "01-02": "pending"}),
        ("01-PLAN 02-PLAN 01-SUMMARY", {"01": "completed", "02": "pending"}),
        ("01-01-PLAN 01-01-FIX-PLAN 01-01-SUMMARY", {"01-01": "completed", "01-01-FIX": "pending"}),
        ("01-list-PLAN 01-01-SUMMARY 02-sort-PLAN", {"01": "completed", "02": "pending"}),
        ("01-01-PLAN 01-02-PLAN 01-catalog-02-SUMMARY", {"01-01": "pending", "01-02": "completed"}),
        ("01-PLAN-01 01-PLAN-02 01-PLAN-02-SUMMARY", {"01-01": "pending", "01-02": "completed"}),
        ("01-06-PLAN 01-06b-SUMMARY", {"01-06": "pending"}),
        ("plans/PLAN-01-slug plans/SUMMARY-01 01-PLAN-2", {"01-01": "completed", "01-2": "pending"}),
        ("01-01-plan 01-01-summary test-plan 01-01-PLAN.pre-bounce 01-PLAN-CHECK", {"01-01": "completed"}),
    ],
)
def test_plans_pair_with_their_summaries(tmp_path, names, expected):
    files = {f"{ONE}/{name}.md": summary() if "SUMMARY" in name.upper() else plan() for name in names.split()}
    assert tasks(read(tmp_path, files)) == expected


def test_a_row_ticks_a_plan_whose_name_lacks_the_phase(tmp_path):
    text = "### Phase 2: Loans\n- [x] 01-lend-PLAN.md — Lend\n- [ ] 02-PLAN.md — Return\n"
    files = {"ROADMAP.md": text, "phases/02-loans/01-lend-PLAN.md": plan(), "phases/02-loans/02-PLAN.md": plan()}
    assert read(tmp_path, files).next.step.reason == "02 is ready: Return"


def test_a_shipped_plan_does_not_take_the_row_of_its_new_namesake(tmp_path):
    text = folded("Import") + roadmap("Loans") + "- [ ] 01-01-PLAN.md — Lend\n"
    found = read(tmp_path, {"ROADMAP.md": text, "phases/01-loans/01-01-PLAN.md": plan(), **executed("01-import")})
    assert [phase.tasks[0].title for phase in found.project.phases] == ["Write the app", "Lend"]


def test_a_phase_summary_closes_the_plans_of_a_claimed_phase(tmp_path):
    files = {f"{ONE}/01-01-PLAN.md": plan(), f"{ONE}/01-02-PLAN.md": plan(), f"{ONE}/01-SUMMARY.md": summary()}
    found = read(tmp_path, files | {"ROADMAP.md": roadmap("Catalog", ticked=[1])})
    assert set(tasks(found).values()) == {"completed"}


@pytest.mark.parametrize("token", ["01-01", "1-1", "01", "1", "P01", "01.01", "01-01-PLAN.md", "01-01-first"])
def test_ways_to_name_a_dependency(tmp_path, token):
    found = read(tmp_path, {f"{ONE}/01-01-first-PLAN.md": plan(), f"{ONE}/01-02-PLAN.md": plan(depends_on=[token])})
    second = found.project.phases[0].tasks[1]
    assert (second.awaits, second.wave) == (("01-01",), 2)


def test_a_halt_blocks_everything_behind_it_and_a_superseded_plan_nothing(tmp_path):
    files = {
        f"{ONE}/01-01-PLAN.md": plan(),
        f"{ONE}/01-01-SUMMARY.md": summary("halted"),
        f"{ONE}/01-02-PLAN.md": plan(depends_on=["01"]),
        f"{ONE}/01-02-SUMMARY.md": summary(),
        f"{ONE}/01-03-PLAN.md": plan(depends_on=["02"]),
        f"{ONE}/01-04-PLAN.md": plan(keys="status: superseded\n"),
        f"{ONE}/01-05-PLAN.md": plan(depends_on=["04"]),
        "phases/02-loans/02-01-PLAN.md": plan(depends_on=["01-05"]),
    }
    assert list(tasks(read(tmp_path, files)).values()) == [
        "blocked",
        "completed",
        "blocked",
        "skipped",
        "pending",
        "blocked",
    ]


def test_a_plan_does_not_wait_for_itself(tmp_path):
    found = read(tmp_path, {"phases/02-loans/02-01-PLAN.md": plan(depends_on=["01-catalog"])})
    assert found.project.phase("2").tasks[0].is_ready
    assert "names no other plan" in found.problems[0].message


def test_a_cycle_blocks_its_plans(tmp_path):
    found = read(
        tmp_path, {f"{ONE}/01-01-PLAN.md": plan(depends_on=["02"]), f"{ONE}/01-02-PLAN.md": plan(depends_on=["01"])}
    )
    assert set(tasks(found).values()) == {"blocked"}
    assert "cycle" in found.problems[0].message


def test_a_verification_goes_stale_by_time_and_by_digest(tmp_path):
    files = {
        f"{ONE}/01-01-PLAN.md": plan(),
        f"{ONE}/01-VERIFICATION.md": verification(),
        f"{ONE}/01-01-SUMMARY.md": summary(),
    }
    gsd_project(tmp_path, files)
    for moment, verdict in ((4_000_000_000, "passed"), (1, "stale")):
        os.utime(tmp_path / ".planning" / ONE / "01-VERIFICATION.md", (moment, moment))
        assert status(tmp_path)["phases"][0]["verification"] == verdict
    half_present = {f"{ONE}/01-VERIFICATION.md": verification(keys="covered_files: [app.py]\n")}
    assert read(tmp_path, half_present).project.phases[0].verification.verdict == "stale"


BAD_PLANS = {
    "half written": plan()[:30].encode(),
    "cut in a task": plan().partition("<done>")[0].encode(),
    "empty": b"",
    "UTF-16": plan().encode("utf-16"),
    "over the limit": b"x" * (8 * 1024 * 1024 + 1),
}


@pytest.mark.parametrize("kind", [*BAD_PLANS, "link out", "link loop", "pipe"])
def test_a_plan_that_cannot_be_read_fails_closed_and_hides_nothing(tmp_path, kind):
    root = gsd_project(tmp_path / "project", {f"{ONE}/01-02-PLAN.md": plan()})
    path = root / ".planning" / ONE / "01-01-PLAN.md"
    if kind in BAD_PLANS:
        path.write_bytes(BAD_PLANS[kind])
    elif kind == "pipe":
        os.mkfifo(path)
    else:
        path.symlink_to(write_files(tmp_path, {"out.md": plan("Secret")}) / "out.md" if kind == "link out" else path)
    found = status(root)
    assert [(task["id"], task["state"]) for task in found["phases"][0]["tasks"]] == [
        ("01-01", "blocked"),
        ("01-02", "pending"),
    ]
    assert [problem["path"] for problem in found["problems"]] == [f".planning/{ONE}/01-01-PLAN.md"]
    assert "Secret" not in str(found)


def test_broken_yaml_and_stray_paths_cost_a_problem_each(tmp_path):
    broken = plan(files=["app.py", "../other/x.py"], depends_on=["01"], keys="note: `x` y\n")
    found = read(tmp_path, {f"{ONE}/01-01-PLAN.md": plan(), f"{ONE}/01-02-PLAN.md": broken})
    assert tasks(found) == {"01-01": "pending", "01-02": "blocked"}
    assert [(problem.line, problem.message[:24]) for problem in found.problems] == [
        (4, "the frontmatter is not v"),
        (1, "../other/x.py lies outsi"),
    ]


def test_a_latin_1_roadmap_keeps_its_phases(tmp_path):
    found = status(gsd_project(tmp_path, {"ROADMAP.md": roadmap("Übersicht", "Loans").encode("latin-1")}))
    assert ([phase["id"] for phase in found["phases"]], found["problems"][0]["line"]) == (["1", "2"], 5)


def test_workstreams_are_chosen_in_gsds_order(tmp_path, monkeypatch):
    def stream(name, day):
        updated = state().replace("status: executing", f"last_updated: 2026-01-0{day}")
        return {f"workstreams/{name}/ROADMAP.md": roadmap(name), f"workstreams/{name}/STATE.md": updated}

    root = gsd_project(tmp_path, stream("a", 1) | stream("b", 3) | stream("c", 2))
    assert Workspace(root).project().workstream is None
    (root / ".planning/ROADMAP.md").unlink()
    assert Workspace(root).project().workstream == "b"
    (root / ".planning/active-workstream").write_bytes(b"\xef\xbb\xbfc\r\n")
    assert Workspace(root).project().workstream == "c"
    monkeypatch.setenv("GSD_WORKSTREAM", "a")
    assert Workspace(root).project().phases[0].title == "a"
    assert Workspace(root, workstream="b").project().workstream == "b"


def test_a_reload_reads_only_what_changed(tmp_path, monkeypatch):
    files = {f"{ONE}/01-01-PLAN.md": plan(), "phases/02-loans/02-01-PLAN.md": plan(), f"{ONE}/01-UAT.md": uat("pass")}
    workspace = Workspace(gsd_project(tmp_path, files))
    read_status(workspace, changed=set())
    opened, read_bytes = [], workspace.files.read_bytes
    monkeypatch.setattr(
        workspace.files, "read_bytes", lambda path: (data := read_bytes(path), data and opened.append(path))[0]
    )
    changed = f".planning/{ONE}/01-01-SUMMARY.md"
    write_files(tmp_path, {changed: summary()})
    assert tasks(read_status(workspace, changed={changed})) == {"01-01": "completed", "02-01": "pending"}
    assert opened == [changed]
    (tmp_path / changed).unlink()
    assert tasks(read_status(workspace, changed={".planning"}))["01-01"] == "pending"


def test_a_skim_gives_the_same_states_without_opening_finished_plans(tmp_path):
    files = {f"{ONE}/01-01-PLAN.md": plan(), f"{ONE}/01-01-SUMMARY.md": summary(), f"{ONE}/01-02-PLAN.md": plan()}
    whole = read(tmp_path, files | {"ROADMAP.md": roadmap("Catalog", ticked=[1])})
    workspace = Workspace(tmp_path)
    workspace.layout.skims = True
    skimmed = read_status(workspace)
    assert (phases(skimmed), tasks(skimmed), skimmed.inbox) == (phases(whole), tasks(whole), whole.inbox)
    assert [task.title for task in skimmed.project.phases[0].tasks] == ["01-01-PLAN.md", "Write the app"]


def test_a_skim_takes_old_summaries_on_trust_until_their_folder_changes(tmp_path):
    numbers = range(1, 23)
    files = {"ROADMAP.md": roadmap(*(f"Part {number}" for number in numbers), ticked=numbers)}
    for number in numbers:
        stem = f"phases/{number:02}-part-{number}/{number:02}-01"
        files |= {f"{stem}-PLAN.md": plan(), f"{stem}-SUMMARY.md": "---\nstatus: blocked\n---\n"}
    assert set(tasks(read(tmp_path, files)).values()) == {"blocked"}
    workspace = Workspace(tmp_path)
    workspace.layout.skims = True

    def completed(changed):
        return [task for task, state in tasks(read_status(workspace, changed=changed)).items() if state == "completed"]

    assert completed(set()) == ["01-01", "02-01"]
    assert completed({".planning/phases/01-part-1/01-01-SUMMARY.md"}) == ["02-01"]


def test_open_notes_are_listed(tmp_path):
    files = {
        "quick/260101-abc-fix-typo/PLAN.md": plan(),
        "quick/260102-def-done/PLAN.md": plan(),
        "quick/260102-def-done/SUMMARY.md": summary(),
        "debug/slow-start.md": "---\nstatus: investigating\n---\n",
        "debug/old.md": "---\nstatus: resolved\n---\n",
        "todos/pending/2026-01-01-x.md": "---\ntitle: Add photos\n---\n",
    }
    found = [(artifact.kind, artifact.title) for artifact in read(tmp_path, files).project.artifacts]
    assert found == [("debug", "slow start"), ("todo", "Add photos"), ("quick", "fix typo")]
