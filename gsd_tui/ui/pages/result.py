"""What came of a task: its summary, its verdict, its commits and its diff."""

from collections import Counter
from typing import TYPE_CHECKING

from gsd_tui.model.run_summary import OWNER, RunSummary
from gsd_tui.model.text import counted
from gsd_tui.ui.draw.blocks import Block, Place, gap, key_row, paragraph, prose, row, section
from gsd_tui.ui.draw.diff import DiffLine, diff_blocks
from gsd_tui.ui.pages.activity import commit_row
from gsd_tui.ui.pages.runs import spending, verdict_line

if TYPE_CHECKING:
    from gsd_tui.services.activity.finishing import TaskOutcome

_MOST_FILES = 10
_VERDICTS = {"proven": "Proven", "checked": "Checked, and not proven", "held": "Held, and accepted by you"}


def result_section(outcome: "TaskOutcome", run: RunSummary | None) -> list[Block]:
    result = outcome.result
    blocks = [prose(result.one_liner)] if result.one_liner else []
    if result.verdict:
        name, words = _VERDICTS.get(result.verdict, result.verdict), "; ".join(result.reasons)
        # A record may name its verdict again before its reasons.
        words = words if words.lower().startswith(result.verdict) else ": ".join(filter(None, (name, words)))
        blocks.append(verdict_line(result.verdict, words))
    if run and run.implementer != OWNER:
        blocks.append(paragraph((f"{run.implementer} · {counted(run.attempts, 'turn')} · {spending([run])}", "muted")))
    changes = [*map(commit_row, outcome.commits), *_files(outcome.diff)]
    keys = [*[("D", "see its diff")] * bool(outcome.diff), *[("c", "commit it")] * outcome.is_uncommitted]
    blocks += [*([gap()] if blocks and changes else []), *changes, *([key_row(keys)] if keys else [])]
    return section("Result", blocks, [("not committed", "warn")] if outcome.is_uncommitted else [])


def diff_page_blocks(outcome: "TaskOutcome") -> list[Block]:
    commits = [*map(commit_row, outcome.commits), *([gap()] if outcome.commits else [])]
    return [*commits, *(diff_blocks(outcome.diff) or [paragraph(("No commit or run holds its changes.", "muted"))])]


def _files(diff: str) -> list[Block]:
    lines = Counter((line.path, line.sign) for line in diff_blocks(diff) if isinstance(line, DiffLine))
    paths = list(dict.fromkeys(path for path, _ in lines))
    rows = [
        row([(path, "")], [(f"+{lines[path, '+']}", "good"), (f" −{lines[path, '-']}", "bad")]).at(Place(path))
        for path in paths[:_MOST_FILES]
    ]
    more = len(paths[_MOST_FILES:])
    return [*rows, *([paragraph((f"and {counted(more, 'more file')}", "muted"))] if more else [])]
