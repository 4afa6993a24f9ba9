"""Writing a changed UAT file."""

from gsd_tui.layouts.gsd.edits.rewriting import rewrite
from gsd_tui.layouts.gsd.uat import UatFile
from gsd_tui.layouts.gsd.uat_session.cards import current_entries
from gsd_tui.model.uat import SEVERITIES
from gsd_tui.store.change import Change


def save_session(change: Change, path: str, text: str) -> None:
    """Our edits of tests, gaps and the current test keep people's words in place. `rewrite` looks after the rest."""
    before = UatFile(change.read(path) or "")
    current = (entry for key, entry in current_entries(before).items() if key not in ("name", "awaiting"))
    lines = before.document.lines
    items = (*before.gaps, *before.items("deferred follow-ups"))
    spans = [*((entry.line, entry.end) for entry in current), *((item.line, item.end) for item in items)]
    tests = (lines[block.line : block.end] for block in before.blocks)
    # A line may go whole, or a test's lines may be reworded.
    kept_in_place = [*(line for start, end in spans for line in lines[start:end]), *map("\n".join, tests)]
    kept_in_place += [block.test.name for block in before.blocks]
    kept_in_place += ["result", "severity", "tested", "blocked", *SEVERITIES]
    rewrite(change, path, lambda _: text, ours=[*kept_in_place, "awaiting human testing", "partial", "diagnosed"])
