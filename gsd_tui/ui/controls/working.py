"""The actions that need a choice before their command can run, and those of the inbox and the first screen."""

import asyncio
from collections.abc import Callable
from functools import partial

from gsd_tui.commands.table import COMMANDS
from gsd_tui.model.actions import Action, Remedy
from gsd_tui.model.actions.loop import QuickTask, RunTask
from gsd_tui.model.actions.phases import SetTask
from gsd_tui.model.actions.unattended import SayToRun, StopRuns
from gsd_tui.model.artifact import Artifact
from gsd_tui.model.remedies import finding_remedy
from gsd_tui.services import dismissals
from gsd_tui.services.dialog import NO, Option, Prompt, Question
from gsd_tui.ui import intents
from gsd_tui.ui.controls.handlers import Handler, Handlers


class Working(Handlers):
    def by_name(self) -> dict[str, Handler]:
        return {
            "run_with_agent": self.do_run_with_agent,
            "say": self.do_say,
            "stop": self.do_stop,
            "quick": self.do_quick,
            "cancel": self.do_cancel,
            "dismiss": self.do_dismiss,
            "set_status": self.do_set_status,
            "set_priority": self.do_set_priority,
            "new_project": self.do_new_project,
            "new_roadmap": self.do_new_roadmap,
            "demo": self.do_demo,
        }

    async def take(self, remedy: Remedy) -> None:
        node = self.now.node
        is_of_finding = node and node.artifact and remedy in node.remedies and isinstance(remedy.action, QuickTask)
        await (self.do_quick() if is_of_finding else self.launcher.launch(remedy.action))

    async def do_run_with_agent(self) -> None:
        task = self.now.task_to_run
        await self._with_agent(
            "Run with an agent", lambda agent: RunTask(task.id if task else None, agent=agent), by_hand=False
        )

    async def do_say(self) -> None:
        from gsd_tui.ui.modals.prompt import PromptPopup

        run = self.now.run
        assert run is not None

        async def send(text: str | None) -> None:
            await self.launcher.launch(SayToRun(run.task, text) if text else None)

        prompt = Prompt(f"To the agent of {run.task}", run.reasons[0] if run.reasons else "")
        await self.app.push_screen(PromptPopup(prompt, asked_for=True), send)

    async def do_stop(self) -> None:
        from gsd_tui.ui.modals.question import QuestionPopup

        run = self.now.run
        one = [Option("y", f"Stop {run.task}")] if run and run.state.is_under_way else []
        options = [*one, Option("a" if one else "y", "Stop them all"), NO]

        async def stop(key: str | None) -> None:
            if key in ("y", "a"):
                await self.launcher.launch(StopRuns(run.task if run and one and key == "y" else None))

        question = Question("Stop", "The work so far is kept, and the next run goes on with it.", options)
        await self.app.push_screen(QuestionPopup(question), stop)

    async def do_quick(self) -> None:
        from gsd_tui.ui.menus import numbered
        from gsd_tui.ui.modals.prompt import PromptPopup

        async def start(text: str | None) -> None:
            if text:
                with self.launcher.errors_shown():
                    await self._with_agent("Who does it?", lambda agent: QuickTask(text, agent=agent), by_hand=True)

        node = self.now.node
        texts = _quick_texts(node.artifact) if node and node.artifact else {}
        if len(texts) > 1:
            await self.pick("Make which one a quick task?", numbered(texts), start)
        elif texts:
            await start(*texts.values())
        else:
            prompt = Prompt("Quick task", "What is to be done? It needs no plan, and is proven as any task is.")
            await self.app.push_screen(PromptPopup(prompt, asked_for=True), start)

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

    async def _with_agent(self, title: str, action: Callable[[str | None], Action], *, by_hand: bool) -> None:
        """Where only the user could do it, there is nothing to ask."""
        from gsd_tui.services.implementers import remember_agent
        from gsd_tui.ui.menus import agents

        async def run(agent: str) -> None:
            if agent:
                self.state.write(partial(remember_agent, agent))
            await self.launcher.launch(action(agent or None))

        choices, start = await asyncio.to_thread(agents, by_hand=by_hand)
        if by_hand and all(choice.why_not for choice in choices[1:]):
            await run("")
        else:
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


def _quick_texts(artifact: Artifact) -> dict[str, str]:
    """By each finding's own words, what its quick task is told."""
    actions = {finding.text: finding_remedy(artifact, finding).action for finding in artifact.findings}
    return {
        words: action.text for words, action in actions.items() if artifact.fixable and isinstance(action, QuickTask)
    }
