"""One phase of `.planning/` behind the VerificationFormat interface."""

from collections.abc import Iterable
from datetime import datetime

from gsd_tui.layouts.gsd.edits.folders import phase_folder
from gsd_tui.layouts.gsd.phase_folder import PhaseFolder
from gsd_tui.layouts.gsd.plan import Plan
from gsd_tui.layouts.gsd.plan_head import head_of
from gsd_tui.layouts.gsd.verification import covered_digest
from gsd_tui.layouts.gsd.verifying.answers import ask_again, testimonies
from gsd_tui.layouts.gsd.verifying.earlier import EarlierReport
from gsd_tui.layouts.gsd.verifying.promises import promises
from gsd_tui.layouts.gsd.verifying.report import write_report
from gsd_tui.layouts.gsd.verifying.summary_claims import summary_claims
from gsd_tui.layouts.uat_format import Work
from gsd_tui.layouts.verification_format import Promises, Testimony, VerificationFormat
from gsd_tui.markdown.damage import is_utf16
from gsd_tui.model.actions import Remedy
from gsd_tui.model.actions.insight import Doctor
from gsd_tui.model.assessment import Assessment
from gsd_tui.model.errors import SpecGap, UnreadableFile
from gsd_tui.model.phase import Phase
from gsd_tui.model.task import Task
from gsd_tui.store.change import Change
from gsd_tui.store.files import ProjectFiles


class GsdVerification(VerificationFormat):
    def __init__(self, files: ProjectFiles, root: str, phase: Phase) -> None:
        self._files = files
        self._root = root
        self._phase = phase
        folder = PhaseFolder(files, phase_folder(files, root, phase), phase.id)
        self.own_files = [*folder.plans, *folder.summaries]
        self.path = phase.verification.path or f"{folder.path}/{folder.prefix}-VERIFICATION.md"
        self._earlier = EarlierReport(Change(files), self.path)
        if is_utf16(self._earlier.text):
            raise SpecGap(f"{self.path} is not UTF-8 text", "It may hold overrides. Save it as UTF-8 and try again.")

    @property
    def earlier(self) -> EarlierReport:
        return self._earlier

    def promises(self) -> list[Promises]:
        return list(map(self._promises_of, self._phase.completed_tasks))

    def digest(self, paths: Iterable[str]) -> str | None:
        return covered_digest(self._files, paths)

    def testimonies(self, work: Work, digest: str) -> list[Testimony]:
        return testimonies(self._files, self._phase, work, is_as_last_verified=self._earlier.digest == digest)

    def write(self, change: Change, found: Assessment, outdated: Iterable[Testimony], now: datetime) -> None:
        is_same_report = (change.read(self.path) or "") == self._earlier.text
        if not is_same_report or covered_digest(change.files, found.covered) != found.digest:
            message = f"phase {self._phase.id} changed while it was being verified"
            raise SpecGap(message, "Nothing was written. Run it again.")
        for testimony in outdated:
            ask_again(change, self._phase, testimony)
        write_report(change, self._root, self._phase, self.path, found, now)

    def _promises_of(self, task: Task) -> Promises:
        plan = self._files.parsed(task.path, Plan)
        if plan is None or ((fault := head_of(plan.document.text)[1]) and fault.fatal):
            why = Remedy("see why", Doctor(), "d")
            raise UnreadableFile(task.path, "cannot be read, so its must_haves are unknown", "", why)
        summary = task.summary_path and self._files.read_text(task.summary_path)
        return promises(task, plan, summary_claims(task.summary_path or "", summary or ""))
