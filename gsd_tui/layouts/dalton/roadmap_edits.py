"""Mending roadmap.md. What is right stays as it is, and the user's words move with the link that they stand beside."""

import re

from gsd_tui.layouts.dalton.names import ARCHIVE, FOLDER, PHASES, joined_title, phase_of_file, split_title
from gsd_tui.layouts.dalton.phase_order import PhaseOrder
from gsd_tui.layouts.dalton.roadmap import TARGET, Pointer, Roadmap, Role, resolved, role_label, role_of
from gsd_tui.layouts.dalton.spellings import says_nothing
from gsd_tui.markdown.blocks import blank_above, blank_below
from gsd_tui.markdown.document import Document, Heading, Splice
from gsd_tui.markdown.inline import as_text, plain
from gsd_tui.model.project import Project

NO_PHASE = "_None_"
_LINK_START = re.compile(r"\]\(((?:\./)?(?:planning/)?)(?:phases|archive)/")
_RAW_TITLE = re.compile(r"phase[\s_]?\d+[\s:.—–-]*(.*)", re.IGNORECASE)


def relinked(phase_order: PhaseOrder, titles: dict[str, str] | None = None) -> str:
    """With a section for each open phase, and the three kinds of link right. `titles` are for what has none yet."""
    titles = {phase: phase_order.title(phase) or (titles or {}).get(phase, "") for phase in phase_order.ids}
    text = _with_role_headings(phase_order.roadmap)
    text = _Pointers(Roadmap(text), phase_order, titles).rewritten()
    # Dalton's own prompts take a finished phase's section out, and leave its link to say what it was.
    finished = set(phase_order.wanted(Role.COMPLETED))
    text = _with_sections(Roadmap(text), {phase: title for phase, title in titles.items() if phase not in finished})
    return _with_links_followed(Document(text), phase_order)


def known_titles(project: Project) -> dict[str, str]:
    return {phase.id: phase.title for phase in project.phases if phase.title != f"Phase {phase.id}"}


def with_plain_headings(text: str) -> str:
    """`### Phase 2 — Title` and `## Active Phase`, however they were spelled."""
    roadmap = Roadmap(text)
    titles = {
        section.heading.line: _section_heading(section.id, section.heading) for section in roadmap.sections.values()
    }
    for role, place in roadmap.places.items():
        remark = re.search(r" ?\([^()]*\)", place.title)
        titles[place.line] = "## " + (place.title if role in place.title else role + (remark[0] if remark else ""))
    shift = 0
    starts = {section.heading.line for section in roadmap.sections.values()}
    section_end = 0
    for heading in roadmap.document.headings:
        if heading.line in titles:
            shift, section_end = (3 - heading.level, heading.end) if heading.line in starts else (0, 0)
        elif shift > 0 and heading.line < section_end:
            # The parts of a section stay within it.
            titles[heading.line] = "#" * min(6, heading.level + shift) + " " + heading.title
    lines = roadmap.document.lines
    changed = (Splice(at, at + 1, [line]) for at, line in titles.items() if line != lines[at].rstrip())
    return roadmap.document.edited(changed).text


def _section_heading(phase: str, heading: Heading) -> str:
    raw = _RAW_TITLE.fullmatch(heading.title)
    return "### " + (joined_title(phase, raw[1]) if raw else heading.title)


def _with_role_headings(roadmap: Roadmap) -> str:
    """A heading that holds its link is split in two, and a missing heading is added where it belongs."""
    document = roadmap.document
    splices = []
    present = {role: place.line for role, place in roadmap.places.items()}
    for heading in document.headings:
        if label := role_label(document, heading):
            present.setdefault(role_of(label), heading.line)
            splices.append(
                Splice(heading.line, heading.line + 1, [f"## {role_of(label)}", "", "- " + label.string[label.end() :]])
            )
    roles, end = list(Role), len(document.lines)
    added: dict[int, list[str]] = {}
    for index, role in enumerate(roles):
        if role not in present:
            at = next((present[later] for later in roles[index:] if later in present), end)
            added.setdefault(at, []).extend([f"## {role}", ""])
    for at, lines in added.items():
        above = blank_above(document, at) if end else ["# Roadmap", ""]
        splices.append(Splice(at, at, above + (lines[:-1] if at == end else lines)))
    return document.edited(splices).text


class _Pointers:
    def __init__(self, roadmap: Roadmap, phase_order: PhaseOrder, titles: dict[str, str]) -> None:
        self.roadmap, self.phase_order, self.titles = roadmap, phase_order, titles
        self.lines = roadmap.document.lines
        self.wanted = {role: phase_order.wanted(role) for role in Role}
        self.staying = {pointer for role in Role for pointer in self._staying(role)}
        self.moving: dict[str, list[Pointer]] = {}
        for pointer in roadmap.pointers:
            if pointer not in self.staying:
                self.moving.setdefault(pointer.phase, []).append(pointer)
        links = (_LINK_START.search(self.lines[pointer.line]) for pointer in roadmap.pointers)
        self.link_start = next((link[1] for link in links if link), f"{FOLDER}/")

    def rewritten(self) -> str:
        moving = [pointer for pointers in self.moving.values() for pointer in pointers]
        removed = {at for pointer in moving for at in range(pointer.line, pointer.end)} | {*self.roadmap.empty_labels}
        added: dict[int, list[str]] = {}
        noted = {pointer.phase for pointer in moving if pointer.has_notes}
        prose = self.roadmap.document.prose
        for role, place in self.roadmap.places.items():
            body = [at for at in range(place.line + 1, place.end) if self.lines[at].strip()]
            present = {pointer.phase for pointer in self.staying if pointer.role is role} - noted
            entries = [line for phase in self.wanted[role] if phase not in present for line in self._entry(phase)]
            if entries:
                removed.update(at for at in body if prose[at] and says_nothing(prose[at]))
            elif removed.issuperset(body):
                entries = [NO_PHASE]
            if freed := [at for at in body if at in removed]:
                added[freed[0]] = entries
            elif entries:
                added[place.line + 1] = ["", *entries, *blank_below(self.roadmap.document, place.line + 1)]
        splices = [Splice(at, at + (at in removed), added.get(at, [])) for at in removed | added.keys()]
        return self.roadmap.document.edited(splices).text

    def _staying(self, role: Role) -> list[Pointer]:
        """All, if they are right. Else only rows of a table, and notes that have nowhere to go."""
        pointers, place = self.roadmap.under(role), self.roadmap.places[role]
        placed = {phase for phases in self.wanted.values() for phase in phases}
        staying = [
            pointer
            for pointer in pointers
            if (self.lines[pointer.line].startswith("|") and pointer.phase in self.wanted[role])
            or (pointer.phase not in placed and pointer.has_notes)
        ]
        others = [pointer for pointer in pointers if pointer not in staying]
        in_order = [phase for phase in self.wanted[role] if all(pointer.phase != phase for pointer in staying)]
        if [pointer.phase for pointer in others] == in_order and all(self._is_right(p, place) for p in others):
            return pointers
        return staying

    def _is_right(self, pointer: Pointer, place: Heading) -> bool:
        is_link = "](" in self.lines[pointer.line]
        return (
            place.line < pointer.line < place.end and is_link and pointer.path == self.phase_order.link(pointer.phase)
        )

    def _entry(self, phase: str) -> list[str]:
        old = self.moving.get(phase, [])
        target = self.link_start + self.phase_order.link(phase).removeprefix(f"{FOLDER}/")
        label = next((pointer.label for pointer in old if pointer.title), "")
        if not split_title(plain(label)):
            label = joined_title(phase, label or as_label(self.titles[phase]))
        before = "".join(dict.fromkeys(pointer.before for pointer in old))
        after = "".join(dict.fromkeys(pointer.after for pointer in old))
        below = [line for pointer in old for line in self.lines[pointer.line + 1 : pointer.end]]
        return [f"- {before}[{label}]({target.replace(' ', '%20')}){after}", *below]


def as_label(title: str) -> str:
    return as_text(title).replace("[", "(").replace("]", ")")


def _with_sections(roadmap: Roadmap, titles: dict[str, str]) -> str:
    """Each missing section goes before the next phase's, or else after the last one."""
    document = roadmap.document
    sections = sorted(roadmap.sections.values(), key=lambda section: int(section.id))
    first_role = min(place.line for place in roadmap.places.values())
    last = sections[-1].heading.end if sections else first_role
    added: dict[int, list[str]] = {}
    for phase, title in titles.items():
        if phase not in roadmap.sections:
            at = next((section.heading.line for section in sections if int(section.id) > int(phase)), last)
            added.setdefault(at, []).extend([f"### {joined_title(phase, as_text(title))}", ""])
    splices = []
    for at, lines in added.items():
        above = blank_above(document, at)
        splices.append(Splice(at, at, above + (lines[:-1] if at == len(document.lines) else lines)))
    return document.edited(splices).text


def _with_links_followed(document: Document, phase_order: PhaseOrder) -> str:
    """Every other link to a phase file that has moved or is spelled otherwise."""

    def followed(match: re.Match[str]) -> str:
        target = match["linked"] or ""
        path = resolved(target)
        actual = phase_order.file(phase_of_file(path) or "")
        if actual is None or actual == path or not path.lower().startswith((PHASES, ARCHIVE)):
            return match[0]
        start = _LINK_START.search(match[0])
        actual = (start[1] if start else f"{FOLDER}/") + actual.removeprefix(f"{FOLDER}/")
        return match[0].replace(f"({target}", f"({actual.replace(' ', '%20')}")

    lines = ((at, line, TARGET.sub(followed, line)) for at, line in enumerate(document.prose) if "](" in line)
    return document.edited(Splice(at, at + 1, [new]) for at, old, new in lines if new != old).text
