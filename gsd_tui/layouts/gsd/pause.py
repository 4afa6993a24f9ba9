"""All of HANDOFF.json, to pause and resume with. No code of GSD's validates it, so every field may be absent."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, JsonValue

from gsd_tui.layouts.json_text import validated
from gsd_tui.markdown.frontmatter import flattened

Entries = Annotated[
    list[JsonValue], BeforeValidator(lambda value: value if isinstance(value, list) else [value] if value else [])
]


class Pause(BaseModel):
    """Models write these files, so an entry may be an object or a sentence. Unknown keys are kept."""

    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True)

    version: str | None = "1.0"
    timestamp: str | None = None
    status: str | None = "paused"
    phase: str | None = None
    phase_name: str | None = None
    phase_dir: str | None = None
    plan: JsonValue = None
    task: JsonValue = None
    total_tasks: JsonValue = None
    completed_tasks: Entries = Field(default_factory=list)
    remaining_tasks: Entries = Field(default_factory=list)
    blockers: Entries = Field(default_factory=list)
    human_actions_pending: Entries = Field(default_factory=list)
    decisions: Entries = Field(default_factory=list)
    async_jobs: Entries = Field(default_factory=list)
    uncommitted_files: Entries = Field(default_factory=list)
    next_action: str | list[str] | None = None
    context_notes: JsonValue = ""

    @property
    def action(self) -> str:
        return " ".join(self.next_action) if isinstance(self.next_action, list) else self.next_action or ""

    @property
    def notes(self) -> str:
        return flattened(self.context_notes or "")

    @property
    def completed(self) -> list[str]:
        return worded(self.completed_tasks, "name")

    @property
    def remaining(self) -> list[str]:
        return worded(self.remaining_tasks, "name", "progress")


def worded(entries: list[JsonValue], *keys: str) -> list[str]:
    """Each entry as a sentence: the values of these keys, or all that it holds if it has none of them."""
    return [
        " — ".join(flattened(entry[key]) for key in keys if isinstance(entry, dict) and entry.get(key))
        or flattened(entry)
        for entry in entries
    ]


def read_pause(text: str, path: str) -> Pause:
    return validated(Pause, text, path)
