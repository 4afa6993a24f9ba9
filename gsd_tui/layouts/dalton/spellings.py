"""The words that people and models use for a task's status and priority."""

import re
from collections.abc import Iterable

from gsd_tui.markdown.inline import plain
from gsd_tui.model.task import Priority, TaskState

_STATUS_WORDS = {
    TaskState.PENDING: "pending|to ?do|not started|open|planned|ready|new|backlog|queued",
    TaskState.IN_PROGRESS: "in ?progress|wip|doing|started|active|ongoing|under ?way",
    TaskState.COMPLETED: "completed?|done|finished|closed",
    TaskState.BLOCKED: "blocked|on ?hold|hold|paused|waiting",
    TaskState.SKIPPED: "skipped|cancell?ed|superseded|dropped|deferred|obsolete|won t (?:do|fix)|wontfix",
}
_STATUS_SIGNS = {
    TaskState.COMPLETED: "✓✔✅☑",
    TaskState.IN_PROGRESS: "🚧🔄",
    TaskState.BLOCKED: "⛔🚫⏸",
    TaskState.PENDING: "⏳⬜☐",
}
_STATUS_MARKS = {"~": TaskState.IN_PROGRESS, "/": TaskState.IN_PROGRESS, "!": TaskState.BLOCKED, "-": TaskState.SKIPPED}
_PRIORITY_WORDS = {
    Priority.HIGH: "h|hi|high|highest|critical|urgent|p0|p1",
    Priority.MEDIUM: "m|med|medium|normal|p2",
    Priority.LOW: "l|lo|low|lowest|p3",
}
_NOTHING = re.compile(
    r"(?:none|nothing|empty|n a|tbd|no (?:(?:active|next|completed|open) )?(?:phase|task)s?(?: completed| planned)?)"
    r"(?: yet| so far)?"
)


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", plain(text).lower()))


def says_nothing(text: str) -> bool:
    """Whether the text only stands where something could be: a dash, `None yet`, `TBD`."""
    if text.strip() == "---" or "<" in text or "](" in text:
        return False
    return not text.strip(" \t-—–_*().…") or bool(_NOTHING.fullmatch(_words(text)))


def is_blank(text: str) -> bool:
    """Unlike `says_nothing`, it takes `No errors` at its word."""
    return _words(text) in ("", "none", "n a", "tbd", "todo")


def status_in(text: str) -> TaskState | None:
    """The first words decide, and the rest is a note."""
    words = _words(text)
    for state, pattern in _STATUS_WORDS.items():
        if re.match(rf"(?:{pattern})\b", words):
            return state
    if words == "x":
        return TaskState.COMPLETED
    return next((state for state, signs in _STATUS_SIGNS.items() if any(sign in text for sign in signs)), None)


def status_note(text: str) -> str:
    """What a status says besides its state. One that we cannot read is all note."""
    states = "|".join(_STATUS_WORDS.values()).replace(" ", "[ _'-]")
    note = re.sub(
        rf"^[\W_]*(?:(?:{states})\b)?(?:[\W_]*\d{{4}}-\d\d-\d\d)?[\s*_:;,—–-]*", "", text, flags=re.IGNORECASE
    )
    return "" if is_blank(note) else note


def noted(status: str, earlier: str) -> str:
    """The new status, with the note that the earlier one had."""
    return f"{status}: {note}" if (note := status_note(earlier)) else status


def status_of_mark(mark: str) -> TaskState | None:
    """What a checkbox that is not ticked says."""
    return _STATUS_MARKS.get(mark)


def priority_in(text: str) -> Priority | None:
    words = _words(text)
    return next((level for level, pattern in _PRIORITY_WORDS.items() if re.match(rf"(?:{pattern})\b", words)), None)


def priority_note(text: str) -> str:
    """What a priority says besides its level."""
    levels = "|".join(_PRIORITY_WORDS.values())
    note = re.sub(rf"^[\W_]*(?:(?:{levels})\b)?[\s*_:;,—–-]*", "", text, flags=re.IGNORECASE)
    return "" if is_blank(note) else note


def status_spelling(state: TaskState, others: Iterable[str]) -> str:
    """`in_progress`, or `In Progress` where the other statuses of the file are written so."""
    capitalised = any(plain(other)[:1].isupper() for other in others if status_in(other) is not TaskState.COMPLETED)
    return state.replace("_", " ").title() if capitalised else state.value


def priority_spelling(priority: Priority, others: Iterable[str]) -> str:
    """`H`, or `High` where the other priorities of the file are words."""
    return priority.value if any(len(_words(other)) > 1 for other in others) else priority.value[:1]
