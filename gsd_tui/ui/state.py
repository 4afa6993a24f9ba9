"""What the app knows of one open project. It holds no widget, and another project gets another."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Protocol

from textual.message_pump import MessagePump

from gsd_tui.commands.spec import Call
from gsd_tui.model.actions import Remedy
from gsd_tui.model.errors import GsdError
from gsd_tui.services.dialog import Progress
from gsd_tui.services.status import Status
from gsd_tui.services.watching import LiveProject, View
from gsd_tui.services.workspace import Workspace
from gsd_tui.ui.draw.lines import Span
from gsd_tui.ui.faults import as_error
from gsd_tui.ui.worker import SerialWorker


class StateListener(Protocol):
    def view_changed(self) -> None: ...

    def keys_changed(self) -> None:
        """The header or the footer has something else to say."""

    def background_failed(self, error: GsdError) -> None: ...


@dataclass(eq=False)
class UnderWay:
    """A command that was started here and has not ended."""

    call: Call
    progress: Progress
    is_asking: bool = False


class ProjectState:
    def __init__(
        self, workspace: Workspace, status: Status | None, pump: MessagePump, listener: StateListener, *, watch: bool
    ) -> None:
        """`status` is for the first frame, if it has been read already. The listener is called on the pump's turn."""
        self._live = LiveProject(workspace)
        self.view = View(workspace, status, []) if status else self._live.glance()
        self.under_way: list[UnderWay] = []
        # What the footer says until the next key.
        self.notice: Span | None = None
        # The ways on that the last command named, each with its key, until the user turns to something else.
        self.offers: Sequence[Remedy] = ()
        self._pump = pump
        self._listener = listener
        self._loads = SerialWorker(pump, self.fail)
        self._writes = SerialWorker(pump, self.fail, skips=False)
        self._watch_files = watch
        self._has_loaded = False

    @property
    def workspace(self) -> Workspace:
        return self.view.workspace

    @property
    def is_loading(self) -> bool:
        return self._loads.busy or self._writes.busy or not self._has_loaded

    def reload(self, *, everything: bool = False) -> None:
        if everything:
            self._live.note(None)
        self._loads.submit(self._load, self._loaded)

    def write(self, job: Callable[[], None], told: str = "") -> None:
        """For our own records and settings, whose lock another process may hold for long."""

        def written(_: None) -> None:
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
        self._writes.close()
        self._loads.close()
        self._live.close()

    def _load(self) -> View:
        if self._watch_files:
            self._live.watch(partial(self._pump.call_later, self.reload))
        return self._live.load()

    def _loaded(self, view: View) -> None:
        self.view, self._has_loaded = view, True
        self._listener.view_changed()
