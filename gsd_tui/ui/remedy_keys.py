"""Giving each remedy a key. The shell words the same remedies as commands and options."""

from collections.abc import Iterable

from gsd_tui.commands.spec import Call
from gsd_tui.commands.table import call_for
from gsd_tui.model.actions import Action, Remedy, Retry
from gsd_tui.services.workspace import Workspace

# These mean the same wherever the user is, so no remedy takes one.
_RESERVED_KEYS = frozenset("jkhlgGqeyzftwnxmDRS")
# For a remedy whose own key is taken, or that names none. These mean nothing else.
_SPARE_KEYS = "bBEFHIJKLM"


def with_keys(remedies: Iterable[Remedy], stopped: Call | None = None) -> list[Remedy]:
    """Each once, under a key of its own. A retry becomes the whole action, and is left out where it does not apply."""
    keyed: list[Remedy] = []
    for label, action, wanted in remedies:
        if isinstance(action, Retry):
            call = call_for(action, stopped)
            # The app approves a command only by showing it.
            if call is None or action.yes or action.confirm:
                continue
            action, wanted = _action_of(call), wanted or "r" * (action == Retry())
        taken = _RESERVED_KEYS.union(other.key for other in keyed)
        key = next((key for key in (wanted, *_SPARE_KEYS) if key and key not in taken), None)
        if key and all(other.action != action for other in keyed):
            keyed.append(Remedy(label, action, key))
    return keyed


def _action_of(call: Call) -> Action:
    return call.command.service.action(**call.values)


def command_line(workspace: Workspace, action: Action) -> str:
    """What does the same in a shell."""
    call = call_for(action)
    assert call is not None
    return call.line(workspace.options)
