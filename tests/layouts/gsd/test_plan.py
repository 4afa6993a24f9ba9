import pytest

from gsd_tui.layouts.gsd.context import decisions
from gsd_tui.layouts.gsd.plan import Plan
from tests.projects import plan


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a.py (create), b.py (modify: add x, y)", ("a.py", "b.py")),
        ("\n- `a.py` — the parser\n- Makefile\n", ("a.py", "Makefile")),
        ("app/(shop)/[id]/page.tsx (new)", ("app/(shop)/[id]/page.tsx",)),
        ("(shop)/page.tsx a/b.ts", ("(shop)/page.tsx", "a/b.ts")),
        ("src/{a,b}.ts, db/<timestamp>_add.sql", ("src/a.ts", "src/b.ts", "db/*_add.sql")),
        ("(no files - a check only)", ()),
        ("n/a (checkpoint only)", ()),
        ("db/&lt;stamp&gt;_add.sql", ("db/*_add.sql",)),
        ("None", ()),
        ("no files are changed", ()),
    ],
)
def test_files_lose_their_notes(text, expected):
    assert Plan(plan(files=[], tasks=f"<task>\n<files>{text}</files>\n</task>\n")).spec.files == expected


def test_a_listed_path_may_hold_spaces():
    assert Plan(plan(files=["docs/User Guide.md", "src/ (except x.py)"])).spec.files == ("docs/User Guide.md", "src/")


def test_acceptance_falls_back_in_order():
    truths = "must_haves:\n  truths:\n    - It sorts: by name\n"
    criteria = "<acceptance_criteria>\n  - One\n    more\n  - Two\n</acceptance_criteria>"
    found = [
        Plan(plan(keys=truths, tasks=f"<task>\n{inner}\n</task>\n")).spec.acceptance
        for inner in (criteria + "<done>Done</done>", "<done>Done</done>", "")
    ]
    assert found == [("One more", "Two"), ("Done",), ("It sorts: by name",)]


def test_headings_stand_in_for_task_tags():
    spec = Plan("# Plan\n## Task 1: Parse\nDo it.\n<automated>make a</automated>\n## Task 2: Print\n").spec
    assert [(part.name, part.commands) for part in spec.parts] == [
        ("Task 1: Parse", ("make a",)),
        ("Task 2: Print", ()),
    ]


def test_only_tracked_decisions_are_locked():
    text = (
        "<decisions>\n- **D-01:** Ignore case\n  when matching\n- **D-02 [deferred]:** Fuzzy\n"
        "### Claude's Discretion\n- **D-03:** Colours\n</decisions>\n- **D-09:** Outside\n"
    )
    assert decisions(text) == ["D-01: Ignore case when matching"]


def test_preconditions_of_the_plan_and_of_its_tasks():
    tasks = "<task><precondition>None</precondition></task>\n<task><precondition>A key\n is set</precondition></task>"
    spec = Plan(f"<precondition>It is backed up</precondition>\n<tasks>\n{tasks}\n</tasks>").spec
    assert [part.precondition for part in spec.parts] == ["It is backed up", "A key is set"]


@pytest.mark.parametrize(
    "criteria",
    [
        "## must_haves\n- It lists\n",
        "## Success Criteria\n\n- [ ] It lists\n",
        "<success_criteria>It lists</success_criteria>",
    ],
)
def test_a_plan_whose_tasks_state_no_criteria_has_its_own(criteria):
    task = '<task id="1" title="Add a list">\n<description>Write it</description>\n</task>'
    spec = Plan(f"# Plan\n\n## Objective\nList tools\n\n{criteria}\n<tasks>\n{task}\n</tasks>\n").spec
    assert (spec.objective, spec.acceptance, spec.parts[0][:2]) == (
        "List tools",
        ("It lists",),
        ("Add a list", "Write it"),
    )
