"""Rewriting a test command so that no failure in it is lost.

A control cannot see a red test that an exit status hides, since the status is all that it has. So a few rules remain,
and `strict_rules` words those that apply to a command for its approval.
"""

import re
import shlex

from gsd_tui.runners.evidence import roles
from gsd_tui.runners.evidence.output import ERRORS_FOUND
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
_COMPILED = (
    '_gsd_compiled() { local all=("${PIPESTATUS[@]}"); '
    f'((all[0] == 0 || all[$1] != 0)) || echo "{ERRORS_FOUND}"; }}; '
)
_SUCCESS = re.compile(r"(?i)\bok\b|pass|success|\b0 (?:fail|error)")
_TROUBLE = re.compile(r"(?i)error|fail|warn|cannot")

_TRIMS = "A pipe that only trims the output does not decide."
_ANY_FAILURE = "Any of its checks that fails makes it fail."
_BOTH = "The program and the grep on its output must both succeed."
_RUNNER_ALONE = "The test runner decides, not the grep on its output."
_PICKS_ERRORS = "A grep that picks errors out of a compiler's output decides nothing."


def strict_script(command: str) -> str:
    """The bash text to run in place of an approved command. Most commands need no change."""
    rewrite = _rewritten(command)
    pieces, at = [], 0
    for start, end, text in sorted(rewrite.edits, key=lambda edit: edit[0]):
        pieces += [command[at:start], text]
        at = end
    script = "".join([*sorted(rewrite.functions), *pieces, command[at:]])
    return f"{_NOTING}{script}\n\nexit" if rewrite.notes else script


def strict_rules(command: str) -> list[str]:
    """How the command is judged differently from a plain run, in sentences."""
    return list(dict.fromkeys(_rewritten(command).rules))


def looks_for_red_tests(command: str) -> bool:
    """Whether it succeeds only while tests fail, as `! pytest` and `pytest | grep -q FAILED` do."""
    try:
        statements = parse(command)
    except Unparsable:
        return False
    last = statements[-1].pipelines[-1] if statements else None
    if last is None or not roles.runs_tests(last.stages[0]):
        return False
    judge = last.stages[roles.deciding_stage(last)]
    if judge.program not in roles.SEARCHERS:
        return last.negated
    pattern = " ".join(judge.argv[1:])
    asks = roles.has_flag(judge, "q", "--quiet") and not (last.negated or roles.has_flag(judge, "v", "--invert-match"))
    return asks and bool(_TROUBLE.search(pattern)) and not _SUCCESS.search(pattern)


def _rewritten(command: str) -> "_Rewrite":
    try:
        statements = parse(command)
    except Unparsable:
        statements = []
    rewrite = _Rewrite(statements)
    rewrite.block(statements, noting=True)
    return rewrite


def literal_script(word: str) -> str | None:
    """The text of a quoted word, unless the outer shell expands something in it."""
    expands = re.search(r"[$`]", re.sub(r"^(?:'[^']*'|\\'|\"'\")+$", "", word))
    return None if expands else shlex.split(word)[0]


class _Rewrite:
    def __init__(self, statements: list[Statement]) -> None:
        self.edits: list[tuple[int, int, str]] = []
        self.notes = 0
        self.functions: set[str] = set()
        self.rules: list[str] = []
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
                self.rules.append(_ANY_FAILURE)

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
            # In `tsc | grep Name && exit 1` the author has said what a match means.
            is_asked = not counts or any(roles.leaves(later.stages[-1]) for later in statement.pipelines[at + 1 :])
            self._pipeline(pipeline, noting=counts, as_written=as_written, is_asked=is_asked)

    def _pipeline(self, pipeline: Pipeline, *, noting: bool, as_written: bool, is_asked: bool) -> None:
        stages = pipeline.stages
        counted, rule = _counted_stages(pipeline, is_asked=is_asked)
        picks = bool(rule) and not as_written
        first = min(counted, default=0)
        if picks:
            self._insert(stages[0].start, "{ ")
        for at, stage in enumerate(stages):
            self._insert(stage.start, "{ " * (at > first))
            self._command(stage, noting=noting and at in counted[:2], piped=len(stages) > 1)
            self._insert(stage.end, _DRAIN * (at > first))
        if picks:
            judged = " ".join(map(str, counted or [roles.deciding_stage(pipeline)]))
            self._insert(stages[-1].end, f"; {'_gsd_stages' if counted else '_gsd_compiled'} {judged}; }}")
            self.functions.add(_STAGES if counted else _COMPILED)
            self.rules.append(rule)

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
        if word and script and (strict := strict_script(script)) != script:
            shell = command.words[-len(command.argv)]
            self.edits += [(shell.start, shell.end, "bash"), (word.start, word.end, shlex.quote(strict))]
            self.rules += strict_rules(script)


def _reads_lines(loop: Command) -> bool:
    return any(statement.last.program == "read" for condition in loop.conditions for statement in condition)


def _counted_stages(pipeline: Pipeline, *, is_asked: bool) -> tuple[list[int], str]:
    """The stages whose failure fails the pipeline, and the rule that says so unless it is bash's own."""
    stages, decider = pipeline.stages, roles.deciding_stage(pipeline)
    judge, last = stages[decider], len(stages) - 1
    is_endless = judge.program == "yes" or any(word.startswith("/dev/") for word in judge.argv[1:])
    # `grep x file | wc -l` succeeds with a count of 0.
    counts_matches = roles.is_reader(judge) and any(stage.program == "wc" for stage in stages[decider + 1 :])
    if is_endless or counts_matches:
        return [last], ""
    source = next(
        (at for at, stage in enumerate(stages[:decider]) if stage.keyword or not roles.is_reader(stage)), None
    )
    if source is not None and judge.program in roles.SEARCHERS and not pipeline.negated:
        counted, rule = _searched_output(stages[source], judge, is_trimmed=decider < last, is_asked=is_asked)
        if rule:
            return [source, decider][:counted], rule
    return list(range(decider, len(stages))), _TRIMS * (decider < last)


def _searched_output(program: Command, grep: Command, *, is_trimmed: bool, is_asked: bool) -> tuple[int, str]:
    """How many of the two count, the program first, and by which rule. With no rule, the grep alone decides."""
    pattern = " ".join(grep.argv[1:])
    hides_lines = roles.has_flag(grep, "v", "--invert-match")
    wants_success = bool(_SUCCESS.search(pattern)) and not hides_lines
    only_shows = not (is_asked or roles.has_flag(grep, "q", "--quiet"))
    if roles.runs_tests(program):
        return (2, _BOTH) if wants_success else (1, _RUNNER_ALONE if only_shows else "")
    if program.keyword or not only_shows:
        return 1, ""
    if not wants_success and (roles.is_static(program) or _TROUBLE.search(pattern)):
        return 0, _PICKS_ERRORS
    # With `| head` after it, the grep was never meant to excuse a crash.
    return 2, _BOTH if wants_success or hides_lines or is_trimmed else ""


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
