"""What the app knows of one open project. It holds no widget, and another project gets another."""

import math
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Protocol

from textual.message_pump import MessagePump

from gsd_tui.commands.spec import Call
from gsd_tui.model.actions import Remedy
from gsd_tui.model.errors import GsdError
from gsd_tui.services.dialog import Progress
from gsd_tui.services.preloading import QuickReading
from gsd_tui.services.status import Status
from gsd_tui.services.watching import LiveProject, View
from gsd_tui.services.workspace import Workspace
from gsd_tui.ui.draw.lines import Span
from gsd_tui.ui.faults import as_error
from gsd_tui.ui.worker import SerialWorker, call_after

if TYPE_CHECKING:
    from gsd_tui.services.recent import Recent

RECENT_REST_SECONDS = 0.7
RECENT_FRESH_SECONDS = 60
_AT_WORK_SECONDS = 3600


class StateListener(Protocol):
    def view_changed(self) -> None: ...

    def recent_changed(self) -> None: ...

    def runs_signalled(self) -> None: ...

    def keys_changed(self) -> None:
        """The header or the footer has something else to say."""

    def background_failed(self, error: GsdError) -> None: ...


@dataclass(eq=False)
class UnderWay:
    """A command that was started here and has not ended."""

    call: Call
    progress: Progress
    is_asking: bool = False
    # The task that it is running.
    task: str = ""


class ProjectState:
    def __init__(
        self,
        workspace: Workspace,
        reading: QuickReading | None,
        pump: MessagePump,
        listener: StateListener,
        *,
        watch: bool,
    ) -> None:
        """`reading` is shown until the first load is done. The listener is called on the pump's turn."""
        self._live = LiveProject(workspace)
        self.view = self._live.glance(reading.first if reading else None)
        self._quick = reading
        self.under_way: list[UnderWay] = []
        # What the footer says until the next key.
        self.notice: Span | None = None
        # What a run in the background has come to. It stands above the keys, until the next of them.
        self.news = ""
        # The ways on that the last command named, each with its key, until the user turns to something else.
        self.offers: Sequence[Remedy] = ()
        self._pump = pump
        self._listener = listener
        self._loads = SerialWorker(pump, self.fail)
        self._writes = SerialWorker(pump, self.fail, skips=False)
        self._recent = SerialWorker(pump, self.fail)
        self._recent_is_due, self._recent_read_at = False, 0.0
        # When a change to the project was last seen.
        self._changed_at = -math.inf
        self._watch_files = watch
        self._has_loaded = False

    @property
    def workspace(self) -> Workspace:
        return self.view.workspace

    @property
    def is_loading(self) -> bool:
        return self._loads.busy or self._writes.busy or self._recent.busy or self._recent_is_due or not self._has_loaded

    def start(self) -> None:
        """Once the first frame is on screen."""
        if self._quick:
            threading.Thread(target=self._follow_quick_reading, args=[self._quick], daemon=True).start()
        self.reload()
        if self.view.status:
            self.write(partial(_remember, self.workspace))

    def read_recent(self) -> None:
        """It starts git several times, so a run of changes is followed at a slower pace."""
        if self._recent_is_due or not self._has_loaded:
            return
        if (rest := self._recent_read_at + RECENT_REST_SECONDS - time.monotonic()) > 0:
            self._recent_is_due = True
            call_after(rest, self._pump, self._start_recent)
        else:
            self._start_recent()

    def look_for_edits(self, *, is_user_here: bool) -> None:
        """Nothing watches uncommitted files. They are listed anew while somebody is at work, and an idle app rests."""
        now = time.monotonic()
        is_old = now - self._recent_read_at > RECENT_FRESH_SECONDS
        if is_old if is_user_here else now - self._changed_at < _AT_WORK_SECONDS:
            self.read_recent()

    def note_look(self) -> None:
        """What has been on screen is no news next time."""
        if self.view.status and self.view.recent:
            from gsd_tui.services.activity.last_look import note_look

            note_look(self.workspace, self.view.status.inbox)

    def runs_changed(self, *, reload: bool) -> None:
        """The tree shows it at once. The tasks' states, the inbox and the next step follow with the load."""
        self._listener.view_changed()
        if reload:
            self.reload()

    def reload(self, *, everything: bool = False) -> None:
        if everything:
            self._live.note(None)
        self._loads.submit(self._load, self._loaded)

    def write(self, job: Callable[[], object], told: str = "") -> None:
        """For small jobs that may yet take long, as a write of our own records does when they are locked."""

        def written(_: object) -> None:
            if told:
                self.reload()
                self.tell(told, "good")

        self._writes.submit(job, written)

    def switch_workstream(self, name: str) -> None:
        self._live.switch(name)
        self.reload()

    def tell(self, text: str, tone: str = "") -> None:
        self.notice = (text, tone)
        self.changed()

    def offer(self, remedies: Sequence[Remedy]) -> None:
        if remedies or self.offers:
            self.offers = remedies
            self.changed()

    def changed(self) -> None:
        self._listener.keys_changed()

    def fail(self, fault: BaseException) -> None:
        """For work in the background. A read may fail again at every change, so this opens no popup."""
        error, self._has_loaded = as_error(fault), True
        self._listener.background_failed(error)
        self.tell(f"{error.title}: {error.message}", "bad")

    def close(self) -> None:
        self._end_quick_reading()
        self._writes.close()
        self._loads.close(wait=False)
        self._recent.close(wait=False)
        self.note_look()
        self._live.close()

    def _load(self) -> View:
        if self._watch_files:
            later = self._pump.call_later
            self._live.watch(partial(later, self._files_changed), partial(later, self._listener.runs_signalled))
        view = self._live.load()
        # The quick reading may have shown a change that this load began too early to see.
        return self._live.load() if self._quick and self._live.is_behind else view

    def _files_changed(self) -> None:
        self._changed_at = time.monotonic()
        self.reload()

    def _follow_quick_reading(self, reading: QuickReading) -> None:
        while status := reading.next_status():
            self._pump.call_later(self._show_quick_status, status)

    def _show_quick_status(self, status: Status) -> None:
        if self._quick:
            self.view = self.view._replace(status=status)
            self._listener.view_changed()

    def _end_quick_reading(self) -> None:
        if self._quick:
            self._quick.close()
            self._quick = None

    def _loaded(self, view: View) -> None:
        self._end_quick_reading()
        is_same_plan = view.workspace.layout.root == self.workspace.layout.root
        self.view, self._has_loaded = view._replace(recent=self.view.recent if is_same_plan else None), True
        self._listener.view_changed()
        self.read_recent()

    def _start_recent(self) -> None:
        self._recent_is_due, self._recent_read_at = False, time.monotonic()
        if status := self.view.status:
            self._recent.submit(partial(_read_recent, self.view, status), partial(self._recent_read, self.workspace))

    def _recent_read(self, workspace: Workspace, recent: "Recent") -> None:
        if workspace is self.workspace:
            self.view = self.view._replace(recent=recent)
            self._listener.recent_changed()


def _remember(workspace: Workspace) -> None:
    from gsd_tui.services.projects import remember

    remember(workspace.root)


def _read_recent(view: View, status: Status) -> "Recent":
    """The last look is read once, since the app notes new ones while it is open."""
    from gsd_tui.services.activity.last_look import last_look
    from gsd_tui.services.recent import read_recent

    return read_recent(view.workspace, status, view.recent.look if view.recent else last_look(view.workspace))
