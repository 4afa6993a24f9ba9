"""`todo add`, `todo list` and `todo done`: small things to do that belong to no phase."""

import posixpath
from functools import partial

from gsd_tui.model.actions import ASK, Remedy
from gsd_tui.model.actions.lifecycle import AddTodo, FinishTodo, ListTodos
from gsd_tui.model.artifact import Artifact
from gsd_tui.model.errors import SpecGap, UsageError
from gsd_tui.model.text import counted, shortened
from gsd_tui.services.consent import write_as_told
from gsd_tui.services.dialog import NO, Data, Dialog, Hint, Line, Option, Question, Report
from gsd_tui.services.lifecycle import typed_input
from gsd_tui.services.workspace import Workspace

_LIST = Remedy("list the todos", ListTodos(), "l")


def add_todo(workspace: Workspace, dialog: Dialog, action: AddTodo) -> None:
    text, area = (
        typed_input.free_text(action.text, "the todo"),
        typed_input.short_text(action.area, "the area") or "general",
    )
    if not text:
        raise UsageError("the todo is empty", "Say in a few words what is to be done.")
    lifecycle = workspace.layout.lifecycle
    path = write_as_told(
        workspace, dialog, "add a todo", lambda change: lifecycle.add_todo(change, text, area, action.severity)
    )
    dialog.emit(Line(f"Added {path}", path, tone="good"))


def list_todos(workspace: Workspace, dialog: Dialog, action: ListTodos) -> None:
    todos = list(enumerate(_pending(workspace), 1))
    if action.as_json:
        listed = [{"number": at, "name": _name(todo), "title": todo.title, "path": todo.path} for at, todo in todos]
        dialog.emit(Data({"schema": 1, "todos": listed}))
    elif todos:
        width = len(str(len(todos)))
        dialog.emit(Report("Todos", [Line(f"{at:>{width}}  {todo.title}", todo.path) for at, todo in todos]))
    else:
        dialog.emit(Report("Todos", [Line("No todos are open.")]))
        dialog.emit(Hint("A todo is a small thing that belongs to no phase.", [Remedy("add one", AddTodo(ASK), "a")]))


def finish_todo(workspace: Workspace, dialog: Dialog, action: FinishTodo) -> None:
    todo, lifecycle = _meant(_pending(workspace), action.todo.strip()), workspace.layout.lifecycle
    path = write_as_told(workspace, dialog, _label(todo), lambda change: lifecycle.finish_todo(change, todo.path))
    dialog.emit(Line(f"Done: {todo.title}", path, tone="good"))


def offer_to_finish(workspace: Workspace, dialog: Dialog, quick_task: str) -> None:
    """For a quick task that has landed, given by its text. One that was made from a todo names its file."""
    for todo in (todo for todo in _pending(workspace) if todo.path in quick_task):
        question = Question("Mark the todo done?", todo.title, (Option("y", "Mark it done"), NO))
        if dialog.attended and dialog.choose(question) == "y":
            path = workspace.commit(_label(todo), partial(workspace.layout.lifecycle.finish_todo, path=todo.path))
            dialog.emit(Line(f"Done: {todo.title}", path, tone="good"))
        else:
            remedy = Remedy("mark it done", FinishTodo(todo.path), "d")
            dialog.emit(Hint(f"The todo is still open: {todo.title}", [remedy]))


def _label(todo: Artifact) -> str:
    return f"finish the todo {shortened(todo.title, 60)}"


def _pending(workspace: Workspace) -> list[Artifact]:
    """By name, which starts with the day."""
    return sorted(
        (found for found in workspace.project().artifacts if found.kind == "todo" and found.findings), key=_name
    )


def _name(todo: Artifact) -> str:
    return posixpath.basename(todo.path).removesuffix(".md")


def _meant(todos: list[Artifact], typed: str) -> Artifact:
    """By its number in the list, its file, its whole title, or words that only it has."""
    words = typed.casefold().split()
    found = [
        todo for at, todo in enumerate(todos, 1) if typed in (str(at), todo.path, _name(todo), f"{_name(todo)}.md")
    ]
    found = found or [todo for todo in todos if todo.title.casefold().split() == words]
    # A number that is not in the list must not pick a todo that happens to mention it.
    if not found and words and not typed.isdecimal():
        found = [todo for todo in todos if all(word in f"{todo.title} {_name(todo)}".casefold() for word in words)]
    if not found:
        raise SpecGap(f'no open todo matches "{shortened(typed, 60)}"', "", _LIST)
    if len(found) > 1:
        titles = "\n".join(f"{todos.index(todo) + 1}  {todo.title}" for todo in found[:10])
        raise UsageError(f'{counted(len(found), "todo")} match "{shortened(typed, 60)}"', f"Give its number:\n{titles}")
    return found[0]
