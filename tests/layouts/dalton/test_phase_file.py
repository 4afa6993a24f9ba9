import pytest

from gsd_tui.layouts.dalton.phase_file import PhaseFile
from gsd_tui.model.errors import SpecGap
from tests.dalton_projects import HEAD, item, phase, row


def facts(text):
    return [(t.id, t.title, t.state, t.priority, t.acceptance, t.manifest) for t in PhaseFile(text).tasks]


LISTED = [("p1-1", "List tools", "pending", "High", ("It lists them",), ())]


@pytest.mark.parametrize(
    "text",
    [
        phase(row()),
        "\ufeff" + phase(row()).replace("\n", "\r\n"),
        phase(row())
        .replace(HEAD, "**This week**\n" + HEAD.upper() + "| | | | | |\n\n")
        .replace("Active T", "active t"),
        phase(
            row("**p1-1**", "`List tools`", "🔴 high", "⏳ To Do").replace("| **", "| p1-0 | x | | | |\n| **")
        ).replace("| p1-0 | x | | | |\n", ""),
        phase("Status|Owner|Acceptance|Task|Prio|ID\n-|-|--|-|-|-\npending|Ann|It lists them|List tools|High|p1-1\n\n"),
        phase('- [ ] p1-1 "List tools" (High)\n  Acceptance: It lists them\n\n'),
        phase("* [ ] **p1-1**: List tools [H]\n  - **Acceptance Criteria:**\n    - [ ] It lists\n      them\n\n"),
        phase(
            "### Week 1\n\n- [ ] p1-1 “List tools”\nPriority: H\n\n#### Acceptance\n\n1. It lists them\n\nA remark.\n\n"
        ),
        phase(row()) + "\n## Definition of Done\n\n- [ ] p1-1 is merged\n\n## Risks\n\n" + HEAD + row("R1"),
        phase(row()) + "\n```\n" + item("p1-9") + "```\n",
    ],
)
def test_one_task_however_it_is_spelled(text):
    assert facts(text) == LISTED
    assert PhaseFile(text).problems == []


@pytest.mark.parametrize(
    ("spelling", "state"),
    [
        ("In Progress", "in_progress"),
        ("in-progress", "in_progress"),
        ("`in_progress`", "in_progress"),
        ("Done", "completed"),
        ("Completed ✓", "completed"),
        ("✅", "completed"),
        ("On Hold", "blocked"),
        ("BLOCKED (needs a key)", "blocked"),
        ("Not started", "pending"),
        ("", "pending"),
        ("Cancelled", "skipped"),
    ],
)
def test_status_spellings(spelling, state):
    file = PhaseFile(phase(row(status=spelling)))
    assert (file.tasks[0].state, file.problems) == (state, [])


@pytest.mark.parametrize("spelling", ["not done", "in review", "incomplete"])
def test_an_unknown_status_blocks_the_task_and_is_a_problem(spelling):
    file = PhaseFile(phase(row(status=spelling)))
    assert (file.tasks[0].state, file.problems) == ("blocked", [(10, f'p1-1 has the unknown status "{spelling}"')])


@pytest.mark.parametrize(
    ("title", "acceptance"), [("a | b", "c"), ("a", "b | c | d"), ("`a|b`", "c"), ("a \\| b", "c \\| d")]
)
def test_a_pipe_in_a_cell_shifts_no_column(title, acceptance):
    (found,) = facts(phase(row(title=title, status="On Hold", acceptance=acceptance)))
    assert found[1:5] == (title.replace("\\", "").strip("`"), "blocked", "High", (acceptance.replace("\\", ""),))


def test_tables_and_checklists_mix():
    tasks = HEAD + row("p1-1") + "\n" + item("p1-2", "a.js") + "- [x] p1-3 Ship it (open source)\n- [~] p1-4 Go\n\n"
    found = facts(phase(tasks, "| p1-0 | Start | 2025-01-01 |\n"))
    assert [task[:3] for task in found] == [
        ("p1-1", "List tools", "pending"),
        ("p1-2", "List tools", "pending"),
        ("p1-3", "Ship it (open source)", "completed"),
        ("p1-4", "Go", "in_progress"),
        ("p1-0", "Start", "completed"),
    ]
    assert [task[5] for task in found] == [(), ("a.js",), (), (), ()]


@pytest.mark.parametrize(
    "tasks",
    [
        item("p1-1", "src/(app)/[id]/+page.svelte  # the page", "# scope checks", "src/c#/**"),
        item("p1-1", "- `src/(app)/[id]/+page.svelte` (new)", "- src/c#/\\*\\*") + "Some words about it.\n\n",
        item("p1-1", "", "```", "src/(app)/[id]/+page.svelte", "src/c#/**", "```"),
        row(acceptance="It lists them<br>Context Manifest: src/(app)/[id]/+page.svelte<br>src/c#/**"),
        row() + "\nContext Manifest:\nsrc/(app)/[id]/+page.svelte\nsrc/c#/**\n" + row("p1-2"),
        row() + row("p1-2") + "\n### p1-1 List\n\n**Context Manifest:** src/(app)/[id]/+page.svelte, src/c#/**\n",
        row() + row("p1-2") + "\nContext Manifest (p1-1):\nsrc/(app)/[id]/+page.svelte\nsrc/c#/**\n",
    ],
)
def test_a_manifest_belongs_to_its_own_task(tasks):
    first, *others = facts(phase(tasks))
    assert first[4:] == (("It lists them",), ("src/(app)/[id]/+page.svelte", "src/c#/**"))
    assert [other[5] for other in others] == [()] * tasks.count("| p1-2")


def test_a_duplicate_id_is_a_problem_and_cannot_be_acted_on():
    file = PhaseFile(phase(row(), "| P1-1 | Other | 2025-01-01 |\n"))
    assert file.problems == [(16, "duplicate task id p1-1, on lines 11 and 17")]
    with pytest.raises(SpecGap, match=r"duplicate task id p1-1 in phase_1\.md"):
        file.task("p1-1", "phase_1.md")


def test_a_finished_task_may_be_in_both_tables():
    file = PhaseFile(phase(row(status="Done"), "| p1-1 | List tools | 2025-01-01 |\n"))
    assert ([task.state for task in file.tasks], file.problems) == (["completed"], [])


@pytest.mark.parametrize("heading", ["**Finished**", "## Erledigt", "## Completed\u00a0Tasks"])
def test_the_completed_table_is_known_by_its_shape_too(heading):
    text = phase(row(), "| p1-0 | Start | 4 May 2025 |\n").replace("## Completed ✓", heading)
    assert [task.state for task in PhaseFile(text).tasks] == ["pending", "completed"]


def test_a_row_with_no_header_is_reported():
    file = PhaseFile("## Active Tasks\n\n" + row())
    assert (file.tasks, file.problems) == ([], [(2, "this row has no table header above it, so it is not read")])


def test_what_cannot_be_a_task_is_reported_and_hides_no_other():
    tasks = HEAD + row("../p1") + row("") + row("p1-3") + "| — | None yet | | | |\n\n- [ ] Something else\n\n"
    file = PhaseFile(phase(tasks))
    assert [task.id for task in file.tasks] == ["p1-3"]
    assert [line for line, _ in file.problems] == [10, 11, 15]
