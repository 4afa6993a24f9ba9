"""What we remember of a run between two commands. It lies in our state folder, where no project can write."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel


class Tested(BaseModel):
    """The commands that ran on the contents with this fingerprint, with their results. It backs VERIFY_OK."""

    fingerprint: str = ""
    results: list[tuple[str, str]] = []
    doubts: list[str] = []
    failed: bool = False
    # The end of the log, for an implementer that is to repair the failure.
    tail: str = ""


class RunRecord(BaseModel):
    """A stage is the work up to the next checkpoint, and is numbered by the answers given before it."""

    task_key: str
    started_at: datetime
    implementer: str = "you"
    # The files that the manifest resolved to at the baseline. What the work adds or deletes must not change them.
    manifest: list[str] = []
    only: str = "none"
    files: list[str] = []
    acknowledged: list[str] = []
    answers: list[tuple[str, str]] = []
    waits_at: str = ""
    # The last stage that anyone was given, and the last that an agent's work came back for.
    handed_stage: int | None = None
    agent_stage: int | None = None
    by_hand: bool = False
    # Names the implementer of the last turn together with what the task then said.
    turn_key: str = ""
    # The scratch copy, if there is one, holds a finished turn that is still to be reviewed.
    turn_finished: bool = False
    # What has begun and is not accounted for yet. A later command finds it if this one was killed.
    running: Literal["", "turn", "apply", "tests"] = ""
    strays: list[str] = []
    accepted: list[str] = []
    prior_work: list[str] = []
    # By path, the digest that something other than the implementer left there.
    left_by_tests: dict[str, str] = {}
    left_by_others: dict[str, str] = {}
    tested: Tested | None = None


class Baseline(BaseModel):
    files: dict[str, tuple[str, bool, str]]


class Completion(BaseModel):
    """The last task that was completed, for the key that commits it."""

    task_id: str
    task_key: str
    title: str
    paths: list[str]
