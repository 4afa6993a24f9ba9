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
    job_id: str | int = ""
    backend: str = ""
    submitted_at: str = ""
    submit_command: str = ""
    verification_command: str = ""
    resume_command: str = ""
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
    details = manifest.terminal_details
    return Job(
        path="",
        plan_id=plan_id,
        status=manifest.status,
        job_id=str(manifest.job_id),
        backend=manifest.backend,
        submitted_at=manifest.submitted_at,
        submit_command=manifest.submit_command,
        verification_command=manifest.verification_command,
        resume_command=manifest.resume_command,
        expected_artifacts=tuple(manifest.expected_artifacts),
        terminal_details="" if details is None else json.dumps(details, ensure_ascii=False, indent=2),
    )
