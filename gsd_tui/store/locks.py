"""The lock between our own processes, and the two lock files that we share with GSD's tool."""

import json
import os
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from gsd_tui.model.errors import GsdError
from gsd_tui.store.disk import PLAIN_FILE, create_file, once_unread, remove_file, temporary_for
from gsd_tui.store.files import PLANNING_LOCK, STATE_LOCK
from gsd_tui.store.state import make_private_folder, state_folder, writing

POLL_SECONDS = 0.01
ABANDONED_SECONDS = 60
# Longer than another of our processes can wait for both of GSD's locks.
OWN_LOCK_SECONDS = 60
_MAX_LOCK_BYTES = 64 * 1024


class LockTimeout(GsdError):
    title = "Locked"


class GsdLock(NamedTuple):
    name: str
    holds_json: bool
    wait_seconds: float
    ownerless_seconds: float


GSD_LOCKS = (
    GsdLock(PLANNING_LOCK, holds_json=True, wait_seconds=10, ownerless_seconds=0),
    GsdLock(STATE_LOCK, holds_json=False, wait_seconds=30, ownerless_seconds=1),
)


class _Found(NamedTuple):
    identity: tuple[int, int]
    content: bytes
    modified_at: float


def process_is_alive(pid: int) -> bool:
    if not 0 < pid < 2**31:
        return False
    if sys.platform == "win32":
        # Signal 0 is not a mere probe on Windows.
        import psutil

        return psutil.pid_exists(pid)
    try:
        os.kill(pid, 0)
    except OSError as error:
        return isinstance(error, PermissionError)
    return True


@contextmanager
def own_lock(root: Path, seconds: float = OWN_LOCK_SECONDS) -> Iterator[None]:
    """Keeps out our other processes and threads. The system releases it when its holder dies."""
    import filelock

    path = state_folder(root) / "write.lock"
    lock = filelock.FileLock(path)
    with writing(path):
        make_private_folder(path.parent)
        try:
            lock.acquire(timeout=seconds, poll_interval=POLL_SECONDS)
        except filelock.Timeout as error:
            raise LockTimeout("another gsd-tui is writing to this project", "Try again once it is done.") from error
    try:
        yield
    finally:
        lock.release()


@contextmanager
def gsd_locks(folder: Path) -> Iterator[None]:
    """Both of GSD's locks in a planning root, which is created if it is missing."""
    with ExitStack() as held:
        for lock in GSD_LOCKS:
            path, content = folder / lock.name, _content(lock, folder)
            with writing(path):
                _acquire(lock, path, content)
            held.callback(_release, path, content)
        yield


def remove_locks_of(pid: int, folder: Path) -> None:
    """Clears what a writer that is known to be gone left behind, even if its pid is in use again."""
    for lock in reversed(GSD_LOCKS):
        path = folder / lock.name
        if (found := _look(path)) and _owner(lock, found) == pid:
            remove_file(path)
        remove_file(temporary_for(path, pid))
        remove_file(_stale_name(path, pid))


def _content(lock: GsdLock, folder: Path) -> bytes:
    if not lock.holds_json:
        return str(os.getpid()).encode()
    acquired = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    return json.dumps({"pid": os.getpid(), "cwd": str(folder), "acquired": acquired}).encode()


def _acquire(lock: GsdLock, path: Path, content: bytes) -> None:
    deadline = time.monotonic() + lock.wait_seconds
    while (found := _look(path)) or not _create(path, content):
        owner = _owner(lock, found) if found else None
        if time.monotonic() > deadline:
            holder = f"process {owner}" if owner else "another process"
            raise LockTimeout(f"{path} is held by {holder}", "Nothing was written. Try again once it is done.")
        if found is None:
            continue
        age = time.time() - found.modified_at
        if owner is None:
            # GSD's tool creates its lock and then fills it. If that is under way, `_steal` will see a change.
            time.sleep(POLL_SECONDS)
            if abs(age) >= lock.ownerless_seconds:
                _steal(path, found)
        elif age > ABANDONED_SECONDS or not process_is_alive(owner):
            _steal(path, found)
        else:
            time.sleep(POLL_SECONDS)


def _create(path: Path, content: bytes) -> bool:
    """By a hard link, so that nobody finds the lock empty and steals it."""
    temporary = temporary_for(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    remove_file(temporary)
    create_file(temporary, content, durable=False)
    try:
        try:
            os.link(temporary, path)
        except OSError:
            # Either the lock is taken, and this fails too, or the file system has no hard links.
            create_file(path, content, durable=False)
    except FileExistsError:
        return False
    finally:
        remove_file(temporary)
    return True


def _look(path: Path) -> _Found | None:
    try:
        status = path.lstat()
        content = b""
        if stat.S_ISDIR(status.st_mode):
            raise GsdError(f"{path} is a folder, where GSD keeps a lock file", "Rename or remove the folder.")
        if stat.S_ISREG(status.st_mode):
            with open(os.open(path, os.O_RDONLY | PLAIN_FILE), "rb") as file:
                content = file.read(_MAX_LOCK_BYTES)
    except (FileNotFoundError, NotADirectoryError):
        return None
    return _Found((status.st_dev, status.st_ino), content, status.st_mtime)


def _owner(lock: GsdLock, found: _Found) -> int | None:
    try:
        pid = json.loads(found.content)["pid"] if lock.holds_json else int(found.content)
    except (ValueError, TypeError, KeyError, RecursionError):
        return None
    return pid if type(pid) is int and pid > 0 else None


def _stale_name(path: Path, pid: int) -> Path:
    return path.with_name(f"{path.name}.stale-{pid}")


def _steal(path: Path, found: _Found) -> None:
    """Only the lock that was judged: another waiter may have replaced it since."""
    if _look(path) == found:
        stale = _stale_name(path, os.getpid())
        with suppress(FileNotFoundError):
            once_unread(lambda: os.replace(path, stale))
        remove_file(stale)


def _release(path: Path, content: bytes) -> None:
    # The write is over, and a lock that cannot be removed does not undo it. Recovery clears such a lock.
    with suppress(OSError):
        if (found := _look(path)) and found.content == content:
            remove_file(path)
