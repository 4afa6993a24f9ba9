"""What a layout with verification reports reads and writes when a phase is verified."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple, Protocol

from gsd_tui.layouts.uat_format import Work
from gsd_tui.model.assessment import Assessment, Check, Subject, restates
from gsd_tui.model.must_haves import Artifact, Link
from gsd_tui.model.task import Task
from gsd_tui.model.text import words
from gsd_tui.model.uat import UatTest
from gsd_tui.model.work import Coverage, TaskSpec
from gsd_tui.store.change import Change


class SummaryClaims(NamedTuple):
    """`author` named the tests. `proven_parts` is None unless the plan was run here, with its controls."""

    author: str = ""
    coverage: tuple[Coverage, ...] = ()
    proven_parts: frozenset[int] | None = None


class Promises(NamedTuple):
    """`criteria` pairs each task's place with what it says will hold. `fault` says why must-haves are unknown."""

    task: Task
    spec: TaskSpec
    criteria: list[tuple[int, str]]
    truths: list[str]
    artifacts: list[Artifact]
    links: list[Link]
    fault: str
    summary: SummaryClaims


class Testimony(NamedTuple):
    """`wordings` are what the test asks, as `words` gives them. `outdated` says why a pass no longer counts."""

    path: str
    test: UatTest
    expected: str
    wordings: frozenset[str]
    outdated: str

    @property
    def name(self) -> str:
        return f"test {self.test.number} of {self.path.rpartition('/')[2]}"

    def is_about(self, check: Check) -> bool:
        return not self.wordings.isdisjoint(filter(None, (words(check.claim), words(check.expected))))


class Override(NamedTuple):
    must_have: str
    reason: str
    accepted_by: str

    def covers(self, check: Check) -> bool:
        """A truth may be reworded. Paths and commands that differ by a word are different things."""
        if check.subject is Subject.TRUTH:
            return restates(self.must_have, check.claim) and restates(check.claim, self.must_have)
        names = (check.claim, check.path) if check.subject is Subject.ARTIFACT else (check.claim,)
        return words(self.must_have) in filter(None, map(words, names))


class PastReport(Protocol):
    """The report that a new one replaces. Where there is none, it is empty."""

    @property
    def questions(self) -> list[Check]:
        """What another verifier left open."""

    @property
    def is_kept(self) -> bool:
        """Whether it will stay, at the end of the new one."""

    def override_for(self, check: Check) -> Override | None: ...


class VerificationFormat(Protocol):
    """Of one phase, from the moment when its verification begins."""

    # Of the report.
    path: str
    # The phase's plans and summaries.
    own_files: Sequence[str]

    @property
    def earlier(self) -> PastReport: ...

    def promises(self) -> list[Promises]:
        """Of each completed task. Raises UnreadableFile for a plan that cannot be read."""

    def digest(self, paths: Iterable[str]) -> str | None:
        """None if one of the files cannot be read."""

    def testimonies(self, work: Work, digest: str) -> list[Testimony]:
        """What a person has said in UAT. `digest` is that of the files which the new report covers."""

    def write(self, change: Change, found: Assessment, outdated: Iterable[Testimony], now: datetime) -> None:
        """The `outdated` tests are asked again. Raises SpecGap if the report or a covered file has changed."""
