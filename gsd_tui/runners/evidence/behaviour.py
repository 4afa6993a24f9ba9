"""Whether a command tries the code out, or only reads, builds or lints it."""

import re
import sys
from itertools import pairwise

from gsd_tui.runners.evidence import roles
from gsd_tui.runners.evidence.strict import literal_script
from gsd_tui.runners.evidence.syntax import Command, Statement, parse, program_name
from gsd_tui.runners.evidence.tokens import Unparsable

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
_ACTS = re.compile(
    r"(?<![a-zA-Z])(?:deploy|migrate|push|publish|install|upload|release)(?![a-zA-Z])"
    r"|\b(?:(?:kubectl|terraform|tofu) apply|(?:alembic|helm|db) upgrade"
    r"|npm (?:ci|i)|uv sync|(?:pnpm|yarn|bun|uv) add)\b"
)
_SCRIPT = re.compile(r".+\.(?:sh|py|[cm]?[jt]s|rb|pl|php|exs|R)")


def exercises_code(command: str) -> bool:
    """True for a test runner, a script of the project, and inline code that asserts something."""
    return any(map(_exercises, _simple_commands(command)))


def also_builds(command: str) -> bool:
    """Whether a build, a type check or a linter in it may be what fails."""
    return any(roles.is_static(simple) and not _exercises(simple) for simple in _simple_commands(command))


def acts_on_the_world(command: str) -> bool:
    """Whether it plainly deploys, migrates, pushes, publishes or installs, which old code must not do."""
    return any(map(_acts, _simple_commands(command)))


def _acts(command: Command) -> bool:
    if word := roles.inline_script(command):
        return acts_on_the_world(literal_script(word.text) or "")
    if command.program == "git":
        return "push" in command.argv
    if roles.is_reader(command) or roles.runs_tests(command) or command.program == "cd":
        return False
    return bool(_ACTS.search(" ".join(roles.leading_names(command))))


def without_searches(command: str) -> str:
    """With `true` for each search of a file that must succeed, so that the tests after it run and alone decide."""
    for statement in reversed(_statements(command)):
        if all(pipeline.operator != "||" for pipeline in statement.pipelines):
            for pipeline in reversed(statement.pipelines):
                first, last = pipeline.stages[0], pipeline.stages[-1]
                if first.program in roles.SEARCHERS | roles.TESTS | {"ls"} and not roles.leaves(statement.last):
                    command = f"{command[: first.start]}{'false' if pipeline.negated else 'true'}{command[last.end :]}"
    return command


def scripts_run(command: str) -> list[str]:
    """The files that it hands to an interpreter or starts itself, as written."""
    found = []
    for simple in _simple_commands(command):
        if word := roles.inline_script(simple):
            found += scripts_run(literal_script(word.text) or "")
        words = [text.strip("'\"") for text in simple.argv if not text.startswith("-")]
        found += [file for name, file in pairwise(words) if _INTERPRETER.fullmatch(program_name(name))]
        found += [first for first in words[:1] if "/" in first]
    return found


def _statements(command: str) -> list[Statement]:
    try:
        return parse(command)
    except Unparsable:
        return []


def _simple_commands(command: str) -> list[Command]:
    return [simple for statement in _statements(command) for simple in statement.commands()]


def _exercises(command: Command) -> bool:
    argv = command.argv
    if roles.is_reader(command) or roles.is_chore(command) or command.program in ("", "cd", "pushd", "cp", "mv"):
        return False
    if word := roles.inline_script(command):
        return exercises_code(literal_script(word.text) or "")
    if not _RUNS_NOTHING.isdisjoint(argv) or " ".join(argv[:2]) in ("bash -n", "sh -n", "cargo check"):
        return False
    leading = roles.leading_names(command)
    if any(map(_INTERPRETER.fullmatch, leading)) and not {"-c", "-e", "-p", "--eval", "-"}.isdisjoint(argv):
        script = " ".join(argv)
        return bool(_ASSERTS.search(script)) and not _READS_TEXT.search(script)
    if "test" in leading[1:2] or "pytest" in leading or "--test" in argv:
        return True
    if roles.is_static(command):
        return False
    is_interpreted = any(_INTERPRETER.fullmatch(name) and _SCRIPT.fullmatch(file) for name, file in pairwise(leading))
    is_own = argv[0].startswith("./") and bool(_SCRIPT.fullmatch(argv[0]))
    return is_interpreted or is_own or _runs_own_module(argv) or any(map(_TEST_RUNNER.fullmatch, leading))


def _runs_own_module(argv: list[str]) -> bool:
    """As in `python -m app`. Python's own modules and its packaging tools are not the project's."""
    is_module = program_name(argv[0]).startswith("python") and argv[1:2] == ["-m"] and len(argv) > 2
    return is_module and argv[2].partition(".")[0] not in {*sys.stdlib_module_names, "pip", "twine"}
