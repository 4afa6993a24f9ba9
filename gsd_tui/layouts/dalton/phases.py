"""Refreshing Dalton's roadmap, and closing a phase by moving it to the archive."""

from datetime import date

from gsd_tui.layouts.dalton.access import as_utf8, inside
from gsd_tui.layouts.dalton.completion import with_closing_note
from gsd_tui.layouts.dalton.lineup import Lineup
from gsd_tui.layouts.dalton.names import ARCHIVE, PHASES, file_name, phase_files, phase_path
from gsd_tui.layouts.dalton.phase_file import PhaseFile
from gsd_tui.layouts.dalton.roadmap import Roadmap
from gsd_tui.layouts.dalton.roadmap_edits import relinked, with_plain_headings
from gsd_tui.model.errors import SpecGap
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Project
from gsd_tui.store.change import Change


class DaltonPhases:
    refresh_needs_review = False

    def __init__(self, roadmap: str) -> None:
        self._roadmap = roadmap

    def refresh_roadmap(self, change: Change, project: Project) -> list[str]:
        lineup = self._lineup(change)
        change.write(self._roadmap, with_plain_headings(relinked(lineup, _titles(project))))
        roadmap = lineup.roadmap
        notes = [
            f"The link to {old.path} now leads to {lineup.link(old.phase)}."
            for old in roadmap.pointers
            if old.leads_elsewhere
        ]
        notes += [f"{self._roadmap}: {message}." for _, message in roadmap.problems]
        unarchived = (phase.id for phase in project.live_phases if phase.ticked and phase.path)
        return notes + [
            f"Phase {phase} is called completed, and `complete-phase {phase}` has not closed it."
            for phase in unarchived
        ]

    def check_closable(self, phase: Phase) -> None:
        if phase.archived:
            raise SpecGap(f"phase {phase.id} already completed", f"It is in {phase.path}.")
        if phase.path is None:
            raise SpecGap(f"phase {phase.id} has no file", f"Run `gsd-tui plan-phase {phase.id}`.")

    def complete_phase(self, change: Change, project: Project, phase: Phase, attestation: str) -> None:
        source, target = phase.path or phase_path(phase.id), phase_path(phase.id, ARCHIVE)
        text = change.read(source) or ""
        _require_closed(PhaseFile(text), source)
        before = self._lineup(change)
        live = {other: path for other, path in before.live.items() if other != phase.id}
        after = Lineup(before.roadmap, live, {**before.archived, phase.id: target})
        change.write(self._roadmap, relinked(after, _titles(project)))
        if change.read_bytes(target) is not None:
            raise SpecGap(f"{target} already exists", "Nothing was changed. Move or merge it, then run this again.")
        if attestation:
            change.write(source, with_closing_note(text, attestation, date.today()))
        change.move(source, target)

    def _lineup(self, change: Change) -> Lineup:
        text = as_utf8(change.read(inside(change.files, self._roadmap)), self._roadmap)
        live, archived = (phase_files(change.files.entries(folder)) for folder in (PHASES, ARCHIVE))
        return Lineup(Roadmap(text), live, archived)


def _titles(project: Project) -> dict[str, str]:
    return {phase.id: phase.title for phase in project.phases if phase.title != f"Phase {phase.id}"}


def _require_closed(file: PhaseFile, path: str) -> None:
    """From the bytes that are moved: the checks take a while, and a row that we cannot read may be an open task."""
    for entry in file.tasks:
        if file.task(entry.id, file_name(path)).is_open:
            raise SpecGap(f"task {entry.id} is still open", "It was opened while the phase was being reviewed.")
    for line, message in file.problems:
        raise SpecGap(f"{path}:{line + 1}: {message}", "It may be an open task. Mend or remove it.")
