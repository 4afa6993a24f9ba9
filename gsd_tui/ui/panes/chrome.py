"""What the header and the footer say, shortened step by step until it fits."""

import time
from collections.abc import Sequence

from gsd_tui.model.inbox_item import InboxKind
from gsd_tui.model.text import counted
from gsd_tui.services.dialog import Progress
from gsd_tui.services.following import Runs
from gsd_tui.services.status import Status
from gsd_tui.ui.draw.blocks import with_code
from gsd_tui.ui.draw.lines import Span, fit, wrap
from gsd_tui.ui.pages.parts import progress_bar
from gsd_tui.ui.panes.bar import Chip, Rows, chips_width, key_chip

_SHORTEST_NAME = 14
_OF_RUNS = (InboxKind.RUN, InboxKind.CHECKPOINT)
_OPENED_AT = time.time()


def header_rows(status: Status | None, runs: Runs, width: int) -> Rows:
    if status is None:
        return [[Chip([(" gsd-tui", "title")])]]
    for brevity in range(4):
        middle, right = [*_progress(status, brevity), _next(status, runs)], _counts(status, runs, brevity)
        room = width - chips_width(middle + right) - 1
        if room >= min(len(status.project.name), _SHORTEST_NAME):
            break
    left = [Chip([(" ", ""), *fit([(status.project.name, "title")], max(room, 0))]), *middle]
    return [[*left, Chip([(" " * (width - chips_width(left + right)), "")]), *right]]


def _progress(status: Status, brevity: int) -> list[Chip]:
    project = status.project
    phases = project.current_phases
    done = sum(phase.is_done for phase in phases)
    workstream = fit([(f" ⎇ {project.workstream or 'top'}", "heading")], 40 if brevity < 3 else _SHORTEST_NAME)
    chips = [Chip(workstream, "w")] if project.workstreams else []
    if project.milestone and brevity < 3:
        chips.append(Chip(fit([(f"  {project.milestone}", "bold")], 14)))
    if project.has_shipped and brevity < 2:
        chips.append(Chip([("  ✓ shipped", "good")]))
    elif phases and brevity < 3:
        bar = [("  ", ""), *progress_bar(done, len(phases), 10)] if brevity < 1 else []
        chips.append(Chip([*bar, (f" {done}/{len(phases)}{' phases' * (brevity < 2)}", "muted")]))
    return chips


def _next(status: Status, runs: Runs) -> Chip:
    key = "n"
    if status.interrupted:
        return Chip([("   Next: ", "muted"), ("recover a write", "bold bad"), *_bracketed(key)], key)
    if status.next is None and runs.is_moving:
        return Chip([("   Agents are at work ", "muted")])
    if status.next is None:
        return Chip([("   Next: ", "muted"), ("nothing can start ", "warn")], key)
    return Chip([("   Next: ", "muted"), (status.next.remedy.label, "bold"), *_bracketed(key)], key)


def _bracketed(key: str) -> list[Span]:
    return [(" (", "muted"), (key, "key"), (") ", "muted")]


def _counts(status: Status, runs: Runs, brevity: int) -> list[Chip]:
    at_work = len(runs.at_work)
    chips = [Chip([(f" ◐ {at_work}{' running' * (brevity < 2)} ", "active")])] if at_work else []
    if problems := len(status.problems):
        chips.append(Chip([(f" ! {counted(problems, 'problem') if brevity < 2 else problems} ", "warn")], "!"))
    if status.is_skimmed:
        return chips
    if needs := len(status.inbox):
        chips.append(Chip([(f" {needs} {'needs' if needs == 1 else 'need'} you ", "bold warn")], "3"))
    elif brevity < 2:
        said = f"{len(status.older)} older" if status.older else "✓ nothing needs you"
        chips.append(Chip([(f" {said} ", "muted")], "3"))
    return chips


def window_title(status: Status | None, runs: Runs) -> str:
    """What matters comes first, since a tab shows only the start."""
    waiting, at_work = sum(item.kind in _OF_RUNS for item in status.inbox) if status else 0, len(runs.at_work)
    parts = [f"? {waiting} waiting" * bool(waiting), f"◐ {at_work} running" * bool(at_work)]
    if not any(parts):
        parts = [f"run {batch.state}" for batch in runs.batches[-1:] if batch.ended_at > _OPENED_AT]
    return " · ".join(filter(None, (*parts, status and status.project.name, "gsd-tui")))


def footer_rows(keys: Sequence[tuple[str, str]], always: Sequence[tuple[str, str]], width: int) -> Rows:
    """As many of `keys` as fit, from the first on."""
    chips, last = [key_chip(*key) for key in keys], [key_chip(*key) for key in always]
    while chips and chips_width(chips + last) > width:
        chips.pop()
    return [[*chips, Chip([(" " * (width - chips_width(chips + last)), "")]), *last]]


def notice_rows(notice: Span, width: int) -> Rows:
    return [[Chip(spans)] for spans in wrap([notice], width - 1, [(" ", "")])[:4]]


def news_row(news: str, width: int) -> list[Chip]:
    return [Chip(fit([(" ● ", "warn"), *with_code(news, "bold")], width))]


def running_row(running: Sequence[Progress], width: int) -> list[Chip]:
    """About the newest command, which is the one that Ctrl+C cancels."""
    *others, progress = running
    bar = [(" ", ""), *progress_bar(progress.done, progress.total, 10), (f" {progress.done}/{progress.total}", "")]
    more = [(f" and {len(others)} more", "muted")] if others else []
    tail = [Chip([*(bar if progress.total else []), *more, (" ", "")]), key_chip("ctrl+c", "cancel")]
    return [Chip(fit([(" ◐ ", "active"), (f"{progress.label}…", "bold")], width - chips_width(tail))), *tail]


def tab_rows(tabs: Sequence[tuple[str, str, bool]], width: int) -> Rows:
    """Each tab is a key, a title and whether it is the active one."""
    return [
        [
            Chip([(f" {key} {title} ", "title cursor")], key) if active else key_chip(key, title)
            for key, title, active in tabs
        ]
    ]
