import json

import pytest

from gsd_tui.layouts.dalton.tasks import DaltonTasks
from gsd_tui.model.errors import IoViolation, SpecGap
from gsd_tui.model.task import Task
from gsd_tui.model.work import Step, TaskSpec
from gsd_tui.store import links
from gsd_tui.store.files import ProjectFiles
from tests.dalton_projects import PHASE_1, ROADMAP
from tests.support import read_files, write_files

MANIFEST = "planning/context/p1-1.manifest.json"
INDEX = "planning/context/index.json"
MAP = "planning/workspace_map.json"
TEMPLATE = ".opencode/templates/workspace_map.template.json"
SURFACES = ["db/x.sql", "src/lib/server/x.ts", "src/lib/x.ts"]


def prepare(root, *inline, only="none", save=True):
    tasks = DaltonTasks(ROADMAP)
    files = ProjectFiles(root, tasks.guard(Step.PREPARER, None))
    return tasks.context(files, Task("p1-1", "1", "T", PHASE_1), TaskSpec(("ok",), files=inline), only, save=save)


def tree(root, *paths):
    return write_files(root, dict.fromkeys(paths, "x"))


def manifest(*files, source="manual"):
    return json.dumps({"schema_version": 1, "files": files, "source": source})


def test_each_better_source_takes_over(tmp_path):
    def found(*inline):
        context = prepare(tmp_path, *inline)
        return context.source, *context.files

    tree(tmp_path, "server/map.js")
    assert found() == ("fallback", "server/map.js")
    assert json.loads((tmp_path / MANIFEST).read_text())["source"] == "fallback"
    write_files(tmp_path, {INDEX: '{"p1-1": {"files": ["db/index"]}, "p1-2": 7}'})
    assert found() == ("index", "db/index")
    assert found("db/inline") == ("inline", "db/inline")
    write_files(tmp_path, {MANIFEST: "\ufeff" + manifest("db/own")})
    assert found("db/inline") == ("manual", "db/own")


def test_the_map_is_created_from_the_template_or_the_built_in_one(tmp_path):
    prepare(tmp_path)
    assert json.loads((tmp_path / MAP).read_text()) == {
        "web_defaults": ["src/routes/**", "src/lib/**"],
        "server_defaults": ["src/lib/server/**", "server/**"],
        "data_defaults": ["db/**", "migrations/**", "schema/**"],
    }
    other = write_files(
        tmp_path / "other", {TEMPLATE: '{"web_defaults": ["ui/**"], "note": 1}', "ui/a": "", "db/b": ""}
    )
    assert prepare(other).files == ("ui/a",)
    assert (other / MAP).read_text() == (other / TEMPLATE).read_text()


def test_a_preview_writes_nothing(tmp_path):
    assert prepare(tree(tmp_path, "db/a"), save=False).files == ("db/a",)
    assert list(read_files(tmp_path)) == ["db/a"]


def test_a_saved_fallback_follows_a_map_whose_roots_were_replaced(tmp_path):
    assert prepare(tree(tmp_path, "app/a.py", "setup.py", "docs/b.py")).files == ()
    write_files(tmp_path, {MAP: '{"server_defaults": ["app/"], "other_defaults": ["*.py"]}'})
    assert prepare(tmp_path).files == ("app/a.py", "setup.py")


def test_a_fallback_that_the_user_edited_is_kept(tmp_path):
    write_files(tmp_path, {MANIFEST: manifest("db/mine.sql", source="fallback")})
    assert prepare(tmp_path).files == ("db/mine.sql",)


@pytest.mark.parametrize(
    ("path", "text", "reason"),
    [
        (MANIFEST, "{oops", "not valid JSON"),
        (MANIFEST, "", "not valid JSON"),
        (MANIFEST, '{"files": "a.js"}', "files is 'a.js'"),
        (MANIFEST, '{"schema_version": 2, "files": []}', "schema_version is 2"),
        (INDEX, "[]", "should be an object"),
        (INDEX, '{"p1-1": {}}', "p1-1.files is missing"),
        (MAP, '{"web_defaults": [1]}', "web_defaults.0 is 1"),
        (TEMPLATE, "{", "not valid JSON"),
    ],
)
def test_bad_json_is_named_and_never_overwritten(tmp_path, path, text, reason):
    write_files(tmp_path, {path: text})
    with pytest.raises(SpecGap) as caught:
        prepare(tmp_path)
    assert caught.value.message.startswith(path)
    assert reason in caught.value.message
    assert read_files(tmp_path) == {path: text.encode()}


def test_forty_files_named_first_then_preferred_then_in_path_order(tmp_path):
    plain = [f"src/lib/{folder}{number:02}.ts" for folder in ("a-", "a/", "b/c/") for number in range(20)]
    preferred = ["src/lib/z/Policy.ts", "src/lib/zauth/x.ts"]
    context = prepare(tree(tmp_path, *plain, *preferred), "src/lib/**", "src/lib/new.ts", plain[-1])
    assert context.files == ("src/lib/new.ts", plain[-1], *preferred, *plain[:36])
    assert (context.cut, context.admits) == (23, ())


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("src/routes/(app)/[id]/*.svelte", ["src/routes/(app)/[id]/+page.svelte"]),
        ("src/**/*.ts", ["src/lib/a.ts", "src/lib/deep/b.ts"]),
        ("src/*/a.?s", ["src/lib/a.js", "src/lib/a.ts"]),
        ("src/lib/*", ["src/lib/a.js", "src/lib/a.ts"]),
        ("./src/lib/deep", ["src/lib/deep/b.ts"]),
        ("src\\lib\\a.ts", ["src/lib/a.ts"]),
        ("src/lib/**", ["src/lib/a.js", "src/lib/a.ts", "src/lib/deep/b.ts"]),
        (".env.example", [".env.example"]),
    ],
)
def test_expansion_stays_in_the_roots_and_passes_over_what_is_denied(tmp_path, pattern, expected):
    tree(tmp_path, "src/routes/(app)/[id]/+page.svelte", "src/routes/(app)/i/+page.svelte", "src/other/a.ts")
    tree(tmp_path / "src/lib", "a.ts", "a.js", "deep/b.ts", ".ENV.local", ".env.example", "Secrets/k.ts")
    tree(tmp_path / "src/lib", "node_modules/m.ts", "__pycache__/c.pyc")
    (tmp_path / "src/lib/linked.ts").symlink_to("../other/a.ts")
    (tmp_path / "src/lib/loop").symlink_to(".")
    assert list(prepare(tmp_path, pattern).files) == expected


@pytest.mark.parametrize(
    "path",
    [
        *("**", "**/*.ts", "./**", "*/x.ts", ".", "../x", "/etc/hosts", "src/lib/../../../x", "C:\\x"),
        *(".git/config", "src/lib/Node_Modules/x", "src/lib/.env", "db/secrets/**", "src/lib/.env.*"),
        *("src/lib/out/x", "src/lib/out/**", "src/lib/key"),
    ],
)
def test_a_denied_path_is_a_violation(tmp_path, path):
    root = tree(tmp_path / "project", "src/lib/a.ts", ".env")
    (root / "src/lib/out").symlink_to(tmp_path)
    (root / "src/lib/key").symlink_to("../../.env")
    with pytest.raises(IoViolation) as caught:
        prepare(root, "src/lib/a.ts", path)
    assert caught.value.paths == (path,)


def test_paths_outside_the_roots_are_shown_together_with_a_hint_that_names_the_map(tmp_path):
    tree(tmp_path, "README.md", "db/a")
    (tmp_path / "db/readme").symlink_to("../README.md")
    with pytest.raises(IoViolation) as caught:
        prepare(tmp_path, "README.md", "docs/**", "db/a", "db/readme")
    assert caught.value.paths == ("README.md", "docs/**", "db/readme")
    assert MAP in caught.value.hint


def test_a_map_cannot_open_the_whole_project(tmp_path):
    with pytest.raises(IoViolation, match=r"\*\*"):
        prepare(write_files(tmp_path, {MAP: '{"web_defaults": ["**"]}'}))


def test_with_no_match_the_ten_nearest_entry_files_are_taken(tmp_path):
    many = [f"src/lib/p{number:02}/index.ts" for number in range(12)]
    tree(tmp_path, *many, "server/index.js", "server/jobs/main.js", "server/jobs/util.js", "index.js")
    assert prepare(tmp_path, "server/jobs/*.go").files == ("server/jobs/main.js", "server/index.js", *many[:8])
    assert prepare(tmp_path, "server/jobs/*.go", only="web").files == tuple(many[:10])


@pytest.mark.parametrize("inline", [SURFACES, []])
@pytest.mark.parametrize(
    ("only", "files", "route"),
    [
        ("none", SURFACES, "server_impl"),
        ("data", SURFACES[:1], "data_impl"),
        ("server", SURFACES[1:2], "server_impl"),
        ("web", SURFACES[2:], "web_impl"),
    ],
)
def test_only_filters_before_routing(tmp_path, inline, only, files, route):
    context = prepare(tree(tmp_path, *SURFACES), *inline, only=only)
    assert (list(context.files), context.route) == (files, route)


def test_web_and_data_together_are_full_stack(tmp_path):
    assert prepare(tmp_path, "db/x.sql", "src/lib/x.ts").route == "fullstack_impl"


def test_a_file_in_a_followed_planning_folder_is_no_file_of_a_task(tmp_path):
    root = tree(tmp_path / "project", "src/lib/x.ts")
    (root / "planning").symlink_to(tree(tmp_path / "plans", "roadmap.md"))
    links.follow(root, links.unfollowed_link(root, "planning"))
    with pytest.raises(IoViolation):
        prepare(root, ROADMAP)
