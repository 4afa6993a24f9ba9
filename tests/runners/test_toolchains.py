import json

import pytest

from gsd_tui.model.command import ProjectCommand
from gsd_tui.model.errors import UnreadableFile
from gsd_tui.runners.specs import nearest_specs
from gsd_tui.runners.toolchains import check_commands, runner_commands
from gsd_tui.store.files import ProjectFiles
from tests.support import write_files


def package(**scripts):
    return json.dumps({"scripts": scripts})


def spec_texts(root, files, changed):
    specs = nearest_specs([changed], list(files))
    return [command.text for command in runner_commands(ProjectFiles(write_files(root, files)), specs)]


def checks(root, files):
    return [(command.purpose, command.text) for command in check_commands(ProjectFiles(write_files(root, files)))]


@pytest.mark.parametrize(
    ("marker", "python"),
    [
        (".venv/bin/python", "../.venv/bin/python"),
        ("uv.lock", "uv run --no-sync --no-python-downloads python"),
        ("api/poetry.lock", "poetry run python"),
    ],
)
def test_the_projects_own_python(tmp_path, marker, python):
    files = {marker: "", "api/pyproject.toml": "", "api/test_a.py": ""}
    assert spec_texts(tmp_path, files, "api/a.py") == [f"cd ./api && {python} -m pytest -q -x ./test_a.py"]


def test_a_workspace_package_uses_the_shared_runner_and_its_own_set_up(tmp_path):
    files = {
        "node_modules/.bin/jest": "",
        "apps/web/package.json": "\ufeff" + package(test="tsc && TZ=UTC jest --watch --config 'my config.js'"),
        "apps/web/a.test.js": "",
    }
    assert spec_texts(tmp_path, files, "apps/web/a.js") == [
        "cd ./apps/web && TZ=UTC ../../node_modules/.bin/jest --ci --bail --runTestsByPath"
        " --config 'my config.js' ./a.test.js"
    ]


def test_an_unknown_runner_falls_back_on_the_test_script(tmp_path):
    assert spec_texts(tmp_path, {"package.json": package(test="mocha"), "a.test.js": ""}, "a.js") == [
        "CI=true npm run test"
    ]


def test_nothing_to_run(tmp_path):
    files = {"package.json": package(test='echo "Error: no test specified" && exit 1'), "a.test.js": ""}
    assert (spec_texts(tmp_path, files, "a.js"), checks(tmp_path, files)) == ([], [])


def test_a_broken_package_file_is_named(tmp_path):
    with pytest.raises(UnreadableFile, match=r"package\.json: Invalid JSON"):
        checks(tmp_path, {"package.json": "{"})


def test_scripts_run_through_the_package_manager_and_show_their_text(tmp_path):
    files = {"package.json": package(test="vitest", pretest="gen", typecheck="tsc"), "pnpm-lock.yaml": ""}
    assert check_commands(ProjectFiles(write_files(tmp_path, files))) == [
        ProjectCommand("pnpm run typecheck", "package.json", "type check", "typecheck: tsc"),
        ProjectCommand("CI=true pnpm run test", "package.json", "test", "pretest: gen\ntest: vitest"),
    ]


def test_a_make_target_wins_over_an_implied_command(tmp_path):
    files = {
        "pyproject.toml": "[tool.mypy]\n[tool.ruff.lint]\n",
        "test_a.py": "",
        "Makefile": "lint := 1\ntest: a\n\tb\n",
    }
    assert checks(tmp_path, files) == [
        ("type check", "mypy ."),
        ("lint", "ruff check --no-fix ."),
        ("test", "make test"),
    ]


def test_packages_below_a_bare_root(tmp_path):
    assert checks(tmp_path, {"api/go.mod": "", "web/package.json": package(lint="eslint"), "web/yarn.lock": ""}) == [
        ("lint", "cd ./api && GOTOOLCHAIN=local go vet ./..."),
        ("lint", "cd ./web && yarn run lint"),
        ("test", "cd ./api && GOTOOLCHAIN=local go test ./..."),
    ]


def test_a_digest_names_text_and_source():
    pairs = [("a", "bc"), ("ab", "c"), ("a", "c"), ("a\udcff", "c")]
    assert len({ProjectCommand(*pair).digest for pair in pairs}) == len(pairs)
