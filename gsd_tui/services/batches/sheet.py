"""Drawing up the sheet: everything that a batch could ask later, with a default for each answer."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from gsd_tui.model.actions.unattended import RunPhase
from gsd_tui.model.errors import GsdError, SpecGap, UsageError
from gsd_tui.model.paths import is_under
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Feature
from gsd_tui.model.run import OWNER, QuestionKind
from gsd_tui.model.sheet import DEFAULT_JOBS, DEFAULT_RETRIES, USUAL_PERMISSIONS, Sheet, SheetCommand, SheetQuestion
from gsd_tui.model.text import counted
from gsd_tui.runners import git
from gsd_tui.runners.fence import missing_protection
from gsd_tui.services.batch_index import read_batches
from gsd_tui.services.batches.choosing import ChosenTask, batch_task, choose_tasks, prepared
from gsd_tui.services.batches.folder import BatchFolder
from gsd_tui.services.batches.progress import is_going_on
from gsd_tui.services.dialog import Offer
from gsd_tui.services.implementers import available_agents, default_agent
from gsd_tui.services.own_files import is_cache, is_log
from gsd_tui.services.proof.commands import task_commands
from gsd_tui.services.record.commits import check_can_commit, commit_offers, signing_warning
from gsd_tui.services.run_index import read_run_index, run_folder
from gsd_tui.services.runs.folder import load_record
from gsd_tui.services.runs.policy import Policy
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.settings import load_settings

_MAX_NAMED_FILES = 5


def draw_up(workspace: Workspace, action: RunPhase) -> Sheet:
    """With the answers that `action` gives, and a default for each of the others."""
    choice = choose_tasks(workspace, action.targets)
    settings = workspace.layout.tasks.settings(workspace.files)
    taken = taken_keys(workspace)
    chosen = [each for each in choice.tasks if each.task.key not in taken]
    phases = {each.phase.path: each.phase for each in chosen}.values()
    verifies = choice.phase and workspace.project().has(Feature.VERIFICATION)
    who = Policy(agent=action.agent, command=action.command)
    who = who if who.has_implementer else _earlier_implementer(workspace, chosen)
    sheet = Sheet(
        title=choice.title,
        phase=choice.phase.id if choice.phase and verifies else None,
        tasks=tuple(batch_task(workspace, each) for each in chosen),
        left_out=tuple(choice.left_out),
        remedies=tuple(choice.remedies),
        under_way=tuple(each.task.id for each in choice.tasks if each.task.key in taken),
        anti_patterns=tuple(
            dict.fromkeys(
                found for phase in phases for found in workspace.layout.tasks.anti_patterns(workspace.files, phase)
            )
        ),
        protection=missing_protection(),
        agents=tuple(agent for agent in available_agents() if agent.installed),
        profile=settings.model_profile,
        agent=who.agent or (None if who.command else default_agent()),
        command=who.command,
        model=action.model or who.model or "",
        effort=action.effort or who.effort or "",
        permit=tuple(dict.fromkeys([*(action.permit or USUAL_PERMISSIONS), *load_settings().agent_permissions])),
        questions=tuple(question for each in chosen for question in _questions(each)),
        jobs=min(DEFAULT_JOBS, settings.max_jobs or DEFAULT_JOBS) if action.jobs is None else action.jobs,
        retries=DEFAULT_RETRIES if action.retries is None else action.retries,
        max_cost=parsed_limit(action.max_cost, "cost"),
        max_minutes=parsed_limit(action.max_minutes, "time"),
        review=action.review,
        commit=not action.no_commit,
        suite=not action.no_suite,
    )
    return _with_commands(workspace, sheet, chosen)


def _earlier_implementer(workspace: Workspace, chosen: Sequence[ChosenTask]) -> Policy:
    """Tasks that are run again go back to whoever had one of them last, unless that agent is gone."""
    runs = read_run_index(workspace.root).runs
    given = [run for each in chosen if (run := runs.get(each.task.key)) and run.implementer != OWNER]
    last = max(given, key=lambda run: run.updated_at, default=None)
    record = load_record(run_folder(workspace.root, last.key)) if last else None
    installed = {agent.name for agent in available_agents() if agent.installed}
    return record.policy if record and (record.policy.command or record.policy.agent in installed) else Policy()


def redrawn(workspace: Workspace, sheet: Sheet) -> Sheet:
    """For a sheet whose `suite` or `commit` was switched. The other answers stay."""
    keys = {task.key for task in sheet.tasks}
    pairs = [(phase, task) for phase in workspace.project().live_phases for task in phase.tasks if task.key in keys]
    return _with_commands(workspace, sheet, [prepared(workspace, *pair) for pair in pairs])


def taken_keys(workspace: Workspace) -> set[str]:
    """Of the tasks that a running batch is going on with. One that is parked or stopped may be given again."""
    runs = read_run_index(workspace.root).runs
    running = (batch for batch in read_batches(workspace.root) if batch.is_running)
    going_on = (batch for batch in running if not BatchFolder(workspace.root, batch.id).should_stop)
    return {task.key for batch in going_on for task in batch.tasks if is_going_on(runs.get(task.key))}


def parsed_limit(text: str | None, what: str) -> float | None:
    if not text:
        return None
    with suppress(ValueError):
        if 0 < (limit := float(text.removeprefix("$"))) < math.inf:
            return limit
    raise UsageError(f"the limit of {what} must be a number above 0, not {text}")


def _with_commands(workspace: Workspace, sheet: Sheet, chosen: Sequence[ChosenTask]) -> Sheet:
    warnings = [*_uncommitted_edits(workspace), *_setup(chosen), *filter(None, [sheet.protection])]
    commit = sheet.commit
    if commit:
        try:
            check_can_commit(workspace)
            warnings += filter(None, [signing_warning(workspace)])
        except GsdError as error:
            warnings.append(f"Nothing will be committed: {error.message}. {error.hint}".strip())
            commit = False
    answered = {command.digest: command for command in sheet.commands}
    commands = [
        command._replace(command=earlier.command, picked=earlier.picked) if earlier else command
        for command in _merged(_commands(workspace, sheet, chosen, commit=commit))
        for earlier in [answered.get(command.digest)]
    ]
    return replace(sheet, commands=tuple(commands), warnings=tuple(warnings), commit=commit)


def _commands(
    workspace: Workspace, sheet: Sheet, chosen: Sequence[ChosenTask], *, commit: bool
) -> Iterator[SheetCommand]:
    for each in chosen:
        found = task_commands(workspace, each.task, each.spec, changed=each.context.files, suite=sheet.suite)
        written = {
            command.offer.command.digest for command in found.own if command.offer.command.source == each.task.path
        }
        for offer in found.offers:
            yield _row(offer, (each.task.id,), required=offer.command.digest in written and not offer.optional)
    if phase := workspace.project().find_phase(sheet.phase):
        yield from _of_finished_plans(workspace, phase)
    if commit:
        yield from (_row(offer, ()) for offer in commit_offers(workspace))


def _of_finished_plans(workspace: Workspace, phase: Phase) -> Iterator[SheetCommand]:
    """The verification at the end runs these too."""
    for task in phase.completed_tasks:
        with suppress(SpecGap):
            spec = workspace.layout.tasks.spec(workspace.files, phase, task)
            offers = task_commands(workspace, task, spec, changed=(), suite=False).own_offers
            yield from (_row(offer, (task.id,)) for offer in offers if not offer.optional)


def _row(offer: Offer, tasks: tuple[str, ...], *, required: bool = False) -> SheetCommand:
    command = offer.command
    return SheetCommand(command.digest, command, tasks, offer.original, offer.optional, required, not offer.optional)


def _merged(commands: Iterable[SheetCommand]) -> list[SheetCommand]:
    """Several tasks need the suite, for one. The plans' own commands come first."""
    merged: dict[str, SheetCommand] = {}
    for command in commands:
        first = merged.get(command.digest)
        merged[command.digest] = first._replace(tasks=(*first.tasks, *command.tasks)) if first else command
    return sorted(merged.values(), key=lambda command: (not command.required, command.optional))


def _questions(chosen: ChosenTask) -> Iterator[SheetQuestion]:
    for precondition in chosen.spec.preconditions:
        yield SheetQuestion(chosen.task.id, QuestionKind.PRECONDITION, precondition)
    for part in chosen.spec.parts:
        if part.checkpoint == "decision":
            yield SheetQuestion(chosen.task.id, QuestionKind.DECISION, part.name, part.instructions)


def _setup(chosen: Sequence[ChosenTask]) -> Iterator[str]:
    for each in chosen:
        yield from (f"{each.task.id} needs you to set up: {what}" for what in each.spec.user_setup)
        if checkpoints := [part for part in each.spec.parts if part.checkpoint not in ("", "decision")]:
            yield f"{each.task.id} will wait for you at its checkpoint: {checkpoints[0].name}"


def _uncommitted_edits(workspace: Workspace) -> Iterator[str]:
    paths = [line[3:] for line in git.uncommitted(workspace.root)]
    paths = [path for path in paths if not (is_under(path, workspace.layout.folder) or is_cache(path) or is_log(path))]
    if paths:
        named = ", ".join(paths[:_MAX_NAMED_FILES]) + ", …" * (len(paths) > _MAX_NAMED_FILES)
        consequence = "The work starts from them, and its commits leave them out."
        yield f"You have uncommitted edits in {counted(len(paths), 'file')}: {named}. {consequence}"
