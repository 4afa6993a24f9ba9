"""The marker protocol: START and DONE around each step, and the audit log."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from gsd_tui.model.command import ProjectCommand
from gsd_tui.model.text import single_line
from gsd_tui.model.work import Step
from gsd_tui.services.dialog import Approval, Confirmation, Dialog, Event, Marker, Prompt, Question
from gsd_tui.services.own_files import AUDIT_LOG, opened_log
from gsd_tui.store.files import ProjectFiles, encode

FLOW = "do-next-task"


class Trail:
    """A Dialog that knows which phase and task its markers belong to, and can copy them to the audit log."""

    def __init__(self, dialog: Dialog, audited: ProjectFiles | None) -> None:
        self._dialog = dialog
        self._audited = audited
        self.attended, self.previews_writes, self.cancel = dialog.attended, dialog.previews_writes, dialog.cancel
        self.phase = self.task = "?"

    def mark(self, text: str) -> None:
        self.emit(Marker(text))

    @contextmanager
    def step(self, step: Step) -> Iterator[None]:
        self.mark(f"START {step} flow={FLOW} phase={self.phase} task={self.task}")
        yield
        self.mark(f"DONE {step}")

    def audit(self, markers: Sequence[str]) -> None:
        if self._audited is None or not markers:
            return
        files, self._audited = self._audited, None
        lead = f"RUN {datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ} {FLOW} phase={self.phase} task={self.task}"
        with opened_log(files, AUDIT_LOG, append=True) as log:
            log.write(encode("".join(single_line(f"{lead} {marker}") + "\n" for marker in markers)))
        # Only after a write that worked, so that the error of a refused log is not sent to the same log.
        self._audited = files

    def emit(self, event: Event) -> None:
        self._dialog.emit(event)
        if isinstance(event, Marker):
            self.audit([event.text])

    def approve(self, approval: Approval) -> Sequence[ProjectCommand | None] | None:
        return self._dialog.approve(approval)

    def choose(self, question: Question) -> str | None:
        return self._dialog.choose(question)

    def confirm(self, confirmation: Confirmation) -> bool:
        return self._dialog.confirm(confirmation)

    def ask(self, prompt: Prompt) -> str | None:
        return self._dialog.ask(prompt)

    def edit(self, path: Path, line: int = 1) -> None:
        self._dialog.edit(path, line)
