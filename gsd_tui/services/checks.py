"""Running an approved command, and judging what its result is worth."""

from pathlib import Path
from typing import BinaryIO, NamedTuple

from gsd_tui.model.command import ProjectCommand
from gsd_tui.model.errors import Cancelled
from gsd_tui.model.text import one_line, shortened
from gsd_tui.runners import evidence, shell
from gsd_tui.services.dialog import Dialog, Offer, Output, Progress
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.files import encode
from gsd_tui.store.settings import load_settings


class Checked(NamedTuple):
    """`doubt` says why a command that exited with 0 proves nothing; then it has neither passed nor failed."""

    command: ProjectCommand
    outcome: shell.Outcome
    doubt: str
    found_no_tests: bool

    @property
    def failed(self) -> bool:
        return not self.outcome.passed or self.found_no_tests

    @property
    def passed(self) -> bool:
        return not self.failed and not self.doubt

    @property
    def result(self) -> str:
        remark = "found no tests" if self.found_no_tests else self.doubt
        return f"{self.outcome.summary}, but {remark}" if remark and self.outcome.passed else self.outcome.summary


def offer(root: Path, text: str, source: str) -> Offer | None:
    """A plan's command as it would run here. None for a placeholder."""
    written = evidence.cleaned(text)
    if not written or evidence.is_placeholder(written):
        return None
    here = evidence.rerooted(written, root)
    mask = evidence.masks_status(here)
    command = ProjectCommand(here, source, note=f"You will have to judge its output: {mask}" if mask else "")
    return Offer(command, written if written != here else "")


def run_check(
    workspace: Workspace,
    dialog: Dialog,
    command: ProjectCommand,
    log: BinaryIO | None = None,
    *,
    keep_children: bool = False,
) -> Checked:
    shown: list[str] = []

    def show(text: str) -> None:
        dialog.emit(Output(text))
        shown.append(text)
        if log:
            log.write(encode(text))
            log.flush()

    time_limit = load_settings().test_time_limit
    dialog.emit(Progress(f"Running {shortened(one_line(command.text), 60)}"))
    show(f"$ {command.text}\n")
    # A masked command runs as written: its author may expect a part to fail, so the judgement is the user's.
    mask = evidence.masks_status(command.text) or ""
    script = command.text if mask else evidence.honest_script(command.text)
    outcome = shell.run(
        script,
        cwd=workspace.root,
        on_output=show,
        cancel=dialog.cancel,
        time_limit=time_limit,
        keep_children=keep_children,
    )
    doubt = mask if outcome.passed else ""
    checked = Checked(command, outcome, doubt, outcome.passed and evidence.found_no_tests("".join(shown[1:])))
    show(("" if outcome.tail[-1:] in ("", "\n") else "\n") + f"[{checked.result}]\n")
    if outcome.ending is shell.Ending.CANCELLED:
        raise Cancelled("the command was cancelled")
    return checked
