"""The project's whole suite: did the work break a test that is not its own?"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from gsd_tui.model.proof import Cause, Reason, Setup
from gsd_tui.runners.evidence.cases import Case, cases_in
from gsd_tui.services.checks import Checked
from gsd_tui.services.proof.trial import Bench, named, some_of


class SuiteFinding(NamedTuple):
    """`run` is the one to show to an implementer, and `broken` the tests that it has to mend."""

    reason: Reason
    run: Checked
    broken: frozenset[Case] = frozenset()


def run_suite(bench: Bench, own: Sequence[Checked]) -> list[Checked]:
    """One of the task's own commands may be the suite, and is not run twice."""
    done = {run.command.text: run for run in own if run.passed}
    commands = bench.trial.all_allowed(bench.trial.commands.suite)
    return [done.get(command.text) or bench.run(command) for command in commands]


def is_red(run: Checked) -> bool:
    return (run.failed and not run.found_no_tests) or bool(run.hidden_failure)


def compared_with_start(bench: Bench, run: Checked, is_meant_to_fail: Callable[[Case], bool]) -> SuiteFinding:
    """For a suite that is red on the work."""
    suite, now = f"the suite, {named(run.command)},", cases_in(run.output)

    def finding(cause: Cause, text: str, broken: set[Case] | None = None) -> SuiteFinding:
        path = next((case.file for case in sorted(broken or ()) if (bench.folder / case.file).is_file()), "")
        return SuiteFinding(Reason(cause, text, path), run, frozenset(broken or ()))

    if run.command.on_old_code is False:
        return finding(Cause.SUITE_UNCLEAR, f"{suite} fails, and may not run on the old code to compare")
    bench.turn_to(Setup.START, ())
    first = bench.run(run.command)
    earlier = cases_in(first.output)
    if is_red(first):
        are_complete = run.came_to_an_end and first.came_to_an_end and not (now.stopped_early or earlier.stopped_early)
        if not (now.failed and earlier.failed and are_complete):
            text = f"{suite} fails with and without this change, and its tests cannot be told apart ({run.result})"
            return finding(Cause.SUITE_UNCLEAR, text)
    new = {case for case in now.new_failures(earlier) if not is_meant_to_fail(case)}
    if now.failed and not new:
        was = "failed before this change too" if now.failed & earlier.failed else "cannot pass yet"
        return finding(Cause.REMARK, f"{some_of(now.failed & earlier.failed or now.failed)} {was}")
    bench.turn_to_work()
    run = bench.run(run.command)
    again = cases_in(run.output).failed
    if not is_red(run) or (new and again and new.isdisjoint(again)):
        return finding(Cause.REMARK, f"{some_of(new) if new else suite} failed once, and passed when run again")
    if broken := new & again:
        return finding(Cause.REGRESSION, f"{some_of(broken)} fails now, and did not before this change", broken)
    return finding(Cause.REGRESSION, f"{suite} fails now, and did not before this change ({run.result})")
