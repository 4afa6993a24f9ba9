"""The part that a command plays in a test script: it checks, shows, counts or tidies up."""

import re
from collections.abc import Iterable
from itertools import takewhile

from gsd_tui.runners.evidence.syntax import Command, Pipeline, Statement, program_name
from gsd_tui.runners.evidence.tokens import Token

PRINTERS = {"echo", "printf", "true", ":"}
SEARCHERS = {"grep", "egrep", "fgrep", "rg", "ag"}
TESTS = {"test", "[", "[[", "(("}
_VIEWERS = {
    *("tail", "head", "tee", "cat", "less", "more", "sort", "uniq", "sed", "tr", "cut", "wc", "nl", "tac", "fold"),
    *("fmt", "column", "paste", "rev", "ts", "bat", "xcpretty", "xcbeautify", "tap-spec", "faucet", "tparse"),
}
_CHORES = {
    *("rm", "rmdir", "mkdir", "kill", "pkill", "killall", "sleep", "set", "unset", "trap", "shopt", "popd", "touch"),
    *("deactivate", "chmod"),
}
_READERS = {*PRINTERS, *SEARCHERS, *TESTS, *_VIEWERS, "awk", "jq", "git", "ls", "find", "diff", "xargs", "yes"}
_TEST_WORD = re.compile(
    r"(?:py|vi|unit|c|nex)?tests?(?:[:_.-][\w:.-]*|[A-Z]\w*)?|[\w.-]*[_-]tests?\.\w+|--test|check(?:\.sh)?"
    r"|jest|mocha|ava|rspec|phpunit|tox|nox|precommit"
)
_STATIC = re.compile(
    r"(?:tsc|vue-tsc|svelte-check|eslint|prettier|biome|ruff|mypy|pyright|flake8|pylint|black|isort|shellcheck|gofmt"
    r"|golangci-lint|clippy|credo|dialyzer|rubocop|javac|rustc|gcc|g\+\+|clang|esbuild|webpack|py_compile|compileall"
    r"|json\.tool|vet|fmt|format|install|ci|sync|doc|docs|\w*lint|type-?check|build|compile|assemble)(?:[:._-][\w:.-]+|[A-Z]\w*)?"
)
_SUBCOMMAND_WORDS = 4


def is_viewer(command: Command) -> bool:
    """Whether it only shows or reshapes text, so that its status says nothing about the test."""
    arguments = " ".join(command.argv[1:])
    if command.program in ("awk", "gawk"):
        return "exit" not in arguments
    if command.program == "jq":
        return not has_flag(command, "e", "--exit-status")
    return command.program in _VIEWERS | PRINTERS or command.argv == ["xargs"]


def is_chore(command: Command) -> bool:
    """Setting up or tidying up, whose failure says nothing about the work."""
    stops_container = command.program in ("docker", "podman") and not {"rm", "stop", "down"}.isdisjoint(command.argv)
    probes = command.program == "kill" and not {"-0", "$$"}.isdisjoint(command.argv)
    return (command.program in _CHORES and not probes) or stops_container


def is_reader(command: Command) -> bool:
    """Whether it only produces text for the rest of a pipeline to judge."""
    return bool(command.keyword) or command.program in _READERS


def leading_names(command: Command) -> list[str]:
    """The program and its subcommands, without folders. Gradle puts a task's module before it, as in `:app:test`."""
    names = (word.rpartition(":")[2] if word.startswith(":") else program_name(word) for word in command.argv)
    return [name for name in names if not name.startswith("-")][:_SUBCOMMAND_WORDS]


def is_static(command: Command) -> bool:
    """Whether it builds, lints or checks types. What follows a test runner, such as `format.test.ts`, picks tests."""
    names = takewhile(lambda name: not _TEST_WORD.fullmatch(name), leading_names(command))
    return not is_reader(command) and any(map(_STATIC.fullmatch, names))


def runs_tests(command: Command) -> bool:
    if command.keyword:
        return any(not inner.keyword and runs_tests(inner) for inner in inner_commands(command))
    words = map(program_name, command.argv)
    return not is_reader(command) and any(map(_TEST_WORD.fullmatch, words))


def inner_commands(command: Command) -> Iterable[Command]:
    return (inner for body in command.bodies for statement in body for inner in statement.commands())


def has_flag(command: Command, letter: str, long_form: str) -> bool:
    short = (word for word in command.argv[1:] if re.fullmatch(r"-[A-Za-z]+", word))
    return long_form in command.argv or any(letter in word for word in short)


def deciding_stage(pipeline: Pipeline) -> int:
    """The last stage that is not just a viewer."""
    return max((at for at, stage in enumerate(pipeline.stages) if not is_viewer(stage)), default=0)


def leaves(command: Command) -> bool:
    """Whether it ends the script or the round of a loop, at least on some path."""
    jumps = ("exit", "return", "break", "continue")
    return any(inner.program in jumps for inner in (command, *inner_commands(command)))


def inline_script(command: Command) -> Token | None:
    """The quoted script of `bash -c '...'`."""
    argv = command.argv
    if command.program in ("bash", "sh") and len(argv) > 2 and re.fullmatch(r"-[a-z]*c", argv[1]):
        word = command.words[2 - len(argv)]
        return word if word.text[0] in "'\"" else None
    return None


def checked_variables(statements: list[Statement]) -> set[str]:
    """The variables that something other than a printer reads, which is how a script defers a failure."""
    found: set[str] = set()
    for statement in statements:
        for command in statement.commands():
            if command.program not in PRINTERS and not command.assigned:
                found.update(
                    re.findall(r"\w+", " ".join(w.text for w in command.words if re.search(r"\$|\(\(", w.text)))
                )
    return found
