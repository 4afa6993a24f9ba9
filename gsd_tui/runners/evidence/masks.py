"""Recognising a command that succeeds whether or not its test does."""

import re
import shlex
from collections.abc import Iterator
from itertools import pairwise

from gsd_tui.runners.evidence import roles
from gsd_tui.runners.evidence.honesty import honest_script, literal_script
from gsd_tui.runners.evidence.syntax import Command, Pipeline, Statement, parse
from gsd_tui.runners.evidence.tokens import Unparsable, tokens

_EXPECTATION = re.compile(r"(?i)\b(?:must|should|expect\w*)\b.{0,30}?\b(?:\d+|zero|empty|no|nothing)\b")


def masks_status(command: str) -> str | None:
    """Why the exit status is no evidence, or None if it is."""
    try:
        statements = parse(command)
    except Unparsable:
        return "it cannot be read as a bash command"
    if any(token.kind == "comment" and _EXPECTATION.search(token.text) for token in tokens(command)):
        return "a comment says what the output should be, and nothing checks it"
    programs = {inner.program for statement in statements for inner in statement.commands()} - {"cd"}
    if programs and programs <= {"echo", "printf"} and not any(token.kind == "redirect" for token in tokens(command)):
        return "it only prints, and checks nothing"
    return next(_Masks(statements).in_block(statements), None)


class _Masks:
    def __init__(self, statements: list[Statement]) -> None:
        self._checked = roles.checked_variables(statements)
        commands = (command for statement in statements for command in statement.commands())
        self._stops_on_error = any(c.program == "set" and roles.has_flag(c, "e", "errexit") for c in commands)

    def in_block(self, statements: list[Statement]) -> Iterator[str]:
        for statement in statements:
            if statement.background and (
                statement is statements[-1] or any(map(roles.runs_tests, statement.commands()))
            ):
                yield "`&` leaves the test in the background, where its status is lost"
            yield from self._fallbacks(statement)
            for pipeline in statement.pipelines:
                yield from self._in_pipeline(pipeline)
        if len(statements) > 1 and not self._stops_on_error:
            yield from self._last_word(statements)

    def _last_word(self, statements: list[Statement]) -> Iterator[str]:
        *earlier, final = statements
        command = final.pipelines[0].stages[0]
        if (command.program in roles.PRINTERS or command.program == "exit") and not self.can_fail([final]):
            unguarded = [s for s in earlier if not (roles.leaves(s.last) or s.last.assigned or s.last.program == "cd")]
            if command.argv != ["exit"] and self.can_fail(unguarded):
                yield f"it ends with `{_shown(command)}`, which succeeds whatever came before"

    def _fallbacks(self, statement: Statement) -> Iterator[str]:
        for before, pipeline in pairwise(statement.pipelines):
            if pipeline.operator != "||" or roles.leaves(before.stages[-1]) or roles.is_chore(before.stages[0]):
                continue
            command = pipeline.stages[-1]
            only_shows = all(map(roles.is_viewer, pipeline.stages)) and not pipeline.negated
            if command.argv != ["exit"] and (only_shows or not self._pipeline_can_fail(pipeline, handling=True)):
                yield f"`|| {_shown(command)}` turns a failure into a success"

    def _in_pipeline(self, pipeline: Pipeline) -> Iterator[str]:
        decider = roles.deciding_stage(pipeline)
        command, source = pipeline.stages[decider], pipeline.stages[0]
        for stage in pipeline.stages[decider + 1 :]:
            if stage.program in ("wc", "awk", "gawk"):
                yield f"`| {stage.program}` prints a result, and nothing checks it"
        counts = decider > 0 and command.program in roles.SEARCHERS and roles.has_flag(command, "c", "--count")
        if counts and not (pipeline.negated or roles.is_reader(source) or roles.runs_tests(source)):
            yield f"`| {command.program} -c` prints a count, and nothing checks it"
        if command.keyword == "if" and not any(map(self.can_fail, command.bodies)) and _only_prints(command):
            yield "every branch of its `if` succeeds"
        for body in command.bodies:
            yield from self.in_block(body)
        yield from _in_inline_script(command)
        yield from _in_substitution(command)

    def can_fail(self, statements: list[Statement], *, handling: bool = False) -> bool:
        """While `handling` a failure, showing a log is not a check that could fail."""
        pipelines = (pipeline for statement in statements for pipeline in statement.pipelines)
        return any(self._pipeline_can_fail(pipeline, handling=handling) for pipeline in pipelines)

    def _pipeline_can_fail(self, pipeline: Pipeline, *, handling: bool) -> bool:
        command = pipeline.stages[roles.deciding_stage(pipeline)]
        if pipeline.negated:
            return True
        if command.keyword:
            return any(self.can_fail(body, handling=handling) for body in command.bodies)
        if command.program in ("exit", "return"):
            return command.argv[1:] not in ([], ["0"])
        if command.assigned:
            substitutes = any(re.search(r"\$\([^(]", word.text) for word in command.words)
            return substitutes or not self._checked.isdisjoint(command.assigned)
        idle = command.program in (*roles.PRINTERS, "cd", "continue", "break") or roles.is_chore(command)
        return not (idle or (handling and roles.is_viewer(command)))


def _only_prints(command: Command) -> bool:
    return any(inner.program in (*roles.PRINTERS, "exit") for inner in roles.inner_commands(command))


def _in_inline_script(command: Command) -> Iterator[str]:
    if word := roles.inline_script(command):
        try:
            script = shlex.split(word.text)[0]
        except ValueError:
            return
        if reason := masks_status(script):
            yield reason
        elif literal_script(word.text) is None and honest_script(script) != script:
            yield f"a failure can get lost inside `{command.program} -c`"


def _in_substitution(command: Command) -> Iterator[str]:
    """An assignment takes the status of its `$(...)`, whose text `honest_script` leaves alone."""
    for word in command.words if command.assigned else ():
        inner = re.fullmatch(r'(?s)\w+="?\$\((?!\()(.*)\)"?', word.text)
        if inner and (script := inner[1]) != honest_script(script):
            commands = (each for statement in parse(script) for each in statement.commands())
            if any(map(roles.runs_tests, commands)):
                yield "a test's failure can get lost inside `$(...)`"


def _shown(command: Command) -> str:
    return "exit 0" if command.program == "exit" else command.program or command.keyword or "..."
