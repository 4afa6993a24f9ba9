"""Gives an agent one fenced turn on the project in the current folder, and prints what came of it as JSON."""

import json
import sys
import threading
from dataclasses import asdict
from pathlib import Path

from gsd_tui.model.errors import GsdError
from gsd_tui.runners.agents.catalog import agents
from gsd_tui.runners.agents.session import run_agent
from gsd_tui.runners.fence import Fence
from gsd_tui.runners.scratch import Scratch
from gsd_tui.store.settings import load_settings
from gsd_tui.store.state import state_folder


def main(name, *also):
    root, settings = Path.cwd(), load_settings()
    (agent,) = [agent for agent in agents(settings) if agent.name == name]
    scratch = Scratch.create(root, state_folder(root) / "scratch", also=also)
    seen = {"updates": [], "requests": [], "error": None}

    def decide(request):
        seen["requests"].append(asdict(request))
        return request.kind in (*settings.agent_permissions, "configuration")

    with Fence(root, scratch) as fence:
        try:
            run_agent(
                agent,
                "Do the task.",
                fence=fence,
                on_update=lambda update: seen["updates"].append(asdict(update)),
                on_permission=decide,
                cancel=threading.Event(),
                silence_limit=settings.agent_silence_limit,
                log=state_folder(root) / "agent.log",
            )
        except GsdError as error:
            seen["error"] = f"{error.message}\n{error.hint}"
    changes = {path: scratch.refusal(path) for path in scratch.changes()}
    print(json.dumps({**seen, "changes": changes, "stray_writes": fence.stray_writes, "wrapped": bool(fence.wrapper)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
