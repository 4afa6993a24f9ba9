"""The keys of the review screen, and which of them apply to a run. Its footer and its help come from here."""

from gsd_tui.model.receipt import Receipt
from gsd_tui.model.run import OWNER, QuestionKind, RunState
from gsd_tui.ui.screen_keys import ScreenKey

DECIDING = (
    ScreenKey(("a",), "accept", "accept", "Accept the work or answer the question, and go to the next run"),
    ScreenKey(("A",), "accept_with_note", "", "Accept with a note; grant an agent every request of this kind"),
    ScreenKey(("x",), "reject", "reject", "Throw the work away; refuse an agent's request"),
    ScreenKey(("c",), "comment", "comment", "Comment on this line"),
    ScreenKey(("m",), "say", "message", "Write to the agent, with all your comments as one message"),
    ScreenKey(("d",), "drop", "drop file", "Leave this file out of the work"),
    ScreenKey(("t",), "try", "try", "Try the work in a shell"),
    ScreenKey(("T",), "take", "take over", "Bring the work into the project, to finish it by hand"),
    ScreenKey(("r",), "run", "run again", "Go on with a run that failed or was stopped"),
    ScreenKey(("S",), "stop", "stop", "Stop the run; its work is kept"),
    ScreenKey(("U",), "revert", "revert", "Take landed work back out of the project"),
)
READING = (
    ScreenKey(("tab", "]"), "next_file", "next file", "Next file"),
    ScreenKey(("shift+tab", "["), "previous_file", "", "Previous file"),
    ScreenKey(("n", "right"), "next_run", "next run", "Next run"),
    ScreenKey(("p", "left"), "previous_run", "", "Previous run"),
    ScreenKey(("enter",), "next_waiting", "", "Next run that waits for you"),
    ScreenKey(("l",), "transcript", "transcript", "Show what the agent said and did, or the work again"),
    ScreenKey(("?",), "help", "help", "Help"),
    ScreenKey(("q", "escape"), "close", "close", "Back to the workbench"),
)
REVIEW_KEYS = {row.action: row for row in (*DECIDING, *READING)}
ACTION_BY_KEY = {key: row.action for row in REVIEW_KEYS.values() for key in row.keys}

_ACCEPTING = {
    QuestionKind.PRECONDITION: "it holds",
    QuestionKind.DECISION: "decide",
    QuestionKind.CHECKPOINT: "confirm",
    QuestionKind.PERMISSION: "allow",
    QuestionKind.IMPLEMENTER: "answer",
    QuestionKind.BY_HAND: "test it",
    QuestionKind.UNFINISHED: "finish by hand",
    QuestionKind.COMMANDS: "approve",
    QuestionKind.NO_TEST: "vouch for it",
    QuestionKind.PROOF: "accept anyway",
    QuestionKind.CONFLICT: "keep the project's",
    QuestionKind.BRANCH: "land it here",
    QuestionKind.DISK: "go on",
}


def decisions(receipt: Receipt) -> dict[str, str]:
    """The deciding actions that apply, the likeliest first, each with its word in the footer."""
    run, kind = receipt.summary, receipt.question.kind if receipt.question else None
    if kind is QuestionKind.PERMISSION:
        return {
            "accept": "allow",
            "accept_with_note": "allow all such",
            "reject": "refuse",
            "say": "message",
            "stop": "stop",
        }
    is_parked = run.state in (RunState.HELD, RunState.FAILED, RunState.STOPPED) and not run.discarded
    is_at_work = run.state.is_under_way
    by_agent = run.implementer != OWNER
    in_copy = is_parked and by_agent and bool(receipt.files)
    applies = {
        "accept": kind is not None or run.wants_review,
        "accept_with_note": kind is not None,
        "say": by_agent and (is_parked or is_at_work),
        "run": run.state in (RunState.FAILED, RunState.STOPPED) or (is_at_work and not by_agent),
        "reject": is_parked,
        "comment": by_agent and bool(receipt.files) and (is_parked or is_at_work),
        "try": in_copy,
        "drop": in_copy,
        "take": in_copy,
        "stop": is_at_work and by_agent,
        "revert": run.state is RunState.LANDED,
    }
    labels = {action: REVIEW_KEYS[action].label for action, holds in applies.items() if holds}
    if "accept" in labels:
        labels["accept"] = _ACCEPTING.get(kind, "accept") if kind else "looks right"
    if "run" in labels and not by_agent:
        labels["run"] = "test it"
    return labels
