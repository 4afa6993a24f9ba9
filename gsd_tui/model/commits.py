"""Commits, and the plans that their names point to."""

import re
from typing import NamedTuple

from gsd_tui.model.ids import phase_id
from gsd_tui.model.patterns import deferred

_SUBJECT = deferred(r"([a-z]+)\(([^()\s]{1,80})\)!?:", re.IGNORECASE)
_SCOPE = deferred(r"(?:phase-)?((?:v[\d.]+-)?\d[\w.]*)(?:-(\d[\w.]*))?(?:-.*)?", re.IGNORECASE)
_BOOKKEEPING = deferred(r"(?i:wip|chore)\b|(?:test|docs)\b.{0,200}\bUAT\b")
_QUICK = "quick-"


class Commit(NamedTuple):
    """`at` is in seconds since the epoch. `repository` is the folder of a sub-repository, or empty."""

    hash: str
    at: float
    subject: str
    repository: str = ""

    @property
    def short(self) -> str:
        return self.hash[:7]

    @property
    def kind(self) -> str:
        """The `feat` of `feat(03-02): …`."""
        match = _SUBJECT.match(self.subject)
        return match[1].lower() if match else ""

    @property
    def scope(self) -> str:
        match = _SUBJECT.match(self.subject)
        return match[2] if match else ""

    @property
    def phase(self) -> str | None:
        match = _SCOPE.fullmatch(self.scope)
        return phase_id(match[1]) if match else None

    @property
    def names_a_plan(self) -> bool:
        match = _SCOPE.fullmatch(self.scope)
        return bool(match and match[2])

    @property
    def names_a_quick_task(self) -> bool:
        return self.scope.startswith(_QUICK)

    @property
    def is_bookkeeping(self) -> bool:
        """A pause, a chore that no plan asks for, or the answers of a UAT, which GSD commits as `test(03): …`."""
        return not self.names_a_plan and bool(_BOOKKEEPING.match(self.subject))

    @property
    def is_work(self) -> bool:
        return not (self.is_bookkeeping or self.subject.lower().startswith(("docs", "wip")))


class CommitPolicy(NamedTuple):
    """How a project wants one task, or a planning write, to be committed."""

    # What stands between the parentheses of `feat(03-02): …`.
    scope: str
    commits_planning: bool = True
    # The branch that the work belongs on, where the project has a rule for that.
    branch: str = ""
    # Branches on which a commit deserves a warning.
    protected: tuple[str, ...] = ()


def scope_key(scope: str) -> str:
    """Equal for all spellings of one plan: `3-2`, `03-02` and `03-02-login`."""
    scope = scope.removeprefix(_QUICK)
    match = _SCOPE.fullmatch(scope)
    return phase_id(f"{match[1]}-{match[2]}" if match and match[2] else scope).upper()


def quick_scope(task_id: str) -> str:
    return _QUICK + task_id
