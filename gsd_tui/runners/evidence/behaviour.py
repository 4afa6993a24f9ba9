"""Whether a command tries the code out, or only reads, builds or lints it."""

import re

from gsd_tui.runners.evidence import roles
from gsd_tui.runners.evidence.honesty import literal_script
from gsd_tui.runners.evidence.syntax import Command, parse
from gsd_tui.runners.evidence.tokens import Unparsable

_HOUSEKEEPING = {
    *("", "cd", "pushd", "export", "source", ".", "exit", "return", "break", "continue", "read", "which", "command"),
    *("type", "cp", "mv", "ln", "stat", "file", "cmp", "comm", "du", "pwd", "date", "yq", "xmllint", "gh", "false"),
    *("pip", "pip3", "tar", "unzip", "mktemp", "sha256sum", "shasum", "md5sum"),
}
_STATIC = re.compile(
    r"(?:tsc|vue-tsc|svelte-check|eslint|prettier|biome|ruff|mypy|pyright|flake8|pylint|black|isort|shellcheck|gofmt"
    r"|golangci-lint|clippy|credo|dialyzer|rubocop|javac|rustc|gcc|g\+\+|clang|esbuild|webpack|py_compile|compileall"
    r"|json\.tool|vet|fmt|format|install|ci|sync|doc|docs|\w*lint|type-?check|build|compile|assemble)(?:[:-][\w:-]+|[A-Z]\w*)?"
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
_INTERPRETER = re.compile(r"python[\d.]*|node|ruby|perl|php|Rscript|deno|bun|tsx")
_READS_TEXT = re.compile(r"readFile|existsSync|\bopen\(|read_text|readLines|ast\.parse|getsource|hasattr|\.exists\(")
_ASSERTS = re.compile(r"assert|\bthrow\b|\braise\b|exit|expect|stopifnot|\btest")
_SUBCOMMAND_WORDS = 4


def exercises_code(command: str) -> bool:
    try:
        statements = parse(command)
    except Unparsable:
        return False
    return any(_exercises(simple) for statement in statements for simple in statement.commands())


def _exercises(command: Command) -> bool:
    argv = command.argv
    if roles.is_reader(command) or roles.is_chore(command) or command.program in _HOUSEKEEPING:
        return False
    if word := roles.inline_script(command):
        return exercises_code(literal_script(word.text) or "")
    if not _RUNS_NOTHING.isdisjoint(argv) or " ".join(argv[:2]) in ("bash -n", "sh -n", "cargo check"):
        return False
    names = [word.rpartition("/")[2] for word in argv]
    if any(map(_INTERPRETER.fullmatch, names)) and not {"-c", "-e", "-p", "--eval", "-"}.isdisjoint(argv):
        script = " ".join(argv)
        return bool(_ASSERTS.search(script)) and not _READS_TEXT.search(script)
    leading = [name for name in names if not name.startswith("-")][:_SUBCOMMAND_WORDS]
    if len(leading) == 1 and command.program in ("make", "just", "cmake", "ninja"):
        return False
    return "test" in leading[:2] or "pytest" in leading or not any(map(_STATIC.fullmatch, leading))
