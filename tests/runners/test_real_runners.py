"""Each runner, for real, on a spec that passes, fails, is skipped and is empty."""

import json
import os
import shutil
import sys
import threading
from pathlib import Path

import pytest

from gsd_tui.runners import shell
from gsd_tui.runners.evidence import found_no_tests, masks_status, reported_failure, strict_script
from gsd_tui.runners.evidence.cases import cases_in
from gsd_tui.runners.toolchains import ENVIRONMENT, check_commands, runner_commands
from gsd_tui.store.files import ProjectFiles
from tests.support import TOOLS, write_files

MODULES = TOOLS / "npm-runners" / "node_modules"
RUSTUP_HOME = os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup"))
external = pytest.mark.external


def python_project(runner, kind):
    if runner == "pytest":
        body = {"pass": "pass", "fail": "assert False", "skip": "import pytest; pytest.skip()"}.get(kind)
        spec = f"import own\ndef test_it():\n    {body}\n" if body else ""
    else:
        body = {"pass": "pass", "fail": "self.fail()", "skip": "self.skipTest('')"}.get(kind)
        spec = "import own, unittest\nclass T(unittest.TestCase):\n    " + (
            f"def test(self): {body}" if body else "pass"
        )
    return {"own.py": "", "-a [id]/$(touch ran)/test_a.py": spec}


def javascript_project(runner, kind):
    script = {"node": "node --test", "bun": "bun test"}.get(runner, runner)
    module = {"node": "node:test", "bun": "bun:test", "vitest": "vitest"}.get(runner)
    call = {
        "pass": "test('it', () => {})",
        "fail": "test('it', () => { throw new Error('no') })",
        "skip": "test.skip('it', () => {})",
        "empty": "",
    }[kind]
    spec = f"import {{ test }} from '{module}'\n{call}" if module else call
    manifest = json.dumps({"scripts": {"test": script}, "type": "module" if module else "commonjs"})
    return {"package.json": manifest, "-a/(app)/[id]/$(touch ran).test.js": spec}


def go_project(_, kind):
    body = {"pass": "", "fail": "t.Fail()", "skip": "t.Skip()"}.get(kind)
    spec = "" if body is None else f'import "testing"\nfunc TestIt(t *testing.T) {{ {body} }}'
    return {"go.mod": "module example\ngo 1.20\n", "a/a_test.go": f"package a\n{spec}\n"}


def cargo_project(_, kind):
    spec = {
        "pass": "#[test] fn it() {}",
        "fail": "#[test] fn it() { panic!() }",
        "skip": "#[test] #[ignore] fn it() {}",
    }
    return {"Cargo.toml": '[package]\nname = "example"\nedition = "2021"\n', "src/lib.rs": spec.get(kind, "")}


@pytest.fixture(autouse=True)
def runners_on_path(monkeypatch, tmp_path_factory):
    folders = [Path(sys.executable).parent, *MODULES.glob("@oven/*/bin"), TOOLS / "conda/bin", MODULES / ".bin"]
    monkeypatch.setenv("PATH", os.pathsep.join([*map(str, folders), os.environ["PATH"]]))
    monkeypatch.setenv("GOCACHE", str(tmp_path_factory.getbasetemp() / "go-cache"))
    monkeypatch.setenv("CGO_ENABLED", "0")
    monkeypatch.setenv("RUSTUP_HOME", RUSTUP_HOME)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")


def output_of(root, command):
    assert masks_status(command.text) is None
    seen = []
    script = strict_script(command.text)
    outcome = shell.run(
        script,
        cwd=root,
        on_output=seen.append,
        cancel=threading.Event(),
        time_limit=240,
        env={**os.environ, **ENVIRONMENT},
    )
    print(script, *seen, sep="\n")
    return outcome, "".join(seen)


def verdict(root, command):
    outcome, output = output_of(root, command)
    assert bool(reported_failure(output)) == (not outcome.passed) or found_no_tests(output) or "bail" in command.text
    return "none" if found_no_tests(output) else "pass" if outcome.passed else "fail"


@pytest.mark.parametrize("kind", ["pass", "fail", "skip", "empty"])
@pytest.mark.parametrize(
    ("runner", "project"),
    [
        ("pytest", python_project),
        ("unittest", python_project),
        *(pytest.param(name, javascript_project, marks=external) for name in ("vitest", "jest", "node", "bun")),
        pytest.param("go", go_project, marks=external),
        pytest.param("cargo", cargo_project, marks=external),
    ],
)
def test_only_a_passing_test_passes(tmp_path, runner, project, kind):
    if runner == "cargo" and not shutil.which("cargo"):
        pytest.skip("cargo is not installed")
    files = project(runner, kind)
    write_files(tmp_path, files)
    if runner in ("vitest", "jest"):
        (tmp_path / "node_modules").symlink_to(MODULES)
    (command,) = runner_commands(ProjectFiles(tmp_path), [list(files)[-1]])
    assert runner in command.text
    assert verdict(tmp_path, command) == (kind if kind in ("pass", "fail") else "none")
    assert not (tmp_path / "ran").exists()


@external
@pytest.mark.parametrize(("kind", "expected"), [("pass", "pass"), ("fail", "fail"), ("empty", "none")])
def test_node_by_spec_and_by_script(tmp_path, kind, expected):
    manifest, spec = javascript_project("node", kind).values()
    files = ProjectFiles(write_files(tmp_path, {"package.json": manifest, "(app)/-a.test.js": spec}))
    commands = runner_commands(files, ["(app)/-a.test.js"]) + check_commands(files)
    assert [verdict(tmp_path, command) for command in commands] == [expected, expected]


def mixed_project(runner):
    """One test each that passes, fails and is skipped. Where the runner allows it, a second spec does not load."""
    if runner == "pytest":
        spec = "import pytest\ndef test_good(): pass\ndef test_bad(): assert 0\ndef test_later(): pytest.skip()\n"
        return {"t/test_a.py": spec, "t/test_b.py": "import missing\n"}
    if runner == "unittest":
        spec = (
            "import unittest\nclass T(unittest.TestCase):\n    def test_good(self): 'Is described.'\n"
            "    def test_bad(self): self.fail()\n    def test_later(self): self.skipTest('')\n"
        )
        return {"t/test_a.py": spec, "t/test_b.py": "import missing  # TestCase\n"}
    if runner == "go":
        bodies = {"Good": "", "Bad": "t.Fail()", "Later": "t.Skip()"}
        tests = "".join(f"func Test{name}(t *testing.T) {{ {body} }}\n" for name, body in bodies.items())
        return {"go.mod": "module example\ngo 1.20\n", "t/a_test.go": f'package a\nimport "testing"\n{tests}'}
    manifest, head = javascript_project(runner, "empty").values()
    tests = "test('good', () => {})\ntest('bad', () => { throw new Error('no') })\ntest.skip('later', () => {})\n"
    return {"package.json": manifest, "t/a.test.js": head + tests}


@pytest.mark.parametrize(
    "runner",
    ["pytest", "unittest", *(pytest.param(name, marks=external) for name in ("vitest", "jest", "node", "bun", "go"))],
)
def test_each_test_is_told_by_name_in_a_listing_and_in_the_suite(tmp_path, runner):
    written = mixed_project(runner)
    files = ProjectFiles(write_files(tmp_path, written))
    if runner in ("vitest", "jest"):
        (tmp_path / "node_modules").symlink_to(MODULES)
    (listing,) = runner_commands(files, [path for path in written if path.startswith("t/")], by_name=True)
    cases = cases_in(output_of(tmp_path, listing)[1])
    assert [case.name.lower().endswith("good") for case in cases.passed] == [True]
    assert [case.name.lower().endswith("bad") for case in cases.failed if case.name] == [True]
    assert [case.is_in("t/test_b.py") for case in cases.failed if not case.name] == [True] * ("t/test_b.py" in written)
    if runner not in ("pytest", "unittest"):
        suite = check_commands(files)[-1]
        assert {case.name for case in cases_in(output_of(tmp_path, suite)[1]).failed} == {
            case.name for case in cases.failed
        }


@external
def test_node_is_quiet_and_stops_at_the_first_failure(tmp_path):
    written = mixed_project("node") | {
        "t/b.test.js": "import { test } from 'node:test'\ntest('worse', () => { throw 1 })"
    }
    (command,) = runner_commands(ProjectFiles(write_files(tmp_path, written)), ["t/a.test.js", "t/b.test.js"])
    outcome, output = output_of(tmp_path, command)
    assert not outcome.passed and "✖ bad" in output
    assert "good" not in output and "worse" not in output
