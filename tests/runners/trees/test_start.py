import hashlib

import pytest

from gsd_tui.runners.trees.start import Start
from gsd_tui.store.files import ProjectFiles
from gsd_tui.store.transaction import commit as write
from tests.runners.copies import run_folder
from tests.runners.repositories import commit, git, repository
from tests.support import write_files

LINES = "".join(f"{number}\n" for number in range(10))
FILES = {".gitignore": "dist/\n", "a.txt": LINES, "src/b.txt": "b\n"}


@pytest.fixture
def root(tmp_path):
    return repository(tmp_path / "project", FILES)


def texts(start):
    return {path: start.version(path).text for path in start.paths}


def test_work_by_hand_is_measured_against_the_kept_contents_whatever_was_committed(root):
    write_files(root, {"a.txt": "uncommitted\n"})
    Start.keep(root, run_folder(root))
    commit(root, {"a.txt": "by hand\n", "new.txt": "", "dist/x": ""})
    write_files(root, {".a.txt.swp": "", "a.txt~": "", "#a.txt#": "", ".env": "KEY=value"})
    write_files(root, dict.fromkeys([".a.txt.swx", "a.txt.BAK", "~$a.docx", "._a.txt", "Thumbs.db", ".idea/a.xml"], ""))
    (root / "src/b.txt").unlink()
    work = Start.open(root, run_folder(root)).work_in_project()
    assert work.paths == [".env", "a.txt", "new.txt", "src/b.txt"]
    assert "-uncommitted\n+by hand\n" in work.diff()
    assert "value" not in work.diff()


def test_what_we_wrote_meanwhile_is_not_the_work(root):
    start, files = Start.keep(root, run_folder(root)), ProjectFiles(root)
    write_files(root, {"a.txt": LINES.replace("1", "mine")})
    write(files, "land B", lambda change: change.write("a.txt", change.read("a.txt").replace("8", "theirs")))
    write(files, "land C", lambda change: (change.delete("src/b.txt"), change.write("c.txt", "c")))
    write(files, "take A", lambda change: change.write("taken.txt", ""), group="A")
    work = start.work_in_project("A")
    assert work.paths == ["a.txt", "taken.txt"]
    assert work.get("a.txt").before.text == LINES.replace("8", "theirs")
    base = start.caught_up(keeping=work.paths)
    assert texts(base) == {".gitignore": "dist/\n", "a.txt": LINES.replace("8", "theirs"), "c.txt": "c"}
    assert Start.open(root, run_folder(root)).work_in_project("A") == work


@pytest.mark.parametrize("inside", ["", "app/"])
def test_a_start_is_rebuilt_from_a_commit(tmp_path, inside):
    top = repository(tmp_path / "top", {inside + path: text for path, text in FILES.items()})
    root, first = top / inside, git(top, "rev-parse", "HEAD").strip()
    (root / "src/b.txt").unlink()
    commit(root, {"a.txt": "second\n", "added.txt": ""})
    repository(root / "nested", {"n.txt": "n"})
    write_files(root, {"untracked.txt": "", "dist/named.txt": "ignored"})
    start = Start.of_commit(root, run_folder(root), first, ["dist/named.txt"])
    assert texts(start) == FILES | {"dist/named.txt": "ignored", "nested/n.txt": "n"}
    assert start.work_in_project().paths == ["a.txt", "added.txt", "src/b.txt", "untracked.txt"]


def test_a_rebuilt_start_has_the_checkouts_line_ends_and_runs_no_filter(tmp_path):
    root = repository(tmp_path / "project", {"a.txt": "1\n", "b.txt": "1\n", ".gitattributes": "*.txt filter=x\n"})
    git(root, "config", "core.autocrlf", "true")
    for kind in ("clean", "smudge"):
        git(root, "config", f"filter.x.{kind}", f"touch {tmp_path}/ran; cat")
    write_files(root, {"a.txt": "2\r\n", "b.txt": "1\r\n"})
    start = Start.of_commit(root, run_folder(root), "HEAD")
    assert (start.read("a.txt"), start.moved()) == (b"1\r\n", ["a.txt"])
    assert not (tmp_path / "ran").exists()


def test_a_baseline_of_format_1_gets_its_contents_from_git(root):
    digests = {path: (hashlib.sha256(text.encode()).hexdigest(), False, "") for path, text in FILES.items()}
    commit(root, {"a.txt": "by hand\n", "new.txt": ""})
    start = Start.rebuilt(root, run_folder(root), digests)
    assert (texts(start), start.moved()) == (FILES, ["a.txt", "new.txt"])
