"""Asking the user at a terminal. The default is always no, and what was typed before the question does not count."""

import select
import sys
from contextlib import suppress

from gsd_tui.cli.indenting import indented
from gsd_tui.model.command import ProjectCommand
from gsd_tui.model.text import printable, revealed, single_line
from gsd_tui.services.consent import ALSO_ON_OLD_CODE
from gsd_tui.services.dialog import Approval, Offer, Prompt, Question

_SIGNAL_SECONDS = 0.5


def approve(approval: Approval) -> list[ProjectCommand | None] | None:
    offers = list(approval.offers)
    while True:
        _introduce(approval.title, approval.warning)
        for number, offer in enumerate(offers, 1):
            _show(number, offer)
        if any(offer.command.on_old_code for offer in offers):
            _say(f"  {ALSO_ON_OLD_CODE} To exempt a command, type o and its number.")
        verb = "edit or pick" if any(offer.optional for offer in offers) else "edit"
        choices = "y/N" + (f", or a number to {verb} that command" if approval.editable else "")
        if all(offer.optional for offer in offers):
            answer = _read("A number to edit or pick that command [none]: ")
        else:
            answer = _read(f"Run {'it' if len(offers) == 1 else 'them'}? [{choices}] ").lower()
        places = {str(at + 1): at for at in range(len(offers))}
        if approval.editable and answer in places:
            offers[places[answer]] = _picked(offers[places[answer]])
        elif answer[:1] == "o" and (number_typed := answer[1:].strip()) in places:
            offers[places[number_typed]] = _with_exemption_switched(offers[places[number_typed]])
        elif answer in ("y", "yes") or all(offer.optional for offer in offers):
            return [None if offer.optional else offer.command for offer in offers]
        else:
            return None


def _picked(offer: Offer) -> Offer:
    return offer.edited(_read("New text [as it is]: "))._replace(optional=False)


def _with_exemption_switched(offer: Offer) -> Offer:
    return offer._replace(command=offer.command.with_old_code_switched())


def choose(question: Question) -> str | None:
    _introduce(question.title, question.body)
    options = "  ".join(f"[{option.key}] {single_line(option.label)}" for option in question.options)
    answer = _read(f"{options}: ").lower()
    return next((option.key for option in question.options if answer in (option.key, option.label.lower())), None)


def ask(prompt: Prompt) -> str | None:
    _introduce(prompt.title, prompt.body)
    if not prompt.multiline:
        return _read("> ") or None
    _say("An empty line ends the text.")
    lines = [_read("> ")]
    while lines[-1]:
        lines.append(_line().rstrip("\r\n"))
    return "\n".join(lines).strip() or None


def _show(number: int, offer: Offer) -> None:
    command = offer.command
    _say(
        f"  {number}. {command.purpose}, from {revealed(command.source)}"
        + (" (not run unless picked)" * offer.optional)
        + (" (not on the old code)" * (command.on_old_code is False))
    )
    for label, text in (("$", command.text), ("was:", offer.original), ("note:", command.note)):
        if text:
            _say(f"     {label} " + revealed(text).replace("\n", "\n       "))


def _introduce(title: str, body: str) -> None:
    _say(f"\n{single_line(title)}\n{indented(body)}".rstrip())


def _say(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def _read(prompt: str) -> str:
    if sys.platform != "win32":
        import termios

        # It fails on a terminal that has hung up, where the read then gives no answer.
        with suppress(termios.error):
            termios.tcflush(sys.stdin, termios.TCIFLUSH)
    print(prompt, end="", file=sys.stderr, flush=True)
    return _line().strip()


def _line() -> str:
    # Python would not notice a signal that came just before a read until the read had ended.
    while sys.platform != "win32" and not select.select([sys.stdin], [], [], _SIGNAL_SECONDS)[0]:
        pass
    return sys.stdin.readline()
