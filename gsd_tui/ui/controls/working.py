"""The actions that need a choice before their command can run, and those of the inbox and the first screen."""

from collections.abc import Sequence

from gsd_tui.commands.table import COMMANDS
from gsd_tui.services import dismissals
from gsd_tui.ui import intents
from gsd_tui.ui.controls.handlers import Handlers


class Working(Handlers):
    async def do_run_with_agent(self) -> None:
        await self._with_agent("Run with an agent", intents.run(self.now).words, by_hand=False)

    async def do_run_phase(self) -> None:
        await self._with_agent("Who works on the phase?", intents.run_phase(self.now).words, by_hand=True)

    def do_cancel(self) -> None:
        self.bench.controls.launcher.runner.cancel()

    def do_dismiss(self) -> None:
        now = self.now
        items = intents.selected_items(now)
        is_dismissed = items[0] in now.status.dismissed
        (dismissals.restore if is_dismissed else dismissals.dismiss)(now.view.workspace, items)
        self.bench.reload()
        self.bench.tell("Restored." if is_dismissed else "Dismissed until its source changes.", "good")

    async def do_set_status(self) -> None:
        await self._set_task("status")

    async def do_set_priority(self) -> None:
        await self._set_task("priority")

    async def do_new_project(self) -> None:
        await self._start_with("new-project", "gsd")

    async def do_new_roadmap(self) -> None:
        await self._start_with("synthesize-roadmap", "dalton")

    def do_demo(self) -> None:
        self.bench.gsd_app.exit(result=True)

    async def _start_with(self, command: str, layout: str) -> None:
        workspace = self.bench.view.workspace.reopened(layout=layout)
        await self.bench.controls.launcher.fill_in(COMMANDS[command], {}, workspace)

    async def _with_agent(self, title: str, words: Sequence[str], *, by_hand: bool) -> None:
        from gsd_tui.services.implementers import remember_agent
        from gsd_tui.ui.menus import agents

        async def run(agent: str) -> None:
            if agent:
                remember_agent(agent)
            await self.bench.controls.launcher.launch([*words, *(["--agent", agent] if agent else [])])

        choices, start = agents(by_hand=by_hand)
        await self.pick(title, choices, run, start=start)

    async def _set_task(self, field: str) -> None:
        from gsd_tui.ui.menus import numbered

        words = intents.set_status(self.now).words
        param = next(param for param in COMMANDS["set-task"].params if param.spelling == f"--{field}")

        async def write(value: str) -> None:
            await self.bench.controls.launcher.launch([*words, param.spelling, value])

        choices = numbered({choice.replace("_", " "): choice for choice in param.choices})
        await self.pick(f"The {field} of {words[1]}", choices, write)
