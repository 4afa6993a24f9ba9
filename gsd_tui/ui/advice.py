"""A service's advice, which is written for the shell, in the terms of the app. It changes words and runs nothing."""

import re

from gsd_tui.commands.spec import Command

# The app is in this layout and workstream already.
_OURS = r"gsd-tui (?:--(?:layout|workstream) \S+ ){0,2}"
_REWORDED = {
    rf"`{_OURS}do-next-task`": "`r`",
    rf"Run `{_OURS}do-next-task ([^\s`]+)`": r"Press `r` on \1",
    rf"`{_OURS}do-next-task ([^\s`]+)`": r"`r` on \1",
    rf"`{_OURS}status(?: --json)?`": "The roadmap",
    rf"`{_OURS}undo`": "`U`",
    rf"`{_OURS}search`": "`f`",
    rf"`{_OURS}recover`": "`n`",
    rf"`{_OURS}": "`:",
    rf"(?<=: ){_OURS}([^(\n]*[^(\s])": r"`:\1`",
    r"Make the change, then run the task again": "Make the change (`o` opens its files), then press `r`",
    r" before --apply": "",
    r"with --apply and no guidance": "again with no guidance",
}
# What these options say, the app asks.
_ASKED = re.compile(r"--(?:acknowledge|agent|allow|apply|attest|drop|force|notes-only|prior-work|yes)\b")
_AFTER_SENTENCE = re.compile(r"(?<=\. )|(?<=\n)")


def in_app(text: str) -> str:
    for pattern, words in _REWORDED.items():
        text = re.sub(pattern, words, text)
    return text


def hint_after(command: Command, hint: str, *, declined: bool) -> str:
    """`declined` says that the user turned down the question that would have let the command go on."""
    if declined and _ASKED.search(hint):
        kept = "".join(sentence for sentence in _AFTER_SENTENCE.split(hint) if not _ASKED.search(sentence))
        again = "`r` asks again." if command.name == "do-next-task" else "Run it again to be asked again."
        hint = f"{kept.rstrip()}\n{again}".lstrip()
    outside_commands = " ".join(hint.split("`")[::2])
    if any(param.spelling in outside_commands for param in command.params if not param.is_positional):
        hint += "\nTo give an option, `:` and then `↑` bring the command back."
    return in_app(hint)
