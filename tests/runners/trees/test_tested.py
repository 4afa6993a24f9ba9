import os
import shlex
import subprocess
import threading
import venv

import pytest

from gsd_tui.runners import shell
from gsd_tui.runners.fence import Fence
from gsd_tui.runners.trees import supplies
from gsd_tui.runners.trees.secrets import LineFilter, blanked
from gsd_tui.runners.trees.start import Start
from gsd_tui.runners.trees.tested import Testbed
from gsd_tui.runners.trees.work import FileChange, Version
from tests.runners.copies import offer_bubblewrap, run_folder, working_copy
from tests.runners.repositories import repository
from tests.scripted.offline import BWRAP
from tests.support import read_files, write_files

IGNORED = ".env*\ndist/\ndata/\nlib/\nnode_modules/\n.venv/\n"


@pytest.fixture(
    params=["redirected", *(pytest.param(kind, marks=pytest.mark.external) for kind in ("overlays", "old"))]
)
def protection(request, monkeypatch, tmp_path):
    offer_bubblewrap(monkeypatch, request.param != "redirected")
    if request.param == "old":
        script = f'#!/bin/sh\ncase "$*" in *--overlay-src*) exit 1;; esac; exec {BWRAP} "$@"'
        program = write_files(tmp_path / "old", {"bwrap": script}) / "bwrap"
        program.chmod(0o755)
        monkeypatch.setattr("gsd_tui.runners.isolation.bubblewrap.find_program", lambda _: str(program))
    return request.param


@pytest.fixture
def root(tmp_path, protection):
    return repository(tmp_path / "my project", {".gitignore": IGNORED, "src/a.txt": "old\n", "gone/b.txt": "b\n"})


def output_of(tree, command, **options):
    output = []
    outcome = tree.run(command, on_output=output.append, cancel=threading.Event(), time_limit=60, **options)
    assert outcome.passed, outcome.tail
    assert outcome.tail == "".join(output)
    return outcome.tail


def implement(copy, command):
    with Fence(copy.start.root, copy) as fence, fence.watching():
        place = {"cwd": fence.cwd, "env": os.environ | fence.env, "wrapper": fence.wrapper}
        outcome = shell.run(command, on_output=print, cancel=threading.Event(), time_limit=60, **place)
    assert (outcome.status, fence.stray_writes) == (0, [])
    return outcome.tail


def edit(start, path, text):
    return FileChange(path, start.version(path), None if text is None else Version.of(text.encode()))


def test_each_tree_is_the_start_with_its_changes_and_nothing_that_an_earlier_one_left(root):
    start = Start.keep(root, run_folder(root))
    before = read_files(root)
    work = [edit(start, "src/a.txt", "new\n"), edit(start, "gone/b.txt", None), edit(start, "made/c.txt", "c\n")]
    litter = "mkdir dist; touch dist/x src/x; echo spoilt > .gitignore"
    with Testbed(root, run_folder(root)) as testbed:
        for _ in range(2):
            tree = testbed.compose(start, work)
            assert output_of(tree, f"cat */*; ls; {litter}") == "c\nnew\nmade\nsrc\n"
            tree = testbed.compose(start)
            assert output_of(tree, f"cat */*; git status --short --ignored; {litter}") == "b\nold\n"
        assert output_of(tree, "cat a.txt", cwd="src") == "old\n"
        output_of(tree, f"echo result > {shlex.quote(str(tree.outbox))}/junit.xml")
        assert read_files(tree.outbox) == {"junit.xml": b"result\n"}
    assert not tree.path.exists()
    assert read_files(root) == before


def test_the_projects_absolute_path_leads_to_the_tree(root, tmp_path, monkeypatch):
    quoted = shlex.quote(str(root))
    write_files(root, {"check.sh": f"cat {quoted}/src/a.txt\n"})
    (root / "absolute").symlink_to(root / "src")
    (tmp_path / "alias").symlink_to(root)
    monkeypatch.setenv("SOURCES", f"{root}/src")
    start = Start.keep(root, run_folder(root))
    escaped = str(root).replace(" ", "\\ ")
    reads = f'cd {quoted} && cat {escaped}/src/a.txt "$SOURCES/a.txt" absolute/a.txt {tmp_path}/alias/src/a.txt'
    with Testbed(root, run_folder(root)) as testbed:
        tree = testbed.compose(start, [edit(start, "src/a.txt", "new\n")])
        assert output_of(tree, f"{reads}; sh check.sh; pwd") == "new\n" * 5 + f"{root}\n"


def test_a_tree_has_the_projects_secrets_and_ignored_files_and_its_own_copy_of_them(root):
    secrets = "export API_KEY='s3cr3t-value'\r\nDB=postgres://me:hunter2@host/db # local\nDEBUG=true\n"
    write_files(root, {".env": secrets, "src/.env.test": "PIN_KEY=abcd\n", "dist/built.txt": "built\n"})
    write_files(root, {"lib/old.txt": "ignored\n"})
    start = Start.keep(root, run_folder(root))
    write_files(root, {"later.txt": ""})
    before = read_files(root)
    with Testbed(root, run_folder(root)) as testbed:
        for _ in range(2):
            tree = testbed.compose(start, [edit(start, "lib/new.txt", "needed\n")])
            assert output_of(tree, "test ! -e later.txt && cat dist/* lib/* && echo 2 > dist/built.txt") == (
                "built\nneeded\nignored\n"
            )
        assert output_of(tree, "cat .env src/.env.test; echo hunter2") == (
            "export API_KEY='[API_KEY hidden]'\r\nDB=[DB hidden] # local\nDEBUG=true\n"
            "PIN_KEY=[PIN_KEY hidden]\n[DB hidden]\n"
        )
    assert read_files(root) == before
    assert blanked(root, "abcd true") == "[PIN_KEY hidden] true"
    assert b"s3cr3t" not in b"".join(read_files(run_folder(root)).values())


def test_a_secret_that_arrives_in_two_pieces_is_blanked():
    passed_on = []
    lines = LineFilter(lambda text: text.replace("secret", "*"), passed_on.append)
    for piece in ("one\nse", "cret\nsec", "ret"):
        lines(piece)
    lines.flush()
    assert "".join(passed_on) == "one\n*\n*"


def test_ignored_data_that_is_too_large_to_copy_is_there_all_the_same(root, monkeypatch, protection):
    monkeypatch.setattr(supplies, "MAX_COPIED_BYTES", 3)
    write_files(root, {"data/rows.csv": "1,2,3\n"})
    with Testbed(root, run_folder(root)) as testbed:
        tree = testbed.compose(Start.keep(root, run_folder(root)))
        assert output_of(tree, "cat data/rows.csv") == "1,2,3\n"
        assert len(tree.notes) == (protection != "overlays")


def test_a_build_tool_does_not_take_the_projects_newer_output_for_up_to_date(root):
    os.utime(root / "src/a.txt", (1e9, 1e9))
    start = Start.keep(root, run_folder(root))
    write_files(root, {"src/a.txt": "by hand\n", "dist/a.txt": "by hand\n"})
    os.utime(root / "dist/a.txt", (1.5e9, 1.5e9))
    with Testbed(root, run_folder(root)) as testbed:
        build = "[ dist/a.txt -nt src/a.txt ] || cp src/a.txt dist/"
        assert output_of(testbed.compose(start), f"{build}; cat dist/a.txt") == "old\n"


def test_workspace_links_lead_to_the_tree_and_what_the_task_installed_is_there(root):
    write_files(root, {"node_modules/left/package.json": "left\n", "node_modules/old/package.json": "1\n"})
    (root / "node_modules/@app").mkdir()
    (root / "node_modules/@app/src").symlink_to("../../src")
    before = read_files(root)
    copy = working_copy(root)
    implement(copy, "echo new > src/a.txt; mkdir node_modules/pad; echo pad > node_modules/pad/package.json")
    implement(copy, "cd node_modules; cat pad/*; rm -r old; mkdir old; echo 22 > old/package.json")
    work = copy.work()
    assert (work.paths, work.installed) == (["src/a.txt"], ("node_modules/old", "node_modules/pad"))
    command = "cd node_modules; cat @app/src/a.txt {left,old,pad}/package.json; mkdir .cache"
    with Testbed(root, run_folder(root), copy) as testbed:
        assert output_of(testbed.compose(copy.start, work), command) == "new\nleft\n22\npad\n"
        assert output_of(testbed.compose(copy.start), command) == "old\nleft\n22\npad\n"
    assert read_files(root) == before


def test_packages_are_installed_where_the_project_has_none_yet(root):
    copy = working_copy(root)
    implement(copy, "mkdir -p src/node_modules/pad; echo pad > src/node_modules/pad/package.json")
    assert (copy.work().paths, copy.work().installed) == ([], ("src/node_modules/pad",))
    with Testbed(root, run_folder(root), copy) as testbed:
        assert output_of(testbed.compose(copy.start), "cat src/node_modules/pad/*") == "pad\n"


def test_a_virtualenv_and_its_editable_install_are_the_trees(root):
    write_files(root, {"src/mine.py": "WHERE = 'old'"})
    venv.create(root / ".venv", symlinks=True)
    (site,) = root.glob(".venv/lib/python*/site-packages")
    write_files(site, {"mine.pth": f"{root}/src\n"})
    launcher = f"#!/bin/sh\nexec '{root}/.venv/bin/python' -c 'import mine, extra; print(mine.WHERE, extra.WHAT)'\n"
    write_files(root, {".venv/bin/check": launcher}).joinpath(".venv/bin/check").chmod(0o755)
    before = read_files(root)
    copy = working_copy(root)
    where = shlex.quote(str(site.relative_to(root)))
    implement(copy, f"cd {where}; mkdir extra-1.dist-info; echo 'WHAT = 1' > extra.py")
    assert copy.work().installed == (".venv/extra-1",)
    with Testbed(root, run_folder(root), copy) as testbed:
        changes = [edit(copy.start, "src/mine.py", "WHERE = 'new'")]
        assert output_of(testbed.compose(copy.start, changes), ".venv/bin/check") == "new 1\n"
        assert output_of(testbed.compose(copy.start), ".venv/bin/check") == "old 1\n"
    assert read_files(root) == before


def test_a_project_in_a_larger_repository_reaches_its_neighbours(tmp_path, protection):
    root = repository(tmp_path / "top", {"apps/web/a.txt": "", "shared/b.txt": "shared\n"}) / "apps/web"
    with Testbed(root, run_folder(root)) as testbed:
        tree = testbed.compose(Start.keep(root, run_folder(root)))
        assert output_of(tree, 'cat ../../shared/b.txt; basename "$PWD"') == "shared\nweb\n"
    assert (tmp_path / "top/shared/b.txt").exists()


def test_bubblewrap_hides_a_tree_from_the_implementer(root, protection):
    copy = working_copy(write_files(root, {".env": "KEY=1"}))
    with Testbed(root, run_folder(root), copy) as testbed:
        tree = testbed.compose(copy.start)
        seen = implement(copy, f"cat {tree.path}/.env 2>/dev/null; true")
    assert seen == ("KEY=1" if protection == "redirected" else "")


def test_the_users_shell_starts_in_the_tree(root, monkeypatch):
    monkeypatch.setenv("SHELL", "/bin/sh")
    start = Start.keep(root, run_folder(root))
    with Testbed(root, run_folder(root)) as testbed:
        argv, cwd, env = testbed.compose(start, [edit(start, "src/a.txt", "new\n")]).shell()
        assert subprocess.run(argv, cwd=cwd, env=env, input=b"cat src/a.txt", capture_output=True).stdout == b"new\n"


@pytest.mark.parametrize("installed", [{}, {"node_modules/left/package.json": "left\n"}])
def test_later_tasks_get_what_a_landed_one_installed_until_the_owner_installs(root, installed):
    before = read_files(write_files(root, installed))
    for name in ("one", "two"):
        copy = working_copy(root)
        implement(copy, f"mkdir -p node_modules/{name}; echo {name} > node_modules/{name}/package.json")
        assert copy.work().installed == (f"node_modules/{name}",)
        copy.hand_on_packages()
    copy, listing = working_copy(root), "cat node_modules/*/package.json"
    assert implement(copy, listing) == "".join(installed.values()) + "one\ntwo\n"
    assert (copy.work().paths, copy.work().installed, read_files(root)) == ([], (), before)
    with Testbed(root, run_folder(root), copy) as testbed:
        assert output_of(testbed.compose(copy.start), listing).endswith("one\ntwo\n")
    write_files(root, {"node_modules/one/package.json": "the owner's\n"})
    assert implement(working_copy(root), listing) == "".join(installed.values()) + "the owner's\n"


def test_a_daemon_outside_the_mount_is_given_the_trees_own_path(root):
    start = Start.keep(write_files(root, {"compose.yaml": ""}), run_folder(root))
    with Testbed(root, run_folder(root)) as testbed:
        tree = testbed.compose(start)
        output_of(tree, "pwd > asked-for")
        assert (tree.path / "asked-for").read_text() == f"{tree.path}\n"


def test_an_install_into_the_store_of_a_pnpm_workspace_is_there(root):
    write_files(root, {"node_modules/.pnpm/ms@2/package.json": "", "src/node_modules/ms/package.json": ""})
    copy, stored = working_copy(root), "node_modules/.pnpm/pad@1"
    implement(copy, f"mkdir {stored}; echo pad > {stored}/package.json; ln -s ../../{stored} src/node_modules/pad")
    with Testbed(root, run_folder(root), copy) as testbed:
        assert output_of(testbed.compose(copy.start), "cat src/node_modules/pad/*") == "pad\n"
