"""All the commands that may judge one task, for the user to approve before any of them runs."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from gsd_tui.model.command import ProjectCommand
from gsd_tui.model.task import Task
from gsd_tui.model.text import one_line, shortened
from gsd_tui.model.work import TaskSpec, WorkSettings
from gsd_tui.runners import contents, evidence
from gsd_tui.runners.specs import is_spec, nearest_specs
from gsd_tui.runners.toolchains import runner_commands, suite_commands
from gsd_tui.services.dialog import Offer
from gsd_tui.services.proof.exemptions import Exemptions
from gsd_tui.services.proof.named_tests import named_files
from gsd_tui.services.proof.plan_commands import PlanCommand, how_it_is_judged, plan_commands
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.files import ProjectFiles

GIVEN = "--test"
SUITE = "suite"
CHANGED_TESTS = "changed tests"


@dataclass(frozen=True)
class TaskCommands:
    """`own` test the task. `by_name` give each test's result, for the specs that changed or that a report names."""

    own: tuple[PlanCommand, ...] = ()
    suite: tuple[Offer, ...] = ()
    by_name: tuple[Offer, ...] = ()
    # What the user should know about the checks that are no commands.
    notes: tuple[str, ...] = ()
    # The project's own time limit for its suite, if it sets one.
    suite_seconds: float | None = None

    @property
    def own_offers(self) -> list[Offer]:
        return [command.offer for command in self.own]

    @property
    def offers(self) -> list[Offer]:
        return list({offer.command.digest: offer for offer in (*self.own_offers, *self.suite, *self.by_name)}.values())

    @property
    def texts(self) -> list[str]:
        """For the brief: those that surely judge the work."""
        return list(
            dict.fromkeys(offer.command.text for offer in (*self.own_offers, *self.suite) if not offer.optional)
        )


def task_commands(
    workspace: Workspace,
    task: Task,
    spec: TaskSpec,
    *,
    changed: Sequence[str],
    files: ProjectFiles | None = None,
    given: Sequence[str] = (),
    suite: bool = True,
    named_tests: Sequence[str] = (),
    project_paths: Collection[str] = (),
) -> TaskCommands:
    """`files` hold the work. Before there is any, they are None, and `changed` are the files that the task lists.

    `project_paths` spare a listing of the project, where the caller has one.
    """
    project = workspace.files
    own = [_given(text) for text in given] or plan_commands(workspace.root, task, spec)
    needs_nearest = all(command.offer.optional for command in own)
    nearest = _nearest(workspace, changed, files, project_paths) if needs_nearest or files is None else []
    if needs_nearest:
        own = [*(PlanCommand(Offer(command)) for command in runner_commands(project, nearest, work=files)), *own]
    # Work by hand is in the project already, where a spec that it deleted looks like one that never was.
    existing = [
        path for path in changed if is_spec(path) and (project.exists(path) or not (files or project).exists(path))
    ]
    specs = nearest if files is None else [*existing, *named_files(named_tests, files)]
    by_name = runner_commands(project, list(dict.fromkeys(specs)), by_name=True, work=files)
    settings = workspace.layout.tasks.settings(project)
    exemptions = Exemptions(workspace.root)

    def controlled(offer: Offer) -> Offer:
        return offer._replace(command=exemptions.applied(offer.command))

    return TaskCommands(
        own=tuple(command._replace(offer=controlled(command.offer)) for command in own),
        suite=tuple(controlled(Offer(command)) for command in (_suite(workspace, settings, files) if suite else ())),
        by_name=tuple(controlled(Offer(replace(command, purpose=CHANGED_TESTS))) for command in by_name),
        notes=() if given else _notes(spec),
        suite_seconds=settings.suite_seconds,
    )


def _given(text: str) -> PlanCommand:
    return PlanCommand(Offer(ProjectCommand(text, GIVEN, note=how_it_is_judged(text))))


def _nearest(
    workspace: Workspace, changed: Sequence[str], files: ProjectFiles | None, known: Collection[str]
) -> list[str]:
    gone = {path for path in changed if files and not files.exists(path)}
    return nearest_specs(changed, sorted({*(known or contents.project_files(workspace.root)), *changed} - gone))


def _suite(workspace: Workspace, settings: WorkSettings, files: ProjectFiles | None) -> list[ProjectCommand]:
    """The project's comes before the work's, so that an implementer cannot choose the suite that judges it."""
    if not settings.runs_suite:
        return []
    if text := settings.test_command:
        return [ProjectCommand(text, f"{workspace.layout.folder}/config.json", SUITE, how_it_is_judged(text))]
    found = suite_commands(workspace.files) or (suite_commands(files) if files else [])
    return [replace(command, purpose=SUITE) for command in found]


def _notes(spec: TaskSpec) -> tuple[str, ...]:
    placeholders = (text for part in spec.parts for text in part.commands if evidence.is_placeholder(text))
    return (
        *(f"Not a command, so not run: {shortened(one_line(text), 100)}" for text in placeholders),
        *(f"Check by hand: {part.check}" for part in spec.parts if part.check),
    )
