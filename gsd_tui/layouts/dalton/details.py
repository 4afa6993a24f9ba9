"""The labelled lines under a task: its acceptance, its manifest, and the record of how it was completed."""

import re
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from gsd_tui.layouts.dalton.spellings import is_blank
from gsd_tui.markdown.labels import label_pattern


class Label(StrEnum):
    """The value is the spelling that we write."""

    ACCEPTANCE = "Acceptance"
    MANIFEST = "Context Manifest"
    STATUS = "Status"
    PRIORITY = "Priority"
    NOTES = "Notes"
    VERDICT = "Verdict"
    OUTCOME = "What was done"
    BY_HAND = "Changed by hand"
    CHECKED = "Checked"
    ATTESTED = "Attested"
    CHANGED = "Changed"
    DELETED = "Deleted"
    DEVIATION = "Deviation"
    CHANGED_TESTS = "Changed tests"


_LABELS = {label.lower(): label for label in Label} | {"acceptance criteria": Label.ACCEPTANCE, "note": Label.NOTES}
_NAME = (
    rf"(?P<name>{'|'.join(sorted(_LABELS, key=len, reverse=True))})(?: (?:for )?\(?(?P<task>[a-z]{{0,8}}\d[\w.-]*)\)?)?"
)
_LABEL = re.compile(rf"(?P<lead>\s*(?:[-*+] +|#{{1,6}} +)?){label_pattern(_NAME, or_alone=True)}[ \t]*", re.IGNORECASE)
BULLET = re.compile(r"\s*(?:[-*+]|\d{1,3}[.)])\s+(?:\[[ xX]\]\s+)?")
_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)
_CELL_MANIFEST = re.compile(r"[*_]{0,2}context manifest[*_]{0,2} ?:(?:\*\*|__)?(?=\s|`|<|\w|$)", re.IGNORECASE)
_FENCES = ("```", "~~~")


class Detail(NamedTuple):
    """On lines `line` up to `end`, with its first value from `column`. `task` is an id that the label names."""

    label: Label
    line: int
    column: int
    end: int
    values: tuple[str, ...]
    task: str | None = None


def detail_at(lines: Sequence[str], at: int, limit: int) -> Detail | None:
    """The detail that starts on this line, if one does."""
    match = _LABEL.match(lines[at])
    if match is None:
        return None
    label, first = _LABELS[match["name"].lower()], lines[at][match.end() :].strip()
    below: list[str] = []
    end = at + 1
    if label in (Label.ACCEPTANCE, Label.MANIFEST, Label.NOTES):
        below, end = _lines_below(lines, at, limit, label, has_value=bool(first))
    if label is Label.MANIFEST:
        values = paths_in(first) + [path for line in below if (path := _path(line))]
    elif label is Label.DELETED:
        values = paths_in(first)
    else:
        values = [text for text in (first, *_paragraphs(below)) if not is_blank(text)]
    return Detail(label, at, match.end(), end, tuple(values), match["task"])


def split_cell(cell: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The acceptance and the manifest in a Notes / Acceptance Criteria cell."""
    acceptance, *manifest = _CELL_MANIFEST.split(cell, maxsplit=1)
    criteria = (BULLET.sub("", part, 1) if BULLET.match(part) else part for part in _BREAK.split(acceptance))
    return tuple(text.strip() for text in criteria if not is_blank(text)), tuple(paths_in("".join(manifest)))


def paths_in(text: str) -> list[str]:
    """Several paths on one line."""
    parts = [part for line in _BREAK.split(text) for part in re.findall(r"(?:`[^`]*`|[^,;])+", _without_comment(line))]
    return [path for part in parts if (path := _path(part))]


def _without_comment(line: str) -> str:
    return re.split(r"(?:^|\s)#", line, maxsplit=1)[0]


def _path(line: str) -> str:
    bullet = BULLET.match(line)
    text = _without_comment(line[bullet.end() :] if bullet else line).strip()
    if quoted := re.match(r"`([^`]+)`|\"([^\"]+)\"", text):
        return quoted[1] or quoted[2]
    # An editor that formats Markdown escapes these, and `**` is a glob here.
    text = re.sub(r"(?<=[/\w*])\\(?=[*_\[\]])|^\\(?=[*_\[])", "", text) if "/" in text else text
    return "" if text.lower() in ("none", "(none)", "n/a", "tbd", "-", "—") else text


def _lines_below(lines: Sequence[str], at: int, limit: int, label: Label, *, has_value: bool) -> tuple[list[str], int]:
    """After a blank line, only more of the same goes on: a bullet after bullets, or a path in a manifest."""
    found: list[str] = []
    end = at + 1
    in_fence = False
    for number in range(at + 1, limit):
        line = lines[number]
        text = line.strip()
        if text.startswith(_FENCES):
            in_fence, end = not in_fence, number + 1
            continue
        if not text or text.startswith("<!--"):
            continue
        if not in_fence:
            if (
                _starts_another(line, is_apart=number > end)
                or text.startswith(("|", "---"))
                or _is_sibling(lines[at], line)
            ):
                break
            if number > end and (found or has_value) and not _goes_on(line, found, label):
                break
        found.append(line)
        end = number + 1
    return found, end


def _starts_another(line: str, *, is_apart: bool) -> bool:
    """Among criteria, `- Status: 200` is one of them."""
    match = _LABEL.match(line)
    return bool(match and (is_apart or not BULLET.match(line) or _LABELS[match["name"].lower()] is Label.MANIFEST))


def _is_sibling(label_line: str, line: str) -> bool:
    """Where the label is a list item, its values are the items within it."""
    indents = [len(text) - len(text.lstrip()) for text in (label_line, line)]
    return bool(BULLET.match(label_line) and BULLET.match(line)) and indents[1] <= indents[0]


def _goes_on(line: str, found: list[str], label: Label) -> bool:
    if label is Label.MANIFEST:
        path = _path(line)
        return " " not in path and bool(re.search(r"/|\.\w", path))
    return bool(found and BULLET.match(found[0]) and BULLET.match(line))


def _paragraphs(lines: list[str]) -> list[str]:
    """One text for each bullet, with the lines that it wraps onto."""
    found: list[list[str]] = []
    for line in lines:
        bullet = BULLET.match(line)
        if bullet or not found:
            found.append([])
        found[-1].append(line[bullet.end() if bullet else 0 :].strip())
    return [" ".join(parts) for parts in found]
