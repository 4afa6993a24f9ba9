"""The run sheet as rows. A row that can be changed carries the name of its field."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from gsd_tui.model.run import QuestionKind
from gsd_tui.model.sheet import OTHER_PERMISSIONS, USUAL_PERMISSIONS, Sheet, SheetCommand, SheetQuestion
from gsd_tui.model.text import counted, one_line, revealed
from gsd_tui.services.consent import ALSO_ON_OLD_CODE
from gsd_tui.ui.draw.blocks import Block, gap, paragraph, plain_lines, row, section, with_code
from gsd_tui.ui.draw.lines import Span

PERMISSIONS = USUAL_PERMISSIONS | OTHER_PERMISSIONS
SWITCHES = {
    "commit": "Commit each task by itself",
    "suite": "Also run the project's whole test suite",
    "review": "Hold every task until I have read its diff",
}
_LABEL_WIDTH = 14
_MOST_NAMED = 2
_INDENT = [("    ", "")]


class Field(NamedTuple):
    """`name` is an attribute of the Sheet. `at` is the index in it, for a command, a question or a remedy."""

    name: str
    at: int = 0


class SheetPage:
    """`texts` holds each command's blocks, and `defaults` the model and effort that run while none is chosen."""

    def __init__(self, sheet: Sheet, texts: Sequence[Sequence[Block]], defaults: Mapping[str, str]) -> None:
        self._sheet = sheet
        self._fields: dict[Block, Field] = {}
        self.blocks = [
            *section(counted(len(sheet.tasks), "task"), self._tasks())[1:],
            *section("Before you start", self._warnings()),
            *section("Who does the work", self._implementer(defaults)),
            *section("Questions", (b for pair in enumerate(sheet.questions) for b in self._question(*pair))),
            *section("Commands", self._commands(texts), [("they run with your rights", "muted")] * bool(texts)),
            *section("Limits and landing", self._limits()),
        ]
        self.fields = {at: self._fields[block] for at, block in enumerate(self.blocks) if block in self._fields}

    def _field(self, field: Field, block: Block) -> Block:
        block.key = f"\0{field.name} {field.at}"
        self._fields[block] = field
        return block

    def _setting(self, name: str, label: str, value: str, default: str = "") -> Block:
        shown = (value, "bold") if value else (default, "")
        return self._field(Field(name), paragraph(shown, first=[(f"{label:<{_LABEL_WIDTH}}", "muted")]))

    def _tasks(self) -> Iterator[Block]:
        sheet = self._sheet
        for task in sheet.tasks:
            named = ", ".join(task.after) if len(task.after) <= _MOST_NAMED else counted(len(task.after), "other")
            after = [(f" after {named}", "muted")] if task.after else []
            yield row([("● ", "active"), (f"{task.id} ", "bold"), *with_code(task.title)], after)
        left_out = [*sheet.left_out, *((task, "it is under way") for task in sheet.under_way)]
        yield from (
            paragraph((f"{task} is left out: {why}", "muted"), first=[("– ", "muted")]) for task, why in left_out
        )

        for at, remedy in enumerate(sheet.remedies):
            yield self._field(
                Field("remedies", at), paragraph((f"Instead: {remedy.label}", ""), first=[("→ ", "active")])
            )

    def _warnings(self) -> Iterator[Block]:
        patterns = (f"{found.name}: {found.description} {found.prevention}" for found in self._sheet.anti_patterns)
        return (
            paragraph(*with_code(text, "warn"), first=[("⚠ ", "warn")]) for text in (*self._sheet.warnings, *patterns)
        )

    def _implementer(self, defaults: Mapping[str, str]) -> Iterator[Block]:
        sheet = self._sheet
        title = next((agent.title for agent in sheet.agents if agent.name == sheet.agent), "")
        who = revealed(sheet.command) if sheet.command else title
        yield self._setting("agent", "Command" if sheet.command else "Agent", who, "none is installed; name a command")
        if sheet.agent:
            yield self._setting("model", "Model", sheet.model, defaults.get("model") or "the agent's own")
            yield self._setting("effort", "Effort", sheet.effort, defaults.get("effort") or "the agent's own")
            allowed = ", ".join(PERMISSIONS.get(kind, kind) for kind in sheet.permit)
            yield self._setting(
                "permit", "It may", "", f"{allowed}; anything else waits for you" if allowed else "only ask"
            )

    def _question(self, at: int, question: SheetQuestion) -> Iterator[Block]:
        title = [(f"{question.task} ", "bold"), *with_code(question.title)]
        yield self._field(Field("questions", at), paragraph(*title, first=[_box(bool(question.answer))]))
        yield from plain_lines(question.body, "muted", _INDENT)
        if not question.answer:
            lead = "Tick it if it holds, or" if question.kind is QuestionKind.PRECONDITION else "Unanswered:"
            yield paragraph((f"{lead} {question.task} will wait for you there.", "warn"), first=_INDENT)
        elif question.kind is not QuestionKind.PRECONDITION:
            yield paragraph((one_line(question.answer), "good"), first=_INDENT)

    def _commands(self, texts: Sequence[Sequence[Block]]) -> Iterator[Block]:
        commands = self._sheet.commands
        for at, (command, text) in enumerate(zip(commands, texts, strict=True)):
            yield from (
                self._field(Field("commands", at), paragraph(*_heading(command), first=[_box(command.picked)])),
                *text,
            )
        if any(command.picked and command.command.on_old_code for command in commands):
            yield from (gap(), paragraph((ALSO_ON_OLD_CODE, "muted")))

    def _limits(self) -> Iterator[Block]:
        sheet = self._sheet
        yield self._setting("jobs", "At once", counted(sheet.jobs, "task"))
        yield self._setting("retries", "Retries", str(sheet.retries))
        yield self._setting("max_cost", "Stop at cost", f"${sheet.max_cost:g}" if sheet.max_cost else "", "no limit")
        yield self._setting(
            "max_minutes", "Stop after", f"{sheet.max_minutes:g} min" if sheet.max_minutes else "", "no limit"
        )
        for name, label in SWITCHES.items():
            yield self._field(Field(name), paragraph((label, ""), first=[_box(getattr(sheet, name))]))


def _box(is_ticked: bool) -> Span:
    return ("[x] ", "good") if is_ticked else ("[ ] ", "muted")


def _heading(command: SheetCommand) -> Iterator[Span]:
    yield command.command.purpose.capitalize(), "bold"
    tasks = ", ".join(command.tasks) if len(command.tasks) <= _MOST_NAMED else counted(len(command.tasks), "task")
    yield f"  {tasks}" * bool(tasks), "muted"
    yield f"  from {revealed(command.command.source)}", "muted"
    if not command.picked:
        yield (
            ("  quoted in the plan; not run", "muted") if command.optional else ("  a task that needs it waits", "warn")
        )
    elif command.command.on_old_code is False:
        yield "  not on the old code", "warn"
