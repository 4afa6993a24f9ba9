"""Running an approved command, and judging what its result is worth."""

import os
import threading
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import BinaryIO, NamedTuple, Protocol

from gsd_tui.model.command import ProjectCommand
from gsd_tui.model.errors import Cancelled
from gsd_tui.model.text import one_line, shortened
from gsd_tui.runners import evidence, shell, toolchains
from gsd_tui.services.dialog import Dialog, Output, Progress
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.files import encode
from gsd_tui.store.settings import load_settings

# What bash gives for a program that it cannot find or start.
_CANNOT_START = (126, 127)


class Place(Protocol):
    """Where a command runs: the project, or a tree under test. `env` is added to ours."""

    def run(
        self,
        command: str,
        *,
        on_output: Callable[[str], None],
        cancel: threading.Event,
        time_limit: float,
        env: Mapping[str, str],
    ) -> shell.Outcome: ...


class InProject(NamedTuple):
    root: Path
    keep_children: bool = False

    def run(
        self,
        command: str,
        *,
        on_output: Callable[[str], None],
        cancel: threading.Event,
        time_limit: float,
        env: Mapping[str, str],
    ) -> shell.Outcome:
        return shell.run(
            command,
            cwd=self.root,
            on_output=on_output,
            cancel=cancel,
            time_limit=time_limit,
            env={**os.environ, **env},
            keep_children=self.keep_children,
        )


class Checked(NamedTuple):
    """With a `mask` or a `hidden_failure`, the status is no answer, and the command has neither passed nor failed."""

    command: ProjectCommand
    outcome: shell.Outcome
    output: str
    mask: str
    # The line of its output that reports a failure, although it exited with 0.
    hidden_failure: str
    found_no_tests: bool

    @property
    def doubt(self) -> str:
        return f"its output says `{shortened(self.hidden_failure, 60)}`" if self.hidden_failure else self.mask

    @property
    def came_to_an_end(self) -> bool:
        """False if it could not start, timed out or was killed."""
        return self.outcome.status is not None and self.outcome.status not in _CANNOT_START

    @property
    def failed(self) -> bool:
        return not self.doubt and (not self.outcome.passed or self.found_no_tests)

    @property
    def passed(self) -> bool:
        return not self.failed and not self.doubt

    @property
    def result(self) -> str:
        remark = self.doubt or "found no tests" * (self.found_no_tests and self.outcome.passed)
        return f"{self.outcome.summary}, but {remark}" if remark else self.outcome.summary


def run_check(
    workspace: Workspace,
    dialog: Dialog,
    command: ProjectCommand,
    log: BinaryIO | None = None,
    *,
    keep_children: bool = False,
) -> Checked:
    return run_at(InProject(workspace.root, keep_children), dialog, command, log)


def run_at(
    place: Place,
    dialog: Dialog,
    command: ProjectCommand,
    log: BinaryIO | None = None,
    *,
    env: Mapping[str, str] | None = None,
    time_limit: float | None = None,
    quiet: bool = False,
) -> Checked:
    """With `quiet`, only the log gets the output. The user sees the command and its result."""
    pieces: list[str] = []

    def keep(text: str) -> None:
        pieces.append(text)
        show(None if quiet else dialog, log, text)

    dialog.emit(Progress(f"Running {shortened(one_line(command.text), 60)}"))
    show(dialog, log, f"$ {command.text}\n")
    # A masked command runs as written: its author may expect a part of it to fail.
    mask = evidence.masks_status(command.text) or ""
    outcome = place.run(
        command.text if mask else evidence.strict_script(command.text),
        on_output=keep,
        cancel=dialog.cancel,
        time_limit=time_limit or load_settings().test_time_limit,
        env={**toolchains.ENVIRONMENT, **(env or {})},
    )
    output = "".join(pieces)
    checked = Checked(
        command,
        outcome,
        output,
        mask=mask if outcome.status is not None else "",
        hidden_failure=evidence.reported_failure(output) if outcome.passed else "",
        found_no_tests=evidence.found_no_tests(output),
    )
    if output and not output.endswith("\n"):
        keep("\n")
    show(dialog, log, f"[{checked.result}]\n")
    if outcome.ending is shell.Ending.CANCELLED:
        raise Cancelled("the command was cancelled")
    return checked


def show(dialog: Dialog | None, log: BinaryIO | None, text: str) -> None:
    if dialog:
        dialog.emit(Output(text))
    if log:
        log.write(encode(text))
        log.flush()
