import hashlib
import json
import os
import shutil

import pytest

from gsd_tui.model.errors import GsdError, IoViolation
from gsd_tui.runners.trees.copy import WorkingCopy
from gsd_tui.runners.trees.merging import stage
from gsd_tui.runners.trees.start import Start, remove_trees
from gsd_tui.runners.trees.work import Work
from gsd_tui.store.files import MAX_FILE_BYTES, ProjectFiles
from gsd_tui.store.state import copies_home
from gsd_tui.store.transaction import commit
from tests.runners.copies import run_folder, working_copy
from tests.runners.repositories import git, repository
from tests.support import read_files, wait_until, write_files

FILES = {".gitignore": "dist/\n*.log\n", "src/a.py": "a = 1\n", "src/b.py": "b = 1\n", "run.sh": "true\n"}


@pytest.fixture(params=["git", "plain"])
def root(request, tmp_path):
    return (repository if request.param == "git" else write_files)(tmp_path / "project", FILES)


def visible(folder):
    return {path: data for path, data in read_files(folder).items() if not path.startswith(".git/")}


def apply(copy, paths):
    commit(ProjectFiles(copy.start.root), "apply", lambda change: stage(change, copy.work().only(paths)))


def test_the_copy_holds_uncommitted_work_and_no_secrets(root):
    secrets = {".env": "KEY", "api/.ENV.local": "KEY", "api/Secrets/key": "KEY"}
    write_files(root, {"src/a.py": "edited", "new.txt": "", "dist/out.js": "", ".env.example": "KEY=", **secrets})
    (root / "src/b.py").unlink()
    (root / "link").symlink_to("src/a.py")
    os.mkfifo(root / "pipe")
    copy = working_copy(root, ".env", "api")
    assert sorted(visible(copy.path)) == [".env.example", ".gitignore", "link", "new.txt", "run.sh", "src/a.py"]
    assert (copy.path / "src/a.py").read_text() == "edited"
    assert os.readlink(copy.path / "link") == "src/a.py"
    assert (copy.path / "run.sh").stat().st_nlink == 1
    assert copy.work().paths == []


def test_new_changed_deleted_and_mode_changed_files_come_back(root):
    copy = working_copy(root)
    write_files(copy.path, {"src/a.py": "a = 2\n", "src/deep/c.py": "c\n", "tool": "", "src/b.py": FILES["src/b.py"]})
    (copy.path / ".gitignore").unlink()
    for name in ("run.sh", "tool"):
        (copy.path / name).chmod(0o755)
    changes = copy.work().paths
    assert changes == [".gitignore", "run.sh", "src/a.py", "src/deep/c.py", "tool"]
    assert visible(root) == {path: text.encode() for path, text in FILES.items()}
    assert "-a = 1\n+a = 2\n" in copy.work().get("src/a.py").diff()
    assert copy.work().get("run.sh").diff() == "mode run.sh +x\n"
    apply(copy, changes)
    assert visible(root) == visible(copy.path)
    assert [bool((root / name).stat().st_mode & 0o100) for name in ("run.sh", "tool", "src/a.py")] == [
        True,
        True,
        False,
    ]


def test_a_copy_opens_again_after_a_restart(root):
    copy = working_copy(root)
    write_files(copy.path, {"src/a.py": "a = 2\n"})
    reopened = WorkingCopy.open(root, run_folder(root))
    apply(reopened, reopened.work().paths)
    assert (root / "src/a.py").read_text() == "a = 2\n"
    assert WorkingCopy.open(root / "src", run_folder(root)) is None
    reopened.remove()
    assert WorkingCopy.open(root, run_folder(root)) is None
    assert not copy.site.folder.exists()


def test_an_edit_that_keeps_the_size_and_the_time_is_found(root):
    copy = working_copy(root)
    path = copy.path / "src/a.py"
    before = path.stat()
    while path.stat().st_ctime_ns == before.st_ctime_ns:
        path.write_text("a = 9\n")
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert copy.work().paths == ["src/a.py"]


def test_the_ignore_rules_are_those_of_the_baseline(root):
    write_files(root, {"logs/.gitignore": "*\n", "src/.gitignore": "!kept.log\n"})
    copy = working_copy(root)
    ignored = {"dist/x.js": "", "a.log": "", "src/__pycache__/a.pyc": "", "logs/run.txt": "", "env/pyvenv.cfg": ""}
    write_files(copy.path, {".gitignore": "hidden.py\n", "hidden.py": "", "new/.gitignore": "*", **ignored})
    write_files(copy.path, {"src/kept.log": "", "src/pyvenv.cfg": ""})
    write_files(root, {".gitignore": "hidden.py\n"})
    assert copy.work().paths == [".gitignore", "hidden.py", "new/.gitignore", "src/kept.log", "src/pyvenv.cfg"]


def test_rules_above_the_project_and_in_git_itself_count(tmp_path, own_home):
    top = repository(tmp_path / "top", {".gitignore": "/app/out\n", "app/a.py": ""})
    write_files(top, {".git/info/exclude": "*.local\n"})
    write_files(own_home, {"config/git/ignore": "*.swp\n"})
    copy = working_copy(top / "app")
    write_files(copy.path, {"out/x": "", "x.local": "", "a.swp": "", "app/out/x": ""})
    assert {change.path: change.ignored for change in copy.work()} == {"app/out/x": False, "x.local": True}
    assert "a.py" not in git(copy.path, "status", "--short")


def test_a_tracked_file_counts_though_a_rule_ignores_it(tmp_path):
    root = write_files(repository(tmp_path / "project", {"dist/kept.js": "1"}), {".gitignore": "dist/\n"})
    copy = working_copy(root)
    write_files(copy.path, {"dist/kept.js": "2", "dist/other.js": ""})
    assert copy.work().paths == ["dist/kept.js"]


def test_named_and_planning_paths_count_though_ignored(root):
    write_files(root, {".gitignore": ".planning/\nplanning/\n.opencode/\ngen/\n*.log\n", ".planning/STATE.md": "1"})
    write_files(root, {"gen/old.txt": "1", "src/old.log": ""})
    copy = working_copy(root, ".planning", "gen", "src", "out/named.log", "../outside")
    assert {".planning/STATE.md", "gen/old.txt"} <= visible(copy.path).keys()
    assert not (copy.path / "src/old.log").exists()
    counted = [".opencode/cache/p1.json", ".planning/STATE.md", "gen/new.txt", "out/named.log", "planning/roadmap.md"]
    write_files(copy.path, dict.fromkeys([*counted, "src/a.log", "out/other.log", "gen/__pycache__/a.pyc"], "2"))
    assert copy.work().paths == counted


def test_a_folder_that_only_looks_like_installed_packages_takes_new_files(root):
    write_files(root, {".gitignore": "vendor/\n", "vendor/old.php": "", "api/vendor/old.php": "", "api/a.php": ""})
    (root / "deps").mkdir()
    copy = working_copy(root, "vendor/named.php")
    write_files(copy.path, {"deps/new.py": "", "vendor/named.php": ""})
    assert (copy.work().paths, copy.packages) == (["deps/new.py", "vendor/named.php"], ["api/vendor"])


def test_what_can_never_come_back_is_listed_with_its_reason(root, tmp_path):
    outside = write_files(tmp_path / "outside", {"a.py": "private"})
    (root / "linked").symlink_to(outside)
    copy = working_copy(root)
    work = copy.path
    (work / "linked").unlink()
    write_files(work, {".env": "", "secrets/key": "", "node_modules/a/b.js": "", ".git/hooks/pre-commit": ""})
    write_files(work, {"big": bytes(MAX_FILE_BYTES + 1), "linked/a.py": "", "a\\b": "", ".env.example": ""})
    shutil.rmtree(work / "src")
    (work / "src").symlink_to(outside)
    os.mkfifo(work / "pipe")
    assert {path: copy.work().get(path).refusal for path in copy.work().paths} == {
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
    assert "private" not in copy.work().get("src/a.py").diff()
    with pytest.raises(IoViolation):
        apply(copy, ["src/a.py"])
    for path in reversed(copy.work().paths):
        copy.drop([path])
    assert copy.work().paths == []
    assert visible(work) == visible(root)
    assert read_files(outside) == {"a.py": b"private"}


def test_a_named_environment_template_comes_back(root):
    copy = working_copy(root, ".env.example")
    write_files(copy.path, {".env.example": "KEY="})
    apply(copy, copy.work().paths)
    assert (root / ".env.example").read_text() == "KEY="


@pytest.mark.parametrize("order", [sorted, lambda paths: sorted(paths, reverse=True)])
def test_dropping_restores_a_file_that_became_a_folder_and_the_reverse(root, order):
    copy = working_copy(root)
    shutil.rmtree(copy.path / "src")
    (copy.path / "run.sh").unlink()
    write_files(copy.path, {"src": "", "run.sh/inner": ""})
    assert copy.work().paths == ["run.sh", "run.sh/inner", "src", "src/a.py", "src/b.py"]
    assert copy.work().get("src").refusal == "is a folder in the project"
    for path in order(copy.work().paths):
        copy.drop([path])
    assert copy.work().paths == []
    assert visible(copy.path) == visible(root)


def test_agent_configuration_is_left_out_unless_the_task_names_it(tmp_path):
    config = ["opencode.json", ".opencode/plugin/a.js", ".claude/settings.json", ".MCP.json", ".codex/config.toml"]
    root = repository(tmp_path / "project", dict.fromkeys([*config, ".claude/CLAUDE.md", "docs/opencode.json"], "{}"))
    (root / ".gemini").symlink_to("docs")
    copy = working_copy(root, ".", ".MCP.json")
    assert sorted(visible(copy.path)) == [".MCP.json", ".claude/CLAUDE.md", "docs/opencode.json"]
    assert not os.path.lexists(copy.path / ".gemini")
    assert git(copy.path, "status", "--short") == ""
    write_files(copy.path, {"opencode.json": "new"})
    assert "left out of the copy" in copy.work().get("opencode.json").refusal


def test_git_in_the_copy_has_the_history_and_runs_nothing_that_the_project_configures(tmp_path):
    root = repository(tmp_path / "project", {"a.txt": "1", ".gitattributes": "* filter=x"})
    ran = tmp_path / "ran"
    git(root, "config", "filter.x.clean", f"touch {ran}; cat")
    git(root, "config", "core.fsmonitor", f"touch {ran}")
    copy = working_copy(root)
    write_files(copy.path, {"a.txt": "2"})
    before = read_files(root)
    assert git(copy.path, "status", "--short") == " M a.txt\n"
    git(copy.path, "-c", "user.name=A", "-c", "user.email=a@example.com", "commit", "-qam", "Second")
    assert git(copy.path, "log", "--format=%s") == "Second\nwork\n"
    assert copy.work().paths == ["a.txt"]
    assert not ran.exists()
    assert read_files(root) == before


def test_a_repository_with_no_commit_and_odd_names_is_copied(tmp_path):
    names = ["a b\n.txt", os.fsdecode(b"\xff.txt"), "路径/[id].py"]
    root = write_files(tmp_path / "project", dict.fromkeys(names, "1"))
    git(root, "init", "-q")
    copy = working_copy(root)
    write_files(copy.path, dict.fromkeys(names, "2"))
    assert WorkingCopy.open(root, run_folder(root)).work().paths == sorted(names)


def test_a_state_folder_inside_the_project_is_not_copied_into_itself(root, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(root / "state"))
    write_files(root, {"state/gsd-tui/other.json": ""})
    assert sorted(visible(working_copy(root).path)) == sorted(FILES)


def test_a_copy_replaced_by_a_link_is_never_followed(root):
    copy = working_copy(root)
    shutil.rmtree(copy.path)
    copy.path.symlink_to(root)
    with pytest.raises(GsdError, match="replaced by a link"):
        copy.work()
    copy.remove()
    assert sorted(visible(root)) == sorted(FILES)


@pytest.mark.parametrize("count", [1, 600])
def test_removal_frees_the_name_at_once_and_leaves_nothing(root, count):
    copy = working_copy(write_files(root, {f"src/{number}.py": "" for number in range(count)}))
    (copy.path / "src").chmod(0o500)
    copy.remove()
    assert not copy.site.folder.exists()
    wait_until(lambda: not os.listdir(copies_home() / "copies"))


def test_a_new_ignored_source_file_is_work_and_build_output_is_only_named(root):
    write_files(root, {".gitignore": "lib/\nbuild/\ndist/\n*.log\n*.db\ngen/\n.claude/\n", "lib/old.py": "mine"})
    copy = working_copy(root)
    needed = {"src/lib/fmt.py": "a", "src/build/steps.py": "b"}
    output = {
        "dist/a.js": "",
        "run.log": "",
        ".claude/settings.local.json": "{}",
        "a.db": b"\0",
        "lib/old.py": "theirs",
        "src/.a.py.swp": "",
        "src/a.py~": "",
    }
    write_files(copy.path, needed | output | {f"gen/{number}.js": "" for number in range(60)})
    (copy.path / "uploads").mkdir()
    work = copy.work()
    assert {change.path: change.ignored for change in work} == dict.fromkeys(needed, True)
    assert set(work.left_behind) == {"dist/", "gen/", "uploads/", *output} - {"dist/a.js"}
    apply(copy, work.paths)
    assert (root / "src/lib/fmt.py").read_text() == "a"


def test_output_that_the_work_itself_begins_to_ignore_is_left_behind(root):
    copy = working_copy(root)
    write_files(copy.path, {".gitignore": "coverage/\nhidden.py\n", "coverage/a/index.html": "", "hidden.py": ""})
    assert (copy.work().paths, copy.work().left_behind) == ([".gitignore", "hidden.py"], ("coverage/",))


@pytest.mark.parametrize("named", ["services/api", "services/api/main.py"])
def test_an_ignored_repository_that_the_task_names_is_part_of_the_project(root, named):
    write_files(root, {".gitignore": "services/\n*.py\n"})
    write_files(repository(root / "services/api", {"main.py": "1", "b.py": "", ".gitignore": "out/\n"}), {"out/a": ""})
    copy = working_copy(root, named)
    assert (copy.path / "services/api/b.py").exists()
    assert not (copy.path / "services/api/out").exists()
    write_files(copy.path, {"services/api/main.py": "2", "services/api/new/c.py": ""})
    assert {change.path: change.ignored for change in copy.work()} == {
        "services/api/main.py": False,
        "services/api/new/c.py": False,
    }


def test_empty_folders_are_in_the_copy(root):
    for folder in ("uploads/images", "src/empty", "dist"):
        (root / folder).mkdir(parents=True)
    copy = working_copy(root)
    assert all((copy.path / folder).is_dir() for folder in ("uploads/images", "src/empty", "dist"))
    assert copy.work() == Work()


def test_line_ends_that_the_repository_converts_do_not_look_modified(tmp_path):
    root = repository(tmp_path / "project", {"a.txt": "1\n"})
    git(root, "config", "core.autocrlf", "true")
    git(root, "tag", "v1")
    write_files(root, {"a.txt": "1\r\n"})
    copy = working_copy(root)
    write_files(copy.report.parent, {copy.report.name: "Done"})
    assert (git(copy.path, "status", "--short"), git(copy.path, "describe", "--tags")) == ("", "v1\n")
    assert copy.work() == Work()


def test_the_copy_has_a_path_without_a_space(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "Application Support"))
    root = write_files(tmp_path / "my project", FILES)
    copy = working_copy(root)
    assert " " not in str(copy.path)
    remove_trees(run_folder(root))
    assert not copy.path.exists()
    assert Start.open(root, run_folder(root)) is None


def test_a_copy_keeps_its_start_until_it_is_reset(root):
    copy = working_copy(root)
    write_files(copy.path, {"src/a.py": "a = 2\n", "dist/built.js": ""})
    write_files(root, {"src/b.py": "b = 2\n", "src/c.py": "c"})
    (root / "run.sh").unlink()
    work, newer = copy.work(), copy.start.caught_up()
    assert WorkingCopy.open(root, run_folder(root)).work() == work
    copy.reset(newer, work)
    assert WorkingCopy.open(root, run_folder(root)).work() == work
    assert visible(copy.path) == visible(root) | {"src/a.py": b"a = 2\n", "dist/built.js": b""}


def test_the_work_outlives_every_tree(root, tmp_path):
    copy = working_copy(root)
    write_files(copy.path, {"src/a.py": b"\xff\0", "dist/a.js": ""})
    work = copy.work()
    work.save(tmp_path / "work.json")
    remove_trees(run_folder(root))
    assert Work.load(tmp_path / "work.json") == work
    assert work.get("src/a.py").before.text == FILES["src/a.py"]


def test_a_scratch_folder_of_format_1_gives_its_work(tmp_path):
    root = repository(tmp_path / "project", FILES | {"opencode.json": "{}"})
    states = {path: f"0  {hashlib.sha256(text.encode()).hexdigest()}" for path, text in FILES.items()}
    old = write_files(tmp_path / "scratch", {"baseline.json": json.dumps({"format": 1, "files": states, "named": []})})
    write_files(old / "work", FILES | {"src/a.py": "a = 2\n", "new.py": ""})
    write_files(root, {"src/a.py": "a = 3\n", "src/b.py": "b = 2\n", "later.py": ""})
    copy = WorkingCopy.adopt(root, run_folder(root), old)
    assert copy.work().paths == ["new.py", "src/a.py"]
    assert "-a = 1\n+a = 2\n" in copy.work().diff()
    assert copy.start.moved() == ["later.py", "src/a.py", "src/b.py"]


def test_a_secret_that_was_changed_by_hand_stays_out_of_the_copy(root):
    start = Start.keep(root, run_folder(root))
    write_files(root, {".env": "KEY=1", "src/a.py": "by hand"})
    assert WorkingCopy.create(start, start.work_in_project()).work().paths == ["src/a.py"]


def test_a_large_tree_is_written_whole_by_several_processes(tmp_path, monkeypatch):
    monkeypatch.setattr("gsd_tui.runners.trees.unpacking._FILES_WORTH_A_PROCESS", 2)
    monkeypatch.setattr("os.cpu_count", lambda: 3)
    files = {f"part{n % 3}/{n}.txt": f"{n}\n" * n for n in range(10)}
    copy = working_copy(write_files(tmp_path / "project", files))
    assert {path: (copy.path / path).read_text() for path in files} == files
    write_files(copy.path, {"part2/8.txt": "changed"})
    assert copy.work().paths == ["part2/8.txt"]
    monkeypatch.setattr("gsd_tui.runners.trees.placing.make_folders", lambda tree, _: (tree / "part0").mkdir())
    with pytest.raises(GsdError, match="No such file"):
        WorkingCopy.create(copy.start)
