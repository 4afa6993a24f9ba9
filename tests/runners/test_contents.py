import os
import shutil

import pytest

from gsd_tui.runners.contents import project_files
from gsd_tui.runners.trees.start import Start
from tests.runners.copies import run_folder
from tests.runners.repositories import git, repository
from tests.support import wait_until, write_files


@pytest.fixture(params=["git", "no git", "ignored by an outer repository"])
def root(request, tmp_path):
    folder = tmp_path / "project"
    folder.mkdir()
    if request.param == "git":
        repository(folder)
    elif request.param != "no git":
        repository(tmp_path, {".gitignore": "project/", "project/.keep": ""})
        (folder / ".keep").unlink()
    return folder


def start_of(root, *also):
    return Start.keep(root, run_folder(root), also)


def test_what_counts_as_the_projects(root):
    rules = {".gitignore": "\ufeff*.log\r\n/build/\r\n[z-a]\r\n!\r\nbad\\\n", "src/.gitignore": "!keep.log\n"}
    kept = [".env", "src/keep.log", "src/build/x", "env/settings.py"]
    left = ["a.log", "src/b.log", "build/x", "node_modules/x/y", "src/__pycache__/a.pyc", "py/pyvenv.cfg", "py/lib/x"]
    write_files(root, rules | dict.fromkeys(kept + left, ""))
    assert project_files(root) == sorted([*rules, *kept])


def test_a_nested_repository_is_listed_by_its_own_rules(root):
    write_files(repository(root / "inner", {"a": "", ".gitignore": "b"}), {"b": "", "c": ""})
    assert project_files(root) == ["inner/.gitignore", "inner/a", "inner/c"]


def test_submodules_and_tracked_leftovers(tmp_path):
    repository(tmp_path / "sub", {"a": ""})
    repository(tmp_path, {"node_modules/patched.js": ""})
    assert "160000" in git(tmp_path, "ls-files", "--stage")
    assert project_files(tmp_path) == ["node_modules/patched.js", "sub/a"]
    shutil.rmtree(tmp_path / "sub/.git")
    assert project_files(tmp_path) == ["node_modules/patched.js", "sub/a"]


def test_every_kind_of_change(root):
    write_files(root, dict.fromkeys(["same", "rewritten", "edited", "gone", "mode"], "1"))
    (root / "link").symlink_to("same")
    before = start_of(root)
    write_files(root, {"rewritten": "1", "edited": "2", "new": ""})
    (root / "gone").unlink()
    (root / "mode").chmod(0o755)
    (root / "link").unlink()
    (root / "link").symlink_to("rewritten")
    assert before.moved() == ["edited", "gone", "link", "mode", "new"]


def test_an_edit_that_keeps_size_and_time_shows_in_a_stored_start(root):
    status = (write_files(root, {"a": "1"}) / "a").stat()
    wait_until(lambda: start_of(root).files["a"].stamp)
    before = Start.open(root, run_folder(root))
    write_files(root, {"a": "2"})
    os.utime(root / "a", ns=(status.st_atime_ns, status.st_mtime_ns))
    assert before.moved() == ["a"]


def test_a_file_that_becomes_ignored_is_neither_deleted_nor_hidden(root):
    before = start_of(write_files(root, {"a": "1", "b": "1"}))
    write_files(root, {".gitignore": "*", "b": "2"})
    assert before.moved() == [".gitignore", "b"]


def test_also_adds_ignored_files_but_nothing_outside(root):
    write_files(root, {".gitignore": "out/", "out/a": "", "out/b": "", "../outside": ""})
    assert start_of(root, "out/a", "missing", "../outside").paths == [".gitignore", "out/a"]


def test_links_are_not_followed_and_pipes_not_opened(root, tmp_path):
    write_files(tmp_path, {"elsewhere/secret": ""})
    (root / "folder").symlink_to(tmp_path / "elsewhere")
    (root / "loop").symlink_to("loop")
    os.mkfifo(root / "pipe")
    start = start_of(root, "folder/secret", "pipe")
    assert {path: start.version(path).digest for path in start.paths} == {
        "folder": f"link:{tmp_path}/elsewhere",
        "loop": "link:loop",
    }
