"""A run's event file: one JSON object a line, which the run's owner appends and anyone may follow."""

import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gsd_tui.model.agent import AgentUpdate
from gsd_tui.model.run_events import Happening, Printed, RunEvent
from gsd_tui.services.run_index import run_folder
from gsd_tui.services.runs.tagged import tagged, untagged

EVENT_FILE = "events.jsonl"
# Past this size the file takes no more output, which a command or an agent may print without end.
MAX_OUTPUT_BYTES = 32 << 20


class Cursor(NamedTuple):
    """How far a follower has read. The first line holds a time, so it tells one run of a task from the next."""

    first_line: bytes = b""
    offset: int = 0


def append_event(folder: Path, event: RunEvent) -> None:
    """A full disk costs the transcript some lines, and is reported by the next write that matters."""
    # The line break leads, so that half a line from a killed writer does not spoil the next one.
    line = "\n" + json.dumps({"task": event.task, "at": event.at, **tagged(event.what)}) + "\n"
    with suppress(OSError), open(folder / EVENT_FILE, "ab") as file:
        if file.tell() < MAX_OUTPUT_BYTES or not isinstance(event.what, Printed | AgentUpdate):
            file.write(line.encode())


def events_since(root: Path, key: str, cursor: Cursor | None = None) -> tuple[list[RunEvent], Cursor]:
    """It starts over when the task has a new run."""
    try:
        with open(run_folder(root, key) / EVENT_FILE, "rb") as file:
            first_line = file.readline() + file.readline()
            offset = file.seek(cursor.offset if cursor and cursor.first_line == first_line else 0)
            data = file.read()
    except OSError:
        return [], Cursor()
    whole = data[: data.rfind(b"\n") + 1]
    events = []
    for line in filter(None, whole.splitlines()):
        with suppress(LookupError, ValueError):
            stored = json.loads(line)
            events.append(RunEvent(stored["task"], stored["at"], untagged(stored, Happening)))
    return events, Cursor(first_line, offset + len(whole))
