"""Rewriting a test command so that no failure in it is lost."""

import re
import shlex

from gsd_tui.runners.evidence import roles
from gsd_tui.runners.evidence.syntax import Command, Pipeline, Statement, parse
from gsd_tui.runners.evidence.tokens import Unparsable

# A failed part is noted and the script goes on, since a later part may put back what an earlier one moved.
_NOTING = (
    '_gsd_failed=0; _gsd_note() { _gsd_failed=$1; return "$1"; }; '
    'exit() { local status=${1-$?}; builtin exit "$((status ? status : _gsd_failed))"; }; '
)
_STAGES = (
    '_gsd_stages() { local all=("${PIPESTATUS[@]}") at; for at; do ((all[at] == 0)) || return "${all[at]}"; done; }; '
)
# The rest of the input is read, so that the test runs to its end and gets no SIGPIPE.
_DRAIN = '; _gsd_own=$?; cat >/dev/null; builtin exit "$_gsd_own"; }'
_SUCCESS = re.compile(r"(?i)\bok\b|pass|success|\b0 fail")


def honest_script(command: str) -> str:
    """The bash text to run in place of an approved command. Most commands need no change."""
    try:
        statements = parse(command)
    except Unparsable:
        return command
    rewrite = _Rewrite(statements)
    rewrite.block(statements, noting=True)
    pieces, at = [], 0
    for start, end, text in sorted(rewrite.edits, key=lambda edit: edit[0]):
        pieces += [command[at:start], text]
        at = end
    script = _STAGES * rewrite.picks_stages + "".join(pieces) + command[at:]
    return f"{_NOTING}{script}\n\nexit" if rewrite.notes else script


def literal_script(word: str) -> str | None:
    """The text of a quoted word, unless the outer shell expands something in it."""
    expands = re.search(r"[$`]", re.sub(r"^(?:'[^']*'|\\'|\"'\")+$", "", word))
    return None if expands else shlex.split(word)[0]


class _Rewrite:
    def __init__(self, statements: list[Statement]) -> None:
        self.edits: list[tuple[int, int, str]] = []
        self.notes = 0
        self.picks_stages = False
        self._checked = roles.checked_variables(statements)

    def _insert(self, at: int, text: str) -> None:
        self.edits.append((at, at, text))

    def block(self, statements: list[Statement], *, noting: bool, repeats: bool = False) -> None:
        """`noting` is off where a failure is an answer, as in the condition of an `if`."""
        for at, statement in enumerate(statements):
            following = statements[at + 1] if at + 1 < len(statements) else None
            reads = self._status_read_by(following)
            counts = noting and not reads and not statement.background
            self._statement(statement, noting=counts, as_written="PIPESTATUS" in reads)
            if counts and (following or repeats) and _is_check(statement):
                self._insert(statement.last.end, ' || _gsd_note "$?"')
                self.notes += 1

    def _status_read_by(self, statement: Statement | None) -> set[str]:
        """How the statement takes the status before it into its own hands. Printing it does not count."""
        found: set[str] = set()
        for command in statement.commands() if statement else ():
            if command.program in roles.PRINTERS or (command.assigned and self._checked.isdisjoint(command.assigned)):
                break
            found.update(re.findall(r"\$\?|PIPESTATUS", " ".join(word.text for word in command.words)))
            if not command.keyword:
                break
        return found

    def _statement(self, statement: Statement, *, noting: bool, as_written: bool) -> None:
        operators = [pipeline.operator for pipeline in statement.pipelines]
        last_fallback = max((at for at, operator in enumerate(operators) if operator == "||"), default=0)
        for at, pipeline in enumerate(statement.pipelines):
            counts = noting and at >= last_fallback and not pipeline.negated
            self._pipeline(pipeline, noting=counts, as_written=as_written)

    def _pipeline(self, pipeline: Pipeline, *, noting: bool, as_written: bool) -> None:
        stages = pipeline.stages
        first = _first_counted(pipeline)
        decider = roles.deciding_stage(pipeline)
        picks = first < len(stages) - 1 and not as_written
        if picks:
            self._insert(stages[0].start, "{ ")
        for at, stage in enumerate(stages):
            self._insert(stage.start, "{ " * (at > first))
            self._command(stage, noting=noting and at in (first, decider), piped=len(stages) > 1)
            self._insert(stage.end, _DRAIN * (at > first))
        if picks:
            counted = sorted({first, *range(decider, len(stages))})
            self._insert(stages[-1].end, f"; _gsd_stages {' '.join(map(str, counted))}; }}")
            self.picks_stages = True

    def _command(self, command: Command, *, noting: bool, piped: bool) -> None:
        self._inline_script(command)
        opening, notes = len(self.edits), self.notes
        for condition in command.conditions:
            self.block(condition, noting=False)
        for body in command.bodies:
            polls = command.keyword in ("while", "until") and not piped and not _reads_lines(command)
            counts = noting and command.keyword != "function" and not polls
            self.block(body, noting=counts, repeats=command.keyword in ("for", "while"))
        # What a subshell notes is gone with it, unless it leaves through our `exit`.
        if self.notes > notes and command.keyword == "(":
            self._insert(command.body_end, "\nexit")
        elif self.notes > notes and piped:
            self.edits.insert(opening, (command.start, command.start, "{ "))
            self._insert(command.end, "; exit; }")

    def _inline_script(self, command: Command) -> None:
        word = roles.inline_script(command)
        script = literal_script(word.text) if word else None
        if word and script and (honest := honest_script(script)) != script:
            shell = command.words[-len(command.argv)]
            self.edits += [(shell.start, shell.end, "bash"), (word.start, word.end, shlex.quote(honest))]


def _reads_lines(loop: Command) -> bool:
    return any(statement.last.program == "read" for condition in loop.conditions for statement in condition)


def _first_counted(pipeline: Pipeline) -> int:
    """The earliest stage whose failure fails the pipeline."""
    stages, decider = pipeline.stages, roles.deciding_stage(pipeline)
    judge = stages[decider]
    if judge.program == "yes" or any(word.startswith("/dev/") for word in judge.argv[1:]):
        return len(stages) - 1
    if pipeline.negated or judge.program not in roles.SEARCHERS:
        return decider
    # A grep that prints, or looks for good news, is no reason to overlook a test that failed.
    quiet = roles.has_flag(judge, "q", "--quiet")
    hides_noise = not quiet and roles.has_flag(judge, "v", "--invert-match")
    for at, stage in enumerate(stages[:decider]):
        if hides_noise and not roles.is_reader(stage):
            return at
        if roles.runs_tests(stage) and (not quiet or _SUCCESS.search(" ".join(judge.argv))):
            return at
    return decider


def _is_check(statement: Statement) -> bool:
    """False for a chore, and for `condition && action`, which is an `if` in short."""
    first, last = statement.pipelines[0].stages[-1], statement.last
    if len(statement.pipelines) == 1:
        counts_up = last.program == "((" and re.search(r"\+\+|--|[^=!<>]=[^=]", last.argv[0])
        alone = len(statement.pipelines[0].stages) == 1
        return not (alone and (roles.is_chore(last) or counts_up or last.program in ("echo", "exit")))
    if statement.pipelines[-1].operator == "||":
        return True
    acts = bool(last.assigned) or roles.is_chore(last) or last.program in ("source", ".", "((")
    asks = len(statement.pipelines) == 2 and first.program in roles.TESTS | roles.SEARCHERS
    return not (roles.leaves(last) or (asks and acts))
