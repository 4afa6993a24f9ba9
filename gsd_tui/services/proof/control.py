"""The control: the task's commands on the old code with the work's tests. One that fails there tests the work."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from gsd_tui.model.proof import Cause, ProofVerdict, Reason, Setup
from gsd_tui.runners.evidence import behaviour, output
from gsd_tui.runners.evidence.cases import cases_in
from gsd_tui.runners.trees.work import FileChange
from gsd_tui.services.checks import Checked
from gsd_tui.services.proof.expectations import is_run_by
from gsd_tui.services.proof.trial import Bench, named

_DIFFERENCE = "failed before this change, passes now"


class Difference(NamedTuple):
    """How one command tells the work from the start."""

    verdict: ProofVerdict
    reason: Reason
    is_weak: bool = False


def controls(bench: Bench, passed: Sequence[Checked], tests: Sequence[FileChange]) -> dict[str, Difference]:
    """By the text of each command that passed on the work, and not in the control."""
    found = {}
    code = bench.trial.work.without(test.path for test in tests).paths
    for run in passed:
        if run.command.on_old_code is not False and code:
            bench.turn_to(Setup.CONTROL, tests)
            is_the_work = any(is_run_by(path, [run.command.text]) for path in code)
            control = bench.run(run.command)
            # With no test of the work's own, one that fails now and then would be all the proof.
            if not tests and control.failed and _shows_a_red_test(control):
                control = bench.run_again(run.command)
            if difference := _difference(bench, control, is_the_work=is_the_work):
                found[run.command.text] = difference
    return found


def without_the_tests(bench: Bench, passed: Sequence[Checked]) -> dict[str, Difference]:
    """For a task that is only to write tests, where the control is the work itself."""
    found = {}
    for run in passed:
        if run.command.on_old_code is not False:
            bench.turn_to(Setup.START, ())
            if (before := bench.run(run.command)).failed and before.came_to_an_end:
                found[run.command.text] = _checked(f"{named(run.command)} {_DIFFERENCE}; the task only adds tests")
    return found


def _difference(bench: Bench, control: Checked, *, is_the_work: bool) -> Difference | None:
    command = control.command
    if not (control.failed and control.came_to_an_end):
        return None
    if control.found_no_tests:
        return _checked(f"{named(command)} found no tests before this change, passes now")
    if not behaviour.exercises_code(command.text):
        return _checked(f"{named(command)} {_DIFFERENCE}; it runs no test of the code")
    # In `grep -q name app.py && pytest`, the search may be all that failed.
    bare = behaviour.without_searches(command.text)
    if not _shows_a_red_test(control) and bare != command.text:
        control = bench.run(replace(command, text=bare))
        if not (control.failed and control.came_to_an_end):
            return _checked(f"only the search in {named(command)} {_DIFFERENCE}")
    if not _shows_a_red_test(control) and (is_the_work or behaviour.also_builds(command.text)):
        return _checked(f"{named(command)} {_DIFFERENCE}; no test was seen to fail")
    is_weak = output.misses_a_module(control.output)
    remark = "; only because a new module was missing, which is the weakest proof" * is_weak
    reason = Reason(Cause.CONTROL_FAILED, f"{named(command)} {_DIFFERENCE}{remark}")
    return Difference(ProofVerdict.PROVEN, reason, is_weak)


def _shows_a_red_test(run: Checked) -> bool:
    return bool(cases_in(run.output).failed or output.reported_failure(run.output))


def _checked(text: str) -> Difference:
    return Difference(ProofVerdict.CHECKED, Reason(Cause.CONTROL_FAILED, text))
