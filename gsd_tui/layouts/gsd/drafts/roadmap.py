"""A draft of ROADMAP.md: the whole file as it will be."""

from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime

from gsd_tui.layouts.draft_format import Fault, Subject, new_phases, roadmap_faults, untitled_phase
from gsd_tui.layouts.gsd.drafts.places import drafts_folder, planner_guard
from gsd_tui.layouts.gsd.edits import first_files, requirements, state
from gsd_tui.layouts.gsd.edits.new_phases import (
    Place,
    end_of_phases,
    next_in_milestone,
    phases_outside,
    require_open_milestone,
    with_new_phase,
)
from gsd_tui.layouts.gsd.edits.pending import project_after
from gsd_tui.layouts.gsd.edits.rewriting import rewrite
from gsd_tui.layouts.gsd.edits.roadmap_spans import section_end
from gsd_tui.layouts.gsd.names import FOLDER
from gsd_tui.layouts.gsd.requirement_ids import REQUIREMENT_ID
from gsd_tui.layouts.gsd.roadmap import Roadmap
from gsd_tui.layouts.lifecycle_format import Charter, NewPhase
from gsd_tui.layouts.outline import Entry, read_guidance
from gsd_tui.markdown.blocks import text_lines, with_block
from gsd_tui.markdown.document import Document
from gsd_tui.markdown.frontmatter import with_key
from gsd_tui.markdown.inline import as_text
from gsd_tui.model.ids import order
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Project
from gsd_tui.store.change import Change
from gsd_tui.store.files import ProjectFiles

_PROJECT, _CONFIG = f"{FOLDER}/PROJECT.md", f"{FOLDER}/config.json"


class RoadmapDraft(Subject):
    name = "the roadmap"

    def __init__(self, root: str, project: Project) -> None:
        self._root, self._project = root, project
        self._next_number = int(next_in_milestone(project))
        self._state, self._requirements = f"{root}/STATE.md", f"{root}/REQUIREMENTS.md"
        self.draft_path = f"{drafts_folder(root)}/roadmap_preview.md"
        self.target = project.roadmap_path
        self.guard = planner_guard(root, self.target, self._state, self._requirements, _PROJECT, _CONFIG)

    def compose(self, files: ProjectFiles, guidance: str) -> str:
        require_open_milestone(self._project)
        general, entries = read_guidance(guidance)
        text = files.read_text(self.target) or ""
        if not text.strip():
            document = Document(first_files.roadmap_text(general.title or self._project.name))
            overview = ["## Overview", "", *text_lines(general.prose)] if entries and general.prose else []
            text = with_block(document, 2, overview).text if overview else document.text
        number = self._next_number
        if not entries and (general.prose or not self._project.current_phases):
            return _with_bare_heading(Roadmap(text), number, untitled_phase(general))
        for offset, entry in enumerate(new_phases(self._project, entries)):
            title, goal = entry.title_and_goal
            named = tuple(REQUIREMENT_ID.findall(" ".join(entry["requirements"]).upper()))
            text = self._with_phase(text, str(number + offset), NewPhase(title, goal, named, (*entry["acceptance"],)))
        return text

    def _with_phase(self, text: str, number: str, new: NewPhase) -> str:
        earlier = (phase for phase in reversed(Roadmap(text).phases) if not (phase.dropped or phase.in_backlog))
        before = next((phase.id for phase in earlier if phase.id.isdecimal() and int(phase.id) < int(number)), None)
        milestone = self._project.open_milestone
        # Where numbering starts again, the draft's own new phases have the numbers of shipped ones.
        outside = {
            known for known in phases_outside(self._project, milestone) if order(known) < order(str(self._next_number))
        }
        return with_new_phase(text, new, Place(number, milestone, before, frozenset(outside)))

    def _settled(self, draft: str) -> str:
        """A new phase that is only a heading gains its fields, its checkbox and its progress row."""
        known = {phase.id for phase in self._project.phases}
        for number in [phase.id for phase in Roadmap(draft).phases if phase.id not in known and phase.id.isdecimal()]:
            roadmap = Roadmap(draft)
            phase = roadmap.phase(number)
            if phase and phase.heading and len(phase.mentions) == 1 and not (phase.ticked or phase.dropped):
                start, end = phase.heading.line, section_end(roadmap, phase.heading)
                if sum(bool(line.strip()) for line in roadmap.document.lines[start + 1 : end]) <= bool(phase.goal):
                    above = start - (start > 0 and not roadmap.document.lines[start - 1].strip())
                    without = roadmap.document.replaced(above, end, []).text
                    draft = self._with_phase(without, number, NewPhase(phase.title, phase.goal))
        return draft

    def faults(self, files: ProjectFiles, draft: str) -> list[Fault]:
        change = Change(files)
        before = _listed(project_after(change, self._root))
        change.write(self.target, draft)
        after = _listed(project_after(change, self._root))
        known = {phase.id for phase in before}
        faults = [*roadmap_faults(before, after), *_doubled(Roadmap(change.files.read_text(self.target) or ""), draft)]
        for phase in after:
            if phase.id not in known and (phase.shipped or self._project.has_shipped) and phase.counts:
                message = f"phase {phase.id} would be part of a shipped milestone; start the next one first"
                faults.append(Fault(phase.roadmap_line or 1, message))
        return faults

    def instructions(self, files: ProjectFiles) -> str:
        sources = ", ".join(filter(files.exists, (_PROJECT, self._requirements)))
        return (
            f"The draft becomes {self.target}. Read {f'{sources} and ' if sources else ''}the code first. Give each "
            f"new phase a section `### Phase <n>: <title>`, numbered on from {self._next_number}, with "
            "the lines `**Goal:** ...`, `**Depends on:** ...`, `**Requirements**: <ids or TBD>` and "
            "`**Success Criteria** (what must be TRUE):` over a numbered list, and add it to the checklist and the "
            "progress table where the draft has them. Keep all that the draft already holds. Never remove, renumber, "
            "tick or untick a phase that is there."
        )

    def apply(self, change: Change, draft: str) -> None:
        is_first = change.read(self.target) is None
        change.write(self.target, self._settled(draft))
        project = project_after(change, self._root)
        if is_first:
            self._start_project(change, project.name)
        known = {phase.id for phase in self._project.current_phases}
        added = [phase for phase in project.current_phases if phase.id not in known]
        for phase in added:
            self._trace(change, phase)
        if state.counts(project) != state.counts(self._project):
            rewrite(change, self._state, lambda text: _updated(Document(text), project).text)

    def _trace(self, change: Change, phase: Phase) -> None:
        if phase.requirements:
            rewrite(
                change, self._requirements, lambda text: requirements.with_phase(text, phase.requirements, phase.id)
            )

    def _start_project(self, change: Change, name: str) -> None:
        """GSD's own commands expect these beside a roadmap."""
        first_state = Document(first_files.state_text())
        first = {
            _PROJECT: first_files.project_text(Charter(name, "", "", {}), {}),
            _CONFIG: first_files.config_text(None),
            self._state: with_key(with_key(first_state, "milestone", None), "milestone_name", None).text,
        }
        for path, text in first.items():
            if change.read(path) is None:
                change.write(path, text)


def _listed(project: Project) -> list[Phase]:
    return [phase for phase in project.phases if phase.roadmap_line]


def _doubled(before: Roadmap, draft: str) -> Iterator[Fault]:
    def sections(roadmap: Roadmap) -> Counter[str]:
        return Counter(phase.id for phase in roadmap.phases for mention in phase.mentions if mention.heading)

    roadmap = Roadmap(draft)
    had = sections(before)
    for number, count in sections(roadmap).items():
        if count > max(1, had[number]) and (phase := roadmap.phase(number)):
            yield Fault(phase.line + 1, f"phase {number} has more than one section")


def _with_bare_heading(roadmap: Roadmap, number: int, entry: Entry) -> str:
    title, goal = entry.title_and_goal
    open_sections = [p.heading for p in roadmap.phases if p.heading and not (p.shipped or p.in_backlog)]
    at = section_end(roadmap, open_sections[-1]) if open_sections else end_of_phases(roadmap.document)
    lines = [f"### Phase {number}: {title}", *(["", f"**Goal:** {as_text(goal)}"] if goal else [])]
    return with_block(roadmap.document, at, lines).text


def _updated(document: Document, project: Project) -> Document:
    document, _ = state.moved_on(document, project)
    document = state.with_progress(document, state.counts(project))
    return state.with_activity(document, "Roadmap updated", datetime.now(UTC))
