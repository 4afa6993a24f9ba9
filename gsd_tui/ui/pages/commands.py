"""A project's command as it is put to the user: where it is from, every character of it, and what it may do."""

from collections.abc import Iterator
from functools import partial

from gsd_tui.model.command_risks import risks
from gsd_tui.model.text import revealed
from gsd_tui.services.dialog import Offer
from gsd_tui.ui.draw.blocks import Block, paragraph, verbatim
from gsd_tui.ui.draw.code import SHELL, Source
from gsd_tui.ui.draw.lines import Spans, chop, marked

# It shows that a row belongs to the text, whatever the row looks like.
_EDGE = [("   │ ", "faint")]


def command_blocks(offer: Offer) -> Iterator[Block]:
    command = offer.command
    yield from _labelled("from ", command.source or " ", "active")
    lines = revealed(command.text).split("\n")
    source = Source(lines, SHELL)
    # By what they do, the words that do it.
    risky: dict[str, list[str]] = {}
    for at, line in enumerate(lines):
        spans: Spans = [(text, f"bold {roles}") for text, roles in source.spans(at)]
        for does, start, end in risks(line):
            spans = marked(spans, start, end, "danger")
            risky.setdefault(does, []).append(line[start:end])
        yield Block(partial(chop, spans, first=_EDGE if at else [("   $ ", "muted")], rest=_EDGE), line)
    for does, words in risky.items():
        yield paragraph(
            (f"It {does}: ", "bold bad"), (", ".join(dict.fromkeys(words)), "bad"), first=[("   ⚠ ", "bad")]
        )
    yield from _labelled(" was ", offer.original, "muted")
    yield from _labelled("note ", command.note, "muted")


def _labelled(label: str, text: str, roles: str) -> Iterator[Block]:
    for at, line in enumerate(revealed(text).split("\n") if text else ()):
        yield verbatim(line, roles, _EDGE if at else [(label, "muted")], _EDGE)
