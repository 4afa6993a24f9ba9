import os
import shutil

import pytest

from gsd_tui.model.errors import GsdError, IoViolation, SpecGap
from gsd_tui.runners.contents import changed, snapshot
from gsd_tui.runners.scratch import Scratch
from gsd_tui.store.files import MAX_FILE_BYTES, ProjectFiles
from gsd_tui.store.transaction import commit
from tests.runners.copies import copy_of
from tests.runners.repositories import git, repository
from tests.support import read_files, wait_until, write_files

FILES = {".gitignore": "dist/\n*.log\n", "src/a.py": "a = 1\n", "src/b.py": "b = 1\n", "run.sh": "true\n"}


@pytest.fixture(params=["git", "plain"])
def root(request, tmp_path):
    return (repository if request.param == "git" else write_files)(tmp_path / "project", FILES)


def visible(folder):
    return {path: data for path, data in read_files(folder).items() if not path.startswith(".git/")}


def apply(scratch, paths):
    commit(ProjectFiles(scratch.root), "apply", lambda change: scratch.stage(change, paths))


def test_the_copy_holds_uncommitted_work_and_no_secrets(root):
    secrets = {".env": "KEY", "api/.ENV.local": "KEY", "api/Secrets/key": "KEY"}
    write_files(root, {"src/a.py": "edited", "new.txt": "", "dist/out.js": "", ".env.example": "KEY=", **secrets})
    (root / "src/b.py").unlink()
    (root / "link").symlink_to("src/a.py")
    os.mkfifo(root / "pipe")
    scratch = copy_of(root, ".env", "api")
    assert sorted(visible(scratch.work)) == [".env.example", ".gitignore", "link", "new.txt", "run.sh", "src/a.py"]
    assert (scratch.work / "src/a.py").read_text() == "edited"
    assert os.readlink(scratch.work / "link") == "src/a.py"
    assert (scratch.work / "run.sh").stat().st_nlink == 1
    assert scratch.changes() == []


def test_new_changed_deleted_and_mode_changed_files_come_back(root):
    scratch = copy_of(root)
    write_files(
        scratch.work, {"src/a.py": "a = 2\n", "src/deep/c.py": "c\n", "tool": "", "src/b.py": FILES["src/b.py"]}
    )
    (scratch.work / ".gitignore").unlink()
    for name in ("run.sh", "tool"):
        (scratch.work / name).chmod(0o755)
    changes = scratch.changes()
    assert changes == [".gitignore", "run.sh", "src/a.py", "src/deep/c.py", "tool"]
    assert visible(root) == {path: text.encode() for path, text in FILES.items()}
    assert "-a = 1\n+a = 2\n" in scratch.diff("src/a.py")
    assert scratch.diff("run.sh") == "run.sh becomes executable\n"
    apply(scratch, changes)
    assert visible(root) == visible(scratch.work)
    assert [bool((root / name).stat().st_mode & 0o100) for name in ("run.sh", "tool", "src/a.py")] == [
        True,
        True,
        False,
    ]


def test_a_copy_opens_again_after_a_restart(root):
    scratch = copy_of(root)
    write_files(scratch.work, {"src/a.py": "a = 2\n"})
    reopened = Scratch.open(root, scratch.folder)
    apply(reopened, reopened.changes())
    assert (root / "src/a.py").read_text() == "a = 2\n"
    assert Scratch.open(root / "src", scratch.folder) is None
    reopened.remove()
    assert Scratch.open(root, scratch.folder) is None
    assert not scratch.folder.exists()


def test_the_states_of_the_real_files_spare_a_second_reading(root, monkeypatch):
    monkeypatch.setattr("gsd_tui.runners.isolation.copying._SETTLED_NANOSECONDS", 0)
    originals = copy_of(root).originals
    assert changed(originals, snapshot(root)) == []
    assert snapshot(root, previous=originals)["src/a.py"] is originals["src/a.py"]


def test_an_edit_that_keeps_the_size_and_the_time_is_found(root):
    scratch = copy_of(root)
    path = scratch.work / "src/a.py"
    before = path.stat()
    while path.stat().st_ctime_ns == before.st_ctime_ns:
        path.write_text("a = 9\n")
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert scratch.changes() == ["src/a.py"]


def test_the_ignore_rules_are_those_of_the_baseline(root):
    write_files(root, {"logs/.gitignore": "*\n", "src/.gitignore": "!kept.log\n"})
    scratch = copy_of(root)
    ignored = {"dist/x.js": "", "a.log": "", "src/__pycache__/a.pyc": "", "logs/run.txt": "", "env/pyvenv.cfg": ""}
    write_files(scratch.work, {".gitignore": "hidden.py\n", "hidden.py": "", "new/.gitignore": "*", **ignored})
    write_files(scratch.work, {"src/kept.log": "", "src/pyvenv.cfg": ""})
    write_files(root, {".gitignore": "hidden.py\n"})
    assert scratch.changes() == [".gitignore", "hidden.py", "new/.gitignore", "src/kept.log", "src/pyvenv.cfg"]


def test_rules_above_the_project_and_in_git_itself_count(tmp_path, own_home):
    top = repository(tmp_path / "top", {".gitignore": "/app/out\n", "app/a.py": ""})
    write_files(top, {".git/info/exclude": "*.local\n"})
    write_files(own_home, {"config/git/ignore": "*.swp\n"})
    scratch = copy_of(top / "app")
    write_files(scratch.work, {"out/x": "", "x.local": "", "a.swp": "", "app/out/x": ""})
    assert scratch.changes() == ["app/out/x"]
    assert "a.py" not in git(scratch.work, "status", "--short")


def test_a_tracked_file_counts_though_a_rule_ignores_it(tmp_path):
    root = write_files(repository(tmp_path / "project", {"dist/kept.js": "1"}), {".gitignore": "dist/\n"})
    scratch = copy_of(root)
    write_files(scratch.work, {"dist/kept.js": "2", "dist/other.js": ""})
    assert scratch.changes() == ["dist/kept.js"]


def test_named_and_planning_paths_count_though_ignored(root):
    write_files(root, {".gitignore": ".planning/\nplanning/\n.opencode/\ngen/\n*.log\n", ".planning/STATE.md": "1"})
    write_files(root, {"gen/old.txt": "1", "src/old.log": ""})
    scratch = copy_of(root, ".planning", "gen", "src", "out/named.log", "../outside")
    assert {".planning/STATE.md", "gen/old.txt"} <= visible(scratch.work).keys()
    assert not (scratch.work / "src/old.log").exists()
    counted = [".opencode/cache/p1.json", ".planning/STATE.md", "gen/new.txt", "out/named.log", "planning/roadmap.md"]
    write_files(scratch.work, dict.fromkeys([*counted, "src/a.log", "out/other.log", "gen/__pycache__/a.pyc"], "2"))
    assert scratch.changes() == counted


def test_a_folder_that_only_looks_like_installed_packages_takes_new_files(root):
    write_files(root, {".gitignore": "vendor/\n", "vendor/old.php": "", "api/vendor/old.php": "", "api/a.php": ""})
    (root / "deps").mkdir()
    scratch = copy_of(root, "vendor/named.php")
    write_files(scratch.work, {"deps/new.py": "", "vendor/named.php": ""})
    assert (scratch.changes(), scratch.dependencies) == (["deps/new.py", "vendor/named.php"], ["api/vendor"])


def test_what_can_never_come_back_is_listed_with_its_reason(root, tmp_path):
    outside = write_files(tmp_path / "outside", {"a.py": "private"})
    (root / "linked").symlink_to(outside)
    scratch = copy_of(root)
    work = scratch.work
    (work / "linked").unlink()
    write_files(work, {".env": "", "secrets/key": "", "node_modules/a/b.js": "", ".git/hooks/pre-commit": ""})
    write_files(work, {"big": bytes(MAX_FILE_BYTES + 1), "linked/a.py": "", "a\\b": "", ".env.example": ""})
    shutil.rmtree(work / "src")
    (work / "src").symlink_to(outside)
    os.mkfifo(work / "pipe")
    assert {path: scratch.refusal(path) for path in scratch.changes()} == {
        **dict.fromkeys([".env", ".env.example", ".git/hooks/pre-commit"], "is a denied path"),
        **dict.fromkeys(["node_modules", "secrets/key"], "is a denied path"),
        "a\\b": "has a name that is not a plain path",
        "big": "is over the size limit of 8 MB in the copy",
        "linked": "is a symbolic link in the project",
        "linked/a.py": "lies below a symbolic link in the project",
        "pipe": "is not a regular file in the copy",
        "src": "is a symbolic link in the copy",
        **dict.fromkeys(["src/a.py", "src/b.py"], "lies below a symbolic link in the copy"),
    }
    assert "private" not in scratch.diff("src/a.py")
    with pytest.raises(IoViolation):
        apply(scratch, ["src/a.py"])
    for path in reversed(scratch.changes()):
        scratch.drop(path)
    assert scratch.changes() == []
    assert visible(work) == visible(root)
    assert read_files(outside) == {"a.py": b"private"}


def test_a_named_environment_template_comes_back(root):
    scratch = copy_of(root, ".env.example")
    write_files(scratch.work, {".env.example": "KEY="})
    apply(scratch, scratch.changes())
    assert (root / ".env.example").read_text() == "KEY="


@pytest.mark.parametrize("order", [sorted, lambda paths: sorted(paths, reverse=True)])
def test_dropping_restores_a_file_that_became_a_folder_and_the_reverse(root, order):
    scratch = copy_of(root)
    shutil.rmtree(scratch.work / "src")
    (scratch.work / "run.sh").unlink()
    write_files(scratch.work, {"src": "", "run.sh/inner": ""})
    assert scratch.changes() == ["run.sh", "run.sh/inner", "src", "src/a.py", "src/b.py"]
    assert scratch.refusal("src") == "is a folder in the project"
    for path in order(scratch.changes()):
        scratch.drop(path)
    assert scratch.changes() == []
    assert visible(scratch.work) == visible(root)


@pytest.mark.parametrize(
    ("path", "meanwhile"),
    [
        ("src/a.py", lambda path: path.write_text("mine")),
        ("src/a.py", lambda path: path.unlink()),
        ("src/a.py", lambda path: path.chmod(0o755)),
        ("new.py", lambda path: path.write_text("mine")),
    ],
)
def test_a_file_that_the_user_changed_meanwhile_stops_everything(root, path, meanwhile):
    scratch = copy_of(root)
    write_files(scratch.work, {path: "theirs", "src/b.py": "theirs"})
    meanwhile(root / path)
    before = visible(root)
    assert scratch.conflicts(scratch.changes()) == [path]
    with pytest.raises(SpecGap, match=path):
        apply(scratch, scratch.changes())
    assert visible(root) == before
    scratch.drop(path)
    assert scratch.changes() == ["src/b.py"]


def test_a_run_that_died_between_applying_and_rebasing_has_no_conflict(root):
    scratch = copy_of(root)
    write_files(scratch.work, {"src/a.py": "a = 2\n"})
    commit(ProjectFiles(root), "apply", lambda change: scratch.stage(change, ["src/a.py"]))
    assert Scratch.open(root, scratch.folder).conflicts(["src/a.py"]) == []


def test_agent_configuration_is_left_out_unless_the_task_names_it(tmp_path):
    config = ["opencode.json", ".opencode/plugin/a.js", ".claude/settings.json", ".MCP.json", ".codex/config.toml"]
    root = repository(tmp_path / "project", dict.fromkeys([*config, ".claude/CLAUDE.md", "docs/opencode.json"], "{}"))
    (root / ".gemini").symlink_to("docs")
    scratch = copy_of(root, ".", ".MCP.json")
    assert sorted(visible(scratch.work)) == [".MCP.json", ".claude/CLAUDE.md", "docs/opencode.json"]
    assert not os.path.lexists(scratch.work / ".gemini")
    assert git(scratch.work, "status", "--short") == ""
    write_files(scratch.work, {"opencode.json": "new"})
    assert "left out of the copy" in scratch.refusal("opencode.json")


def test_git_in_the_copy_has_the_history_and_runs_nothing_that_the_project_configures(tmp_path):
    root = repository(tmp_path / "project", {"a.txt": "1", ".gitattributes": "* filter=x"})
    ran = tmp_path / "ran"
    git(root, "config", "filter.x.clean", f"touch {ran}; cat")
    git(root, "config", "core.fsmonitor", f"touch {ran}")
    scratch = copy_of(root)
    write_files(scratch.work, {"a.txt": "2"})
    before = read_files(root)
    assert git(scratch.work, "status", "--short") == " M a.txt\n"
    git(scratch.work, "-c", "user.name=A", "-c", "user.email=a@example.com", "commit", "-qam", "Second")
    assert git(scratch.work, "log", "--format=%s") == "Second\nwork\n"
    assert scratch.changes() == ["a.txt"]
    assert not ran.exists()
    assert read_files(root) == before


def test_a_repository_with_no_commit_and_odd_names_is_copied(tmp_path):
    names = ["a b\n.txt", os.fsdecode(b"\xff.txt"), "路径/[id].py"]
    root = write_files(tmp_path / "project", dict.fromkeys(names, "1"))
    git(root, "init", "-q")
    scratch = copy_of(root)
    write_files(scratch.work, dict.fromkeys(names, "2"))
    assert Scratch.open(root, scratch.folder).changes() == sorted(names)


def test_a_state_folder_inside_the_project_is_not_copied_into_itself(root, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(root / "state"))
    write_files(root, {"state/gsd-tui/other.json": ""})
    assert sorted(visible(copy_of(root).work)) == sorted(FILES)


def test_a_copy_replaced_by_a_link_is_never_followed(root):
    scratch = copy_of(root)
    shutil.rmtree(scratch.work)
    scratch.work.symlink_to(root)
    with pytest.raises(GsdError, match="replaced by a link"):
        scratch.changes()
    scratch.remove()
    assert sorted(visible(root)) == sorted(FILES)


@pytest.mark.parametrize("count", [1, 600])
def test_removal_frees_the_name_at_once_and_leaves_nothing(root, count):
    scratch = copy_of(write_files(root, {f"src/{number}.py": "" for number in range(count)}))
    (scratch.work / "src").chmod(0o500)
    scratch.remove()
    assert not scratch.folder.exists()
    wait_until(lambda: not os.listdir(scratch.folder.parent))
