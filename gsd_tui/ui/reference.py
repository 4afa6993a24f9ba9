"""The table of shortcuts as the help, and as docs/keys.md: `python -m gsd_tui.ui.reference > docs/keys.md`."""

import sys
from collections.abc import Iterable

from gsd_tui.model.words import PHASE_LOOKS, RUN_LOOKS, TASK_LOOKS, Look
from gsd_tui.ui.draw.blocks import Block, paragraph, section
from gsd_tui.ui.intents import Situation
from gsd_tui.ui.keymap import GROUPS, WELCOME, Shortcut
from gsd_tui.ui.panes.bar import key_label

_POPUP_KEYS = {
    "Approval of commands": (
        "`y` runs them, once every row has been on screen; Space goes to what is still unread. Esc runs "
        "nothing. Tab moves between commands, `e` edits one, `o` keeps one off the old code, and `p` or its number "
        "picks an optional one. Enter never approves."
    ),
    "Question": "The letter of an answer picks it, and Esc says no. Space scrolls the diff.",
    "Error": "Each way on has its key, and Esc closes it.",
    "Form": "Enter runs the command; in a field of several lines, Ctrl+S does. Tab goes to the next field.",
    "Report": "Enter goes to the place that the line names, and Esc there comes back. `y` copies the report.",
    "Filter and find": "↓ and ↑ go from match to match. Enter keeps the matches, and Esc clears them.",
    "Command bar": "Tab completes a name, and ↑ recalls what was run. A leading `/` or `gsd-tui` is accepted.",
}


def help_blocks(now: Situation | None) -> list[Block]:
    groups = GROUPS if now else {"Start": WELCOME, "General": GROUPS["General"]}
    blocks = [block for name, actions in groups.items() for block in section(name, (_row(a, now) for a in actions))]
    return [
        *blocks[1:],
        *section("Phase states", [_legend(PHASE_LOOKS.values())]),
        *section("Task states", [_legend(TASK_LOOKS.values())]),
        *section("Run states", [_legend(RUN_LOOKS.values())]),
    ]


def _row(action: Shortcut, now: Situation | None) -> Block:
    why_not = action.weigh(now).why_not
    keys = [(f"{' '.join(map(key_label, action.keys)):<13}", "muted" if why_not else "key")]
    return paragraph(
        (action.title, "muted" if why_not else ""), (why_not and f"  – {why_not}", "muted italic"), first=keys
    )


def _legend(looks: Iterable[Look]) -> Block:
    # No-break spaces keep a glyph with its word.
    return paragraph(*((f"{look.glyph} {look.word}".replace(" ", "\xa0") + "   ", look.tone) for look in looks))


def key_page() -> str:
    lines = [
        "# Keys",
        "",
        "<!-- Made by `python -m gsd_tui.ui.reference > docs/keys.md`. Edit gsd_tui/ui/keymap.py, not this file. -->",
        "",
        "`?` shows this list in the app, with the reason for any action that cannot be done now. The footer starts",
        "with the keys of the selected inbox item or finding, and those that the last command offered. These come",
        "before the keys below until the cursor moves. The [UAT](uat.md) and [review](review.md) screens have their",
        "own. Rows, links and the keys in the header and footer can be clicked. Most terminals select text while",
        "Shift is held.",
    ]
    for name, actions in {**GROUPS, "With no project": WELCOME}.items():
        lines += ["", f"## {name}", "", "| Keys | Action |", "|---|---|"]
        lines += (f"| {' '.join(f'`{key_label(key)}`' for key in a.keys)} | {a.title} |" for a in actions)
    lines += [
        "",
        "## In popups",
        "",
        "A popup that a command opens takes keys only after a quarter of a second on screen with none typed.",
        "`n` says no as Esc does, unless it was `n` that opened the popup. Ctrl+C cancels the whole command.",
        "",
        "| Popup | Keys |",
        "|---|---|",
        *(f"| {name} | {text} |" for name, text in _POPUP_KEYS.items()),
    ]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    sys.stdout.buffer.write(key_page().encode())
