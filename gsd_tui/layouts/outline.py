"""Guidance as people type it: a list of phases or tasks, each perhaps with labelled details."""

import re
import textwrap
from dataclasses import dataclass, field
from typing import NamedTuple

from gsd_tui.markdown import lists
from gsd_tui.markdown.document import Document
from gsd_tui.markdown.inline import plain
from gsd_tui.markdown.labels import label_pattern
from gsd_tui.model.text import one_line, printable

_LABELS = {
    "acceptance": r"acceptance(?: criteria)?|accept|ac|done(?: when)?|(?:success )?criteria|success",
    "files": r"files?|context manifest",
    "deletes": r"deletes",
    "read_first": r"read[ _]first",
    "tests": r"tests?(?: command)?|verify",
    "requirements": r"requirements?|reqs?",
    "depends_on": r"depends(?:[ _]on)?|after",
    "gaps": r"gaps?",
    "priority": r"priority",
    "goal": r"goal",
    "checkpoint": r"checkpoint",
    "notes": r"action|notes?",
}
_COMMA_SEPARATED = ("files", "deletes", "read_first", "requirements", "depends_on", "gaps")
_ANY_LABEL = "|".join(_LABELS.values())
_LABEL = re.compile(label_pattern("|".join(f"(?P<{name}>{words})" for name, words in _LABELS.items())), re.IGNORECASE)
_LABEL_IN_LINE = re.compile(rf"(?:[;|]| [—–-]|(?<=\.)) (?=(?:{_ANY_LABEL}):)|(?<=\S) (?=acceptance:)", re.IGNORECASE)
_TYPED_LINE_BREAK = re.compile(rf"\\n(?=(?:\\n)? {{0,8}}(?:[-*] |\d+[.)] |(?:{_ANY_LABEL}):))", re.IGNORECASE)
_NUMBERED = re.compile(
    r"(?:\*\*)?(?:(?:phase|task|step|plan) ?\d[\d.]{0,12} ?(?:[:)—–-]|(?<=\.))|\d{1,3}[.)]|p\d+-\d+:?)(?:\*\*)? +", re.I
)
_LIST_HEADING = r"(?:phases|tasks|steps|plans)\W*$"
_OPENS_BLOCK = re.compile(r" *(?=#|```|~~~|<!--|---|===)")
_LEAD_IN = re.compile(rf"\S.{{0,60}}:|\W*{_LIST_HEADING}", re.IGNORECASE)
_CLIPPED_BULLET = re.compile(r"^(?:-(?=[A-Z][a-z])|\d{1,2}[.)](?=[^\W\d]))", re.MULTILINE)
_LONGEST_TITLE = 120


@dataclass
class Entry:
    """`line` counts from 1. `notes` are lines of Markdown that open no section and leave no block open."""

    title: str = ""
    line: int = 1
    notes: list[str] = field(default_factory=list)
    details: dict[str, list[str]] = field(default_factory=dict)
    # Where the last value of each label stands.
    lines: dict[str, int] = field(default_factory=dict)

    def __getitem__(self, label: str) -> list[str]:
        return self.details.get(label, [])

    def add(self, label: str, text: str) -> None:
        values = self.details.setdefault(label, [])
        parts = (part.strip().strip("`") for part in text.split(",")) if label in _COMMA_SEPARATED else [text.strip()]
        values += filter(None, parts)

    @property
    def prose(self) -> str:
        return textwrap.dedent("\n".join(self.notes)).strip("\n")

    @property
    def title_and_goal(self) -> tuple[str, str]:
        """`Catalog: members browse tools` names a phase and says what it is for."""
        title, *rest = re.split(r"(?<!FILL IN): | [—–-] ", self.title, maxsplit=1)
        return title, one_line(" ".join([*rest, *self["goal"], self.prose]))


class Outline(NamedTuple):
    """`general` holds what belongs to no entry."""

    general: Entry
    entries: list[Entry]


class _Line(NamedTuple):
    """`marker` is `-`, `1` or `[` in a list, `#` for each level of a heading, and a backtick in a code block."""

    number: int
    indent: int
    marker: str
    label: str
    text: str
    source: str

    @property
    def is_item(self) -> bool:
        return self.marker in ("-", "1", "[")

    @property
    def is_blank(self) -> bool:
        return not (self.text or self.label or self.marker)


def read_guidance(text: str) -> Outline:
    document = Document(_on_lines(textwrap.dedent(text)))
    lines = _with_listed_values(_lines(document))
    starts = _entry_starts(document, [line for line in lines if not line.label and line.marker != "`"])
    outline = _outline([part for line in lines for part in _split_at_labels(line)], starts)
    for entry in outline.entries:
        entry.title = _bare_title(entry.title)
    if outline.entries:
        outline.general.notes[:] = [line for line in outline.general.notes if not _LEAD_IN.fullmatch(line)]
    return outline


def read_sections(text: str) -> Outline:
    """Each second-level heading starts an entry."""
    lines = _with_listed_values(_lines(Document(printable(text))))
    return _outline(lines, {line.number for line in lines if line.marker == "##"})


def inert_lines(document: Document, start: int, end: int) -> list[str]:
    """The lines with their lists, tables and code, but opening no section and leaving no block open."""
    return [_inert(line) if document.prose[at] else line for at, line in enumerate(document.lines[start:end], start)]


def as_value(text: str) -> str:
    """One line that is read back as a value, and never as a label."""
    text = one_line(text)
    return re.sub("(?=[:：])", r"\\", text, count=1) if _LABEL.match(text) else text


def same_words(first: str, second: str) -> bool:
    return plain(first).casefold().rstrip(".").split() == plain(second).casefold().rstrip(".").split()


def _bare_title(title: str) -> str:
    """Without its number, and without the quotes or the emphasis around it."""
    if numbered := _NUMBERED.match(title):
        title = "**" * (numbered[0].count("**") % 2) + title[numbered.end() :]
    title = re.sub(r"^\*\*([^*]+)\*\*", r"\1", title)
    return re.sub(r'^"([^"]+)"$', r"\1", title).removesuffix(":")


def _on_lines(text: str) -> str:
    """A list that was typed on one line of a shell, or pasted from a word processor, as Markdown."""
    text = text.strip("\n").replace("\xa0", " ")
    if "\n" in text:
        return _CLIPPED_BULLET.sub(r"\g<0> ", re.sub(r"(?m)^( *)[•◦·–—]\s", r"\1- ", text))
    if _TYPED_LINE_BREAK.search(text):
        return text.replace("\\n", "\n")
    if re.search(r"(?:^|: )1[.)] ", text) and re.search(r" 2[.)] ", text):
        return re.sub(r"[,;]? (?=\d{1,2}[.)] )", "\n", text)
    return text if _LABEL_IN_LINE.search(text) or _LABEL.match(text) else text.replace("; ", "\n")


def _lines(document: Document) -> list[_Line]:
    items = {item.line: item for item in lists.items(document)}
    headings = {heading.line: heading for heading in document.headings}
    comments = _comment_lines(document)
    found = []
    for at in (at for at in range(document.body_start, len(document.lines)) if at not in comments):
        source = document.lines[at].expandtabs(4).rstrip()
        marker, text = "", source.lstrip()
        indent = len(source) - len(text)
        if at in headings:
            marker, text = "#" * headings[at].level, headings[at].title
        elif at in items:
            marker, text = "[" if items[at].mark is not None else "1" if text[0].isdigit() else "-", items[at].text
        elif text and not document.prose[at]:
            marker = "`"
        label = _LABEL.match(text) if marker in ("", "-", "1") else None
        name, text = (label.lastgroup or "", text[label.end() :].strip()) if label else ("", text)
        found.append(_Line(at + 1, indent, marker, name, text, source))
    return found


def _comment_lines(document: Document) -> set[int]:
    found: set[int] = set()
    opener = ""
    for at, line in enumerate(map(str.strip, document.lines)):
        if document.prose[at] or at < document.body_start or not line:
            continue
        if (opener or line).startswith("<!--"):
            found.add(at)
            opener = "" if "-->" in line else "<!--"
        elif opener:
            opener = "" if line.startswith(opener) and not line.strip(opener[0]) else opener
        else:
            opener = line[: len(line) - len(line.lstrip(line[0]))]
    return found


def _with_listed_values(lines: list[_Line]) -> list[_Line]:
    """Gives a bare label's name to the lines that list its values."""
    found: list[_Line] = []
    label: _Line | None = None
    first: _Line | None = None
    for line in lines:
        if line.label or line.marker.startswith("#"):
            label, first = line if line.label not in ("", "notes") and not line.text else None, None
        elif line.is_blank:
            # An indented list may be a loose one; at the margin, a blank line is all that tells it from the next entry.
            label = label if first is None or first.indent else None
        elif label and first and not line.marker and line.indent > first.indent and not found[-1].is_blank:
            found[-1] = found[-1]._replace(text=f"{found[-1].text} {line.text}")
            continue
        elif label and _is_value(line, label, first or line):
            first = first or line
            line = line._replace(label=label.label, text="" if line.text.startswith(("```", "~~~")) else line.text)
        else:
            label = None
        found.append(line)
    return found


def _is_value(line: _Line, label: _Line, first: _Line) -> bool:
    is_inside = line.indent >= max(first.indent, label.indent + label.is_item)
    return is_inside and (line.marker == first.marker or line.indent > first.indent)


def _entry_starts(document: Document, lines: list[_Line]) -> set[int]:
    headings = [line for line in lines if line.marker.startswith("#")]
    if numbered := [line for line in headings if _NUMBERED.match(plain(line.text))]:
        return {line.number for line in numbered if line.marker == numbered[0].marker}
    if section := document.section(_LIST_HEADING):
        lines = [line for line in lines if section.line + 1 < line.number <= section.end]
    items = [line for line in lines if line.is_item]
    margin = min((line.indent for line in items), default=99)
    bare = [line for line in lines if not line.marker and not line.indent and any(map(str.isalnum, line.text))]
    named = [line for line in bare if _NUMBERED.match(plain(line.text))]
    titles = [line for line in bare if not line.text.endswith(":")]
    subheadings = [line for line in lines if line.marker.startswith("##")]
    if named:
        chosen = named
    elif titles and margin and not subheadings and not any(_is_prose(line.text) for line in titles):
        chosen = titles
    elif items:
        chosen = [line for line in items if line.indent <= margin + 1]
    else:
        chosen = [line for line in subheadings if line.marker == subheadings[0].marker]
    return {line.number for line in chosen}


def _is_prose(text: str) -> bool:
    title = _LABEL_IN_LINE.split(text)[0]
    return len(title) > _LONGEST_TITLE or bool(re.search(r"[a-z]{3}[.!?] [A-Z]", title))


def _split_at_labels(line: _Line) -> list[_Line]:
    first, *rest = [line.text] if line.marker == "`" else _LABEL_IN_LINE.split(line.text)
    if not rest:
        return [line]
    labelled = ((label, part) for part in rest if (label := _LABEL.match(part)))
    return [
        line._replace(text=first, source=line.source[: line.source.find(first) + len(first)]),
        *(line._replace(marker="", label=label.lastgroup or "", text=part[label.end() :]) for label, part in labelled),
    ]


def _outline(lines: list[_Line], starts: set[int]) -> Outline:
    outline = Outline(Entry(), [])
    entry, opener, in_notes, wraps = outline.general, None, False, False
    for line in lines:
        continued, wraps = wraps, False
        if line.number in starts and not line.label:
            entry, opener, in_notes = Entry(one_line(line.text), line.number), line, False
            outline.entries.append(entry)
        elif line.label == "notes":
            in_notes = True
            entry.notes.append(_inert(line.text))
        elif line.label:
            entry.add(line.label, line.text)
            entry.lines[line.label] = line.number
            wraps = line.label == "acceptance" and bool(line.text)
        elif line.marker == "#" and not outline.entries and not outline.general.title:
            outline.general.title = one_line(line.text)
        elif opener and line.is_item and not in_notes and (line.indent > opener.indent or not opener.is_item):
            entry.add("acceptance", line.text)
            wraps = bool(line.text)
        elif continued and line.indent and line.text and not line.marker:
            entry["acceptance"][-1] += " " + line.text
            wraps = True
        else:
            if opener and _leaves(line, opener):
                entry, opener = outline.general, None
            entry.notes.append(line.source if line.marker == "`" else _inert(line.source))
    return outline


def _leaves(line: _Line, opener: _Line) -> bool:
    if line.marker.startswith("#"):
        return not opener.marker.startswith("#") or len(line.marker) <= len(opener.marker)
    return opener.is_item and not line.is_blank and line.marker != "`" and line.indent <= opener.indent


def _inert(text: str) -> str:
    opening = _OPENS_BLOCK.match(text)
    return f"{opening[0]}\\{text[opening.end() :]}" if opening else text
