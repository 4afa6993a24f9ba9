"""Gives an agent fenced turns on the project in the current folder, and prints what came of them as JSON."""

import json
import math
import sys
from dataclasses import asdict
from pathlib import Path

from gsd_tui.model.errors import GsdError
from gsd_tui.runners.fence import Fence
from gsd_tui.services.implementers import choose_implementer
from tests.runners.copies import run_folder, working_copy
from tests.services.dialogs import ScriptedDialog


def main(name, *also, follow_ups=(), words=(), dollars=math.inf, **choices):
    """`words` are said as soon as the agent has started a tool."""
    root, dialog = Path.cwd(), ScriptedDialog()
    implementer = choose_implementer(name, None, **choices)
    copy = working_copy(root, *also)
    seen = {"updates": [], "requests": [], "states": [], "outcomes": [], "error": None}
    dialog.emit = lambda update: seen["updates"].append(asdict(update))
    unsaid = list(words)

    def decide(request):
        seen["requests"].append(asdict(request))
        return request.kind == "configuration"

    def said():
        return [unsaid.pop(0)] if unsaid and any(update["kind"] == "tool" for update in seen["updates"]) else []

    hooks = {"on_permission": decide, "on_state": lambda state: seen["states"].append(asdict(state)), "words": said}
    with (
        Fence(root, copy) as fence,
        fence.watching(),
        implementer.session(fence, dialog, log=run_folder(root) / "log", allowance=lambda: dollars, **hooks) as session,
    ):
        try:
            for follow_up in ("", *follow_ups):
                seen["outcomes"].append(asdict(session.turn("Do the task.", follow_up)))
        except GsdError as error:
            seen["error"] = f"{error.message}\n{error.hint}"
    changes = {change.path: change.refusal or None for change in copy.work()}
    print(json.dumps({**seen, "changes": changes, "stray_writes": fence.stray_writes, "wrapped": bool(fence.wrapper)}))


if __name__ == "__main__":
    main(*sys.argv[2:], **json.loads(sys.argv[1]))
