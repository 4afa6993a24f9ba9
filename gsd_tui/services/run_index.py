"""The latest run of each task, read without loading the engine. Runs are kept in our state folder."""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from gsd_tui.model.project import Problem
from gsd_tui.model.run_summary import OWNER, QuestionKind, RunState, RunSummary
from gsd_tui.store.files import encode
from gsd_tui.store.state import state_folder

RUN_FILE, SUMMARY_FILE, OWNER_LOCK = "run.json", "summary.json", "owner.lock"
SUMMARY_FORMAT = 2
# Beside the runs. It is written whenever one of them is saved or removed, so that a follower need watch only it.
CHANGE_SIGNAL = "changed"
_ASKING_LOCK = ".asking.lock"
_ASKING_SECONDS = 2


class RunIndex(NamedTuple):
    """`runs` is by task key."""

    runs: dict[str, RunSummary]
    problems: tuple[Problem, ...] = ()

    @property
    def started(self) -> frozenset[str]:
        """The keys of the tasks whose work has begun and has not landed."""
        return frozenset(
            key for key, run in self.runs.items() if run.state is not RunState.LANDED and not _is_untouched(run)
        )


def _is_untouched(run: RunSummary) -> bool:
    not_begun = run.state in (RunState.QUEUED, RunState.STOPPED) and run.implementer != OWNER and not run.attempts
    return not_begun or run.discarded


def runs_folder(root: Path) -> Path:
    return state_folder(root) / "runs"


def run_folder(root: Path, task_key: str) -> Path:
    return runs_folder(root) / hashlib.sha256(encode(task_key)).hexdigest()[:16]


def read_run_index(root: Path) -> RunIndex:
    runs, problems = {}, []
    try:
        folders = sorted(entry.path for entry in os.scandir(runs_folder(root)) if entry.is_dir())
    except OSError:
        folders = []
    for folder in map(Path, folders):
        try:
            summary = read_summary(folder)
        except FileNotFoundError:
            continue
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            message = f"The run in {folder} is damaged, or was stored by a newer gsd-tui. Upgrade, or abandon the run."
            problems.append(Problem(str(folder / RUN_FILE), 1, message))
        else:
            if summary.state is RunState.LANDED or (folder / RUN_FILE).exists():
                runs[summary.key] = summary
    return RunIndex(runs, tuple(problems))


def read_summary(folder: Path) -> RunSummary:
    """A run that says it is at work, and that no process owns, was killed."""
    summary = _stored_summary(folder)
    while _needs_process(summary) and not is_owned(folder):
        # Its owner may have saved it and let go between the two looks, so the file is read once more.
        earlier, summary = summary, _stored_summary(folder)
        if summary == earlier:
            return summary._replace(state=RunState.STOPPED, question=None, reasons=("it was interrupted",), doing="")
    return summary


def _needs_process(summary: RunSummary) -> bool:
    return summary.question is QuestionKind.PERMISSION or (summary.state.is_active and summary.question is None)


def _stored_summary(folder: Path) -> RunSummary:
    try:
        fields = json.loads((folder / SUMMARY_FILE).read_bytes())
    except FileNotFoundError:
        return _format_1_summary(json.loads((folder / RUN_FILE).read_bytes()))
    if fields.pop("format") != SUMMARY_FORMAT:
        raise ValueError("another format")
    summary = RunSummary(**fields)
    question = summary.question and QuestionKind(summary.question)
    return summary._replace(state=RunState(summary.state), question=question, reasons=tuple(summary.reasons))


def signal_change(runs: Path) -> None:
    """Wakes whoever follows the runs in this folder."""
    with suppress(OSError):
        (runs / CHANGE_SIGNAL).write_bytes(b"")


def is_owned(folder: Path) -> bool:
    """Whether a live process is advancing the run. To ask is to take its lock, so those who ask take turns."""
    import filelock

    try:
        with (
            filelock.FileLock(folder / _ASKING_LOCK).acquire(_ASKING_SECONDS, poll_interval=0.001),
            filelock.FileLock(folder / OWNER_LOCK, timeout=0),
        ):
            return False
    except filelock.Timeout:
        return True


def _format_1_summary(fields: dict[str, Any]) -> RunSummary:
    if fields.get("format", 1) != 1:
        raise ValueError("another format")
    key, implementer = fields["task_key"], fields.get("implementer", OWNER)
    summary = RunSummary(key, key.rpartition("#")[2], "", None, RunState.STOPPED, implementer)
    summary = summary._replace(attempts=int(implementer != OWNER))
    if checkpoint := fields.get("waits_at"):
        return summary._replace(state=RunState.HELD, question=QuestionKind.CHECKPOINT, reasons=(checkpoint,))
    if implementer == OWNER:
        return summary._replace(state=RunState.WORKING, question=QuestionKind.BY_HAND)
    return summary._replace(state=RunState.FAILED) if (fields.get("tested") or {}).get("failed") else summary
