import os
import shlex
import sys
import threading
import venv
from concurrent.futures import ThreadPoolExecutor

import pytest

from gsd_tui.runners import shell
from gsd_tui.runners.fence import Fence, missing_protection
from gsd_tui.runners.trees.watching import Watch
from gsd_tui.store import ledger
from gsd_tui.store.files import ProjectFiles
from gsd_tui.store.journal import Journal
from gsd_tui.store.ledger import note_commit
from gsd_tui.store.locks import own_lock
from gsd_tui.store.state import config_folder, state_home
from gsd_tui.store.transaction import commit
from gsd_tui.store.undo import undo
from tests.clocks import ClockAfter
from tests.processes import running
from tests.runners.copies import PROTECTIONS, offer_bubblewrap, working_copy
from tests.runners.repositories import git, repository
from tests.support import read_files, write_files


@pytest.fixture(params=PROTECTIONS)
def bubblewrap(request, monkeypatch):
    offer_bubblewrap(monkeypatch, request.param)
    return request.param


@pytest.fixture
def root(tmp_path):
    return write_files(repository(tmp_path / "my project", {".gitignore": "*.log\n", "a.txt": "a"}), {"old.log": "1"})


def fenced(copy, command, *, cancel=None, time_limit=60, meanwhile=lambda: None):
    output = []

    def on_output(text):
        output.append(text)
        if cancel:
            cancel.set()

    with Fence(copy.start.root, copy) as fence, fence.watching():
        place = {"cwd": fence.cwd, "env": os.environ | fence.env, "wrapper": fence.wrapper, "stdin": b"The brief"}
        outcome = shell.run(
            command, on_output=on_output, cancel=cancel or threading.Event(), time_limit=time_limit, **place
        )
        meanwhile()
    print(*output)
    assert outcome.passed, outcome.summary
    return fence, "".join(output)


def test_a_command_gets_the_brief_and_works_in_the_copy(root, bubblewrap):
    copy = working_copy(root)
    fence, output = fenced(copy, "cat > b.txt; git status --short; git log --format=%s; echo more >> a.txt")
    assert output == "?? b.txt\nwork\n"
    assert (copy.path / "b.txt").read_text() == "The brief"
    assert copy.work().paths == ["a.txt", "b.txt"]
    assert (root / "a.txt").read_text() == "a"
    assert fence.stray_writes == []
    assert ("cannot be written" if bubblewrap else "not prevented") in fence.description


def test_a_write_by_absolute_path_is_prevented_or_reported(root, bubblewrap):
    copy = working_copy(root)
    before = read_files(root)
    writes = "echo b > a.txt; echo 2 > old.log; rm .gitignore; git branch other; git config a.b c"
    fence, _ = fenced(copy, f"cd {shlex.quote(str(root))}; {writes}; mkdir -p .git/hooks; touch .git/hooks/x")
    if bubblewrap:
        assert (read_files(root), fence.stray_writes) == (before, [])
        assert copy.work().paths == [".git/hooks/x", ".gitignore", "a.txt"]
    else:
        in_git = [".git/config", ".git/hooks/x", ".git/refs/heads/other"]
        assert fence.stray_writes == [*in_git, ".gitignore", "a.txt", "old.log"]


def test_a_worktree_has_its_history_and_its_repository_is_guarded(root, tmp_path, bubblewrap):
    git(root, "worktree", "add", "-q", tmp_path / "tree")
    before = read_files(root)
    command = f"git log --format=%s; touch {shlex.quote(str(root))}/.git/hooks/x 2>/dev/null; true"
    fence, output = fenced(working_copy(tmp_path / "tree"), command)
    assert output == "work\n"
    assert read_files(root) == before if bubblewrap else fence.stray_writes == [".git/hooks/x"]


def test_bubblewrap_closes_our_own_folders_and_leaves_the_home_open(root, own_home, bubblewrap):
    copy = working_copy(root)
    targets = [state_home() / "x", copy.site.folder / "x", config_folder() / "config.toml", own_home / "x"]
    config_folder().mkdir(parents=True)
    moves = f"mv {state_home().parent} {own_home}/moved && mv {own_home}/moved {state_home().parent} && echo moved"
    _, output = fenced(copy, f"exec 2>/dev/null; touch {shlex.join(map(str, targets))}; {moves}; true")
    assert [target.exists() for target in targets] == [not bubblewrap] * 3 + [True]
    assert output == ("" if bubblewrap else "moved\n")


def test_node_packages_are_there_and_workspace_links_lead_into_the_copy(root, bubblewrap):
    write_files(root, {"packages/ui/index.js": "real ", "web/package.json": "{}", "node_modules/.cache/old": ""})
    write_files(root, {"node_modules/left/index.js": "left ", "web/node_modules/@a/b/index.js": "nested"})
    (root / "node_modules/ui").symlink_to("../packages/ui")
    copy = working_copy(root)
    command = """printf 'copy ' > packages/ui/index.js; cat node_modules/{left,ui}/index.js web/node_modules/@a/b/*
        mkdir -p node_modules/.cache; touch node_modules/.cache/new"""
    for _ in range(2):
        fence, output = fenced(copy, command)
        assert (output, fence.stray_writes) == ("left copy nested", [])
    assert copy.work().paths == ["packages/ui/index.js"]
    assert not (root / "node_modules/.cache/new").exists()


def test_a_write_into_a_dependency_is_discarded_or_reported(root, bubblewrap):
    write_files(root, {"node_modules/left/index.js": "left"})
    copy = working_copy(root)
    fence, _ = fenced(copy, "echo changed > node_modules/left/index.js")
    assert copy.work().left_behind == (("node_modules/left/index.js",) if bubblewrap else ())
    assert fence.stray_writes == ([] if bubblewrap else ["node_modules/left/index.js"])
    assert ((root / "node_modules/left/index.js").read_text() == "left") == bubblewrap


def test_an_editable_install_in_an_active_virtualenv_imports_the_copy(root, monkeypatch, bubblewrap):
    write_files(root, {"api/src/mine.py": "WHERE = 'real'"})
    venv.create(root / "api/env", symlinks=True)
    (site,) = root.glob("api/env/lib/python*/site-packages")
    write_files(site, {"mine.pth": f"{root}/api/src\n", "installed.py": "WHAT = 'installed'"})
    monkeypatch.setenv("PATH", f"{root}/api/env/bin:{os.environ['PATH']}")
    copy = working_copy(root)
    write_files(copy.path, {"api/src/mine.py": "WHERE = 'copy'"})
    fence, output = fenced(copy, "python -c 'import installed, mine; print(installed.WHAT, mine.WHERE)'")
    assert (output, fence.stray_writes, copy.work().paths) == ("installed copy\n", [], ["api/src/mine.py"])


def test_a_relative_path_entry_finds_no_program_of_the_project(root, monkeypatch, bubblewrap):
    write_files(root, {"bin/cat": "#!/bin/sh\necho project"}).joinpath("bin/cat").chmod(0o755)
    monkeypatch.setenv("PATH", f"bin:{os.environ['PATH']}")
    assert fenced(working_copy(root), "cat")[1] == "The brief"


@pytest.mark.parametrize(
    ("ending", "options", "message"),
    [
        ("exit 3", {}, "exit 3"),
        ("sleep 600", {"time_limit": 0.5}, "timed out"),
        ("echo ready; sleep 600", {"cancel": True}, "cancelled"),
    ],
)
def test_a_command_that_does_not_succeed_leaves_its_work_and_no_process(
    root, monkeypatch, ending, options, message, bubblewrap
):
    copy = working_copy(root)
    monkeypatch.setattr(shell, "time", ClockAfter(copy.path / "b.txt"))
    sleeper = shlex.join([sys.executable, "-c", "import os, time; os.setsid(); time.sleep(600)", str(root)])
    cancel = threading.Event() if options.get("cancel") else None
    with pytest.raises(AssertionError, match=message):
        fenced(copy, f"touch b.txt; {sleeper} & {ending}", **{**options, "cancel": cancel})
    assert copy.work().paths == ["b.txt"]
    assert running(root) == []


def replace_bubblewrap(monkeypatch, folder, script):
    program = write_files(folder, {"bwrap": f"#!/bin/sh\n{script}"}) / "bwrap"
    program.chmod(0o755)
    monkeypatch.setattr("gsd_tui.runners.isolation.bubblewrap.find_program", lambda _: str(program))


def test_a_bubblewrap_that_does_not_start_is_not_trusted(root, tmp_path, monkeypatch):
    replace_bubblewrap(monkeypatch, tmp_path, "echo no namespaces >&2; exit 1")
    fence, _ = fenced(working_copy(root), f"touch {shlex.quote(str(root))}/x")
    assert "no namespaces" in fence.description
    assert fence.stray_writes == ["x"]


def test_how_to_get_bubblewrap_is_said_once_and_then_how_to_let_it_start(root, tmp_path, monkeypatch):
    offer_bubblewrap(monkeypatch, False)
    copy = working_copy(root)
    assert ["install" in fenced(copy, "true")[0].advice for _ in range(2)] == [sys.platform == "linux", False]
    replace_bubblewrap(monkeypatch, tmp_path, "echo Permission denied >&2; exit 1")
    assert ["AppArmor" in fenced(copy, "true")[0].advice for _ in range(2)] == [sys.platform == "linux", False]


def test_the_report_is_written_in_the_copy_and_is_no_work(root, bubblewrap):
    copy = working_copy(root)
    assert fenced(copy, 'echo Done > "$GSD_REPORT"; git status --short')[1] == ""
    assert (copy.report.read_text(), copy.work().paths) == ("Done\n", [])


def test_our_own_writes_and_an_editors_swap_file_are_no_stray_writes(root, monkeypatch):
    offer_bubblewrap(monkeypatch, False)
    files = ProjectFiles(root)
    commit(files, "earlier", lambda change: change.write("earlier.txt", "1"))

    def meanwhile():
        undo(files)
        for path in ("a.txt", ".planning/STATE.md", "edited.txt"):
            commit(files, "another run", lambda change, path=path: change.write(path, "ours"), gsd_root=".planning")
        git(root, "commit", "-qam", "Another run")
        note_commit(root, git(root, "rev-parse", "HEAD").strip())
        write_files(root, {".a.txt.swp": "", "a.txt~": "", "edited.txt": "theirs"})

    assert fenced(working_copy(root), "true", meanwhile=meanwhile)[0].stray_writes == ["edited.txt"]


def test_nor_is_a_write_of_ours_that_is_under_way_when_the_turn_begins(root, monkeypatch):
    begin, watches, has_begun = Journal.begin, [], threading.Event()
    monkeypatch.setattr(ledger, "own_lock", lambda root: has_begun.set() or own_lock(root))

    def begin_beside_a_turn(journal, write):
        watches.append(pool.submit(Watch, root, None, ()))
        watches[0].add_done_callback(lambda _: has_begun.set())
        has_begun.wait()
        begin(journal, write)

    monkeypatch.setattr(Journal, "begin", begin_beside_a_turn)
    with ThreadPoolExecutor() as pool:
        commit(ProjectFiles(root), "another run", lambda change: change.write("a.txt", "ours"))
    assert watches[0].result().written() == []


def test_a_process_whose_environment_cannot_be_read_is_ended_too(root, bubblewrap):
    """A Mac hides the environment of its own programs. An empty one looks the same."""
    code = "import os, time; os.setsid(); open('ready', 'w'); time.sleep(600)"
    sleeper = shlex.join(["env", "-i", sys.executable, "-c", code, str(root)])
    fenced(working_copy(root), f"({sleeper} &); until [ -e ready ]; do sleep 0.01; done")
    assert running(root) == []


def test_the_protection_can_be_told_before_there_is_a_copy(bubblewrap):
    assert ("not prevented" in missing_protection()) != bubblewrap
