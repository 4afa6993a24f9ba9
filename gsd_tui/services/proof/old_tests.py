"""The work with the existing tests as they were: did it make a test pass by changing the test?"""

from collections.abc import Mapping, Sequence

from gsd_tui.model.command import ProjectCommand
from gsd_tui.model.paths import is_under, matches
from gsd_tui.model.proof import Cause, Reason, Setup
from gsd_tui.runners.evidence.cases import Case, cases_in
from gsd_tui.runners.specs import is_spec
from gsd_tui.runners.trees.work import FileChange
from gsd_tui.services.checks import Checked
from gsd_tui.services.proof.expectations import (
    Edit,
    JudgedEdit,
    alters_existing_tests,
    fills_placeholder,
    is_first_configuration,
    judged_edit,
)
from gsd_tui.services.proof.planned_changes import Order, order_for
from gsd_tui.services.proof.trial import Bench, some_of

# Stands for the failure of a command that names no test.
_UNNAMED = Case("", "")


def changed_expectations(
    bench: Bench, tests: Sequence[FileChange], own: Sequence[Checked], suite: Sequence[Checked]
) -> list[Reason]:
    """`own` and `suite` are the runs on the work as it is."""
    reasons = _by_edits(bench, tests, own, suite)
    return reasons if any(reason.holds for reason in reasons) else [*_by_new_configuration(bench, tests, own), *reasons]


def _by_new_configuration(bench: Bench, tests: Sequence[FileChange], own: Sequence[Checked]) -> list[Reason]:
    """A new `conftest.py` can patch or drop a red test without touching its file.

    New tests may well need it, so only a test that the runner names, and that was red before the work, counts.
    """
    added = [test.path for test in tests if is_first_configuration(test)]
    commands = [run.command for run in own if run.command.on_old_code is not False]
    if not (added and commands):
        return []
    edited = [test for test in tests if test.before]
    bench.turn_to(Setup.OLD_TESTS, bench.trial.work.without([*added, *(test.path for test in edited)]))

    def counts(case: Case) -> bool:
        is_filled = any(case.is_in(test.path) and fills_placeholder(test, case) for test in edited)
        return bool(case.file and case.name) and not (is_filled or _is_new(bench, case))

    failures = {command: found for command in commands if (found := set(filter(counts, _failures(bench.run(command)))))}
    if red := _red_at_start(bench, failures, ())[0]:
        return [Reason(Cause.CHANGED_EXPECTATION, f"{some_of(red)} still fails without the new {added[0]}", added[0])]
    return []


def _by_edits(
    bench: Bench, tests: Sequence[FileChange], own: Sequence[Checked], suite: Sequence[Checked]
) -> list[Reason]:
    edited = [test for test in tests if alters_existing_tests(test) and not _planned_away(bench, test)]
    # A spec's reason says more than that of a configuration edited beside it.
    edited.sort(key=lambda test: not is_spec(test.path))
    edits = {test.path: judged_edit(test) for test in edited}
    suspects = {path: edit for path, edit in edits.items() if edit.kind is not Edit.HARMLESS}
    if not suspects:
        return []
    by_name = bench.trial.all_allowed(bench.trial.commands.by_name)
    # A fixture or a configuration may bear on any test.
    needs_suite = not by_name or not all(map(is_spec, suspects))
    repeatable = [run for run in (*own, *(suite if needs_suite else ())) if run.command.on_old_code is not False]
    on_work = {run.command: run for run in repeatable}
    failures = _failures_in_old_form(bench, suspects, on_work, by_name)
    named = {case for command in by_name for case in failures.get(command, ())}
    # A command that hides its output fails with these specs, and cannot say why. So it runs again with their new form.
    if filled := {test.path for test in edited if _fails_only_placeholders(test, named)}:
        suspects = {path: edit for path, edit in suspects.items() if path not in filled}
        if not suspects:
            return []
        failures = _failures_in_old_form(bench, suspects, on_work, by_name)
    broken = {case for failed in failures.values() for case in failed}
    blamed = {path: edit for path, edit in suspects.items() if _bears_on(path, broken)}
    changed = [test for test in edited if test.path in blamed and blamed[test.path].kind is Edit.CHANGES_EXPECTATION]
    can_compare = all(command.on_old_code is not False for command in failures)
    orders = {test.path: order for test in changed if can_compare and (order := _order_for(bench, test, broken))}
    if reasons := [blamed[test.path].reason for test in changed if test.path not in orders]:
        return reasons
    # Any edit is suspect in a test that was red before the work: the work was to make it pass.
    red, all_red = _red_at_start(bench, failures if blamed else {}, by_name)
    # An order is about the tests of the old behaviour, so its whole file has to have passed.
    suspect = {path for path in blamed if _bears_on(path, red | all_red if path in orders else red)}
    rewritten = [path for path, order in orders.items() if order.rewrites_file]
    # Or it loads neither before nor after the work, and expects nothing. That is often why it is to be rewritten.
    suspect -= {path for path in rewritten if _does_not_load(path, broken) and _does_not_load(path, all_red)}
    rewritten += [path for path, order in orders.items() if order.group]
    if rewritten and not suspect:
        bench.turn_to(Setup.CONTROL, tests)
        in_control = {case for command in failures for case in _failures(bench.run(command))}
        suspect = {path for path in rewritten if not _bears_on(path, in_control)}
    held = [edit.reason for path, edit in blamed.items() if path in suspect]
    return held or [_as_planned(blamed[path].reason, order) for path, order in orders.items()]


def _order_for(bench: Bench, test: FileChange, broken: set[Case]) -> Order | None:
    own = [case for case in broken if _bears_on(test.path, {case})]
    return order_for(bench.trial.spec, test, own) if is_spec(test.path) else None


def _as_planned(reason: Reason, order: Order) -> Reason:
    return reason._replace(cause=Cause.PLANNED_CHANGE, text=f"{reason.text}, {order}")


def _failures_in_old_form(
    bench: Bench,
    suspects: Mapping[str, JudgedEdit],
    on_work: Mapping[ProjectCommand, Checked],
    by_name: Sequence[ProjectCommand],
) -> dict[ProjectCommand, set[Case]]:
    """Without what fails in the new form too, which is no doing of the edit."""
    bench.turn_to(Setup.OLD_TESTS, bench.trial.work.without(suspects))
    old = {command: _failures(bench.run(command)) for command in dict.fromkeys([*on_work, *by_name])}
    # A changed expectation is excused only by the test's name: a spec that is gone fails as a whole on the work.
    needs_names = any(edit.kind is Edit.CHANGES_EXPECTATION for edit in suspects.values())
    found = {}
    for command, failed in old.items():
        if failed and command not in on_work:
            bench.turn_to_work()
        anyway = _failures(on_work.get(command) or bench.run(command)) if failed else set()
        excused = {case for case in anyway if case.name or not needs_names}
        if failed := {case for case in failed - excused if not _is_new(bench, case)}:
            found[command] = failed
    return found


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


def _fails_only_placeholders(test: FileChange, failed: set[Case]) -> bool:
    own = [case for case in failed if _bears_on(test.path, {case})]
    return is_spec(test.path) and bool(own) and all(fills_placeholder(test, case) for case in own)


def _bears_on(path: str, failed: set[Case]) -> bool:
    return any(not case.file or case.is_in(path) or not is_spec(path) for case in failed)


def _does_not_load(path: str, failed: set[Case]) -> bool:
    return any(case.is_in(path) and not case.name for case in failed)


def _red_at_start(
    bench: Bench, failures: Mapping[ProjectCommand, set[Case]], by_name: Sequence[ProjectCommand]
) -> tuple[set[Case], set[Case]]:
    """Those of the failures that were red at the start too, and all that the runners named as red there."""
    red: set[Case] = set()
    all_red: set[Case] = set()
    for command, broken in failures.items():
        if command.on_old_code is not False:
            bench.turn_to(Setup.START, ())
            failed = _failures(bench.run(command))
            all_red |= failed - {_UNNAMED}
            unloaded = [case.file for case in failed if not case.name]
            red |= {case for case in broken if case in failed or any(map(case.is_in, unloaded))}
            # A runner may not say which tests did not load. The task's own command may fail for a new file, though.
            if unloaded and (command in by_name or not by_name):
                red |= {case for case in broken if not (case.file and all(unloaded))}
    return red, all_red
