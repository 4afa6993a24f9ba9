import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from gsd_tui.model.errors import GsdError, IoViolation, SpecGap
from gsd_tui.store.change import Change
from gsd_tui.store.files import ProjectFiles
from gsd_tui.store.guard import Guard
from gsd_tui.store.journal import Journal
from gsd_tui.store.pending import interrupted
from gsd_tui.store.transaction import commit, recover
from gsd_tui.store.undo import last_write
from tests.store.trees import tree
from tests.support import REPOSITORY, gsd, read_files, write_files

STATE, ROADMAP = ".planning/STATE.md", ".planning/ROADMAP.md"


@pytest.fixture
def files(tmp_path):
    return ProjectFiles(write_files(tmp_path, {STATE: "state\n", ROADMAP: "roadmap\n"}))


def append_to_both(change):
    for path in (ROADMAP, STATE):
        change.write(path, change.read(path) + "ours\n")


def test_edits_land_and_keep_their_modes(files):
    (files.root / STATE).chmod(0o440)
    assert files.parsed(STATE, str.split) == ["state"]
    assert commit(files, "edit", lambda change: append_to_both(change) or 7, gsd_root=".planning") == 7
    assert read_files(files.root) == {STATE: b"state\nours\n", ROADMAP: b"roadmap\nours\n"}
    assert (files.root / STATE).stat().st_mode & 0o777 == 0o440
    assert files.parsed(STATE, str.split) == ["state", "ours"]


def test_build_runs_under_the_locks_and_is_not_taken_for_a_crash(files):
    def look(_):
        return files.exists(".planning/.lock"), files.exists(f"{STATE}.lock"), interrupted(files)

    assert commit(files, "look", look, gsd_root=".planning") == (True, True, None)


def test_no_edit_means_no_trace(files):
    start = tree(files.root)
    commit(files, "same", lambda change: change.write_bytes(STATE, b"state\n", False), gsd_root=".planning/new/root")
    assert (tree(files.root), last_write(files), recover(files)) == (start, None, None)


def test_a_move_keeps_mode_and_time_and_removes_only_what_it_emptied(files):
    write_files(files.root, {"a/b/run.sh": "x", ".planning/todos/done.md": "x", "old/gone.py": ""})
    (files.root / "empty").mkdir()
    (files.root / "a/b/run.sh").chmod(0o750)
    os.utime(files.root / "a/b/run.sh", (1000, 1000))

    def build(change):
        change.move("a/b/run.sh", "c/run.sh")
        change.delete(".planning/todos/done.md")
        change.delete("old/gone.py")

    commit(files, "move", build)
    moved = (files.root / "c/run.sh").stat()
    assert (moved.st_mode & 0o777, moved.st_mtime) == (0o750, 1000)
    assert sorted(os.listdir(files.root)) == [".planning", "c", "empty"]
    assert (files.root / ".planning/todos").is_dir()


def test_an_agents_edit_during_the_write_survives_with_ours(files):
    agent_edits = [{STATE: "state\nagent\n"}]

    def build(change):
        append_to_both(change)
        if agent_edits:
            write_files(files.root, agent_edits.pop())

    commit(files, "edit", build, gsd_root=".planning")
    assert read_files(files.root) == {STATE: b"state\nagent\nours\n", ROADMAP: b"roadmap\nours\n"}


def test_a_file_that_never_rests_is_given_up_on(files):
    def build(change):
        append_to_both(change)
        write_files(files.root, {STATE: files.read_text(STATE) + "agent\n"})

    with pytest.raises(SpecGap, match=r"STATE\.md was changed by another program"):
        commit(files, "edit", build)
    assert read_files(files.root) == {STATE: b"state\n" + b"agent\n" * 5, ROADMAP: b"roadmap\n"}


def test_a_preview_holds_only_for_the_same_bytes_and_files(files):
    preview = Change(files)
    append_to_both(preview)
    with pytest.raises(SpecGap, match=r"differ from the preview: extra\.md"):
        commit(files, "edit", lambda change: (append_to_both(change), change.write("extra.md", "")), expected=preview)
    commit(files, "edit", append_to_both, expected=preview)
    with pytest.raises(SpecGap, match=r"ROADMAP\.md has changed since the preview"):
        commit(files, "edit", append_to_both, expected=preview)
    assert read_files(files.root) == {STATE: b"state\nours\n", ROADMAP: b"roadmap\nours\n"}


def test_the_guard_binds_edits_but_not_locks(files):
    guarded = files.guarded(Guard("complete", reads=(ROADMAP,), writes=(STATE,)))
    commit(guarded, "edit", lambda change: change.write(STATE, "new"), gsd_root=".planning")
    with pytest.raises(IoViolation, match="ROADMAP"):
        commit(guarded, "edit", append_to_both, gsd_root=".planning")
    assert read_files(files.root) == {STATE: b"new", ROADMAP: b"roadmap\n"}


def test_neither_a_temporary_nor_a_lock_goes_through_a_link(files, tmp_path_factory):
    outside = write_files(tmp_path_factory.mktemp("outside"), {"precious": "mine"})
    for name in (f"STATE.md.tmp.{os.getpid()}", f".lock.tmp.{os.getpid()}", ".lock"):
        (files.root / ".planning" / name).symlink_to(outside / "precious")
    commit(files, "edit", append_to_both, gsd_root=".planning")
    (files.root / "linked").symlink_to(outside)
    with pytest.raises(IoViolation):
        commit(files, "edit", append_to_both, gsd_root="linked")
    assert read_files(outside) == {"precious": b"mine"}


@pytest.mark.parametrize("path", [f"{ROADMAP}/below.md", "x" * 250, "x" * 300], ids=len)
def test_a_path_that_cannot_be_written_gives_an_error_and_changes_nothing(files, path):
    start = tree(files.root)
    with pytest.raises(GsdError, match="cannot be"):
        commit(files, "edit", lambda change: (change.write(STATE, "new"), change.write(path, "x")))
    assert (tree(files.root), interrupted(files)) == (start, None)


def test_what_is_written_can_be_read_and_undone(files):
    with pytest.raises(SpecGap, match="size limit"):
        commit(files, "edit", lambda change: change.write(STATE, "x" * 9_000_000))
    assert files.read_text(STATE) == "state\n"


def test_threads_take_turns(files):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: commit(files, "edit", append_to_both, gsd_root=".planning"), range(20)))
    assert files.read_text(STATE) == "state\n" + "ours\n" * 20


def test_asking_for_an_interrupted_change_loads_nothing_heavy(files):
    script = """
import pathlib, sys
from gsd_tui.store.pending import ProjectFiles, interrupted
assert interrupted(ProjectFiles(pathlib.Path(sys.argv[1]))) is None
assert not {"pydantic", "filelock", "psutil", "watchdog"} & set(sys.modules)
"""
    commit(files, "edit", append_to_both)
    subprocess.run([sys.executable, "-c", script, files.root], cwd=REPOSITORY, check=True)


WRITER = """
import pathlib, sys
from gsd_tui.store.journal import Journal
from gsd_tui.store.transaction import ProjectFiles, commit
def add(change):
    text = change.read(".planning/STATE.md")
    change.write(".planning/STATE.md", text.replace("- first\\n", f"- first\\n- {line.strip()};\\n"))
for line in sys.stdin:
    commit(ProjectFiles(pathlib.Path(sys.argv[1])), "decide", add, gsd_root=".planning")
"""


@pytest.mark.parametrize("with_gsd", [False, pytest.param(True, marks=pytest.mark.external)])
def test_two_hundred_writes_at_once_lose_and_tear_nothing(files, with_gsd):
    write_files(files.root, {STATE: "# State\n\n## Accumulated Context\n\n### Decisions\n\n- first\n\n## End\n"})
    command = [sys.executable, "-c", WRITER, files.root]
    writers = [subprocess.Popen(command, cwd=REPOSITORY, stdin=subprocess.PIPE, text=True) for _ in range(2)]

    def decide(number):
        if with_gsd and number % 5 == 0:
            gsd(files.root, "state", "add-decision", "--phase", "1", "--summary", f"choice {number};")
        else:
            # In one piece, since several threads write here.
            os.write(writers[number % 2].stdin.fileno(), f"choice {number}\n".encode())
        assert files.read_text(STATE).endswith("## End\n")

    # While one thread waits for GSD's tool, the others keep our writers busy.
    with ThreadPoolExecutor(3 if with_gsd else 1) as pool:
        list(pool.map(decide, range(200)))
    for writer in writers:
        writer.communicate()
    text = files.read_text(STATE)
    assert [number for number in range(200) if text.count(f"choice {number};") != 1] == []
    assert not [path for path in read_files(files.root) if ".lock" in path or ".tmp." in path]


@pytest.mark.parametrize(
    ("data", "reason"),
    [(b"a\n<<<<<<< HEAD\nb\n=======\nc\n>>>>>>> other\n", "markers at line 2"), ("a\n".encode("utf-16"), "not UTF-8")],
)
def test_a_planning_file_in_conflict_or_in_utf_16_is_moved_but_not_edited(files, data, reason):
    write_files(files.root, {STATE: data})
    with pytest.raises(SpecGap, match=reason):
        commit(files, "edit", lambda change: change.write(STATE, change.read(STATE) + "more\n"))
    commit(files, "move", lambda change: change.move(STATE, ".planning/old.md"))
    assert (files.root / ".planning/old.md").read_bytes() == data


def test_gsd_gets_its_turn_while_a_large_write_is_prepared(files, monkeypatch):
    monkeypatch.setattr("gsd_tui.store.session.MANY_STEPS", 1)
    write_files(files.root, {".planning/a.md": "a"})
    begin, found_locked = Journal.begin, []

    def begin_beside_gsd(journal, write):
        found_locked.append((files.root / ".planning/.lock").exists())
        if len(found_locked) == 2:
            write_files(files.root, {STATE: "theirs\n"})
        begin(journal, write)

    def build(change):
        found_locked.append((files.root / ".planning/.lock").exists())
        change.move(".planning/a.md", ".planning/old/a.md")
        change.write(STATE, change.read(STATE) + "ours\n")

    monkeypatch.setattr(Journal, "begin", begin_beside_gsd)
    commit(files, "ship", build, gsd_root=".planning")
    assert found_locked == [True, False, True, False]
    assert files.read_text(STATE) == "theirs\nours\n"
    assert files.read_text(".planning/old/a.md") == "a"
