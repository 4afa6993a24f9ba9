"""Long external jobs, each recorded by a manifest that names its plan."""

import re
from enum import StrEnum
from typing import NamedTuple

# `/gsd:execute-phase 4`, `$gsd-execute-phase 4` or any other `/word`; `/usr/bin/make` is a program.
_SLASH_COMMAND = r"(?i)\s*(?:[/$]gsd[-:]|/[A-Za-z][\w:-]*(?![\w:./-]))"
_RECONCILES = r"(?i)\s*[/$]gsd[-:](?:execute-phase|resume-work)(?![\w-])"


def is_slash_command(command: str) -> bool:
    """Whether it is meant for a coding agent, and so must never reach a shell."""
    return bool(re.match(_SLASH_COMMAND, command))


def only_reconciles(command: str) -> bool:
    """Whether it re-enters GSD to look at the job again, which we can do ourselves."""
    return not command.strip() or bool(re.match(_RECONCILES, command))


class JobStatus(StrEnum):
    SUBMITTED = "submitted"
    RUNNING = "running"
    FINISHED = "completed-unverified"
    FAILED = "failed"
    CANCELLED = "cancelled"
    TIMEOUT = "timeout"


class Job(NamedTuple):
    """With a `fault` the manifest cannot be acted on; with no `plan_id` too, it might name any plan."""

    path: str
    plan_id: str | None
    status: JobStatus | None = None
    fault: str = ""
    job_id: str = ""
    backend: str = ""
    submitted_at: str = ""
    submit_command: str = ""
    verification_command: str = ""
    resume_command: str = ""
    expected_artifacts: tuple[str, ...] = ()
    terminal_details: str = ""

    @property
    def is_under_way(self) -> bool:
        return not self.fault and self.status in (JobStatus.SUBMITTED, JobStatus.RUNNING)
