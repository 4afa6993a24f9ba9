"""Turning the protocol's partial updates into what the user sees."""

import json
import os
import shlex
from pathlib import Path
from typing import Any

from acp import schema

from gsd_tui.model.agent import AgentUpdate, PermissionRequest, UpdateKind
from gsd_tui.model.text import one_line, printable, shortened
from gsd_tui.store.change import FileEdit, unified_diff

MAX_SHOWN_CHARACTERS = 2_000_000
_MAX_OPEN_CALLS = 32
_MAX_TITLE = 300
_MAX_LAST_MESSAGE = 20_000
_PLAN_MARKS = {"pending": "[ ]", "in_progress": "[>]", "completed": "[x]"}
_PATH_KEYS = ("file_path", "filePath", "filepath", "path", "parentDir", "workdir", "cwd")

_ToolUpdate = schema.ToolCallStart | schema.ToolCallProgress | schema.ToolCallUpdate


class Transcript:
    """Titles and paths are given relative to `cwd`, where the agent works."""

    def __init__(self, cwd: Path) -> None:
        self._prefix = os.path.join(cwd, "")
        self._last: AgentUpdate | None = None
        self._calls: dict[str, schema.ToolCallUpdate] = {}
        self._room = MAX_SHOWN_CHARACTERS
        self._message = ""
        self._message_id: str | None = None

    @property
    def last_message(self) -> str:
        """What the agent has said since its last tool call."""
        return self._message.strip()

    def shown(self, update: object) -> AgentUpdate | None:
        """None for the kinds that we do not show, and for everything once the limit is reached."""
        described = self._described(update)
        if described is None or self._room <= 0 or (described.key and described == self._last):
            return None
        self._last = described
        self._room -= len(described.text) + len(described.key) + 1
        if self._room <= 0:
            return AgentUpdate(UpdateKind.OUTPUT, "\n[The agent goes on, and the rest of its output is left out.]\n")
        return described

    def _described(self, update: object) -> AgentUpdate | None:
        match update:
            case schema.AgentMessageChunk(content=schema.TextContentBlock(text=text), message_id=message_id):
                so_far = self._message if message_id == self._message_id else ""
                self._message, self._message_id = (so_far + printable(text))[-_MAX_LAST_MESSAGE:], message_id
                return AgentUpdate(UpdateKind.MESSAGE, printable(text))
            case schema.AgentThoughtChunk(content=schema.TextContentBlock(text=text)):
                return AgentUpdate(UpdateKind.THOUGHT, printable(text))
            case schema.AgentPlanUpdate(entries=entries):
                lines = (f"{_PLAN_MARKS[entry.status]} {one_line(entry.content)}" for entry in entries)
                return AgentUpdate(UpdateKind.PLAN, "\n".join(lines), key="plan")
            case schema.ToolCallStart() | schema.ToolCallProgress():
                if isinstance(update, schema.ToolCallStart):
                    self._message = ""
                call = self._merged(update)
                return AgentUpdate(
                    UpdateKind.TOOL, self._title(call), f"tool:{call.tool_call_id}", call.status or "pending"
                )
        return None

    def _merged(self, update: _ToolUpdate) -> schema.ToolCallUpdate:
        """All that is known of the call: each update carries only the fields that changed."""
        known = self._calls.pop(update.tool_call_id, None) or schema.ToolCallUpdate(tool_call_id=update.tool_call_id)
        names = ("title", "kind", "status", "content", "locations", "raw_input")
        call = known.model_copy(update={name: value for name in names if (value := getattr(update, name))})
        finished = call.status in ("completed", "failed")
        self._calls[call.tool_call_id] = (
            call.model_copy(update={"content": None, "raw_input": None}) if finished else call
        )
        if len(self._calls) > _MAX_OPEN_CALLS:
            del self._calls[next(iter(self._calls))]
        return call

    def request(self, update: schema.ToolCallUpdate) -> PermissionRequest:
        """`detail` is exact, so whoever shows it has to reveal its invisible characters."""
        call = self._merged(update)
        given: dict[str, Any] = call.raw_input if isinstance(call.raw_input, dict) else {}
        edits = [item for item in call.content or () if isinstance(item, schema.FileEditToolCallContent)]
        paths = [location.path for location in call.locations or ()] + [edit.path for edit in edits]
        paths += [given[key] for key in _PATH_KEYS if isinstance(given.get(key), str)]
        relative = (self._relative(path) for path in paths if path)
        detail = _command(given) or "".join(map(self._diff, edits)) or _anything_else(call)
        return PermissionRequest(self._title(call), call.kind or "other", detail, tuple(dict.fromkeys(relative)))

    def _relative(self, path: str) -> str:
        inside = (path + os.sep).startswith(self._prefix)
        return (path[len(self._prefix) :].lstrip("/") or ".") if inside else path

    def _title(self, call: schema.ToolCallUpdate) -> str:
        title = (call.title or call.kind or "tool").replace(self._prefix, "")
        return shortened(one_line(title[: 2 * _MAX_TITLE]), _MAX_TITLE)

    def _diff(self, edit: schema.FileEditToolCallContent) -> str:
        before = None if edit.old_text is None else edit.old_text.encode(errors="replace")
        return unified_diff(FileEdit(self._relative(edit.path), before, edit.new_text.encode(errors="replace")))


def _command(given: dict[str, Any]) -> str:
    command = given.get("command")
    return shlex.join(map(str, command)) if isinstance(command, list) else str(command or "")


def _anything_else(call: schema.ToolCallUpdate) -> str:
    if call.raw_input:
        return json.dumps(call.raw_input, indent=2, ensure_ascii=False)
    blocks = (item.content for item in call.content or () if isinstance(item, schema.ContentToolCallContent))
    texts = [block.text for block in blocks if isinstance(block, schema.TextContentBlock)]
    return "\n".join([call.title or "", *texts]).strip()
