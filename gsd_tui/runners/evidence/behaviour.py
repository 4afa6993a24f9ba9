"""Whether a command tries the code out, or only reads, builds or lints it."""

import re
from itertools import pairwise

from gsd_tui.runners.evidence import roles
from gsd_tui.runners.evidence.honesty import literal_script
from gsd_tui.runners.evidence.syntax import Command, parse
from gsd_tui.runners.evidence.tokens import Unparsable

_STATIC = re.compile(
    r"(?:tsc|vue-tsc|svelte-check|eslint|prettier|biome|ruff|mypy|pyright|flake8|pylint|black|isort|shellcheck|gofmt"
    r"|golangci-lint|clippy|credo|dialyzer|rubocop|javac|rustc|gcc|g\+\+|clang|esbuild|webpack|py_compile|compileall"
    r"|json\.tool|vet|fmt|format|install|ci|sync|doc|docs|\w*lint|type-?check|build|compile|assemble)(?:[:._-][\w:.-]+|[A-Z]\w*)?"
)
_RUNS_NOTHING = {
    "--collect-only",
    "--co",
    "--list",
    "--listTests",
    "--no-run",
    "--version",
    "--help",
    "--check",
    "--dry-run",
}
_INTERPRETER = re.compile(r"python[\d.]*|node|ruby|perl|php|Rscript|deno|bun|tsx|bash|sh")
_READS_TEXT = re.compile(r"readFile|existsSync|\bopen\(|read_text|readLines|ast\.parse|getsource|hasattr|\.exists\(")
_ASSERTS = re.compile(r"assert|\bthrow\b|\braise\b|exit|expect|stopifnot|\btest")
_TEST_RUNNER = re.compile(r"(?:vi|unit|c|nex)?test(?:[:_-][\w:-]*|[A-Z]\w*)?|jest|mocha|ava|rspec|phpunit|tox|nox|bats")
_SCRIPT = re.compile(r".+\.(?:sh|py|[cm]?[jt]s|rb|pl|php|exs|R)")
_SUBCOMMAND_WORDS = 4


def exercises_code(command: str) -> bool:
    """True for a test runner, a script of the project, and inline code that asserts something."""
    try:
        statements = parse(command)
    except Unparsable:
        return False
    return any(_exercises(simple) for statement in statements for simple in statement.commands())


def _exercises(command: Command) -> bool:
    argv = command.argv
    if roles.is_reader(command) or roles.is_chore(command) or command.program in ("", "cd", "pushd", "cp", "mv"):
        return False
    if word := roles.inline_script(command):
        return exercises_code(literal_script(word.text) or "")
    if not _RUNS_NOTHING.isdisjoint(argv) or " ".join(argv[:2]) in ("bash -n", "sh -n", "cargo check"):
        return False
    # Gradle puts a task's module before it, as in `:app:test`.
    names = [word.rpartition(":" if word.startswith(":") else "/")[2] for word in argv]
    if any(map(_INTERPRETER.fullmatch, names)) and not {"-c", "-e", "-p", "--eval", "-"}.isdisjoint(argv):
        script = " ".join(argv)
        return bool(_ASSERTS.search(script)) and not _READS_TEXT.search(script)
    leading = [name for name in names if not name.startswith("-")][:_SUBCOMMAND_WORDS]
    if "test" in leading[1:2] or "pytest" in leading or "--test" in argv:
        return True
    if any(map(_STATIC.fullmatch, leading)):
        return False
    is_interpreted = any(_INTERPRETER.fullmatch(name) and _SCRIPT.fullmatch(file) for name, file in pairwise(leading))
    is_own = argv[0].startswith("./") and bool(_SCRIPT.fullmatch(argv[0]))
    return is_interpreted or is_own or any(map(_TEST_RUNNER.fullmatch, leading))
