"""Starting a project, and starting its next milestone."""

import re
from collections.abc import Sequence

from gsd_tui.layouts.gsd.config import read_config
from gsd_tui.layouts.gsd.edits import first_files, opening
from gsd_tui.layouts.gsd.edits.folders import PROJECT_CODE
from gsd_tui.layouts.gsd.edits.pending import project_after
from gsd_tui.layouts.gsd.names import FOLDER
from gsd_tui.model.errors import SpecGap, UsageError
from gsd_tui.model.project import Project
from gsd_tui.services.consent import write_as_told
from gsd_tui.services.dialog import NO, YES, Dialog, Hint, Line, Prompt, Question
from gsd_tui.services.lifecycle import wording
from gsd_tui.services.lifecycle.outcome import show_next
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.change import Change

FIRST_VERSION = "v1.0"
_NO_NAME_YET = re.compile(r"\W*(?:tb[adc]|to be \w+|next milestone|planned|future)\W*", re.IGNORECASE)
_CORE_FILES = ("PROJECT.md", "REQUIREMENTS.md", "ROADMAP.md", "STATE.md")


def new_project(
    workspace: Workspace,
    dialog: Dialog,
    *,
    name: str | None,
    about: str | None,
    core_value: str | None,
    requirements: Sequence[str],
    phases: Sequence[str],
    customer: str | None,
    revenue_model: str | None,
    success_metric: str | None,
    strategy_notes: str | None,
    code: str | None,
) -> None:
    root = workspace.layout.root
    _require_no_project(Change(workspace.files), root)
    business = [customer, revenue_model, success_metric, strategy_notes]
    if _asks(dialog, name, about, core_value, requirements, phases, *business, code):
        name = dialog.ask(Prompt("Project name", f"Leave it empty for {workspace.root.name}."))
        about = dialog.ask(Prompt("What is it?", "A few sentences: what it does, and for whom.", multiline=True))
        core_value = dialog.ask(Prompt("Core value", "The one thing that must work."))
        requirements, phases = _ask_for_work(dialog)
        if dialog.choose(Question("Business Context", "Is it sold, or used by customers?", (YES, NO))) == YES.key:
            business = [dialog.ask(Prompt(label)) for label in first_files.BUSINESS_FIELDS]
        code = dialog.ask(Prompt("Project code", "Capitals that start each phase folder, as in TS. Usually none."))
    charter = first_files.Charter(
        wording.short_text(name, "the name") or workspace.root.name or "Project",
        wording.free_text(about, "the description"),
        wording.free_text(core_value, "the core value"),
        {
            label: wording.free_text(text, label)
            for label, text in zip(first_files.BUSINESS_FIELDS, business, strict=True)
        },
    )
    code = _project_code(code)
    texts = wording.requirement_texts(requirements, (), ())
    milestone = opening.NewMilestone(FIRST_VERSION, "MVP", texts, wording.phases(phases, [*texts], ()))

    def build(change: Change) -> None:
        _require_no_project(change, root)
        if change.read(f"{FOLDER}/config.json") is None:
            change.write(f"{FOLDER}/config.json", first_files.config_text(code))
        elif code and read_config(change.files, root).project_code != code:
            raise SpecGap(f"{FOLDER}/config.json already exists", "Set project_code in it, and leave --code out.")
        opening.open_milestone(change, root, charter.name, milestone)
        change.create(f"{FOLDER}/PROJECT.md", first_files.project_text(charter, texts))

    write_as_told(workspace, dialog, f"start the project {charter.name}", build)
    dialog.emit(Line(f"Started {charter.name} in {FOLDER}/", f"{FOLDER}/PROJECT.md", tone="good"))
    _show_start(workspace, dialog, milestone)


def new_milestone(
    workspace: Workspace,
    dialog: Dialog,
    *,
    version: str | None,
    name: str | None,
    goal: str | None,
    requirements: Sequence[str],
    phases: Sequence[str],
) -> None:
    root = workspace.layout.root
    project = workspace.project()
    _require_no_open_milestone(project)
    if _asks(dialog, version, name, goal, requirements, phases):
        version = dialog.ask(Prompt("Version", f"Leave it empty for {_next_version(project)}."))
        name = dialog.ask(Prompt("Milestone name"))
        goal = dialog.ask(Prompt("Goal", "What is true once it has shipped?"))
        requirements, phases = _ask_for_work(dialog)
    label = wording.version_label(version) if version else _next_version(project)
    planned = next((known.name for known in project.milestones if known.version == label), "")
    planned = "" if _NO_NAME_YET.fullmatch(planned) else planned
    title, aim = wording.short_text(name, "the name") or planned, wording.free_text(goal, "the goal")

    def build(change: Change) -> opening.NewMilestone:
        found = project_after(change, root)
        _require_no_open_milestone(found)
        if any(known.version == label and known.shipped for known in found.milestones):
            raise SpecGap(f"milestone {label} has already shipped", f"The next would be {_next_version(found)}.")
        kept = opening.kept_requirement_ids(change, root)
        texts = wording.requirement_texts(requirements, opening.used_requirement_ids(change, root), kept)
        milestone = opening.NewMilestone(label, title, texts, wording.phases(phases, [*texts], kept))
        opening.announce_in_project(change, root, milestone, aim)
        opening.open_milestone(change, root, found.name, milestone)
        return milestone

    milestone = write_as_told(workspace, dialog, f"start milestone {label}", build)
    dialog.emit(Line(f"Started milestone {label} {title}".rstrip(), project.roadmap_path, tone="good"))
    _show_start(workspace, dialog, milestone)


def _asks(dialog: Dialog, *given: object) -> bool:
    """The app has shown its form already, so there an empty field is an answer."""
    return dialog.attended and not dialog.previews_writes and not any(given)


def _ask_for_work(dialog: Dialog) -> tuple[list[str], list[str]]:
    requirements = Prompt("Requirements", "One a line, as TEXT or ID: TEXT.", multiline=True)
    phases = Prompt("Phases", "One a line, as TITLE or TITLE :: GOAL [IDS].", multiline=True)
    return (dialog.ask(requirements) or "").splitlines(), (dialog.ask(phases) or "").splitlines()


def _project_code(typed: str | None) -> str | None:
    code = (typed or "").strip().upper()
    if code and not PROJECT_CODE.fullmatch(code):
        raise UsageError("the project code cannot start a folder name", "Use a letter, then letters or digits: TS.")
    return code or None


def _require_no_project(change: Change, root: str) -> None:
    paths = (f"{folder}/{name}" for folder in dict.fromkeys((FOLDER, root)) for name in _CORE_FILES)
    if existing := next(filter(change.files.exists, paths), None):
        hint = f"{change.files.root} holds a project, and nothing was written. Try new-milestone or add-phase."
        raise SpecGap(f"{existing} already exists", hint)


def _require_no_open_milestone(project: Project) -> None:
    shipped = {known.version for known in project.milestones if known.shipped}
    if project.milestone in shipped or not (project.milestone or project.current_phases):
        return
    version = project.milestone or FIRST_VERSION
    way = f"Ship it with `gsd-tui complete-milestone {version}`, or add" if project.current_phases else "Add"
    raise SpecGap(f"milestone {version} is still open", f"{way} to it with `gsd-tui add-phase`.")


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


def _show_start(workspace: Workspace, dialog: Dialog, milestone: opening.NewMilestone) -> None:
    covered = {identifier for phase in milestone.phases for identifier in phase.requirements}
    if unmapped := [identifier for identifier in milestone.requirements if identifier not in covered]:
        dialog.emit(Hint(f"No phase covers {', '.join(unmapped)} yet."))
    show_next(workspace, dialog)
