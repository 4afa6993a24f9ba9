"""Vitest, Jest, `node --test`, `bun test` and package scripts."""

import re
import shlex
from collections import defaultdict
from pathlib import Path

from gsd_tui.model.command import ProjectCommand
from gsd_tui.runners.toolchains.package import Package, arguments
from gsd_tui.runners.toolchains.package_json import PackageJson, read_package_json

_IMPORTS = {"@playwright/test": "playwright", "vitest": "vitest", "bun:test": "bun", "node:test": "node"}
_IN_SCRIPT = {
    "vitest": r"\bvitest\b",
    "jest": r"\bjest\b",
    "bun": r"\bbun test\b",
    "node": r"\b(?:node|tsx)\b[^&;|]*--test\b",
}
REPORTER_VARIABLE = "GSD_NODE_REPORTER"
REPORTER = Path(__file__).with_name("node_reporter.mjs").as_uri()
# Quiet and stopping at the first failure, then with each test's own result.
_OPTIONS = {
    "vitest": ("run --bail=1 --reporter=dot --passWithNoTests=false", "run --reporter=verbose"),
    "jest": ("--ci --bail --runTestsByPath", "--ci --verbose --runTestsByPath"),
    "playwright": ("test --max-failures=1 --reporter=dot", "test --reporter=list"),
    "bun": ("test --bail", "test"),
    "node": (f'--test --test-reporter="${{{REPORTER_VARIABLE}:-dot}}"', "--test --test-reporter=spec"),
}
# The options of a test script without which its specs would not load.
_SET_UP = re.compile(r"--config|-c|--import|--loader|--require|-r|--preload|--env|--env-file|--environment")
_LOCKS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
_SCRIPTS = {
    "type check": ("typecheck", "type-check", "check-types", "check:types", "types", "tsc", "check"),
    "lint": ("lint:check", "lint", "eslint"),
    "test": ("test:run", "test:ci", "test", "test:unit"),
}


def spec_commands(package: Package, specs: list[str], *, by_name: bool) -> list[ProjectCommand]:
    groups: dict[str | None, list[str]] = defaultdict(list)
    usual = next(filter(None, map(_declared_runner, package.lineage())), None)
    for spec in specs:
        imported = set(re.findall(r"""(?:from|import|require\()\s?["']([^"'\n]{1,40})["']""", package.text(spec)))
        groups[next((_IMPORTS[module] for module in _IMPORTS if module in imported), usual)].append(spec)
    commands = []
    for runner, group in groups.items():
        commands += [_spec_command(package, runner, group, by_name=by_name)] if runner else _script(package, "test")
    return commands


def check_commands(package: Package) -> list[ProjectCommand]:
    types = _script(package, "type check")
    if not types and package.first(["tsconfig.json"]) and package.inherited("node_modules/.bin/tsc"):
        types = [package.command(f"{_program(package, 'tsc')} --noEmit", "tsconfig.json", "type check")]
    return types + _script(package, "lint") + _script(package, "test")


def _manifest(package: Package) -> PackageJson:
    return read_package_json(package.text("package.json"), package.path("package.json"))


def _test_scripts(package: Package) -> list[str]:
    scripts = _manifest(package).scripts
    return [scripts[name] for name in ("test:unit", *_SCRIPTS["test"]) if name in scripts]


def _declared_runner(package: Package) -> str | None:
    manifest = _manifest(package)
    scripted = (name for script in _test_scripts(package) for name in _IN_SCRIPT if re.search(_IN_SCRIPT[name], script))
    installed = (name for name in ("vitest", "jest") if name in manifest.dependencies | manifest.dev_dependencies)
    return next(scripted, None) or next(installed, None)


def _spec_command(package: Package, runner: str, specs: list[str], *, by_name: bool) -> ProjectCommand:
    variables, options, words = _set_up(package, runner)
    if runner == "jest" and "--experimental-vm-modules" in words:
        variables.append("NODE_OPTIONS=--experimental-vm-modules")
    program = _program(package, "tsx" if runner == "node" and "tsx" in words[:2] and not options else runner)
    started = " ".join([*variables, program, _OPTIONS[runner][by_name], *options])
    source = package.first(["package.json"]) or specs[0].partition("/")[0]
    if runner == "playwright":
        return package.spec_command(f"{started} --", shlex.join(map(re.escape, specs)), source)
    paths = " ".join(map(_node_argument, specs)) if runner == "node" else arguments(specs)
    return package.spec_command(started, paths, source)


def _node_argument(spec: str) -> str:
    """Node reads a glob, in which only `?` matches every special character. It drops `./`, even before a dash."""
    pattern = re.sub(r"[][*{}\\]|[+@!](?=\()", "?", spec)
    return f'"$PWD"/{shlex.quote(pattern)}' if spec.startswith("-") else arguments([pattern])


def _set_up(package: Package, runner: str) -> tuple[list[str], list[str], list[str]]:
    """The variables and options, quoted, with which the package's own script starts the runner, and all its words."""
    parts = (part for script in _test_scripts(package) for part in re.split(r"&&|;", script))
    try:
        words = shlex.split(
            next((part for part in parts if runner in _IN_SCRIPT and re.search(_IN_SCRIPT[runner], part)), "")
        )
    except ValueError:
        words = []
    variables, options = [], []
    for at, word in enumerate(words):
        name, equals, value = word.partition("=")
        if equals and re.fullmatch(r"[A-Z_][A-Z\d_]*", name) and "$" not in value:
            variables.append(f"{name}={shlex.quote(value)}")
        elif _SET_UP.fullmatch(name):
            options.append(shlex.join(words[at : at + (1 if equals else 2)]))
        elif word == "--globals" or (runner == "node" and word.startswith("--experimental-")):
            options.append(shlex.quote(word))
    return variables, options, words


def _program(package: Package, name: str) -> str:
    """Never through npx, which would download what is missing."""
    if installed := package.inherited(f"node_modules/.bin/{name}"):
        return installed
    return f"yarn {name}" if name != "bun" and package.inherited(".pnp.cjs") else name


def _script(package: Package, purpose: str) -> list[ProjectCommand]:
    if not package.first(["package.json"]):
        return []
    scripts = _manifest(package).scripts
    name = next((name for name in _SCRIPTS[purpose] if _serves(name, scripts.get(name, ""))), None)
    if name is None:
        return []
    note = "\n".join(f"{step}: {scripts[step]}" for step in (f"pre{name}", name, f"post{name}") if step in scripts)
    # Runners that would watch for changes run once under CI.
    prefix = "CI=true " if purpose == "test" else ""
    return [package.command(f"{prefix}{_manager(package)} run {name}", "package.json", purpose, note)]


def _serves(name: str, script: str) -> bool:
    if name in ("check", "types"):
        return bool(re.search(r"tsc\b|svelte-check|astro check", script))
    return bool(script.strip()) and "no test specified" not in script


def _manager(package: Package) -> str:
    for folder in package.lineage():
        named = (_manifest(folder).package_manager or "").partition("@")[0]
        if named in ("npm", *_LOCKS.values()):
            return named
        if lock := folder.first(_LOCKS):
            return _LOCKS[lock]
    return "npm"
