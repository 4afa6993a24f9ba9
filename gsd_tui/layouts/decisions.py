"""Where a planning file of either layout records decisions."""

from gsd_tui.layouts.gsd.context import located_decisions
from gsd_tui.markdown.document import Document

_SECTION = r"(?:(?:key|locked|implementation|design|recent|technical) )?decisions\b"


def decision_lines(path: str, text: str) -> set[int]:
    """Counted from 0. A decision that wraps has all of its lines."""
    document = Document(text)
    lines = document.lines
    if "DECISIONS" in path.rpartition("/")[2].upper():
        return set(range(len(lines)))
    is_context = path.upper().endswith("CONTEXT.MD")
    # CONTEXT also lists what was left open, which is no decision.
    sections = [] if is_context else document.sections(_SECTION)
    found = {at for heading in sections for at in range(heading.line + 1, heading.end)}
    starts = [decision.line for decision in located_decisions(text)] if is_context else []
    starts += [
        at
        for at in range(document.body_start)
        if lines[at].startswith(("key-decisions:", "key_decisions:", "decisions:"))
    ]
    for at in starts:
        found.add(at)
        while (at := at + 1) < len(lines) and lines[at].startswith((" ", "\t")):
            found.add(at)
    return found
