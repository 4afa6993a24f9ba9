"""The markers of the steps that come before a run, and the audit log of all markers."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from time import time

from gsd_tui.model.errors import GsdError
from gsd_tui.model.run_events import FLOW, Happening, RunEvent, StepDone, StepStarted
from gsd_tui.model.text import single_line
from gsd_tui.model.work import Step
from gsd_tui.services.dialog import Dialog, Event, Marker, Relay
from gsd_tui.services.own_files import AUDIT_LOG, opened_log
from gsd_tui.store.files import ProjectFiles, encode


class MarkingDialog(Relay):
    """A Dialog that knows which phase and task its markers belong to, and can copy them to the audit log."""

    def __init__(self, dialog: Dialog, audited: ProjectFiles | None, flow: str = FLOW) -> None:
        super().__init__(dialog, dialog.cancel)
        self._audited = audited
        self._flow = flow
        self.phase = self.task = "?"

    def mark(self, text: str) -> None:
        self.emit(Marker(text))

    def tell(self, what: Happening) -> None:
        self.emit(RunEvent(self.task, time(), what))

    @contextmanager
    def step(self, step: Step) -> Iterator[None]:
        self.tell(StepStarted(step, self.phase, self._flow))
        yield
        self.tell(StepDone(step))

    @contextmanager
    def command(self, argv: str) -> Iterator[None]:
        try:
            self.mark(argv)
            yield
            self.mark(f"DONE {self._flow}")
        except GsdError as error:
            self._audit(error.markers)
            raise

    def emit(self, event: Event) -> None:
        super().emit(event)
        marker = event.text if isinstance(event, Marker) else event.marker if isinstance(event, RunEvent) else None
        self._audit([marker] if marker else [])

    def _audit(self, markers: Sequence[str]) -> None:
        if self._audited is None or not markers:
            return
        files, self._audited = self._audited, None
        lead = f"RUN {datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ} {self._flow} phase={self.phase} task={self.task}"
        with opened_log(files, AUDIT_LOG, append=True) as log:
            log.write(encode("".join(single_line(f"{lead} {marker}") + "\n" for marker in markers)))
        # Only after a write that worked, so that the error of a refused log is not sent to the same log.
        self._audited = files
