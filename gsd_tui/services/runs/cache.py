"""The task-context cache and its lock. The cache is output for other tools: we never act on what it says."""

import json
import os
import socket
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from pydantic import AwareDatetime, BaseModel

from gsd_tui.layouts.json_text import validated
from gsd_tui.model.errors import SpecGap, UnreadableFile
from gsd_tui.model.task import Task
from gsd_tui.model.work import TaskContext, TaskSpec
from gsd_tui.services.own_files import CACHE_FOLDER, cache_path
from gsd_tui.store.files import ProjectFiles, encode
from gsd_tui.store.locks import own_lock, process_is_alive
from gsd_tui.store.outputs import make_ignored_folder, remove_output, write_output

CACHE_LIFE = timedelta(days=7)
LOCK_LIFE_SECONDS = 600


class CacheLocked(SpecGap):
    @property
    def markers(self) -> Sequence[str]:
        return (f"SPEC_GAP: {self.message}",)


class Manifest(BaseModel):
    files: list[str]
    source: str


class Cache(BaseModel):
    schema_version: int
    flow_version: int
    generated_at: AwareDatetime
    phase: int | str
    task_id: str
    title: str
    only: str
    acceptance: str
    manifest: Manifest
    resolved_files: list[str]
    freshness: str = "fresh"
    VERIFY_OK: bool = False


class _Lock(BaseModel):
    owner: str
    host: str
    pid: int


def cache_for(task: Task, spec: TaskSpec, context: TaskContext, only: str) -> Cache:
    return Cache(
        schema_version=2,
        flow_version=1,
        generated_at=datetime.now(UTC).replace(microsecond=0),
        phase=int(task.phase) if task.phase.isdecimal() else task.phase,
        task_id=task.id,
        title=task.short_title,
        only=only,
        acceptance="\n".join(spec.acceptance),
        manifest=Manifest(files=list(context.manifest), source=context.source),
        resolved_files=list(context.files),
    )


def freshness(files: ProjectFiles, current: Cache) -> tuple[str, str]:
    """`fresh`, `stale` or `missing`, and why it is stale."""
    path = cache_path(current.task_id)
    try:
        text = files.read_text(path)
        if text is None:
            return "missing", ""
        stored = validated(Cache, text, path)
    except UnreadableFile as error:
        return "stale", error.reason
    for name in ("schema_version", "flow_version", "phase", "title", "acceptance", "manifest"):
        if getattr(stored, name) != getattr(current, name):
            return "stale", f"its {name} differs"
    return (
        ("stale", "it is over 7 days old") if current.generated_at - stored.generated_at > CACHE_LIFE else ("fresh", "")
    )


def write_cache(files: ProjectFiles, cache: Cache) -> None:
    fields = cache.model_dump() | {"generated_at": f"{cache.generated_at:%Y-%m-%dT%H:%M:%SZ}"}
    write_output(files, cache_path(cache.task_id), encode(json.dumps(fields, indent=2) + "\n"))


@contextmanager
def task_lock(files: ProjectFiles, task_id: str) -> Iterator[None]:
    path = cache_path(task_id, ".lock")
    make_ignored_folder(files, CACHE_FOLDER)
    with own_lock(files.root):
        if _is_held(files, path):
            hint = f"Another run holds {path}. Left alone, it expires in {LOCK_LIFE_SECONDS // 60} minutes."
            raise CacheLocked(f"cache locked {task_id}", hint)
        write_output(
            files, path, _Lock(owner="gsd-tui", host=socket.gethostname(), pid=os.getpid()).model_dump_json().encode()
        )
    released = threading.Event()
    threading.Thread(target=_keep_fresh, args=(files.writable(path), released), daemon=True).start()
    try:
        yield
    finally:
        released.set()
        remove_output(files, path)


def _is_held(files: ProjectFiles, path: str) -> bool:
    modified = files.modified_at(path)
    if modified is None or time.time() - modified >= LOCK_LIFE_SECONDS:
        return False
    try:
        lock = validated(_Lock, files.read_text(path) or "", path)
    except UnreadableFile:
        return True
    return (lock.owner, lock.host) != ("gsd-tui", socket.gethostname()) or _is_running(lock.pid)


def _is_running(pid: int) -> bool:
    """A killed process lingers until its parent collects it, which in a container may be never."""
    import psutil

    with suppress(psutil.Error):
        return process_is_alive(pid) and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return process_is_alive(pid)


def _keep_fresh(lock: Path, released: threading.Event) -> None:
    while not released.wait(LOCK_LIFE_SECONDS / 10):
        with suppress(OSError):
            os.utime(lock)
