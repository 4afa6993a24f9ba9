"""The lists that the user picks from."""

from collections.abc import Iterator
from typing import TypeVar

from gsd_tui.commands.spec import Command
from gsd_tui.commands.table import COMMANDS
from gsd_tui.services.details import next_in_phase, task_details
from gsd_tui.services.workspace import Workspace
from gsd_tui.ui.draw.blocks import Place
from gsd_tui.ui.intents import Situation
from gsd_tui.ui.keymap import GENERAL, NO_PROJECT, READING, WELCOME, WORK, Shortcut
from gsd_tui.ui.modals.picker import Choice
from gsd_tui.ui.pages.folds import Fold, MarkerLine
from gsd_tui.ui.remedy_keys import command_line

T = TypeVar("T")
BY_HAND = ""


def palette(workspace: Workspace, now: Situation | None) -> list[Choice[Shortcut | Command]]:
    """An action that is just a command is listed once, as that command with the action's key."""
    keys = {action.command: action.keys[0] for action in (*WORK, *READING)}

    def of_actions(*actions: Shortcut) -> Iterator[Choice[Shortcut | Command]]:
        for action in actions:
            if not action.command and action.name not in ("palette", "back"):
                yield Choice(action, action.title, key=action.keys[0], why_not=action.weigh(now).why_not)

    def of_command(command: Command) -> Choice[Shortcut | Command]:
        lacks_project = NO_PROJECT if command.needs_project and now is None else ""
        why_not = command.unavailable(workspace) or lacks_project
        return Choice(command, command.title, f"{command.name}: {command.help}", keys.get(command.name, ""), why_not)

    commands = (of_command(command) for command in COMMANDS.values() if command.in_palette)
    choices = [*of_actions(*(WORK if now else WELCOME)), *commands, *of_actions(*READING, *GENERAL)]
    return sorted(choices, key=lambda choice: bool(choice.why_not))


def copies(now: Situation, place: Place | None) -> Iterator[Choice[str]]:
    workspace, project = now.view.workspace, now.status.project
    task = now.task or now.task_to_run
    if task and (found := project.find_task(task.id)):
        preview = task_details(workspace, found[0], task)
        yield Choice(
            preview.brief, f"The brief of {task.id}", key="y", why_not=preview.error.message if preview.error else ""
        )
    if place:
        yield Choice(place.path, "The path", place.path, "p")
    yield Choice(str(workspace.root), "The project's folder", str(workspace.root), "f")
    own = next_in_phase(workspace, project, now.phase) if now.phase else None
    if upcoming := now.status.next:
        line = command_line(workspace, upcoming.remedy.action)
        yield Choice(line, "The next command", line, "c")
        if upcoming.slash_command:
            yield Choice(upcoming.slash_command, "Its slash command", upcoming.slash_command, "s")
    if own and own.slash_command and own != upcoming:
        yield Choice(own.slash_command, "This phase's slash command", own.slash_command, "S")


def log_copies(entry: Fold, line: str) -> list[Choice[str]]:
    markers = [block.text for block in entry.blocks() if isinstance(block, MarkerLine)]
    return [
        Choice(line, "This line", line, "y"),
        Choice("\n".join(markers), "This command's markers", key="m", why_not="" if markers else "It printed none."),
        Choice("\n".join(block.text for block in entry.blocks()), "All that this command printed", key="a"),
    ]


def agents(*, by_hand: bool) -> tuple[list[Choice[str]], int]:
    """With the number of the one that was picked last."""
    from gsd_tui.services.implementers import available_agents, remembered_agent

    choices = [Choice(BY_HAND, "Yourself", "it waits for your changes")] if by_hand else []
    for agent in sorted(available_agents(), key=lambda agent: not agent.installed):
        why_not = "" if agent.installed else f"not installed: {agent.command[0]} is not on your PATH"
        choices.append(
            Choice(agent.name, agent.title, "" if agent.title == agent.name else agent.name, why_not=why_not)
        )
    last = remembered_agent()
    return choices, next((at for at, choice in enumerate(choices) if choice.value == last and not choice.why_not), 0)


def task_files(now: Situation) -> list[Choice[Place]]:
    """The files that the task may change, and last the one that describes it."""
    assert now.phase and now.task
    files = task_details(now.view.workspace, now.phase, now.task).context.files
    return numbered({path: Place(path) for path in files} | {now.task.path: Place(now.task.path, now.task.line)})


def numbered(values: dict[str, T]) -> list[Choice[T]]:
    """By title. The first nine have a digit."""
    return [Choice(value, title, key=str(at) * (at < 10)) for at, (title, value) in enumerate(values.items(), 1)]
