from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gsd_tui.layouts.dalton.completion import with_completion
from gsd_tui.layouts.dalton.phase_file import PhaseFile
from gsd_tui.layouts.dalton.task_edits import next_task_id, with_new_task, with_priority, with_status
from gsd_tui.model.errors import SpecGap
from gsd_tui.model.task import Priority, TaskState
from gsd_tui.model.work import CheckResult, Evidence
from tests.dalton_projects import COMPLETED, HEAD, PHASE_1, item, phase, row

DAY = date(2026, 5, 4)
TESTED = Evidence("you", modified=("a.js",), checks=(CheckResult("npm test | tail", "exit 0"),))
FORMS = [
    phase(row() + row("p1-2")),
    phase(row("p1-2") + row(title="a | b") + "\nContext Manifest:\na.js\n"),
    phase(item("p1-1", "a.js") + item("p1-2", "b.js")),
    phase("- [~] p1-1 List tools\n  Status: In Progress\n  Acceptance: Yes\n- [ ] p1-2 Other (Low)\n\n"),
    phase("| Task | ID |\n|---|---|\n| List | p1-1 |\n| Other | p1-2 |\n\n"),
    phase(row() + row("p1-2")).replace(COMPLETED, "## Completed\n\n_None yet._\n\n## Risks\n\nMany.\n"),
    phase(row() + row("p1-2")).replace(COMPLETED, "").rstrip(),
    phase(row() + row("p1-2"), "| — | — | — |\n"),
    phase(row() + row("p1-2"), "| p1-0 | Alt | 4.5.2025 |\n").replace("## Completed ✓", "## Erledigt"),
    phase(row() + "\n" + row("p1-2") + "> A remark.\n", "| p1-0 | | YYYY-MM-DD |\n"),
    "\ufeff" + phase(row() + row("p1-2")).replace("\n", "\r\n"),
]


def facts(text):
    file = PhaseFile(text)
    assert file.problems == []
    return {t.id: [t.state, t.priority, t.title, t.acceptance, t.manifest] for t in file.tasks}


def completed(text, task="p1-1", evidence=TESTED):
    return with_completion(text, PHASE_1, task, evidence, DAY)


@pytest.mark.parametrize("text", FORMS)
def test_an_edit_changes_one_fact_of_one_task(text):
    expected = facts(text)
    for state in (TaskState.BLOCKED, TaskState.SKIPPED, TaskState.PENDING, TaskState.IN_PROGRESS):
        text = with_status(text, PHASE_1, "p1-1", state)
        expected["p1-1"][0] = state
        assert facts(text) == expected
    for priority in (Priority.LOW, Priority.UNSET, Priority.MEDIUM):
        text = with_priority(text, PHASE_1, "p1-1", priority)
        expected["p1-1"][1] = priority
        assert facts(text) == expected


@pytest.mark.parametrize("text", FORMS)
def test_completing_keeps_all_that_the_tasks_said(text):
    before, after = facts(text), completed(text)
    assert facts(after)["p1-2"] == before["p1-2"]
    assert facts(after)["p1-1"][0] == "completed"
    assert facts(after)["p1-1"][2:] == before["p1-1"][2:]
    assert [task.id for task in PhaseFile(after).tasks if task.has_evidence] == ["p1-1"]
    assert after.count("2026-05-04") == 1
    assert after.count("\r\n") in (0, after.count("\n"))
    assert all(
        task.has_evidence and not task.is_open
        for task in PhaseFile(completed(after, "p1-2")).tasks
        if task.id != "p1-0"
    )
    with pytest.raises(SpecGap, match="task p1-1 already completed"):
        completed(after)


@pytest.mark.parametrize("text", [*FORMS, "", "# Phase 1\n\n## Active Tasks\n\nNone yet.\n\n## Completed\n"])
def test_a_new_task_leaves_the_others_as_they_were(text):
    after = with_new_task(text, "p1-3", "New", "One\nTwo", Priority.LOW)
    assert facts(after) == facts(text) | {"p1-3": ["pending", "Low", "New", ("One", "Two"), ()]}


def test_the_row_moves_and_the_record_stands_below_the_table():
    evidence = Evidence(
        "you",
        created=("a.test.js",),
        attestation="Saw | it",
        deviations=("b.js: accepted",),
        changed_tests=("a.test.js",),
    )
    assert completed(phase(row() + row("p1-2")), evidence=evidence) == phase(
        row("p1-2"),
        "| p1-1 | List tools | 2026-05-04 |\n\nRecord of p1-1:\n- Acceptance: It lists them\n- Priority: H\n"
        "- Attested: Saw | it\n- Changed: `a.test.js`\n- Changed tests: `a.test.js`\n- Deviation: b.js: accepted\n",
    )


def test_a_checklist_item_is_ticked_and_dated():
    started = with_status(phase(item()), PHASE_1, "p1-1", TaskState.IN_PROGRESS)
    assert '- [ ] p1-1 "List tools" (in_progress)\n' in started
    record = "  - Checked: `npm test | tail`: exit 0\n  - Changed: `a.js`\n"
    assert completed(started) == phase(item()).replace(
        '[ ] p1-1 "List tools"\n', f'[x] p1-1 "List tools" (completed 2026-05-04)\n{record}'
    )


def test_a_column_that_completed_lacks_is_kept_in_the_record():
    text = phase("| ID | Task | Owner |\n|---|---|---|\n| p1-1 | List | Ann |\n\n")
    assert "- Notes: Owner: Ann\n" in completed(text)


def test_the_files_own_spelling_is_followed():
    text = phase(row(priority="High", status="Pending"))
    text = with_priority(with_status(text, PHASE_1, "p1-1", TaskState.IN_PROGRESS), PHASE_1, "p1-1", Priority.LOW)
    assert text == phase(row(priority="Low", status="In Progress"))


def test_no_id_is_used_twice():
    assert next_task_id(phase(row("p1-9"), "| p1-10 | Old | 2025-01-01 |\n") + "p11-40", "1") == "p1-11"
    assert next_task_id(phase(row("p01-02")), "1") == "p01-03"
    assert next_task_id("", "3") == "p3-1"


HOSTILE = st.lists(
    st.sampled_from(
        ["|", "\\", "`", "\n", "## Completed", "<!--", '"', "- [x] p1-7", "(done)", "Status: done", " ", "a"]
    ),
    max_size=6,
).map(lambda parts: "".join(parts) + " x")


@given(st.sampled_from([phase(row()), phase(item()), phase(HEAD + "\n" + item())]), HOSTILE, HOSTILE)
def test_a_users_text_stays_text(text, title, acceptance):
    after = with_new_task(text, "p1-2", title, acceptance, Priority.UNSET)
    assert {task: found[0] for task, found in facts(after).items()} == {"p1-1": "pending", "p1-2": "pending"}
    assert facts(after)["p1-2"][3]
    after = completed(after, "p1-2", Evidence("you", attestation=title, checks=(CheckResult(acceptance, "exit 0"),)))
    assert {task: found[0] for task, found in facts(after).items()} == {"p1-1": "pending", "p1-2": "completed"}


STRAYS = "Status: Completed\nContext Manifest:\nstray.js\n"


@pytest.mark.parametrize("table", ["", HEAD + "\n"])
def test_a_first_row_takes_no_details_that_were_there_before_it(table):
    text = with_new_task(f"# Phase 1\n\n## Active Tasks\n\n{table}{STRAYS}", "p1-1", "List", "Yes", Priority.LOW)
    (task,) = PhaseFile(text).tasks
    assert (task.state, list(task.manifest)) == (TaskState.PENDING, [])
    assert STRAYS in text


def test_a_completed_row_takes_no_details_that_were_there_before_it():
    text = phase(row()).replace(COMPLETED, "## Completed\n\nContext Manifest:\nstray.js\n")
    (task,) = PhaseFile(with_completion(text, PHASE_1, "p1-1", TESTED, DAY)).tasks
    assert task.state is TaskState.COMPLETED
    assert "stray.js" not in task.manifest
