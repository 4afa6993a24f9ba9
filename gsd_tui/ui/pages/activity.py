"""What has happened, and how the working tree stands."""

import time
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from gsd_tui.model.commits import Commit
from gsd_tui.model.project import Position
from gsd_tui.model.text import ago, counted, shortened
from gsd_tui.ui.draw.blocks import Block, LiveBlock, Place, live_row, paragraph, row, section, with_code
from gsd_tui.ui.draw.lines import Span, Spans, fit, spread, text_of, wrap

if TYPE_CHECKING:
    from gsd_tui.services.activity.happenings import Happening
    from gsd_tui.services.recent import Recent

_MOST_FILES, _MOST_COMMITS = 5, 4
_GLYPHS = {"commits": "•", "finished": "✓", "verification": "◆", "uat": "?", "run": "◐", "inbox": "!"}
_TIME_CELLS, _LONGEST_QUOTE = 13, 240


def since_section(recent: "Recent", most: int) -> list[Block]:
    is_first_look = recent.look.inbox is None
    when = [] if is_first_look else [(time.strftime("%a %d %b, %H:%M", time.localtime(recent.look.at)), "muted")]
    body = list(_happenings(recent.new, most)) or [paragraph(("Nothing has happened.", "muted"))]
    return section("In the last week" if is_first_look else "Since you last looked", body, when)


def earlier_section(happenings: "Sequence[Happening]", most: int, title: str = "Earlier") -> list[Block]:
    return section(title, _happenings(happenings, most))


def tree_section(recent: "Recent") -> list[Block]:
    activity = recent.activity
    files = activity.uncommitted
    if not recent.has_repository:
        return []
    body = [paragraph((counted(len(files), "uncommitted file") if files else "Nothing is uncommitted.", "muted"))]
    body += (row([(f"{code} ", "warn"), (path, "")]).at(Place(path)) for code, path in files[:_MOST_FILES])
    body += [paragraph((f"   and {len(files) - _MOST_FILES} more", "muted"))] if files[_MOST_FILES:] else []
    if activity.uncommitted_tasks:
        body.append(paragraph((f"Done and not committed: {', '.join(activity.uncommitted_tasks)}", "warn")))
    return section("Branch", body, [(activity.branch or "none", "bold")])


def position_section(position: Position) -> list[Block]:
    said = {"Last activity": position.last_activity, "Stopped at": position.stopped_at}
    lines = (
        paragraph((f"{name}: ", "muted"), (shortened(text, _LONGEST_QUOTE), "")) for name, text in said.items() if text
    )
    return section("STATE.md says", lines)


def commit_row(commit: Commit) -> Block:
    left = [(f"{commit.short} ", "code"), (commit.subject, "")]
    block = live_row(lambda width: spread(left, [age(commit.at)], width))
    block.text = block.key = commit.subject
    return block


def age(at: float) -> Span:
    return ago(time.time() - at), "muted"


def _happenings(happenings: "Sequence[Happening]", most: int) -> Iterator[Block]:
    for before, happening in zip([None, *happenings], happenings[:most], strict=False):
        yield _headline(happening, before).at(Place(happening.path, happening.line) if happening.path else None)
        commits = happening.commits if happening.task or len(happening.commits) > 1 else ()
        yield from (row([("  · ", "faint"), (commit.subject, "muted")]) for commit in commits[:_MOST_COMMITS])
        if more := len(commits[_MOST_COMMITS:]):
            yield row([(f"    and {more} more", "muted")])
    if more := len(happenings[most:]):
        yield paragraph((f"and {more} more", "muted"))


def headline_text(happening: "Happening") -> str:
    """An inbox item's own words do not name its phase."""
    is_of_a_phase = happening.kind == "inbox" and happening.phase
    return f"Phase {happening.phase}: {happening.text}" if is_of_a_phase else happening.text


def _headline(happening: "Happening", before: "Happening | None") -> Block:
    """At most two rows. A time is left out where the row above has the same."""
    mark = [(f"{_GLYPHS.get(happening.kind, '•')} ", happening.tone or "muted")]

    def draw(width: int) -> list[Spans]:
        when = [] if before and age(before.at) == age(happening.at) else [age(happening.at)]
        first, *rest = wrap(with_code(headline_text(happening)), max(width - _TIME_CELLS * len(when), width // 2), mark)
        second = [("  " + " ".join(text_of(spans).strip() for spans in rest), "")]
        return [spread(first, when, width), *([fit(second, width)] if rest else [])]

    return LiveBlock(draw, happening.text)
