"""What is open in each kind of artifact. Every reader takes a file's text and gives its `Contents`."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from gsd_tui.layouts.gsd.plan_head import head_of
from gsd_tui.markdown import lists
from gsd_tui.markdown.document import Document, Heading
from gsd_tui.markdown.fields import field
from gsd_tui.markdown.frontmatter import Frontmatter, flattened
from gsd_tui.markdown.inline import plain
from gsd_tui.markdown.tables import tables
from gsd_tui.model.artifact import Finding
from gsd_tui.model.moments import moment_in
from gsd_tui.model.patterns import deferred

_OVER = deferred(
    r"\W*(?:all[_ ])?(?:(?:re)?solved|fixed|closed|completed?|done|clean|pass(?:ed|\W*$)"
    r"|acknowledged|waived|wontfix|addressed)(?![a-z])",
    re.I,
)
# A title or an entry that says so of itself.
_MARKED_OVER = deferred(
    r"^\W*~~|[✅✓✔]|(?<!NOT )(?<!not )\b(?:RESOLVED|FIXED|CLOSED)\b"
    r"|(?i:(?:^|[(\[—–])\W{0,8}(?:resolved|fixed|closed)\b(?![- ][a-z]+ [a-z]+ [a-z])"
    r"|status\W{1,8}(?:resolved|fixed|acknowledged))"
)
_CRITICAL = deferred(r"\W*(?:CR|BL)-\d+")
_WHOLE_FILE_OVER = deferred(r"\W{0,4}status\W{1,6}(?:all )?(?:resolved|closed|fixed)\b", re.I)
_PROVENANCE = deferred(r"(?:[\W\d]|from|found|discovered|during|in|phase|plan|task|execution){1,80}(?:\(.*)?", re.I)
_PATH = deferred(r"[\w@./()\[\]+-]{1,300}\.\w+")
_WAITS_FOR_A_PERSON = deferred(r"awaiting|human|needs[_ -]|checkpoint", re.IGNORECASE)


class Contents(NamedTuple):
    """A file that is itself the open thing has `is_open`. One with `can_wait` needs nobody yet."""

    status: str = ""
    title: str = ""
    findings: tuple[Finding, ...] = ()
    is_open: bool = False
    can_wait: bool = False
    written_at: datetime | None = None


def status_only(text: str) -> Contents:
    return Contents(head_of(text)[0].text("status"))


def code_review(text: str) -> Contents:
    keys, _ = head_of(text)
    status, counts = keys.text("status"), keys.nested("findings")
    critical = counts.text("critical") or counts.text("blocker") or keys.text("critical")
    if critical == "0" or _OVER.match(status) or _OVER.match(keys.text("fix_status")):
        return Contents(status)
    document = Document(text)
    headings = [heading for heading in document.headings if _CRITICAL.match(plain(heading.title))]
    if not headings and (section := document.section("critical|blocker")):
        headings = document.subheadings(section)
    if not headings and critical.isdecimal():
        return Contents(status, findings=(Finding(f"{critical} in its own count"),))
    still_open = (heading for heading in headings if _is_open(document, heading))
    return Contents(status, findings=tuple(_finding(document, heading) for heading in still_open))


def security_review(text: str) -> Contents:
    keys, _ = head_of(text)
    count = keys.text("threats_open")
    if count == "0":
        return Contents(keys.text("status"))
    threats = [
        Finding(" ".join(plain(cell) for cell in row.cells[:3]), row.line + 1)
        for table in tables(Document(text))
        if table.column("threat.*") is not None
        for row in table.rows
        if re.fullmatch(r"\W*open\W*", plain(row.cell(table.column("status"))), re.IGNORECASE)
    ]
    if count.isdecimal() and not threats:
        threats = [Finding(f"{count} in its own count")]
    return Contents(keys.text("status"), findings=tuple(threats))


def ui_review(text: str) -> Contents:
    score = re.search(r"overall[^\n\d]{0,20}(\d+ ?/ ?\d+)", text, re.IGNORECASE)
    return Contents(score[1] if score else head_of(text)[0].text("status"))


def milestone_audit(text: str) -> Contents:
    keys, _ = head_of(text)
    status, gaps = keys.text("status"), keys.nested("gaps")
    entries = (entry for kind in gaps.data for entry in gaps.entries(kind))
    found = [
        flattened(entry) if isinstance(entry, str) else _worded(Frontmatter(entry))
        for entry in entries
        if not isinstance(entry, list)
    ]
    findings = tuple(map(Finding, found or ["see the report"])) if status == "gaps_found" else ()
    return Contents(status, findings=findings, written_at=moment_in(keys.text("audited")))


def deferred_items(text: str) -> Contents:
    """An entry is a heading with a status of its own or none below it; without headings, a bullet or a table's row."""
    document = Document(text)
    if _OVER.match(head_of(text)[0].text("status")):
        return Contents()
    headings = [h for h in document.headings if h.level > 1 and not re.fullmatch("deferred items", h.title, re.I)]
    if not headings:
        return Contents(findings=tuple(_open_entries(document, 0, len(document.lines))))
    if any(_WHOLE_FILE_OVER.match(line) for line in document.prose[: headings[0].line]):
        return Contents()
    findings: list[Finding] = []
    read_until = 0
    for heading, below in zip(headings, [*headings[1:], None], strict=True):
        is_entry = below is None or below.level <= heading.level or field(document, "status", heading.line, below.line)
        if heading.line < read_until or _MARKED_OVER.search(heading.title):
            read_until = max(read_until, heading.end)
        elif is_entry:
            read_until = heading.end
            if document.body(heading) and _is_open(document, heading):
                findings.append(_deferred_entry(document, heading))
    return Contents(findings=tuple(findings))


def open_questions(text: str) -> Contents:
    if not re.search("open.questions", text, re.IGNORECASE):
        return Contents()
    document = Document(text)
    listed = tuple(map(Finding, head_of(text)[0].texts("open_questions")))
    section = next((found for found in document.sections("open questions") if found.level == 2), None)
    return Contents(findings=listed or (tuple(_open_entries(document, section.line, section.end)) if section else ()))


def broken_windows(text: str) -> Contents:
    return Contents(
        findings=tuple(
            Finding(plain(row.cell(table.column("description"))), row.line + 1, phase=row.cell(table.column("phase")))
            for table in tables(Document(text))
            for row in table.rows
            if row.cell(table.column("status")).lower() == "open"
        )
    )


def user_setup(text: str) -> Contents:
    status = field(Document(text), "status")
    said = plain(status.value) if status else ""
    return Contents(said, is_open=said.lower().startswith("incomplete"))


def debug_note(text: str) -> Contents:
    contents = todo(text)
    return contents._replace(can_wait=not _WAITS_FOR_A_PERSON.search(contents.status))


def todo(text: str) -> Contents:
    keys, _ = head_of(text)
    written_at = moment_in(keys.text("updated") or keys.text("created"))
    return Contents(keys.text("status"), keys.text("title"), is_open=not _is_over(keys), written_at=written_at)


def thread(text: str) -> Contents:
    contents = todo(text)
    in_body = re.search(r"^## Status: *(.*)", text, re.IGNORECASE | re.MULTILINE)
    status = contents.status or (in_body[1].strip() if in_body else "")
    return contents._replace(
        status=status, is_open=contents.is_open and bool(re.match("open|in.progress", status, re.I))
    )


def seed(text: str) -> Contents:
    contents = todo(text)
    is_waiting = contents.status.lower() in ("", "dormant", "active", "triggered")
    return contents._replace(is_open=contents.is_open and is_waiting)


def quick_task(text: str) -> Contents:
    """Of its summary. One that states no status was finished all the same."""
    contents = todo(text)
    return contents._replace(is_open=contents.is_open and bool(contents.status))


def _is_over(keys: Frontmatter) -> bool:
    """GSD's owner may acknowledge an open artifact when a milestone closes. That holds until its status changes."""
    status, acknowledged = keys.text("status"), keys.nested("audit_acknowledged")
    return bool(_OVER.match(status) or (acknowledged.data and acknowledged.text("status") in ("", status.lower())))


def _worded(gap: Frontmatter) -> str:
    said = next(filter(None, map(gap.text, ("description", "issue", "evidence", "flow", "status"))), "")
    return ": ".join(filter(None, (gap.text("id"), said))) or flattened(gap.data)


def _finding(document: Document, heading: Heading) -> Finding:
    said = field(document, "files?", heading.line, heading.end)
    path = _PATH.search(said.value) if said else None
    return Finding(plain(heading.title), heading.line + 1, path[0] if path else "")


def _first_line(document: Document, heading: Heading) -> str:
    return next((line for line in document.prose[heading.line + 1 : heading.end] if line.strip()), "")


def _deferred_entry(document: Document, heading: Heading) -> Finding:
    """A heading may only say when the entry was found, as in "From plan 03-02"."""
    title = plain(heading.title)
    if _PROVENANCE.fullmatch(title):
        opening = _first_line(document, heading)
        title = f"{title}: {plain(opening).lstrip('-*+ ')}"
    return Finding(title, heading.line + 1)


def _is_open(document: Document, heading: Heading) -> bool:
    said = field(document, "status|resolution|outcome", heading.line, heading.end)
    opening = _first_line(document, heading)
    is_over = bool(said and _OVER.match(said.whole)) or _MARKED_OVER.search(plain(opening)[:40])
    return not (is_over or _MARKED_OVER.search(heading.title))


def _open_entries(document: Document, start: int, end: int) -> Iterator[Finding]:
    for item in lists.items(document, start, end):
        text = lists.whole_text(document, item)
        if item.indent < 2 and not (item.ticked or _MARKED_OVER.search(text) or re.match(r"\W*none\b", text, re.I)):
            yield Finding(plain(text), item.line + 1)
    for table in tables(document, start, end):
        for row in table.rows:
            if not any(_MARKED_OVER.search(cell) for cell in row.cells):
                yield Finding(" — ".join(plain(cell) for cell in row.cells if cell), row.line + 1)
