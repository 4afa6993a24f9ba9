"""Actions for the life of a .planning/ folder."""

from collections.abc import Sequence

from gsd_tui.model.actions import Action


class NewProject(Action):
    name: str | None = None
    about: str | None = None
    core_value: str | None = None
    requirements: Sequence[str] = ()
    phases: Sequence[str] = ()
    customer: str | None = None
    revenue_model: str | None = None
    success_metric: str | None = None
    strategy_notes: str | None = None
    code: str | None = None


class NewMilestone(Action):
    version: str | None = None
    name: str | None = None
    goal: str | None = None
    requirements: Sequence[str] = ()
    phases: Sequence[str] = ()


class AddPhase(Action):
    title: str
    after: str | None = None
    goal: str | None = None
    requirements: str | None = None
    criteria: Sequence[str] = ()
    references: Sequence[str] = ()


class Capture(Action):
    text: str


class Settle(Action):
    phase: str
    how: str
    note: str | None = None


class CompleteMilestone(Action):
    version: str
    name: str | None = None
    force: bool = False
    yes: bool = False


class Pause(Action):
    note: str | None = None


class Resume(Action):
    discard: bool = False


class AddTodo(Action):
    text: str
    area: str | None = None
    severity: str | None = None


class ListTodos(Action):
    as_json: bool = False


class FinishTodo(Action):
    """`todo` is its number in the list, its path, or words of its title."""

    todo: str
