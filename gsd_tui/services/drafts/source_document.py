"""A PRD or an ADR, read as a discussion that has already taken place.

Each part of the document goes where its heading says, and a part with a heading of no known kind goes with the one
above it. Options that were weighed are no decisions, and stay in the document, which becomes a canonical reference.
"""

import re
from collections.abc import Iterator

from gsd_tui.layouts.discussion import Discussion
from gsd_tui.markdown import lists
from gsd_tui.markdown.document import Document, Splice
from gsd_tui.markdown.fields import field
from gsd_tui.markdown.frontmatter import frontmatter
from gsd_tui.markdown.inline import plain
from gsd_tui.markdown.tables import tables
from gsd_tui.model.errors import SpecGap, UsageError

MAX_POINTS = 200
# The first that fits counts.
_PARTS = {
    "deferred": r"out[ -]of[ -]scope|non[ -]?goals?|not in scope|won.t (?:have|do)|future|deferred|later",
    "": r"status|(?:\w+ )?(?:alternatives?|options?)\b|pros\b|rejected|open (?:questions|issues)|decision drivers"
    r"|deciders|risks|references|links|appendix|revision|change ?log|timeline|confirmation$|more information",
    "insights": r"(?:\w+ )?consequences|current (?:state|system)|existing",
    "decisions": r"(?:[\w-]+ ){0,2}(?:decisions?|requirements?|constraints?|criteria|features?)\b|user stories"
    r"|must[ -]haves?|in[ -]scope|(?:proposed )?solution",
    "ideas": r"examples?|inspiration|mock-?ups?|design|ux\b",
    "boundary": r"(?:\w+ )?(?:summary|overview)|goals?|objectives?|purpose|scope|problem|context|background|intro",
}
_NOT_IN_FORCE = re.compile(r"\W*(superseded|rejected|deprecated|withdrawn|obsolete)", re.IGNORECASE)
_PART = re.compile(
    r"[\W\d]*(?:" + "|".join(f"(?P<{name or 'unread'}>{words})" for name, words in _PARTS.items()) + ")", re.IGNORECASE
)
_UNDERLINE = re.compile(r"(={3,}|-{3,}|~{3,})\s*$")
_ASCIIDOC_HEADING = re.compile(r"(={1,6}) (?=\S)")
_LABEL = re.compile(r"\*\*([^*]+?):?\*\*:?\s*$|([^\W\d][\w -]{0,30}):\s*$")


def read_source(text: str, name: str) -> Discussion:
    """`name` is the document's path, as the planner will find it."""
    document = _with_marked_headings(Document(text))
    _require_in_force(document, name)
    found: dict[str, list[str]] = {}
    for part, start, end in _parts(document):
        found.setdefault(part, []).extend(_points(document, start, end))
    # A document that is only a list decides what it lists.
    decisions = found.get("decisions") or [*_points(document, 0, len(document.lines), only_lists=True)] * (not found)
    if not decisions:
        hint = "They are looked for under headings such as Decision, Requirements and Acceptance Criteria."
        raise SpecGap(f"no decisions found in {name}", hint)
    if sum(map(len, found.values())) > MAX_POINTS or len(decisions) > MAX_POINTS:
        raise UsageError(f"{name} makes over {MAX_POINTS} points", "Give the part of it that is about this phase.")
    boundary = "\n".join(found.get("boundary", []))
    return Discussion(boundary, decisions, [name], *(found.get(part, []) for part in ("insights", "ideas", "deferred")))


def _with_marked_headings(document: Document) -> Document:
    """Underlined and AsciiDoc headings get `#` marks, and so do labels that stand for headings.

    Among real headings a label only leads into a list, unless that list is of what was left out.
    """
    splices = []
    lines = ["", *document.prose, ""]
    for at, (above, line, below) in enumerate(zip(lines, lines[1:], lines[2:], strict=False)):
        starts_block = not above.strip() or _UNDERLINE.match(above)
        if starts_block and line[:1].isalnum() and (underline := _UNDERLINE.match(below)):
            splices.append(Splice(at, at + 2, [f"{'#' * ('=-~'.index(underline[1][0]) + 1)} {line}", ""]))
        elif marks := _ASCIIDOC_HEADING.match(line):
            splices.append(Splice(at, at + 1, [f"{'#' * len(marks[1])} {line[marks.end() :]}"]))
        elif label := _LABEL.match(line):
            part = _PART.match(words := label[1] or label[2])
            if part and (part.lastgroup == "deferred" or len(document.headings) <= 1):
                splices.append(Splice(at, at + 1, [f"###### {words}"]))
    return document.edited(splices)


def _require_in_force(document: Document, name: str) -> None:
    section, line = document.section("status$"), field(document, "status")
    said = [frontmatter(document).text("status"), line.value if line else "", document.body(section) if section else ""]
    if found := next(filter(None, map(_NOT_IN_FORCE.match, said)), None):
        raise SpecGap(f"{name} is {found[1].lower()}", "Its decisions no longer hold, so none was recorded.")


def _parts(document: Document) -> Iterator[tuple[str, int, int]]:
    above: list[tuple[int, str | None]] = []
    ends = [*(heading.line for heading in document.headings[1:]), len(document.lines)]
    for heading, end in zip(document.headings, ends, strict=False):
        above = [(level, part) for level, part in above if level < heading.level]
        outer = above[-1][1] if above else None
        is_title = heading is document.headings[0] and heading.level == 1 and len(document.headings) > 1
        named = None if is_title or outer in ("unread", "deferred") else _PART.match(plain(heading.title))
        above.append((heading.level, named.lastgroup if named else outer))
        if (part := above[-1][1]) and part != "unread":
            yield part, heading.line + 1, end


def _points(document: Document, start: int, end: int, *, only_lists: bool = False) -> Iterator[str]:
    """Each item with those below it, each row of a table and each paragraph, as one line."""
    found = tables(document, start, end)
    rows = {row.line: " — ".join(filter(None, row.cells)) for table in found for row in table.rows}
    heads = {at for table in found for at in (table.header.line, table.header.line + 1)}
    items = {item.line: item for item in lists.items(document, start, end)}
    top = min((item.indent for item in items.values()), default=0)
    points: list[list[str]] = []
    goes_on = False
    for at in range(start, end):
        line, item = document.prose[at].strip(), items.get(at)
        if at in rows or (item and (item.indent <= top or not points)):
            points.append([item.text if item else rows[at]])
        elif item:
            points[-1].append(f"({item.text})")
        elif not line.strip("-*_") or at in heads or line.startswith("#") or (only_lists and not goes_on):
            line = ""
        elif goes_on:
            points[-1].append(line)
        else:
            points.append([line])
        goes_on = bool(line)
    texts = (plain(" ".join(point)) for point in points)
    # A line that ends in a colon only leads into a list.
    return (text for text in texts if text and not text.endswith(":"))
