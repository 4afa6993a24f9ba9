"""`async-jobs/<job>.json`. We only ever read it, and what cannot be read fails closed."""

import json
from typing import Any, Literal

from pydantic import BaseModel, Field, StrictStr, ValidationError

from gsd_tui.layouts.json_text import first_fault
from gsd_tui.model.jobs import Job, JobStatus


class _Named(BaseModel):
    plan_id: StrictStr = Field(min_length=1)


class _Manifest(_Named):
    version: Literal["1.0"]
    status: JobStatus
    job_id: str | int | None = None
    backend: str | None = None
    submitted_at: str | None = None
    submit_command: str | None = None
    verification_command: str | None = None
    resume_command: str | None = None
    expected_artifacts: list[str] = []
    terminal_details: Any = None


def job(text: str) -> Job:
    """Its `path` is left for the caller to fill in."""
    data = text.removeprefix("\ufeff").encode("utf-8", "replace")
    try:
        plan_id = _Named.model_validate_json(data).plan_id
    except ValidationError as error:
        return Job("", None, fault=first_fault(error))
    try:
        manifest = _Manifest.model_validate_json(data)
    except ValidationError as error:
        return Job("", plan_id, fault=first_fault(error))
    return Job(
        path="",
        plan_id=plan_id,
        status=manifest.status,
        job_id="" if manifest.job_id is None else str(manifest.job_id),
        backend=manifest.backend or "",
        submitted_at=manifest.submitted_at or "",
        submit_command=manifest.submit_command or "",
        verification_command=manifest.verification_command or "",
        resume_command=manifest.resume_command or "",
        expected_artifacts=tuple(manifest.expected_artifacts),
        terminal_details=_details(manifest.terminal_details),
    )


def _details(value: Any) -> str:
    """A line for each key, since the contract leaves the keys to the producer."""
    if isinstance(value, dict):
        return "\n".join(f"{key}: {inner if isinstance(inner, str) else _json(inner)}" for key, inner in value.items())
    return "" if value is None else value if isinstance(value, str) else _json(value)


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
