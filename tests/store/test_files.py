import os

import pytest

from gsd_tui.model.errors import IoViolation, SpecGap, UnreadableFile
from gsd_tui.store import files as module
from gsd_tui.store.change import Change
from gsd_tui.store.files import MAX_FILE_BYTES, ProjectFiles
from gsd_tui.store.guard import Guard
from tests.support import write_files


@pytest.fixture
def files(tmp_path):
    write_files(tmp_path, {"outside.md": "x", "p/docs/a.md": "a\n", "p/.env": "KEY=1", "p/big.md": ""})
    root = tmp_path / "p"
    for name, target in {"out": "../outside.md", "loop": "loop", "key": ".env", "docs/up": ".."}.items():
        (root / name).symlink_to(target)
    os.mkfifo(root / "pipe")
    os.truncate(root / "big.md", MAX_FILE_BYTES + 1)
    return ProjectFiles(root)


@pytest.mark.parametrize(
    ("path", "reason"),
    [
        ("../outside.md", "outside the project"),
        ("out", "outside the project"),
        ("\ud800", "outside the project"),
        ("key", "denied path"),
        ("loop", "cannot be read"),
        ("docs", "cannot be read"),
        ("pipe", "not a regular file"),
        ("big.md", "size limit of 8 MB"),
    ],
)
def test_what_cannot_be_read_says_why(files, path, reason):
    with pytest.raises(UnreadableFile, match=reason):
        files.read_bytes(path)


def test_a_link_within_the_project_is_read_but_not_written(files):
    assert files.read_text("docs/up/docs/a.md") == "a\n"
    with pytest.raises(IoViolation):
        files.writable("docs/up/docs/a.md")


def test_walking_skips_linked_folders_and_denied_paths(files):
    assert list(files.walk(".")) == ["big.md", "docs/a.md", "key", "loop", "out", "pipe"]


def test_a_crowded_folder_is_refused(files, monkeypatch):
    monkeypatch.setattr(module, "MAX_FOLDER_ENTRIES", 3)
    with pytest.raises(UnreadableFile, match="over 3 entries"):
        files.entries(".")


def test_a_file_is_parsed_again_only_after_a_change(files):
    first = files.parsed("docs/a.md", str.split)
    assert files.parsed("docs/a.md", str.split) is first
    write_files(files.root, {"docs/a.md": "b c"})
    assert files.parsed("docs/a.md", str.split) == ["b", "c"]


def test_the_guard_allows_only_what_it_lists(files):
    guarded = files.guarded(Guard("audit", reads=("**",), writes=("src/*", ".env.example"), lists=("docs",)))
    assert guarded.read_text("docs/a.md") == "a\n"
    assert guarded.writable(".env.example") == files.root / ".env.example"
    for step, path in [
        (guarded.read_text, ".env"),
        (guarded.writable, "docs/a.md"),
        (guarded.writable, "src/.env.example"),
        (guarded.entries, "."),
    ]:
        with pytest.raises(IoViolation):
            step(path)


def test_dots_do_not_lead_out_of_a_guards_glob(files):
    guarded = files.guarded(Guard("edit", writes=("src/**",)))
    for step in (guarded.read_text, guarded.writable):
        with pytest.raises(IoViolation):
            step("src/../docs/a.md")


def test_a_change_reads_its_own_writes_under_any_spelling(files):
    change = Change(files)
    change.write("./docs//a.md", "b")
    change.write("new.md", "")
    change.write("docs/a.md", change.read("docs/a.md") + "c")
    assert [(edit.path, edit.after) for edit in change.edits] == [("new.md", b""), ("docs/a.md", b"bc")]
    with pytest.raises(SpecGap, match="already exists"):
        change.create("new.md", "x")


def test_a_preview_hides_no_edit(files):
    change = Change(files)
    change.move("docs/a.md", "b.md")
    assert change.diff() == "rename docs/a.md -> b.md\n"
    change.write("b.md", "a\nmore\n")
    change.write("docs/a.md", "fresh\n")
    change.write("empty.md", "")
    assert {"+more", "+fresh", "file empty.md differs"} <= set(change.diff().splitlines())


def test_a_reading_that_a_write_overtakes_is_not_remembered(tmp_path, monkeypatch):
    monkeypatch.setattr("gsd_tui.store.files.stamp_of", lambda _: "one tick of the clock")
    files = ProjectFiles(write_files(tmp_path, {"a.md": "old"}))

    def parse(text):
        if text == "old":
            write_files(tmp_path, {"a.md": "new"})
            files.forget(["a.md"])
        return text

    assert [files.parsed("a.md", parse) for _ in range(2)] == ["old", "new"]
