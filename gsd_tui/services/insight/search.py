"""`search`: a literal text, in any letter case, in every file of the planning folder."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate, groupby
from typing import NamedTuple

from gsd_tui.layouts.decisions import decision_lines
from gsd_tui.markdown.document import BOM, split_lines
from gsd_tui.model.errors import Cancelled, UnreadableFile, UsageError
from gsd_tui.model.ids import order
from gsd_tui.model.project import Problem
from gsd_tui.model.text import counted, printable
from gsd_tui.services.dialog import Data, Dialog, Hint, Line, Progress, Report
from gsd_tui.services.documents import every_document
from gsd_tui.services.workspace import Workspace

DECISION, LIVE, OTHER, FINISHED = "decision", "live", "other", "finished"
_TITLES = {DECISION: "Decisions", LIVE: "Live work", OTHER: "Other documents", FINISHED: "Finished milestones"}
_EXCERPT_LENGTH = 160
_LEAD_LENGTH = 50
_FILES_PER_PROGRESS = 2000


class Match(NamedTuple):
    group: str
    path: str
    line: int
    text: str


@dataclass
class Found:
    """`matches` are the first ones, and `total` counts the lines of all."""

    matches: list[Match] = field(default_factory=list)
    total: int = 0
    files: int = 0
    unread: list[Problem] = field(default_factory=list)


def search(workspace: Workspace, dialog: Dialog, *, text: str, limit: int, as_json: bool) -> None:
    if not text.strip() or "\n" in text:
        raise UsageError("search needs one line of text to look for")
    if limit < 1:
        raise UsageError("the limit must be at least 1")
    found = _find(workspace, dialog, _folded(text), limit)
    if as_json:
        matches, unread = ([entry._asdict() for entry in entries] for entries in (found.matches, found.unread))
        counts = {"total": found.total, "files": found.files, "cut": found.total - len(matches)}
        dialog.emit(Data({"schema": 1, "text": text, **counts, "matches": matches, "unread": unread}))
        return
    dialog.emit(Report(f"Search: {text}", list(_lines(found))))
    for problem in found.unread:
        dialog.emit(Hint(f"Not searched: {problem.path} {problem.message}"))


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text.casefold())


def _find(workspace: Workspace, dialog: Dialog, wanted: str, limit: int) -> Found:
    found = Found()
    decisions: list[Match] = []
    documents = _in_reading_order(workspace)
    for done, (group, path) in enumerate(documents, 1):
        if dialog.cancel.is_set():
            raise Cancelled("the search was cancelled")
        if done % _FILES_PER_PROGRESS == 0:
            dialog.emit(Progress("Searching", done, len(documents)))
        text = _text(workspace, path, found.unread)
        if wanted not in (folded := _folded(text)):
            continue
        hits = [at for at, line in enumerate(split_lines(folded)) if wanted in line]
        found.total += len(hits)
        found.files += 1
        may_decide = len(decisions) < limit and "decisions" in folded + path.lower()
        decided = decision_lines(path, text, workspace.layout.listed_decisions(path, text)) if may_decide else set()
        lines = split_lines(text) if decided or len(found.matches) < limit else []
        for at in hits if lines else ():
            kept, kind = (decisions, DECISION) if at in decided else (found.matches, group)
            if len(kept) < limit:
                kept.append(Match(kind, path, at + 1, _excerpt(lines[at], wanted)))
    found.matches = [*decisions, *found.matches][:limit]
    return found


def _text(workspace: Workspace, path: str, unread: list[Problem]) -> str:
    try:
        text = workspace.files.read_text(path) or ""
    except UnreadableFile as error:
        unread.append(Problem(path, 1, error.reason))
        return ""
    if "\0" not in text[:1024]:
        return text.removeprefix(BOM)
    if path.lower().endswith(".md"):
        unread.append(Problem(path, 1, "is not UTF-8 text"))
    return ""


def _in_reading_order(workspace: Workspace) -> list[tuple[str, str]]:
    """Each file with its group: the core files, unfinished phases, the rest of the milestone, and shipped work last."""
    project, root = workspace.project(), workspace.layout.root
    places = {f"{root}/milestones": (FINISHED, 0)}
    for phase in project.phases:
        if phase.path:
            is_over = phase.shipped or phase.archived
            places[phase.path] = (FINISHED, 0) if is_over else (LIVE, 1 + phase.is_done) if phase.counts else (OTHER, 0)

    def place(path: str) -> tuple[str, int]:
        if path.rpartition("/")[0] == root:
            return LIVE, 0
        above = accumulate(path.split("/"), "{}/{}".format)
        return next((places[folder] for folder in above if folder in places), (OTHER, 0))

    placed = [(*place(path), path) for path in every_document(workspace) if not path.endswith(".bak")]
    placed.sort(key=lambda entry: ([*_TITLES].index(entry[0]), entry[1], order(entry[2].rpartition("/")[0])))
    return [(group, path) for group, _, path in placed]


def _excerpt(line: str, wanted: str) -> str:
    line = line.strip()
    start = max(0, _folded(line).find(wanted) - _LEAD_LENGTH) if len(line) > _EXCERPT_LENGTH else 0
    end = start + max(_EXCERPT_LENGTH, _LEAD_LENGTH + len(wanted))
    return "…" * (start > 0) + printable(line[start:end]) + "…" * (end < len(line))


def _lines(found: Found) -> Iterator[Line]:
    for group, matches in groupby(found.matches, key=lambda match: match.group):
        yield Line(_TITLES[group], tone="title")
        yield from (Line(f"{match.path}:{match.line}: {match.text}", match.path, match.line) for match in matches)
        yield Line("")
    summary = (
        f"{counted(found.total, 'line')} in {counted(found.files, 'file')}." if found.total else "Nothing matches."
    )
    if cut := found.total - len(found.matches):
        summary += f" The last {cut} are not shown: narrow the text, or raise the limit."
    yield Line(summary, tone="warn" if cut else "")
