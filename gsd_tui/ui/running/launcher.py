"""From a key, a palette entry or a remedy to a command that is running, by way of its form if it needs one."""

import shlex
from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from gsd_tui.commands.parsing import find_command, parser_for
from gsd_tui.commands.spec import AGENT, Call, Command, Param, ParamKind
from gsd_tui.model.errors import GsdError, UsageError
from gsd_tui.services.workspace import Workspace
from gsd_tui.ui.intents import OPEN_UAT
from gsd_tui.ui.pages.roadmap import row_key
from gsd_tui.ui.running.runner import Runner

if TYPE_CHECKING:
    from gsd_tui.ui.workbench import Workbench

_FROM_SELECTION = (ParamKind.PHASE, ParamKind.TASK)


class Launcher:
    def __init__(self, bench: "Workbench") -> None:
        self._bench = bench
        self.runner = Runner(bench)
        # By command: what was typed into its form, until it has succeeded.
        self._typed: dict[str, dict[str, Any]] = {}
        # The commands that were run, as the command bar would take them.
        self.history: list[str] = []

    async def launch(self, words: Sequence[str], workspace: Workspace | None = None) -> None:
        """Asks only for what the command cannot do without, or for prose such as a draft's guidance."""
        if tuple(words[:2]) == OPEN_UAT:
            self._open_uat(*words[2:])
            return
        command, arguments = find_command(words)
        lenient = command._replace(params=tuple(param._replace(required=False) for param in command.params))
        parsed = vars(parser_for(lenient).parse_intermixed_args(arguments))
        given = {
            param.name: parsed[param.name]
            for param in command.params
            if parsed.get(param.name, param.unset) != param.unset
        }
        wanted = (
            param for param in command.params if param.required or (param.in_form and param.kind is ParamKind.LONG_TEXT)
        )
        if any(param.name not in given for param in wanted):
            await self.fill_in(command, given, workspace)
        else:
            self.start(Call(command, given, shlex.join(arguments)), workspace)

    async def fill_in(self, command: Command, given: Mapping[str, Any], workspace: Workspace | None = None) -> None:
        """Runs the command at once if the selection answers all that its form would ask."""
        values = {**self._typed.get(command.name, {}), **self._selected(command), **given}
        params = [param for param in command.params if param.in_form and param.kind is not ParamKind.RAW]
        if all(param.kind in _FROM_SELECTION and param.name in values for param in params):
            self.start(_call(command, values), workspace)
        else:
            await self._open_form(command, params, values, workspace)

    def start(self, call: Call, workspace: Workspace | None = None, form: Sequence[Param] = ()) -> None:
        if self._bench.running:
            self._bench.tell(f"Wait for {self._bench.running} to end, or cancel it with Ctrl+C.", "warn")
        else:
            self._point_at_task(call)
            self._remember(call)
            ending = partial(self._ended, call, workspace, form)
            self.runner.start(call, workspace or self._bench.view.workspace, ending)

    def _remember(self, call: Call) -> None:
        """The bar has one line, so a text of several is left out."""
        if "\n" in call.raw:
            call = _call(call.command, {name: value for name, value in call.values.items() if "\n" not in str(value)})
        line = f"{call.command.name} {call.raw}".strip()
        self.history += [line] if self.history[-1:] != [line] else []

    def _point_at_task(self, call: Call) -> None:
        """So that its page is at hand, and the same key goes on with it."""
        bench, status = self._bench, self._bench.view.status
        found = status.project.find_task(call.values.get("task")) if status else None
        if status and found and call.command.name == "do-next-task":
            bench.grid.roadmap.select(row_key(status.project, found[0], found[1].id))
            bench.activate(bench.grid.roadmap)

    def _selected(self, command: Command) -> dict[str, str]:
        now = self._bench.situation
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
                self.start(_call(command, {**values, **typed}), workspace, params)

        await self._bench.app.push_screen(Form(command, [*_with_agents(params)], values, fault), submitted)

    def _remember_agent(self, typed: Mapping[str, Any]) -> None:
        if agent := typed.get(AGENT.name):
            from gsd_tui.services.implementers import remember_agent

            with self._bench.errors_shown():
                remember_agent(agent)

    def _ended(self, call: Call, workspace: Workspace | None, form: Sequence[Param], error: GsdError | None) -> bool:
        if error is None:
            self._typed.pop(call.command.name, None)
            if call.command.name == "uat start":
                self._open_uat(call.values["phase"])
        elif form and isinstance(error, UsageError):
            fault = f"{error.message}. {error.hint}"
            self._bench.app.call_later(self._open_form, call.command, form, call.values, workspace, fault)
            return True
        return False

    def _open_uat(self, phase: str | None = None, path: str | None = None) -> None:
        from gsd_tui.ui.uat.screen import UatScreen

        async def closed(words: list[str] | None) -> None:
            self._bench.reload(everything=True)
            if words:
                with self._bench.errors_shown():
                    await self.launch(words)

        self._bench.app.push_screen(UatScreen(self._bench.view.workspace, phase=phase, path=path), closed)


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


def _call(command: Command, values: Mapping[str, Any]) -> Call:
    """With the argument text that says the same in a shell."""
    words: list[str] = []
    for param in command.params:
        value = values.get(param.name, param.unset)
        for each in () if value == param.unset else value if param.kind is ParamKind.MANY else [value]:
            words += [] if param.is_positional else [param.spelling]
            words += [] if param.kind is ParamKind.FLAG else [str(each)]
    return Call(command, values, shlex.join(words))
