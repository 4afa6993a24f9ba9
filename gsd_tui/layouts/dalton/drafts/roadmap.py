"""A draft of roadmap.md."""

from collections.abc import Sequence

from gsd_tui.layouts.dalton.names import DRAFTS, joined_title
from gsd_tui.layouts.dalton.phase_order import PhaseOrder
from gsd_tui.layouts.dalton.roadmap import Roadmap, Role
from gsd_tui.layouts.dalton.roadmap_edits import as_label, known_titles, relinked
from gsd_tui.layouts.dalton.tasks import DaltonTasks
from gsd_tui.layouts.draft_format import Fault, Subject, new_phases, roadmap_faults, untitled_phase
from gsd_tui.layouts.outline import Entry, read_guidance, same_words
from gsd_tui.markdown.blocks import blank_below
from gsd_tui.markdown.document import Splice
from gsd_tui.markdown.inline import as_text
from gsd_tui.model.project import Project
from gsd_tui.model.work import Step
from gsd_tui.store.change import Change, FileEdit
from gsd_tui.store.files import ProjectFiles
from gsd_tui.store.guard import Guard


class RoadmapDraft(Subject):
    name = "the roadmap"
    draft_path = f"{DRAFTS}/roadmap_preview.md"

    def __init__(self, project: Project) -> None:
        self._project = project
        self.target = project.roadmap_path
        self.guard = Guard(Step.PLANNER, writes=(self.target, f"{DRAFTS}/*"))

    def compose(self, files: ProjectFiles, guidance: str) -> str:
        general, entries = read_guidance(guidance)
        text = files.read_text(self.target) or ""
        if not text.strip():
            text = f"# {as_text(general.title) or 'Roadmap'}\n"
            text += f"\n{as_text(general.prose)}\n" if entries and general.prose else ""
        if not entries and (general.prose or not self._project.phases):
            return self._with_phases(text, [untitled_phase(general)])
        return self._relinked(self._with_phases(text, new_phases(self._project, entries)))

    def _with_phases(self, text: str, entries: list[Entry]) -> str:
        roadmap = Roadmap(text)
        document = roadmap.document
        first = max((int(phase.id) for phase in self._project.phases), default=0) + 1
        lines = []
        for number, entry in enumerate(entries, first):
            title, goal = entry.title_and_goal
            lines += ["", f"### {joined_title(str(number), as_text(title))}"]
            lines += ["", f"Goal: {as_text(goal)}"] if goal else []
            for label, name in (("acceptance", "Outcomes"), ("requirements", "Requirements")):
                lines += ["", f"{name}:", *(f"- {as_text(value)}" for value in entry[label])] if entry[label] else []
        at = _end_of_sections(roadmap)
        below = blank_below(document, at) if lines else []
        return document.inserted(at, [*lines, *below]).text

    def _phase_order(self, text: str) -> PhaseOrder:
        filed = [(phase, phase.path) for phase in self._project.phases if phase.path]
        live = {phase.id: path for phase, path in filed if not phase.archived}
        return PhaseOrder(Roadmap(text), live, {phase.id: path for phase, path in filed if phase.archived})

    def _relinked(self, text: str) -> str:
        return relinked(self._phase_order(text), known_titles(self._project))

    def _settled(self, files: ProjectFiles, draft: str) -> str:
        """The links follow the sections, which the user may have renamed or removed."""
        phase_order, before = self._phase_order(draft), Roadmap(files.read_text(self.target) or "")
        roadmap, splices = phase_order.roadmap, {}
        for pointer in roadmap.pointers:
            line, section = roadmap.document.lines[pointer.line], roadmap.sections.get(pointer.phase)
            is_alone = line.startswith(f"- [{pointer.label}](") and not pointer.after
            if section is None:
                is_kept = pointer.role is Role.COMPLETED or phase_order.file(pointer.phase) or not roadmap.sections
            else:
                is_kept = line in before.document.lines or same_words(pointer.title, section.title)
            if is_alone and not is_kept:
                label = joined_title(pointer.phase, as_label(section.title)) if section else ""
                splices[pointer.line] = [line.replace(pointer.label, label, 1)] if section else []
        edited = roadmap.document.edited(Splice(at, at + 1, lines) for at, lines in splices.items())
        return self._relinked(edited.text)

    def faults(self, files: ProjectFiles, draft: str) -> list[Fault]:
        before, phase_order = Roadmap(files.read_text(self.target) or ""), self._phase_order(draft)
        roadmap = phase_order.roadmap
        # A link does not stand in for a section that has been taken out.
        named = {*roadmap.sections, *({pointer.phase for pointer in roadmap.pointers} - before.sections.keys())}
        listed = {*named, *before.sections, *(pointer.phase for pointer in before.pointers)}
        known = [phase for phase in self._project.phases if phase.id in listed]
        after = [phase_order.phase(phase) for phase in phase_order.ids if phase in named]
        old = {message for _, message in before.problems}
        added = (Fault(line + 1, message) for line, message in roadmap.problems if message not in old)
        return [*roadmap_faults(known, after), *added]

    def instructions(self, files: ProjectFiles) -> str:
        return (
            f"The draft becomes {self.target}. Give each phase a section `### Phase <n> — <title>`, with whole "
            "numbers in the order of the work, and below it a line `Goal: ...`. Keep all that the draft already holds, "
            "and never remove or renumber a phase that is complete or has tasks. The Active, Next and Completed links "
            "are set for you."
        )

    def apply(self, change: Change, draft: str) -> None:
        change.write(self.target, self._settled(change.files, draft))

    def back_up(self, files: ProjectFiles, edits: Sequence[FileEdit]) -> list[str]:
        DaltonTasks(self.target).back_up(files, None)
        return []


def _end_of_sections(roadmap: Roadmap) -> int:
    document = roadmap.document
    if roadmap.sections:
        last = max((section.heading for section in roadmap.sections.values()), key=lambda heading: heading.line)
        roles = [place.line for place in roadmap.places.values() if place.line > last.line]
        return document.content_end(last._replace(end=min([last.end, *roles])))
    at = min((place.line for place in roadmap.places.values()), default=len(document.lines))
    while at > 0 and not document.lines[at - 1].strip():
        at -= 1
    return at
