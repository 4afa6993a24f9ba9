"""Asking the user at a terminal. The default is always no, and what was typed before the question does not count."""

import sys
from dataclasses import replace

from gsd_tui.model.command import ProjectCommand
from gsd_tui.model.text import printable, revealed, single_line
from gsd_tui.services.dialog import Approval, Offer, Prompt, Question


def approve(approval: Approval) -> list[ProjectCommand | None] | None:
    offers = list(approval.offers)
    while True:
        _say(f"\n{approval.title}")
        for number, offer in enumerate(offers, 1):
            _show(number, offer)
        if all(offer.optional for offer in offers):
            picked = _read("Numbers of the commands to run [none]: ").replace(",", " ").split()
            return [offer.command if str(number) in picked else None for number, offer in enumerate(offers, 1)]
        choices = "y/N" + (", or a number to edit that command" if approval.editable else "")
        answer = _read(f"Run {'it' if len(offers) == 1 else 'them'}? [{choices}] ").lower()
        if answer in ("y", "yes"):
            return [None if offer.optional else offer.command for offer in offers]
        if not (approval.editable and answer.isdecimal() and 0 < int(answer) <= len(offers)):
            return None
        at = int(answer) - 1
        offers[at] = Offer(replace(offers[at].command, text=_read("New text [as it is]: ") or offers[at].command.text))


def choose(question: Question) -> str | None:
    _say(f"\n{question.title}\n{question.body}".rstrip())
    options = "  ".join(f"[{option.key}] {single_line(option.label)}" for option in question.options)
    answer = _read(f"{options}: ").lower()
    return next((option.key for option in question.options if answer in (option.key, option.label.lower())), None)


def ask(prompt: Prompt) -> str | None:
    _say(f"\n{prompt.title}\n{prompt.body}".rstrip())
    if not prompt.multiline:
        return _read("> ") or None
    _say("An empty line ends the text.")
    lines = [_read("> ")]
    while lines[-1]:
        lines.append(sys.stdin.readline().rstrip("\r\n"))
    return "\n".join(lines).strip() or None


def _show(number: int, offer: Offer) -> None:
    command = offer.command
    _say(
        f"  {number}. {command.purpose}, from {revealed(command.source)}"
        + (" (not run unless picked)" * offer.optional)
    )
    for label, text in (("$", command.text), ("was:", offer.original), ("note:", command.note)):
        if text:
            _say(f"     {label} " + revealed(text).replace("\n", "\n       "))


def _say(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def _read(prompt: str) -> str:
    if sys.platform != "win32":
        import termios

        termios.tcflush(sys.stdin, termios.TCIFLUSH)
    print(prompt, end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip()
