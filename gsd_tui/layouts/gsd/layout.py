"""`.planning/` behind the Layout interface. Opening one loads no parser: the app reads in a second process."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from gsd_tui.layouts.gsd.config import read_config
from gsd_tui.layouts.gsd.names import FOLDER
from gsd_tui.layouts.gsd.workstreams import chosen_workstream, planning_root, workstreams
from gsd_tui.layouts.layout import Layout
from gsd_tui.layouts.reading import Reading
from gsd_tui.model.errors import SpecGap, UnreadableFile
from gsd_tui.model.inbox_item import InboxItem
from gsd_tui.model.next_step import NextStep, StepKind
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import TOP_LEVEL, Project
from gsd_tui.store.files import ProjectFiles

if TYPE_CHECKING:
    from gsd_tui.layouts.draft_format import DraftFormat
    from gsd_tui.layouts.gsd.phase_joining import Known
    from gsd_tui.layouts.lifecycle_format import LifecycleFormat
    from gsd_tui.layouts.phase_format import PhaseFormat
    from gsd_tui.layouts.task_format import TaskFormat
    from gsd_tui.layouts.trace_format import TraceFormat
    from gsd_tui.layouts.uat_format import UatFormat
    from gsd_tui.layouts.verification_format import VerificationFormat

_SLASH_COMMANDS = {
    StepKind.RESUME: "/gsd-resume-work",
    StepKind.RECONCILE: "/gsd-execute-phase {}",
    StepKind.REVIEW: "/gsd-execute-phase {}",
    StepKind.RUN: "/gsd-execute-phase {}",
    StepKind.RECORD: "/gsd-execute-phase {}",
    StepKind.VERIFY: "/gsd-execute-phase {}",
    StepKind.UAT: "/gsd-verify-work {}",
    StepKind.FIX_GAPS: "/gsd-plan-phase {} --gaps",
    StepKind.COMPLETE_PHASE: "/gsd-progress",
    StepKind.DISCUSS: "/gsd-discuss-phase {}",
    StepKind.PLAN: "/gsd-plan-phase {}",
    StepKind.COMPLETE_MILESTONE: "/gsd-complete-milestone",
    StepKind.NEW_MILESTONE: "/gsd-new-milestone",
}
_ARTIFACT_COMMANDS = {
    "review": "/gsd-code-review {} --fix",
    "security": "/gsd-secure-phase {}",
    "audit": "/gsd-audit-milestone",
    "debug": "/gsd-debug",
    "deferred": "/gsd-quick",
    "windows": "/gsd-quick",
}


class GsdLayout(Layout):
    name = "gsd"
    folder = FOLDER

    def __init__(self, files: ProjectFiles, workstream: str | None = None) -> None:
        super().__init__(files)
        self.workstream = chosen_workstream(Reading(files), workstream)
        self.root = planning_root(self.workstream)
        self._folders: dict[str, Known] = {}

    def read(self, *, archived: bool = False, changed: Collection[str] | None = None) -> Project:
        from gsd_tui.layouts.gsd.reader import read_project, with_commits

        reading = Reading(self.files)
        # Only a caller that follows the changes may keep folders; any other must not use up what it was told.
        folders = {} if changed is None else _untouched(self._folders, changed)
        project = read_project(reading, self.root, folders, archived=archived, skim=self.skims)
        if changed is not None:
            self._folders = folders
        project = project if self.skims else with_commits(self.files, self.root, project)
        names = workstreams(reading)
        if names and self.files.exists(f"{FOLDER}/ROADMAP.md"):
            names.insert(0, TOP_LEVEL)
        return replace(project, workstream=self.workstream, workstreams=tuple(names))

    @property
    def tasks(self) -> "TaskFormat":
        from gsd_tui.layouts.gsd.tasks import GsdTasks

        return GsdTasks(self.root)

    @property
    def phases(self) -> "PhaseFormat":
        from gsd_tui.layouts.gsd.phases import GsdPhases

        return GsdPhases(self.root)

    @property
    def drafts(self) -> "DraftFormat":
        from gsd_tui.layouts.gsd.drafts import GsdDrafts

        return GsdDrafts(self.root)

    @property
    def lifecycle(self) -> "LifecycleFormat":
        from gsd_tui.layouts.gsd.lifecycle.format import GsdLifecycle

        return GsdLifecycle(self.root)

    @property
    def uat(self) -> "UatFormat":
        from gsd_tui.layouts.gsd.uat_session.format import GsdUat

        return GsdUat(self.files, self.root)

    @property
    def traces(self) -> "TraceFormat":
        from gsd_tui.layouts.gsd.tracing import GsdTraces

        return GsdTraces(self.files, self.root)

    def verification_of(self, phase: Phase) -> "VerificationFormat":
        from gsd_tui.layouts.gsd.verifying.format import GsdVerification

        return GsdVerification(self.files, self.root_to_lock(), phase)

    def listed_decisions(self, path: str, text: str) -> list[int] | None:
        """CONTEXT also lists what was left open, which is no decision."""
        from gsd_tui.layouts.gsd.context import located_decisions

        return [found.line for found in located_decisions(text)] if path.upper().endswith("CONTEXT.MD") else None

    def slash_command(self, step: NextStep) -> str | None:
        return self._spelt(_SLASH_COMMANDS[step.kind], step.phase)

    def slash_command_for(self, item: InboxItem) -> str | None:
        otherwise = _SLASH_COMMANDS[StepKind.RUN] if item.task else "/gsd-progress"
        return self._spelt(_ARTIFACT_COMMANDS.get(item.name, otherwise), item.phase)

    def _spelt(self, template: str, phase: str | None) -> str:
        command = template.format(phase or "").strip()
        with suppress(UnreadableFile):
            command = "$" + command[1:] if read_config(self.files, self.root).runtime == "codex" else command
        return f"{command} --ws {self.workstream}" if self.workstream else command

    def requirement_texts(self, phase: Phase) -> dict[str, str]:
        from gsd_tui.layouts.gsd.requirements import Requirements

        archive = [f"{self.root}/milestones/{phase.milestone}-REQUIREMENTS.md"] if phase.shipped else []
        path = next(filter(self.files.exists, archive), f"{self.root}/REQUIREMENTS.md")
        found = Reading(self.files).parsed(path, Requirements) if phase.requirements else None
        texts = {requirement.id: requirement.text for requirement in found.all} if found else {}
        return {name: texts[name] for name in phase.requirements if name in texts}

    def with_freshness(self, phase: Phase) -> Phase:
        from gsd_tui.layouts.gsd.phase_folder import PhaseFolder

        if phase.path is None:
            return phase
        return replace(phase, verification=PhaseFolder(self.files, phase.path, phase.id).with_freshness(self.files))

    def root_to_lock(self) -> str:
        if read_config(self.files, self.root).has_own_id_scheme:
            hint = "gsd-tui reads such a project, but writes only sequential phase ids. Use GSD's own commands."
            raise SpecGap("config.json sets a phase id scheme that gsd-tui does not write", hint)
        return self.root


def _untouched(folders: dict[str, "Known"], changed: Collection[str]) -> dict[str, "Known"]:
    """Those with no changed path in them or above them."""
    holding = {path.rsplit("/", up)[0] for path in changed for up in (0, 1, 2)}
    below = tuple(f"{path}/" for path in changed)
    return {path: found for path, found in folders.items() if path not in holding and not path.startswith(below)}
