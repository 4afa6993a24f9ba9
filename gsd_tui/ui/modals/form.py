"""The form of any command, built from its parameters."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from textual import events
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Checkbox, Input, Label, Select, TextArea

from gsd_tui.commands.spec import Command, Param, ParamKind
from gsd_tui.ui.modals.popup import Popup
from gsd_tui.ui.modals.prompt import text_field
from gsd_tui.ui.panes.bar import Chip, key_chip
from gsd_tui.ui.panes.canvas import literal
from gsd_tui.ui.panes.fields import line_field
from gsd_tui.ui.worker import caught_up


class Form(Popup[dict[str, Any]]):
    """Answers with a value for each of `params`. `fault` is why the last try failed."""

    def __init__(self, command: Command, params: Sequence[Param], values: Mapping[str, Any], fault: str = "") -> None:
        self._fields = {param: _field(param, values.get(param.name, param.unset)) for param in params}
        rows = [widget for param, field in self._fields.items() for widget in (*_label(param), field)]
        about = Label(literal(command.help), classes="about")
        super().__init__(command.title, VerticalScroll(about, *rows, can_focus=False))
        self.set_class(len(params) > 4, "-long")
        self._fault = fault

    def on_mount(self) -> None:
        """At the first field that the selection has not filled in."""
        filled_in = (ParamKind.PHASE, ParamKind.TASK)
        open_fields = (field for param, field in self._fields.items() if not (param.kind in filled_in and _text(field)))
        self.set_focus(next(open_fields, None) or next(iter(self._fields.values())))

    def on_descendant_focus(self) -> None:
        self.show_keys()

    def keys(self) -> Iterator[Chip]:
        yield from [Chip([(f" {self._fault}", "bold bad"), (" ", "")])] if self._fault else []
        yield key_chip("ctrl+s" if isinstance(self.focused, TextArea) else "enter", "run")
        yield from [key_chip("space", "change")] if isinstance(self.focused, Checkbox | Select) else []
        yield from [key_chip("tab", "next field")] if len(self._fields) > 1 else []
        yield key_chip("escape", "cancel")

    async def press(self, event: events.Key) -> bool:
        is_choosing = any(isinstance(field, Select) and field.expanded for field in self._fields.values())
        return not is_choosing and await super().press(event)

    async def take(self, key: str) -> bool:
        if key == "tab":
            self.focus_next()
        elif key == "shift+tab":
            self.focus_previous()
        elif key == "ctrl+s" or (key == "enter" and not isinstance(self.focused, TextArea)):
            for field in self._fields.values():
                await caught_up(field)
            self._submit()
        else:
            return False
        return True

    def _submit(self) -> None:
        values = {}
        for param, field in self._fields.items():
            text = _text(field)
            self._fault = _fault_in(param, text)
            if self._fault:
                self.set_focus(field)
                self.show_keys()
                return
            values[param.name] = field.value if isinstance(field, Checkbox) else _value(param, text)
        self.dismiss(values)


class _Switch(Checkbox):
    """Textual's own shows a cross either way, and only its colour tells which."""

    def render(self) -> Content:
        return Content("[x] " if self.value else "[ ] ") + self.label


def _name(param: Param) -> str:
    return (
        param.spelling.lstrip("-").replace("_", " ").replace("-", " ").capitalize()
        if param.spelling != "N"
        else "Phase"
    )


def _label(param: Param) -> list[Widget]:
    if param.kind is ParamKind.FLAG:
        return []
    notes = (param.help, "one on each line" * (param.kind is ParamKind.MANY), "required" * param.required)
    text = literal(_name(param)).stylize("bold") + literal("  " + "; ".join(filter(None, notes))).stylize("dim")
    return [Label(text)]


def _field(param: Param, value: Any) -> Widget:
    if param.kind is ParamKind.FLAG:
        return _Switch(literal(param.help), bool(value), compact=True)
    if param.kind in (ParamKind.LONG_TEXT, ParamKind.MANY):
        field = text_field("\n".join(value) if param.kind is ParamKind.MANY else value or "")
        field.set_class(param.kind is ParamKind.MANY, "-list")
        return field
    if param.choices:
        options = [(literal(choice), choice) for choice in param.choices]
        return Select(options, prompt="none", value=value if value in param.choices else Select.NULL, compact=True)
    return line_field("" if value is None else str(value))


def _text(field: Widget) -> str:
    if isinstance(field, Select):
        return "" if field.is_blank() else str(field.value)
    return (field.value if isinstance(field, Input) else field.text if isinstance(field, TextArea) else "").strip()


def _fault_in(param: Param, text: str) -> str:
    if param.required and not text:
        return f"{_name(param)} is required."
    is_number = text.isdecimal() and len(text) < 10
    return (
        f"{_name(param)} must be a whole number." if param.kind is ParamKind.NUMBER and text and not is_number else ""
    )


def _value(param: Param, text: str) -> object:
    if param.kind is ParamKind.MANY:
        return [line.strip() for line in text.splitlines() if line.strip()]
    if not text:
        return param.unset
    return int(text) if param.kind is ParamKind.NUMBER else text
