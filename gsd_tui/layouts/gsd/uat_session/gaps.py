"""The lists below the tests: one open gap for each issue, and one follow-up for each idea that was put off."""

import re
from collections.abc import Collection, Mapping, Sequence
from datetime import date
from itertools import count

from gsd_tui.layouts.gsd.names import is_uat
from gsd_tui.layouts.gsd.uat import Block, Item, UatFile, number_key, outcome_of
from gsd_tui.layouts.gsd.uat_lines import says
from gsd_tui.layouts.gsd.uat_session.cards import REPORTED, answer_of, expected_of
from gsd_tui.layouts.gsd.uat_session.saving import save_session
from gsd_tui.layouts.gsd.uat_session.spelling import edited, expected_lines, harmless, with_section
from gsd_tui.layouts.gsd.uat_session.stamps import EARLIER_WORK, with_passes_stamped
from gsd_tui.markdown.document import Splice
from gsd_tui.markdown.frontmatter import quoted, scalar
from gsd_tui.model.uat import DEFAULT_SEVERITY, DEFERRED, Outcome
from gsd_tui.store.change import Change

_FOLLOW_UPS = "Deferred Follow-Ups"
_WITHDRAWN = "the answer was changed to "
_FROM_THE_ANSWER = ("gap_id", "truth", "status", "reason", "severity", "test")
_PLACEHOLDER = re.compile(r"[\[(（_*]*(?:none|no gaps)(?: yet)?\.?[\])）_*]*|\[none\b[^\]]*\]", re.IGNORECASE)


def with_gap_of(file: UatFile, at: int, phase: str, outcome: Outcome = Outcome.ISSUE) -> UatFile:
    """The gaps of one test, brought into line with its answer. `phase` is spelled as in file names."""
    block = file.blocks[at]
    if outcome is not Outcome.ISSUE:
        still_open = [gap for gap in block.gaps if not gap.is_resolved]
        return edited(file, [splice for gap in still_open for splice in _closed(file, gap, block, outcome)])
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


def with_gaps_as_tests(file: UatFile) -> UatFile:
    """Gives each loose gap the failed test that it stands for, so that it can be answered and tried again."""
    lines: list[str] = []
    splices = []
    for block in file.loose_gaps:
        answer = answer_of(file, block)
        lines += [
            "",
            f"### {block.test.number}. {harmless(block.test.name)}",
            *expected_lines(expected_of(file, block)),
        ]
        lines += ["result: issue", *[f"reported: {quoted(answer.note)}"] * bool(answer.note)]
        lines += [f"severity: {scalar(answer.tag or DEFAULT_SEVERITY)}"]
        splices += _set(file, block.gaps[0], {"test": block.test.number})
    if lines and not file.blocks:
        return with_section(edited(file, splices), "Tests", lines[1:], before="gaps")
    return edited(file, [Splice(file.blocks[-1].end, file.blocks[-1].end, lines), *splices]) if lines else file


def gap_id(block: Block, gap: Item | None, phase: str) -> str:
    """What a fix plan calls the gap, which may have no id in the file. `phase` is spelled as in file names."""
    return (gap and gap.first_line("gap_id")) or f"G-{phase}-{block.test.number}"


def resolve_gaps(change: Change, folder: str, gap_ids: Collection[str], plan_name: str) -> None:
    """Marks the gaps that a finished plan lists as resolved, which leaves their tests wanting a retest."""
    for path in [entry.path for entry in change.files.entries(folder) if gap_ids and is_uat(entry.name)]:
        file = with_gaps_as_tests(UatFile(change.read(path) or ""))
        phase = next(iter(gap_ids)).removeprefix("G-").rpartition("-")[0]
        for at, block in enumerate(file.blocks):
            if block.test.is_unresolved_issue and not block.gaps and gap_id(block, None, phase) in gap_ids:
                file = with_gap_of(file, at, phase)
        named = {gap.line: gap_id(block, gap, phase) for block in file.blocks for gap in block.gaps}
        fixed = [gap for gap in file.gaps if named.get(gap.line, gap.first_line("gap_id")) in gap_ids]
        resolution = _resolution(scalar(plan_name))
        if splices := [splice for gap in fixed if not gap.is_resolved for splice in _set(file, gap, resolution)]:
            owners = (block for block in file.blocks if any(gap in fixed for gap in block.gaps))
            splices += [splice for block in owners for splice in _spelled_as_an_issue(file, block)]
            save_session(change, path, with_passes_stamped(edited(file, splices), EARLIER_WORK).document.text)


def _spelled_as_an_issue(file: UatFile, block: Block) -> list[Splice]:
    """A test that only its open gap made an issue must be tried again too."""
    result = block.entries.get("result")
    if result is None or not block.test.is_unresolved_issue or outcome_of(result.value) is Outcome.ISSUE:
        return []
    return [Splice(result.line, result.end, ["result: issue", f"was: {quoted(file.document.value(result))}"])]


def is_diagnosed(file: UatFile, gap: Item) -> bool:
    """Whether someone has added to what the answer alone gave the gap."""
    added = [entry for key, entry in gap.fields.items() if key not in _FROM_THE_ANSWER]
    reason = file.document.value(gap.fields.get("reason"))
    return (
        any(file.document.value(entry).partition("#")[0].strip() not in ("", "[]", '""') for entry in added)
        or (bool(reason) and not reason.startswith(REPORTED))
        or any(_has_more_lines(entry.value, entry.end - entry.line) for entry in gap.fields.values())
    )


def _has_more_lines(value: str, lines: int) -> bool:
    """Prose that follows a field which was already complete."""
    return lines > 1 and (value.endswith(('"', "]")) or value.isalnum())


def _new_gap(file: UatFile, block: Block, phase: str) -> list[str]:
    answer = answer_of(file, block)
    taken = {gap.first_line("gap_id") for gap in file.gaps}
    first = gap_id(block, None, phase)
    ids = (first if repeat == 1 else f"{first}.{repeat}" for repeat in count(1))
    return [
        f"- gap_id: {next(free for free in ids if free not in taken)}",
        f"  truth: {quoted(' '.join((expected_of(file, block) or block.test.name).split()))}",
        "  status: failed",
        f"  reason: {quoted(REPORTED + answer.note)}",
        f"  severity: {scalar(answer.tag or DEFAULT_SEVERITY)}",
        f"  test: {block.test.number}",
        "  artifacts: []",
        "  missing: []",
    ]


def _reopened(file: UatFile, gap: Item, block: Block) -> list[Splice]:
    answer = answer_of(file, block)
    values: dict[str, str | None] = {
        "reason": quoted(REPORTED + answer.note),
        "severity": scalar(answer.tag or DEFAULT_SEVERITY),
    }

    def keep(key: str, under: str, ours: str) -> None:
        """What we did not write ourselves is somebody's finding."""
        text, earlier = (file.document.value(gap.fields.get(name)) for name in (key, under))
        if text and not (text.startswith(ours) and (key != "reason" or _test_says(file, block, text))):
            values[under] = scalar(f"{earlier}; {text}" if earlier else text)

    keep("reason", "earlier_reason", REPORTED)
    if gap.is_resolved:
        values |= {"status": "failed", "resolved_by": None, "resolved_at": None}
        keep("resolved_by", "earlier_fix", _WITHDRAWN)
    return _set(file, gap, values)


def _closed(file: UatFile, gap: Item, block: Block, outcome: Outcome) -> list[Splice]:
    said = (file.document.value(gap.fields.get(key)) for key in ("truth", "reason"))
    if not is_diagnosed(file, gap) and all(_test_says(file, block, text) for text in said):
        return [_removed(file, gap)]
    # GSD's audit lists a gap with any other status as still open.
    return _set(file, gap, _resolution(_WITHDRAWN + outcome))


def _test_says(file: UatFile, block: Block, text: str) -> bool:
    """Whether the test keeps these words, so that its gap need not."""
    document = file.document
    values = (document.value(entry) for _, entry in document.every_entry(block.line + 1, block.end))
    return any(says(kept, text.removeprefix(REPORTED)) for kept in (block.test.name, *values))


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
