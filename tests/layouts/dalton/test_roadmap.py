import pytest
from hypothesis import given
from hypothesis import strategies as st

from gsd_tui.layouts.dalton.phase_order import PhaseOrder
from gsd_tui.layouts.dalton.roadmap import Roadmap
from gsd_tui.layouts.dalton.roadmap_edits import relinked, with_plain_headings
from tests.dalton_projects import PHASE_1, POINTERS, ROADMAP, SECTIONS, dalton_project, phase, read, row
from tests.support import status

PHASE_2 = "planning/phases/phase_2.md"
LIVE = {"1": PHASE_1, "2": PHASE_2}
SECOND_IS_ACTIVE = [
    f"## Active Phase\n\n- [Phase 2 — Loans]({PHASE_2})\n",
    f"## Active Phase\n[Loans]({PHASE_2}) since May\n",
    "## 🚧 current phase\n\n* **[Phase 2](./phases/phase_02.md#scope)**\n",
    "## Active Phase\n\nPhase 2 — Loans\n",
    f"## Active Phase\n\nPhase 2 — Loans (`{PHASE_2}`)\n",
    f"## Active Phase\n\nPhase 1 was hard.\n\n- {PHASE_2}\n",
    f"## Active Phase: [Two](/{PHASE_2})\n",
    f"## Active Phase\n\n| Phase | File |\n|---|---|\n| 2 | [Loans]({PHASE_2}) |\n",
    f"Active Phase: [Phase 2]({PHASE_2})\n",
    f"- **Active Phase:** [Phase 2](../{PHASE_2})\n",
    f"**Active Phase:**\n- [Phase 2]({PHASE_2})\n",
    "Active Phase: 2\n",
    f"Active: Two {PHASE_2}\n",
    "Active: Two planning\\phases\\phase_2.md\n",
    f"PHASE_ACTIVE 2 {PHASE_2}\n",
    f"## Active Phase\n\nPHASE_ACTIVE 2 {PHASE_2}\n",
    f"```\nPHASE_ACTIVE 1 {PHASE_1}\n```\nPHASE_ACTIVE 2 {PHASE_2}\n",
]


def refreshed(text, live=LIVE, archived=None):
    return with_plain_headings(relinked(PhaseOrder(Roadmap(text), live, archived or {})))


@pytest.mark.parametrize("pointer", SECOND_IS_ACTIVE)
def test_every_spelling_names_the_active_phase_and_refreshes_to_one_form(pointer):
    assert PhaseOrder(Roadmap(SECTIONS + pointer), LIVE, {}).active == "2"
    once = refreshed(SECTIONS + pointer)
    assert refreshed(once) == once
    assert [(found.role, found.path) for found in Roadmap(once).pointers] == [("Active Phase", PHASE_2)]
    assert [heading.title for heading in Roadmap(once).places.values()][1:] == ["Next Phase", "Completed Phases"]


def test_with_no_pointer_the_lowest_phase_file_is_active(tmp_path):
    files = {ROADMAP: SECTIONS, PHASE_1: None, PHASE_2: phase(), "planning/phases/phase_10.md": phase()}
    assert read(dalton_project(tmp_path, files=files)).position.phase == "2"


def test_padded_names_archives_and_claims(tmp_path):
    roadmap = SECTIONS + "### Phase 3 — Fines\n\n## Completed Phases\n\n- Phase 2 — Loans\n\n### Phase 4 — Later\n"
    files = {
        ROADMAP: None,
        PHASE_1: None,
        "planning/ROADMAP.md": roadmap,
        "planning/archive/phase_01.md": phase(completed="| p1-1 | Old | 2025-01-01 |\n"),
        "planning/phases/Phase_02.md": phase(row("p2-1")),
        "planning/phases/phase_003.md": phase(row("p3-1")),
        "planning/phases/phase_003.md.bak": "old",
    }
    found = status(dalton_project(tmp_path, files=files), "--all")
    assert [(p["id"], p["state"], p["archived"], len(p["tasks"])) for p in found["phases"]] == [
        ("1", "complete", True, 1),
        ("2", "conflict", False, 1),
        ("3", "planned", False, 1),
        ("4", "not_started", False, 0),
    ]
    assert (found["layout"], found["project"], found["problems"]) == ("dalton", "Shed", [])
    assert found["next"]["command"] == "gsd-tui do-next-task p3-1"


def test_what_is_ambiguous_is_a_problem_with_its_line(tmp_path):
    roadmap = (
        SECTIONS + f"### Phase 2 — Again\n\nActive Phase: [Phase 2]({PHASE_1})\nNext Phase: [Phase 2](docs/two.md)\n"
    )
    project = read(dalton_project(tmp_path, files={ROADMAP: roadmap, "planning/phases/phase_01.md": phase()}))
    assert [(problem.path, problem.line, problem.message[:26]) for problem in project.problems] == [
        ("planning/phases/phase_01.md", 1, "is not read, since phase 1"),
        (ROADMAP, 11, "phase 2 has a second secti"),
        (ROADMAP, 13, "the link says phase 2 but "),
        (ROADMAP, 14, "docs/two.md is not in plan"),
    ]


def test_a_right_roadmap_is_left_alone():
    text = "\ufeff" + (SECTIONS + POINTERS).replace("\n", "\r\n")
    assert refreshed(text) == text


def test_headings_are_repaired_and_their_parts_stay_within_them():
    text = "# R\n\n## phase 01: **Catalog**\n### Goals\nx\n\n## Phase 2 - Loans\n\n### current phase\n\n- Phase 1\n"
    assert [line for line in refreshed(text).splitlines() if line.startswith("#")] == [
        "# R",
        "### Phase 1 — **Catalog**",
        "#### Goals",
        "### Phase 2 — Loans",
        "## Active Phase",
        "## Next Phase",
        "## Completed Phases",
    ]


def test_notes_move_with_their_link_and_prose_stays():
    pointers = POINTERS.replace("phase_1.md)\n", "phase_1.md) led by Ann\n  - see the wiki\n\nAsk before you start.\n")
    text = refreshed(
        SECTIONS.replace("List the tools.", "[Tasks](phases/phase_1.md)") + pointers,
        {},
        {"1": "planning/archive/phase_1.md"},
    )
    assert "[Tasks](archive/phase_1.md)" in text
    assert text.partition("## Active Phase\n")[2] == (
        f"\n- [Phase 2 — Loans]({PHASE_2})\n\nAsk before you start.\n\n## Next Phase\n\n_None_\n\n"
        "## Completed Phases\n\n- [Phase 1 — Catalog](planning/archive/phase_1.md) led by Ann\n  - see the wiki\n"
    )


def test_completed_phases_descend_in_the_roadmaps_own_link_style():
    archived = {number: f"planning/archive/phase_{number}.md" for number in ("1", "2", "10")}
    text = refreshed(SECTIONS + "Completed Phases: [One](archive/phase_1.md), [Two](phases/phase_2.md)\n", {}, archived)
    assert text.partition("## Completed Phases\n\n")[2].splitlines() == [
        "- [Phase 10](archive/phase_10.md)",
        "- [Phase 2 — Two](archive/phase_2.md)",
        "- [Phase 1 — One](archive/phase_1.md)",
    ]


def test_a_roadmap_as_daltons_prompts_leave_it_needs_no_new_section():
    sections = "# Roadmap\n\n### Phase 2 — Loans\n\n- Lend\n- Return\n\n"
    completed = "## Completed Phases\n\n- [Phase 1 — Catalog](./planning/archive/phase_1.md)\n"
    text = f"{sections}## Active Phase\n\n- (to be ./{PHASE_1} later)\n\n## Next Phase\n\n- 2\n\n{completed}"
    assert Roadmap(text).sections["2"].goal == "Lend; Return"
    assert refreshed(text, {"2": PHASE_2}, {"1": "planning/archive/phase_1.md"}) == (
        f"{sections}## Active Phase\n\n- [Phase 2 — Loans](./{PHASE_2})\n\n- (to be ./{PHASE_1} later)\n\n"
        f"## Next Phase\n\n_None_\n\n{completed}"
    )


def test_a_link_to_a_phase_that_is_nowhere_gives_way_and_keeps_its_words():
    text = refreshed(SECTIONS + "## Active Phase\n\n- [Phase 9 — Moon](planning/phases/phase_9.md)\n")
    assert PhaseOrder(Roadmap(text), LIVE, {}).active == "1"
    assert "Moon" in text
    assert refreshed(text) == text


@pytest.mark.parametrize(
    "text",
    [
        "## Active Phase\n- Phase 3\n  - a note\n",
        "## Active Phase\n- Phase 3\nNext Phase: 3\n\na note\n",
        f"## Next Phase: [Two]({PHASE_2})\n- [Phase 3](phases/phase_3.md) a note\n",
    ],
)
def test_a_note_survives_beside_a_phase_that_only_a_pointer_knows(text):
    once = refreshed(text)
    assert "a note" in once
    assert refreshed(once) == once


PIECES = [
    *SECOND_IS_ACTIVE,
    *("## Next Phase\n", "## Completed Phases\n", "\n", "---\n", "- None yet\n", "keep this sentence\n"),
    *(
        "### Phase 1 — Catalog\n",
        "## Phase 3: Fines\n",
        f"- [Phase 1]({PHASE_1}) keep this note\n",
        "Next Phase: none\n",
    ),
]


@given(st.lists(st.sampled_from(PIECES), max_size=8), st.booleans())
def test_refreshing_is_idempotent_and_drops_no_words(pieces, first_is_archived):
    text = "".join(pieces)
    files = ({"2": PHASE_2}, {"1": "planning/archive/phase_1.md"}) if first_is_archived else (LIVE, {})
    once = refreshed(text, *files)
    assert refreshed(once, *files) == once
    assert once.count("keep this sentence") == text.count("keep this sentence")
    assert all(words in once for words in ("keep this note", "since May", "was hard") if words in text)
    assert PhaseOrder(Roadmap(once), *files).active == PhaseOrder(Roadmap(text), *files).active
