"""Actions that keep phases and their tasks in order."""

from collections.abc import Sequence

from gsd_tui.model.actions import Action


class RefreshRoadmap(Action):
    yes: bool = False


class ReviewPhase(Action):
    phase: str | None = None
    quick: bool = False
    yes: bool = False
    confirm: Sequence[str] = ()


class CompletePhase(Action):
    phase: str | None = None
    attest: str | None = None
    yes: bool = False
    confirm: Sequence[str] = ()


class SetTask(Action):
    task: str
    status: str | None = None
    priority: str | None = None


class AddTask(Action):
    title: str
    acceptance: str
    phase: str | None = None
    priority: str | None = None
