"""The commands by which a project tests and checks itself. Nothing here runs one."""

from collections import defaultdict
from collections.abc import Sequence

from gsd_tui.model.command import ProjectCommand
from gsd_tui.model.paths import is_denied
from gsd_tui.runners.specs import language_of
from gsd_tui.runners.toolchains import compiled, javascript, python
from gsd_tui.runners.toolchains.package import Package
from gsd_tui.store.files import ProjectFiles

_RUNNERS = {
    "python": (python.PACKAGE_FILES, python.spec_commands),
    "javascript": (("package.json",), javascript.spec_commands),
    "go": (("go.mod",), compiled.go_spec_commands),
    "rust": (("Cargo.toml",), compiled.cargo_spec_commands),
    "elixir": (("mix.exs",), compiled.mix_spec_commands),
}
_PURPOSES = ("type check", "lint", "test")
# What the commands made here need in their environment.
ENVIRONMENT = {javascript.REPORTER_VARIABLE: javascript.REPORTER}
# So that a red suite names all of its failures, and not only the first.
SUITE_ENVIRONMENT = {"PYTEST_ADDOPTS": "--maxfail=0 --continue-on-collection-errors -rfE"}


def runner_commands(
    files: ProjectFiles, specs: Sequence[str], *, by_name: bool = False, work: ProjectFiles | None = None
) -> list[ProjectCommand]:
    """One command for each package and runner. It is quiet and stops at the first failure, unless `by_name` asks
    for every test's own result."""
    groups: dict[tuple[str, Package], list[str]] = defaultdict(list)
    for spec in specs:
        if (language := language_of(spec) or "") in _RUNNERS:
            package = Package(files, work=work).holding(spec, _RUNNERS[language][0])
            groups[language, package].append(package.relative(spec))
    return [
        command
        for (language, package), group in groups.items()
        for command in _RUNNERS[language][1](package, group, by_name=by_name)
    ]


def suite_commands(files: ProjectFiles) -> list[ProjectCommand]:
    return [command for command in check_commands(files) if command.purpose == "test"]


def check_commands(files: ProjectFiles) -> list[ProjectCommand]:
    """Type checks, then lints, then whole test suites. If the root has none, those of the folders just below it."""
    commands = _checks(Package(files, ""))
    if not commands:
        folders = (entry.name for entry in files.entries(".") if entry.is_folder and not is_denied(entry.name))
        packages = (Package(files, folder) for folder in folders if not folder.startswith("."))
        markers = [name for names, _ in _RUNNERS.values() for name in names]
        commands = [command for package in packages if package.first(markers) for command in _checks(package)]
    return sorted(commands, key=lambda command: _PURPOSES.index(command.purpose))


def _checks(package: Package) -> list[ProjectCommand]:
    """What a project spells out as a script or a make target wins over what its files imply."""
    scripts = javascript.check_commands(package)
    implied = python.check_commands(package) + compiled.check_commands(package)
    targets = compiled.make_commands(package)
    by_script, by_make = ({command.purpose for command in commands} for commands in (scripts, targets))
    # A target mostly wraps the script of the same purpose, unless there is a second language to cover.
    needed = {command.purpose for command in implied} | (by_make - by_script)
    return [
        *scripts,
        *(command for command in targets if command.purpose in needed),
        *(command for command in implied if command.purpose not in by_make),
    ]
