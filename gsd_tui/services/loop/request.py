"""What the user asked `do-next-task` or `quick` for."""

import json
from contextlib import suppress
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from gsd_tui.layouts.json_text import first_fault
from gsd_tui.model.actions.loop import QuickTask, RunTask
from gsd_tui.model.errors import UsageError
from gsd_tui.services.runs.audience import Given
from gsd_tui.services.runs.policy import Policy
from gsd_tui.services.workspace import Workspace

Request = RunTask | QuickTask


class Argv(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    task_id: str = Field(default="auto", min_length=1)
    only: Literal["web", "server", "data", "none"] = "none"
    dry_run: bool = False


def _flags(request: RunTask) -> dict[str, object]:
    return {key: value for key, value in {"only": request.only, "dry_run": request.dry_run}.items() if value}


def _is_json(text: str) -> bool:
    return text[:1] in ("{", "[")


def given_argv(request: RunTask) -> dict[str, object]:
    """The values as they were given, since they are printed before they are checked."""
    text, values = (request.task or "").strip(), Argv().model_dump()
    if _is_json(text):
        with suppress(ValueError, AttributeError, RecursionError):
            values |= {key: value for key, value in json.loads(text).items() if key in values}
    elif text:
        values["task_id"] = text
    return values | _flags(request) | {"raw": request.raw}


def checked_argv(request: RunTask) -> Argv:
    if request.whole_phase and (request.attest or request.prior_work):
        raise UsageError("an attestation, or a word on earlier work, speaks for one task and not for a whole phase")
    text = (request.task or "").strip()
    try:
        given = Argv.model_validate_json(text) if _is_json(text) else Argv(task_id=text or "auto")
        return Argv.model_validate(given.model_dump() | _flags(request))
    except ValidationError as error:
        hint = 'It takes {"task_id":"<id|auto>","only":"<web|server|data|none>","dry_run":<true|false>}.'
        raise UsageError(f"bad arguments: {first_fault(error)}", hint) from error


def check_values(request: Request) -> None:
    texts = {"an attestation": [request.attest], "an implementer's command": [request.command], "a test": request.test}
    for what, given in texts.items():
        if any(text is not None and not text.strip() for text in given):
            raise UsageError(f"{what} needs some text")
    if request.retries < 0:
        raise UsageError("the number of retries cannot be negative")


def policy_of(workspace: Workspace, request: Request, only: str = "none") -> Policy:
    return Policy(
        agent=request.agent,
        command=request.command,
        model=request.model,
        profile=workspace.layout.tasks.settings(workspace.files).model_profile,
        permit=tuple(request.permit),
        retries=request.retries,
        commit=request.commit,
        suite=not request.no_suite,
        only=only,
        test=tuple(request.test),
        yes=request.yes,
    )


def given_by(request: Request) -> Given:
    return Given(
        attest=request.attest,
        allow=request.allow,
        allow_all=request.allow_all,
        drop=request.drop,
        confirm=request.confirm,
        notes_only=request.notes_only,
        prior_work=request.prior_work,
        go_on=isinstance(request, RunTask) and request.go_on,
        by_hand=not (request.agent or request.command),
    )
