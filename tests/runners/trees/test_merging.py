import pytest

from gsd_tui.runners.trees.merging import (
    ProjectMoved,
    has_conflict_markers,
    merge,
    merge_into_project,
    stage,
    unrecoverable,
)
from gsd_tui.store.files import ProjectFiles
from gsd_tui.store.transaction import commit
from gsd_tui.store.undo import undo
from tests.runners.copies import working_copy
from tests.runners.repositories import repository
from tests.support import read_files, write_files

LINES = "".join(f"{number}\n" for number in range(10))


@pytest.fixture
def root(tmp_path):
    return repository(tmp_path / "project", {"a.txt": LINES, "src/b.txt": "b\n", "logo.png": b"\0\1"})


def land(root, work):
    commit(ProjectFiles(root), "land", lambda change: stage(change, work))


def test_work_lands_in_one_write_that_can_be_repeated_and_undone(root):
    before, copy = read_files(root), working_copy(root)
    write_files(copy.path, {"a.txt": "new\n", "made/c.txt": ""})
    (copy.path / "src/b.txt").unlink()
    for _ in range(2):
        land(root, copy.work())
    assert sorted(path.name for path in root.iterdir()) == [".git", "a.txt", "logo.png", "made"]
    undo(ProjectFiles(root))
    assert read_files(root) == before


def test_edits_to_different_lines_merge_and_can_be_reverted_later(root):
    copy = working_copy(root)
    write_files(copy.path, {"a.txt": LINES.replace("1", "task"), "same.txt": "same"})
    write_files(root, {"a.txt": LINES.replace("8", "owner"), "same.txt": "same"}).joinpath("a.txt").chmod(0o755)
    with pytest.raises(ProjectMoved, match=r"a\.txt"):
        land(root, copy.work())
    merged = merge(copy.work(), copy.start.caught_up())
    assert (merged.work.paths, merged.conflicts) == (["a.txt"], ())
    land(root, merged.work)
    assert (root / "a.txt").read_text() == LINES.replace("1", "task").replace("8", "owner")
    assert (root / "a.txt").stat().st_mode & 0o100
    write_files(root, {"a.txt": (root / "a.txt").read_text().replace("5", "later")})
    land(root, merge_into_project(root, merged.work.reversed()).work)
    assert (root / "a.txt").read_text() == LINES.replace("5", "later").replace("8", "owner")


def test_a_conflict_goes_back_into_the_copy(root):
    copy = working_copy(root)
    write_files(copy.path, {"a.txt": LINES.replace("1", "task"), "src/b.txt": "task\n", "logo.png": b"\0\2"})
    write_files(root, {"a.txt": LINES.replace("1", "owner"), "logo.png": b"\0\3"}).joinpath("src/b.txt").unlink()
    newer = copy.start.caught_up()
    merged = merge(copy.work(), newer)
    assert merged.conflicts == ("a.txt", "logo.png", "src/b.txt")
    copy.reset(newer, merged.work)
    assert "<<<<<<< the project\nowner\n=======\ntask\n>>>>>>> this task\n" in (copy.path / "a.txt").read_text()
    assert [change.path for change in copy.work() if has_conflict_markers(change)] == ["a.txt"]


def test_only_deletions_that_git_cannot_take_back_are_named(root):
    write_files(root, {"notes.txt": "mine", "a.txt": "edited", "moved.txt": "moved", "src/b.txt": "b\r\n"})
    repository(root / "nested", {"n.txt": "held there"})
    copy = working_copy(root)
    (copy.path / "moved.txt").rename(copy.path / "there.txt")
    for path in ("notes.txt", "a.txt", "src/b.txt", "logo.png", "nested/n.txt"):
        (copy.path / path).unlink()
    assert unrecoverable(root, copy.work()) == ["a.txt", "notes.txt"]
