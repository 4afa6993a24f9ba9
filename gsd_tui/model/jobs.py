"""Long external jobs, each recorded by a manifest that names its plan."""

from dataclasses import dataclass
from enum import StrEnum


class JobStatus(StrEnum):
    SUBMITTED = "submitted"
    RUNNING = "running"
    FINISHED = "completed-unverified"
    FAILED = "failed"
    CANCELLED = "cancelled"
    TIMEOUT = "timeout"


@dataclass(frozen=True, slots=True)
class Job:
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
