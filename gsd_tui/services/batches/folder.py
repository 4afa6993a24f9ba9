"""A batch's folder, and the locks and files by which processes that share it agree."""

import shutil
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import filelock
from pydantic import BaseModel

from gsd_tui.model.command import ProjectCommand
from gsd_tui.model.errors import GsdError
from gsd_tui.services.batch_index import batches_folder
from gsd_tui.services.run_index import OWNER_LOCK, is_owned
from gsd_tui.store import records
from gsd_tui.store.disk import remove_file
from gsd_tui.store.state import make_private_folder, writing

STOPPED_BY_OWNER = "you stopped it"
_LOCK_SECONDS = 90
_WAIT_SECONDS = 60
_POLL_SECONDS = 0.02


class Approvals(BaseModel):
    """The sheet's answers about commands, for the verification at the end."""

    approved: Mapping[str, ProjectCommand | None] = {}
    yes: bool = False


class BatchFolder:
    def __init__(self, root: Path, batch_id: str) -> None:
        self.path = batches_folder(root) / batch_id
        self.log = self.path / "process.log"
        self._approvals = self.path / "approvals.json"
        self._trouble = self.path / "trouble"
        self._stop = self.path / "stop"
        # Owned by the command in the foreground that started the batch, if one did.
        self._follower = self.path / "follower"

    @property
    def has_process(self) -> bool:
        return self.path.is_dir() and is_owned(self.path)

    def own(self) -> filelock.BaseFileLock:
        return filelock.FileLock(self.path / OWNER_LOCK, timeout=_LOCK_SECONDS)

    def wait_for_end(self) -> None:
        if not wait_until(lambda: not self.has_process):
            raise GsdError("a run that is stopping has not ended yet", "Try again in a moment.")

    def save_approvals(self, approvals: Approvals) -> None:
        records.save(self._approvals, approvals)

    def approvals(self) -> Approvals:
        return records.load(self._approvals, Approvals) or Approvals()

    def note_trouble(self, text: str) -> None:
        """For what goes wrong after the batch's last word, as its last notification may."""
        with suppress(OSError):
            self._trouble.write_text(text, "utf-8", "replace")

    @property
    def trouble(self) -> str:
        return self._trouble.read_text("utf-8") if self._trouble.exists() else ""

    def ask_to_stop(self) -> None:
        with writing(self._stop):
            self._stop.touch()

    def clear_for_next_process(self) -> None:
        with writing(self._stop):
            remove_file(self._stop)
            remove_file(self._trouble)
            if self._has_lost_its_follower:
                self.let_go()

    @property
    def should_stop(self) -> bool:
        return self._stop.exists() or self._has_lost_its_follower

    @contextmanager
    def tied_to_this_process(self) -> Iterator[None]:
        """The batch stops if we are killed inside the block."""
        with ExitStack() as held:
            held.callback(self._remove_if_unused)
            with writing(self._follower):
                make_private_folder(self._follower)
                held.enter_context(filelock.FileLock(self._follower / OWNER_LOCK))
                (self._follower / "tied").touch()
            held.callback(self.let_go)
            yield

    def _remove_if_unused(self) -> None:
        if not self._approvals.exists():
            shutil.rmtree(self.path, ignore_errors=True)

    def let_go(self) -> None:
        with suppress(OSError):
            remove_file(self._follower / "tied")

    @property
    def _has_lost_its_follower(self) -> bool:
        """A follower that ends in order removes the file before its lock goes, so the file is looked at again."""
        tied = self._follower / "tied"
        return tied.exists() and not is_owned(self._follower) and tied.exists()


@contextmanager
def deciding(root: Path) -> Iterator[None]:
    """Held to start or to end a batch's process, so that no task is taken twice and no answer goes unseen."""
    with ExitStack() as held:
        with writing(batches_folder(root)):
            make_private_folder(batches_folder(root))
            try:
                held.enter_context(filelock.FileLock(batches_folder(root) / "start.lock", timeout=_LOCK_SECONDS))
            except filelock.Timeout as error:
                raise GsdError("another gsd-tui is starting a run here", "Try again once it has.") from error
        yield


def wait_until(condition: Callable[[], bool]) -> bool:
    """For another process to start or to end. False if it has not within a minute."""
    deadline = time.monotonic() + _WAIT_SECONDS
    while not (holds := condition()) and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
    return holds
