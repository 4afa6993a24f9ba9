"""Every way in which a use case can stop, with what a front end needs to show it."""

from collections.abc import Sequence

from gsd_tui.model.actions import Remedy


class GsdError(Exception):
    """`message` says what happened, and `hint` why or what to do. A command that would help is one of `remedies`."""

    title = "Failed"
    exit_status = 1

    def __init__(self, message: str, hint: str = "", *remedies: Remedy) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint
        self.remedies = remedies

    @property
    def markers(self) -> Sequence[str]:
        """The lines that other programs match on, if this error has any."""
        return ()


class CheckFailed(GsdError):
    title = "Check failed"


class UsageError(GsdError):
    title = "Usage"
    exit_status = 2


class SpecGap(GsdError):
    """A gate is closed, or the plan lacks something that the step needs."""

    title = "Cannot go on"
    exit_status = 3

    @property
    def markers(self) -> Sequence[str]:
        return (f"SPEC_GAP {self.message}",)


class UnreadableFile(SpecGap):
    def __init__(self, path: str, reason: str, hint: str = "", *remedies: Remedy) -> None:
        super().__init__(f"{path}: {reason}", hint, *remedies)
        self.path = path
        self.reason = reason


class IoViolation(GsdError):
    """Something reached for, or changed, a path that its step may not touch."""

    title = "Outside the allowed files"
    exit_status = 4

    def __init__(self, paths: Sequence[str], hint: str = "", *remedies: Remedy) -> None:
        super().__init__(", ".join(paths), hint, *remedies)
        self.paths = tuple(paths)

    @property
    def markers(self) -> Sequence[str]:
        return [f"IO_VIOLATION {path}" for path in self.paths]


class Waiting(GsdError):
    """Nothing is wrong: the work goes on once the user or a job has done their part."""

    title = "Waiting"
    exit_status = 5


class Cancelled(Waiting):
    title = "Cancelled"


def refused_by_system(error: OSError) -> GsdError:
    return GsdError(f"{error.filename or 'a file'}: {error.strerror or error}")
