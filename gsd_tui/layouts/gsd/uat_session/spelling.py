"""How text is written into a UAT file so that it stays text, for GSD's reader and for ours."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime

from gsd_tui.layouts.gsd.edits.dates import timestamp
from gsd_tui.layouts.gsd.uat import UatFile
from gsd_tui.markdown.blocks import with_block
from gsd_tui.markdown.document import Splice, split_lines

# Up to three spaces in, these still open a heading or a fence.
_OPENS_BLOCK = ("#", "```", "~~~")


def now() -> str:
    return timestamp(datetime.now(UTC), "seconds")


def harmless(text: str) -> str:
    """GSD looks for a comment, and for the mark of a finished session, anywhere in a line."""
    text = text.replace("<!--", "<\\!--").replace("\u2028", " ").replace("\u2029", " ")
    return re.sub(r"\[(testing complete)\]", r"(\1)", text, flags=re.IGNORECASE)


def block(key: str, text: str) -> list[str]:
    lines = split_lines(harmless(text))
    indented = (("    " if line.lstrip().startswith(_OPENS_BLOCK) else "  ") + line for line in lines)
    return [f"{key}: |", *(line.rstrip() for line in indented)]


def expected_lines(text: str) -> list[str]:
    fits_a_line = text.isprintable() and not text.startswith(("|", ">", '"'))
    return [f"expected: {harmless(text)}"] if fits_a_line else block("expected", text)


def edited(file: UatFile, splices: Sequence[Splice]) -> UatFile:
    return UatFile(file.document.edited(splices).text) if splices else file


def with_section(file: UatFile, title: str, body: Sequence[str], before: str) -> UatFile:
    """A new section, above the one that `before` names or else at the end."""
    following = file.document.part(before)
    at = following.line if following else len(file.document.lines)
    return UatFile(with_block(file.document, at, [f"## {title}", "", *body]).text)
