"""The parts of a UAT file that follow from its answers: Current Test, Summary and the frontmatter."""

import re

from gsd_tui.layouts.gsd.uat import Block, UatFile
from gsd_tui.layouts.gsd.uat_session import spelling
from gsd_tui.layouts.gsd.uat_session.cards import (
    answer_of,
    current_block,
    current_entries,
    expected_of,
    fuller_instructions,
)
from gsd_tui.layouts.gsd.uat_session.gaps import is_diagnosed
from gsd_tui.layouts.gsd.uat_session.spelling import edited, with_section
from gsd_tui.markdown.document import Splice
from gsd_tui.markdown.frontmatter import with_key
from gsd_tui.model.text import counted
from gsd_tui.model.uat import Outcome, uat_counts

_CURRENT_KEYS = ("number", "name", "expected", "awaiting")
_STATE_LINE = re.compile(r"\[[^\]]*\]|(?:awaiting|testing (?:complete|paused))\b.{0,60}|none\.?", re.IGNORECASE)


def with_totals(file: UatFile) -> UatFile:
    file = _with_summary(_with_current_test(file))
    document = with_key(file.document, "status", _status(file))
    return UatFile(with_key(document, "updated", spelling.now()).text)


def _outstanding(file: UatFile) -> list[Block]:
    """The tests that keep a session from being complete."""
    return [
        block
        for block in file.blocks
        if block.test.outcome in (Outcome.PENDING, Outcome.UNKNOWN, Outcome.BLOCKED)
        or (block.test.outcome is Outcome.SKIPPED and not _has_reason(file, block))
    ]


def _has_reason(file: UatFile, block: Block) -> bool:
    return bool(answer_of(file, block).note) or len(re.findall(r"\w+", block.test.result)) > 1


def _first_pending(file: UatFile) -> Block | None:
    return next((block for block in file.blocks if block.test.outcome is Outcome.PENDING), None)


def _status(file: UatFile) -> str:
    if _first_pending(file):
        return "partial" if file.status == "partial" else "testing"
    if _outstanding(file):
        return "partial"
    open_gaps = [gap for gap in file.gaps if gap.fields and not gap.is_resolved]
    if file.status == "diagnosed" and open_gaps and all(is_diagnosed(file, gap) for gap in open_gaps):
        return "diagnosed"
    return "complete"


def _with_current_test(file: UatFile) -> UatFile:
    current, wanted = current_block(file), _first_pending(file)
    entries = current_entries(file)
    if current and current is wanted and {"number", "name", "expected"} <= entries.keys():
        return file
    body = _current_test(file, wanted)
    section = file.document.part("current test")
    if section is None:
        return with_section(file, "Current Test", body, before="tests")
    spans = [(entry.line, entry.end) for key, entry in entries.items() if key in _CURRENT_KEYS]
    inside = {at for entry in entries.values() for at in range(entry.line, entry.end)}
    spans += [
        (at, at + 1)
        for at in range(section.line + 1, section.end)
        if at not in inside and _STATE_LINE.fullmatch(file.document.prose[at].strip())
    ]
    if not spans:
        return edited(file, [Splice(section.end, section.end, ["", *body])])
    first, *others = sorted(spans)
    splices = [Splice(*first, [*body, *_orphaned(file, current)]), *(Splice(*span, []) for span in others)]
    return edited(file, splices + _kept_instructions(file, current))


def _current_test(file: UatFile, block: Block | None) -> list[str]:
    if block is None:
        left = len(_outstanding(file))
        return [f"[testing paused — {counted(left, 'item')} outstanding]" if left else "[testing complete]"]
    name = block.test.name or f"Test {block.test.number}"
    expected = file.document.value(block.entries.get("instructions")) or expected_of(file, block) or name
    # GSD resumes only at a whole number.
    number = block.test.number if block.test.number.isdecimal() else file.blocks.index(block) + 1
    return [
        f"number: {number}",
        f"name: {spelling.harmless(name)}",
        *spelling.block("expected", expected),
        "awaiting: user response",
    ]


def _kept_instructions(file: UatFile, block: Block | None) -> list[Splice]:
    """What only Current Test said moves into its test."""
    if block is None or not (fuller := fuller_instructions(file, block)):
        return []
    if earlier := block.entries.get("instructions"):
        return [Splice(earlier.end, earlier.end, ["", *spelling.block("instructions", fuller)[1:]])]
    at = block.entries["result"].line if "result" in block.entries else block.end
    return [Splice(at, at, spelling.block("instructions", fuller))]


def _orphaned(file: UatFile, block: Block | None) -> list[str]:
    """Instructions for a test that the file does not have stay where they are, as a quotation."""
    entries = current_entries(file)
    name, expected = (file.document.value(entries.get(key)) for key in ("name", "expected"))
    if block or not expected or not any(map(str.isalnum, name)):
        return []
    return ["", *(f"> {line}".rstrip() for line in spelling.harmless(f"{name}\n{expected}").split("\n"))]


def _with_summary(file: UatFile) -> UatFile:
    counts = uat_counts(block.test for block in file.blocks)._asdict()
    section = file.document.part("summary")
    if section is None:
        return with_section(file, "Summary", [f"{key}: {count}" for key, count in counts.items()], before="gaps")
    entries = {
        key: entry for key, entry in file.document.entries(section.line + 1, section.end).items() if key in counts
    }
    splices = []
    for key, entry in entries.items():
        line = file.document.lines[entry.line]
        label = line[: line.rindex(entry.value)] if entry.value else line.rstrip() + " "
        value = re.sub(r"^\d+|^\[\w*\]|^", str(counts[key]) + " " * entry.value[:1].isalpha(), entry.value, count=1)
        splices.append(Splice(entry.line, entry.line + 1, [label + value]) if value != entry.value else None)
    missing = [f"{key}: {count}" for key, count in counts.items() if key not in entries and (count or not entries)]
    end = max((entry.end for entry in entries.values()), default=section.end)
    return edited(file, [*filter(None, splices), Splice(end, end, missing if entries else ["", *missing])])
