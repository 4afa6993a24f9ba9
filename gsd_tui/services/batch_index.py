"""The batches of a project, read without loading the scheduler. Each is a folder in our state folder."""

import json
from contextlib import suppress
from pathlib import Path

from gsd_tui.model.batch import Batch, BatchState, BatchTask, LeftOut
from gsd_tui.services.run_index import is_owned, runs_folder, signal_change
from gsd_tui.store.state import state_folder, write_atomically

_FILE = "batch.json"
# What a process that is about to start will take up.
NEXT_FILE = "next.json"
_FORMAT = 1


def batches_folder(root: Path) -> Path:
    return state_folder(root) / "batches"


def read_batches(root: Path) -> list[Batch]:
    """The one that started last comes last. One that cannot be read is left alone: its runs stand without it."""
    found = []
    for path in batches_folder(root).glob(f"*/{_FILE}"):
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            found.append(read_batch(path.parent))
    return sorted(found, key=lambda batch: batch.started_at)


def read_batch(folder: Path) -> Batch:
    batch = stored_batch(folder)
    # It may have ended between the two looks, so the file is read once more.
    if batch.is_running and not is_owned(folder) and (batch := stored_batch(folder)).is_running:
        remark = "The run was interrupted."
        message = f"{batch.title}: {remark}"
        return batch._replace(state=BatchState.INTERRUPTED, message=message, remark=remark, ended_at=batch.started_at)
    return batch


def stored_batch(folder: Path, name: str = _FILE) -> Batch:
    fields = json.loads((folder / name).read_bytes())
    if fields.pop("format") != _FORMAT:
        raise ValueError("another format")
    batch = Batch(**fields)
    tasks = (BatchTask(*task) for task in batch.tasks)
    return batch._replace(
        tasks=tuple(task._replace(after=tuple(task.after), files=tuple(task.files)) for task in tasks),
        left_out=tuple(LeftOut(*task) for task in batch.left_out),
        state=BatchState(batch.state),
    )


def save_batch(root: Path, batch: Batch, name: str = _FILE) -> None:
    fields = {"format": _FORMAT, **batch._asdict()}
    write_atomically(batches_folder(root) / batch.id / name, json.dumps(fields).encode())
    signal_change(runs_folder(root))
