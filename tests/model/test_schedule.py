import pytest

from gsd_tui.model.batch import BatchTask
from gsd_tui.model.schedule import next_tasks, overlap


def task(name, *files, after=()):
    return BatchTask(name, name, name, after, files)


@pytest.mark.parametrize(
    ("one", "other", "meet"),
    [
        ("src/a.py", "src/a.py", True),
        ("README.md", "readme.md", True),
        ("src", "src/a.py", True),
        ("src/*.py", "src/a.py", True),
        ("src/**/*.py", "src/app/*.py", True),
        ("src/**", "src", True),
        ("src/app", "src/**/*.py", True),
        ("src/app", "src/*/models.py", True),
        ("src/app", "*/app/*.py", True),
        ("src/app", "src/lib*/*.py", False),
        ("docs", "src/**/*.py", False),
        ("src/a.py", "src/ab.py", False),
        ("src/*.py", "src/a.ts", False),
        ("src/*.py", "docs/*.py", False),
    ],
)
def test_files_folders_and_globs_overlap(one, other, meet):
    assert overlap(task("a", one), task("b", other)) == overlap(task("a", other), task("b", one)) == meet


def test_the_head_of_the_longest_chain_starts_first():
    lone, head, tail = task("lone"), task("head"), task("tail", after=("head",))
    assert next_tasks([lone, head, tail], [lone, head], [], 1) == [head]


def test_tasks_that_share_a_file_go_in_the_order_of_their_plans():
    first, second, apart = task("1", "x"), task("2", "x"), task("3", "y")
    tasks = [first, second, apart, task("4", after=("2",))]
    assert next_tasks(tasks, [first, second, apart], [], 3) == [first, apart]
    assert next_tasks(tasks, [second, apart], [first], 2) == [apart]
