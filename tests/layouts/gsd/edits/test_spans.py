"""Each edit, on the spellings that real files have: what it changes, and that it changes nothing else."""

from dataclasses import replace
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gsd_tui.layouts.gsd.edits import requirements, state
from gsd_tui.layouts.gsd.edits.roadmap import RoadmapEdit
from gsd_tui.layouts.gsd.edits.state_fields import POSITION, with_field, with_metric, with_note
from gsd_tui.layouts.gsd.roadmap import Roadmap
from gsd_tui.markdown.document import BOM, Document
from gsd_tui.model.phase import Phase
from gsd_tui.model.task import Task, TaskState
from tests.layouts.gsd.sample_project import REQUIREMENTS, ROADMAP, STATE

DONE = Task("01-01", "1", "List", "p/01-01-PLAN.md", state=TaskState.COMPLETED, number="1")
PHASE = Phase("1", "Catalog", roadmap_line=1, tasks=(DONE, Task("01-02", "1", "Search", "p/01-02-PLAN.md", number="2")))
NOW = datetime(2026, 5, 1, 12, tzinfo=UTC)
TABLE = "| Phase | Plans | Status | Completed |\n|---|---|---|---|\n"


def edited(text, method, *arguments, phase=PHASE):
    edit = RoadmapEdit(text)
    getattr(edit, method)(phase, *arguments)
    return edit.text


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("**Plans**: 2 plans (2 waves)  ", "**Plans**: 1/2 plans executed (2 waves)  "),
        ("**Plans:** TBD", "**Plans:** 1/2 plans executed"),
        ("**Plans**: 0/2 complete", "**Plans**: 1/2 plans executed"),
        ("**Plans**: written long ago", "**Plans**: written long ago"),
    ],
)
def test_the_count_of_plans(before, after):
    rows = "\n- [{}] 01-01: list\n- [ ] 01-02: search\n"
    text = f"### Phase 1: Catalog\n{before}" + rows.format(" ")
    assert edited(text, "show_plans") == f"### Phase 1: Catalog\n{after}" + rows.format("x")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Plans:\n- [ ] TBD (run the planner)\n", "Plans:\n{0}\n{1}\n"),
        ("Plans:\n\nNotes\n", "Plans:\n{0}\n{1}\n\nNotes\n"),
        ("Notes\n\n---\n", "Notes\n\nPlans:\n{0}\n{1}\n\n---\n"),
        ("- [ ] 01-01-PLAN.md — List\n  - detail\n", "{0}\n  - detail\n{1}\n"),
        ("- 01-01-PLAN.md\n- 01-02: search\n", "- 01-01-PLAN.md\n- 01-02: search\n"),
    ],
)
def test_each_plan_is_listed_once(before, after):
    rows = ("- [x] 01-01-PLAN.md — List", "- [ ] 01-02-PLAN.md — Search")
    assert edited(f"### Phase 1: Catalog\n{before}", "show_plans") == "### Phase 1: Catalog\n" + after.format(*rows)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("| 1. Catalog  | 0/TBD  | Not started   | -  |", "| 1. Catalog  | 1/2    | In Progress   | -  |"),
        ("| 1 | — | On hold | |", "| 1 | 1/2 | On hold | |"),
        ("| 1 | shipped | Complete | long ago |", "| 1 | shipped | Complete | long ago |"),
        ("| 1. Catalog | Planned | 2026-01-02 |", "| 1. Catalog | Planned | 2026-01-02 |"),
    ],
)
def test_the_progress_row(before, after):
    assert edited(TABLE + before, "show_plans") == TABLE + after


@pytest.mark.parametrize(
    ("unclaimed", "claimed"),
    [
        (
            "- [ ] **Phase 1: Catalog** - all\n  of it\n",
            "- [x] **Phase 1: Catalog** - all\n  of it (completed 2026-05-01)\n",
        ),
        ("- 🚧 Phase 1: Catalog\n", "- ✅ Phase 1: Catalog (completed 2026-05-01)\n"),
        (TABLE + "| 1 | 1/2 | In Progress | - |\n", TABLE + "| 1 | 1/2 | Complete | 2026-05-01 |\n"),
        ("## Phase 1: A\n**Status**: In Progress\n", "## Phase 1: A\n**Status**: Complete (2026-05-01)\n"),
    ],
)
def test_closing_and_reopening(unclaimed, claimed):
    assert edited(unclaimed, "close", "2026-05-01") == claimed
    assert edited(claimed, "close", "2027-01-01") == claimed
    assert edited(claimed, "reopen") == unclaimed


@pytest.mark.parametrize("tag", [" ✅", " (COMPLETE)", " — Done", " [shipped 2026-01-02]"])
def test_a_claim_in_a_heading_is_taken_back(tag):
    assert edited(f"### Phase 1: Catalog{tag}\n", "reopen") == "### Phase 1: Catalog\n"


def test_a_roadmap_of_headings_alone_can_claim_a_phase():
    assert Roadmap(edited("### Phase 1: Catalog\n\n**Goal:** x\n", "close", "2026-05-01")).phase("1").ticked


def test_a_shipped_phase_of_the_same_number_is_left_alone():
    shipped = (
        "<details>\n<summary>✅ v0.9 — SHIPPED</summary>\n\n- [ ] Phase 1: Spike\n- [ ] 01-01-PLAN.md\n\n</details>\n"
    )
    assert edited(shipped + ROADMAP, "show_plans").startswith(shipped)
    assert edited(shipped + ROADMAP, "close", "2026-05-01").startswith(shipped)
    assert edited(shipped + ROADMAP, "show_plans", phase=replace(PHASE, shipped=True, roadmap_line=4)).endswith(ROADMAP)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("**Status:** Planning  \n", "**Status:** Busy  \n"),
        ("- status: Planning\n", "- status: Busy\n"),
        ("| A | B |\n|---|---|\n| **Status** | Planning |\n", "| A | B |\n|---|---|\n| **Status** | Busy |\n"),
        (f"Status: {'long ' * 16}\nand wrapped\nPlan: 1\n", "Status: Busy \nPlan: 1\n"),
        ("Phase: 1\n\nNotes\n", "Phase: 1\nStatus: Busy\n\nNotes\n"),
    ],
)
def test_a_field_of_the_position(before, after):
    history = "\n## History\n\nStatus: Old\n"
    document = with_field(Document(f"## Current Position\n\n{before}{history}"), POSITION, "Status", "Busy")
    assert document.text == f"## Current Position\n\n{after}{history}"


def test_the_percent_is_the_smaller_ratio():
    text = state.with_progress(Document(STATE), state.Counts(3, 1, 4, 3)).text
    assert "Progress: [███░░░░░░░] 33%" in text and "  percent: 33\n" in text


def stated(text):
    document = state.at_phase(Document(text), replace(PHASE, id="2", title="Loans"))
    document = state.with_progress(document, state.Counts(2, 1, 3, 2))
    document = with_metric(with_note(document, "Decisions", "Use SQLite"), "By Phase", ("Phase", "Plans"), ("1", "2"))
    return state.with_session(state.with_activity(document, "Moved on", NOW), "Moved on", NOW).text


EDITS = [
    (ROADMAP, lambda text: edited(text, "show_plans")),
    (ROADMAP, lambda text: edited(text, "close", "2026-05-01")),
    (ROADMAP, lambda text: edited(text, "defer", "2026-05-01")),
    (edited(ROADMAP, "close", "2026-05-01"), lambda text: edited(text, "reopen")),
    (REQUIREMENTS, lambda text: requirements.with_status(text, ["CAT-01"], requirements.COMPLETE)),
    (REQUIREMENTS, lambda text: requirements.with_phase(text, ["CAT-01"], "2")),
    (STATE, stated),
]
LOOKALIKES = [
    "- [ ] **Phase 1: Catalog**",
    "- [ ] 01-01-PLAN.md",
    "Status: Old",
    "- [ ] **CAT-01**: x",
    "caf\udce9 \x0c\t",
]


@given(st.sampled_from(EDITS), st.sampled_from(["\n", "\r\n"]), st.booleans(), st.booleans(), st.data())
def test_an_edit_changes_only_its_spans_and_only_once(case, line_end, bom, final_newline, data):
    """Dressing a file and editing it gives the same bytes in either order."""
    text, edit = case
    noise = data.draw(st.lists(st.sampled_from(LOOKALIKES), max_size=4))
    opener, closer = data.draw(st.sampled_from([("```", "```"), ("<!--", "-->")]))

    def dressed(clean):
        noisy = clean.replace("\n## ", "\n" + "\n".join([opener, *noise, closer]) + "\n\n## ", 1)
        return BOM * bom + (noisy if final_newline else noisy.removesuffix("\n")).replace("\n", line_end)

    once = edit(dressed(text))
    assert once == dressed(edit(text)) != dressed(text)
    assert edit(once) == once
