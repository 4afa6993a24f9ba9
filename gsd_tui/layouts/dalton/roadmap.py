"""Reading roadmap.md: a section for each phase, and the Active, Next and Completed pointers in all their spellings."""

import posixpath
import re
from enum import StrEnum
from typing import NamedTuple

from gsd_tui.layouts.dalton.details import BULLET
from gsd_tui.layouts.dalton.names import (
    ARCHIVE,
    FOLDER,
    PHASES,
    file_name,
    not_whole,
    odd_number,
    phase_of_file,
    split_title,
)
from gsd_tui.layouts.dalton.spellings import says_nothing, status_in
from gsd_tui.markdown.document import Document, Heading
from gsd_tui.markdown.fields import field
from gsd_tui.markdown.inline import plain
from gsd_tui.markdown.labels import label_pattern
from gsd_tui.markdown.lists import items
from gsd_tui.model.ids import phase_id
from gsd_tui.model.paths import normalised
from gsd_tui.model.task import TaskState


class Role(StrEnum):
    """The value is the heading of its section."""

    ACTIVE = "Active Phase"
    NEXT = "Next Phase"
    COMPLETED = "Completed Phases"


_ROLES = {"active": Role.ACTIVE, "current": Role.ACTIVE, "next": Role.NEXT, "completed": Role.COMPLETED}
_ROLE = r"(?P<role>active|current|next|completed)(?:[\s_]phases?)?"
_ROLE_HEADING = re.compile(rf"\W{{0,4}}{_ROLE}(?: ?\([^()]*\))?\W{{0,4}}", re.IGNORECASE)
_ROLE_LABEL = re.compile(rf"[\s>#*_-]{{0,8}}?(?:{label_pattern(_ROLE)}|PHASE_(?P<key>active|next)\b)\s*", re.IGNORECASE)
_STATE_SUFFIX = re.compile(r"(?:[(\[](?:completed?|done|cancell?ed|superseded|deferred|skipped)[)\]]|[✓✔✅])$", re.I)
# A Markdown link, or a path that stands by itself.
TARGET = re.compile(
    r"\[(?P<label>[^\[\]]*)\]\(<?(?P<linked>[^()<>#\s]*)[^()]{0,200}\)"
    r"|(?<![\w./\\~-])`?(?P<bare>[\w./\\~-]{1,300}\.md)\b`?",
    re.IGNORECASE,
)


class Section(NamedTuple):
    """`state` is what its heading or its Status line says of the phase."""

    id: str
    title: str
    heading: Heading
    goal: str
    state: TaskState | None


class Pointer(NamedTuple):
    """One phase under one role, on lines `line` up to `end`. `before` and `after` are the user's words around it."""

    role: Role
    phase: str
    line: int
    end: int
    label: str
    # From the project root, or as written if it leads outside. None where there is no link.
    path: str | None
    before: str = ""
    after: str = ""

    @property
    def title(self) -> str:
        label = plain(self.label)
        if label.isdigit() or label.lower().endswith(".md"):
            return ""
        return (split_title(label) or ("", label))[1]

    @property
    def has_notes(self) -> bool:
        return bool(self.before or self.after or self.end > self.line + 1)

    @property
    def leads_elsewhere(self) -> bool:
        return self.path is not None and posixpath.dirname(self.path).lower() not in (PHASES, ARCHIVE)


class Roadmap:
    def __init__(self, text: str) -> None:
        self.document = Document(text)
        self.sections: dict[str, Section] = {}
        # Each role's heading, whose `end` is the next heading of any level.
        self.places: dict[Role, Heading] = {}
        self.pointers: list[Pointer] = []
        # Lines such as `Next Phase: none`, which name no phase themselves.
        self.empty_labels: list[int] = []
        self.problems: list[tuple[int, str]] = []
        # What the Active pointer names, where that is no whole number.
        self.odd_active: str | None = None
        headings = self.document.headings
        ends = [heading.line for heading in headings[1:]] + [len(self.document.lines)]
        self._read_lines(None, 0, headings[0].line if headings else ends[0])
        for heading, end in zip(headings, ends, strict=False):
            self._read_heading(heading, end)

    @property
    def title(self) -> str:
        title = self.document.title
        if split_title(title) or _ROLE_HEADING.fullmatch(title):
            return ""
        return re.sub(r"^(?:project )?roadmap\b\W*|[\s:—–-]{1,3}roadmap$", "", title, flags=re.IGNORECASE)

    def under(self, role: Role) -> list[Pointer]:
        return [pointer for pointer in self.pointers if pointer.role is role]

    def named(self, role: Role) -> list[str]:
        """The phases that a role names: by its pointers or, failing those, by holding one phase's whole section."""
        if pointers := self.under(role):
            return list(dict.fromkeys(pointer.phase for pointer in pointers))
        place = self.places.get(role)
        if place is None or role is not Role.ACTIVE:
            return []
        within = (section for section in self.sections.values() if section.heading.level > place.level)
        return [section.id for section in within if section.heading.line == place.end]

    def _read_heading(self, heading: Heading, end: int) -> None:
        title = plain(heading.title)
        role = None
        if match := _ROLE_HEADING.fullmatch(title):
            role = role_of(match)
            # A phase's own section may have a part called "Completed" or "Next".
            if "phase" not in title.lower() and heading.level > 2:
                role = None
            else:
                self.places.setdefault(role, heading._replace(end=end))
        elif named := split_title(title):
            self._read_section(heading, end, *named)
        elif odd := odd_number(title):
            self.problems.append((heading.line, not_whole(odd)))
        if label := role_label(self.document, heading):
            self._read_lines(role_of(label), heading.line, end)
        else:
            self._read_lines(role, heading.line + 1, end)

    def _read_section(self, heading: Heading, end: int, phase: str, title: str) -> None:
        if phase in self.sections:
            first = self.sections[phase].heading.line + 1
            self.problems.append((heading.line, f"phase {phase} has a second section; the one on line {first} counts"))
            return
        status = field(self.document, "status", heading.line + 1, end)
        state = status_in(status.value) if status else None
        if suffix := _STATE_SUFFIX.search(title):
            title, state = title[: suffix.start()].rstrip(), status_in(suffix[0])
        if heading.title.startswith("~~") and state is not TaskState.COMPLETED:
            state = TaskState.SKIPPED
        self.sections[phase] = Section(phase, title, heading, self._goal(heading.line + 1, end), state)

    def _goal(self, start: int, end: int) -> str:
        if goal := field(self.document, "goal|objective|summary|scope", start, end):
            return plain(goal.value)
        words: list[str] = []
        for line in self.document.prose[start:end]:
            if line[:1].isalnum() and not _ROLE_LABEL.match(line) and not line.lower().startswith("status"):
                words.append(plain(line))
            elif words:
                break
        listed = (plain(item.text) for item in items(self.document, start, end) if "](" not in item.text)
        return " ".join(words) or "; ".join(listed)

    def _read_lines(self, role: Role | None, start: int, end: int) -> None:
        prose = self.document.prose
        at, listing = start, None
        while at < end:
            line, stop = prose[at], at + 1
            bullet = BULLET.match(line)
            found: list[Pointer] = []
            if label := _ROLE_LABEL.match(line):
                found, listing = self._read_label(label, at, role)
            elif under := (listing if bullet else None) or role:
                found = _pointers(under, at, line[bullet.end() if bullet else 0 :], numbered=False)
                while found and stop < end and prose[stop].strip() and _indent(prose[stop]) > _indent(line):
                    stop += 1
            elif line.strip():
                listing = None
            if not found and (under := role_of(label) if label else role):
                self._note_odd_pointer(under, at, line[label.end() if label else bullet.end() if bullet else 0 :])
            for pointer in found:
                self._add(pointer._replace(end=stop))
            at = stop

    def _note_odd_pointer(self, role: Role, at: int, text: str) -> None:
        linked = (file_name(match["linked"] or match["bare"] or "") for match in TARGET.finditer(text))
        if odd := next(filter(None, map(odd_number, (plain(text), *linked))), None):
            self.problems.append((at, not_whole(odd)))
            self.odd_active = self.odd_active or (odd if role is Role.ACTIVE else None)

    def _read_label(self, label: re.Match[str], at: int, within: Role | None) -> tuple[list[Pointer], Role | None]:
        """The pointers on the line, and the role of the list below it if the label stands alone."""
        role, rest = role_of(label), label.string[label.end() :]
        found = _pointers(role, at, rest, numbered=bool(label["key"]))
        # Without "phase" in it, the label could start any sentence.
        if "phase" not in label[0].lower() and not within:
            return [pointer for pointer in found if pointer.path and phase_of_file(pointer.path)], None
        if not found and says_nothing(rest):
            self.empty_labels.append(at)
        return found, None if rest.strip() else role

    def _add(self, pointer: Pointer) -> None:
        self.pointers.append(pointer)
        labelled = split_title(plain(pointer.label))
        if labelled and labelled[0] != pointer.phase:
            message = f"the link says phase {labelled[0]} but leads to {pointer.path}; where it leads counts"
            self.problems.append((pointer.line, message))


def role_of(label: re.Match[str]) -> Role:
    return _ROLES[(label["role"] or label["key"]).lower()]


def role_label(document: Document, heading: Heading) -> re.Match[str] | None:
    """The label of a heading that holds its own link: `## Active Phase: [..](..)`."""
    label = _ROLE_LABEL.match(document.lines[heading.line])
    return label if label and "phase" in label[0].lower() and label.string[label.end() :].strip() else None


def resolved(target: str) -> str:
    """A link's target from the project root. Links are written from there, and from the roadmap's own folder."""
    target = target.replace("\\", "/").replace("%20", " ")
    if target.lower().startswith(f"/{FOLDER}/"):
        target = target[1:]
    plain_path = normalised(target)
    if plain_path and "/" not in plain_path and phase_of_file(plain_path):
        return f"{PHASES}/{plain_path}"
    beside = normalised(f"{FOLDER}/{target}")
    if beside and posixpath.dirname(beside).lower() in (PHASES, ARCHIVE):
        return beside
    return plain_path or target


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _pointers(role: Role, at: int, text: str, numbered: bool) -> list[Pointer]:
    """The phases in what follows a bullet or a role's label. A marker line is `numbered`: `PHASE_ACTIVE 1 path`."""
    text = text.strip()
    if numbered:
        number, _, target = text.partition(" ")
        if not number.isdecimal():
            return []
        path = resolved(target.strip()) if target.strip() else None
        return [Pointer(role, phase_of_file(path or "") or phase_id(number), at, at + 1, f"Phase {number}", path)]
    # A remark in brackets says what will be linked one day.
    if re.match(r"[*_]*\(|\W*(?:none|nothing|no )", text, re.IGNORECASE):
        return []
    found = [(match, phase) for match in TARGET.finditer(text) if (phase := _phase_of(match, text))]
    if not found:
        return _unlinked(role, at, text)
    pointers: list[Pointer] = []
    ends = [match.start() for match, _ in found[1:]] + [len(text)]
    for (match, phase), end in zip(found, ends, strict=True):
        before = "" if pointers else text[: match.start()]
        label, after = match["label"], text[match.end() : end].rstrip(" ,;")
        if label is None:
            label, before = before.strip(" :(—–→>-"), ""
            after = after.removeprefix(")")
        target = match["linked"] or match["bare"]
        pointers.append(Pointer(role, phase, at, at + 1, label, resolved(target) if target else None, before, after))
    return pointers


def _phase_of(match: re.Match[str], text: str) -> str | None:
    if phase := phase_of_file((match["linked"] or match["bare"] or "").replace("\\", "/")):
        return phase
    if match["label"] is not None:
        named = split_title(plain(match["label"]))
        return named[0] if named else None
    # `Phase 1 docs/one.md` names its file; `Phase 1, see notes.md` only mentions one.
    named = split_title(plain(text[: match.start()])) if match.end() == len(text) and "/" in match["bare"] else None
    return named[0] if named else None


def _unlinked(role: Role, at: int, text: str) -> list[Pointer]:
    """`Phase 2 — Title` or `2`, but not a sentence that starts with a phase."""
    words = plain(text)
    if words.isdecimal() and len(words) < 10:
        return [Pointer(role, phase_id(words), at, at + 1, "", None)]
    named = split_title(words)
    if named is None or re.match(r"\W*phase ?\d+ [a-z]", words[:6].lower() + words[6:]):
        return []
    if "[" in text or text.startswith("|"):
        return [Pointer(role, named[0], at, at + 1, "", None, after=f" {text}")]
    return [Pointer(role, named[0], at, at + 1, text, None)]
