"""From a key, a palette entry or a remedy to a command that is running, by way of its form if it needs one."""

import asyncio
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from textual.screen import Screen

from gsd_tui.commands.spec import AGENT, Call, Command, Param, ParamKind
from gsd_tui.commands.table import call_for
from gsd_tui.model.actions import Action, ScreenAction, Unanswered
from gsd_tui.model.actions.loop import RunTask
from gsd_tui.model.actions.own_agent import AskOwnAgent
from gsd_tui.model.actions.reviews import OpenUat, StartUat
from gsd_tui.model.errors import GsdError, UsageError
from gsd_tui.model.selection import typed_task_id
from gsd_tui.services.dialog import Hint, Line
from gsd_tui.services.interactive import open_in_split, run_in_terminal
from gsd_tui.services.workspace import Workspace
from gsd_tui.ui.base_app import app_of
from gsd_tui.ui.faults import as_error
from gsd_tui.ui.intents import must_wait
from gsd_tui.ui.modals.report import ErrorPopup
from gsd_tui.ui.remedy_keys import with_keys
from gsd_tui.ui.running.log_entry import LogEntry
from gsd_tui.ui.running.reports import Reports
from gsd_tui.ui.running.runner import Runner
from gsd_tui.ui.running.screens import screen_for
from gsd_tui.ui.screen_roles import HasRecap
from gsd_tui.ui.selection import Selection

_FROM_SELECTION = (ParamKind.PHASE, ParamKind.TASK)


class Launcher:
    def __init__(self, selection: Selection) -> None:
        self._selection = selection
        self._state = selection.state
        self._app = app_of(selection.grid)
        self.reports = Reports(selection, self.launch)
        self.runners: list[Runner] = []
        # By command: what was typed into its form, until it has succeeded.
        self._typed: dict[str, dict[str, Any]] = {}
        # The commands that were run, as the command bar would take them.
        self.history: list[str] = []

    async def launch(self, action: Action | None) -> None:
        """Asks only for what the command cannot do without, or for prose such as a draft's guidance."""
        if isinstance(action, AskOwnAgent):
            with self.errors_shown():
                await self._ask_own_agent(action.slash_command)
        elif isinstance(action, ScreenAction):
            with self.errors_shown():
                self._open(screen_for(self._state.workspace, action))
        elif action and (call := call_for(action)):
            lacking = call.unanswered
            prose = [param for param in call.command.params if param.in_form and param.kind is ParamKind.LONG_TEXT]
            given = {name: value for name, value in call.values.items() if not _is_unanswered(value)}
            # A remedy asks for the one thing that it adds.
            if any(not (param.required and param.in_form) for param in lacking):
                await self._open_form(call.command, lacking, given, None)
            elif lacking or (any(param.name not in given for param in prose) and not given.get("apply")):
                await self.fill_in(call.command, given)
            else:
                self.start(call)

    async def fill_in(self, command: Command, given: Mapping[str, Any], workspace: Workspace | None = None) -> None:
        """Runs the command at once if the selection answers all that its form would ask."""
        values = {**self._typed.get(command.name, {}), **self._selected(command), **given}
        params = [param for param in command.params if param.in_form and param.kind is not ParamKind.RAW]
        if all(param.kind in _FROM_SELECTION and param.name in values for param in params):
            self.start(Call.of(command, values), workspace)
        else:
            await self._open_form(command, params, values, workspace)

    def start(self, call: Call, workspace: Workspace | None = None, form: Sequence[Param] = ()) -> None:
        if reason := must_wait(call, [runner.call for runner in self.runners]):
            self._state.tell(reason, "warn")
            return
        self._point_at_task(call)
        self._remember(call)
        runner = Runner(self._selection, self.reports, call, partial(self._ended, workspace, form))
        self.runners.append(runner)
        runner.start(workspace or self._state.workspace)

    def show_error(self, error: GsdError, stopped: Call | None = None) -> None:
        self._app.push_screen(ErrorPopup(error, with_keys(error.remedies, stopped)), self.launch)

    @contextmanager
    def errors_shown(self) -> Iterator[None]:
        try:
            yield
        except (GsdError, OSError) as error:
            self.show_error(as_error(error))

    def close(self) -> None:
        """Returns when every command has ended its child processes."""
        for runner in self.runners:
            runner.close()

    def _remember(self, call: Call) -> None:
        """The bar has one line, so a text of several is left out."""
        if "\n" in call.raw:
            call = Call.of(call.command, {name: value for name, value in call.values.items() if "\n" not in str(value)})
        line = f"{call.command.name} {call.raw}".strip()
        self.history += [line] if self.history[-1:] != [line] else []

    def _point_at_task(self, call: Call) -> None:
        """So that its page is at hand, and the same key goes on with it."""
        status, typed = self._state.view.status, call.values.get("task")
        if not (status and typed and call.command.service.action is RunTask):
            return
        if found := status.project.find_task(typed_task_id(status.project, typed)):
            self._selection.point_at(found[0], found[1].id)

    def _selected(self, command: Command) -> dict[str, str]:
        now = self._selection.situation
        phase, task = (now.phase, now.task or now.task_to_run) if now else (None, None)
        found = {ParamKind.PHASE: phase and phase.id, ParamKind.TASK: task and task.id}
        # An option such as --after names some other phase, on purpose.
        params = (param for param in command.params if param.is_positional or param.name == "phase")
        return {param.name: value for param in params if (value := found.get(param.kind))}

    async def _open_form(
        self,
        command: Command,
        params: Sequence[Param],
        values: Mapping[str, Any],
        workspace: Workspace | None,
        fault: str = "",
    ) -> None:
        from gsd_tui.ui.modals.form import Form

        def submitted(typed: dict[str, Any] | None) -> None:
            if typed is not None:
                self._typed[command.name] = typed
                self._remember_agent(typed)
                self.start(Call.of(command, {**values, **typed}), workspace, params)

        fields = await asyncio.to_thread(_with_agents, params)
        await self._app.push_screen(Form(command, fields, values, fault), submitted)

    def _remember_agent(self, typed: Mapping[str, Any]) -> None:
        if agent := typed.get(AGENT.name):
            from gsd_tui.services.implementers import remember_agent

            self._state.write(partial(remember_agent, agent))

    def _ended(
        self, workspace: Workspace | None, form: Sequence[Param], runner: Runner, error: GsdError | None, is_told: bool
    ) -> None:
        self.runners.remove(runner)
        call = runner.call
        if error is None:
            self._typed.pop(call.command.name, None)
            if call.command.service.action is StartUat:
                self._app.call_later(self.launch, OpenUat(call.values["phase"]))
        elif form and isinstance(error, UsageError):
            fault = f"{error.message}. {error.hint}"
            self._app.call_later(self._open_form, call.command, form, call.values, workspace, fault)
        elif not is_told:
            self.show_error(error, call)

    async def _ask_own_agent(self, slash_command: str) -> None:
        """Whatever it writes shows by itself, as any change to the files does."""
        from gsd_tui.services.own_agent import own_agent_command

        command, root = await asyncio.to_thread(own_agent_command, slash_command), self._state.workspace.root
        if await asyncio.to_thread(open_in_split, command, root, side_by_side=self._selection.grid.is_wide):
            self._state.tell(f"Your agent is in a new tmux pane, with {slash_command}.", "good")
        else:
            self._app.lend_terminal(partial(run_in_terminal, command, root))
            self._state.reload(everything=True)

    def _open(self, screen: Screen[Any]) -> None:
        async def closed(action: Action | None) -> None:
            self._state.reload(everything=True)
            if isinstance(screen, HasRecap):
                self._log_recap(screen.recap_title, screen.recap)
            await self.launch(action)

        self._app.push_screen(screen, closed)

    def _log_recap(self, title: str, recap: Sequence[Line | Hint]) -> None:
        """What was done on a screen, and what it offered next, outlast that screen."""
        if recap:
            grid = self._selection.grid
            entry = LogEntry(title)
            grid.begin(entry)
            for event in recap:
                entry.record(event)
            entry.conclude(None)
            self._state.offer(with_keys(remedy for event in recap for remedy in event.remedies))
            entry.parts += self._state.offers
            grid.log_pane.update()
            grid.lay_out()


def _is_unanswered(value: object) -> bool:
    return any(isinstance(each, Unanswered) for each in (value if isinstance(value, list | tuple) else [value]))


def _with_agents(params: Sequence[Param]) -> list[Param]:
    """The agent is picked from those that are installed, with the last one used first; with none, it is not asked."""
    if all(param.name != AGENT.name for param in params):
        return list(params)
    from gsd_tui.services.implementers import available_agents, remembered_agent

    last = remembered_agent()
    names = sorted((agent.name for agent in available_agents() if agent.installed), key=lambda name: name != last)
    return [
        param._replace(choices=tuple(names)) if param.name == AGENT.name else param
        for param in params
        if names or param.name != AGENT.name
    ]
