"""Opening a milestone in ROADMAP, REQUIREMENTS, STATE and PROJECT."""

import re
from datetime import UTC, datetime

from gsd_tui.layouts.gsd.config import read_config
from gsd_tui.layouts.gsd.edits import first_files, state
from gsd_tui.layouts.gsd.edits.folders import PROJECT_CODE
from gsd_tui.layouts.gsd.edits.new_phases import Place, add_phase, end_of_phases, next_number
from gsd_tui.layouts.gsd.edits.pending import project_after
from gsd_tui.layouts.gsd.edits.requirements import of_other_phases, with_requirements
from gsd_tui.layouts.gsd.edits.rewriting import rewrite
from gsd_tui.layouts.gsd.edits.roadmap_spans import milestone_headings, with_milestone_bullet
from gsd_tui.layouts.gsd.names import FOLDER
from gsd_tui.layouts.gsd.requirements import Requirements
from gsd_tui.layouts.gsd.roadmap import Roadmap
from gsd_tui.layouts.lifecycle_format import Charter, NewMilestone, RequirementIds
from gsd_tui.markdown.blocks import own_end, text_lines, with_block
from gsd_tui.markdown.document import Document, Splice
from gsd_tui.markdown.frontmatter import scalar, with_key
from gsd_tui.markdown.inline import as_text
from gsd_tui.model.actions import ASK, Remedy
from gsd_tui.model.actions import lifecycle as actions
from gsd_tui.model.errors import SpecGap, UsageError
from gsd_tui.model.project import Project
from gsd_tui.model.text import one_line
from gsd_tui.store.change import Change

NEXT_STEPS = "Operator Next Steps"
_CORE_FILES = ("PROJECT.md", "REQUIREMENTS.md", "ROADMAP.md", "STATE.md")
_MILESTONE_STEP = re.compile(r"gsd(?:[-:]|-tui )(?:new|complete)-milestone")


def require_no_project(change: Change, root: str) -> None:
    paths = (f"{folder}/{name}" for folder in dict.fromkeys((FOLDER, root)) for name in _CORE_FILES)
    if existing := next(filter(change.files.exists, paths), None):
        raise SpecGap(
            f"{existing} already exists",
            f"{change.files.root} holds a project, and nothing was written.",
            Remedy("add a phase", actions.AddPhase(ASK), "a"),
            Remedy("start its next milestone", actions.NewMilestone(), "m"),
        )


def start_project(change: Change, root: str, charter: Charter, first: NewMilestone, code: str | None) -> str:
    if code and not PROJECT_CODE.fullmatch(code):
        raise UsageError("the project code cannot start a folder name", "Use a letter, then letters or digits: TS.")
    require_no_project(change, root)
    if change.read(f"{FOLDER}/config.json") is None:
        change.write(f"{FOLDER}/config.json", first_files.config_text(code))
    elif code and read_config(change.files, root).project_code != code:
        raise SpecGap(f"{FOLDER}/config.json already exists", "Set project_code in it, and give no code here.")
    _open_milestone(change, root, charter.name, first)
    change.create(f"{FOLDER}/PROJECT.md", first_files.project_text(charter, first.requirements))
    return f"{FOLDER}/PROJECT.md"


def open_next_milestone(change: Change, root: str, new: NewMilestone) -> None:
    # A workstream without a PROJECT.md of its own does not speak for the one that all of them share.
    rewrite(change, f"{root}/PROJECT.md", lambda text: _announced(Document(text), new).text)
    _open_milestone(change, root, project_after(change, root).name, new)


def _open_milestone(change: Change, root: str, project_name: str, new: NewMilestone) -> None:
    """Starts any of the three files that is missing."""
    roadmap, requirements, state_path = (f"{root}/{name}.md" for name in ("ROADMAP", "REQUIREMENTS", "STATE"))
    first = {roadmap: first_files.roadmap_text(project_name), state_path: first_files.state_text()}
    for path, text in first.items():
        if change.read(path) is None:
            change.write(path, text)
    if _is_replaceable(change, root, change.read(requirements)):
        change.write(requirements, first_files.requirements_text(project_name))
    rewrite(change, requirements, lambda text: with_requirements(text, new.version, new.requirements))
    rewrite(change, state_path, lambda text: _named_in_state(Document(text), new).text)
    rewrite(change, roadmap, lambda text: _named_in_roadmap(Roadmap(text), new).text)
    known = project_after(change, root).phases
    number = int(next_number(known))
    before = next((phase.id for phase in reversed(known) if phase.counts), None)
    for offset, phase in enumerate(new.phases):
        place = Place(str(number + offset), new.version, before)
        add_phase(change, root, phase, place)
        before = place.id
    project = project_after(change, root)
    rewrite(change, state_path, lambda text: _started(Document(text), project, new).text)


def _title(new: NewMilestone) -> str:
    return as_text(f"{new.version} {new.name}")


def _announced(document: Document, new: NewMilestone) -> Document:
    following = document.section("requirements$")
    if former := document.section("current milestone"):
        renamed = re.sub("current", "Earlier", document.lines[former.line], count=1, flags=re.IGNORECASE)
        document, following = document.with_line(former.line, renamed), former
    block = [f"## Current Milestone: {_title(new)}", *(["", *text_lines(new.goal)] if new.goal else [])]
    return with_block(document, following.line if following else len(document.lines), block)


def requirement_ids(change: Change, root: str) -> RequirementIds:
    text = change.read(f"{root}/REQUIREMENTS.md")
    defined = {found.id for found in Requirements(text or "").all}
    earlier = {found.id for archive in _archived_requirements(change, root) for found in Requirements(archive).all}
    return RequirementIds(defined, () if _is_replaceable(change, root, text) else defined, defined | earlier)


def _archived_requirements(change: Change, root: str) -> list[str]:
    found = change.files.entries(f"{root}/milestones")
    return [change.read(entry.path) or "" for entry in found if entry.name.endswith("-REQUIREMENTS.md")]


def _is_replaceable(change: Change, root: str, text: str | None) -> bool:
    """GSD's tool archives REQUIREMENTS.md and leaves it. Only one that an archive holds, and no phase needs, goes."""
    words = "".join((text or "").split())
    if not any(words in "".join(archive.split()) for archive in _archived_requirements(change, root)):
        return not words
    return not of_other_phases(Requirements(text or ""), project_after(change, root), ())


def without_milestone_steps(document: Document) -> Document:
    """Of STATE's next steps, those that say to ship or start a milestone go. The owner's other lines stay."""
    steps = document.section(NEXT_STEPS)
    lines = range(steps.line + 1, steps.end) if steps else ()
    return document.edited(Splice(at, at + 1, []) for at in lines if _MILESTONE_STEP.search(document.prose[at]))


def _named_in_state(document: Document, new: NewMilestone) -> Document:
    if document.frontmatter_span is None:
        document = document.inserted(0, first_files.STATE_KEYS)
    document = without_milestone_steps(document)
    if (steps := document.section(NEXT_STEPS)) and not document.body(steps):
        start = steps.line - (steps.end == len(document.lines) and not document.lines[steps.line - 1].strip())
        document = document.replaced(start, steps.end, [])
    # Emptied first, since quotes would be kept and GSD reads this value raw.
    document = with_key(with_key(document, "milestone", ""), "milestone", new.version)
    document = with_key(document, "milestone_name", scalar(one_line(new.name or new.version)))
    document = state.with_existing_value(document, "(?:current )?milestone", _title(new))
    return state.between_phases(document, "None yet", "Not started")


def _named_in_roadmap(roadmap: Roadmap, new: NewMilestone) -> Document:
    document = roadmap.document
    if planned := milestone_headings(roadmap, new.version):
        document = document.with_line(planned[0].line, f"{'#' * planned[0].level} 🚧 {_title(new)}")
    elif placeholder := document.section("next milestone"):
        document = with_block(document, own_end(document, placeholder), [f"### 🚧 {_title(new)}"])
    else:
        document = with_block(document, end_of_phases(document), [f"### 🚧 {_title(new)}"])
    return with_milestone_bullet(document, new.version, f"🚧 **{_title(new)}** (in progress)")


def _started(document: Document, project: Project, new: NewMilestone) -> Document:
    now, activity = datetime.now(UTC), f"Milestone {new.version} started"
    document, _ = state.moved_on(state.with_existing_value(document, "current focus", _title(new)), project)
    document = state.with_progress(document, state.counts(project))
    return state.with_session(state.with_activity(document, activity, now), activity, now)
