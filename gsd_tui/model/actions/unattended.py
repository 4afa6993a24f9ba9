"""Actions that run many tasks while the owner is away."""

from collections.abc import Sequence

from gsd_tui.model.actions import Action, ScreenAction


class RunPhase(Action):
    """`targets` is one phase, or any number of tasks, or empty for the current phase."""

    targets: Sequence[str] = ()
    agent: str | None = None
    command: str | None = None
    jobs: int | None = None
    detach: bool = False
    review: bool = False
    no_commit: bool = False
    no_suite: bool = False
    model: str | None = None
    effort: str | None = None
    retries: int | None = None
    max_cost: str | None = None
    max_minutes: str | None = None
    permit: Sequence[str] = ()
    acknowledge: bool = False
    yes: bool = False
    confirm: Sequence[str] = ()


class WaitForRuns(Action):
    pass


class StopRuns(Action):
    task: str | None = None


class SayToRun(Action):
    task: str
    text: str


class OpenRunSheet(ScreenAction):
    targets: Sequence[str] = ()

    def in_shell(self) -> Action:
        return RunPhase(self.targets)
