"""The files of a run of format 1."""

from datetime import datetime
from pathlib import Path

from pydantic import BaseModel

from gsd_tui.model.run import OWNER
from gsd_tui.services.run_index import RUN_FILE
from gsd_tui.services.runs.folder import is_format_1
from gsd_tui.store import records


class _Tested(BaseModel, defer_build=True):
    failed: bool = False
    tail: str = ""


class ReleasedRecord(BaseModel, defer_build=True):
    started_at: datetime
    implementer: str = OWNER
    manifest: list[str] = []
    only: str = "none"
    files: list[str] = []
    acknowledged: list[str] = []
    answers: list[tuple[str, str]] = []
    waits_at: str = ""
    handed_stage: int | None = None
    agent_stage: int | None = None
    turn_key: str = ""
    turn_finished: bool = False
    running: str = ""
    strays: list[str] = []
    accepted: list[str] = []
    prior_work: list[str] = []
    left_by_tests: dict[str, str] = {}
    left_by_others: dict[str, str] = {}
    tested: _Tested | None = None


class ReleasedBaseline(BaseModel, defer_build=True):
    files: dict[str, tuple[str, bool, str]]


def released_record(folder: Path) -> ReleasedRecord | None:
    return records.load(folder / RUN_FILE, ReleasedRecord) if is_format_1(folder) else None


def released_files(folder: Path) -> tuple[tuple[str, ...], str, tuple[str, ...]]:
    """The manifest, the surface and the files that they resolved to. Empty unless the run is of format 1."""
    old = released_record(folder)
    return (tuple(old.manifest), old.only, tuple(old.files)) if old else ((), "", ())


def released_acknowledgements(folder: Path) -> list[str]:
    return old.acknowledged if (old := released_record(folder)) else []
