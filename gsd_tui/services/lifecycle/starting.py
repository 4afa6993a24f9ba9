"""Starting a project, and starting its next milestone."""

import re

from gsd_tui.layouts.lifecycle_format import BUSINESS_FIELDS, Charter, NewMilestone
from gsd_tui.model.actions import ASK, Action, Remedy
from gsd_tui.model.actions import lifecycle as actions
from gsd_tui.model.errors import SpecGap
from gsd_tui.model.project import Project
from gsd_tui.model.remedies import FIRST_VERSION, ship_remedies
from gsd_tui.services.consent import write_as_told
from gsd_tui.services.dialog import NO, YES, Dialog, Hint, Line, Prompt, Question
from gsd_tui.services.lifecycle import typed_input
from gsd_tui.services.lifecycle.next_hint import show_next
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.change import Change

_NO_NAME_YET = re.compile(r"\W*(?:tb[adc]|to be \w+|next milestone|planned|future)\W*", re.IGNORECASE)


def new_project(workspace: Workspace, dialog: Dialog, action: actions.NewProject) -> None:
    lifecycle = workspace.layout.lifecycle
    lifecycle.require_no_project(Change(workspace.files))
    if dialog.attended and _says_nothing(action):
        action = _asked_project(dialog, workspace.root.name)
    business = (action.customer, action.revenue_model, action.success_metric, action.strategy_notes)
    charter = Charter(
        typed_input.short_text(action.name, "the name") or workspace.root.name or "Project",
        typed_input.free_text(action.about, "the description"),
        typed_input.free_text(action.core_value, "the core value"),
        {label: typed_input.free_text(text, label) for label, text in zip(BUSINESS_FIELDS, business, strict=True)},
    )
    code = (action.code or "").strip().upper() or None
    texts = typed_input.requirement_texts(action.requirements, (), ())
    first = NewMilestone(FIRST_VERSION, "MVP", texts, typed_input.phases(action.phases, [*texts], ()))
    label = f"start the project {charter.name}"
    path = write_as_told(workspace, dialog, label, lambda change: lifecycle.start_project(change, charter, first, code))
    dialog.emit(Line(f"Started {charter.name} in {workspace.layout.folder}/", path, tone="good"))
    _show_start(workspace, dialog, first)


def new_milestone(workspace: Workspace, dialog: Dialog, action: actions.NewMilestone) -> None:
    lifecycle, project = workspace.layout.lifecycle, workspace.project()
    _require_no_open_milestone(project)
    if dialog.attended and _says_nothing(action):
        action = _asked_milestone(dialog, _next_version(project))
    version = lifecycle.version_label(action.version) if action.version else _next_version(project)
    planned = project.milestone_name(version)
    name = typed_input.short_text(action.name, "the name") or ("" if _NO_NAME_YET.fullmatch(planned) else planned)
    goal = typed_input.free_text(action.goal, "the goal")

    def build(change: Change) -> NewMilestone:
        now = workspace.project()
        _require_no_open_milestone(now)
        if any(known.version == version and known.shipped for known in now.milestones):
            raise SpecGap(f"milestone {version} has already shipped", f"The next would be {_next_version(now)}.")
        ids = lifecycle.requirement_ids(change)
        texts = typed_input.requirement_texts(action.requirements, ids.used, ids.kept)
        milestone = NewMilestone(version, name, texts, typed_input.phases(action.phases, [*texts], ids.kept), goal)
        lifecycle.open_milestone(change, milestone)
        return milestone

    milestone = write_as_told(workspace, dialog, f"start milestone {version}", build)
    dialog.emit(Line(f"Started milestone {version} {name}".rstrip(), project.roadmap_path, tone="good"))
    _show_start(workspace, dialog, milestone)


def _says_nothing(action: Action) -> bool:
    """An empty text is an answer."""
    return not any(value or value == "" for value in vars(action).values())


def _asked_project(dialog: Dialog, folder: str) -> actions.NewProject:
    name = dialog.ask(Prompt("Project name", f"Leave it empty for {folder}."))
    about = dialog.ask(Prompt("What is it?", "A few sentences: what it does, and for whom.", multiline=True))
    core_value = dialog.ask(Prompt("Core value", "The one thing that must work."))
    requirements, phases = _ask_for_work(dialog)
    is_sold = dialog.choose(Question("Business Context", "Is it sold, or used by customers?", (YES, NO))) == YES.key
    customer, revenue, metric, notes = (dialog.ask(Prompt(label)) if is_sold else None for label in BUSINESS_FIELDS)
    code = dialog.ask(Prompt("Project code", "Capitals that start each phase folder, as in TS. Usually none."))
    return actions.NewProject(name, about, core_value, requirements, phases, customer, revenue, metric, notes, code)


def _asked_milestone(dialog: Dialog, next_version: str) -> actions.NewMilestone:
    version = dialog.ask(Prompt("Version", f"Leave it empty for {next_version}."))
    name = dialog.ask(Prompt("Milestone name"))
    goal = dialog.ask(Prompt("Goal", "What is true once it has shipped?"))
    return actions.NewMilestone(version, name, goal, *_ask_for_work(dialog))


def _ask_for_work(dialog: Dialog) -> tuple[list[str], list[str]]:
    requirements = Prompt("Requirements", "One a line, as TEXT or ID: TEXT.", multiline=True)
    phases = Prompt("Phases", "One a line, as TITLE or TITLE :: GOAL [IDS].", multiline=True)
    return (dialog.ask(requirements) or "").splitlines(), (dialog.ask(phases) or "").splitlines()


def _require_no_open_milestone(project: Project) -> None:
    # The roadmap may plan the next one, which is not open until STATE says so or work in it begins.
    is_only_planned = project.position.milestone_complete and not any(p.has_results for p in project.milestone_phases)
    has_history = any(known.shipped for known in project.milestones)
    if project.is_between_milestones or (is_only_planned and has_history):
        return
    if not (project.milestone or project.current_phases):
        return
    version = project.milestone or FIRST_VERSION
    ship = ship_remedies("ship it", version) if project.current_phases else []
    add = Remedy("add a phase to it", actions.AddPhase(ASK), "a")
    raise SpecGap(f"milestone {version} is still open", "", *ship, add)


def _next_version(project: Project) -> str:
    """The first that the roadmap plans, else the last one raised by a minor step."""
    numbered = [known for known in project.milestones if re.match(r"v\d", known.version)]
    shipped = [at for at, known in enumerate(numbered) if known.shipped]
    if planned := numbered[shipped[-1] + 1 if shipped else 0 :]:
        return planned[0].version
    if not shipped:
        return FIRST_VERSION
    major, minor, *patch = [*re.findall(r"\d{1,9}", numbered[-1].version.partition("-")[0]), "0"]
    return f"v{major}.{int(minor) + 1}" + ".0" * (len(patch) > 1)


def _show_start(workspace: Workspace, dialog: Dialog, milestone: NewMilestone) -> None:
    covered = {identifier for phase in milestone.phases for identifier in phase.requirements}
    if unmapped := [identifier for identifier in milestone.requirements if identifier not in covered]:
        dialog.emit(Hint(f"No phase covers {', '.join(unmapped)} yet."))
    show_next(workspace, dialog)
