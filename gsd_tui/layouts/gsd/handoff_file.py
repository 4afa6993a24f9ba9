"""HANDOFF.json. Models write it and no code of GSD's checks it, so any key may be absent or hold any kind of value."""

import json
from collections.abc import Mapping
from typing import Any

from gsd_tui.markdown.frontmatter import flattened
from gsd_tui.model.errors import UnreadableFile

# What a new file holds, in the order of GSD's template.
_BLANK: Mapping[str, Any] = {
    "version": "1.0",
    "timestamp": None,
    "status": "paused",
    **dict.fromkeys(("phase", "phase_name", "phase_dir", "plan", "task", "total_tasks")),
    **dict.fromkeys(("completed_tasks", "remaining_tasks", "blockers", "human_actions_pending", "decisions"), ()),
    **dict.fromkeys(("async_jobs", "uncommitted_files"), ()),
    "next_action": None,
    "context_notes": "",
}


class HandoffFile:
    """Each value as a text, and each list as sentences. Keys that it does not know are kept."""

    def __init__(self, keys: Mapping[str, Any] = _BLANK) -> None:
        self.keys = keys
        self.timestamp = self._text("timestamp")
        self.status = self._text("status")
        self.phase = self._text("phase") or None
        self.phase_name = self._text("phase_name")
        self.phase_dir = self._text("phase_dir")
        self.workstream = self._text("workstream")
        self.action = " ".join(self._sentences("next_action"))
        self.notes = self._text("context_notes")
        self.completed = self._sentences("completed_tasks", "name")
        self.remaining = self._sentences("remaining_tasks", "name", "progress")
        self.blockers = self._sentences("blockers", "description", "workaround")
        self.human_actions = self._sentences("human_actions_pending", "action", "context")
        self.decisions = self._sentences("decisions", "decision", "rationale")
        self.uncommitted_files = self._sentences("uncommitted_files")

    def updated(self, **keys: Any) -> "HandoffFile":
        return HandoffFile({**_BLANK, **self.keys, **keys})

    def as_json(self) -> str:
        return json.dumps(self.keys, indent=2, ensure_ascii=False) + "\n"

    def _text(self, key: str) -> str:
        value = self.keys.get(key)
        return "" if value is None else flattened(value)

    def _sentences(self, key: str, *parts: str) -> list[str]:
        """An entry that is an object gives the values of `parts`, or all that it holds if it has none of them."""
        value = self.keys.get(key) or []
        return [
            " — ".join(flattened(entry[part]) for part in parts if isinstance(entry, dict) and entry.get(part))
            or flattened(entry)
            for entry in (value if isinstance(value, list | tuple) else [value])
        ]


def read_handoff(text: str, path: str) -> HandoffFile:
    hint = "Repair the file and try again."
    try:
        keys = json.loads(text.removeprefix("\ufeff"))
        if isinstance(keys, dict):
            return HandoffFile(keys)
    except (ValueError, RecursionError) as error:
        raise UnreadableFile(path, f"is not valid JSON: {error}", hint) from error
    raise UnreadableFile(path, "holds no JSON object", hint)
