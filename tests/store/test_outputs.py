import os

import pytest

from gsd_tui.model.errors import GsdError, IoViolation
from gsd_tui.store.files import ProjectFiles
from gsd_tui.store.guard import Guard
from gsd_tui.store.outputs import make_ignored_folder, open_log, remove_output, write_output
from gsd_tui.store.undo import last_write
from tests.support import read_files, write_files

WRITES = [
    lambda files, path: write_output(files, path, b"x"),
    lambda files, path: open_log(files, path, append=False),
    remove_output,
]


@pytest.fixture
def files(tmp_path):
    return ProjectFiles(write_files(tmp_path, {"real/file": "mine"}))


def test_an_output_is_not_journaled(files):
    write_output(files, "cache/a.json", b"1")
    assert (files.read_bytes("cache/a.json"), last_write(files)) == (b"1", None)
    remove_output(files, "cache/a.json")
    remove_output(files, "cache/a.json")
    assert read_files(files.root) == {"real/file": b"mine"}


def test_a_log_is_replaced_or_appended_to(files):
    for append, data in [(True, b"old old"), (False, b"1"), (True, b"2")]:
        with open_log(files, "logs/run.log", append=append) as log:
            log.write(data)
    assert files.read_bytes("logs/run.log") == b"12"


@pytest.mark.parametrize("write", WRITES)
@pytest.mark.parametrize("path", ["link", "linked/file", "loop", "../file", ".git/config"])
def test_nothing_goes_through_a_link_or_out_of_bounds(files, write, path):
    for name, target in {"link": "real/file", "linked": "real", "loop": "loop"}.items():
        (files.root / name).symlink_to(target)
    with pytest.raises(IoViolation):
        write(files, path)
    assert files.read_text("real/file") == "mine"


@pytest.mark.parametrize("write", WRITES)
def test_the_guard_applies(files, write):
    with pytest.raises(IoViolation):
        write(files.guarded(Guard("test", writes=("logs/*",))), "real/file")


@pytest.mark.parametrize(
    "make", [lambda path: os.mkfifo(path), os.mkdir, lambda path: os.link(path.parent / "real/file", path)]
)
def test_a_log_must_be_a_plain_file(files, make):
    make(files.root / "run.log")
    with pytest.raises(IoViolation):
        open_log(files, "run.log", append=False)


def test_only_a_folder_of_our_own_making_is_ignored(files):
    make_ignored_folder(files, "real")
    make_ignored_folder(files, "new/cache")
    with pytest.raises(GsdError, match="real/file cannot be written"):
        make_ignored_folder(files, "real/file")
    assert read_files(files.root) == {"real/file": b"mine", "new/cache/.gitignore": b"*\n"}
