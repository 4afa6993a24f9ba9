"""What the user asked `do-next-task` for."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from gsd_tui.layouts.json_text import first_fault
from gsd_tui.model.errors import UsageError
from gsd_tui.services.consent import Consent


class Argv(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    task_id: str = Field("auto", min_length=1)
    only: Literal["web", "server", "data", "none"] = "none"
    dry_run: bool = False

    def marker(self, raw: str) -> str:
        return "ARGV " + json.dumps({**self.model_dump(), "raw": raw}, ensure_ascii=False, separators=(",", ":"))


@dataclass(frozen=True)
class Request:
    """The options, named as on the command line. docs/commands.md says what each does."""

    task: str | None = None
    only: str | None = None
    dry_run: bool = False
    raw: str = ""
    audit: bool = False
    yes: bool = False
    confirm: Sequence[str] = ()
    test: Sequence[str] = ()
    attest: str | None = None
    notes_only: bool = False
    prior_work: bool = False
    allow: Sequence[str] = ()
    allow_all: bool = False
    drop: Sequence[str] = ()
    acknowledge: bool = False
    force: bool = False
    commit: bool = False
    agent: str | None = None
    command: str | None = None
    permit: Sequence[str] = ()
    retries: int = 0
    model: str | None = None
    no_suite: bool = False
    whole_phase: bool = False

    def __post_init__(self) -> None:
        if any(text is not None and not text.strip() for text in (self.attest, self.command, *self.test)):
            raise UsageError("--attest, --exec and --test need some text")
        if self.retries < 0:
            raise UsageError("--retries cannot be negative")

    @property
    def consent(self) -> Consent:
        return Consent(self.yes, self.confirm)

    def argv(self) -> Argv:
        text = (self.task or "").strip()
        flags = {"only": self.only, "dry_run": self.dry_run}
        try:
            given = Argv.model_validate_json(text) if text[:1] in ("{", "[") else Argv(task_id=text or "auto")
            return Argv.model_validate(given.model_dump() | {key: value for key, value in flags.items() if value})
        except ValidationError as error:
            hint = 'It takes {"task_id":"<id|auto>","only":"<web|server|data|none>","dry_run":<true|false>}.'
            raise UsageError(f"bad arguments: {first_fault(error)}", hint) from error
