"""The run sheet: everything that a run would ask, asked once before it starts."""

import asyncio
import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from textual import events
from textual.app import ComposeResult
from textual.screen import Screen

from gsd_tui.model.actions import Action
from gsd_tui.model.actions.unattended import OpenRunSheet, RunPhase
from gsd_tui.model.agent import Agent, AgentOffer, Setting
from gsd_tui.model.errors import GsdError
from gsd_tui.model.run import QuestionKind
from gsd_tui.model.sheet import Sheet, SheetCommand
from gsd_tui.model.text import counted
from gsd_tui.services.batches.sheet import draw_up, redrawn
from gsd_tui.services.batches.starting import start
from gsd_tui.services.dialog import Hint, Line, Offer, Prompt
from gsd_tui.services.implementers import (
    current_offer,
    default_model_and_effort,
    profile_names_a_size,
    remembered_offer,
)
from gsd_tui.services.workspace import Workspace
from gsd_tui.ui.base_app import app_of
from gsd_tui.ui.draw.blocks import Block
from gsd_tui.ui.draw.lines import fit
from gsd_tui.ui.faults import as_error
from gsd_tui.ui.modals.picker import Choice, Picker
from gsd_tui.ui.modals.prompt import PromptPopup
from gsd_tui.ui.modals.report import ErrorPopup
from gsd_tui.ui.motions import MOTION_BY_KEY
from gsd_tui.ui.pages.commands import command_blocks
from gsd_tui.ui.panes.bar import Bar, Chip, key_name
from gsd_tui.ui.panes.chrome import footer_rows
from gsd_tui.ui.remedy_keys import with_keys
from gsd_tui.ui.runs.calls import ServiceCalls
from gsd_tui.ui.runs.sheet_list import SheetList
from gsd_tui.ui.runs.sheet_rows import PERMISSIONS, SWITCHES, Field, SheetPage
from gsd_tui.ui.themes import STYLES
from gsd_tui.ui.worker import SerialWorker

# By field: the question, and the type of its answer. 0 lifts a limit, and an empty answer changes nothing.
_NUMBERS: dict[str, tuple[str, type[int] | type[float]]] = {
    "jobs": ("How many tasks at once?", int),
    "retries": ("How often may a failed test go back to the agent?", int),
    "max_cost": ("Stop at what cost, in US dollars? 0 for no limit", float),
    "max_minutes": ("Stop after how many minutes? 0 for no limit", float),
}

_STARTING = "Starting…"


class RunSheetScreen(Screen[Action | None]):
    """Only `y` starts the run, and only once every command that is to run has been on screen."""

    CSS_PATH = STYLES / "runs.tcss"
    SCOPED_CSS = False
    recap_title = "Run"
    AUTO_FOCUS = ""

    def __init__(self, workspace: Workspace, action: OpenRunSheet) -> None:
        super().__init__()
        self._workspace, self._targets = workspace, action.targets
        self._sheet: Sheet | None = None
        self._list = SheetList(self._show_keys)
        self._header, self._footer = Bar(id="header", under="shaded"), Bar(id="footer", under="shaded")
        self._worker = SerialWorker(self, lambda fault: self._failed(as_error(fault)), skips=False)
        self._calls = ServiceCalls(app_of(self))
        self._texts: dict[Offer, list[Block]] = {}
        self._offers: dict[str, AgentOffer | None] = {}
        # What keys have to wait for, in words.
        self._waiting_for = "Reading the plans…"
        self._notice = ""
        self._is_ready = asyncio.Event()

    @property
    def recap(self) -> list[Line | Hint]:
        return self._calls.said

    @property
    def is_busy(self) -> bool:
        return self._worker.busy or not self._list.is_armed

    def compose(self) -> ComposeResult:
        yield from (self._header, self._list, self._footer)

    def on_mount(self) -> None:
        self._worker.submit(partial(draw_up, self._workspace, RunPhase(self._targets)), self._set)
        self._show()
        self._is_ready.set()

    def on_chooser_clicked(self, event: SheetList.Clicked) -> None:
        if event.again and self._sheet and self._list.field and not self._waiting_for:
            self._change(self._sheet, self._list.field)
        self._show_keys()

    async def press(self, event: events.Key) -> bool:
        await self._is_ready.wait()
        key, sheet, field, self._notice = key_name(event), self._sheet, self._list.field, ""
        if self._waiting_for == _STARTING:
            # Closing the sheet would not stop it.
            pass
        elif key in ("escape", "q", "ctrl+c"):
            self.dismiss(None)
        elif key in MOTION_BY_KEY or key in ("tab", "shift+tab"):
            self._list.move(MOTION_BY_KEY.get(key, "down" if key == "tab" else "up"))
        elif sheet is None or self._waiting_for:
            pass
        elif key == "space":
            self._list.read_on()
        elif key == "y" and not self._list.is_read:
            self._notice = "There are commands further on. Space shows them."
        elif key == "y" and self._list.was_seen_by(event.time):
            self._waiting_for = _STARTING
            self._calls.start(lambda dialog: start(self._workspace, dialog, sheet), self._started, self._failed)
        elif key == "enter" and field:
            self._change(sheet, field)
        elif key in ("e", "o") and field and field.name == "commands":
            (self._edit_command if key == "e" else self._switch_old_code)(sheet, field.at)
        self._show()
        return key != "ctrl+q"

    def _started(self, batch: object) -> None:
        if self.is_current:
            self.dismiss(None)

    def _leave_for(self, action: Action | None) -> None:
        """A run of other tasks gets a sheet too, and not the command's form."""
        self.dismiss(OpenRunSheet(action.targets) if isinstance(action, RunPhase) else action)

    def _failed(self, error: GsdError) -> None:
        def closed(action: Action | None) -> None:
            if (action or self._sheet is None) and self.is_current:
                self._leave_for(action)

        self._waiting_for = ""
        self._show()
        self.app.push_screen(ErrorPopup(error, with_keys(error.remedies)), closed)

    def _set(self, sheet: Sheet) -> None:
        self._sheet, self._waiting_for = sheet, ""
        self._show()

    def _answer(self, **answers: Any) -> None:
        if self._sheet:
            self._set(replace(self._sheet, **answers))

    def _change(self, sheet: Sheet, field: Field) -> None:
        match field.name:
            case "agent":
                self._pick_agent(sheet)
            case "model" | "effort":
                self._pick_from_offer(sheet, field.name)
            case "remedies":
                self._leave_for(sheet.remedies[field.at].action)
            case "permit":
                self._pick_permission(sheet)
            case "commands" if sheet.commands[field.at].required:
                self._notice = "The plan's own command has to run. e edits it."
            case "commands":
                self._set_command(sheet, field.at, picked=not sheet.commands[field.at].picked)
            case "questions":
                self._answer_question(sheet, field.at)
            case name if name in SWITCHES:
                self._waiting_for = "Reading the plans…"
                switched: dict[str, Any] = {name: not getattr(sheet, name)}
                self._worker.submit(partial(redrawn, self._workspace, replace(sheet, **switched)), self._set)
            case name:
                self._ask(_NUMBERS[name][0], "", partial(self._set_number, name))

    def _ask(self, title: str, text: str, use: Callable[[str], None], body: str = "", *, long: bool = False) -> None:
        def answered(answer: str | None) -> None:
            if answer:
                use(answer)

        self.app.push_screen(PromptPopup(Prompt(title, body, long, text), asked_for=True), answered)

    def _pick(self, title: str, choices: list[Choice[str]], current: str | None, use: Callable[[str], None]) -> None:
        def picked(value: str | None) -> None:
            if value is not None:
                use(value)

        start_at = next((at for at, choice in enumerate(choices) if choice.value == current), 0)
        self.app.push_screen(Picker(title, choices, start=start_at, typed=len(choices) > 12), picked)

    def _pick_agent(self, sheet: Sheet) -> None:
        def use(name: str) -> None:
            if name:
                self._answer(agent=name, command=None, model="", effort="")
            else:
                title, body = "Which command?", "It runs in a copy of the project, with the brief on stdin."
                self._ask(title, sheet.command or "", lambda text: self._answer(agent=None, command=text), body)

        choices = [*(Choice(agent.name, agent.title) for agent in sheet.agents), Choice("", "A shell command…")]
        if sheet.agents:
            self._pick("Who does the work?", choices, sheet.agent, use)
        else:
            use("")

    def _pick_from_offer(self, sheet: Sheet, name: str) -> None:
        def choose(offer: AgentOffer) -> None:
            self._offers[agent.name], self._waiting_for = offer, ""
            setting: Setting = getattr(offer, name)
            self._notice = "" if setting.choices else f"{agent.title} offers no choice of {name}."
            self._show()
            if setting.choices and self.is_current:
                choices = [Choice("", "The default"), *(Choice(each.value, each.label) for each in setting.choices)]
                self._pick(
                    name.capitalize(), choices, getattr(sheet, name), lambda value: self._answer(**{name: value})
                )

        agent = _agent_of(sheet)
        self._waiting_for = f"Asking {agent.title} what it offers…"
        asked = self._offers.get(agent.name)
        self._worker.submit(lambda: asked or current_offer(agent), choose)

    def _pick_permission(self, sheet: Sheet, current: str | None = None) -> None:
        def switch(kind: str) -> None:
            switched = replace(sheet, permit=tuple(k for k in PERMISSIONS if (k in sheet.permit) != (k == kind)))
            self._set(switched)
            self._pick_permission(switched, kind)

        boxes = [Choice(kind, f"[{'x' if kind in sheet.permit else ' '}] {text}") for kind, text in PERMISSIONS.items()]
        self._pick("Without asking, the agent may", boxes, current, switch)

    def _answer_question(self, sheet: Sheet, at: int) -> None:
        def use(answer: str) -> None:
            self._answer(
                questions=(*sheet.questions[:at], question._replace(answer=answer), *sheet.questions[at + 1 :])
            )

        question = sheet.questions[at]
        if question.kind is QuestionKind.PRECONDITION:
            use("" if question.answer else "It holds.")
        else:
            self._ask(question.title, question.answer, use, question.body)

    def _set_command(self, sheet: Sheet, at: int, **changes: Any) -> None:
        self._answer(commands=(*sheet.commands[:at], sheet.commands[at]._replace(**changes), *sheet.commands[at + 1 :]))

    def _edit_command(self, sheet: Sheet, at: int) -> None:
        def use(text: str) -> None:
            edited = Offer(entry.command, entry.original).edited(text)
            self._set_command(sheet, at, command=edited.command, original=edited.original, picked=True)

        entry = sheet.commands[at]
        self._ask("Edit the command", entry.command.text, use, long=True)

    def _switch_old_code(self, sheet: Sheet, at: int) -> None:
        self._set_command(sheet, at, command=sheet.commands[at].command.with_old_code_switched())

    def _set_number(self, name: str, text: str) -> None:
        kind = _NUMBERS[name][1]
        try:
            number = kind(text.removeprefix("$"))
        except ValueError:
            number = math.nan
        if (name == "jobs") <= number < math.inf:
            self._answer(**{name: number or (0 if kind is int else None)})
        else:
            self._notice = f"“{text}” is no number that fits here."
            self._show()

    def _show(self) -> None:
        sheet = self._sheet
        title = [(" Run  ", "title"), (sheet.title if sheet else "", "bold")]
        self._header.show(lambda width: [[Chip(fit(title, width))]])
        self._list.name_pane("Asked once, for the whole run", self._waiting_for or self._notice)
        if sheet:
            texts = [self._text_of(command) for command in sheet.commands]
            to_read = [
                block for command, text in zip(sheet.commands, texts, strict=True) if command.picked for block in text
            ]
            self._list.set_page(SheetPage(sheet, texts, self._defaults(sheet)), to_read)
        self._show_keys()

    def _text_of(self, command: SheetCommand) -> list[Block]:
        """The same blocks for the same text, so that what has been read stays read. The heading names the source."""
        offer = Offer(replace(command.command, source="", on_old_code=None), command.original)
        return self._texts.get(offer) or self._texts.setdefault(offer, list(command_blocks(offer))[1:])

    def _defaults(self, sheet: Sheet) -> dict[str, str]:
        agent = _agent_of(sheet) if sheet.agent else None
        offer = agent and (self._offers.get(agent.name) or remembered_offer(agent))
        if not (agent and offer):
            # Its models are known only once it has run.
            is_steered = agent and not agent.model and profile_names_a_size(sheet.profile)
            return (
                {"model": f"the agent's own, in the size that the {sheet.profile} profile asks"} if is_steered else {}
            )
        model, effort = default_model_and_effort(agent, offer, sheet.profile)
        return {"model": model or offer.model.current, "effort": effort or offer.effort.current}

    def _show_keys(self) -> None:
        cancel = [] if self._waiting_for == _STARTING else [("escape", "cancel")]
        self._footer.show(partial(footer_rows, list(self._keys()), cancel))

    def _keys(self) -> Iterator[tuple[str, str]]:
        sheet, field = self._sheet, self._list.field
        if sheet is None or field is None or self._waiting_for:
            return
        yield ("y", f"start {counted(len(sheet.tasks), 'task')}") if self._list.is_read else ("space", "read on first")
        if field.name != "commands":
            yield "enter", {"questions": "answer", "remedies": "do that"}.get(field.name, "change")
            return
        entry = sheet.commands[field.at]
        yield from [] if entry.required else [("enter", "leave out" if entry.picked else "pick")]
        yield "e", "edit"
        if entry.command.on_old_code is not None:
            yield "o", "not on the old code" if entry.command.on_old_code else "on the old code too"


def _agent_of(sheet: Sheet) -> Agent:
    return next(agent for agent in sheet.agents if agent.name == sheet.agent)
