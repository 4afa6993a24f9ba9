"""A phase's CONTEXT file: the decisions that were locked before it was planned."""

import re
from typing import NamedTuple

from gsd_tui.markdown import lists
from gsd_tui.markdown.document import Document
from gsd_tui.markdown.inline import plain
from gsd_tui.markdown.tags import tags
from gsd_tui.store.files import ProjectFiles

_NUMBERED = re.compile(r"D-?\d+[a-z]?\b")
DECISIONS_HEADING = r"(?:implementation |locked |key )?decisions"
UNTRACKED_TAG = re.compile(r"\[(informational|folded|deferred)\]", re.IGNORECASE)


class Decision(NamedTuple):
    """`line` counts from 0, and `text` starts with its id where it has one."""

    line: int
    text: str


def context_path(files: ProjectFiles, folder: str) -> str | None:
    """One with the phase's title in its name, as in `03-login-CONTEXT.md`, comes second."""
    patterns = (r"(?:.*\d\w?-)?CONTEXT\.md", r"\d.*-CONTEXT\.md")
    entries = files.entries(folder)
    return next((entry.path for name in patterns for entry in entries if re.fullmatch(name, entry.name, re.I)), None)


def located_decisions(text: str) -> list[Decision]:
    """Older files number nothing; there, each bullet of the decisions block is one."""
    document = Document(text)
    body = "\n".join(document.lines)
    if block := next(iter(tags(body, "decisions")), None):
        start, end = body.count("\n", 0, block.inner), body.count("\n", 0, block.end) + 1
    elif section := document.section(DECISIONS_HEADING):
        start, end = section.line, section.end
    else:
        return []
    left_open = {at for heading in document.sections(r".{0,20}discretion") for at in range(heading.line, heading.end)}
    bullets = [item for item in lists.items(document, start, end) if item.indent < 2 and item.line not in left_open]
    found = [Decision(item.line, plain(lists.whole_text(document, item))) for item in bullets]
    numbered = [decision for decision in found if _NUMBERED.match(decision.text)]
    # What `discuss-phase` adds is always numbered, and must not hide the unnumbered decisions above it.
    added = next((heading.line for heading in document.sections(r"added \d{4}-") if heading.line > start), end)
    tracked = numbered if numbered and numbered[0].line < added else found
    return [decision for decision in tracked if not UNTRACKED_TAG.search(decision.text)]


def decisions(text: str) -> list[str]:
    return [decision.text for decision in located_decisions(text)]
