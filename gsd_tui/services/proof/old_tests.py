"""The work with the existing tests as they were: did it make a test pass by changing the test?"""

from collections.abc import Sequence

from gsd_tui.model.command import ProjectCommand
from gsd_tui.model.paths import is_under, matches
from gsd_tui.model.proof import Reason, Setup
from gsd_tui.runners.evidence.cases import Case, cases_in
from gsd_tui.runners.specs import is_spec
from gsd_tui.runners.trees.work import FileChange
from gsd_tui.services.checks import Checked
from gsd_tui.services.proof.expectations import Edit, judged_edit, narrows_the_tests, weakened_inline_tests
from gsd_tui.services.proof.trial import Bench

# Stands for the failure of a command that names no test.
_UNNAMED = Case("", "")


def changed_expectations(
    bench: Bench, tests: Sequence[FileChange], own: Sequence[Checked], suite: Sequence[Checked]
) -> list[Reason]:
    """`own` and `suite` are the runs on the work as it is."""
    trial = bench.trial
    inline = list(filter(None, map(weakened_inline_tests, trial.work)))
    edited = [test for test in tests if (test.before or narrows_the_tests(test)) and not _planned_away(bench, test)]
    edits = {test.path: judged_edit(test) for test in edited}
    suspects = {path: edit for path, edit in edits.items() if edit[0] is not Edit.FILLS_PLACEHOLDER}
    if not suspects:
        return inline
    by_name = trial.all_allowed(trial.commands.by_name)
    # A fixture or a configuration may bear on any test.
    needs_suite = not by_name or not all(map(is_spec, suspects))
    on_work = {run.command: run for run in (*own, *(suite if needs_suite else ()))}
    commands = list(dict.fromkeys([*on_work, *by_name]))
    bench.turn_to(Setup.OLD_TESTS, trial.work.without(suspects))
    failures = {command: failed for command in commands if (failed := _failures(bench.run(command)))}
    for command in failures:
        if command not in on_work:
            bench.turn_to_work()
            on_work[command] = bench.run(command)
        # What fails in both forms is no doing of the edit. A deleted spec, though, only seems to fail on the work.
        failures[command] -= {case for case in _failures(on_work[command]) if case.name}
    broken = {case for failed in failures.values() for case in failed if not _is_new(bench, case)}
    blamed = {path: edit for path, edit in suspects.items() if _bears_on(path, broken)}
    if reasons := [reason for kind, reason in blamed.values() if kind is Edit.CHANGES_EXPECTATION]:
        return [*inline, *reasons]
    # Any edit is suspect in a test that was red before the work: the work was to make it pass.
    red = _red_at_start(bench, [command for command in failures if failures[command]], broken) if blamed else set()
    return [*inline, *(reason for path, (_, reason) in blamed.items() if _bears_on(path, red))]


def _planned_away(bench: Bench, test: FileChange) -> bool:
    deletes = bench.trial.spec.deletes
    return test.after is None and any(is_under(test.path, name) or matches(test.path, name) for name in deletes)


def _failures(run: Checked) -> set[Case]:
    if not (run.failed or run.hidden_failure) or run.found_no_tests:
        return set()
    return set(cases_in(run.output).failed) or {_UNNAMED}


def _is_new(bench: Bench, case: Case) -> bool:
    """A test that the work added may well need the work's fixtures."""
    return any(case.is_in(change.path) for change in bench.trial.work if not change.before)


def _bears_on(path: str, failed: set[Case]) -> bool:
    return any(not case.file or case.is_in(path) or not is_spec(path) for case in failed)


def _red_at_start(bench: Bench, commands: Sequence[ProjectCommand], broken: set[Case]) -> set[Case]:
    red: set[Case] = set()
    for command in commands:
        if command.on_old_code is not False:
            bench.turn_to(Setup.START, ())
            failed = _failures(bench.run(command))
            unloaded = [case.file for case in failed if not case.name]
            red |= {case for case in broken if case in failed or any(map(case.is_in, unloaded))}
    return red
