"""A run's folder: owning it, reading its record, and removing it."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import filelock

from gsd_tui.model.errors import GsdError, SpecGap
from gsd_tui.runners.isolation.copying import remove_tree
from gsd_tui.runners.isolation.places import remove_trees
from gsd_tui.services.run_index import OWNER_LOCK, RUN_FILE, SUMMARY_FILE, runs_folder, signal_change
from gsd_tui.services.runs.record import RunRecord
from gsd_tui.store import records
from gsd_tui.store.disk import remove_file
from gsd_tui.store.state import make_private_folder, writing

TEST_LOG_FILE = "test.log"
# Each holds a `Work`: what landed, what of a copy's work is in the project too, and the copy before its last turn.
LANDED_WORK, WORK_IN_PROJECT, WORK_BEFORE_TURN = "landed.json", "in-project.json", "before-turn.json"
_RESERVE, _RESERVE_BYTES = "reserve", 256 * 1024
# Whoever lists the runs takes a run's lock for a moment, to see whether it has an owner.
_OWNING_SECONDS = 2


class RunOwned(SpecGap):
    def __init__(self, task: str) -> None:
        super().__init__(f"another gsd-tui is working on {task}", "Try again once that run has stopped or waits.")


@contextmanager
def owning(folder: Path, task: str) -> Iterator[None]:
    """The system releases the lock when its holder dies."""
    with ExitStack() as held:
        with writing(folder):
            make_private_folder(folder)
            try:
                held.enter_context(filelock.FileLock(folder / OWNER_LOCK, timeout=_OWNING_SECONDS))
            except filelock.Timeout as error:
                raise RunOwned(task) from error
        yield


def test_lock(root: Path) -> filelock.BaseFileLock:
    """Whoever runs the project's tests holds it, since they share ports and databases."""
    make_private_folder(runs_folder(root))
    return filelock.FileLock(runs_folder(root) / ".testing.lock")


def keep_reserve(folder: Path) -> None:
    """Room that a full disk gets back, so that the run can still say what happened to it."""
    with suppress(OSError):
        if not (folder / _RESERVE).exists():
            (folder / _RESERVE).write_bytes(os.urandom(_RESERVE_BYTES))


def free_reserve(folder: Path) -> None:
    remove_file(folder / _RESERVE)


def is_format_1(folder: Path) -> bool:
    with suppress(OSError, ValueError, AttributeError):
        return bool(json.loads((folder / RUN_FILE).read_bytes()).get("format", 1) == 1)
    return False


def load_record(folder: Path) -> RunRecord | None:
    """None also for a run of format 1, which its next owner migrates."""
    return None if is_format_1(folder) else records.load(folder / RUN_FILE, RunRecord)


def other_records(root: Path, folder: Path, since: float) -> list[RunRecord]:
    """The runs that are under way, and those that ended after a time."""
    found = []
    for path in runs_folder(root).glob(f"[!.]*/{RUN_FILE}"):
        with suppress(OSError, GsdError):
            is_recent = path.stat().st_mtime >= since
            may_matter = path.parent != folder and (is_recent or (path.parent / "trees").exists())
            if may_matter and (record := load_record(path.parent)):
                found.append(record)
    return found


def clear_folder(folder: Path) -> None:
    """Call it as the owner. The lock's file stays, since another process may be waiting on it."""
    with writing(folder):
        # The record goes first: without its trees it would describe a run that cannot go on.
        for name in (RUN_FILE, SUMMARY_FILE):
            remove_file(folder / name)
        remove_trees(folder)
        for path in folder.iterdir():
            if path.name != OWNER_LOCK and not path.name.startswith("."):
                remove_tree(path)
    signal_change(folder.parent)


def aside_folder(root: Path, task: str) -> Path:
    """A new place for work that a run lets go of. It outlives the run."""
    name = "".join(letter if letter.isalnum() else "-" for letter in task)
    return runs_folder(root).with_name("set-aside") / f"{name}-{time.time_ns()}"
