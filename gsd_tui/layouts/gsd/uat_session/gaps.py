"""The lists below the tests: one open gap for each issue, and one follow-up for each idea that was put off."""

import re
from collections.abc import Collection, Mapping, Sequence
from datetime import date
from itertools import count

from gsd_tui.layouts.gsd.names import is_uat
from gsd_tui.layouts.gsd.uat import Block, Item, UatFile, number_key
from gsd_tui.layouts.gsd.uat_session.cards import answer_of, expected_of
from gsd_tui.layouts.gsd.uat_session.spelling import edited, with_section
from gsd_tui.markdown.document import Splice
from gsd_tui.markdown.frontmatter import quoted, scalar
from gsd_tui.model.uat import DEFAULT_SEVERITY, DEFERRED, Outcome
from gsd_tui.store.change import Change

_FOLLOW_UPS = "Deferred Follow-Ups"
_REPORTED = "User reported: "
_WITHDRAWN = "the answer was changed to "
_FROM_THE_ANSWER = ("gap_id", "truth", "status", "reason", "severity", "test")
_PLACEHOLDER = re.compile(r"[\[(（_*]*(?:none|no gaps)(?: yet)?\.?[\])）_*]*|\[none\b[^\]]*\]", re.IGNORECASE)


def with_gap_of(file: UatFile, at: int, phase: str) -> UatFile:
    """The gaps of one test, brought into line with its answer. `phase` is spelled as in file names."""
    block = file.blocks[at]
    if block.test.outcome is not Outcome.ISSUE:
        return edited(
            file, [splice for gap in block.gaps if not gap.is_resolved for splice in _closed(file, gap, block)]
        )
    if not block.gaps:
        return _with_item(file, "Gaps", _new_gap(file, block, phase), before=_FOLLOW_UPS)
    gap = next((gap for gap in block.gaps if not gap.is_resolved), block.gaps[-1])
    return edited(file, _reopened(file, gap, block))


def with_fixes_spelled_out(file: UatFile, phase: str) -> UatFile:
    """`status: resolved` speaks for every gap of a file. Before it is replaced, each gap must say so itself."""
    for at in [at for at, block in enumerate(file.blocks) if block.test.wants_retest]:
        if not file.blocks[at].gaps:
            file = with_gap_of(file, at, phase)
        still_open = [gap for gap in file.blocks[at].gaps if not gap.is_resolved]
        file = edited(file, [splice for gap in still_open for splice in _set(file, gap, {"status": "resolved"})])
    return file


def with_follow_up_of(file: UatFile, at: int, earlier_note: str) -> UatFile:
    """Only the follow-up that the test's earlier answer made is taken away."""
    block = file.blocks[at]
    number, answer = block.test.number, answer_of(file, block)
    stale = [
        item
        for item in file.items(_FOLLOW_UPS)
        if item.test == number_key(number) and DEFERRED + file.document.value(item.fields.get("idea")) == earlier_note
    ]
    file = edited(file, [_removed(file, item) for item in stale[:1]])
    if answer.outcome is not Outcome.SKIPPED or not answer.note.startswith(DEFERRED):
        return file
    idea = quoted(answer.note.removeprefix(DEFERRED))
    lines = [f"- test: {number}", f"  idea: {idea}", f"  deferred_at: {date.today()}"]
    return _with_item(file, _FOLLOW_UPS, lines, before="gaps")


def resolve_gaps(change: Change, folder: str, gap_ids: Collection[str], plan_name: str) -> None:
    """Marks the gaps that a finished plan lists as resolved, which leaves their tests wanting a retest."""
    for path in [entry.path for entry in change.files.entries(folder) if gap_ids and is_uat(entry.name)]:
        file = UatFile(change.read(path) or "")
        fixed = [gap for gap in file.gaps if gap.first_line("gap_id") in gap_ids and not gap.is_resolved]
        if fixed:
            splices = [splice for gap in fixed for splice in _set(file, gap, _resolution(scalar(plan_name)))]
            change.write(path, edited(file, splices).document.text)


def is_diagnosed(file: UatFile, gap: Item) -> bool:
    """Whether someone has added to what the answer alone gave the gap."""
    added = [entry for key, entry in gap.fields.items() if key not in _FROM_THE_ANSWER]
    reason = file.document.value(gap.fields.get("reason"))
    return (
        any(file.document.value(entry).partition("#")[0].strip() not in ("", "[]", '""') for entry in added)
        or (bool(reason) and not reason.startswith(_REPORTED))
        or any(_has_more_lines(entry.value, entry.end - entry.line) for entry in gap.fields.values())
    )


def _has_more_lines(value: str, lines: int) -> bool:
    """Prose that follows a field which was already complete."""
    return lines > 1 and (value.endswith(('"', "]")) or value.isalnum())


def _new_gap(file: UatFile, block: Block, phase: str) -> list[str]:
    answer = answer_of(file, block)
    taken = {gap.first_line("gap_id") for gap in file.gaps}
    first = f"G-{phase}-{block.test.number}"
    ids = (first if repeat == 1 else f"{first}.{repeat}" for repeat in count(1))
    return [
        f"- gap_id: {next(gap_id for gap_id in ids if gap_id not in taken)}",
        f"  truth: {quoted(' '.join((expected_of(file, block) or block.test.name).split()))}",
        "  status: failed",
        f"  reason: {quoted(_REPORTED + answer.note)}",
        f"  severity: {scalar(answer.tag or DEFAULT_SEVERITY)}",
        f"  test: {block.test.number}",
        "  artifacts: []",
        "  missing: []",
    ]


def _reopened(file: UatFile, gap: Item, block: Block) -> list[Splice]:
    answer = answer_of(file, block)
    values: dict[str, str | None] = {
        "reason": quoted(_REPORTED + answer.note),
        "severity": scalar(answer.tag or DEFAULT_SEVERITY),
    }

    def keep(key: str, under: str, ours: str) -> None:
        """What we did not write ourselves is somebody's finding."""
        text, earlier = (file.document.value(gap.fields.get(name)) for name in (key, under))
        if text and not text.startswith(ours):
            values[under] = scalar(f"{earlier}; {text}" if earlier else text)

    keep("reason", "earlier_reason", _REPORTED)
    if gap.is_resolved:
        values |= {"status": "failed", "resolved_by": None, "resolved_at": None}
        keep("resolved_by", "earlier_fix", _WITHDRAWN)
    return _set(file, gap, values)


def _closed(file: UatFile, gap: Item, block: Block) -> list[Splice]:
    if not is_diagnosed(file, gap):
        return [_removed(file, gap)]
    # GSD's audit lists a gap with any other status as still open.
    return _set(file, gap, _resolution(_WITHDRAWN + block.test.outcome))


def _resolution(by: str) -> dict[str, str]:
    return {"status": "resolved", "resolved_by": by, "resolved_at": str(date.today())}


def _set(file: UatFile, item: Item, values: Mapping[str, str | None]) -> list[Splice]:
    """None takes a field away, unless it carries the item's bullet."""
    splices, added = [], []
    margin = " " * item.indent
    for key, value in values.items():
        entry = item.fields.get(key)
        if entry is None:
            added += [f"{margin}{key}: {value}"] if value else []
        elif entry.line == item.line:
            bullet = file.document.lines[item.line][0].ljust(max(item.indent, 2))
            splices.append(Splice(entry.line, entry.end, [f"{bullet}{key}: {value or quoted('')}"]))
        elif entry.value != value:
            end = entry.line + 1 if _has_more_lines(entry.value, entry.end - entry.line) else entry.end
            splices.append(Splice(entry.line, end, [f"{margin}{key}: {value}"] if value else []))
    return [*splices, Splice(item.end, item.end, added)]


def _removed(file: UatFile, item: Item) -> Splice:
    """With the blank line that sets it off from what is above."""
    lines = file.document.lines
    alone = not lines[item.line - 1].strip() and (item.end == len(lines) or not lines[item.end].strip())
    return Splice(item.line - alone, item.end, [])


def _with_item(file: UatFile, title: str, item: Sequence[str], before: str) -> UatFile:
    section = file.document.part(title)
    if section is None:
        return with_section(file, title, item, before)
    body = range(section.line + 1, section.end)
    placeholder = next((at for at in body if _PLACEHOLDER.fullmatch(file.document.prose[at].strip())), None)
    if placeholder is not None:
        return edited(file, [Splice(placeholder, placeholder + 1, item)])
    end = max((other.end for other in file.items(title) if other.fields), default=section.end)
    return edited(file, [Splice(end, end, ["", *item])])
