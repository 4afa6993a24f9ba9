"""go, cargo, mix and make."""

import posixpath
import re
import shlex

from gsd_tui.model.command import ProjectCommand
from gsd_tui.runners.toolchains.package import Package, arguments

# Left to itself, go downloads whichever release go.mod asks for.
_GO = "GOTOOLCHAIN=local go"
_CHECKS = {
    "go.mod": {"lint": f"{_GO} vet ./...", "test": f"{_GO} test ./..."},
    "Cargo.toml": {
        "type check": "cargo check --quiet --workspace --all-targets",
        "test": "cargo test --quiet --workspace --no-fail-fast",
    },
    "mix.exs": {"type check": "mix compile", "test": "mix test"},
}
_LINTERS = {
    "golangci-lint run": (".golangci.yml", ".golangci.yaml", ".golangci.toml"),
    "cargo clippy --quiet --workspace --all-targets": ("clippy.toml", ".clippy.toml"),
    "mix credo": (".credo.exs",),
}
_TARGETS = {"type check": ("typecheck", "type-check", "mypy"), "lint": ("lint",), "test": ("test", "tests", "check")}


def go_spec_commands(package: Package, specs: list[str], *, by_name: bool) -> list[ProjectCommand]:
    # Without -v, a package whose tests were all skipped reads like one that passed.
    runner = f"{_GO} test -v" if by_name else f"{_GO} test -v -failfast"
    folders = arguments(map(posixpath.dirname, specs))
    return [package.spec_command(runner, folders, "go.mod")] if package.first(["go.mod"]) else []


def cargo_spec_commands(package: Package, specs: list[str], *, by_name: bool) -> list[ProjectCommand]:
    """Inline tests belong to the whole crate, so only a change to integration tests alone narrows the run."""
    if not package.first(["Cargo.toml"]):
        return []
    runner = "cargo test --no-fail-fast" if by_name else "cargo test --quiet"
    targets = [f"--test={match[1]}" for spec in specs if (match := re.fullmatch(r"tests/([^/]+)\.rs", spec))]
    if len(targets) < len(specs):
        return [package.command(runner, "Cargo.toml")]
    return [package.spec_command(runner, shlex.join(targets), "Cargo.toml")]


def mix_spec_commands(package: Package, specs: list[str], *, by_name: bool) -> list[ProjectCommand]:
    runner = "mix test" if by_name else "mix test --max-failures 1"
    return [package.spec_command(runner, arguments(specs), "mix.exs")] if package.first(["mix.exs"]) else []


def check_commands(package: Package) -> list[ProjectCommand]:
    present = [source for source in _CHECKS if package.first([source])]
    checks = [package.command(text, source, purpose) for source in present for purpose, text in _CHECKS[source].items()]
    configured = ((text, package.first(names)) for text, names in _LINTERS.items())
    return checks + [package.command(text, source, "lint") for text, source in configured if source]


def make_commands(package: Package) -> list[ProjectCommand]:
    source = package.first(("Makefile", "GNUmakefile", "makefile"))
    if source is None:
        return []
    text = package.text(source).replace("\r\n", "\n")
    commands = []
    for purpose, targets in _TARGETS.items():
        rules = (re.search(rf"^({target}) *:(?!:?=).*(?:\n\t.*)*", text, re.MULTILINE) for target in targets)
        if rule := next(filter(None, rules), None):
            commands.append(package.command(f"make {rule[1]}", source, purpose, rule[0].replace("\t", "  ")))
    return commands
