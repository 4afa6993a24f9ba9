"""One task's work under trial, and the trees in which its commands run."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

from gsd_tui.model.command import ProjectCommand
from gsd_tui.model.proof import Experiment, Setup, Showing
from gsd_tui.model.task import Task
from gsd_tui.model.text import one_line, shortened
from gsd_tui.model.work import TaskSpec
from gsd_tui.runners.toolchains import SUITE_ENVIRONMENT
from gsd_tui.runners.trees.secrets import blanked
from gsd_tui.runners.trees.start import Start
from gsd_tui.runners.trees.tested import Testbed
from gsd_tui.runners.trees.work import FileChange, Work
from gsd_tui.services.checks import Checked, InProject, Place, run_at, show
from gsd_tui.services.dialog import Dialog, Offer
from gsd_tui.services.proof.commands import GIVEN, SUITE, TaskCommands


@dataclass(frozen=True)
class Trial:
    """`approved` maps an offer's digest to the command as the user approved it. `listed` are the task's files.

    With `in_place` the work is in the project already, and is tested there.
    """

    task: Task
    spec: TaskSpec
    commands: TaskCommands
    approved: Mapping[str, ProjectCommand | None]
    start: Start
    work: Work
    testbed: Testbed
    in_place: bool = False
    listed: Sequence[str] = ()
    named_tests: Sequence[str] = ()

    def allowed(self, offer: Offer) -> ProjectCommand | None:
        command = self.approved.get(offer.command.digest)
        if command is None or command.digest != offer.command.digest:
            return command
        # A runner may have been approved before it was known which specs it would get.
        return replace(offer.command, on_old_code=command.on_old_code)

    def all_allowed(self, offers: Iterable[Offer]) -> list[ProjectCommand]:
        return list(filter(None, map(self.allowed, offers)))


class Bench:
    """Runs commands on one setup at a time, and keeps the list of what ran."""

    def __init__(self, root: Path, dialog: Dialog, trial: Trial, log: BinaryIO | None) -> None:
        self.trial = trial
        self.experiments: list[Experiment] = []
        self.notes: list[str] = []
        self._root = root
        self._dialog = dialog
        self._log = log
        self._setup: Setup | None = None
        self._changes: list[FileChange] = []
        self._place: Place = InProject(root)
        # Where the files of the current setup can be read.
        self.folder = root

    def turn_to_work(self) -> None:
        self.turn_to(Setup.WORK, self.trial.work)

    def turn_to(self, setup: Setup, changes: Iterable[FileChange]) -> None:
        """The start with these changes. Whatever commands left in the tree before is gone."""
        changes = list(changes)
        if (setup, changes) == (self._setup, self._changes):
            return
        if self._setup or setup is not Setup.WORK:
            show(self._dialog, self._log, f"\n# On {setup}\n")
        self._setup, self._changes = setup, changes
        if setup is Setup.WORK and self.trial.in_place:
            self._place, self.folder = InProject(self._root), self._root
        else:
            tree = self.trial.testbed.compose(self.trial.start, changes)
            self._place, self.folder = tree, tree.path
            self.notes += tree.notes

    def run(self, command: ProjectCommand) -> Checked:
        assert self._setup
        is_suite = command.purpose == SUITE
        env, seconds = (SUITE_ENVIRONMENT, self.trial.commands.suite_seconds) if is_suite else ({}, None)
        # A control is meant to fail, and its red output would read as the task's.
        quiet = self._setup is not Setup.WORK
        checked = run_at(self._place, self._dialog, command, self._log, env=env, time_limit=seconds, quiet=quiet)
        if isinstance(self._place, InProject):
            output, hidden = blanked(self._root, checked.output), blanked(self._root, checked.hidden_failure)
            checked = checked._replace(output=output, hidden_failure=hidden)
        seconds, private = round(checked.outcome.seconds, 2), command.source == GIVEN
        self.experiments.append(
            Experiment(command.text, self._setup, self._showing(checked), checked.result, seconds, is_suite, private)
        )
        return checked

    def run_again(self, command: ProjectCommand) -> Checked:
        """The command that ran last. Only the log keeps its first result."""
        self.experiments.pop()
        return self.run(command)

    def _showing(self, checked: Checked) -> Showing:
        if checked.passed:
            return Showing.PASSED
        counts = checked.failed and (checked.came_to_an_end or self._setup is Setup.WORK)
        return Showing.FAILED if counts else Showing.NOTHING


def named(command: ProjectCommand) -> str:
    """For a reason, which may end up in the project's record."""
    return "the given test command" if command.source == GIVEN else f"`{shortened(one_line(command.text), 80)}`"


def some_of(names: Iterable[object]) -> str:
    first, *rest = sorted(map(str, names))
    return shortened(first, 120) + f" and {len(rest)} more" * bool(rest)
