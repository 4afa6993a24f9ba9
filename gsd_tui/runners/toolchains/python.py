"""pytest, unittest and Python's checkers."""

import os
import posixpath
import re
import shlex
import sys

from gsd_tui.model.command import ProjectCommand
from gsd_tui.runners.programs import find_program
from gsd_tui.runners.specs import is_spec, language_of
from gsd_tui.runners.toolchains.package import Package, arguments

PACKAGE_FILES = ("pytest.ini", "pyproject.toml", "setup.cfg", "tox.ini", "setup.py", "requirements.txt")
_INTERPRETERS = [f"{env}/{program}" for env in (".venv", "venv") for program in ("bin/python", "Scripts/python.exe")]
_MANAGERS = {"uv.lock": "uv run --no-sync --no-python-downloads", "poetry.lock": "poetry run"}
# Each checker's purpose, arguments and own configuration files.
_CHECKERS = {
    "mypy": ("type check", " .", ("mypy.ini", ".mypy.ini")),
    "pyright": ("type check", "", ("pyrightconfig.json",)),
    "ruff": ("lint", " check --no-fix .", ("ruff.toml", ".ruff.toml")),
    "flake8": ("lint", "", (".flake8",)),
}


def spec_commands(package: Package, specs: list[str], *, by_name: bool) -> list[ProjectCommand]:
    source = package.first(PACKAGE_FILES) or specs[0].partition("/")[0]
    if _uses_unittest(package, specs):
        return [package.spec_command(f"{_unittest(package)} {'-v' if by_name else '-q -f'}", arguments(specs), source)]
    # pytest takes `[` and `::` for part of a test's id, so such a file is reached through a folder above it.
    paths = (re.split(r"\[|::", spec)[0].rpartition("/")[0] if re.search(r"\[|::", spec) else spec for spec in specs)
    options = "-q -rfEp --maxfail=0 --continue-on-collection-errors" if by_name else "-q -x"
    return [package.spec_command(f"{_tool(package, 'pytest')} {options}", arguments(paths), source)]


def check_commands(package: Package) -> list[ProjectCommand]:
    commands = []
    for tool, (purpose, options, own_files) in _CHECKERS.items():
        section = re.compile(rf"^\[(?:tool\.)?{tool}\b", re.MULTILINE)
        shared = (name for name in PACKAGE_FILES if section.search(package.text(name)))
        if source := package.first(own_files) or next(shared, None):
            has_targets = tool == "mypy" and re.search(r"(?m)^(?:files|packages|modules)\s*=", package.text(source))
            commands.append(package.command(_tool(package, tool) + ("" if has_targets else options), source, purpose))
    return commands + _suite(package)


def _suite(package: Package) -> list[ProjectCommand]:
    beside = [entry.path for entry in package.files.entries(package.folder or ".")]
    paths = [*beside, *package.files.walk(package.path("tests")), *package.files.walk(package.path("test"))]
    specs = [package.relative(path) for path in paths if language_of(path) == "python" and is_spec(path)]
    source = _naming_pytest(package) or next(iter(specs), None)
    if source is None:
        return []
    if _uses_unittest(package, specs):
        patterns = " ".join(dict.fromkeys(map(_pattern_of, specs)))
        return [package.command(f"{_unittest(package)} -q {patterns}", source.partition("/")[0])]
    return [package.command(f"{_tool(package, 'pytest')} -q", source)]


def _pattern_of(spec: str) -> str:
    """A glob for the spec and its like, so that one command fits the project before and after a task adds one."""
    folder, name = posixpath.split(spec)
    glob = "test_*.py" if name.startswith("test_") else "*_test.py" if name.endswith("_test.py") else name
    return f"{arguments([folder])}/{glob}"


def _naming_pytest(package: Package) -> str | None:
    naming = (name for name in (*PACKAGE_FILES, "requirements-dev.txt") if "pytest" in package.text(name))
    return package.first(("pytest.ini", "conftest.py", "tests/conftest.py")) or next(naming, None)


def _uses_unittest(package: Package, specs: list[str]) -> bool:
    """unittest passes over plain test functions without a word, so it is used only where there are none."""
    texts = [package.text(spec) for spec in specs if package.first([spec])] or [""]
    needs_pytest = re.compile(r"pytest|^(?:async )?def test|^class Test\w*:", re.MULTILINE)
    return not _naming_pytest(package) and all("TestCase" in text and not needs_pytest.search(text) for text in texts)


def _unittest(package: Package) -> str:
    return f"{_own_python(package) or _system_python()} -m unittest"


def _tool(package: Package, name: str) -> str:
    if python := _own_python(package):
        return f"{python} -m {name}"
    if name != "pytest":
        return name
    # `-m` makes the project importable, but pytest may be installed apart from the Python on PATH.
    program, python = find_program(name), find_program(_system_python())
    if program and python and os.path.dirname(program) != os.path.dirname(python):
        return 'PYTHONPATH=".${PYTHONPATH:+:$PYTHONPATH}" pytest'
    return f"{_system_python()} -m pytest"


def _own_python(package: Package) -> str | None:
    if interpreter := package.inherited(*_INTERPRETERS):
        return shlex.quote(interpreter)
    return next((f"{run} python" for lock, run in _MANAGERS.items() if package.inherited(lock)), None)


def _system_python() -> str:
    """The `python3` that Windows brings only opens its Store."""
    return "python3" if sys.platform != "win32" and find_program("python3") else "python"
