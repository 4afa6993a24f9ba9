"""The actions that need a choice before their command can run, and those of the inbox and the first screen."""

import asyncio
from functools import partial

from gsd_tui.commands.table import COMMANDS
from gsd_tui.model.actions.loop import RunTask
from gsd_tui.model.actions.phases import SetTask
from gsd_tui.services import dismissals
from gsd_tui.ui import intents
from gsd_tui.ui.controls.handlers import Handlers


class Working(Handlers):
    async def do_run_with_agent(self) -> None:
        await self._with_agent("Run with an agent", whole_phase=False)

    async def do_run_phase(self) -> None:
        await self._with_agent("Who works on the phase?", whole_phase=True)

    async def do_own_agent(self) -> None:
        """Whatever it writes shows by itself, as any change to the files does."""
        from gsd_tui.services.interactive import open_in_split, run_in_terminal
        from gsd_tui.services.own_agent import own_agent_command

        upcoming, root = intents.step_for_agent(self.now), self.state.workspace.root
        assert upcoming and upcoming.slash_command
        command = await asyncio.to_thread(own_agent_command, upcoming.slash_command)
        if await asyncio.to_thread(open_in_split, command, root, side_by_side=self.grid.is_wide):
            self.state.tell(f"Your agent is in a new tmux pane, with {upcoming.slash_command}.", "good")
        else:
            self.app.lend_terminal(partial(run_in_terminal, command, root))
            self.state.reload(everything=True)

    def do_cancel(self) -> None:
        self.launcher.runners[-1].cancel()

    def do_dismiss(self) -> None:
        now = self.now
        items = intents.selected_items(now)
        if items[0] in now.status.dismissed:
            self.state.write(partial(dismissals.restore, now.view.workspace, items), "Restored.")
        else:
            told = "Dismissed until its source changes."
            self.state.write(partial(dismissals.dismiss, now.view.workspace, items), told)

    async def do_set_status(self) -> None:
        await self._set_task("status")

    async def do_set_priority(self) -> None:
        await self._set_task("priority")

    async def do_new_project(self) -> None:
        await self._start_with("new-project", "gsd")

    async def do_new_roadmap(self) -> None:
        await self._start_with("synthesize-roadmap", "dalton")

    def do_demo(self) -> None:
        self.app.exit(result=True)

    async def _start_with(self, command: str, layout: str) -> None:
        await self.launcher.fill_in(COMMANDS[command], {}, self.state.workspace.reopened(layout=layout))

    async def _with_agent(self, title: str, *, whole_phase: bool) -> None:
        from gsd_tui.services.implementers import remember_agent
        from gsd_tui.ui.menus import agents

        task = self.now.task_to_run

        async def run(agent: str) -> None:
            if agent:
                self.state.write(partial(remember_agent, agent))
            await self.launcher.launch(RunTask(task.id if task else None, whole_phase=whole_phase, agent=agent or None))

        choices, start = agents(by_hand=whole_phase)
        await self.pick(title, choices, run, start=start)

    async def _set_task(self, field: str) -> None:
        from gsd_tui.ui.menus import numbered

        task = self.now.task
        assert task is not None
        param = next(param for param in COMMANDS["set-task"].params if param.name == field)

        async def write(value: str) -> None:
            await self.launcher.launch(SetTask(task.id, **{field: value}))

        # In a file, a task that is ready is called pending.
        titles = {choice.replace("_", " ").replace("pending", "ready"): choice for choice in param.choices}
        await self.pick(f"The {field} of {task.id}", numbered(titles), write)
