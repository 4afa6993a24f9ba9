"""Every key of the workbench. The footer, the help, the palette and docs/keys.md all come from here."""

from collections.abc import Callable
from typing import NamedTuple

from gsd_tui.commands.table import call_for
from gsd_tui.model.actions import ScreenAction
from gsd_tui.ui import intents
from gsd_tui.ui.intents import Intent, Situation, refused
from gsd_tui.ui.motions import MOTION_KEYS
from gsd_tui.ui.pages.welcome import STARTS

NO_PROJECT = "There is no project here yet."


class Shortcut(NamedTuple):
    """The handler of its name in `controls` does it, or else its intent's action is launched.

    With no `intent` it needs no project. `command` is the one that it stands for in the palette, if it does no more.
    """

    name: str
    keys: tuple[str, ...]
    title: str
    intent: Callable[[Situation], Intent] | None = None
    command: str = ""

    def weigh(self, now: Situation | None) -> Intent:
        if self.intent is None:
            return Intent()
        if now is None:
            return refused(NO_PROJECT)
        intent = self.intent(now)
        call = call_for(intent.action) if intent.action and not isinstance(intent.action, ScreenAction) else None
        if call and (reason := call.command.unavailable(now.view.workspace)):
            return refused(f"{reason}.")
        return refused(reason) if call and (reason := intents.must_wait(call, now.running)) else intent


WORK = (
    Shortcut("run", ("r",), "Run or continue the selected task, or the next one", intents.run),
    Shortcut("next", ("n",), "Do the project's next step", intents.do_next),
    Shortcut("second", ("O",), "Do the other next step, where the overview names one", intents.second_step),
    Shortcut("next_in_phase", ("N",), "Do the selected phase's next step", intents.do_next_in_phase),
    Shortcut("own_agent", ("i",), "Do that step in your own agent, with its slash command", intents.own_agent),
    Shortcut("run_with_agent", ("a",), "Run the task with an agent", intents.run_with_agent),
    Shortcut("run_phase", ("R",), "Run the whole phase in the background", intents.run_phase),
    Shortcut("say", ("m",), "Write to the agent of the selected task", intents.say),
    Shortcut("stop", ("S",), "Stop the selected run, or all of them", intents.stop),
    Shortcut("quick", ("Q",), "Start a quick task, or make the todo or finding one", intents.quick),
    Shortcut("todo", ("T",), "Add a todo", intents.add_todo, "todo add"),
    Shortcut("diff", ("D",), "See the task's diff, or review what waits for you", intents.diff),
    Shortcut("dry_run", ("d",), "Dry run: prepare the task and stop", intents.dry_run),
    Shortcut("cancel", ("ctrl+c",), "Cancel the running command", intents.cancel),
    Shortcut("commit", ("c",), "Commit the done tasks, or else the planning files", intents.commit),
    Shortcut("undo", ("U",), "Undo the last write", intents.undo, "undo"),
    Shortcut("uat", ("u",), "UAT of the selected phase, or of all phases", intents.uat),
    Shortcut("dismiss", ("x",), "Dismiss the inbox item, or restore it", intents.dismiss),
    Shortcut("set_status", ("s",), "Change the task's status (Dalton)", intents.set_status),
    Shortcut("set_priority", ("p",), "Change the task's priority (Dalton)", intents.set_priority),
    Shortcut("add_task", ("A",), "Add a task (Dalton)", intents.add_task, "add-task"),
)
READING = (
    Shortcut("back", ("escape",), "Go back, or clear the filter", intents.back),
    Shortcut("enter", ("enter",), "Open the row, or deal with the inbox item", intents.enter),
    Shortcut("read", ("v",), "View the row's file", intents.read),
    Shortcut("edit", ("e",), "Edit the file at this line", intents.edit),
    Shortcut("edit_source", ("o",), "Edit one of the task's own files", intents.edit_source),
    Shortcut("copy", ("y",), "Copy a brief, a path or a command; in the log, lines or markers", intents.copy),
    Shortcut("find", ("/",), "Filter the list, or find in the pane", intents.find),
    Shortcut("search", ("f",), "Search every planning file", intents.search, "search"),
    Shortcut("problems", ("!",), "Go to the problems", intents.problems),
)
_MOTION_TITLES = {"top": "To the top", "bottom": "To the end"}
MOTIONS = tuple(
    Shortcut(name, keys, _MOTION_TITLES.get(name) or name.replace("_", " ").capitalize())
    for name, keys in MOTION_KEYS.items()
)
PANES = (
    Shortcut("unfold", ("l", "right"), "Unfold the row"),
    Shortcut("fold", ("h", "left"), "Fold the row, or go to its parent"),
    Shortcut("toggle", ("space",), "Fold or unfold; in a page, page down"),
    Shortcut("next_pane", ("tab",), "Next pane"),
    Shortcut("previous_pane", ("shift+tab",), "Previous pane"),
    Shortcut("pane", ("1", "2", "3", "4", "5", "6"), "Roadmap, detail, inbox, log, agent, activity"),
)
GENERAL = (
    Shortcut("palette", ("ctrl+p",), "Every command and action, by name"),
    Shortcut("command_bar", (":",), "Type a command, as in the shell"),
    Shortcut("zoom", ("z",), "Zoom the pane, or show them all again"),
    Shortcut("projects", ("P",), "Every project, to open another"),
    Shortcut("workstream", ("w",), "Switch workstream", intents.workstream),
    Shortcut("theme", ("t",), "Pick a theme"),
    Shortcut("reload", ("ctrl+r",), "Read every file again"),
    Shortcut("help", ("?",), "Help"),
    Shortcut("quit", ("q",), "Quit"),
)
# Offered in place of the others where the folder has no project.
WELCOME = tuple(Shortcut(start.name, (start.key,), start.title) for start in STARTS)

GROUPS = {"Work": WORK, "Read": READING, "Move": (*MOTIONS, *PANES), "General": GENERAL}
BY_KEY = {key: shortcut for group in GROUPS.values() for shortcut in group for key in shortcut.keys}


def footer_keys(now: Situation | None) -> list[tuple[str, str]]:
    """The most useful first."""
    if now is None:
        return []
    keys = {remedy.key: remedy.label for remedy in now.remedies}
    is_elsewhere = now.pane == "log" or bool(now.node and (now.node.item or now.node.artifact) and keys)
    work = [shortcut for shortcut in WORK if not is_elsewhere or shortcut.name == "dismiss"]
    back, *reading = READING
    for shortcut in (back, *work, *reading):
        intent = shortcut.weigh(now)
        if intent.label and not intent.why_not and all(intent.action != remedy.action for remedy in now.remedies):
            keys.setdefault(shortcut.keys[0], intent.label)
    return list(keys.items())
