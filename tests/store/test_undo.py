import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gsd_tui.model.errors import SpecGap
from gsd_tui.store import journal
from gsd_tui.store.files import ProjectFiles
from gsd_tui.store.transaction import commit
from gsd_tui.store.undo import last_write, undo
from tests.store.trees import tree
from tests.support import read_files, write_files

PATHS = st.sampled_from([".planning/STATE.md", ".planning/a/b/ü.md", ".planning/a/c.md", "empty/x", "top"])
BYTES = st.binary(max_size=8)
EDITS = st.tuples(PATHS, st.none() | BYTES, st.none() | st.booleans()) | st.tuples(PATHS, PATHS)


@pytest.fixture
def files(tmp_path):
    return ProjectFiles(write_files(tmp_path, {"a.md": "0"}))


def write(files, path, text):
    commit(files, f"write {text}", lambda change: change.write(path, text), gsd_root=".planning")


def apply(change, edits):
    for edit in edits:
        if len(edit) == 3:
            change.write_bytes(*edit)
        elif change.read_bytes(edit[0]) is not None and change.read_bytes(edit[1]) is None:
            change.move(*edit)


@given(st.dictionaries(PATHS, BYTES), st.lists(st.lists(EDITS, min_size=1, max_size=5), min_size=1, max_size=3))
def test_undo_restores_bytes_modes_and_folders(start, writes):
    with tempfile.TemporaryDirectory() as folder:
        files = ProjectFiles(write_files(Path(folder), start))
        (files.root / "empty").mkdir(exist_ok=True)
        earlier = []
        for edits in writes:
            before = tree(files.root)
            commit(files, "edit", lambda change, edits=edits: apply(change, edits), gsd_root=".planning")
            if tree(files.root) != before:
                earlier.append(before)
        while earlier:
            undo(files)
            assert tree(files.root) == earlier.pop()
        with pytest.raises(SpecGap, match="nothing to undo"):
            undo(files)


def test_undo_gives_the_write_that_it_took_back(files):
    write(files, "a.md", "1")
    last = last_write(files)
    assert (last.label, last.paths) == ("write 1", ["a.md"])
    assert undo(files) == last
    assert last_write(files) is None


def test_moving_a_whole_planning_root_leaves_its_locks_out(files):
    def archive(change):
        for path in files.walk(".planning"):
            change.move(path, f"old/{path}")

    write(files, ".planning/STATE.md", "1")
    commit(files, "archive", archive, gsd_root=".planning")
    assert read_files(files.root) == {"a.md": b"0", "old/.planning/STATE.md": b"1"}
    undo(files)
    assert read_files(files.root) == {"a.md": b"0", ".planning/STATE.md": b"1"}


def test_a_changed_file_stops_undo_but_not_later_writes(files):
    commit(files, "both", lambda change: (change.write("a.md", "1"), change.write("b.md", "1")))
    write_files(files.root, {"a.md": "mine"})
    with pytest.raises(SpecGap, match=r'cannot undo "both": a\.md changed since'):
        undo(files)
    write(files, "a.md", "2")
    undo(files)
    assert read_files(files.root) == {"a.md": b"mine", "b.md": b"1"}
    write_files(files.root, {"a.md": "1"})
    undo(files)
    assert read_files(files.root) == {"a.md": b"0"}


def test_what_the_user_added_since_stays(files):
    commit(files, "both", lambda change: (change.write("a.md", "1"), change.write("new/b.md", "1")))
    write_files(files.root, {"new/mine.md": "mine"})
    (files.root / "a.md").chmod(0o600)
    undo(files)
    assert read_files(files.root) == {"a.md": b"0", "new/mine.md": b"mine"}
    assert (files.root / "a.md").stat().st_mode & 0o777 == 0o600


def test_undo_does_not_follow_a_link_that_took_a_files_place(files):
    write(files, "a.md", "1")
    (files.root / "a.md").rename(files.root / "b.md")
    (files.root / "a.md").symlink_to("b.md")
    with pytest.raises(SpecGap, match=r"a\.md"):
        undo(files)


@pytest.mark.parametrize(("limit", "value", "oldest"), [("MAX_HISTORY_WRITES", 3, "9"), ("MAX_HISTORY_BYTES", 1, "11")])
def test_history_is_bounded_and_always_holds_the_newest_write(files, monkeypatch, limit, value, oldest):
    monkeypatch.setattr(journal, limit, value)
    for number in range(1, 13):
        write(files, "a.md", str(number))
    while last_write(files):
        undo(files)
    assert files.read_text("a.md") == oldest


def test_the_writes_of_a_group_leave_the_history_together(files, monkeypatch):
    monkeypatch.setattr("gsd_tui.store.journal.MAX_HISTORY_BYTES", 10_000)
    write_files(files.root, {"notes.txt": "mine" * 10_000})

    def land():
        commit(files, "work", lambda change: change.delete("notes.txt"), group="03-02")
        commit(files, "record", lambda change: change.write("SUMMARY.md", "done"), group="03-02")

    land()
    assert [undo(files).label for _ in range(2)] == ["record", "work"]
    land()
    commit(files, "later", lambda change: change.write("later.md", ""))
    undo(files)
    assert last_write(files) is None


def test_a_write_that_came_after_the_question_is_not_undone(files):
    commit(files, "first", lambda change: change.write("a.md", ""))
    asked_about = last_write(files)
    commit(files, "a run's", lambda change: change.write("b.md", ""))
    with pytest.raises(SpecGap, match="meanwhile"):
        undo(files, asked_about)
    assert last_write(files).label == "a run's"
