"""Where drafts and a phase's documents lie."""

from gsd_tui.layouts.gsd.edits.roadmap_spans import section_end
from gsd_tui.layouts.gsd.names import FOLDER
from gsd_tui.layouts.gsd.phase_folder import PhaseFolder
from gsd_tui.layouts.gsd.roadmap import Roadmap
from gsd_tui.markdown.fields import field
from gsd_tui.markdown.inline import plain
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Project
from gsd_tui.model.work import Step
from gsd_tui.store.files import ProjectFiles
from gsd_tui.store.guard import Guard

_EVERYTHING = (f"{FOLDER}/**",)


def drafts_folder(root: str) -> str:
    """A workstream's drafts are apart from the others', and outside the folder that GSD takes for the workstream."""
    return f"{FOLDER}/.drafts{root.removeprefix(FOLDER)}"


def planner_guard(root: str, *writes: str) -> Guard:
    """The counts in ROADMAP and STATE are worked out from all of the planning files."""
    return Guard(Step.PLANNER, _EVERYTHING, (*writes, f"{drafts_folder(root)}/*"), _EVERYTHING)


def documents(files: ProjectFiles, folder: str, word: str) -> list[str]:
    """A phase's files of one kind, such as CONTEXT, in any letter case. The plainest name comes first."""
    found = [entry.path for entry in files.entries(folder) if f"-{entry.name}".upper().endswith(f"-{word}.MD")]
    return sorted(found, key=len)


def document_path(files: ProjectFiles, folder: str, phase: Phase, word: str) -> str:
    """The file that is there, or else the one to create."""
    known = documents(files, folder, word)
    return known[0] if known else new_document(files, folder, phase, word)


def new_document(files: ProjectFiles, folder: str, phase: Phase, word: str) -> str:
    return f"{folder}/{PhaseFolder(files, folder, phase.id).prefix}-{word}.md"


def canonical_references(files: ProjectFiles, project: Project, phase: Phase) -> list[str]:
    """The documents that the phase's section of the roadmap says it must follow."""
    roadmap = Roadmap(files.read_text(project.roadmap_path) or "")
    entry = roadmap.phase(phase.id)
    if entry is None or entry.heading is None:
        return []
    found = field(roadmap.document, "canonical ref(?:erence)?s", entry.line, section_end(roadmap, entry.heading))
    return [name for part in (found.whole.split(",") if found else ()) if (name := plain(part))]
