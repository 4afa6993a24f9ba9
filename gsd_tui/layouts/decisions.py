"""Where a planning file of either layout records decisions."""

from collections.abc import Sequence

from gsd_tui.markdown.document import Document

_SECTION = r"(?:(?:key|locked|implementation|design|recent|technical) )?decisions\b"


def decision_lines(path: str, text: str, listed: Sequence[int] | None) -> set[int]:
    """Counted from 0. A decision that wraps has all of its lines. `listed` is what the layout finds in such a file."""
    document = Document(text)
    lines = document.lines
    if "DECISIONS" in path.rpartition("/")[2].upper():
        return set(range(len(lines)))
    sections = document.sections(_SECTION) if listed is None else []
    found = {at for heading in sections for at in range(heading.line + 1, heading.end)}
    starts = list(listed or ())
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
