"""The keys of the UAT screen. Its footer, its help and the key docs all come from here."""

from typing import NamedTuple


class UatKey(NamedTuple):
    """`label` is its word in the footer."""

    keys: tuple[str, ...]
    action: str
    label: str
    help: str


ANSWERING = (
    UatKey(("p",), "pass", "pass", "Pass the test, and go to the next open one"),
    UatKey(("i",), "issue", "issue", "Record an issue, in your words and with a severity"),
    UatKey(("s",), "skip", "skip", "Skip the test, with a reason"),
    UatKey(("b",), "block", "block", "Mark the test blocked, with what it waits for"),
    UatKey(("P",), "pass_with_note", "", "Pass the test, with a note"),
    UatKey(("l",), "later", "", "Skip the test, and keep an idea for later"),
    UatKey(("r",), "reset", "reset", "Set the test back to pending"),
)
MOVING = (
    UatKey(("u", "U"), "undo", "undo", "Take back the last answer"),
    UatKey(("j", "down"), "down", "", "Next test"),
    UatKey(("k", "up"), "up", "back", "Previous test"),
    UatKey(("n",), "next_open", "next open", "Next open test"),
    UatKey(("g", "home"), "top", "", "First test"),
    UatKey(("G", "end"), "wrap_up", "wrap up", "The wrap-up, where a digit does what comes next for a phase"),
    UatKey(("space", "pagedown", "ctrl+d"), "page_down", "", "Scroll the test down"),
    UatKey(("pageup", "ctrl+u"), "page_up", "", "Scroll the test up"),
    UatKey(("a",), "all_phases", "all phases", "Queue the open tests of all phases"),
    UatKey(("A",), "archived", "archived", "Add archived phases to the queue, or take them out"),
    UatKey(("e",), "edit", "edit", "Edit the file at this test"),
    UatKey(("y",), "copy", "", "Copy what the test expects"),
    UatKey(("?",), "help", "help", "Help"),
    UatKey(("q", "escape"), "close", "close", "Back to the workbench"),
)
WRITING = (
    UatKey(("ctrl+s",), "save", "save", "In a note: save the answer; Enter starts a new line"),
    UatKey(("tab",), "next_tag", "", "In a note: the next severity, or the next cause of a block"),
    UatKey(("shift+tab",), "previous_tag", "", "In a note: the previous one"),
    UatKey(("escape",), "cancel", "cancel", "In a note: leave it unsaved; the text is kept until the screen closes"),
)
UAT_KEYS = (*ANSWERING, *MOVING, *WRITING)


def action_of(key: str, among: tuple[UatKey, ...]) -> str | None:
    return next((row.action for row in among if key in row.keys), None)


def hints(*actions: str) -> list[tuple[str, str]]:
    """For each action, its first key and its label."""
    rows = {row.action: row for row in UAT_KEYS}
    return [(rows[action].keys[0], rows[action].label) for action in actions]
