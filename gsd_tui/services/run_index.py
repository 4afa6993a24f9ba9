"""Which tasks have a run under way. That is kept in our state folder, since GSD has no such mark."""

import hashlib
from pathlib import Path
from typing import NamedTuple

from gsd_tui.model.errors import GsdError
from gsd_tui.model.project import Problem
from gsd_tui.store.files import encode
from gsd_tui.store.state import state_folder

RUN_FILE = "run.json"


class RunIndex(NamedTuple):
    """By task key. `checkpoints` holds the question at which a run waits."""

    started: frozenset[str]
    checkpoints: dict[str, str]
    problems: tuple[Problem, ...] = ()


def runs_folder(root: Path) -> Path:
    return state_folder(root) / "runs"


def run_folder(root: Path, task_key: str) -> Path:
    return runs_folder(root) / hashlib.sha256(encode(task_key)).hexdigest()[:16]


def read_run_index(root: Path) -> RunIndex:
    paths = sorted(runs_folder(root).glob(f"*/{RUN_FILE}"))
    if not paths:
        return RunIndex(frozenset(), {})
    from gsd_tui.services.loop.record import RunRecord
    from gsd_tui.store.records import load

    records, problems = [], []
    for path in paths:
        try:
            if record := load(path, RunRecord):
                records.append(record)
        except GsdError as error:
            problems.append(Problem(str(path), 1, f"{error.message}. {error.hint}"))
    waiting = {record.task_key: record.waits_at for record in records if record.waits_at}
    return RunIndex(frozenset(record.task_key for record in records), waiting, tuple(problems))
