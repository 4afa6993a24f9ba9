"""The experiments on one task's work, and the verdict that they give.

An exit status of 0 says nothing until we know that the command could have said otherwise. So the commands run on up
to four sets of files, each made of the project as it was before the work and some of the work's changes:

1. The work. A failure here fails the task. The project's suite runs here too, and if it is red it is compared with
   the start, test by test (`suite`).
2. The control: the old code with the work's tests. A command that fails here tests the work (`control`).
3. The work with the old tests, if the work edited one. A failure here means that a test was changed to fit the code,
   which a person has to see (`old_tests`).
4. The plain start, where one of the above needs it to compare.

Stubs, files that were never made and must-haves are read from the work itself. Nothing here asks a question or knows
about runs: the caller has the commands approved, and acts on the verdict.
"""

from collections.abc import Mapping, Sequence
from typing import BinaryIO, NamedTuple

from gsd_tui.model.command import ProjectCommand
from gsd_tui.model.proof import Cause, PartProof, Proof, ProofVerdict, Reason
from gsd_tui.runners.evidence.cases import Case, cases_in
from gsd_tui.runners.evidence.output import skipped_tests
from gsd_tui.runners.shell import TAIL_CHARACTERS
from gsd_tui.runners.specs import in_test_folder, is_test_file
from gsd_tui.runners.trees.start import version_in
from gsd_tui.runners.trees.work import Version, same
from gsd_tui.services.checks import Checked
from gsd_tui.services.dialog import Dialog
from gsd_tui.services.proof import control, suite
from gsd_tui.services.proof.exemptions import Exemptions
from gsd_tui.services.proof.expectations import tests_among, weakened_inline_tests
from gsd_tui.services.proof.must_haves import first_made_to_hold
from gsd_tui.services.proof.named_tests import Results
from gsd_tui.services.proof.old_tests import changed_expectations
from gsd_tui.services.proof.plan_commands import PlanCommand
from gsd_tui.services.proof.planned_changes import order_to_skip
from gsd_tui.services.proof.trial import Bench, Trial, named
from gsd_tui.services.proof.unfinished import never_made, new_stubs
from gsd_tui.services.workspace import Workspace

__all__ = ["Trial", "prove"]


class _Run(NamedTuple):
    planned: PlanCommand
    checked: Checked


def prove(workspace: Workspace, dialog: Dialog, trial: Trial, log: BinaryIO | None = None) -> Proof:
    Exemptions(workspace.root).remember(trial.all_allowed(trial.commands.offers))
    return _Experiments(Bench(workspace.root, dialog, trial, log), workspace.layout.folder).proof()


class _Experiments:
    def __init__(self, bench: Bench, planning_folder: str) -> None:
        self._bench = bench
        self._trial = trial = bench.trial
        self._planning_folder = planning_folder
        self._commands = [(own, command) for own in trial.commands.own if (command := trial.allowed(own.offer))]
        self._tests = tests_among(trial.work, [command.text for _, command in self._commands], trial.listed)
        self._code = trial.work.without(test.path for test in self._tests)
        in_order = sorted((own for own, _ in self._commands if own.parts), key=lambda own: own.parts[-1])
        self._ends_red = bool(in_order) and in_order[-1].meant_to_fail
        self._runs: list[_Run] = []
        self._findings: list[Reason] = []

    def proof(self) -> Proof:
        bench = self._bench
        bench.turn_to_work()
        laid_out = self._versions()
        if failed := self._run_own_commands():
            reason = Reason(Cause.COMMAND_FAILED, f"{named(failed.command)}: {failed.result}")
            return self._failure(reason, failed, cases_in(failed.output).failed)
        own = [run.checked for run in self._runs]
        whole = suite.run_suite(bench, own)
        passed_tests = self._passed_tests([*own, *whole])
        rewritten = tuple(path for path, version in self._versions().items() if not same(version, laid_out[path]))
        self._findings += [*new_stubs(self._code), *never_made(self._trial, bench.folder, self._planning_folder)]
        self._findings += filter(None, map(weakened_inline_tests, self._code))
        for run in filter(suite.is_red, whole):
            found = suite.compared_with_start(bench, run, self._is_meant_to_fail)
            if found.reason.fails:
                return self._failure(*found)
            self._findings.append(found.reason)
        passed = [run for run in own if run.passed]
        self._findings[:0] = self._changed_expectations(passed, whole)
        differences = self._differences(passed)
        strongest = sorted(differences.values(), key=lambda it: (it.verdict is not ProofVerdict.PROVEN, it.is_weak))
        self._findings += [difference.reason for difference in strongest] or [self._without_a_failing_control(passed)]
        verdict = strongest[0].verdict if strongest else ProofVerdict.CHECKED
        return Proof(
            ProofVerdict.HELD if any(reason.holds for reason in self._findings) else verdict,
            (*self._findings, *(Reason(Cause.REMARK, note) for note in dict.fromkeys(bench.notes))),
            tuple(bench.experiments),
            tuple(self._part_proof(at, differences) for at in range(len(self._trial.spec.parts))),
            passed_tests,
            rewritten=rewritten,
        )

    def _versions(self) -> dict[str, Version | None]:
        """Of the work's files in the tested tree."""
        paths = () if self._trial.in_place else self._trial.work.paths
        return {path: version_in(self._bench.folder, path) for path in paths}

    def _run_own_commands(self) -> Checked | None:
        """Stops at the first that fails the task, and gives it."""
        for planned, command in self._commands:
            run = self._bench.run(command)
            self._runs.append(_Run(planned, run))
            failed = cases_in(run.output).failed
            is_red_by_plan = planned.meant_to_fail or (bool(failed) and all(map(self._is_meant_to_fail, failed)))
            # Tests that need a key or a service are skipped in the project too, and no retry would change that.
            is_skipped = run.outcome.passed and run.found_no_tests and skipped_tests(run.output)
            if run.failed and not is_skipped and not (is_red_by_plan and run.came_to_an_end):
                return run
            if is_skipped:
                self._findings.append(self._all_skipped(planned, command))
            elif is_red_by_plan and (self._ends_red or failed or run.hidden_failure):
                self._findings.append(Reason(Cause.MEANT_TO_FAIL, f"the plan means {named(command)} to fail"))
            elif run.hidden_failure:
                self._findings.append(Reason(Cause.HIDDEN_FAILURE, f"{named(command)}: {run.result}"))
            elif run.failed:
                text = f"{named(command)} was to show a failing test before a later part made it pass ({run.result})"
                self._findings.append(Reason(Cause.REMARK, text))
            elif run.mask:
                self._findings.append(Reason(Cause.REMARK, f"{named(command)} is no evidence: {run.mask}"))
        return None

    def _all_skipped(self, planned: PlanCommand, command: ProjectCommand) -> Reason:
        """Even where the plan orders it, the command shows nothing, so something else has to."""
        text = f"{named(command)} skipped all of its tests"
        parts = [self._trial.spec.parts[at] for at in planned.parts[-1:]]
        order = order_to_skip(parts, command.text, self._trial.work)
        return Reason(Cause.PLANNED_CHANGE, f"{text}, {order}") if order else Reason(Cause.ALL_SKIPPED, text)

    def _is_meant_to_fail(self, case: Case) -> bool:
        return self._ends_red and (not case.file or any(case.is_in(test.path) for test in self._tests))

    def _passed_tests(self, runs: Sequence[Checked]) -> tuple[str, ...]:
        if not (references := self._trial.named_tests):
            return ()
        by_name = map(self._bench.run, self._trial.all_allowed(self._trial.commands.by_name))
        return tuple(filter(Results([*runs, *by_name]).passed, references))

    @property
    def _only_writes_tests(self) -> bool:
        listed = [path for path in self._trial.listed if not path.startswith(f"{self._planning_folder}/")]
        changed = {test.path for test in self._tests}
        return bool(listed) and all(path in changed or is_test_file(path) or in_test_folder(path) for path in listed)

    def _changed_expectations(self, passed: Sequence[Checked], whole: Sequence[Checked]) -> list[Reason]:
        return changed_expectations(self._bench, self._tests, passed, whole)

    def _differences(self, passed: Sequence[Checked]) -> dict[str, control.Difference]:
        found = control.controls(self._bench, passed, self._tests)
        adds_tests = self._only_writes_tests and any(not test.before for test in self._tests)
        return found or (control.without_the_tests(self._bench, passed) if adds_tests else {})

    def _without_a_failing_control(self, passed: Sequence[Checked]) -> Reason:
        if not self._commands:
            return Reason(Cause.NO_COMMAND, "there is no test to run")
        # A new test file is no sign of the code that it was to test.
        changes = self._trial.work if self._only_writes_tests else self._code
        if must_have := first_made_to_hold(self._trial.spec.must_haves, list(changes)):
            return must_have
        controlled = [run for run in passed if run.command.on_old_code is not False]
        why = (
            "no command fails without this change" if controlled or not passed else "no command may run on the old code"
        )
        return Reason(Cause.NO_DIFFERENCE, f"nothing tells the work from the start: {why}")

    def _part_proof(self, at: int, differences: Mapping[str, control.Difference]) -> PartProof:
        texts = [run.checked.command.text for run in self._runs if at in run.planned.parts]
        found = [differences[text] for text in texts if text in differences]
        if best := max(found, key=lambda it: it.verdict is ProofVerdict.PROVEN, default=None):
            return PartProof(at, best.verdict, best.reason.text)
        return PartProof(at, None, "no command of its own fails without this change" if texts else "it has no command")

    def _failure(self, reason: Reason, run: Checked, failed: frozenset[Case]) -> Proof:
        names = tuple(sorted(map(str, failed)))
        lead = f"{reason.text}\n" * (reason.cause is Cause.REGRESSION)
        tail = f"{lead}$ {run.command.text}\n{run.output[-TAIL_CHARACTERS:]}\n[{run.result}]"
        return Proof(ProofVerdict.FAILED, (reason,), tuple(self._bench.experiments), tail=tail, failed_tests=names)
