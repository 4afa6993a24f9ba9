"""Every action of the workbench. The keys, the footer, the help, the palette and docs/keys.md all come from here."""

from collections.abc import Callable
from typing import NamedTuple

from gsd_tui.commands.table import COMMANDS
from gsd_tui.ui import intents
from gsd_tui.ui.intents import Intent, Situation, refused
from gsd_tui.ui.motions import MOTION_KEYS


class Action(NamedTuple):
    """A `do_<name>` in `controls` does it, or else its command is run. With no `intent` it needs no project."""

    name: str
    keys: tuple[str, ...]
    title: str
    intent: Callable[[Situation], Intent] | None = None
    # The command whose form it opens, if it does no more than that.
    command: str = ""

    def weigh(self, now: Situation | None) -> Intent:
        if self.intent is None:
            return Intent()
        if now is None:
            return refused("There is no project here yet.")
        intent = self.intent(now)
        intent = intent._replace(words=[self.command]) if self.command else intent
        command = COMMANDS.get(intent.words[0]) if intent.words else None
        if command and (reason := command.unavailable(now.view.workspace)):
            return refused(f"{reason}.")
        if intent.words and now.running:
            return refused(f"Wait for {now.running} to end, or cancel it with Ctrl+C.")
        return intent


WORK = (
    Action("run", ("r",), "Run or continue the selected task, or the next one", intents.run),
    Action("next", ("n",), "Do the project's next step", intents.do_next),
    Action("next_in_phase", ("N",), "Do the selected phase's next step", intents.do_next_in_phase),
    Action("run_with_agent", ("a",), "Run the task with an agent", intents.run_with_agent),
    Action("run_phase", ("R",), "Run the phase's ready tasks in order", intents.run_phase),
    Action("dry_run", ("d",), "Dry run: prepare the task and stop", intents.dry_run),
    Action("cancel", ("ctrl+c",), "Cancel the running command", intents.cancel),
    Action("commit", ("c",), "Commit the completed task", intents.commit, "commit-task"),
    Action("undo", ("U",), "Undo the last write", intents.always, "undo"),
    Action("uat", ("u",), "UAT of the selected phase, or of all phases", intents.uat),
    Action("dismiss", ("x",), "Dismiss the inbox item, or restore it", intents.dismiss),
    Action("set_status", ("s",), "Change the task's status (Dalton)", intents.set_status),
    Action("set_priority", ("p",), "Change the task's priority (Dalton)", intents.set_priority),
    Action("add_task", ("A",), "Add a task (Dalton)", intents.add_task, "add-task"),
)
READING = (
    Action("back", ("escape",), "Go back, or clear the filter", intents.back),
    Action("enter", ("enter",), "Open the row, or deal with the inbox item", intents.enter),
    Action("read", ("v",), "View the row's file", intents.read),
    Action("edit", ("e",), "Edit the file at this line", intents.edit),
    Action("edit_source", ("o",), "Edit one of the task's own files", intents.edit_source),
    Action("copy", ("y",), "Copy a brief, a path or a command", intents.copy),
    Action("find", ("/",), "Filter the list, or find in the page", intents.find),
    Action("search", ("f",), "Search every planning file", intents.search, "search"),
    Action("problems", ("!",), "Go to the problems", intents.problems),
)
_MOTION_TITLES = {"top": "To the top", "bottom": "To the end"}
MOTIONS = tuple(
    Action(name, keys, _MOTION_TITLES.get(name) or name.replace("_", " ").capitalize())
    for name, keys in MOTION_KEYS.items()
)
PANES = (
    Action("unfold", ("l", "right"), "Unfold the row"),
    Action("fold", ("h", "left"), "Fold the row, or go to its parent"),
    Action("toggle", ("space",), "Fold or unfold; in a page, page down"),
    Action("next_pane", ("tab",), "Next pane"),
    Action("previous_pane", ("shift+tab",), "Previous pane"),
    Action("pane", ("1", "2", "3", "4", "5"), "Roadmap, detail, inbox, log, agent"),
)
GENERAL = (
    Action("palette", ("ctrl+p",), "Every command and action, by name"),
    Action("command_bar", (":",), "Type a command, as in the shell"),
    Action("zoom", ("z",), "Zoom the pane, or show them all again"),
    Action("workstream", ("w",), "Switch workstream", intents.workstream),
    Action("theme", ("t",), "Pick a theme"),
    Action("reload", ("ctrl+r",), "Read every file again"),
    Action("help", ("?",), "Help"),
    Action("quit", ("q",), "Quit"),
)
# Offered in place of the others where the folder has no project.
WELCOME = (
    Action("new_project", ("n",), "Start a GSD project"),
    Action("new_roadmap", ("r",), "Start a Dalton roadmap"),
    Action("demo", ("d",), "Try the demo"),
)

GROUPS = {"Work": WORK, "Read": READING, "Move": (*MOTIONS, *PANES), "General": GENERAL}
BY_KEY = {key: action for actions in GROUPS.values() for action in actions for key in action.keys}
