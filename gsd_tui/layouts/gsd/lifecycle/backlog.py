"""Ideas in BACKLOG.md."""

from gsd_tui.markdown.blocks import own_end, text_lines, with_section
from gsd_tui.markdown.document import Document

_SECTION = "Captured"


def with_idea(text: str, idea: str, date: str) -> str:
    """Under a heading of its own, so that it joins no group that the owner has made."""
    document = Document(text if text.strip() else "# Backlog\n")
    first, *rest = text_lines(idea)
    item = [f"- [ ] {date}: {first}", *(f"  {line}".rstrip() for line in rest)]
    section = document.section(f"{_SECTION}$")
    if section is None:
        return with_section(document, _SECTION, item).text
    end = own_end(document, section)
    return document.inserted(end, item if end > section.line + 1 else ["", *item]).text
