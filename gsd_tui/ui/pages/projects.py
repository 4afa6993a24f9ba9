"""A project's two rows in the list of every project."""

from collections import Counter
from pathlib import Path

from gsd_tui.model.run import OWNER
from gsd_tui.model.words import run_look
from gsd_tui.services.projects import ProjectRow
from gsd_tui.ui.draw.blocks import Block
from gsd_tui.ui.draw.lines import Span, Spans, padded, spread
from gsd_tui.ui.pages.parts import progress_bar

_NARROWEST_FOR_COLUMNS, _WIDEST_NAME, _PROGRESS_CELLS = 90, 44, 26


def project_block(root: Path, row: ProjectRow | None, *, is_open: bool) -> Block:
    """With no `row`, it has not been read yet."""
    name = [(row.name if row else root.name, "bold"), ("  open" * is_open, "active")]
    folder = [(_short(root), "muted")]

    def draw(width: int) -> list[Spans]:
        if row is None:
            return [spread(name, [("…", "muted")], width), spread(folder, (), width)]
        if width < _NARROWEST_FOR_COLUMNS:
            second = [*_progress(row, 6), ("  ", ""), _next(row)]
            return [spread(name, _needs(row), width), spread(second, _runs(row), width)]
        column = min(width // 3, _WIDEST_NAME)
        progress = [*padded(_progress(row, 10), 17), (" ", ""), (row.milestone or "", "muted")]
        first = [*padded(name, column - 2), ("  ", ""), *padded(progress, _PROGRESS_CELLS), (" ", ""), _next(row)]
        return [spread(first, _needs(row), width), spread(folder, _runs(row), width)]

    return Block(draw, key=str(root))


def _short(root: Path) -> str:
    return str(Path("~", root.relative_to(Path.home())) if root.is_relative_to(Path.home()) else root)


def _progress(row: ProjectRow, cells: int) -> list[Span]:
    done, total = row.progress
    return [*progress_bar(done, total, cells), (f" {done}/{total}", "")] if total else [("no open phase", "muted")]


def _next(row: ProjectRow) -> Span:
    if row.error:
        return row.error, "bad"
    return (row.next.remedy.label, "") if row.next else (row.idle_reason, "muted")


def _needs(row: ProjectRow) -> list[Span]:
    tone = "bold bad" if row.stopping else "bold warn" if row.pressing else "muted"
    return [(f"{row.inbox} {'needs' if row.inbox == 1 else 'need'} you", tone)] if row.inbox else []


def _runs(row: ProjectRow) -> list[Span]:
    looks = Counter(run_look(run) for run in row.runs if run.implementer != OWNER or run.needs_owner)
    return [(f"  {look.glyph} {count} {look.word}", look.tone or "muted") for look, count in looks.items()]
