"""The keys of the UAT screen. Its footer and its help come from here."""

from gsd_tui.ui.screen_keys import ScreenKey

ANSWERING = (
    ScreenKey(("p",), "pass", "pass", "Pass the test, and go to the next open one"),
    ScreenKey(("i",), "issue", "issue", "Record an issue, in your words and with a severity"),
    ScreenKey(("s",), "skip", "skip", "Skip the test, with a reason"),
    ScreenKey(("b",), "block", "block", "Mark the test blocked, with what it waits for"),
    ScreenKey(("P",), "pass_with_note", "", "Pass the test, with a note"),
    ScreenKey(("l",), "later", "", "Skip the test, and keep an idea for later"),
    ScreenKey(("r",), "reset", "reset", "Set the test back to pending"),
)
MOVING = (
    ScreenKey(("u", "U"), "undo", "undo", "Take back the last answer"),
    ScreenKey(("j", "down"), "down", "", "Next test"),
    ScreenKey(("k", "up"), "up", "back", "Previous test"),
    ScreenKey(("n",), "next_open", "next open", "Next open test"),
    ScreenKey(("g", "home"), "top", "", "First test"),
    ScreenKey(("G", "end"), "wrap_up", "wrap up", "The wrap-up, where a digit does what comes next for a phase"),
    ScreenKey(("space", "pagedown", "ctrl+d"), "page_down", "", "Scroll the test down"),
    ScreenKey(("pageup", "ctrl+u"), "page_up", "", "Scroll the test up"),
    ScreenKey(("a",), "all_phases", "all phases", "Queue the open tests of all phases"),
    ScreenKey(("A",), "archived", "archived", "Add archived phases to the queue, or take them out"),
    ScreenKey(("e",), "edit", "edit", "Edit the file at this test"),
    ScreenKey(("y",), "copy", "", "Copy what the test expects"),
    ScreenKey(("?",), "help", "help", "Help"),
    ScreenKey(("q", "escape"), "close", "close", "Back to the workbench"),
)
WRITING = (
    ScreenKey(("ctrl+s",), "save", "save", "In a note: save the answer; Enter starts a new line"),
    ScreenKey(("tab",), "next_tag", "", "In a note: the next severity, or the next cause of a block"),
    ScreenKey(("shift+tab",), "previous_tag", "", "In a note: the previous one"),
    ScreenKey(("escape",), "cancel", "cancel", "In a note: leave it unsaved; the text is kept until the screen closes"),
)
UAT_KEYS = (*ANSWERING, *MOVING, *WRITING)


def action_of(key: str, among: tuple[ScreenKey, ...]) -> str | None:
    return next((row.action for row in among if key in row.keys), None)


def hints(*actions: str) -> list[tuple[str, str]]:
    """For each action, its first key and its label."""
    rows = {row.action: row for row in UAT_KEYS}
    return [(rows[action].keys[0], rows[action].label) for action in actions]
