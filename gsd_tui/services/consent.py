"""Nothing from a project runs, and no previewed change is written, without the user's consent."""

import json
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple, TypeVar

from gsd_tui.model.actions import Remedy, Retry
from gsd_tui.model.command import ProjectCommand
from gsd_tui.model.errors import Cancelled, Waiting
from gsd_tui.services.dialog import NO, Approval, Confirmation, Dialog, Diff, Marker, Option, Question
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.change import Change

T = TypeVar("T")
ALSO_ON_OLD_CODE = "Tests also run in a copy with the old code, to see that they can fail."


class Consent(NamedTuple):
    """What the user gave beforehand: `--yes`, and each `--confirm DIGEST`."""

    yes: bool = False
    digests: Collection[str] = ()


def approved_commands(dialog: Dialog, approval: Approval, consent: Consent) -> Sequence[ProjectCommand | None]:
    """For each offer, what may run. `--yes` covers no optional command."""
    given = [
        offer.command if offer.command.digest in consent.digests or (consent.yes and not offer.optional) else None
        for offer in approval.offers
    ]
    missing = [offer for offer, command in zip(approval.offers, given, strict=True) if command is None]
    if not missing or (any(given) and all(offer.optional for offer in missing)):
        return given
    if dialog.attended:
        if (answer := dialog.approve(approval)) is None:
            raise Cancelled("nothing was run")
        return answer
    for offer in missing:
        dialog.emit(confirm_marker(offer.command))
    if all(offer.optional for offer in missing):
        return given
    digests = tuple(dict.fromkeys(offer.command.digest for offer in missing if not offer.optional))
    has_controls = any(offer.command.on_old_code for offer in missing)
    hint = "Read it first." + f" {ALSO_ON_OLD_CODE}" * has_controls
    raise Waiting("a command needs your approval", hint, Remedy("approve it", Retry(confirm=digests)))


def confirm_marker(command: ProjectCommand) -> Marker:
    return Marker(f"CONFIRM {command.digest} {command.source} {json.dumps(command.text)}")


def write_previewed(
    workspace: Workspace,
    dialog: Dialog,
    label: str,
    build: Callable[[Change], T],
    *,
    yes: bool,
    body: str = "",
    retry: Remedy | None = None,
) -> T:
    """Shows the diff, and writes it only on a yes and only if the files are still as they were shown.

    `retry` is how a script says yes, where that takes more than the one word.
    """
    preview = Change(workspace.files)
    result = build(preview)
    if not preview.edits:
        return result
    if yes or not dialog.attended:
        dialog.emit(Diff(preview.diff()))
        if not yes:
            raise Waiting("nothing was written", "", retry or Remedy("write this change", Retry(yes=True)))
    elif (
        dialog.choose(Question(label[:1].upper() + label[1:], body, (Option("y", "Write it"), NO), preview.diff()))
        != "y"
    ):
        raise Cancelled("nothing was written")
    return workspace.commit(label, build, expected=preview)


def write_as_told(
    workspace: Workspace, dialog: Dialog, label: str, build: Callable[[Change], T], *, body: str = ""
) -> T:
    """For a command that spells out its change: the shell writes it at once, and the app shows it first."""
    previews: list[Change] = []

    def diff() -> str:
        previews.append(Change(workspace.files))
        build(previews[-1])
        return previews[-1].diff()

    if not dialog.confirm(Confirmation(label[:1].upper() + label[1:], "Write it", body, diff)):
        raise Cancelled("nothing was written")
    return workspace.commit(label, build, expected=previews[-1] if previews else None)
