import pytest

from gsd_tui.model.errors import IoViolation, UnreadableFile
from gsd_tui.store import links
from gsd_tui.store.files import ProjectFiles
from gsd_tui.store.transaction import commit
from gsd_tui.store.undo import undo
from tests.runners.copies import working_copy
from tests.support import read_files, write_files

STATE = ".planning/STATE.md"


@pytest.fixture
def plans(tmp_path):
    return write_files(tmp_path / "plans", {"STATE.md": "old"})


@pytest.fixture
def files(tmp_path, plans):
    root = write_files(tmp_path / "project", {"a.py": ""})
    (root / ".planning").symlink_to(plans)
    return ProjectFiles(root)


def follow(files):
    links.follow(files.root, links.unfollowed_link(files.root, ".planning"))


def test_a_linked_planning_folder_is_read_and_written_only_once_it_is_followed(files, plans):
    with pytest.raises(UnreadableFile):
        files.read_text(STATE)
    with pytest.raises(IoViolation):
        files.writable(STATE)
    follow(files)
    assert links.unfollowed_link(files.root, ".planning") is None
    commit(files, "move", lambda change: change.move(STATE, ".planning/old/STATE.md"), gsd_root=".planning")
    assert (read_files(plans), list(files.walk(".planning"))) == ({"old/STATE.md": b"old"}, [".planning/old/STATE.md"])
    undo(files)
    assert [path.name for path in plans.iterdir()] == ["STATE.md"]


def test_the_answer_holds_for_that_folder_alone(files, plans, tmp_path):
    follow(files)
    other = write_files(tmp_path / "other", {"STATE.md": "private"})
    (plans / "out").symlink_to(other)
    with pytest.raises(UnreadableFile):
        files.read_text(".planning/out/STATE.md")
    with pytest.raises(IoViolation):
        files.writable(".planning/out/STATE.md")
    (files.root / ".planning").unlink()
    (files.root / ".planning").symlink_to(other)
    assert links.unfollowed_link(files.root, ".planning").target == other
    with pytest.raises(UnreadableFile):
        files.read_text(STATE)


def test_an_implementer_gets_a_copy_of_a_followed_folder(files, plans):
    follow(files)
    copy = working_copy(files.root, ".planning")
    assert copy.start.moved() == []
    write_files(copy.path, {STATE: "new"})
    assert [(change.path, change.refusal) for change in copy.work()] == [(STATE, "")]
    assert read_files(plans) == {"STATE.md": b"old"}
